//! The best model of a handful of variables, by dynamic programming over junction trees (Kangas,
//! Niinimäki and Koivisto 2014). It takes about 4^p steps, where there are 2^(p(p − 1)/2) graphs.

use super::cache::ScoreCache;
use super::{Penalty, Settings};
use crate::structure::{pair, ChordalGraph};
use crate::{Result, VarSet};

/// Each set of variables takes a pass over the data.
const MOST_VARIABLES: usize = 7;

/// One bit for each vertex.
type Mask = usize;

/// `None` if there are too many variables, or no criterion to minimize.
pub fn best_graph(
    start: &ChordalGraph,
    cache: &mut ScoreCache,
    settings: &Settings,
) -> Result<Option<ChordalGraph>> {
    let (size, Penalty::PerParameter(price)) = (start.size, &settings.penalty) else {
        return Ok(None);
    };
    if size > MOST_VARIABLES {
        return Ok(None);
    }
    // The extra vertex of mixed data keeps its edges, and costs nothing.
    let vertices = size + usize::from(!start.neighbours(size).is_empty());
    let is_fixed = |a: usize, b: usize| a.max(b) == size || settings.fixed.contains(&pair(a, b));
    let is_allowed = |set: &[usize]| {
        let may_join = |a: usize, b: usize| a == b || !is_fixed(a, b) || start.joins((a, b));
        start.variables(set).len() <= settings.largest
            && set.iter().all(|&a| set.iter().all(|&b| may_join(a, b)))
    };
    let sets: Vec<VarSet> = (0..1 << vertices).map(members).filter(|set| is_allowed(set)).collect();
    let variables: Vec<VarSet> = sets.iter().map(|set| start.variables(set).to_vec()).collect();
    let mut costs = vec![f64::NAN; 1 << vertices];
    // An edge that gains only rounding is left out.
    let per_edge = 1e-11 * cache.score.cases();
    for ((set, own), fit) in sets.iter().zip(&variables).zip(cache.log_likelihoods(&variables)?) {
        let edges = (set.len() * set.len().saturating_sub(1) / 2) as f64;
        let charged =
            cache.score.levels().dimension(own) + settings.surcharge(std::slice::from_ref(own));
        costs[mask_of(set)] = price * charged - 2.0 * fit + per_edge * edges;
    }
    let required = |a: usize| {
        start.neighbours(a).iter().filter(|&&b| is_fixed(a, b)).map(|b| 1 << b).sum::<Mask>()
    };
    let trees = Trees::new(&costs, &(0..vertices).map(required).collect::<Vec<Mask>>());
    Ok(Some(match trees.cliques() {
        Some(cliques) => ChordalGraph::new(&cache.score.levels().discrete(), &cliques),
        None => start.clone(),
    }))
}

fn members(mask: Mask) -> VarSet {
    (0..=MOST_VARIABLES).filter(|v| mask >> v & 1 == 1).collect()
}

fn mask_of(set: &[usize]) -> Mask {
    set.iter().map(|v| 1 << v).sum()
}

/// From the whole of `mask` down to the empty set.
fn subsets(mask: Mask) -> impl Iterator<Item = Mask> {
    std::iter::successors(Some(mask), move |&set| set.checked_sub(1).map(|less| less & mask))
}

/// A least cost, and the set whose choice reaches it.
type Choice = (f64, Mask);

/// A choice that costs NaN is never taken.
fn cheapest(choices: impl Iterator<Item = Choice>) -> Choice {
    choices.fold((f64::INFINITY, 0), |best, other| if other.0 < best.0 { other } else { best })
}

/// The best ways to hang a set of vertices, the *rest*, below a disjoint set *above*.
struct Trees {
    /// Each set's bits read in base 3, so that two disjoint sets have a place among 3^p.
    ternary: Vec<usize>,
    /// One subtree with the separator above. The choice is what its first clique adds.
    subtree: Vec<Choice>,
    /// One subtree under the clique above. The choice is its separator.
    branch: Vec<Choice>,
    /// Any number of subtrees under that clique. The choice is the vertices of the first.
    forest: Vec<Choice>,
}

