//! The one type to which both a chordal graph and a lattice reduce.

use crate::{sets, VarSet};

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

    /// The parents and then the variables, which is the order of a regression.
    pub fn order(&self) -> Vec<usize> {
        [&self.parents[..], &self.variables].concat()
    }
}

/// The number of variables in a list of blocks.
pub fn size(blocks: &[Block]) -> usize {
    blocks.iter().map(|block| block.variables.len()).sum()
}

pub fn scopes(blocks: &[Block]) -> Vec<VarSet> {
    blocks.iter().map(Block::scope).collect()
}
