//! One variable of a homogeneous conditional Gaussian model, given its parents.

use super::{gaussian, Categorical, Family, Gaussian};
use crate::data::mixed::CellMoments;
use crate::data::{Moments, Table};
use crate::limits::MATRIX_ENTRIES;
use crate::linalg::{select, Matrix, Vector};
use crate::sets::{self, VarSet};
use crate::{Block, Error, Result, Runtime};

/// Each block is one variable, and a discrete one has discrete parents only.
pub struct Mixed {
    /// Of the levels that occur. A continuous variable has none.
    pub discrete: Categorical,
}

pub enum Local {
    /// Conditional probabilities, over the block's scope.
    Discrete(Table),
    Continuous(CellRegression),
}

/// An analysis of covariance: an intercept for each cell, with common slopes and variance.
pub struct CellRegression {
    /// Over the discrete parents. NaN in an empty cell.
    pub intercepts: Table,
    /// The continuous parents.
    pub predictors: VarSet,
    pub slopes: Vec<f64>,
    pub variance: f64,
}

impl Family for Mixed {
    type Statistic = CellMoments;
    type Estimate = Local;

    fn maximize(
        &self,
        block: &Block,
        moments: &CellMoments,
        runtime: &Runtime,
    ) -> Result<(Local, f64)> {
        let CellMoments { counts, continuous, means, within, rows } = moments;
        if continuous.is_empty() {
            let (table, log_likelihood) = self.discrete.maximize(block, counts, runtime)?;
            return Ok((Local::Discrete(table), log_likelihood));
        }
        let needed = counts.positive_cells().max(1) + continuous.len();
        if *rows < needed {
            return Err(Error::TooFewRows { set: block.scope(), rows: *rows, needed });
        }
        let own =
            Block::new(block.variables.clone(), sets::difference(continuous, &block.variables));
        let pooled = Moments::centred(continuous.clone(), *rows, counts.total(), within.clone());
        let (regression, log_likelihood) = Gaussian
            .maximize(&own, &pooled, runtime)
            .map_err(|error| within_cells(error, &counts.shape.variables))?;
        let slopes = Vector::from_column_slice(&regression.coefficients.as_slice()[1..]);
        let of =
            |variables: &[usize]| means.select_columns(&sets::positions(variables, continuous));
        let intercepts = of(&own.variables) - of(&own.parents) * &slopes;
        let estimate = CellRegression {
            intercepts: Table::new(counts.shape.clone(), intercepts.as_slice().to_vec())?,
            predictors: own.parents,
            slopes: slopes.as_slice().to_vec(),
            variance: regression.covariance[(0, 0)],
        };
        Ok((Local::Continuous(estimate), log_likelihood))
    }

    fn dimension(&self, block: &Block) -> f64 {
        let (discrete, continuous): (VarSet, VarSet) =
            block.scope().iter().partition(|&&v| self.discrete.levels_seen[v] > 0);
        match continuous.len() {
            0 => self.discrete.dimension(block),
            count => self.discrete.cells(&discrete) + count as f64,
        }
    }

    fn work(&self, moments: &CellMoments) -> f64 {
        1000.0 + 10.0 * moments.means.len() as f64
    }
}

/// Restates a failure of cross-products that were taken within the cells of `discrete`.
pub fn within_cells(error: Error, discrete: &[usize]) -> Error {
    match error {
        Error::Constant { variable, .. } if !discrete.is_empty() => Error::Refused {
            kind: "no_mle",
            variables: sets::union(discrete, &[variable]),
            reason: "the continuous one is constant within each cell of the others, so the \
                     estimate does not exist. Leave it out, or make it a factor.",
        },
        other => other,
    }
}

/// The covariance of a block's estimates, from the inverse information. For a discrete variable
/// these are the cells of its table. For a continuous one they are the intercepts, the slopes and
/// the variance.
pub fn covariance(
    block: &Block,
    estimate: &Local,
    moments: &CellMoments,
    runtime: &Runtime,
) -> Result<Matrix> {
    let counts = &moments.counts;
    MATRIX_ENTRIES.check((counts.cells.len() as f64).powi(2), &block.scope())?;
    let regression = match estimate {
        Local::Continuous(regression) => regression,
        Local::Discrete(Table { shape, cells: p }) => {
            let given = counts.sum_onto(&block.parents)?;
            let places: Vec<usize> =
                crate::data::Projection::new(shape, &given.shape).places().collect();
            return Ok(Matrix::from_fn(p.len(), p.len(), |i, j| match places[i] == places[j] {
                true => p[i] * (f64::from(i == j) - p[j]) / given.cells[places[i]],
                false => 0.0,
            }));
        }
    };
    let (cells, count) = (counts.cells.len(), regression.predictors.len());
    let places = sets::positions(&regression.predictors, &moments.continuous);
    let pooled = Moments::centred(
        regression.predictors.clone(),
        moments.rows,
        1.0,
        select(&moments.within, &places, &places),
    );
    let inverse = gaussian::factor(&pooled, &regression.predictors, runtime)?.inverse(runtime)?;
    // Each intercept is its cell's mean, less the slopes times the cell's mean predictors.
    let mut loadings = Matrix::zeros(cells + count + 1, count);
    loadings.rows_mut(0, cells).copy_from(&-moments.means.select_columns(&places));
    loadings.rows_mut(cells, count).fill_with_identity();
    let mut covariance = &loadings * inverse.view_range(1.., 1..) * loadings.transpose();
    counts.cells.iter().enumerate().for_each(|(i, n)| covariance[(i, i)] += n.recip());
    covariance[(cells + count, cells + count)] = 2.0 * regression.variance / counts.total();
    Ok(covariance * regression.variance)
}
