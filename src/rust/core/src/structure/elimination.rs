//! Greedy elimination (Kjærulff 1990). To eliminate a variable is to join its neighbours to each
//! other and take it out. Its *bag* is itself with those neighbours, and the maximal bags are the
//! cliques of a chordal graph that holds the first.

use super::Graph;
use crate::limits::{ENTANGLED_VARIABLES, GRAPH_EDGES};
use crate::{memory, sets, Result, Runtime, VarSet};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// The most neighbours for which the fill of a variable is worth counting.
const FEW_NEIGHBOURS: usize = 24;

/// The bags of an elimination: by least weighted fill while some variable has few neighbours, and
/// then by least weight. `weights` is the log of each variable's number of levels.
pub fn greedy_bags(graph: &Graph, weights: &[f64], runtime: &Runtime) -> Result<Vec<VarSet>> {
    memory::afford::<usize>(8 * graph.edges().count() + 32 * graph.size())?;
    let mut sparse = SparseGraph::new(graph, weights);
    let mut bags: Vec<VarSet> = Vec::new();
    let mut left = vec![true; graph.size()];
    while let Some((_, variable)) = sparse.queue.pop_first() {
        runtime.check()?;
        left[variable] = false;
        bags.push(sparse.eliminate(variable));
    }
    let mut core = DenseGraph::new((0..graph.size()).filter(|&v| left[v]).collect())?;
    for place in 0..core.variables.len() {
        core.join(place, sparse.neighbours[core.variables[place]].iter().copied());
    }
    bags.extend(core.bags(weights, runtime)?);
    Ok(bags)
}

/// The bits of the fill and of the weight, which sort as the numbers do since neither is negative.
type Cost = (u64, u64);

struct SparseGraph<'a> {
    weights: &'a [f64],
    levels: Vec<f64>,
    neighbours: Vec<FxHashSet<usize>>,
    costs: Vec<Option<Cost>>,
    queue: BTreeSet<(Cost, usize)>,
}

impl<'a> SparseGraph<'a> {
    fn new(graph: &Graph, weights: &'a [f64]) -> Self {
        let variables = 0..graph.size();
        let mut sparse = Self {
            weights,
            levels: weights.iter().map(|weight| weight.exp()).collect(),
            neighbours: variables.map(|v| graph.neighbours(v).iter().copied().collect()).collect(),
            costs: vec![None; graph.size()],
            queue: BTreeSet::new(),
        };
        (0..graph.size()).for_each(|variable| sparse.rank(variable));
        sparse
    }

    /// The pairs of `variables` that are not joined.
    fn missing_edges<'s>(
        &'s self,
        variables: &'s [usize],
    ) -> impl Iterator<Item = (usize, usize)> + 's {
        let pairs = |(i, &a): (usize, &usize)| variables[..i].iter().map(move |&b| (a, b));
        let pairs = variables.iter().enumerate().flat_map(pairs);
        pairs.filter(|(a, b)| !self.neighbours[*a].contains(b))
    }

    fn rank(&mut self, variable: usize) {
        if let Some(cost) = self.costs[variable].take() {
            self.queue.remove(&(cost, variable));
        }
        if self.neighbours[variable].len() > FEW_NEIGHBOURS {
            return;
        }
        let near = sets::collect(self.neighbours[variable].iter().copied());
        let fill = self
            .missing_edges(&near)
            .fold(0.0, |sum, (a, b)| sum + self.levels[a] * self.levels[b]);
        let weight = near.iter().fold(self.weights[variable], |sum, &v| sum + self.weights[v]);
        let cost = (f64::to_bits(fill), weight.abs().to_bits());
        self.costs[variable] = Some(cost);
        self.queue.insert((cost, variable));
    }

    fn eliminate(&mut self, variable: usize) -> VarSet {
        let near = sets::collect(std::mem::take(&mut self.neighbours[variable]));
        for &v in &near {
            self.neighbours[v].remove(&variable);
        }
        let mut changed = near.clone();
        for (a, b) in self.missing_edges(&near).collect::<Vec<(usize, usize)>>() {
            changed.extend(self.neighbours[a].intersection(&self.neighbours[b]));
            self.neighbours[a].insert(b);
            self.neighbours[b].insert(a);
        }
        sets::collect(changed).into_iter().for_each(|v| self.rank(v));
        sets::union(&near, &[variable])
    }
}

/// A graph on some of the variables, as a matrix of bits with a full diagonal.
pub(super) struct DenseGraph {
    variables: VarSet,
    rows: Vec<FixedBitSet>,
}

impl DenseGraph {
    pub fn new(variables: VarSet) -> Result<Self> {
        let size = variables.len();
        ENTANGLED_VARIABLES.check(size as f64, &[])?;
        memory::afford::<u8>(size * size / 8)?;
        let rows = (0..size).map(|place| super::lattice::bit_set(size, &[place])).collect();
        Ok(Self { variables, rows })
    }

    /// Joins the variable at `place` to those of `others` that are in the graph, one way only.
    pub fn join(&mut self, place: usize, others: impl Iterator<Item = usize>) {
        self.rows[place].extend(others.filter_map(|v| self.variables.binary_search(&v).ok()));
    }

    pub fn make_complete(&mut self, set: &[usize]) {
        let places = sets::positions(set, &self.variables);
        let members = super::lattice::bit_set(self.variables.len(), &places);
        places.iter().for_each(|&place| self.rows[place].union_with(&members));
    }

    /// Eliminates by least weight until what is left is complete. A variable that is joined to
    /// all the rest is never taken, so there is one bag only if the graph is complete.
    pub fn bags(mut self, weights: &[f64], runtime: &Runtime) -> Result<Vec<VarSet>> {
        let mut sizes: Vec<usize> = self.rows.iter().map(|row| row.count_ones(..)).collect();
        if sizes.iter().all(|&size| size == sizes.len()) {
            return Ok(vec![self.variables]);
        }
        let weight = |place: usize| weights[self.variables[place]];
        let mut loads: Vec<f64> = self.rows.iter().map(|r| r.ones().map(weight).sum()).collect();
        let mut left: VarSet = (0..sizes.len()).collect();
        let mut bags: Vec<VarSet> = Vec::new();
        let mut arcs: usize = sizes.iter().sum();
        let mut fill = FixedBitSet::new();
        let mut members = 0;
        loop {
            runtime.check()?;
            GRAPH_EDGES.check(arcs as f64 / 2.0, &[])?;
            let open = left.iter().copied().filter(|&place| sizes[place] < left.len());
            let Some(next) = open.min_by(|&a, &b| loads[a].total_cmp(&loads[b])) else { break };
            let mut near = std::mem::take(&mut self.rows[next]);
            memory::afford_growth::<usize>(members, members + sizes[next])?;
            members += sizes[next];
            bags.push(near.ones().map(|place| self.variables[place]).collect());
            near.remove(next);
            for place in near.ones() {
                let row = &mut self.rows[place];
                fill.clone_from(&near);
                fill.difference_with(row);
                for new in fill.ones() {
                    loads[place] += weight(new);
                    sizes[place] += 1;
                    arcs += 1;
                }
                row.union_with(&near);
                row.remove(next);
                loads[place] -= weight(next);
                sizes[place] -= 1;
            }
            left.retain(|&place| place != next);
        }
        bags.push(left.iter().map(|&place| self.variables[place]).collect());
        Ok(bags)
    }
}
