// Criterion cases whose timed loops cost 2,000 instructions an iteration, whatever is around them.
use criterion::{black_box, criterion_group, criterion_main, BatchSize, BenchmarkId, Criterion};
use std::sync::Once;
use std::time::Instant;

#[inline(never)]
fn spin(turns: u64) {
    #[cfg(target_arch = "x86_64")]
    unsafe { std::arch::asm!("2: dec {0}", "jnz 2b", inout(reg) turns => _) };
    #[cfg(target_arch = "aarch64")]
    unsafe { std::arch::asm!("2: subs {0}, {0}, 1", "b.ne 2b", inout(reg) turns => _) };
}

struct SlowToDrop;

impl Drop for SlowToDrop {
    fn drop(&mut self) {
        spin(500_000);
    }
}

fn cases(criterion: &mut Criterion) {
    criterion.bench_function("plain", |bencher| {
        spin(500_000);
        bencher.iter(|| spin(1000))
    });
    criterion.bench_function("plain too", |bencher| {
        bencher.iter(|| {
            spin(1000);
            // slow here
        })
    });
    criterion.bench_function("first call", |bencher| {
        static TABLE: Once = Once::new();
        bencher.iter(|| {
            TABLE.call_once(|| spin(500_000));
            spin(1000)
        })
    });
    criterion.bench_function("batched", |bencher| {
        let routine = |_| {
            spin(1000);
            SlowToDrop
        };
        bencher.iter_batched(|| spin(500_000), routine, BatchSize::SmallInput)
    });
    criterion.bench_function("custom", |bencher| {
        bencher.iter_custom(|iterations| {
            spin(500_000);
            let start = Instant::now();
            (0..iterations).for_each(|_| spin(1000));
            start.elapsed()
        })
    });
    criterion.bench_function("clock", |bencher| {
        bencher.iter(|| {
            spin(400);
            black_box(Instant::now());
            spin(600)
        })
    });
    let mut group = criterion.benchmark_group("group");
    group.bench_with_input(BenchmarkId::new("a+b [c]", 1000), &1000, |bencher, &turns| bencher.iter(|| spin(turns)));
    group.finish();
    criterion.bench_function(&"long ".repeat(30), |bencher| bencher.iter(|| spin(1000)));
    criterion.bench_function(&"long ".repeat(31), |bencher| bencher.iter(|| spin(500_000)));
    criterion.bench_function("broken", |bencher| bencher.iter(|| assert!(black_box(false), "no input")));
}

criterion_group!(all, cases);
criterion_main!(all);
