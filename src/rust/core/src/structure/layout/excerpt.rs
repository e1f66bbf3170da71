//! The part of a large graph that is worth drawing.

use crate::structure::Graph;
use crate::{sets, VarSet};
use std::cmp::Reverse;

/// At most `most` vertices: those of `focus` in their order, then the nearest to them, and then
/// the surroundings of the vertices with the most neighbours.
pub fn excerpt(graph: &Graph, focus: &[usize], most: usize) -> VarSet {
    let mut taken = vec![false; graph.size()];
    let mut take = |v: &usize| !std::mem::replace(&mut taken[*v], true);
    let mut hubs: Vec<usize> = (0..graph.size()).collect();
    hubs.sort_by_key(|&v| Reverse(graph.neighbours(v).len()));
    let mut hubs = hubs.into_iter();
    let mut order: Vec<usize> = focus.iter().copied().filter(&mut take).collect();
    let mut next = 0;
    while order.len() < most.min(graph.size()) {
        if next == order.len() {
            order.extend(hubs.find(&mut take));
        }
        order.extend(graph.neighbours(order[next]).iter().copied().filter(&mut take));
        next += 1;
    }
    sets::collect(order.into_iter().take(most))
}
