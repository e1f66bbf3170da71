//! Turns a column of keys (numbers' bits, or interned strings' addresses) into codes.

use rustc_hash::FxHashMap;

const RECENT_BITS: u32 = 10;

/// Codes each key by its order of first appearance, from 1, and returns the first row of each.
/// Gives `None` as soon as a code does not fit in `Code`.
pub fn encode<Key, Code>(
    keys: &[Key],
    bits: impl Fn(Key) -> u64,
    codes: &mut [Code],
) -> Option<Vec<usize>>
where
    Key: Copy,
    Code: Copy + TryFrom<usize>,
{
    let mut first: Vec<usize> = Vec::new();
    let mut known: FxHashMap<u64, Code> = FxHashMap::default();
    let mut look_up = |key: u64, row: usize| {
        if let Some(&code) = known.get(&key) {
            return Some(code);
        }
        first.push(row);
        let code = Code::try_from(first.len()).ok()?;
        known.insert(key, code);
        Some(code)
    };
    let Some(start) = keys.first().map(|&key| bits(key)) else {
        return Some(Vec::new());
    };
    // Most columns have a handful of values, which this cache finds with one comparison.
    let mut recent = [(start, look_up(start, 0)?); 1 << RECENT_BITS];
    for (row, (&key, code)) in keys.iter().zip(codes).enumerate() {
        let key = bits(key);
        let slot =
            &mut recent[(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - RECENT_BITS)) as usize];
        if slot.0 != key {
            *slot = (key, look_up(key, row)?);
        }
        *code = slot.1;
    }
    Some(first)
}

/// Replaces each code by its entry in `new_codes`, or by 0 (missing) if it has none.
pub fn recode<Code>(codes: &mut [Code], new_codes: &[i32])
where
    Code: Copy + Default + Into<i32> + TryFrom<i32>,
{
    let new_codes: Vec<Code> =
        new_codes.iter().map(|&code| Code::try_from(code).unwrap_or_default()).collect();
    for code in codes {
        *code =
            new_codes.get(((*code).into() as usize).wrapping_sub(1)).copied().unwrap_or_default();
    }
}
