//! Residuals are too small where a regression's predictors are unusual. Bell and McCaffrey (2002)
//! undo that, for rows (HC2) and for clusters (CR2), and give each coefficient its own degrees of
//! freedom. Here the correction is applied to influence values, as in Niccodemi et al. (2020).

use super::influence::Weights;
use crate::data::columns::or_zero;
use crate::data::{Factor, Numeric};
use crate::linalg::{Cholesky, Matrix, Vector};
use crate::{Result, Runtime};
use std::ops::Range;

const CHUNK_ROWS: usize = 512;
/// A leverage above this is 1: the fit passes through the data, and leaves no residual.
const WHOLE: f64 = 1.0 - 1e-7;
/// Degrees of freedom are exact up to this many clusters, and this many values kept for them.
const MOST_EXACT: (usize, usize) = (200, 20_000_000);

/// A regression whose intercept and slopes are the influence values in `columns`. Its rows are
/// those that observe the response, and a missing predictor stands at its mean.
pub struct Regression<'a> {
    pub columns: Range<usize>,
    pub response: Numeric<'a>,
    pub predictors: Vec<Numeric<'a>>,
}

pub struct Hat<'a> {
    regression: &'a Regression<'a>,
    weights: Weights<'a>,
    means: Vec<f64>,
    factor: Cholesky,
    /// Takes whitened coefficients to the data's own, and back.
    to_data: Matrix,
    to_whitened: Matrix,
}

/// For each coefficient, sums over the rows or clusters of their shares d of its variance.
pub struct Shares {
    total: Vector,
    /// Σ d² / (1 − leverage), the diagonal of the sum behind Satterthwaite's approximation, with an
    /// allowance for the rest that is exact for means of groups.
    squares: Vector,
    /// The part that has a leverage of 1.
    lost: Vector,
    /// For the exact sum, each cluster's shares, and as columns the whitened vectors whose inner
    /// products are the entries off the diagonal.
    clusters: Vec<(Vector, Matrix)>,
}

impl Shares {
    fn zero(size: usize) -> Self {
        let zeros = || Vector::zeros(size);
        Self { total: zeros(), squares: zeros(), lost: zeros(), clusters: Vec::new() }
    }

    fn add(&mut self, coefficient: usize, count: f64, share: f64, leverage: f64) {
        self.total[coefficient] += count * share;
        if leverage < WHOLE {
            self.squares[coefficient] += count * share * share / (1.0 - leverage);
        } else {
            self.lost[coefficient] += count * share;
        }
    }

    fn and(mut self, other: Self) -> Self {
        let (total, squares) = (self.total + other.total, self.squares + other.squares);
        self.clusters.extend(other.clusters);
        Self { total, squares, lost: self.lost + other.lost, clusters: self.clusters }
    }

    fn sum_of_squares(&self, k: usize) -> f64 {
        if self.clusters.is_empty() {
            return self.squares[k];
        }
        let columns: Vec<_> = self.clusters.iter().map(|(_, own)| own.column(k)).collect();
        let vectors = Matrix::from_columns(&columns);
        let mut entries = vectors.transpose() * vectors;
        entries.set_partial_diagonal(self.clusters.iter().map(|(shares, _)| shares[k]));
        entries.norm_squared()
    }

    /// 0 where no residual tells of some part of a variance.
    pub fn df(&self) -> impl Iterator<Item = f64> + '_ {
        (0..self.total.len()).map(|k| match self.lost[k] > 1e-6 * self.total[k] {
            true => 0.0,
            false => (self.total[k].powi(2) / self.sum_of_squares(k)).clamp(1.0, f64::MAX),
        })
    }
}

