// Inlined calls through iterators, closures and generics.
use std::collections::BTreeMap;

fn main() {
    let mut counts = BTreeMap::new();
    for word in (0..500 * std::env::args().count()).map(|number| (number % 37).to_string()) {
        *counts.entry(word).or_insert(0usize) += 1;
    }
    assert_eq!(counts.values().filter(|count| **count > 0).count(), 37);
}
