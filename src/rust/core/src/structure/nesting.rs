//! Which models lie within which, and the least steps from a model to a larger one.

use super::class::GeneratorIndex;
use super::{GeneratingClass, JunctionTree, Lattice, Pair};
use crate::limits::MODEL_CHANGES;
use crate::{block, sets, Result, VarSet};
use rustc_hash::FxHashSet;

/// The two kinds of model.
#[derive(Clone, Debug)]
pub enum Structure {
    Graph(GeneratingClass),
    Lattice(Lattice),
}

impl Structure {
    /// A lattice's model lies within that of its join-irreducible sets.
    pub fn class(&self) -> GeneratingClass {
        match self {
            Self::Graph(class) => class.clone(),
            Self::Lattice(Lattice { blocks }) => {
                GeneratingClass { size: block::size(blocks), generators: block::scopes(blocks) }
            }
        }
    }

    pub fn is_graph(&self) -> bool {
        matches!(self, Self::Graph(_))
    }

    /// Whether each distribution of this model is known to be one of `other`.
    pub fn lies_within(&self, other: &Self) -> bool {
        let (inner, outer) = (self.class(), other.class());
        let index = GeneratorIndex::new(&outer);
        let is_held = || inner.generators.iter().all(|set| index.holds(set));
        match (self, other) {
            (_, Self::Graph(_)) => is_held(),
            _ if index.holds(&sets::collect(0..outer.size)) && is_in_sd_order(&outer) => true,
            (Self::Lattice(small), Self::Lattice(large)) => {
                let mut irreducible = vec![&[][..]; outer.size];
                for (block, set) in large.blocks.iter().zip(&outer.generators) {
                    block.variables.iter().for_each(|&v| irreducible[v] = set);
                }
                small.blocks.iter().zip(&inner.generators).all(|(block, set)| {
                    block.variables.iter().all(|&v| sets::is_subset(set, irreducible[v]))
                })
            }
            // In an SD ordering, the join-irreducible sets generate the lattice's model.
            _ => is_in_sd_order(&outer) && is_held(),
        }
    }
}

/// Whether the generators, as they stand, have the running intersection property.
pub fn is_in_sd_order(class: &GeneratingClass) -> bool {
    let order = (0..class.generators.len()).collect();
    JunctionTree::in_order(class.size, &class.generators, order).is_some()
}

/// The pairs that are not joined, in lexicographic order.
pub fn missing_edges(class: &GeneratingClass) -> Result<Vec<VarSet>> {
    let (graph, size) = (class.graph()?, class.size);
    MODEL_CHANGES.check((size * size.saturating_sub(1) / 2 - graph.edges().count()) as f64, &[])?;
    let pairs = (0..size).flat_map(|a| (a + 1..size).map(move |b| (a, b)));
    Ok(pairs.filter(|&(a, b)| !graph.joins(a, b)).map(|(a, b)| vec![a, b]).collect())
}

/// The generators of a graphical model with one more edge.
pub fn with_edge(class: &GeneratingClass, (a, b): Pair) -> Result<Vec<VarSet>> {
    let graph = class.graph()?;
    let common = sets::intersection(graph.neighbours(a), graph.neighbours(b));
    let completed = |set: &VarSet| sets::union(&sets::intersection(set, &common), &[a, b]);
    let terms = class.generators.iter().cloned().chain(class.generators.iter().map(completed));
    Ok(GeneratingClass::new(class.size, terms.collect()).generators)
}

/// The least sets within `terms` that the model lacks.
pub fn next_terms(class: &GeneratingClass, mut terms: Vec<VarSet>) -> Result<Vec<VarSet>> {
    let index = GeneratorIndex::new(class);
    let (mut found, mut seen, mut tried) = (Vec::new(), FxHashSet::default(), 0);
    while !terms.is_empty() {
        terms.retain(|term| !index.holds(term) && seen.insert(term.clone()));
        tried += terms.iter().map(Vec::len).sum::<usize>();
        MODEL_CHANGES.check(tried as f64, &[])?;
        for term in std::mem::take(&mut terms) {
            let lower = || term.iter().rev().map(|&v| sets::difference(&term, &[v]));
            match lower().all(|set| index.holds(&set)) {
                true => found.push(term),
                false => terms.extend(lower()),
            }
        }
    }
    Ok(found)
}
