//! Separation in an undirected graph: the global Markov property.

use super::Graph;
use crate::{sets, VarSet};

/// The `parts` are mutually independent given `given`.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub parts: Vec<VarSet>,
    pub given: VarSet,
}

/// Whether every path from `a` to `b` passes through `given`. Linear in the size of the graph, up
/// to a logarithm.
pub fn separates(graph: &Graph, given: &[usize], a: &[usize], b: &[usize]) -> bool {
    let meets = |component: &[usize], set| component.iter().any(|&v| sets::contains(set, v));
    !graph.components_without(given).iter().any(|part| meets(part, a) && meets(part, b))
}
