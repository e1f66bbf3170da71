//! Chordality by maximum cardinality search (Tarjan and Yannakakis 1984), with a witness.

use super::Graph;
use crate::sets;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Visits next whichever item has the most marks, and the first of those on a tie.
pub(super) struct MostMarked {
    marks: Vec<usize>,
    visited: Vec<bool>,
    queue: BinaryHeap<(usize, Reverse<usize>)>,
}

impl MostMarked {
    pub fn new(items: usize) -> Self {
        Self {
            marks: vec![0; items],
            visited: vec![false; items],
            queue: (0..items).map(|item| (0, Reverse(item))).collect(),
        }
    }

    pub fn mark(&mut self, item: usize) {
        if !self.visited[item] {
            self.marks[item] += 1;
            self.queue.push((self.marks[item], Reverse(item)));
        }
    }

    pub fn visit(&mut self) -> Option<usize> {
        loop {
            let (_, Reverse(item)) = self.queue.pop()?;
            if !std::mem::replace(&mut self.visited[item], true) {
                return Some(item);
            }
        }
    }
}

/// The variables in the order of maximum cardinality search. In a chordal graph, the earlier
/// neighbours of each are then complete. O((p + edges) log p).
pub fn search_order(graph: &Graph) -> Vec<usize> {
    let mut search = MostMarked::new(graph.size());
    let visit = || {
        let variable = search.visit()?;
        graph.neighbours(variable).iter().for_each(|&v| search.mark(v));
        Some(variable)
    };
    std::iter::from_fn(visit).collect()
}

/// The place of each variable in `order`.
pub fn ranks(order: &[usize]) -> Vec<usize> {
    let mut ranks = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, &v)| ranks[v] = rank);
    ranks
}

/// A cycle of four or more variables without a chord, unless the graph is chordal. It starts at
/// its smallest variable and goes on to the smaller neighbour.
pub fn chordless_cycle(graph: &Graph) -> Option<Vec<usize>> {
    let order = search_order(graph);
    let rank = ranks(&order);
    let is_imperfect = |&v: &usize| {
        let earlier = || graph.neighbours(v).iter().copied().filter(|&u| rank[u] < rank[v]);
        let latest = earlier().max_by_key(|&u| rank[u]);
        latest.is_some_and(|latest| earlier().any(|u| u != latest && !graph.joins(latest, u)))
    };
    // The graph is chordal up to the first such variable, so a chordless cycle runs through it.
    let mut cycle = cycle_through(graph, order.iter().copied().find(is_imperfect)?)?;
    let smallest = (0..cycle.len()).min_by_key(|&i| cycle[i])?;
    cycle.rotate_left(smallest);
    if cycle[1] > cycle[cycle.len() - 1] {
        cycle[1..].reverse();
    }
    Some(cycle)
}

fn cycle_through(graph: &Graph, variable: usize) -> Option<Vec<usize>> {
    let mut near = vec![false; graph.size()];
    near[variable] = true;
    graph.neighbours(variable).iter().for_each(|&v| near[v] = true);
    graph.components(&near).iter().find_map(|far| {
        let (a, b) = graph.missing_edge(&graph.boundary(far))?;
        let mut cycle = graph.shortest_path(a, b, |v| sets::contains(far, v))?;
        cycle.push(variable);
        Some(cycle)
    })
}
