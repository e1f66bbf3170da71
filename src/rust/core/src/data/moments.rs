//! Sums and cross-products, the sufficient statistics of normal data.

use super::{Cases, Numeric};
use crate::linalg::{add_cross_products, Matrix};
use crate::sets::{self, VarSet};

/// Rows gathered for one matrix product: few enough to stay in cache.
const BATCH_ROWS: usize = 256;

/// Σ w z zᵀ over some rows, where z = (1, x − shift) for the x in `variables`. So entry (0, 0) is
/// the total weight, and the rest of column 0 holds the sums.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    pub variables: VarSet,
    pub rows: usize,
    pub products: Matrix,
}

impl Moments {
    pub fn zero(variables: VarSet) -> Self {
        let side = variables.len() + 1;
        Self { variables, rows: 0, products: Matrix::zeros(side, side) }
    }

    pub fn weight(&self) -> f64 {
        self.products[(0, 0)]
    }

    /// The rows of `products` for the constant and then for `variables`.
    pub fn places(&self, variables: &[usize]) -> Vec<usize> {
        let places = sets::positions(variables, &self.variables).into_iter();
        std::iter::once(0).chain(places.map(|place| place + 1)).collect()
    }

    /// Adds the moments of other rows, which observe these variables and perhaps more.
    pub fn absorb(&mut self, other: &Self) {
        let places = other.places(&self.variables);
        for (mut own, &place) in self.products.column_iter_mut().zip(&places) {
            let theirs = other.products.column(place);
            let theirs = theirs.as_slice();
            own.as_mut_slice().iter_mut().zip(&places).for_each(|(sum, &i)| *sum += theirs[i]);
        }
        self.rows += other.rows;
    }

    /// Adds `rows` of `cases`, which must observe the variables. `buffer` only saves allocations.
    pub fn add_rows(
        &mut self,
        cases: &Cases<Numeric>,
        shift: &[f64],
        rows: &[u32],
        buffer: &mut Vec<f64>,
    ) {
        for batch in rows.chunks(BATCH_ROWS) {
            let size = batch.len() * (self.variables.len() + 1);
            buffer.resize(buffer.len().max(size), 0.0);
            gather(cases, shift, &self.variables, batch, &mut buffer[..size]);
            add_cross_products(&buffer[..size], &mut self.products);
        }
        self.rows += rows.len();
    }
}

/// Writes the matrix with a row √w (1, x − shift) for each of `rows`, column by column.
pub fn gather(
    cases: &Cases<Numeric>,
    shift: &[f64],
    variables: &[usize],
    rows: &[u32],
    out: &mut [f64],
) {
    let (roots, values) = out.split_at_mut(rows.len());
    match cases.weights {
        Some(all) => {
            roots.iter_mut().zip(rows).for_each(|(root, &row)| *root = all[row as usize].sqrt())
        }
        None => roots.fill(1.0),
    }
    for (&v, column) in variables.iter().zip(values.chunks_exact_mut(rows.len())) {
        cases.columns[v].gather(rows, shift[v], column);
        if cases.weights.is_some() {
            column.iter_mut().zip(&*roots).for_each(|(value, root)| *value *= root);
        }
    }
}
