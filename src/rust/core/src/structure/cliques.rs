//! Maximal cliques (Bron and Kerbosch 1973, with the pivot of Tomita et al. 2006).
//!
//! petgraph's version can neither stop early nor be interrupted, and a graph can have
//! exponentially many cliques.

use super::chordal::{ranks, search_order};
use super::Graph;
use crate::limits::GRAPH_CLIQUES;
use crate::{memory, sets, Result, Runtime, VarSet};

/// Every maximal clique, in lexicographic order.
pub fn maximal_cliques(graph: &Graph, runtime: &Runtime) -> Result<Vec<VarSet>> {
    let mut cliques: Vec<VarSet> = Vec::new();
    let mut members = 0;
    visit_cliques(graph, runtime, |clique| {
        memory::afford_growth::<usize>(members, members + clique.len())?;
        members += clique.len();
        cliques.push(clique);
        GRAPH_CLIQUES.check(cliques.len() as f64, &[])
    })?;
    cliques.sort_unstable();
    Ok(cliques)
}

struct Branch {
    clique: Vec<usize>,
    candidates: VarSet,
    /// Variables that extend the clique, but whose cliques belong to another branch.
    excluded: Vec<usize>,
}

/// Gives each maximal clique to `visit`, until it fails.
pub fn visit_cliques(
    graph: &Graph,
    runtime: &Runtime,
    mut visit: impl FnMut(VarSet) -> Result<()>,
) -> Result<()> {
    let rank = ranks(&search_order(graph));
    for last in 0..graph.size() {
        let neighbours = graph.neighbours(last).iter();
        let (candidates, excluded) = neighbours.partition(|&&v| rank[v] < rank[last]);
        let mut stack = vec![Branch { clique: vec![last], candidates, excluded }];
        while let Some(branch) = stack.pop() {
            runtime.check()?;
            if !branch.candidates.is_empty() {
                branch.split(graph, &mut stack);
            } else if branch.excluded.is_empty() {
                visit(sets::collect(branch.clique))?;
            }
        }
    }
    Ok(())
}

impl Branch {
    fn split(mut self, graph: &Graph, stack: &mut Vec<Self>) {
        let pivot = self.pivot(graph);
        for next in sets::difference(&self.candidates, graph.neighbours(pivot)) {
            self.candidates.retain(|&v| v != next);
            stack.push(Self {
                clique: [&self.clique[..], &[next]].concat(),
                candidates: sets::intersection(&self.candidates, graph.neighbours(next)),
                excluded: sets::intersection(&self.excluded, graph.neighbours(next)),
            });
            self.excluded.push(next);
        }
    }

    /// The variable joined to the most candidates, as its neighbours need no branch of their own.
    fn pivot(&self, graph: &Graph) -> usize {
        let mut best = (0, self.candidates[0]);
        for &pivot in self.excluded.iter().chain(&self.candidates) {
            let covered = self.candidates.iter().filter(|&&v| graph.joins(pivot, v)).count();
            best = best.max((covered, pivot));
            if covered + 1 >= self.candidates.len() {
                break;
            }
        }
        best.1
    }
}
