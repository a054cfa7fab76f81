//! Has the shape that gungraun gives a library benchmark: the measured code is in a module of a fixed name.

mod bench_sort {
    pub mod __gungraun_wrapper_mod {
        #[inline(never)]
        pub fn bench_sort(mut numbers: Vec<u64>) -> u64 {
            numbers.sort();
            numbers[numbers.len() / 2]
        }
    }
}

fn main() {
    let size = 2000 + std::env::args().count() as u64;
    let numbers = (0..size).map(|n| n * 7919 % 1009).collect();
    println!("{}", bench_sort::__gungraun_wrapper_mod::bench_sort(numbers));
}
