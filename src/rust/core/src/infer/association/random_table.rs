//! Two-way tables drawn at random with given margins.

use super::hypergeometric::Hypergeometric;
use crate::random::Stream;
use rand::seq::SliceRandom;
use std::sync::LazyLock;

/// The work of placing one cell, and one case, in about nanoseconds.
const CELL_WORK: f64 = 70.0;
const CASE_WORK: f64 = 10.0;

static HYPERGEOMETRIC: LazyLock<Hypergeometric> = LazyLock::new(Hypergeometric::default);

/// Buffers that save allocations when many tables are drawn in turn.
#[derive(Default)]
pub struct RandomTable {
    counts: Vec<f64>,
    deck: Vec<u32>,
}

impl RandomTable {
    pub fn work(cases: f64, cells: f64) -> f64 {
        (CASE_WORK * cases).min(CELL_WORK * cells)
    }

    /// Gives `visit` the row, column and count of each occupied cell, row by row. The totals are
    /// whole numbers.
    pub fn draw(
        &mut self,
        (rows, columns): (&[f64], &[f64]),
        stream: &mut Stream,
        visit: impl FnMut(usize, usize, f64),
    ) {
        let total: f64 = columns.iter().sum();
        let free = ((rows.len() - 1) * (columns.len() - 1)) as f64;
        match CASE_WORK * total < CELL_WORK * free {
            true => self.by_shuffling(rows, columns, stream, visit),
            false => self.by_cells(rows, columns, total, stream, visit),
        }
    }

    /// Draws each cell given the earlier ones (Patefield 1981).
    fn by_cells(
        &mut self,
        rows: &[f64],
        columns: &[f64],
        mut in_later_rows: f64,
        stream: &mut Stream,
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        columns.clone_into(&mut self.counts);
        for (row, &row_total) in rows.iter().enumerate() {
            let (mut pool, mut wanted) = (in_later_rows, row_total);
            for (column, left) in self.counts.iter_mut().enumerate() {
                let count = HYPERGEOMETRIC.draw(pool, *left, wanted, stream);
                if count > 0.0 {
                    visit(row, column, count);
                }
                pool -= *left;
                wanted -= count;
                *left -= count;
            }
            in_later_rows -= row_total;
        }
    }

    /// Deals the cases to the rows, at a cost that does not depend on the empty cells.
    fn by_shuffling(
        &mut self,
        rows: &[f64],
        columns: &[f64],
        stream: &mut Stream,
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        self.deck.clear();
        for (column, &total) in (0..).zip(columns) {
            self.deck.resize(self.deck.len() + total as usize, column);
        }
        self.deck.shuffle(stream);
        self.counts.clear();
        self.counts.resize(columns.len(), 0.0);
        let mut rest = &self.deck[..];
        for (row, &total) in rows.iter().enumerate() {
            let hand;
            (hand, rest) = rest.split_at(total as usize);
            hand.iter().for_each(|&column| self.counts[column as usize] += 1.0);
            for column in hand.iter().map(|&column| column as usize) {
                let count = std::mem::take(&mut self.counts[column]);
                if count > 0.0 {
                    visit(row, column, count);
                }
            }
        }
    }
}
