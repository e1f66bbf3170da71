//! The ridge prior (Schafer 1997): imaginary cases with the observed variances and no correlation.

use super::root::{log_pivots, Root};
use crate::data::{Moments, Sample};
use crate::{Block, Result, Runtime};

/// The default is no prior.
#[derive(Clone, Default)]
pub struct Ridge {
    pub cases: f64,
    /// The first variables, which have no prior.
    covariates: usize,
    /// The imaginary cases' sum of squares for each variable.
    squares: Vec<f64>,
}

impl Ridge {
    pub fn new(cases: f64, covariates: usize, sample: &Sample, runtime: &Runtime) -> Result<Self> {
        let marginals = if cases > 0.0 { sample.marginals(runtime)? } else { Vec::new() };
        let mut squares: Vec<f64> = marginals.iter().map(|own| cases * own.variance()).collect();
        squares.iter_mut().take(covariates).for_each(|square| *square = 0.0);
        Ok(Self { cases, covariates, squares })
    }

    pub fn is_flat(&self) -> bool {
        self.cases == 0.0
    }

    /// The imaginary cases that observe a block.
    pub fn cases_in(&self, block: &Block) -> f64 {
        if block.variables[0] < self.covariates {
            0.0
        } else {
            self.cases
        }
    }

    pub fn add_to(&self, Moments { variables, products, .. }: &mut Moments) {
        variables.iter().zip(1..).for_each(|(&v, i)| products[(i, i)] += self.squares[v]);
    }

    /// Up to a constant.
    pub fn log_density(&self, blocks: &[Block], root: &Root) -> f64 {
        let mut sum = 0.0;
        for (block, columns) in blocks.iter().zip(&root.0).filter(|_| !self.is_flat()) {
            let rows = block.order().into_iter().zip(1..);
            let squares: f64 =
                rows.map(|(v, i)| self.squares[v] * columns.row(i).norm_squared()).sum();
            sum += self.cases_in(block) * log_pivots(columns) - 0.5 * squares;
        }
        sum
    }
}
