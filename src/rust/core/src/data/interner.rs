//! Numbers distinct keys of a fixed number of words, in order of first appearance.

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use std::hash::Hasher;

pub struct Interner {
    width: usize,
    keys: Vec<u64>,
    numbers: HashTable<u32>,
}

impl Interner {
    /// For keys of `width` words, at least one.
    pub fn new(width: usize) -> Self {
        Self { width, keys: Vec::new(), numbers: HashTable::new() }
    }

    #[inline]
    pub fn number(&mut self, key: &[u64]) -> usize {
        let (keys, width) = (&self.keys, self.width);
        let stored = |number: &u32| &keys[*number as usize * width..][..width];
        let hashed = hash(key);
        // Comparing word by word is faster than memcmp on keys this short.
        let matches = |number: &u32| stored(number).iter().zip(key).all(|(a, b)| a == b);
        if let Some(&number) = self.numbers.find(hashed, matches) {
            return number as usize;
        }
        let number = self.numbers.len();
        self.numbers.insert_unique(hashed, number as u32, |number| hash(stored(number)));
        self.keys.extend_from_slice(key);
        number
    }

    /// The distinct keys, end to end.
    pub fn into_keys(self) -> Vec<u64> {
        self.keys
    }
}

#[inline]
fn hash(key: &[u64]) -> u64 {
    let mut hasher = FxHasher::default();
    key.iter().for_each(|&word| hasher.write_u64(word ^ (word >> 32)));
    hasher.finish()
}
