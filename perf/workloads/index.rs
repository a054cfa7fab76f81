// Builds and queries a word index: formatting, B-trees, sorting and iterator chains.
use std::collections::BTreeMap;

fn main() {
    let words: Vec<String> = (0..400_000u64).map(|i| format!("word-{:x}", i * 7919 % 50021)).collect();
    let mut index: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (position, word) in words.iter().enumerate() {
        index.entry(word).or_default().push(position);
    }
    let mut reversed: Vec<String> = words.iter().map(|word| word.chars().rev().collect()).collect();
    reversed.sort();
    reversed.dedup();
    let odd: usize = index.values().flatten().filter(|&&position| position % 2 == 1).count();
    println!("{} {} {}", index.len(), reversed.len(), odd);
}
