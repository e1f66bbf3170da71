//! The generating class of a hierarchical model.

use super::chordal::chordless_cycle;
use super::cliques::visit_cliques;
use super::{Graph, JunctionTree};
use crate::{sets, Cause, Error, Result, Runtime, VarSet};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

#[derive(Clone, Debug, PartialEq)]
pub struct GeneratingClass {
    /// The number of variables. Each is in some generator.
    pub size: usize,
    /// No generator lies inside another.
    pub generators: Vec<VarSet>,
}

impl GeneratingClass {
    /// The class that `terms` generate.
    pub fn new(size: usize, mut terms: Vec<VarSet>) -> Self {
        let maximal = maximal_terms(size, &terms).into_iter();
        let generators = maximal.map(|i| std::mem::take(&mut terms[i])).collect();
        Self { size, generators }
    }

    pub fn graph(&self) -> Result<Graph> {
        Graph::from_sets(self.size, &self.generators)
    }

    /// The junction tree, if the model is decomposable.
    pub fn junction_tree(&self) -> Option<JunctionTree> {
        JunctionTree::new(self.size, &self.generators)
    }

    /// The junction tree, or the reason why there is none.
    pub fn decompose(&self, runtime: &Runtime) -> Result<JunctionTree> {
        if let Some(tree) = self.junction_tree() {
            return Ok(tree);
        }
        let graph = self.graph()?;
        self.check_cliques(&graph, runtime)?;
        let cycle = chordless_cycle(&graph).expect("a graphical, chordal model is decomposable");
        Err(Cause::ChordlessCycle.of(cycle))
    }

    /// Whether the generators are exactly the cliques of the graph.
    pub fn is_graphical(&self, runtime: &Runtime) -> Result<bool> {
        match self.decompose(runtime) {
            Ok(_) | Err(Error::Refused { cause: Cause::ChordlessCycle, .. }) => Ok(true),
            Err(Error::Refused { cause: Cause::NotGraphical, .. }) => Ok(false),
            Err(other) => Err(other),
        }
    }

    /// Stops at the first clique that is no generator, so it lists no more cliques than that.
    fn check_cliques(&self, graph: &Graph, runtime: &Runtime) -> Result<()> {
        let generators: FxHashSet<&VarSet> = self.generators.iter().collect();
        visit_cliques(graph, runtime, |clique| match generators.contains(&clique) {
            true => Ok(()),
            false => Err(Cause::NotGraphical.of(clique)),
        })
    }
}

/// Tells quickly whether a set lies inside a generator.
pub struct GeneratorIndex<'a> {
    generators: &'a [VarSet],
    holders: Vec<Vec<usize>>,
}

impl<'a> GeneratorIndex<'a> {
    pub fn new(class: &'a GeneratingClass) -> Self {
        let generators = &class.generators;
        Self { generators, holders: super::graph::holders(class.size, generators) }
    }

    pub fn holds(&self, set: &[usize]) -> bool {
        let rarest = set.iter().map(|&v| &self.holders[v]).min_by_key(|holders| holders.len());
        rarest.is_none_or(|some| some.iter().any(|&g| sets::is_subset(set, &self.generators[g])))
    }
}

/// The numbers, in order, of the terms that lie in no other. Of equal terms the first is kept.
pub fn maximal_terms(size: usize, terms: &[VarSet]) -> Vec<usize> {
    let mut distinct: FxHashSet<&VarSet> = FxHashSet::default();
    let mut kept: Vec<usize> = (0..terms.len()).filter(|&i| distinct.insert(&terms[i])).collect();
    kept.sort_by_key(|&i| Reverse(terms[i].len()));
    let mut holders: Vec<Vec<usize>> = vec![Vec::new(); size];
    kept.retain(|&i| {
        let term = &terms[i];
        let Some(rarest) = term.iter().map(|&v| &holders[v]).min_by_key(|h| h.len()) else {
            return false;
        };
        let mut larger = rarest.iter().map(|&j| &terms[j]).take_while(|t| t.len() > term.len());
        let maximal = !larger.any(|other| sets::is_subset(term, other));
        if maximal {
            term.iter().for_each(|&v| holders[v].push(i));
        }
        maximal
    });
    kept.sort_unstable();
    kept
}
