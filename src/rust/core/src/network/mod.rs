//! A distribution on a junction tree: for each clique, its table given its separator.

mod beliefs;
pub mod completion;
pub mod density;
pub mod predict;
mod propagation;
pub mod query;
mod scaled;
pub mod tree;

pub use beliefs::Beliefs;
pub use propagation::{Axis, Propagation, Site};
pub use tree::CliqueTree;

use crate::data::Table;
use crate::structure::JunctionTree;
use crate::{block, sets, Block, Result, Runtime};

#[derive(Clone, Debug)]
pub struct Network {
    pub tree: CliqueTree,
    pub conditionals: Vec<Table>,
}

impl Network {
    /// The distribution with these conditional tables, whose blocks may come from any DAG.
    pub fn new(
        blocks: &[Block],
        conditionals: Vec<Table>,
        levels: &[usize],
        runtime: &Runtime,
    ) -> Result<Self> {
        let scopes = block::scopes(blocks);
        let in_order = JunctionTree::in_order(levels.len(), &scopes, (0..scopes.len()).collect());
        if let Some(tree) = in_order {
            return Ok(Self { tree: CliqueTree::new(&tree, levels)?, conditionals });
        }
        let tree = CliqueTree::covering(scopes, levels, runtime)?;
        let conditionals = Propagation::new(&tree)?.normalize(&tree.gather(&conditionals)?)?;
        Ok(Self { tree, conditionals })
    }

    pub fn marginals(&self) -> Result<Vec<Table>> {
        self.tree.marginals(self.conditionals.clone())
    }

    /// The places whose cliques hold `variable`.
    pub fn holders(&self, variable: usize) -> Vec<usize> {
        let holds = |&place: &usize| sets::contains(&self.tree.shapes[place].variables, variable);
        (0..self.tree.shapes.len()).filter(holds).collect()
    }
}
