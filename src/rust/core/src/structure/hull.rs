//! The smallest superset onto which a model is collapsible (Madigan and Mosurski 1990).
//!
//! The pieces into which a model splits form an acyclic hypergraph, which is reduced selectively
//! (Tarjan and Yannakakis 1984). A piece cannot be split further, so it gives up variables only if
//! those that it must keep lie inside a generator.

use super::class::GeneratorIndex;
use super::graph::holders;
use super::pieces::Split;
use super::GeneratingClass;
use crate::{sets, Result, Runtime, VarSet};
use std::collections::{BTreeSet, VecDeque};

pub fn collapsible_hull(
    class: &GeneratingClass,
    wanted: &[usize],
    runtime: &Runtime,
) -> Result<VarSet> {
    let index = GeneratorIndex::new(class);
    let split = Split::of(class, &[], &vec![1.0; class.size], runtime)?;
    let mut pieces: Vec<VarSet> = split.pieces.iter().map(|piece| piece.block.scope()).collect();
    let mut holders: Vec<BTreeSet<usize>> =
        holders(class.size, &pieces).into_iter().map(BTreeSet::from_iter).collect();
    let mut queue: VecDeque<usize> = (0..pieces.len()).collect();
    let mut queued = vec![true; pieces.len()];
    while let Some(piece) = queue.pop_front() {
        runtime.check()?;
        queued[piece] = false;
        let is_needed = |&v: &usize| holders[v].len() > 1 || sets::contains(wanted, v);
        let needed: VarSet = pieces[piece].iter().copied().filter(is_needed).collect();
        if !index.holds(&needed) {
            continue;
        }
        let holds_needed =
            |&other: &usize| other != piece && sets::is_subset(&needed, &pieces[other]);
        let rarest = needed.iter().map(|&v| &holders[v]).min_by_key(|holders| holders.len());
        let is_redundant = rarest.is_some_and(|holders| holders.iter().any(holds_needed));
        let kept = if is_redundant { VarSet::new() } else { needed };
        for variable in sets::difference(&pieces[piece], &kept) {
            holders[variable].remove(&piece);
            let last = holders[variable].first().filter(|_| holders[variable].len() == 1);
            queue.extend(last.filter(|&&last| !std::mem::replace(&mut queued[last], true)));
        }
        pieces[piece] = kept;
    }
    Ok(sets::collect(pieces.into_iter().flatten()))
}
