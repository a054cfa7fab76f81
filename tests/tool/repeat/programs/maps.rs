//! Threads that fill randomly seeded hash maps, and merge them through a channel and a mutex.
use std::collections::HashMap;
use std::sync::{mpsc, Arc, Mutex};
use std::thread;

fn main() {
    let size: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let merged = Arc::new(Mutex::new(HashMap::new()));
    let (sender, receiver) = mpsc::sync_channel(2);
    for worker in 0..4u64 {
        let (sender, merged) = (sender.clone(), Arc::clone(&merged));
        thread::spawn(move || {
            for round in 0..size {
                let own: HashMap<u64, u64> = (0..1000).map(|key| ((worker * size + round) * 1000 + key, 1)).collect();
                merged.lock().unwrap().extend(own.iter().map(|(key, value)| (*key, *value)));
                sender.send(own.len()).unwrap();
            }
        });
    }
    drop(sender);
    let sent: usize = receiver.iter().sum();
    println!("{} {}", sent, merged.lock().unwrap().len());
}
