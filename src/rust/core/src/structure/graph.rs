//! An undirected graph on the variables.

use crate::limits::GRAPH_EDGES;
use crate::{memory, sets, Result, VarSet};
use petgraph::csr::Csr;
use petgraph::visit::{Dfs, NodeFiltered};
use petgraph::Directed;

/// Two variables, the smaller first.
pub type Pair = (usize, usize);

pub fn pair(a: usize, b: usize) -> Pair {
    (a.min(b), a.max(b))
}

/// Every pair among `size` variables, by its larger end.
pub fn all_pairs(size: usize) -> impl Iterator<Item = Pair> {
    (0..size).flat_map(|b| (0..b).map(move |a| (a, b)))
}

/// Each edge is stored in both directions, so that neighbours are a sorted slice.
pub struct Graph(Csr<(), (), Directed, usize>);

impl Graph {
    /// The graph that joins the variables that share one of `sets`.
    pub fn from_sets(size: usize, sets: &[VarSet]) -> Result<Self> {
        let largest = sets.iter().map(Vec::len).max().unwrap_or(0) as f64;
        GRAPH_EDGES.check(largest * (largest - 1.0) / 2.0, &[])?;
        let mut arcs: Vec<(usize, usize)> = Vec::new();
        let mut seen_from = vec![usize::MAX; size];
        for (from, holders) in holders(size, sets).iter().enumerate() {
            let start = arcs.len();
            let most: usize = holders.iter().map(|&set| sets[set].len()).sum();
            memory::afford_growth::<(usize, usize)>(start, start + most.min(size))?;
            seen_from[from] = from;
            for &to in holders.iter().flat_map(|&set| &sets[set]) {
                if std::mem::replace(&mut seen_from[to], from) != from {
                    arcs.push((from, to));
                }
            }
            arcs[start..].sort_unstable();
            GRAPH_EDGES.check(arcs.len() as f64 / 2.0, &[])?;
        }
        memory::afford::<usize>(2 * arcs.len())?;
        let mut storage = Csr::from_sorted_edges(&arcs).expect("the arcs are sorted and distinct");
        while storage.node_count() < size {
            storage.add_node(());
        }
        Ok(Self(storage))
    }

    /// The number of variables.
    pub fn size(&self) -> usize {
        self.0.node_count()
    }

    pub fn neighbours(&self, variable: usize) -> &[usize] {
        self.0.neighbors_slice(variable)
    }

    pub fn joins(&self, a: usize, b: usize) -> bool {
        sets::contains(self.neighbours(a), b)
    }

    /// Each edge once, with its smaller end first.
    pub fn edges(&self) -> impl Iterator<Item = Pair> + '_ {
        let from = move |a: usize| self.neighbours(a).iter().map(move |&b| (a, b));
        (0..self.size()).flat_map(from).filter(|(a, b)| a < b)
    }

    /// Two of `variables` that are not joined, unless the set is complete.
    pub fn missing_edge(&self, variables: &[usize]) -> Option<Pair> {
        variables.iter().enumerate().find_map(|(i, &a)| {
            let apart = variables[i + 1..].iter().find(|&&b| !self.joins(a, b));
            apart.map(|&b| (a, b))
        })
    }

    /// The connected components that are left when the variables marked `removed` are taken out.
    pub fn components(&self, removed: &[bool]) -> Vec<VarSet> {
        let mut search = Dfs::empty(&self.0);
        search.discovered.extend((0..self.size()).filter(|&v| removed[v]));
        let component = |start: usize| {
            search.move_to(start);
            sets::collect(std::iter::from_fn(|| search.next(&self.0)))
        };
        (0..self.size()).map(component).filter(|members| !members.is_empty()).collect()
    }

    /// The connected components that are left when `set` is taken out.
    pub fn components_without(&self, set: &[usize]) -> Vec<VarSet> {
        let mut removed = vec![false; self.size()];
        set.iter().for_each(|&v| removed[v] = true);
        self.components(&removed)
    }

    /// The variables outside `set` that have a neighbour in it.
    pub fn boundary(&self, set: &[usize]) -> VarSet {
        let adjacent = set.iter().flat_map(|&v| self.neighbours(v)).copied();
        sets::collect(adjacent.filter(|&v| !sets::contains(set, v)))
    }

    /// A shortest path between two variables whose inner vertices are all `passable`.
    pub fn shortest_path(
        &self,
        from: usize,
        to: usize,
        passable: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let open = NodeFiltered::from_fn(&self.0, |v| v == from || v == to || passable(v));
        petgraph::algo::astar(&open, from, |v| v == to, |_| 1_usize, |_| 0).map(|(_, path)| path)
    }
}

/// For each variable, the numbers of the sets that hold it, in increasing order.
pub fn holders(size: usize, sets: &[VarSet]) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); size];
    for (number, set) in sets.iter().enumerate() {
        set.iter().for_each(|&v| holders[v].push(number));
    }
    holders
}
