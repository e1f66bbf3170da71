//! Orders of a chordal graph's variables in which only some may be parents of others.

use super::{GeneratingClass, Graph};
use crate::{Block, Cause, Result, Runtime, VarSet};
use std::collections::VecDeque;

/// Blocks of one variable each that give the graph's model, and in which `may_precede(parent,
/// variable)` always holds, if there are such. A variable can come last if its neighbours are
/// complete and may all precede it, and taking one away never stops another from coming last.
pub fn orient(graph: &Graph, may_precede: impl Fn(usize, usize) -> bool) -> Option<Vec<Block>> {
    let size = graph.size();
    let (mut placed, mut queued) = (vec![false; size], vec![true; size]);
    // The last variables are tried first, so that the blocks keep the data's order where they can.
    let (mut queue, mut blocks): (VecDeque<usize>, Vec<Block>) =
        ((0..size).rev().collect(), Vec::new());
    while let Some(variable) = queue.pop_front() {
        queued[variable] = false;
        let parents: VarSet =
            graph.neighbours(variable).iter().copied().filter(|&v| !placed[v]).collect();
        if parents.iter().all(|&v| may_precede(v, variable))
            && graph.missing_edge(&parents).is_none()
        {
            placed[variable] = true;
            queue.extend(parents.iter().filter(|&&v| !std::mem::replace(&mut queued[v], true)));
            blocks.push(Block::new(vec![variable], parents));
        }
    }
    blocks.reverse();
    (blocks.len() == size).then_some(blocks)
}

/// The graph of a model that is decomposable for these kinds of variable: it is chordal, and no
/// path through continuous variables links two discrete ones that are not joined (Leimer 1989).
pub fn mixed_graph(class: &GeneratingClass, discrete: &[bool], runtime: &Runtime) -> Result<Graph> {
    let graph = class.decompose(runtime).and_then(|_| class.graph())?;
    let forbidden = graph.components(discrete).iter().find_map(|continuous| {
        let (a, b) = graph.missing_edge(&graph.boundary(continuous))?;
        graph.shortest_path(a, b, |v| crate::sets::contains(continuous, v))
    });
    forbidden.map_or(Ok(graph), |path| Err(Cause::ForbiddenPath.of(path)))
}
