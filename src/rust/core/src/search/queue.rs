//! A priority queue of pairs, indexed so that a pair's gain can be changed.

use crate::structure::Pair;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// Positive numbers are in the order of their bits. Ties go to the first pair.
#[derive(Default)]
pub struct Queue {
    order: BTreeSet<(u64, Reverse<Pair>)>,
    gains: FxHashMap<Pair, u64>,
}

impl Queue {
    /// Holds the pair with this positive gain, or drops it.
    pub fn set(&mut self, pair: Pair, gain: Option<f64>) {
        if let Some(old) = self.gains.remove(&pair) {
            self.order.remove(&(old, Reverse(pair)));
        }
        if let Some(bits) = gain.map(f64::to_bits) {
            self.gains.insert(pair, bits);
            self.order.insert((bits, Reverse(pair)));
        }
    }

    pub fn pop(&mut self) -> Option<Pair> {
        let (_, Reverse(pair)) = self.order.pop_last()?;
        self.gains.remove(&pair);
        Some(pair)
    }
}
