//! A graph that stays chordal as edges come and go.
//!
//! With both kinds of variable, one more vertex is joined to every discrete one. A mixed model is
//! decomposable exactly when that graph is chordal (Leimer 1989).

use super::cliques::maximal_cliques;
use super::{pair, Graph, Pair};
use crate::{sets, Result, Runtime, VarSet};
use rustc_hash::FxHashMap;

#[derive(Clone, PartialEq)]
pub struct ChordalGraph {
    /// The number of variables, and so the number of the extra vertex.
    pub size: usize,
    neighbours: Vec<VarSet>,
}

/// Two variables, and others given which they may be independent.
#[derive(Clone, Debug, PartialEq)]
pub struct GivenPair {
    pub pair: Pair,
    pub given: VarSet,
}

impl GivenPair {
    pub fn scope(&self) -> VarSet {
        sets::union(&self.given, &[self.pair.0, self.pair.1])
    }
}

/// What a search for a path between two vertices came upon.
pub enum Reach {
    Path(Vec<usize>),
    /// All that one of the two can reach, which is about the smaller side.
    Side(Vec<usize>),
}

impl ChordalGraph {
    pub fn new(discrete: &[bool], cliques: &[VarSet]) -> Self {
        let size = discrete.len();
        let mut neighbours = vec![VarSet::new(); size + 1];
        let is_mixed = discrete.contains(&true) && discrete.contains(&false);
        let star = (0..size).filter(|&v| is_mixed && discrete[v]).map(|v| vec![v, size]);
        for clique in cliques.iter().cloned().chain(star) {
            clique.iter().for_each(|&v| neighbours[v].extend(clique.iter().filter(|&&w| w != v)));
        }
        Self { size, neighbours: neighbours.into_iter().map(sets::collect).collect() }
    }

    /// With the extra vertex, where that is one.
    pub fn neighbours(&self, vertex: usize) -> &[usize] {
        &self.neighbours[vertex]
    }

    pub fn joins(&self, (a, b): Pair) -> bool {
        sets::contains(&self.neighbours[a], b)
    }

    /// The edges between variables.
    pub fn edges(&self) -> impl Iterator<Item = Pair> + '_ {
        (0..self.size).flat_map(|a| self.edges_at(a).filter(move |edge| edge.0 == a))
    }

    pub fn edges_at(&self, variable: usize) -> impl Iterator<Item = Pair> + '_ {
        self.variables(&self.neighbours[variable]).iter().map(move |&other| pair(variable, other))
    }

    /// A set without the extra vertex.
    pub fn variables<'a>(&self, set: &'a [usize]) -> &'a [usize] {
        set.strip_suffix(&[self.size]).unwrap_or(set)
    }

    pub fn common(&self, (a, b): Pair) -> VarSet {
        let (a, b) = (&self.neighbours[a], &self.neighbours[b]);
        if a.len() < b.len() {
            sets::intersection(a, b)
        } else {
            sets::intersection(b, a)
        }
    }

    pub fn toggle(&mut self, (a, b): Pair) {
        for (from, to) in [(a, b), (b, a)] {
            match self.neighbours[from].binary_search(&to) {
                Ok(place) => drop(self.neighbours[from].remove(place)),
                Err(place) => self.neighbours[from].insert(place, to),
            }
        }
    }

    pub fn is_complete(&self, set: &[usize]) -> bool {
        set.iter().enumerate().all(|(i, &a)| sets::is_subset(&set[i + 1..], &self.neighbours[a]))
    }

    /// An edge can go if the `common` neighbours of its ends are complete, and can come if they
    /// separate its ends (Giudici and Green 1999).
    pub fn can_toggle(&self, pair: Pair, common: &[usize]) -> bool {
        match self.joins(pair) {
            true => self.is_complete(common),
            false => matches!(self.reach(pair, common), Reach::Side(_)),
        }
    }

    /// The independence that deleting or adding an edge tests, in the one clique that holds it
    /// (Frydenberg and Lauritzen 1989), unless the graph would not stay chordal. Without
    /// `complete`, an edge is added as a term of its own, which leaves a table's model decomposable
    /// only if its ends have no common neighbour.
    pub fn edge_hypothesis(&self, pair: Pair, complete: bool) -> Option<GivenPair> {
        let given = self.common(pair);
        let is_edge = complete || given.is_empty() || self.joins(pair);
        (is_edge && self.can_toggle(pair, &given)).then_some(GivenPair { pair, given })
    }

    /// Looks from both ends for a path around their `common` neighbours. Every vertex of a
    /// shortest one is joined to all of those, as the graph is chordal, so the search stays near.
    pub fn reach(&self, (a, b): Pair, common: &[usize]) -> Reach {
        let mut sides = [vec![a], vec![b]];
        let (mut next, mut effort) = ([0, 0], [self.neighbours[a].len(), self.neighbours[b].len()]);
        let mut found: FxHashMap<usize, (usize, usize)> =
            [(a, (0, a)), (b, (1, b))].into_iter().collect();
        loop {
            if let Some(side) = (0..2).find(|&side| next[side] == sides[side].len()) {
                return Reach::Side(std::mem::take(&mut sides[side]));
            }
            let side = usize::from(effort[1] < effort[0]);
            let from = sides[side][next[side]];
            next[side] += 1;
            for &to in self.neighbours[from]
                .iter()
                .filter(|&&to| sets::is_subset(common, &self.neighbours[to]))
            {
                match found.get(&to) {
                    Some(&(other, _)) if other == side => (),
                    Some(_) => {
                        let back = |end: usize| {
                            std::iter::successors(Some(end), |v| {
                                Some(found[v].1).filter(|u| u != v)
                            })
                        };
                        let mut path: Vec<usize> = back(from).collect();
                        path.reverse();
                        path.extend(back(to));
                        return Reach::Path(path);
                    }
                    None => {
                        found.insert(to, (side, from));
                        sides[side].push(to);
                        effort[side] += self.neighbours[to].len();
                    }
                }
            }
        }
    }

    /// The same graph, with the extra vertex or without it.
    pub fn frozen(&self, with_extra: bool) -> Result<Graph> {
        let extra =
            self.neighbours[self.size].iter().filter(|_| with_extra).map(|&v| (v, self.size));
        let edges: Vec<VarSet> = self.edges().chain(extra).map(|(a, b)| vec![a, b]).collect();
        Graph::from_sets(self.size + usize::from(with_extra), &edges)
    }

    pub fn cliques(&self, runtime: &Runtime) -> Result<Vec<VarSet>> {
        maximal_cliques(&self.frozen(false)?, runtime)
    }
}
