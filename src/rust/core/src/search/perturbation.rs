//! Iterated local search: forces a few moves that lose, ascends while they are held, ascends again
//! without them, and keeps the result if it is better.

use super::greedy::GreedySearch;
use crate::structure::chordal_graph::Reach;
use crate::structure::{pair, Pair};
use crate::Result;

/// A variable with more neighbours than this is not taken out and put back.
const MOST_NEIGHBOURS: usize = 8;
const LONGEST_DETOUR: usize = 5;

#[derive(Clone, Copy)]
enum Perturbation {
    Delete(Pair),
    /// Delete every edge of a variable that can go.
    Isolate(usize),
    /// Add an edge that would gain, after the chords that its cycle needs.
    Insert(Pair),
}

/// Perturbs near every variable, and then near those that have changed, until none has. The effort
/// is kept within a multiple of that of the first ascent.
pub fn improve(greedy: &mut GreedySearch) -> Result<()> {
    let budget = 20 * greedy.cache.asked + 1_000_000;
    let mut has_changed = vec![true; greedy.graph.size];
    while has_changed.contains(&true) {
        let (perturbations, before) = (perturbations(greedy, &has_changed), greedy.path.len());
        for (number, &perturbation) in perturbations.iter().enumerate() {
            if greedy.cache.asked > budget {
                return Ok(());
            }
            greedy.cache.runtime.progress(|| {
                format!("Looking past a local optimum: {number} of {}", perturbations.len())
            })?;
            attempt(greedy, perturbation)?;
        }
        has_changed.fill(false);
        for end in greedy.path[before..].iter().flat_map(|made| [made.pair.0, made.pair.1]) {
            let near = greedy.graph.variables(greedy.graph.neighbours(end));
            near.iter().chain([&end]).for_each(|&v| has_changed[v] = true);
        }
    }
    Ok(())
}

fn perturbations(greedy: &mut GreedySearch, has_changed: &[bool]) -> Vec<Perturbation> {
    let graph = &greedy.graph;
    for blocked in &mut greedy.blocked {
        blocked.retain(|&pair, common| !graph.joins(pair) && graph.common(pair) == *common);
    }
    let is_near = |&(a, b): &Pair| has_changed[a] || has_changed[b];
    let is_loose =
        |&v: &usize| has_changed[v] && (2..=MOST_NEIGHBOURS).contains(&graph.neighbours(v).len());
    let blocked = greedy.blocked.iter().flat_map(|blocked| blocked.keys().copied());
    let deletions = graph.edges().filter(is_near).map(Perturbation::Delete);
    let isolations = (0..graph.size).filter(is_loose).map(Perturbation::Isolate);
    deletions.chain(isolations).chain(blocked.filter(is_near).map(Perturbation::Insert)).collect()
}

fn attempt(greedy: &mut GreedySearch, perturbation: Perturbation) -> Result<()> {
    let before = greedy.path.len();
    if force(greedy, perturbation)? {
        let forced = greedy.path.len();
        greedy.ascend()?;
        let is_new = greedy.path.len() > forced || matches!(perturbation, Perturbation::Insert(_));
        if is_new && !greedy.needs_forest {
            let held = std::mem::take(&mut greedy.held);
            greedy.rescore(held)?;
            greedy.ascend()?;
            let gain: f64 =
                greedy.path[before..].iter().map(|&made| greedy.settings.gain(made)).sum();
            if gain > 10.0 * greedy.least_gain() {
                return Ok(());
            }
        }
    }
    greedy.undo_to(before);
    Ok(())
}

/// Says whether the whole perturbation could be made.
fn force(greedy: &mut GreedySearch, perturbation: Perturbation) -> Result<bool> {
    match perturbation {
        Perturbation::Delete(edge) => Ok(greedy.graph.joins(edge) && greedy.force(edge)?),
        Perturbation::Isolate(variable) => loop {
            let before = greedy.held.len();
            for edge in greedy.graph.edges_at(variable).collect::<Vec<Pair>>() {
                greedy.force(edge)?;
            }
            if greedy.held.len() == before {
                return Ok(before > 1);
            }
        },
        Perturbation::Insert(ends) if greedy.graph.joins(ends) => Ok(false),
        Perturbation::Insert(ends) => match greedy.graph.reach(ends, &greedy.graph.common(ends)) {
            Reach::Path(detour) if detour.len() <= LONGEST_DETOUR => {
                for &next in &detour[2..] {
                    let chord = pair(detour[0], next);
                    if !greedy.graph.joins(chord) && !greedy.force(chord)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(false),
        },
    }
}
