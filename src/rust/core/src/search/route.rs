//! A path of single moves between two decomposable models.
//!
//! Between nested chordal graphs there is always one (Frydenberg and Lauritzen 1989, Lemma 5).

use super::cache::ScoreCache;
use super::Move;
use crate::structure::{ChordalGraph, Pair};
use crate::{Result, VarSet};

/// Deletes edges until the graph lies within `goal`, and then adds the strongest first.
pub fn between(
    mut graph: ChordalGraph,
    goal: &ChordalGraph,
    cache: &mut ScoreCache,
) -> Result<Vec<Move>> {
    let mut path: Vec<Move> = Vec::new();
    loop {
        let (extra, shared): (Vec<Pair>, Vec<Pair>) =
            graph.edges().partition(|&edge| !goal.joins(edge));
        if extra.is_empty() {
            break;
        }
        let before = path.len();
        for (number, &edge) in extra.iter().chain(&shared).enumerate() {
            // An edge of the goal goes only when no other can.
            if number < extra.len() || path.len() == before {
                path.extend(toggle(&mut graph, edge, cache)?);
            }
        }
    }
    let wanted: Vec<(Pair, VarSet)> =
        goal.edges().filter(|&edge| !graph.joins(edge)).map(|edge| (edge, Vec::new())).collect();
    let mut wanted: Vec<_> = cache
        .tests(&wanted)?
        .into_iter()
        .zip(wanted)
        .map(|(test, (edge, _))| (test.statistic, edge))
        .collect();
    wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
    while !wanted.is_empty() {
        cache.runtime.check()?;
        for &(_, edge) in &wanted {
            path.extend(toggle(&mut graph, edge, cache)?);
        }
        wanted.retain(|&(_, edge)| !graph.joins(edge));
    }
    Ok(path)
}

fn toggle(graph: &mut ChordalGraph, pair: Pair, cache: &mut ScoreCache) -> Result<Option<Move>> {
    let common = graph.common(pair);
    if !graph.can_toggle(pair, &common) {
        return Ok(None);
    }
    let made =
        Move { pair, adds: !graph.joins(pair), test: cache.test(pair, graph.variables(&common))? };
    graph.toggle(pair);
    Ok(Some(made))
}
