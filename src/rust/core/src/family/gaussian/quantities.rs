//! What standard errors are wanted for. Means, covariances, K-parameters and the coefficients of
//! a linear model are all regressions of some variables on others, under the fitted distribution.

use super::identification::Unidentified;
use super::least_squares::factor;
use super::{LeastSquares, Normal, Regression};
use crate::data::Moments;
use crate::linalg::{Matrix, Vector};
use crate::{Block, Result, Runtime};

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// For each variable, the intercept and then the slopes.
    Coefficients,
    /// The residual covariance: its lower triangle, down the columns.
    Covariances,
    /// The residual correlations, likewise but without the diagonal.
    Correlations,
}

/// A part of the regression of a block's variables on its parents.
pub struct Target {
    pub block: Block,
    pub part: Part,
}

/// With M the second moments of z = (1, x), a small change in a quantity is
/// Σ weight × lᵀ dM r over its terms. Each of l and r is a number in [`Quantities::images`].
pub type Term = (f64, usize, usize);

#[derive(Default)]
pub struct Quantities {
    pub estimates: Vec<f64>,
    pub terms: Vec<Vec<Term>>,
    /// M l, for each vector l.
    pub images: Vec<Vector>,
}

impl Quantities {
    /// The moments are taken about `shift`. What depends on an `unidentified` pair is NaN.
    pub fn of(
        targets: &[Target],
        normal: &Normal,
        shift: &[f64],
        unidentified: &Unidentified,
        runtime: &Runtime,
    ) -> Result<Self> {
        let all = normal.moments(&(0..shift.len()).collect::<Vec<usize>>(), shift);
        let mut quantities = Self::default();
        for target in targets {
            let block = &target.block;
            let moments = normal.moments(&block.scope(), shift);
            let mut regression = Regression::from(LeastSquares::of(block, &moments, runtime)?);
            let of_parents = all.products.select_columns(&all.places(&block.parents));
            let of_own = all.products.select_columns(&all.places(&block.variables)[1..]);
            let residuals = quantities.keep(of_own - &of_parents * &regression.coefficients);
            unidentified.blank(block, &mut regression);
            if target.part == Part::Coefficients {
                let contrasts =
                    quantities.keep(of_parents * contrasts(block, &moments, shift, runtime)?);
                regression.shift(block, shift);
                quantities.push_coefficients(&regression, contrasts, residuals);
            } else {
                quantities.push_covariances(&regression.covariance, target.part, residuals);
            }
        }
        Ok(quantities)
    }

    /// Keeps the columns as images, and returns the number of the first.
    fn keep(&mut self, images: Matrix) -> usize {
        self.images.extend(images.column_iter().map(|column| column.clone_owned()));
        self.images.len() - images.ncols()
    }

    pub fn push(&mut self, estimate: f64, terms: Vec<Term>) {
        self.estimates.push(estimate);
        self.terms.push(terms);
    }

    fn push_coefficients(&mut self, regression: &Regression, contrasts: usize, residuals: usize) {
        for (j, column) in regression.coefficients.column_iter().enumerate() {
            column.iter().enumerate().for_each(|(i, &value)| {
                self.push(value, vec![(1.0, contrasts + i, residuals + j)])
            });
        }
    }

    fn push_covariances(&mut self, covariance: &Matrix, part: Part, residuals: usize) {
        let side = covariance.nrows();
        for (i, j) in (0..side).flat_map(|j| (j..side).map(move |i| (i, j))) {
            let (a, b) = (residuals + i, residuals + j);
            if part == Part::Covariances {
                self.push(covariance[(i, j)], vec![(1.0, a, b)]);
            } else if i != j {
                let (first, second) = (covariance[(i, i)], covariance[(j, j)]);
                let scale = (first * second).sqrt().recip();
                let r = covariance[(i, j)] * scale;
                let terms = [(scale, a, b), (-0.5 * r / first, a, a), (-0.5 * r / second, b, b)];
                self.push(r, terms.to_vec());
            }
        }
    }
}

/// The vectors l of the intercept in the data's own units, and of the slopes.
fn contrasts(block: &Block, moments: &Moments, shift: &[f64], runtime: &Runtime) -> Result<Matrix> {
    let mut picks = Matrix::identity(block.parents.len() + 1, block.parents.len() + 1);
    block.parents.iter().zip(1..).for_each(|(&v, i)| picks[(i, 0)] = -shift[v]);
    Ok(factor(moments, &block.parents, runtime)?.solve(picks))
}