impl Trees {
    /// `costs` has the criterion of each set's saturated model, and `required` the neighbours that
    /// each vertex must have.
    fn new(costs: &[f64], required: &[Mask]) -> Self {
        let all = costs.len() - 1;
        let in_base_3 = |mask: Mask| members(mask).iter().map(|&v| 3_usize.pow(v as u32)).sum();
        let blank = vec![(0.0, 0); 3_usize.pow(required.len() as u32)];
        let (ternary, subtree, branch) =
            ((0..=all).map(in_base_3).collect(), blank.clone(), blank.clone());
        let mut trees = Self { ternary, subtree, branch, forest: blank };
        for rest in 1..=all {
            let reach = members(rest).iter().fold(0, |reach, &v| reach | required[v]);
            for above in subsets(all ^ rest) {
                let is_cut_off = reach & !(above | rest) == 0;
                let with_clique = |new: Mask| {
                    let below = trees.forest[trees.place(above | new, rest ^ new)].0;
                    (costs[above | new] - costs[above] + below, new)
                };
                let best =
                    cheapest(subsets(rest).filter(|&new| new > 0 && is_cut_off).map(with_clique));
                let place = trees.place(above, rest);
                trees.subtree[place] = best;
            }
            for above in subsets(all ^ rest) {
                let place = trees.place(above, rest);
                let through = |set: Mask| (trees.subtree[trees.place(set, rest)].0, set);
                trees.branch[place] = cheapest(subsets(above).map(through));
                let lowest = rest & rest.wrapping_neg();
                let with_first = |first: Mask| {
                    let others = trees.forest[trees.place(above, rest ^ first)].0;
                    (trees.branch[trees.place(above, first)].0 + others, first)
                };
                trees.forest[place] =
                    cheapest(subsets(rest ^ lowest).map(|set| with_first(set | lowest)));
            }
        }
        trees
    }

    fn place(&self, above: Mask, rest: Mask) -> usize {
        self.ternary[above] + 2 * self.ternary[rest]
    }

    /// Those of the best tree, unless no model has an estimate.
    fn cliques(&self) -> Option<Vec<VarSet>> {
        let all = self.ternary.len() - 1;
        let (mut cliques, mut pending) = (Vec::new(), vec![(0, all)]);
        while let Some((above, rest)) = pending.pop() {
            let (cost, first) = self.forest[self.place(above, rest)];
            if cost == f64::INFINITY {
                return None;
            } else if rest > 0 {
                let separator = self.branch[self.place(above, first)].1;
                let new = self.subtree[self.place(separator, first)].1;
                cliques.push(members(separator | new));
                pending.extend([(above, rest ^ first), (separator | new, first ^ new)]);
            }
        }
        Some(cliques)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;
    use crate::structure::cliques::maximal_cliques;
    use crate::structure::{Graph, JunctionTree};
    use crate::Runtime;
    use rand::Rng;

    #[test]
    fn the_best_tree_is_as_cheap_as_the_best_of_all_graphs() {
        let pairs: Vec<VarSet> = (0..5).flat_map(|b| (0..b).map(move |a| vec![a, b])).collect();
        for trial in 0..20 {
            let mut stream = Seed(3).stream(trial);
            let mut costs: Vec<f64> = (0..32).map(|_| stream.random_range(-1.0..1.0)).collect();
            costs[0] = 0.0;
            let [a, b] = pairs[trial % 10][..] else { unreachable!() };
            let mut required = vec![0; 5];
            (required[a], required[b]) = (1 << b, 1 << a);
            let cost = |sets: &[VarSet]| {
                let graph = Graph::from_sets(5, sets).ok().filter(|graph| graph.joins(a, b))?;
                let cliques = maximal_cliques(&graph, &Runtime::detached(1)).ok()?;
                let blocks = JunctionTree::new(5, &cliques)?.blocks;
                let given =
                    blocks.iter().map(|b| costs[mask_of(&b.scope())] - costs[mask_of(&b.parents)]);
                Some(given.sum::<f64>())
            };
            let edges = |graph: usize| -> Vec<VarSet> {
                (0..10).filter(|i| graph >> i & 1 == 1).map(|i| pairs[i].clone()).collect()
            };
            let least = (0..1024).filter_map(|graph| cost(&edges(graph))).fold(f64::MAX, f64::min);
            let found = cost(&Trees::new(&costs, &required).cliques().unwrap()).unwrap();
            assert!((found - least).abs() < 1e-12);
        }
    }
}
