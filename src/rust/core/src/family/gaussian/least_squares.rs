//! The regression of a block's variables on its parents, from the Cholesky factor of their moments.

use crate::data::Moments;
use crate::linalg::{select, Cholesky, Dependent, Matrix};
use crate::{sets, Block, Cause, Error, Result, Runtime};
use std::f64::consts::TAU;

/// A variable is collinear with others if they leave less than this share of its variance.
const COLLINEAR: f64 = 1e-12;
/// Sums of squares about the shift are good to about this relative error.
const ROUNDING: f64 = 1e-14;

#[derive(Clone, Debug, PartialEq)]
pub struct Regression {
    /// A column for each variable. Row 0 is the intercept, and the others follow the parents.
    pub coefficients: Matrix,
    /// The residual covariance.
    pub covariance: Matrix,
}

impl Regression {
    /// Makes it the regression for the variables plus `shift`.
    pub fn shift(&mut self, block: &Block, shift: &[f64]) {
        for (mut column, &variable) in self.coefficients.column_iter_mut().zip(&block.variables) {
            let explained: f64 =
                block.parents.iter().zip(1..).map(|(&v, i)| column[i] * shift[v]).sum();
            column[0] += shift[variable] - explained;
        }
    }
}

pub struct LeastSquares {
    /// Of the moments of the constant, the parents and the variables.
    pub(super) factor: Cholesky,
    /// The number of coefficients of each variable.
    pub(super) given: usize,
    /// The divisor of the residual covariance.
    pub(super) cases: f64,
}

impl LeastSquares {
    pub fn of(block: &Block, moments: &Moments, runtime: &Runtime) -> Result<Self> {
        Ok(Self::new(block, factor(moments, &block.order(), runtime)?, moments.weight()))
    }

    pub(super) fn new(block: &Block, factor: Cholesky, cases: f64) -> Self {
        Self { factor, given: block.parents.len() + 1, cases }
    }

    pub fn log_likelihood(&self) -> f64 {
        let lower = self.factor.lower();
        let term = |j: usize| 2.0 * (lower[(j, j)] / self.cases.sqrt()).ln() + 1.0 + TAU.ln();
        -0.5 * self.cases * (self.given..lower.nrows()).map(term).sum::<f64>()
    }

    /// L⁻ᵀ G for the factor L, where `entry(row, own row)` gives each variable's column of G down
    /// to its own row.
    pub(super) fn solve(&self, mut entry: impl FnMut(usize, usize) -> f64) -> Matrix {
        let (lower, given) = (self.factor.lower(), self.given);
        let entry =
            |row: usize, j: usize| if row <= given + j { entry(row, given + j) } else { 0.0 };
        let mut columns = Matrix::from_fn(lower.nrows(), lower.nrows() - given, entry);
        lower.tr_solve_lower_triangular_unchecked_mut(&mut columns);
        columns
    }
}

impl From<LeastSquares> for Regression {
    fn from(LeastSquares { factor, given, cases }: LeastSquares) -> Self {
        let lower = factor.lower();
        let mut coefficients = lower.view_range(given.., ..given).transpose();
        lower
            .view_range(..given, ..given)
            .tr_solve_lower_triangular_unchecked_mut(&mut coefficients);
        let root = lower.view_range(given.., given..) / cases.sqrt();
        Self { coefficients, covariance: &root * root.transpose() }
    }
}

/// The block's columns of the root of the concentration matrix.
impl From<LeastSquares> for Matrix {
    fn from(estimate: LeastSquares) -> Self {
        let pivot = estimate.cases.sqrt();
        estimate.solve(|row, own| if row == own { pivot } else { 0.0 })
    }
}

/// The Cholesky factor of the moments of the constant and then `order`, or the statistical
/// reason why there is none.
pub fn factor(moments: &Moments, order: &[usize], runtime: &Runtime) -> Result<Cholesky> {
    match try_factor(moments, order, runtime)? {
        Ok(factor) => Ok(factor),
        Err(Dependent(0)) => Err(Cause::NoRows.of([])),
        Err(Dependent(column)) => {
            let places = moments.places(&order[..column]);
            let with_last = select(&moments.products, &places[..column], &places[column..]);
            let slopes = factor(moments, &order[..column - 1], runtime)?.solve(with_last);
            Err(dependence(moments, &order[..column], &slopes))
        }
    }
}

pub(super) fn try_factor(
    moments: &Moments,
    order: &[usize],
    runtime: &Runtime,
) -> Result<std::result::Result<Cholesky, Dependent>> {
    let places = moments.places(order);
    let products = select(&moments.products, &places, &places);
    let floor = |j: usize| match j {
        0 => 0.0,
        _ => COLLINEAR * centred_square(&products, j) + ROUNDING * products[(j, j)],
    };
    let floors: Vec<f64> = (0..places.len()).map(floor).collect();
    Cholesky::new(products, &floors, runtime)
}

fn centred_square(products: &Matrix, j: usize) -> f64 {
    (products[(j, j)] - products[(j, 0)].powi(2) / products[(0, 0)]).max(0.0)
}

/// Names the variables on which the last of `order` depends, given its coefficients on them.
pub(super) fn dependence(moments: &Moments, order: &[usize], slopes: &Matrix) -> Error {
    let (products, rows) = (&moments.products, moments.rows);
    let places = moments.places(order);
    let (earlier, variable, last) =
        (&order[..order.len() - 1], order[order.len() - 1], places[order.len()]);
    let spread = centred_square(products, last);
    if spread <= 10.0 * ROUNDING * products[(last, last)] {
        return Error::Constant { variable, set: moments.variables.clone(), rows };
    }
    let matters = |&(_, i): &(&usize, usize)| {
        slopes[i].powi(2) * centred_square(products, places[i]) > 1e-8 * spread
    };
    let others = earlier.iter().zip(1..).filter(matters).map(|(&v, _)| v);
    Error::Collinear { variables: sets::collect(others.chain([variable])), rows }
}
