// Panics 20 times through two frames that have values to drop.
// True tree: catcher;..;outer;inner;thrower, with inner;..;release_inner, outer;..;release_outer and
// catcher;recovered called from their own frames.
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

static STEPS: AtomicUsize = AtomicUsize::new(0);

struct Guard(fn());

impl Drop for Guard {
    fn drop(&mut self) { (self.0)() }
}

#[no_mangle] #[inline(never)] fn release_inner() { STEPS.fetch_add(1, SeqCst); }
#[no_mangle] #[inline(never)] fn release_outer() { STEPS.fetch_add(10, SeqCst); }
#[no_mangle] #[inline(never)] fn recovered() { STEPS.fetch_add(100, SeqCst); }
#[no_mangle] #[inline(never)] fn thrower() { panic!("expected") }

#[no_mangle] #[inline(never)]
fn inner() {
    let _guard = Guard(release_inner);
    thrower();
}

#[no_mangle] #[inline(never)]
fn outer() {
    let _guard = Guard(release_outer);
    inner();
}

#[no_mangle] #[inline(never)]
fn catcher() {
    if std::panic::catch_unwind(outer).is_err() {
        recovered();
    }
}

fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    for _ in 0..20 {
        catcher();
    }
    assert_eq!(STEPS.load(SeqCst), 20 * 111);
}
