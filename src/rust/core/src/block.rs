//! The one type to which both a chordal graph and a lattice reduce.

use crate::sets::{self, VarSet};

/// One factor f(x_variables | x_parents) of a likelihood.
///
/// In a list of blocks, the `variables` are disjoint and every parent is in an earlier block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub variables: VarSet,
    pub parents: VarSet,
}

impl Block {
    pub fn new(variables: VarSet, parents: VarSet) -> Self {
        Self { variables, parents }
    }

    /// The variables with their parents: a clique, or a join-irreducible set.
    pub fn scope(&self) -> VarSet {
        sets::union(&self.variables, &self.parents)
    }
}

pub fn scopes(blocks: &[Block]) -> Vec<VarSet> {
    blocks.iter().map(Block::scope).collect()
}
