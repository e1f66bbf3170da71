//! Discrete and continuous variables together, with one covariance matrix for all cells. A block
//! is one variable, and a discrete one has discrete parents only.

pub mod calibration;
mod fit;
pub mod influence;
pub mod information;
mod predict;
mod sampler;
mod score;

pub use fit::{fit_mixed, MixedFit};
pub use score::CellScore;

use super::categorical::Categorical;
use super::gaussian::{LeastSquares, Regression};
use crate::data::{CellMoments, Moments, Shape, Table};
use crate::fit::Family;
use crate::linalg::Vector;
use crate::{sets, Block, Cause, Error, Result, Runtime, VarSet};
use std::f64::consts::TAU;

pub struct Mixed;

#[derive(Clone, Debug)]
pub enum MixedEstimate {
    /// Conditional probabilities, over the block's scope.
    Discrete(Table),
    Continuous(CellRegression),
}

/// An analysis of covariance: an intercept for each cell, with common slopes and variance.
#[derive(Clone, Debug)]
pub struct CellRegression {
    /// Over the discrete parents. NaN in an empty cell.
    pub intercepts: Table,
    /// The continuous parents.
    pub predictors: VarSet,
    pub slopes: Vec<f64>,
    pub variance: f64,
}

/// A fitted distribution. A case is held as one number a variable, with levels counted from 0.
pub struct Distribution {
    /// 0 for a continuous variable.
    pub levels: Vec<usize>,
    pub blocks: Vec<Block>,
    pub estimates: Vec<MixedEstimate>,
}

impl Family for Mixed {
    type Statistic = CellMoments;
    type Estimate = MixedEstimate;

    fn estimate(
        &self,
        block: &Block,
        moments: &CellMoments,
        runtime: &Runtime,
    ) -> Result<MixedEstimate> {
        let CellMoments { counts, continuous, means, within, rows } = moments;
        if continuous.is_empty() {
            return Categorical.estimate(block, counts, runtime).map(MixedEstimate::Discrete);
        }
        let needed = counts.positive_cells().max(1) + continuous.len();
        if *rows < needed {
            return Err(Error::TooFewRows { set: block.scope(), rows: *rows, needed });
        }
        let own =
            Block::new(block.variables.clone(), sets::difference(continuous, &block.variables));
        let pooled = Moments::centred(continuous.clone(), *rows, counts.total(), within.clone());
        let regression = LeastSquares::of(&own, &pooled, runtime).map(Regression::from);
        let regression =
            regression.map_err(|error| within_cells(error, &counts.shape.variables))?;
        let slopes = Vector::from_column_slice(&regression.coefficients.as_slice()[1..]);
        let of =
            |variables: &[usize]| means.select_columns(&sets::positions(variables, continuous));
        let intercepts = of(&own.variables) - of(&own.parents) * &slopes;
        Ok(MixedEstimate::Continuous(CellRegression {
            intercepts: Table::new(counts.shape.clone(), intercepts.data.into())?,
            predictors: own.parents,
            slopes: slopes.data.into(),
            variance: regression.covariance[(0, 0)],
        }))
    }

    fn log_likelihood(estimate: &MixedEstimate, moments: &CellMoments) -> f64 {
        match estimate {
            MixedEstimate::Discrete(table) => Categorical::log_likelihood(table, &moments.counts),
            MixedEstimate::Continuous(own) => {
                -0.5 * Self::cases(moments) * (1.0 + (TAU * own.variance).ln())
            }
        }
    }

    fn cases(moments: &CellMoments) -> f64 {
        moments.counts.total()
    }

    fn counts(moments: &CellMoments) -> Option<&Table> {
        Some(&moments.counts)
    }

    fn work(moments: &CellMoments) -> f64 {
        1000.0 + 10.0 * moments.means.len() as f64
    }
}

impl CellRegression {
    fn mean(&self, case: &[f64]) -> f64 {
        let explained: f64 =
            self.predictors.iter().zip(&self.slopes).map(|(&v, b)| b * case[v]).sum();
        self.intercepts.cells[cell(&self.intercepts.shape, case)] + explained
    }
}

fn cell(shape: &Shape, case: &[f64]) -> usize {
    shape.cell(|v| Some(case[v] as usize)).expect("a case has every level")
}

/// Restates a failure of cross-products that were taken within the cells of `discrete`.
fn within_cells(error: Error, discrete: &[usize]) -> Error {
    match error {
        Error::Constant { variable, .. } if !discrete.is_empty() => {
            Cause::ConstantWithinCells.of(sets::union(discrete, &[variable]))
        }
        other => other,
    }
}
