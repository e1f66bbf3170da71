//! The distinct rows of categorical data: the occupied cells of a table too large to build.

use super::columns::from_zero;
use super::interner::Interner;
use super::{Cases, Factor};
use crate::runtime::chunks;
use crate::{memory, Result, Runtime};

const CHUNK_ROWS: usize = 1024;

/// Distinct rows in order of first appearance. A missing value counts as a level of its own.
pub struct DistinctRows {
    /// The first row of each kind.
    pub first: Vec<u32>,
    /// The total weight of each kind.
    pub weights: Vec<f64>,
    /// The kind of each row.
    pub of_row: Vec<u32>,
}

impl DistinctRows {
    pub fn of(cases: &Cases<Factor>, runtime: &Runtime) -> Result<Self> {
        let fields = bit_fields(&cases.columns);
        let width = fields.last().map_or(1, |&(word, _)| word + 1);
        memory::afford::<u64>(cases.rows * (width + 3))?;
        let mut interner = Interner::new(width);
        let mut distinct = Self { first: Vec::new(), weights: Vec::new(), of_row: Vec::new() };
        let (mut words, mut key): (Vec<u64>, Vec<u64>) = (Vec::new(), vec![0; width]);
        for chunk in chunks(0..cases.rows, CHUNK_ROWS) {
            runtime.check()?;
            let length = chunk.len();
            words.clear();
            words.resize(width * length, 0);
            for (column, &(word, shift)) in cases.columns.iter().zip(&fields) {
                let missing = column.levels as u32;
                for (packed, &code) in
                    words[word * length..].iter_mut().zip(column.chunk(chunk.clone()).iter())
                {
                    *packed |= u64::from(from_zero(code).min(missing)) << shift;
                }
            }
            for (offset, row) in chunk.enumerate() {
                key.iter_mut()
                    .enumerate()
                    .for_each(|(word, key)| *key = words[word * length + offset]);
                let kind = interner.number(&key);
                if kind == distinct.first.len() {
                    distinct.first.push(row as u32);
                    distinct.weights.push(0.0);
                }
                distinct.weights[kind] += cases.weight(row);
                distinct.of_row.push(kind as u32);
            }
        }
        Ok(distinct)
    }
}

/// The word of a key, and the bit in it, at which each column's code starts.
fn bit_fields(columns: &[Factor]) -> Vec<(usize, u32)> {
    let (mut word, mut used) = (0, 0);
    let place = |column: &Factor| {
        let bits = column.levels.max(1).ilog2() + 1;
        if used + bits > 64 {
            (word, used) = (word + 1, 0);
        }
        used += bits;
        (word, used - bits)
    };
    columns.iter().map(place).collect()
}
