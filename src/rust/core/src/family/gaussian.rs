//! A multivariate normal regression of some variables on others.

use super::Family;
use crate::data::Moments;
use crate::linalg::{select, Cholesky, Dependent, Matrix};
use crate::sets;
use crate::{Block, Error, Result, Runtime};
use std::f64::consts::TAU;

/// A variable is collinear with others if they leave less than this share of its variance.
const COLLINEAR: f64 = 1e-12;
/// Sums of squares about the shift are good to about this relative error.
const ROUNDING: f64 = 1e-14;

pub struct Gaussian;

#[derive(Clone, Debug, PartialEq)]
pub struct Regression {
    /// A column for each variable. Row 0 is the intercept, and the others follow the parents.
    pub coefficients: Matrix,
    /// The residual covariance, with the total weight as its divisor.
    pub covariance: Matrix,
    /// The total weight of the rows that observe the block.
    pub weight: f64,
}

impl Regression {
    /// The same regression for the variables plus `shift`.
    pub fn shifted(mut self, block: &Block, shift: &[f64]) -> Self {
        for (mut column, &variable) in self.coefficients.column_iter_mut().zip(&block.variables) {
            let explained: f64 =
                block.parents.iter().zip(1..).map(|(&v, i)| column[i] * shift[v]).sum();
            column[0] += shift[variable] - explained;
        }
        self
    }
}

impl Family for Gaussian {
    type Statistic = Moments;
    type Estimate = Regression;

    /// Least squares, from the Cholesky factor of the moments with the parents first.
    fn maximize(
        &self,
        block: &Block,
        moments: &Moments,
        runtime: &Runtime,
    ) -> Result<(Regression, f64)> {
        let (given, own) = (block.parents.len() + 1, block.variables.len());
        let factor = factor(moments, &block.order(), runtime)?;
        let lower = factor.lower();
        let mut coefficients = lower.view((given, 0), (own, given)).transpose();
        lower
            .view((0, 0), (given, given))
            .tr_solve_lower_triangular_unchecked_mut(&mut coefficients);
        let weight = moments.weight();
        let root = lower.view((given, given), (own, own)) / weight.sqrt();
        let log_determinant: f64 = root.diagonal().iter().map(|pivot| 2.0 * pivot.ln()).sum();
        let log_likelihood = -0.5 * weight * (log_determinant + own as f64 * (1.0 + TAU.ln()));
        let covariance = &root * root.transpose();
        Ok((Regression { coefficients, covariance, weight }, log_likelihood))
    }

    fn dimension(&self, block: &Block) -> f64 {
        let own = block.variables.len() as f64;
        own * (1.0 + block.parents.len() as f64) + own * (own + 1.0) / 2.0
    }

    fn work(&self, moments: &Moments) -> f64 {
        500.0 + (moments.variables.len() as f64).powi(3) / 4.0
    }
}

/// The Cholesky factor of the moments of the constant and then `order`, or the statistical
/// reason why there is none.
pub fn factor(moments: &Moments, order: &[usize], runtime: &Runtime) -> Result<Cholesky> {
    let places = moments.places(order);
    let products = select(&moments.products, &places, &places);
    let floor = |j: usize| match j {
        0 => 0.0,
        _ => COLLINEAR * centred_square(&products, j) + ROUNDING * products[(j, j)],
    };
    let floors: Vec<f64> = (0..places.len()).map(floor).collect();
    match Cholesky::new(products, &floors, runtime)? {
        Ok(factor) => Ok(factor),
        Err(Dependent(0)) => Err(Error::NoRows),
        Err(Dependent(column)) => Err(explain_dependence(moments, &order[..column], runtime)?),
    }
}

fn centred_square(products: &Matrix, j: usize) -> f64 {
    (products[(j, j)] - products[(j, 0)].powi(2) / products[(0, 0)]).max(0.0)
}

/// Names the variables on which the last of `order` depends.
fn explain_dependence(moments: &Moments, order: &[usize], runtime: &Runtime) -> Result<Error> {
    let (products, rows) = (&moments.products, moments.rows);
    let places = moments.places(order);
    let (earlier, variable, last) =
        (&order[..order.len() - 1], order[order.len() - 1], places[order.len()]);
    let spread = centred_square(products, last);
    if spread <= 10.0 * ROUNDING * products[(last, last)] {
        return Ok(Error::Constant { variable, set: moments.variables.clone(), rows });
    }
    let slopes =
        factor(moments, earlier, runtime)?.solve(select(products, &places[..order.len()], &[last]));
    let matters = |&(_, i): &(&usize, usize)| {
        slopes[i].powi(2) * centred_square(products, places[i]) > 1e-8 * spread
    };
    let others = earlier.iter().zip(1..).filter(matters).map(|(&v, _)| v);
    Ok(Error::Collinear { variables: sets::collect(others.chain([variable])), rows })
}
