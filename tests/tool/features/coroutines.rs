// Each async function calls `step` as often as its argument says, once it is polled.
use std::{future::Future, pin::Pin, sync::Arc, task::*};

static mut SINK: u64 = 0;

#[inline(never)]
fn step() {
    unsafe { std::ptr::write_volatile(std::ptr::addr_of_mut!(SINK), 0) }
}

macro_rules! steps {
    ($count:expr) => {
        for _ in 0..$count {
            step()
        }
    };
}

async fn handle(count: u64) { steps!(count) }
async fn handle_more(count: u16) { steps!(count) }
struct Server;
impl Server {
    async fn serve(&self, count: u32) { steps!(count) }
}
async fn generic<T: Into<i64>>(count: T) { steps!(count.into()) }

struct Idle;
impl Wake for Idle {
    fn wake(self: Arc<Self>) {}
}

#[inline(never)]
fn drive(mut future: Pin<Box<dyn Future<Output = ()>>>) {
    let _ = future.as_mut().poll(&mut Context::from_waker(&Arc::new(Idle).into()));
}

fn main() {
    drive(Box::pin(handle(std::env::args().nth(1).unwrap().parse().unwrap())));
    drive(Box::pin(handle_more(20)));
    drive(Box::pin(Server.serve(300)));
    drive(Box::pin(generic(4000i32)));
}
