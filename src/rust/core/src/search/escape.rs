//! Leaves local optima: forces a few moves that lose, climbs while they are held, climbs again
//! without them, and keeps the result if it is better.

use super::climber::Climber;
use super::graph::Reach;
use super::{pair, Pair};
use crate::Result;

/// A variable with more neighbours than this is not taken out and put back.
const MOST_NEIGHBOURS: usize = 8;
const LONGEST_DETOUR: usize = 5;

#[derive(Clone, Copy)]
enum Kick {
    Delete(Pair),
    /// Delete every edge of a variable that can go.
    Isolate(usize),
    /// Add an edge that would gain, after the chords that its cycle needs.
    Insert(Pair),
}

/// Kicks near every variable, and then near those that have changed, until none has. The effort
/// is kept within a multiple of that of the first climb.
pub fn escape(climber: &mut Climber) -> Result<()> {
    let budget = 20 * climber.scores.asked + 1_000_000;
    let mut is_stirred = vec![true; climber.graph.size];
    while is_stirred.contains(&true) {
        let (kicks, before) = (kicks(climber, &is_stirred), climber.path.len());
        for (number, &kick) in kicks.iter().enumerate() {
            if climber.scores.asked > budget {
                return Ok(());
            }
            climber.scores.runtime.progress(|| {
                format!("Looking past a local optimum: {number} of {}", kicks.len())
            })?;
            attempt(climber, kick)?;
        }
        is_stirred.fill(false);
        for end in climber.path[before..].iter().flat_map(|made| [made.pair.0, made.pair.1]) {
            let near = climber.graph.variables(climber.graph.neighbours(end));
            near.iter().chain([&end]).for_each(|&v| is_stirred[v] = true);
        }
    }
    Ok(())
}

fn kicks(climber: &mut Climber, is_stirred: &[bool]) -> Vec<Kick> {
    let graph = &climber.graph;
    for blocked in &mut climber.blocked {
        blocked.retain(|&pair, common| !graph.joins(pair) && graph.common(pair) == *common);
    }
    let is_near = |&(a, b): &Pair| is_stirred[a] || is_stirred[b];
    let is_loose =
        |&v: &usize| is_stirred[v] && (2..=MOST_NEIGHBOURS).contains(&graph.neighbours(v).len());
    let blocked = climber.blocked.iter().flat_map(|blocked| blocked.keys().copied());
    let deletions = graph.edges().filter(is_near).map(Kick::Delete);
    let isolations = (0..graph.size).filter(is_loose).map(Kick::Isolate);
    deletions.chain(isolations).chain(blocked.filter(is_near).map(Kick::Insert)).collect()
}

fn attempt(climber: &mut Climber, kick: Kick) -> Result<()> {
    let before = climber.path.len();
    if force(climber, kick)? {
        let forced = climber.path.len();
        climber.climb()?;
        let is_new = climber.path.len() > forced || matches!(kick, Kick::Insert(_));
        if is_new && !climber.needs_forest {
            let held = std::mem::take(&mut climber.held);
            climber.rescore(held)?;
            climber.climb()?;
            let gain: f64 = climber.path[before..]
                .iter()
                .map(|made| climber.settings.penalty.gain(made.adds, made.test))
                .sum();
            if gain > 10.0 * climber.least_gain() {
                return Ok(());
            }
        }
    }
    climber.undo_to(before);
    Ok(())
}

/// Says whether the whole kick could be made.
fn force(climber: &mut Climber, kick: Kick) -> Result<bool> {
    match kick {
        Kick::Delete(edge) => Ok(climber.graph.joins(edge) && climber.force(edge)?),
        Kick::Isolate(variable) => loop {
            let before = climber.held.len();
            for edge in climber.graph.edges_at(variable).collect::<Vec<Pair>>() {
                climber.force(edge)?;
            }
            if climber.held.len() == before {
                return Ok(before > 1);
            }
        },
        Kick::Insert(ends) if climber.graph.joins(ends) => Ok(false),
        Kick::Insert(ends) => match climber.graph.reach(ends, &climber.graph.common(ends)) {
            Reach::Path(detour) if detour.len() <= LONGEST_DETOUR => {
                for &next in &detour[2..] {
                    let chord = pair(detour[0], next);
                    if !climber.graph.joins(chord) && !climber.force(chord)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(false),
        },
    }
}
