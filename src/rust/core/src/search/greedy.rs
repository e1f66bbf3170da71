//! The one loop that adds and deletes edges, always taking the move that gains most.
//!
//! A pair's gain depends only on its common neighbours, so a move rescores few pairs (Petitjean
//! and Webb 2015). Whether an addition keeps the graph chordal is asked only when it is the best.

use super::cache::ScoreCache;
use super::pair_gains::PairGains;
use super::queue::Queue;
use super::{Move, Penalty, Settings};
use crate::structure::chordal_graph::Reach;
use crate::structure::{all_pairs, pair, ChordalGraph, Pair};
use crate::{sets, Result, VarSet};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A side no larger than this looks for its own way back after losing a bridge.
const SMALL_SIDE: usize = 8;

pub struct GreedySearch<'a> {
    pub graph: ChordalGraph,
    pub cache: ScoreCache<'a>,
    pub path: Vec<Move>,
    /// Pairs that are left as they are for now.
    pub held: Vec<Pair>,
    /// Additions that would gain but close a chordless cycle, with their common neighbours, under
    /// the first of those.
    pub blocked: Vec<BTreeMap<Pair, VarSet>>,
    /// Whether the components have changed since their best forest was queued.
    pub needs_forest: bool,
    pub settings: &'a Settings,
    pair_gains: PairGains,
    queue: Queue,
    /// How often each edge has gone. Tests, unlike a criterion, could go round in a circle.
    deletions: FxHashMap<Pair, usize>,
}

impl<'a> GreedySearch<'a> {
    pub fn new(
        graph: ChordalGraph,
        mut cache: ScoreCache<'a>,
        settings: &'a Settings,
    ) -> Result<Self> {
        let pair_gains = PairGains::new(&mut cache, settings)?;
        let mut greedy = Self {
            blocked: vec![BTreeMap::new(); graph.size + 1],
            graph,
            cache,
            path: Vec::new(),
            held: Vec::new(),
            needs_forest: true,
            settings,
            pair_gains,
            queue: Queue::default(),
            deletions: FxHashMap::default(),
        };
        for variable in 0..greedy.graph.size {
            let (graph, pair_gains) = (&greedy.graph, &greedy.pair_gains);
            let via = |&middle: &usize| {
                let ends = graph
                    .variables(graph.neighbours(middle))
                    .iter()
                    .filter(move |&&end| end > variable);
                ends.map(move |&end| (variable, end))
                    .filter(move |&ends| middle < graph.size || pair_gains.gain(ends) > 0.0)
            };
            let near =
                graph.neighbours(variable).iter().flat_map(via).chain(graph.edges_at(variable));
            greedy.rescore(near.collect())?;
        }
        Ok(greedy)
    }

    /// Moves until no move gains.
    pub fn ascend(&mut self) -> Result<()> {
        loop {
            if self.needs_forest && self.held.is_empty() {
                self.needs_forest = false;
                self.rescore(self.pair_gains.forest(&self.graph)?)?;
            }
            let Some(best) = self.queue.pop() else {
                return Ok(());
            };
            let common = self.graph.common(best);
            if self.held.contains(&best) {
                continue;
            } else if self.graph.can_toggle(best, &common) {
                self.apply(best, &common)?;
                self.cache.runtime.progress(|| format!("Searching: {} moves", self.path.len()))?;
            } else if let (Some(&first), false) = (common.first(), self.graph.joins(best)) {
                self.blocked[first].insert(best, common);
            }
        }
    }

    /// Gains smaller than this are rounding.
    pub fn least_gain(&self) -> f64 {
        1e-11 * self.cache.score.cases()
    }

