//! The independences of a large junction tree, by centroid decomposition: it is cut near its
//! middle again and again.
//!
//! Each cut says that the branches at a separator are independent given it. A path of p variables
//! then takes about p log p names, where the ordered Markov property takes p² / 2.

use super::separation::Statement;
use crate::{sets, Block, VarSet};
use rustc_hash::FxHashMap;

/// A tree with a node for each block and then for each distinct separator.
pub struct CentroidCuts<'a> {
    blocks: &'a [Block],
    separators: Vec<&'a VarSet>,
    neighbours: Vec<Vec<usize>>,
    is_cut: Vec<bool>,
    /// A node of each branch that is still to be cut.
    pending: std::collections::VecDeque<usize>,
}

impl<'a> CentroidCuts<'a> {
    /// `None` unless the parents of each block lie in the scope of one earlier block.
    pub fn new(blocks: &'a [Block]) -> Option<Self> {
        let mut owner: FxHashMap<usize, usize> = FxHashMap::default();
        let mut node_of: FxHashMap<&VarSet, usize> = FxHashMap::default();
        let mut separators: Vec<&VarSet> = Vec::new();
        let mut neighbours = vec![Vec::new(); 2 * blocks.len()];
        let mut join = |a: usize, b: usize| {
            neighbours[a].push(b);
            neighbours[b].push(a);
        };
        for (number, block) in blocks.iter().enumerate() {
            let new = blocks.len() + separators.len();
            let separator = *node_of.entry(&block.parents).or_insert(new);
            if separator == new {
                separators.push(&block.parents);
                if let Some(above) = block.parents.iter().map(|v| owner[v]).max() {
                    let is_held = |&v: &usize| {
                        owner[&v] == above || sets::contains(&blocks[above].parents, v)
                    };
                    block.parents.iter().all(is_held).then(|| join(above, separator))?;
                }
            }
            join(separator, number);
            owner.extend(block.variables.iter().map(|&v| (v, number)));
        }
        let is_cut = vec![false; neighbours.len()];
        Some(Self { blocks, separators, neighbours, is_cut, pending: [0].into() })
    }

    /// The nodes that `start` reaches, each with the place of the one that it was reached from.
    fn branch(&self, start: usize) -> Vec<(usize, usize)> {
        let mut nodes = vec![(start, 0)];
        let mut next = 0;
        while let Some(&(node, from)) = nodes.get(next) {
            let back = nodes[from].0;
            let onward = self.neighbours[node].iter().filter(|&&to| to != back && !self.is_cut[to]);
            nodes.extend(onward.map(|&to| (to, next)));
            next += 1;
        }
        nodes
    }

    /// The separator that leaves the smallest largest branch.
    fn centroid(&self, start: usize) -> Option<usize> {
        let nodes = self.branch(start);
        let (mut sizes, mut largest) = (vec![1; nodes.len()], vec![0; nodes.len()]);
        for (place, &(_, from)) in nodes.iter().enumerate().skip(1).rev() {
            sizes[from] += sizes[place];
            largest[from] = largest[from].max(sizes[place]);
        }
        let separators = (0..nodes.len()).filter(|&place| nodes[place].0 >= self.blocks.len());
        let centroid =
            separators.min_by_key(|&place| largest[place].max(nodes.len() - sizes[place]));
        centroid.map(|place| nodes[place].0)
    }
}

impl Iterator for CentroidCuts<'_> {
    type Item = Statement;

    fn next(&mut self) -> Option<Statement> {
        while let Some(start) = self.pending.pop_front() {
            let Some(centroid) = self.centroid(start) else { continue };
            self.is_cut[centroid] = true;
            self.pending.extend(&self.neighbours[centroid]);
            let given = self.separators[centroid - self.blocks.len()].clone();
            let part = |&start: &usize| {
                let blocks =
                    self.branch(start).into_iter().filter_map(|(node, _)| self.blocks.get(node));
                let variables =
                    blocks.flat_map(|block| block.variables.iter().chain(&block.parents));
                sets::difference(&sets::collect(variables.copied()), &given)
            };
            let parts: Vec<VarSet> = self.neighbours[centroid]
                .iter()
                .map(part)
                .filter(|part| !part.is_empty())
                .collect();
            if parts.len() > 1 {
                return Some(Statement { parts, given });
            }
        }
        None
    }
}
