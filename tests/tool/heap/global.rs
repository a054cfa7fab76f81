// Rust's global allocator: the system's, or with `--cfg bump` one that never calls malloc.
use std::alloc::{alloc, alloc_zeroed, dealloc, realloc, Layout};
use std::hint::black_box;

#[cfg(bump)]
mod bump {
    use std::alloc::{GlobalAlloc, Layout};
    use std::sync::atomic::{AtomicUsize, Ordering};

    static mut ROOM: [u8; 16 << 20] = [0; 16 << 20];
    static USED: AtomicUsize = AtomicUsize::new(0);

    struct Bump;

    unsafe impl GlobalAlloc for Bump {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            let offset = USED.fetch_add(layout.size() + layout.align(), Ordering::Relaxed);
            let start = std::ptr::addr_of_mut!(ROOM).cast::<u8>().add(offset);
            start.add(start.align_offset(layout.align()))
        }

        unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
    }

    #[global_allocator]
    static GLOBAL: Bump = Bump;
}

#[no_mangle]
#[inline(never)]
fn boxes() {
    for number in 0..50u64 {
        drop(black_box(Box::new(number)));
    }
}

#[no_mangle]
#[inline(never)]
fn raw() {
    for align in [8, 512] {
        unsafe {
            let layout = Layout::from_size_align(100, black_box(align)).unwrap();
            let block = black_box(alloc(layout));
            dealloc(black_box(alloc_zeroed(layout)), layout);
            black_box(realloc(block, layout, 700));
        }
    }
}

#[no_mangle]
#[inline(never)]
fn grown() {
    let mut bytes = black_box(Vec::<u8>::with_capacity(1000));
    bytes.reserve_exact(1 << 20);
    black_box(&bytes);
}

fn main() {
    boxes();
    grown();
    raw();
}