    /// Whether the settings let a pair with these common neighbours change.
    fn allows(&self, pair: Pair, common: &[usize]) -> bool {
        if self.settings.fixed.contains(&pair) {
            return false;
        } else if self.graph.joins(pair) {
            return self.graph.is_complete(common);
        }
        let (given, score) = (self.graph.variables(common), self.cache.score);
        let is_tired = matches!(self.settings.penalty, Penalty::Significance(_))
            && self.deletions.get(&pair).is_some_and(|&times| times > 2);
        let is_dear = self.settings.price(score, pair, given) >= score.most_statistic(pair);
        given.len() + 2 <= self.settings.largest && !is_tired && !is_dear
    }

    /// Makes a move whatever it gains, if it is allowed, and holds it. Says whether it did.
    pub fn force(&mut self, pair: Pair) -> Result<bool> {
        let common = self.graph.common(pair);
        let is_open = pair.1 < self.graph.size
            && self.allows(pair, &common)
            && self.graph.can_toggle(pair, &common);
        if !is_open || self.cache.test(pair, self.graph.variables(&common))?.statistic.is_nan() {
            return Ok(false);
        }
        self.held.push(pair);
        self.apply(pair, &common).map(|()| true)
    }

    /// Takes back the moves after the first `kept`. Those had left no move that gains.
    pub fn undo_to(&mut self, kept: usize) {
        self.path.drain(kept..).for_each(|undone| self.graph.toggle(undone.pair));
        self.held.clear();
        self.queue = Queue::default();
        self.needs_forest = false;
    }

    fn apply(&mut self, moved: Pair, common: &[usize]) -> Result<()> {
        let adds = !self.graph.joins(moved);
        self.path.push(Move {
            pair: moved,
            adds,
            test: self.cache.test(moved, self.graph.variables(common))?,
        });
        self.graph.toggle(moved);
        let (a, b) = moved;
        let across = |end: usize, middle: usize| {
            let others = self.graph.variables(self.graph.neighbours(middle)).iter();
            others.filter(move |&&other| other != end).map(move |&other| pair(end, other))
        };
        let mut changed: Vec<Pair> = across(a, b).chain(across(b, a)).chain([moved]).collect();
        if adds {
            // The new edge may have completed the common neighbours of an edge among its own.
            let given = self.graph.variables(common);
            changed.extend(all_pairs(given.len()).map(|(i, j)| (given[i], given[j])));
        } else {
            *self.deletions.entry(moved).or_default() += 1;
            changed.extend(self.unblocked(moved, common));
        }
        self.rescore(changed)
    }

    /// The additions whose chordless cycle may have run through a deleted edge.
    fn unblocked(&mut self, deleted: Pair, common: &[usize]) -> Vec<Pair> {
        if !common.is_empty() {
            let listed = common.iter().flat_map(|&first| &self.blocked[first]);
            return listed
                .filter(|(_, theirs)| sets::is_subset(theirs, common))
                .map(|(&pair, _)| pair)
                .collect();
        }
        match self.graph.reach(deleted, &[]) {
            Reach::Side(side) if side.len() <= SMALL_SIDE => {
                self.pair_gains.best_from(&side, &self.held).into_iter().collect()
            }
            _ => {
                self.needs_forest = true;
                Vec::new()
            }
        }
    }

    pub fn rescore(&mut self, mut pairs: Vec<Pair>) -> Result<()> {
        pairs.sort_unstable();
        pairs.dedup();
        let mut requests: Vec<(Pair, VarSet)> = Vec::with_capacity(pairs.len());
        for pair in pairs {
            let mut common = self.graph.common(pair);
            if self.allows(pair, &common) {
                common.truncate(self.graph.variables(&common).len());
                requests.push((pair, common));
            } else {
                self.queue.set(pair, None);
            }
        }
        for (&(pair, _), test) in requests.iter().zip(self.cache.tests(&requests)?) {
            let gain = self.settings.gain(Move { pair, adds: !self.graph.joins(pair), test });
            self.queue.set(pair, Some(gain).filter(|&gain| gain > self.least_gain()));
        }
        Ok(())
    }
}
