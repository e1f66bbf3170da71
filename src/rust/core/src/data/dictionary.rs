//! Turns a column of keys (numbers' bits, or interned strings' addresses) into codes.

use crate::vectorized;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::ops::BitOrAssign;

/// Keys that stay in the nearest cache while each known one is sought among them.
const BLOCK: usize = 256;
/// Most columns have a handful of values, which are compared faster than they are hashed.
const FEW_KEYS: usize = 12;

/// A code counts from 1, and its default, 0, is none.
pub trait Code: Copy + Default + PartialEq + BitOrAssign + Into<i32> + TryFrom<i32> {}

impl Code for u8 {}
impl Code for i32 {}

/// Codes each key by its order of first appearance, and returns the first row of each. Gives
/// `None` as soon as a code does not fit in its type. `bits` tells keys apart by its low bits.
pub fn encode<Key: Copy + Eq, C: Code>(
    keys: &[Key],
    bits: impl Fn(Key) -> u64,
    codes: &mut [C],
) -> Option<Vec<usize>> {
    let mut known: FxHashMap<u64, C> = FxHashMap::default();
    let (mut first, mut few): (Vec<usize>, Vec<(Key, C)>) = (Vec::new(), Vec::new());
    for (block, (keys, codes)) in keys.chunks(BLOCK).zip(codes.chunks_mut(BLOCK)).enumerate() {
        if known.len() <= FEW_KEYS && substitute(keys, &few, codes) {
            continue;
        }
        for (row, (&key, code)) in (block * BLOCK..).zip(keys.iter().zip(codes)) {
            *code = match known.entry(bits(key)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    first.push(row);
                    let code = C::try_from(i32::try_from(first.len()).ok()?).ok()?;
                    few.extend((first.len() <= FEW_KEYS).then_some((key, code)));
                    *entry.insert(code)
                }
            };
        }
    }
    Some(first)
}

/// Replaces each code by its entry in `new_codes`, or by 0 if it has none.
pub fn recode<C: Code>(codes: &mut [C], new_codes: &[i32]) {
    let fitting = |code: i32| C::try_from(code).unwrap_or_default();
    let pairs: Vec<(C, C)> =
        (1..).map(fitting).zip(new_codes.iter().copied().map(fitting)).collect();
    if pairs.len() <= FEW_KEYS {
        let mut old = [C::default(); BLOCK];
        for block in codes.chunks_mut(BLOCK) {
            old[..block.len()].copy_from_slice(block);
            substitute(&old, &pairs, block);
        }
        return;
    }
    for code in codes {
        let place = ((*code).into() as usize).wrapping_sub(1);
        *code = pairs.get(place).map_or(C::default(), |pair| pair.1);
    }
}

vectorized! {
    /// Writes the code that `pairs` give each key, and tells whether every key has one.
    fn substitute<Key: Copy + PartialEq, C: Code>(keys: &[Key], pairs: &[(Key, C)], codes: &mut [C]) -> bool {
        codes.fill(C::default());
        for &(known, own) in pairs {
            for (code, &key) in codes.iter_mut().zip(keys) {
                *code |= if key == known { own } else { C::default() };
            }
        }
        codes.iter().fold(true, |all, &code| all & (code != C::default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;
    use rand::Rng;

    #[test]
    fn codes_lead_back_to_their_keys_however_late_a_key_appears() {
        for kinds in [1, 3, FEW_KEYS, FEW_KEYS + 1, 255, 256] {
            let (mut stream, rows) = (Seed(1).stream(kinds), 20 * BLOCK + 7);
            let key = |row: usize| (stream.random_range(0..=row * kinds / rows) as u64) << 32;
            let mut keys: Vec<u64> = (0..rows).map(key).collect();
            keys.extend((0..kinds).map(|kind| (kind as u64) << 32));
            let (mut bytes, mut codes) = (vec![0_u8; keys.len()], vec![0_i32; keys.len()]);
            let first = encode(&keys, |key| key, &mut codes).unwrap();
            assert_eq!(first.len(), kinds);
            assert!(keys.iter().zip(&codes).all(|(&k, &c)| keys[first[c as usize - 1]] == k));
            assert_eq!(encode(&keys, |key| key, &mut bytes), (kinds < 256).then_some(first));
            let (before, reversed): (_, Vec<i32>) =
                (codes.clone(), (0..kinds as i32).rev().collect());
            recode(&mut codes, &reversed);
            assert!(before.iter().zip(&codes).all(|(old, new)| old + new == kinds as i32));
        }
    }
}
