//! A saturated table of some variables given others.

use super::Family;
use crate::data::Table;
use crate::{Block, Result, Runtime};

pub struct Categorical {
    /// How many levels of each variable occur. The others have no parameters.
    pub levels_seen: Vec<usize>,
}

impl Categorical {
    /// The family of the levels that occur in `margins`, the tables of the blocks' scopes.
    pub fn seen_in(size: usize, blocks: &[Block], margins: &[Table]) -> Result<Self> {
        let mut levels_seen = vec![0; size];
        for (block, margin) in blocks.iter().zip(margins) {
            let own = margin.sum_onto(&block.variables)?;
            for &variable in &block.variables {
                levels_seen[variable] = own.sum_onto(&[variable])?.positive_cells();
            }
        }
        Ok(Self { levels_seen })
    }

    /// The number of cells of the full table.
    pub fn all_cells(&self) -> f64 {
        self.levels_seen.iter().map(|&levels| levels as f64).product()
    }

    /// The number of cells of the table over `variables`.
    pub fn cells(&self, variables: &[usize]) -> f64 {
        variables.iter().map(|&v| self.levels_seen[v] as f64).product()
    }
}

impl Family for Categorical {
    type Statistic = Table;
    /// The conditional probabilities, laid out over the block's scope.
    type Estimate = Table;

    fn maximize(&self, block: &Block, counts: &Table, _: &Runtime) -> Result<(Table, f64)> {
        let probabilities = counts.conditional(&block.parents)?;
        let log_likelihood = log_likelihood(&counts.cells, &probabilities.cells);
        Ok((probabilities, log_likelihood))
    }

    fn dimension(&self, block: &Block) -> f64 {
        (self.cells(&block.variables) - 1.0) * self.cells(&block.parents)
    }

    fn work(&self, counts: &Table) -> f64 {
        200.0 + 10.0 * counts.cells.len() as f64
    }
}

/// Σ n log p, with 0 log 0 = 0.
pub fn log_likelihood(counts: &[f64], probabilities: &[f64]) -> f64 {
    let occupied = counts.iter().zip(probabilities).filter(|(&n, _)| n > 0.0);
    occupied.map(|(n, p)| n * p.ln()).sum()
}
