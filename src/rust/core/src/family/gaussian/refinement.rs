//! Regressions that leave almost nothing of a variable unexplained.
//!
//! A residual variance that is 10⁻ᵏ of the whole keeps about 16 − k digits in cross-products, and
//! 16 − k/2 in their factor. So the rows are whitened by a rough factor, and the factor of the new
//! cross-products corrects it. This is the Cholesky QR factorization, shifted and repeated.

use super::least_squares::{dependence, factor, try_factor};
use super::{Gaussian, LeastSquares};
use crate::data::{Moments, Sample, Table};
use crate::fit::Family;
use crate::linalg::lanes::padded;
use crate::linalg::{add_cross_products, select, Cholesky, Matrix};
use crate::runtime::chunks;
use crate::{Block, Result, Runtime};
use std::sync::atomic::{AtomicBool, Ordering};

/// The rows are read again if others leave less than this share of a variable's sum of squares.
const TINY: f64 = 1e-8;
/// Even then, it is collinear with them if they leave less than this share of its root,
const COLLINEAR: f64 = 1e-9;
/// or than this share of the terms' own sizes, which values written with 15 digits can leave.
const ROUNDING: f64 = 1e-14;
const BATCH_ROWS: usize = 512;

/// The normal family with no prior, for moments whose rows are those of a sample.
pub struct Refining<'a> {
    sample: &'a Sample<'a>,
    met_tiny_pivot: AtomicBool,
}

impl<'a> Refining<'a> {
    pub fn new(sample: &'a Sample<'a>) -> Self {
        Self { sample, met_tiny_pivot: AtomicBool::new(false) }
    }

    /// Whether some estimate so far has had a pivot that a covariance matrix would spoil.
    pub fn met_tiny_pivot(&self) -> bool {
        self.met_tiny_pivot.load(Ordering::Relaxed)
    }

    /// As [`factor`], for the moments of all the rows that observe their variables.
    pub fn factor(
        &self,
        moments: &Moments,
        order: &[usize],
        runtime: &Runtime,
    ) -> Result<Cholesky> {
        let rough = match try_factor(moments, order, runtime)? {
            Ok(factor) if !has_tiny_pivot(&factor) => return Ok(factor),
            rough => rough.ok(),
        };
        if self.sample.cases.rows == 0 || moments.weight() <= 0.0 {
            return factor(moments, order, runtime);
        }
        self.met_tiny_pivot.store(true, Ordering::Relaxed);
        let Some(lower) = self.lower_from_rows(moments, order, runtime)? else {
            return factor(moments, order, runtime);
        };
        match (self.first_dependent(&lower, order), rough) {
            (None, _) => Ok(Cholesky::from_lower(lower)),
            (Some(_), Some(rough)) => Ok(rough),
            (Some((column, slopes)), None) => Err(dependence(moments, &order[..column], &slopes)),
        }
    }

    fn lower_from_rows(
        &self,
        moments: &Moments,
        order: &[usize],
        runtime: &Runtime,
    ) -> Result<Option<Matrix>> {
        let (Sample { cases, patterns, shift, .. }, places) = (self.sample, moments.places(order));
        let rough =
            match Cholesky::regularized(select(&moments.products, &places, &places), runtime) {
                Err(error) if error.is_no_mle() => return Ok(None),
                rough => rough?,
            };
        let mask = patterns.mask_of(&moments.variables);
        let counts = |&row: &usize| {
            cases.weight(row) > 0.0 && patterns.covers(patterns.of_row[row] as usize, &mask)
        };
        let mut whitened = Moments::zero((0..order.len()).collect());
        for chunk in chunks(0..cases.rows, BATCH_ROWS) {
            runtime.check()?;
            let rows: Vec<usize> = chunk.filter(counts).collect();
            let mut batch = Matrix::zeros(padded(rows.len().max(1)), places.len());
            rows.iter().enumerate().for_each(|(i, &row)| batch[(i, 0)] = cases.weight(row).sqrt());
            for (&v, j) in order.iter().zip(1..) {
                for (i, &row) in rows.iter().enumerate() {
                    batch[(i, j)] = batch[(i, 0)] * (cases.columns[v].value(row) - shift[v]);
                }
            }
            rough.whiten_leading(batch.as_view_mut());
            add_cross_products(batch.as_slice(), &mut whitened.products);
        }
        Ok(Some(rough.lower() * whitened.root()))
    }

    /// The first column of a factor whose pivot is rounding, with its coefficients on those before.
    fn first_dependent(&self, lower: &Matrix, order: &[usize]) -> Option<(usize, Matrix)> {
        let offsets = order.iter().map(|&v| self.sample.shift[v].abs() * lower[(0, 0)]);
        let sizes: Vec<f64> = offsets.zip(1..).map(|(own, j)| own + lower.row(j).norm()).collect();
        (1..lower.nrows()).find_map(|j| {
            let mut slopes = lower.view((j, 0), (1, j)).transpose();
            lower.view_range(..j, ..j).tr_solve_lower_triangular_unchecked_mut(&mut slopes);
            let terms: f64 = slopes.iter().skip(1).zip(&sizes).map(|(b, x)| b.abs() * x).sum();
            let floor = COLLINEAR * lower.row(j).norm() + ROUNDING * (terms + sizes[j - 1]);
            (lower[(j, j)] <= floor.max(1e-150)).then_some((j, slopes))
        })
    }
}

pub(super) fn has_tiny_pivot(factor: &Cholesky) -> bool {
    let lower = factor.lower();
    let mut squares = vec![0.0; lower.nrows()];
    lower.as_slice().chunks(lower.nrows()).enumerate().any(|(j, column)| {
        squares[j..].iter_mut().zip(&column[j..]).for_each(|(sum, x)| *sum += x * x);
        column[j] * column[j] < TINY * squares[j]
    })
}

impl Family for Refining<'_> {
    type Statistic = Moments;
    type Estimate = LeastSquares;

    fn estimate(
        &self,
        block: &Block,
        moments: &Moments,
        runtime: &Runtime,
    ) -> Result<LeastSquares> {
        let factor = self.factor(moments, &block.order(), runtime)?;
        Ok(LeastSquares::new(block, factor, moments.weight()))
    }

    fn log_likelihood(estimate: &LeastSquares, moments: &Moments) -> f64 {
        Gaussian::log_likelihood(estimate, moments)
    }

    fn cases(moments: &Moments) -> f64 {
        Gaussian::cases(moments)
    }

    fn counts(moments: &Moments) -> Option<&Table> {
        Gaussian::counts(moments)
    }

    fn work(moments: &Moments) -> f64 {
        Gaussian::work(moments)
    }
}
