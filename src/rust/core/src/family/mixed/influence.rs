//! Influence values of a mixed fit's estimates, in the order of their covariance.

use super::information::inverse_scatter;
use super::{CellRegression, MixedEstimate, MixedFit};
use crate::data::{Cases, CellMoments, Variable};
use crate::family::categorical::multinomial::{self, MultinomialInfluence};
use crate::infer::influence::{Influence, Visitor};
use crate::linalg::{Matrix, Vector};
use crate::{sets, Result, Runtime};

/// One part for each block.
pub fn influence<'a>(
    MixedFit { fit, moments, .. }: &'a MixedFit,
    cases: &'a Cases<'a, Variable<'a>>,
    runtime: &Runtime,
) -> Result<Vec<Box<dyn Influence + 'a>>> {
    let of_block = |i: usize| -> Result<Box<dyn Influence + 'a>> {
        let (block, moments) = (&fit.blocks[i], &moments[i]);
        Ok(match &fit.estimates[i] {
            MixedEstimate::Discrete(table) => {
                let all = multinomial::probabilities(block, table, Some(&moments.counts))?;
                Box::new(MultinomialInfluence::new(block, &table.shape, all, cases))
            }
            MixedEstimate::Continuous(regression) => {
                let places = sets::positions(&regression.predictors, &moments.continuous);
                let means = moments.means.select_columns(&places);
                let inverse = inverse_scatter(&regression.predictors, moments, runtime)?;
                let response = block.variables[0];
                Box::new(CellInfluence { cases, response, regression, moments, means, inverse })
            }
        })
    };
    (0..moments.len()).map(of_block).collect()
}

struct CellInfluence<'a> {
    cases: &'a Cases<'a, Variable<'a>>,
    response: usize,
    regression: &'a CellRegression,
    moments: &'a CellMoments,
    /// Of the predictors in each cell, and the inverse of their cross-products about those.
    means: Matrix,
    inverse: Matrix,
}

impl Influence for CellInfluence<'_> {
    fn size(&self) -> usize {
        self.means.nrows() + self.means.ncols() + 1
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let CellRegression { intercepts, predictors, slopes, variance } = self.regression;
        let (counts, (cells, count)) = (&self.moments.counts, self.means.shape());
        let (total, mut values) = (counts.total(), Vector::zeros(self.size()));
        let (mut deviations, mut of_slopes) = (Vector::zeros(count), Vector::zeros(count));
        let means = self.means.map(|mean| if mean.is_nan() { 0.0 } else { mean });
        for (i, row) in rows.iter().map(|&row| row as usize).enumerate() {
            let value =
                |v: usize| self.cases.columns[v].numeric().map_or(f64::NAN, |x| x.value(row));
            let level = |v: usize| self.cases.columns[v].factor()?.level(row);
            let Some(cell) = counts.shape.cell(level) else { continue };
            let explained: f64 = predictors.iter().zip(slopes).map(|(&v, b)| b * value(v)).sum();
            let residual = value(self.response) - intercepts.cells[cell] - explained;
            if residual.is_nan() {
                continue;
            }
            for (j, &v) in predictors.iter().enumerate() {
                deviations[j] = value(v) - means[(cell, j)];
            }
            of_slopes.gemv(residual, &self.inverse, &deviations, 0.0);
            values.rows_mut(0, cells).gemv(-1.0, &means, &of_slopes, 0.0);
            values[cell] += residual / counts.cells[cell];
            values.rows_mut(cells, count).copy_from(&of_slopes);
            values[cells + count] = (residual * residual - variance) / total;
            visitor(i, values.as_slice());
        }
    }
}