impl<'a> Hat<'a> {
    pub fn new(
        regression: &'a Regression,
        weights: Weights<'a>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let rows = regression.among(&weights.rows_by(None));
        let mean = |column: &Numeric| {
            let observed = rows.iter().map(|&row| (weights.of(row), column.value(row)));
            let (sum, weight) = observed
                .filter(|(_, x)| !x.is_nan())
                .fold((0.0, 0.0), |(sum, weight), (w, x)| (sum + w * x, weight + w));
            or_zero(sum / weight)
        };
        let (means, size): (Vec<f64>, _) =
            (regression.predictors.iter().map(mean).collect(), regression.columns.len());
        let mut moments = Matrix::zeros(size, size);
        for rows in rows.chunks(CHUNK_ROWS) {
            runtime.check()?;
            let design = regression.design(rows, &means, weights);
            moments.gemm(1.0, &design.transpose(), &design, 1.0);
        }
        let factor = Cholesky::regularized(moments, runtime)?;
        let (mut to_data, mut to_whitened) =
            (Matrix::identity(size, size), Matrix::identity(size, size));
        for (j, &mean) in (1..).zip(&means) {
            (to_data[(0, j)], to_whitened[(0, j)]) = (-mean, mean);
        }
        factor.whiten_rows(&mut to_data, runtime)?;
        let to_whitened = factor.lower().transpose() * to_whitened;
        Ok(Self { regression, weights, means, factor, to_data, to_whitened })
    }

    /// The factor that corrects each row's influence, for independent cases.
    pub fn row_factors(&self, runtime: &Runtime) -> Result<(Vec<f64>, Shares)> {
        let (rows, size) =
            (self.regression.among(&self.weights.rows_by(None)), self.to_data.nrows());
        let work = (rows.len() * size * size) as f64;
        let parts = runtime.map(rows.chunks(CHUNK_ROWS), work, |rows| {
            let whitened = self.whitened(rows);
            let (reaches, mut shares) = (&self.to_data * whitened.transpose(), Shares::zero(size));
            let norms = whitened.component_mul(&whitened).column_sum();
            let factor = |(i, &row): (usize, &usize)| {
                let (cases, each) = (self.weights.power(row, 0), self.weights.each_case(row));
                let leverage = norms[i] / cases;
                for (k, reach) in reaches.column(i).iter().enumerate() {
                    shares.add(k, cases, each * reach * reach / cases, leverage);
                }
                inflation(leverage)
            };
            Ok((rows.iter().enumerate().map(factor).collect::<Vec<f64>>(), shares))
        })?;
        let (mut factors, mut shares) = (vec![1.0; self.weights.rows], Shares::zero(size));
        for (rows, (own, part)) in rows.chunks(CHUNK_ROWS).zip(parts) {
            rows.iter().zip(own).for_each(|(&row, factor)| factors[row] = factor);
            shares = shares.and(part);
        }
        Ok((factors, shares))
    }

    /// Corrects its rows of `totals`, which has a column for each cluster.
    pub fn correct(
        &self,
        totals: &mut Matrix,
        clusters: Factor,
        runtime: &Runtime,
    ) -> Result<Shares> {
        let (columns, size) = (self.regression.columns.clone(), self.to_data.nrows());
        let rows = self.regression.among(&self.weights.rows_by(Some(clusters)));
        let groups: Vec<&[usize]> =
            rows.chunk_by(|&a, &b| clusters.level(a) == clusters.level(b)).collect();
        let exact = groups.len() <= MOST_EXACT.0 && groups.len() * size * size <= MOST_EXACT.1;
        let work = 10.0 * (rows.len() * size * size) as f64;
        let parts =
            runtime.map(groups.chunks(groups.len().div_ceil(16).max(1)), work, |groups| {
                let (mut changes, mut shares) = (Vec::new(), Shares::zero(size));
                for rows in groups {
                    runtime.check()?;
                    let cluster = clusters.level(rows[0]).expect("the rows have clusters");
                    let total =
                        &self.to_whitened * totals.column(cluster).rows_range(columns.clone());
                    changes.push((cluster, self.change(rows, &total, &mut shares, exact)));
                }
                Ok((changes, shares))
            })?;
        let mut shares = Shares::zero(size);
        for (changes, part) in parts {
            for (cluster, change) in changes {
                totals.column_mut(cluster).rows_range_mut(columns.clone()).axpy(1.0, &change, 1.0);
            }
            shares = shares.and(part);
        }
        Ok(shares)
    }

