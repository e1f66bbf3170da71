//! A minimal triangulation with small cliques.
//!
//! A triangulation is minimal exactly when each added edge lies in two of its cliques (Rose, Tarjan
//! and Lueker 1976), and so in a separator of its junction tree.

use super::chordal::chordless_cycle;
use super::cliques::maximal_cliques;
use super::elimination::{greedy_bags, DenseGraph};
use super::{GeneratingClass, Graph};
use crate::{Result, Runtime, VarSet};

/// The maximal cliques, in lexicographic order, of a chordal graph that holds `graph` and from
/// which no added edge can be taken. `weights` is the log of each variable's number of levels.
///
/// The cliques are small, but need not be the smallest possible, which is NP-hard to find.
pub fn chordal_cover(graph: &Graph, weights: &[f64], runtime: &Runtime) -> Result<Vec<VarSet>> {
    if chordless_cycle(graph).is_none() {
        return maximal_cliques(graph, runtime);
    }
    let mut bags = greedy_bags(graph, weights, runtime)?;
    loop {
        let cover = GeneratingClass::new(graph.size(), bags);
        bags = split_cliques(graph, &cover, weights, runtime)?;
        if bags.len() == cover.generators.len() {
            bags.sort_unstable();
            return Ok(bags);
        }
    }
}

/// Triangulates each clique anew, from only its edges that are in `graph` or in a separator. A
/// clique stays whole if it has no others, and otherwise loses at least one edge.
fn split_cliques(
    graph: &Graph,
    cover: &GeneratingClass,
    weights: &[f64],
    runtime: &Runtime,
) -> Result<Vec<VarSet>> {
    let tree = cover.junction_tree().expect("an elimination leaves a chordal graph");
    let mut separators: Vec<Vec<&VarSet>> = tree.blocks.iter().map(|b| vec![&b.parents]).collect();
    for (block, attachment) in tree.blocks.iter().zip(&tree.attachments) {
        attachment.iter().for_each(|&at| separators[at].push(&block.parents));
    }
    let mut bags: Vec<VarSet> = Vec::new();
    for (&number, separators) in tree.order.iter().zip(separators) {
        runtime.check()?;
        let clique = &cover.generators[number];
        let mut needed = DenseGraph::new(clique.clone())?;
        for (place, &variable) in clique.iter().enumerate() {
            match graph.neighbours(variable) {
                few if few.len() <= clique.len() => needed.join(place, few.iter().copied()),
                _ => {
                    needed.join(place, clique.iter().copied().filter(|&v| graph.joins(variable, v)))
                }
            }
        }
        separators.into_iter().for_each(|separator| needed.make_complete(separator));
        bags.extend(needed.bags(weights, runtime)?);
    }
    Ok(bags)
}
