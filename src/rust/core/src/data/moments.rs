//! Sums and cross-products, the sufficient statistics of normal data.

use super::{Cases, Numeric};
use crate::linalg::lanes::{padded, semidefinite_root};
use crate::linalg::{add_cross_products, Matrix};
use crate::{sets, VarSet};

/// Rows gathered for one matrix product: few enough to stay in cache.
const BATCH_ROWS: usize = 512;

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

    /// The moments of variables that have mean 0 and these cross-products.
    pub fn centred(variables: VarSet, rows: usize, weight: f64, products: Matrix) -> Self {
        let mut products = products.insert_row(0, 0.0).insert_column(0, 0.0);
        products[(0, 0)] = weight;
        Self { variables, rows, products }
    }

    pub fn weight(&self) -> f64 {
        self.products[(0, 0)]
    }

    /// Each variable with its sum of squares.
    pub fn squares(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.variables.iter().zip(1..).map(|(&v, i)| (v, self.products[(i, i)]))
    }

    /// The variance of the first variable.
    pub fn variance(&self) -> f64 {
        let mean = self.products[(0, 1)] / self.weight();
        self.products[(1, 1)] / self.weight() - mean * mean
    }

    /// The cross-products about the means.
    pub fn scatter(&self) -> Matrix {
        let sums = self.products.view_range(1.., 0..1);
        self.products.view_range(1.., 1..) - sums * sums.transpose() / self.weight()
    }

    /// A triangular R with R Rᵀ equal to the products. Its first column stands for the means. A
    /// variable that depends on earlier ones, to within rounding, has a column of zeros.
    pub fn root(&self) -> Matrix {
        let side = self.products.nrows();
        let mut root = self.products.clone().resize_vertically(padded(side), 0.0);
        semidefinite_root(root.as_mut_slice(), padded(side));
        root.resize_vertically(side, 0.0)
    }

    /// The rows of `products` for the constant and then for `variables`.
    pub fn places(&self, variables: &[usize]) -> Vec<usize> {
        places(variables, &self.variables)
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
            let length = padded(batch.len());
            let size = length * (self.variables.len() + 1);
            buffer.resize(buffer.len().max(size), 0.0);
            self.gather(cases, shift, batch, &mut buffer[..size], length);
            add_cross_products(&buffer[..size], &mut self.products);
        }
        self.rows += rows.len();
    }

    /// Writes a row √w (1, x − shift) for each of `rows`, in columns padded to `length`.
    fn gather(
        &self,
        cases: &Cases<Numeric>,
        shift: &[f64],
        rows: &[u32],
        out: &mut [f64],
        length: usize,
    ) {
        out.chunks_exact_mut(length)
            .for_each(|column| column[length - 4..].copy_from_slice(&[0.0; 4]));
        let (roots, values) = out.split_at_mut(length);
        match cases.weights {
            Some(all) => {
                roots.iter_mut().zip(rows).for_each(|(root, &row)| *root = all[row as usize].sqrt())
            }
            None => roots[..rows.len()].fill(1.0),
        }
        for (&v, column) in self.variables.iter().zip(values.chunks_exact_mut(length)) {
            cases.columns[v].gather(rows, shift[v], column);
            if cases.weights.is_some() {
                column.iter_mut().zip(&*roots).for_each(|(value, root)| *value *= root);
            }
        }
    }
}

/// Where the constant and then each of `variables` stand in (1, x), for x over `set`.
pub fn places(variables: &[usize], set: &[usize]) -> Vec<usize> {
    let places = sets::positions(variables, set).into_iter();
    std::iter::once(0).chain(places.map(|place| place + 1)).collect()
}