    /// (I − H)^(−1/2) − I times a cluster's whitened `total`, where H is its share of the moments.
    fn change(&self, rows: &[usize], total: &Vector, shares: &mut Shares, exact: bool) -> Vector {
        let whitened = self.whitened(rows);
        let (leverages, axes) = principal_axes(&whitened);
        let loadings = &self.to_data * &axes;
        let reaches = &whitened * self.to_data.transpose();
        // Sampling weights scale a share, and its vector with it.
        let (mut own_shares, mut scales) = (total * 0.0, total * 0.0);
        for (k, (loading, reach)) in loadings.row_iter().zip(reaches.column_iter()).enumerate() {
            let weighted =
                rows.iter().zip(&reach).map(|(&row, x)| self.weights.each_case(row) * x * x);
            let share: f64 = weighted.sum();
            let (mut all, mut lost, mut leverage) = (f64::MIN_POSITIVE, 0.0, 0.0);
            for (&own, x) in leverages.iter().zip(&loading) {
                all += x * x;
                *(if own < WHOLE { &mut leverage } else { &mut lost }) += own * x * x;
            }
            shares.add(k, 1.0, share * (1.0 - lost / all), leverage / all);
            shares.add(k, 1.0, share * lost / all, 1.0);
            (own_shares[k], scales[k]) = (share, (share / all).sqrt());
        }
        if exact {
            let inflated =
                loadings.map_with_location(|k, j, x| x * scales[k] * inflation(leverages[j]));
            shares.clusters.push((own_shares, &axes * inflated.transpose()));
        }
        let growth =
            leverages.map(|own| if own > 1e-12 { (inflation(own) - 1.0) / own } else { 0.5 });
        loadings * axes.tr_mul(total).component_mul(&growth)
    }

    fn whitened(&self, rows: &[usize]) -> Matrix {
        let mut design = self.regression.design(rows, &self.means, self.weights);
        self.factor.whiten_leading(design.as_view_mut());
        design
    }
}

impl Regression<'_> {
    fn among(&self, rows: &[u32]) -> Vec<usize> {
        rows.iter()
            .map(|&row| row as usize)
            .filter(|&row| !self.response.value(row).is_nan())
            .collect()
    }

    /// √w (1, x − means), for each of `rows`.
    fn design(&self, rows: &[usize], means: &[f64], weights: Weights) -> Matrix {
        let roots: Vec<f64> = rows.iter().map(|&row| weights.of(row).sqrt()).collect();
        Matrix::from_fn(rows.len(), means.len() + 1, |i, j| match j.checked_sub(1) {
            Some(j) => roots[i] * or_zero(self.predictors[j].value(rows[i]) - means[j]),
            None => roots[i],
        })
    }
}

fn inflation(leverage: f64) -> f64 {
    if leverage < WHOLE {
        (1.0 - leverage).sqrt().recip()
    } else {
        1.0
    }
}

/// The eigenvalues of ZᵀZ, and its eigenvectors times their roots, from the smaller product.
fn principal_axes(z: &Matrix) -> (Vector, Matrix) {
    let transposed = z.transpose();
    if z.nrows() < z.ncols() {
        let eigen = (z * &transposed).symmetric_eigen();
        return (eigen.eigenvalues, transposed * eigen.eigenvectors);
    }
    let eigen = (transposed * z).symmetric_eigen();
    let roots = eigen.eigenvalues.map(|value| value.max(0.0).sqrt());
    (eigen.eigenvalues, eigen.eigenvectors * Matrix::from_diagonal(&roots))
}
