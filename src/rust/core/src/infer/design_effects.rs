//! Under a sampling design, a statistic that would be χ² is a sum of χ²₁ variables, each times a
//! design effect (Rao and Scott 1984). The effects are the eigenvalues of the true covariance of
//! what is tested, relative to the covariance that the statistic assumes.

use super::influence::{Influence, Visitor};
use crate::data::columns::or_zero;
use crate::data::{Cases, Variable};
use crate::linalg::{cross_products, Cholesky, Matrix, Vector};
use crate::structure::Pair;
use crate::{Result, Runtime};

/// A covariance matrix.
pub enum Spread {
    /// A matrix whose cross-products it is.
    Root(Matrix),
    Whole(Matrix),
}

pub struct DesignEffects {
    pub sum: f64,
    pub sum_of_squares: f64,
    /// The quadratic form of the scores, under the assumed covariance.
    pub score_statistic: f64,
}

/// Of the sum of the squares of some whitened values, less that of the last `subtracted` of them.
/// `assumed` may be singular, or absent if the values are white already.
pub fn design_effects(
    spread: Spread,
    assumed: Option<Matrix>,
    subtracted: usize,
    scores: Option<Vector>,
    runtime: &Runtime,
) -> Result<DesignEffects> {
    let factor = assumed.map(|matrix| Cholesky::regularized(matrix, runtime)).transpose()?;
    let whiten = |mut rows: Matrix| -> Result<Matrix> {
        factor.iter().try_for_each(|factor| factor.whiten_rows(&mut rows, runtime))?;
        Ok(rows)
    };
    let gram = |x: &Matrix| {
        let fill = |j: usize, column: &mut [f64]| column.copy_from_slice(x.column(j).as_slice());
        cross_products(x.nrows(), x.ncols(), fill, runtime)
    };
    let (covariance, subtracted) = match spread {
        Spread::Whole(matrix) => (whiten(whiten(matrix)?.transpose())?, subtracted),
        // The product of the rows has the same eigenvalues, and may be far smaller.
        Spread::Root(root) if root.nrows() < root.ncols() => {
            let rows = whiten(root)?.transpose();
            let added = rows.nrows() - subtracted;
            let mut products = gram(&rows.rows_range(..added).into())?;
            if subtracted > 0 {
                products -= gram(&rows.rows_range(added..).into())?;
            }
            (products, 0)
        }
        Spread::Root(root) => (gram(&whiten(root)?)?, subtracted),
    };
    let sign = |i: usize| if i + subtracted < covariance.nrows() { 1.0 } else { -1.0 };
    let scores = scores.map(|own| whiten(Matrix::from_row_slice(1, own.len(), own.as_slice())));
    Ok(DesignEffects {
        sum: (0..covariance.nrows()).map(|i| sign(i) * covariance[(i, i)]).sum(),
        sum_of_squares: covariance.map_with_location(|i, j, x| sign(i) * sign(j) * x * x).sum(),
        score_statistic: scores.transpose()?.map_or(f64::NAN, |own| own.norm_squared()),
    })
}

/// The scores of the tests that some pairs of variables are independent: products of standardized
/// values, of which a factor has one for each level.
pub struct PairScores<'a> {
    cases: &'a Cases<'a, Variable<'a>>,
    pairs: Vec<Pair>,
    /// For each variable, the mean and reciprocal scale of each of its values.
    standards: Vec<Vec<(f64, f64)>>,
}

impl<'a> PairScores<'a> {
    pub fn new(cases: &'a Cases<'a, Variable<'a>>, pairs: Vec<Pair>) -> Self {
        let standard = |variable: &Variable| match variable {
            Variable::Discrete(factor) => {
                let mut counts = vec![0.0; factor.levels];
                let levels = (0..cases.rows).filter_map(|row| Some((row, factor.level(row)?)));
                levels.for_each(|(row, level)| counts[level] += cases.weight(row));
                let total: f64 = counts.iter().sum();
                let scale = |n: f64| if n > 0.0 { (total / n).sqrt() } else { 0.0 };
                counts.iter().map(|&n| (n / total, scale(n))).collect()
            }
            Variable::Continuous(values) => {
                let all = (0..cases.rows).map(|row| (cases.weight(row), values.value(row)));
                let (sum, total) = all
                    .filter(|&(w, x)| w > 0.0 && !x.is_nan())
                    .fold((0.0, 0.0), |(sum, total), (w, x)| (sum + w * x, total + w));
                // A lone product's design effect does not depend on its scale.
                vec![(sum / total, 1.0)]
            }
        };
        Self { cases, pairs, standards: cases.columns.iter().map(standard).collect() }
    }

    /// The number of scores that each pair has.
    pub fn widths(&self) -> impl Iterator<Item = usize> + '_ {
        self.pairs.iter().map(|&(a, b)| self.standards[a].len() * self.standards[b].len())
    }

    fn standardize(&self, variable: usize, row: usize, values: &mut Vec<f64>) {
        let value = |level: usize| match self.cases.columns[variable] {
            Variable::Discrete(own) => own.level(row).map_or(f64::NAN, |at| f64::from(at == level)),
            Variable::Continuous(own) => own.value(row),
        };
        let standards = self.standards[variable].iter().enumerate();
        values.clear();
        values.extend(standards.map(|(j, (mean, scale))| or_zero((value(j) - mean) * scale)));
    }
}

impl Influence for PairScores<'_> {
    fn size(&self) -> usize {
        self.widths().sum()
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let (mut values, mut products) = (vec![Vec::new(); self.standards.len()], Vec::new());
        for (i, &row) in rows.iter().enumerate() {
            values
                .iter_mut()
                .enumerate()
                .for_each(|(v, own)| self.standardize(v, row as usize, own));
            products.clear();
            for &(a, b) in &self.pairs {
                values[a].iter().for_each(|x| products.extend(values[b].iter().map(|y| x * y)));
            }
            visitor(i, &products);
        }
    }
}
