//! The point of a subspace with the least squared hinge loss, Σ max(0, 1 − row · x)².
//! Newton's method ends in finitely many steps on this function (Mangasarian 2002).

use super::echelon::{dot, SparseRow};
use super::null_space::NullSpace;
use crate::linalg::{products_of_panels, Cholesky, Matrix};
use crate::runtime::chunks;
use crate::{memory, Result, Runtime};

/// A value or a residual larger than this, against the aim of 1, is no rounding error.
pub const CLEAR: f64 = 1e-3;
const MOST_NEWTON_STEPS: usize = 200;
const CHUNK_ROWS: usize = 1024;
const PANEL: usize = 256;

/// The rows' values at that point, or at any where all are positive.
pub fn minimize_squared_hinge(
    space: &NullSpace,
    rows: &[SparseRow],
    runtime: &Runtime,
) -> Result<Option<Vec<f64>>> {
    let side = space.dimension;
    memory::afford::<f64>(side * (4 * side + 2 * CHUNK_ROWS))?;
    let mut gram =
        Gram { space, rows, held: vec![false; rows.len()], sums: Matrix::zeros(side, side) };
    let mut values = vec![0.0; rows.len()];
    for _ in 0..MOST_NEWTON_STEPS {
        gram.hold(values.iter().map(|&value| value < 1.0).collect(), runtime)?;
        let Some(direction) = gram.newton_direction(&values, runtime)? else { break };
        let slopes: Vec<f64> = rows.iter().map(|row| dot(row, &direction)).collect();
        let settled =
            values.iter().zip(&slopes).all(|(&value, slope)| value >= 1.0 || slope.abs() < 1e-7);
        if settled {
            return Ok(Some(values));
        }
        let length = best_length(&values, &slopes);
        values.iter_mut().zip(&slopes).for_each(|(value, slope)| *value += length * slope);
        if values.iter().all(|&value| value > CLEAR) {
            return Ok(Some(values));
        }
    }
    Ok(None)
}

/// The cross-products, in the subspace, of the rows that are `held`.
struct Gram<'a> {
    space: &'a NullSpace,
    rows: &'a [SparseRow],
    held: Vec<bool>,
    sums: Matrix,
}

impl Gram<'_> {
    /// Late steps change few rows, and only those are then added or taken away.
    fn hold(&mut self, wanted: Vec<bool>, runtime: &Runtime) -> Result<()> {
        let changes = wanted.iter().zip(&self.held).filter(|(new, old)| new != old).count();
        if 2 * changes >= wanted.iter().filter(|&&is_wanted| is_wanted).count() {
            self.held.fill(false);
            self.sums.fill(0.0);
        }
        for adds in [true, false] {
            let is_moved = |&i: &usize| wanted[i] == adds && self.held[i] != adds;
            let moved: Vec<usize> = (0..wanted.len()).filter(is_moved).collect();
            for chunk in moved.chunks(CHUNK_ROWS) {
                let products = self.products(chunk, runtime)?;
                self.sums.zip_apply(&products, |sum, x| *sum += if adds { x } else { -x });
            }
        }
        self.held = wanted;
        Ok(())
    }

    fn products(&self, chunk: &[usize], runtime: &Runtime) -> Result<Matrix> {
        let reduced: Vec<Vec<f64>> =
            chunk.iter().map(|&i| self.space.reduce(&self.rows[i])).collect();
        let panels = chunks(0..self.space.dimension, PANEL).map(|columns| {
            Matrix::from_fn(chunk.len(), columns.len(), |i, j| reduced[i][columns.start + j])
        });
        products_of_panels(&panels.collect::<Vec<Matrix>>(), runtime)
    }

    fn newton_direction(&self, values: &[f64], runtime: &Runtime) -> Result<Option<Vec<f64>>> {
        let mut pull = vec![0.0; self.space.columns()];
        for (row, value) in self.rows.iter().zip(values).filter(|(_, &value)| value < 1.0) {
            row.iter().for_each(|&(column, entry)| pull[column] += entry * (1.0 - value));
        }
        let pull = self.space.reduce(&pull.into_iter().enumerate().collect::<SparseRow>());
        // Few rows may be short, so the matrix is often singular.
        let mut sums = self.sums.clone();
        sums.set_diagonal(&sums.diagonal().map(|entry| entry + 1e-10 * (entry + 1.0)));
        let factor = Cholesky::relative(sums, 0.0, runtime)?.ok();
        let pull = Matrix::from_vec(pull.len(), 1, pull);
        Ok(factor.map(|factor| self.space.expand(factor.solve(pull).as_slice())))
    }
}

/// The least of the sum of squares along a line, by bisection on its slope.
fn best_length(values: &[f64], slopes: &[f64]) -> f64 {
    let descends = |length: f64| {
        let terms = values.iter().zip(slopes);
        terms.map(|(value, slope)| (1.0 - value - length * slope).max(0.0) * slope).sum::<f64>()
            > 0.0
    };
    let (mut low, mut high) = (0.0, 2.0);
    for _ in 0..36 {
        let middle = (low + high) / 2.0;
        *(if descends(middle) { &mut low } else { &mut high }) = middle;
    }
    high
}
