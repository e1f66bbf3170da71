//! Robust variances, with corrections for small samples.
//!
//! A regression's coefficients take those of [`super::leverage`]. For any other estimate, the share
//! d of its squared influence that a cluster holds stands in for a leverage: the cluster's total is
//! divided by 1 − d, as a jackknife would have it, and the df are 1 / Σ d². For independent cases
//! the variance is divided by 1 − Σ d², and its df follow from their kurtosis (Satterthwaite 1946).

use super::influence::{Influence, Sums, Visitor};
use super::leverage::{Hat, Regression};
use crate::data::Factor;
use crate::limits::MATRIX_ENTRIES;
use crate::linalg::{Matrix, Vector};
use crate::{memory, Result};

/// The bound of Fay and Graubard (2001).
const MOST_SHARE: f64 = 0.75;
/// A cluster with this share has nothing to be compared with.
const LONE_SHARE: f64 = 0.95;

pub struct Sandwich {
    pub variances: Vector,
    /// Empty unless it was asked for.
    pub matrix: Matrix,
    /// 0 if one case or cluster holds all that is known of the estimate.
    pub df: Vec<f64>,
}

impl Sandwich {
    pub fn of_cases(sums: Sums, regressions: &[Regression], full: bool) -> Result<Self> {
        memory::afford::<f64>(regressions.len() * sums.weights.rows)?;
        let of_rows = |own| Hat::new(own, sums.weights, sums.runtime)?.row_factors(sums.runtime);
        let corrections = regressions.iter().map(of_rows).collect::<Result<Vec<_>>>()?;
        let factors = corrections.iter().map(|(factors, _)| &factors[..]).collect();
        let influence = &Inflated { influence: sums.influence, regressions, factors };
        let products = Sums { influence, ..sums }.products(full)?;
        // Σ d², from which the variance of a sum of squares follows.
        let concentration = products.fourth_powers.zip_map(&products.squares, |fourth, square| {
            (fourth / square.powi(2)).min(MOST_SHARE) * f64::from(square > 0.0)
        });
        let cases = products.cases;
        let df = concentration.map(|own| (2.0 / (own - cases.recip()).max(0.0)).min(cases - 1.0));
        let (mut df, mut scales): (Vec<f64>, _) =
            (df.data.into(), concentration.map(|own| (1.0 - own).sqrt().recip()));
        for (regression, (_, shares)) in regressions.iter().zip(&corrections) {
            df.splice(regression.columns.clone(), shares.df());
            scales.rows_range_mut(regression.columns.clone()).fill(1.0);
        }
        Ok(Self {
            variances: products.squares.zip_map(&scales, |square, scale| square * scale * scale),
            matrix: products.matrix.map_with_location(|i, j, x| x * scales[i] * scales[j]),
            df,
        })
    }

    pub fn of_clusters(
        sums: Sums,
        regressions: &[Regression],
        clusters: Factor,
        full: bool,
    ) -> Result<Self> {
        let (mut totals, size) = (sums.totals(Some(clusters))?, sums.influence.size());
        let mut df = vec![f64::NAN; size];
        for regression in regressions {
            let hat = Hat::new(regression, sums.weights, sums.runtime)?;
            let shares = hat.correct(&mut totals, clusters, sums.runtime)?;
            df.splice(regression.columns.clone(), shares.df());
        }
        if df.iter().any(|own| own.is_nan()) {
            let squares = sums.squares(clusters)?;
            for (k, whole) in squares.column_sum().iter().enumerate() {
                if df[k].is_nan() {
                    let shares = squares.row(k) / whole.max(f64::MIN_POSITIVE);
                    totals.row_mut(k).zip_apply(&shares, |own, d| *own /= 1.0 - d.min(MOST_SHARE));
                    let effective = shares.norm_squared().recip().min(clusters.levels as f64 - 1.0);
                    df[k] = if shares.max() < LONE_SHARE { effective } else { 0.0 };
                }
            }
        }
        let side = if full { size } else { 0 };
        MATRIX_ENTRIES.check((side as f64).powi(2), &[])?;
        memory::afford::<f64>(side * side)?;
        let matrix = totals.rows(0, side) * totals.rows(0, side).transpose();
        Ok(Self { variances: totals.component_mul(&totals).column_sum(), matrix, df })
    }
}

/// Each regression's values, times its factor for the row.
struct Inflated<'a> {
    influence: &'a dyn Influence,
    regressions: &'a [Regression<'a>],
    factors: Vec<&'a [f64]>,
}

impl Influence for Inflated<'_> {
    fn size(&self) -> usize {
        self.influence.size()
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let mut inflated = vec![0.0; self.size()];
        self.influence.visit(rows, &mut |i, values| {
            inflated.copy_from_slice(values);
            for (regression, factors) in self.regressions.iter().zip(&self.factors) {
                let own = inflated[regression.columns.clone()].iter_mut();
                own.for_each(|value| *value *= factors[rows[i] as usize]);
            }
            visitor(i, &inflated);
        });
    }

    fn kinds(&self) -> Option<&[u32]> {
        self.influence.kinds().filter(|_| self.regressions.is_empty())
    }
}
