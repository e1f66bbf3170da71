//! Counting small tables with one bit set of rows for each level: a cell's count is the
//! population count of an intersection.

use super::{Factor, Shape};
use crate::vectorized;
use std::ops::Range;

/// Rows packed at a time: 64 into each of four words, so that the loop fills a vector register.
const GROUP: usize = 256;

/// A table with more cells is counted faster by a pass over its rows.
pub const MOST_CELLS: usize = 96;

/// Whether bit sets count a table of this shape faster than a pass over its rows does.
pub fn suits(shape: &Shape) -> bool {
    shape.cells() <= MOST_CELLS && shape.levels.iter().all(|&levels| levels <= 8)
}

/// The rows at each level of one variable. A missing row is in none. Rows are permuted, in the
/// same way for every variable.
#[derive(Clone, Default)]
pub struct LevelBits {
    words: usize,
    bits: Vec<u64>,
}

impl LevelBits {
    /// Holds `rows` of `factor` in place of what it held.
    pub fn pack(&mut self, factor: &Factor, rows: Range<usize>) {
        self.words = rows.len().div_ceil(GROUP) * 4;
        self.bits.resize(self.words * factor.levels, 0);
        pack_levels(&factor.chunk(rows), self.words, &mut self.bits);
    }

    pub fn levels(&self) -> std::slice::ChunksExact<'_, u64> {
        self.bits.chunks_exact(self.words.max(1))
    }
}

vectorized! {
    fn pack_levels(codes: &[i32], words: usize, bits: &mut [u64]) {
        let mut padded = [0; GROUP];
        for (group, codes) in codes.chunks(GROUP).enumerate() {
            let codes: &[i32; GROUP] = codes.try_into().unwrap_or_else(|_| {
                padded[..codes.len()].copy_from_slice(codes);
                &padded
            });
            for (code, bits) in (1..).zip(bits.chunks_exact_mut(words)) {
                let mut lanes = [0_u32; 8];
                for codes in codes.chunks_exact(8) {
                    for (lane, &own) in lanes.iter_mut().zip(codes) {
                        *lane = (*lane << 1) | u32::from(own == code);
                    }
                }
                let packed: [u64; 4] = bytemuck::cast(lanes);
                bits[4 * group..][..4].copy_from_slice(&packed);
            }
        }
    }
}

/// Adds to `cells` the counts of the table over `variables`. `scratch` only saves allocations.
pub fn count(variables: &[&LevelBits], cells: &mut [f64], scratch: &mut Vec<u64>) {
    let Some((last, others)) = variables.split_last() else {
        return;
    };
    scratch.resize(last.words * others.len(), 0);
    let slices = cells.chunks_exact_mut(cells.len() / last.levels().len().max(1));
    for (rows, cells) in last.levels().zip(slices) {
        count_among(rows, others, cells, scratch);
    }
}

vectorized! {
    fn count_among(rows: &[u64], variables: &[&LevelBits], cells: &mut [f64], scratch: &mut [u64]) {
        let common = |other: &[u64]| -> f64 {
            rows.iter().zip(other).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as f64
        };
        match variables {
            [] => cells[0] += common(rows),
            [only] => only.levels().zip(cells).for_each(|(level, cell)| *cell += common(level)),
            [others @ .., last] => {
                let (both, scratch) = scratch.split_at_mut(rows.len());
                let slices = cells.chunks_exact_mut(cells.len() / last.levels().len());
                for (level, cells) in last.levels().zip(slices) {
                    both.iter_mut().zip(rows.iter().zip(level)).for_each(|(both, (a, b))| *both = a & b);
                    count_among(both, others, cells, scratch);
                }
            }
        }
    }
}
