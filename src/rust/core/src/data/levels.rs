//! How many parameters a model has, from the levels that occur.

use super::Table;
use crate::{Block, Result};

/// How many levels of each variable occur, or 0 for a continuous variable. A level that does not
/// occur has no parameters.
#[derive(Clone, Debug)]
pub struct Levels(pub Vec<f64>);

impl Levels {
    pub fn continuous(size: usize) -> Self {
        Self(vec![0.0; size])
    }

    /// From the table over the discrete variables in each block's scope.
    pub fn seen_in<'t>(blocks: &[Block], tables: impl Iterator<Item = &'t Table>) -> Result<Self> {
        let mut levels = Self::continuous(crate::block::size(blocks));
        for (block, table) in blocks.iter().zip(tables) {
            let discrete = crate::sets::intersection(&block.variables, &table.shape.variables);
            let own = table.sum_onto(&discrete)?;
            for variable in discrete {
                levels.0[variable] = own.sum_onto(&[variable])?.positive_cells() as f64;
            }
        }
        Ok(levels)
    }

    pub fn discrete(&self) -> Vec<bool> {
        self.0.iter().map(|&levels| levels > 0.0).collect()
    }

    /// The cells of a set's discrete variables, and the number of its continuous ones.
    pub fn extent<'s>(&self, set: impl IntoIterator<Item = &'s usize>) -> (f64, f64) {
        set.into_iter().fold((1.0, 0.0), |(cells, continuous), &v| match self.0[v] {
            0.0 => (cells, continuous + 1.0),
            levels => (cells * levels, continuous),
        })
    }

    /// The parameters of a set's saturated model: each cell has a probability and means, and all
    /// share one covariance matrix.
    pub fn dimension<'s>(&self, set: impl IntoIterator<Item = &'s usize>) -> f64 {
        let (cells, continuous) = self.extent(set);
        cells * (1.0 + continuous) - 1.0 + continuous * (continuous + 1.0) / 2.0
    }

    /// The parameters of the model whose saturated blocks these are.
    pub fn model_dimension(&self, blocks: &[Block]) -> f64 {
        let own = |Block { variables, parents }: &Block| {
            self.dimension(variables.iter().chain(parents)) - self.dimension(parents)
        };
        blocks.iter().map(own).sum()
    }
}
