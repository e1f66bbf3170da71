//! The covariance of a mixed fit's estimates, block by block.

use super::{CellRegression, MixedEstimate, MixedFit};
use crate::data::{CellMoments, Moments};
use crate::family::categorical::multinomial;
use crate::family::gaussian::least_squares::factor;
use crate::infer::covariance::BlockCovariance;
use crate::linalg::{select, Matrix};
use crate::{memory, sets, Result, Runtime};

/// A discrete variable's estimates are the cells of its table. A continuous one's are the
/// intercepts, the slopes and the variance, whose covariance may be from the `unbiased` variance.
pub fn covariance(
    MixedFit { fit, moments, .. }: &MixedFit,
    unbiased: bool,
    runtime: &Runtime,
) -> Result<Vec<BlockCovariance>> {
    let of_block = |i: usize| match &fit.estimates[i] {
        MixedEstimate::Discrete(table) => {
            multinomial::probabilities(&fit.blocks[i], table, Some(&moments[i].counts))
                .map(multinomial::covariance)
        }
        MixedEstimate::Continuous(regression) => {
            of_regression(regression, &moments[i], unbiased, runtime)
        }
    };
    (0..moments.len()).map(of_block).collect()
}

fn of_regression(
    CellRegression { predictors, variance, .. }: &CellRegression,
    moments: &CellMoments,
    unbiased: bool,
    runtime: &Runtime,
) -> Result<BlockCovariance> {
    let (cells, count, cases) =
        (moments.counts.cells.len(), predictors.len(), moments.counts.total());
    let df = (cases - (moments.counts.positive_cells() + count) as f64).max(cases.min(1.0));
    let divisor = if unbiased { df } else { cases };
    let variance = variance * cases / divisor;
    let (size, places) = (cells + count + 1, sets::positions(predictors, &moments.continuous));
    memory::afford::<f64>(3 * size * count)?;
    // Each intercept is its cell's mean, less the slopes times the cell's mean predictors.
    let mut loadings = Matrix::zeros(size, count);
    loadings.rows_mut(0, cells).copy_from(&-moments.means.select_columns(&places));
    loadings.rows_mut(cells, count).fill_with_identity();
    let through_slopes = &loadings * inverse_scatter(predictors, moments, runtime)?;
    let mut own: Vec<f64> = moments.counts.cells.iter().map(|n| n.recip()).collect();
    own.resize(size - 1, 0.0);
    own.push(2.0 * variance / divisor);
    let entry = move |i: usize, j: usize| {
        variance * (through_slopes.row(i).dot(&loadings.row(j)) + if i == j { own[i] } else { 0.0 })
    };
    Ok(BlockCovariance { size, entry: Box::new(entry), support: vec![df; size] })
}

/// The inverse of the predictors' cross-products within the cells.
pub(super) fn inverse_scatter(
    predictors: &[usize],
    moments: &CellMoments,
    runtime: &Runtime,
) -> Result<Matrix> {
    let places = sets::positions(predictors, &moments.continuous);
    let within = select(&moments.within, &places, &places);
    let pooled = Moments::centred(predictors.to_vec(), moments.rows, 1.0, within);
    Ok(factor(&pooled, predictors, runtime)?.inverse(runtime)?.remove_row(0).remove_column(0))
}
