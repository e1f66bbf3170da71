//! How many parameters a model has, from the levels that occur.

use super::Table;
use crate::{block, sets, Block, Result, VarSet};

/// The levels of each variable that occur, from the table of each block's discrete variables.
pub fn levels_seen<'t>(
    blocks: &[Block],
    tables: impl IntoIterator<Item = &'t Table>,
) -> Result<Vec<VarSet>> {
    let mut seen = vec![Vec::new(); block::size(blocks)];
    for (block, table) in blocks.iter().zip(tables) {
        let own = table.sum_onto(&sets::intersection(&block.variables, &table.shape.variables))?;
        for &variable in &own.shape.variables {
            seen[variable] = own.sum_onto(&[variable])?.occupied();
        }
    }
    Ok(seen)
}

/// How many levels of each variable occur, or 0 for a continuous variable. A level that does not
/// occur has no parameters.
#[derive(Clone, Debug)]
pub struct Levels(pub Vec<f64>);

impl Levels {
    pub fn continuous(size: usize) -> Self {
        Self(vec![0.0; size])
    }

    pub fn discrete(&self) -> Vec<bool> {
        self.0.iter().map(|&levels| levels > 0.0).collect()
    }

    /// The cells of a set's discrete variables, and the number of its continuous ones.
    pub fn extent<'s>(&self, set: impl IntoIterator<Item = &'s usize>) -> (f64, f64) {
        set.into_iter().fold((1.0, 0.0), |extent, &v| self.extend(extent, v))
    }

    fn extend(&self, (cells, continuous): (f64, f64), variable: usize) -> (f64, f64) {
        match self.0[variable] {
            0.0 => (cells, continuous + 1.0),
            levels => (cells * levels, continuous),
        }
    }

    /// The parameters of a set's saturated model.
    pub fn dimension<'s>(&self, set: impl IntoIterator<Item = &'s usize>) -> f64 {
        dimension(self.extent(set))
    }

    /// The parameters that an edge adds, when its ends have the common neighbours `given`.
    pub fn edge_df(&self, (a, b): (usize, usize), given: &[usize]) -> f64 {
        let neither = self.extent(given);
        let (with_a, with_b) = (self.extend(neither, a), self.extend(neither, b));
        (dimension(self.extend(with_a, b)) - dimension(with_a))
            - (dimension(with_b) - dimension(neither))
    }

    /// The parameters of the model whose saturated blocks these are.
    pub fn model_dimension(&self, blocks: &[Block]) -> f64 {
        let own = |Block { variables, parents }: &Block| {
            self.dimension(variables.iter().chain(parents)) - self.dimension(parents)
        };
        blocks.iter().map(own).sum()
    }
}

/// Each cell has a probability and means, and all share one covariance matrix.
fn dimension((cells, continuous): (f64, f64)) -> f64 {
    cells * (1.0 + continuous) - 1.0 + continuous * (continuous + 1.0) / 2.0
}
