// As values.c, for Rust.
use std::hint::black_box;

#[derive(Clone, Copy)]
enum Mode {
    Slow,
    Fast,
}

#[inline(never)]
fn v_scalars(count: i32, ratio: f64, flag: bool, mode: Mode, size: &usize, letter: char) -> i64 {
    black_box((ratio, flag, mode, letter));
    count as i64 - *black_box(size) as i64
}

#[inline(never)]
fn v_strings(slice: &str, borrowed: &String, owned: String, last: u8) -> usize {
    black_box(slice).len() + black_box(borrowed).len() + black_box(&owned).len() + last as usize
}

// Rust passes the array in one register and returns the vector through a hidden pointer.
#[inline(never)]
fn v_records(bytes: [u8; 3], pair: (u32, u64), last: u16) -> Vec<u64> {
    vec![black_box(bytes)[0] as u64, pair.0 as u64, pair.1, last as u64]
}

fn main() {
    let mode = black_box([Mode::Slow, Mode::Fast])[1];
    black_box(v_scalars(black_box(-4), black_box(0.25), black_box(true), mode, black_box(&6), black_box('y')));
    let borrowed = String::from("lent");
    black_box(v_strings(black_box(&"héllo there"[..6]), black_box(&borrowed), String::from("given"), black_box(9)));
    black_box(v_records(black_box([1, 2, 3]), black_box((4, 5)), black_box(6)));
}
