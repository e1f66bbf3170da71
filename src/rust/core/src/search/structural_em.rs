//! The search with incomplete rows (Friedman 1997): complete the data under the current model,
//! search them, and keep the result if the observed data prefer it.
//!
//! Completed data favour the model that completed them. If a share c of the rows observe a pair,
//! its G² is about c times too small where the edge is absent, and 1/c times too large where it is
//! present. So the search is also run with the penalty scaled by those factors, and single moves
//! that they leave open are then settled on the observed likelihood.

use super::cache::ScoreCache;
use super::{route, search, Move, Penalty, Score, SearchResult, Settings, Test};
use crate::data::Patterns;
use crate::structure::{all_pairs, ChordalGraph, Pair};
use crate::{sets, Result, Runtime, VarSet};

const MOST_ROUNDS: usize = 12;
/// Single moves are settled until their fits have read this many values.
const SETTLED_VALUES: usize = 4_000_000;
const MOST_SETTLED_VARIABLES: usize = 100;

/// A model's fit to the observed data. The `state` completes them.
pub struct Fitted<State> {
    pub log_likelihood: f64,
    pub dimension: f64,
    pub state: State,
}

pub type Visitor<'v> = &'v mut dyn FnMut(&dyn Score) -> Result<()>;

pub struct StructuralEm<'a, State> {
    pub settings: &'a Settings,
    pub patterns: &'a Patterns,
    pub fit: &'a dyn Fn(&[VarSet]) -> Result<Fitted<State>>,
    pub complete: &'a dyn Fn(&State, Visitor) -> Result<()>,
    pub runtime: &'a Runtime,
}

type Candidate<State> = (Vec<VarSet>, Fitted<State>);

impl<State> StructuralEm<'_, State> {
    pub fn run(&self) -> Result<SearchResult> {
        let start = &self.settings.start;
        let mut best = (start.clone(), (self.fit)(start)?);
        for round in 1..=MOST_ROUNDS {
            self.runtime.progress(|| format!("Structural EM: round {round}"))?;
            match self.improve(&best)? {
                Some(better) => best = better,
                None => break,
            }
        }
        if self.patterns.size <= MOST_SETTLED_VARIABLES {
            best = self.settle(best)?;
        }
        self.under(&best.1.state, |score| {
            let mut cache = ScoreCache::new(score, self.runtime);
            let path = route::between(self.graph(start), &self.graph(&best.0), &mut cache)?;
            SearchResult::at(&self.graph(&best.0), path, false, &mut cache)
        })
    }

    /// Data of one kind have no extra vertex.
    fn graph(&self, cliques: &[VarSet]) -> ChordalGraph {
        ChordalGraph::new(&vec![false; self.patterns.size], cliques)
    }

    fn under<T>(&self, state: &State, compute: impl Fn(&dyn Score) -> Result<T>) -> Result<T> {
        let mut result = None;
        (self.complete)(state, &mut |score| compute(score).map(|value| result = Some(value)))?;
        Ok(result.expect("the completed data were visited"))
    }

    /// `None` if the model has no estimate.
    fn try_fit(&self, cliques: Vec<VarSet>) -> Result<Option<Candidate<State>>> {
        match (self.fit)(&cliques) {
            Err(error) if error.is_no_mle() => Ok(None),
            fitted => Ok(Some((cliques, fitted?))),
        }
    }

    /// The fit of what a search finds under `from`, if that is another model.
    fn propose(
        &self,
        from: &Candidate<State>,
        penalty: Penalty,
    ) -> Result<Option<Candidate<State>>> {
        let settings = Settings { penalty, ..self.settings.clone() };
        let cliques =
            self.under(&from.1.state, |score| search(score, &settings, self.runtime))?.cliques;
        if self.graph(&cliques) == self.graph(&from.0) {
            return Ok(None);
        }
        self.try_fit(cliques)
    }

    fn improve(&self, best: &Candidate<State>) -> Result<Option<Candidate<State>>> {
        let Penalty::PerParameter(price) = self.settings.penalty else {
            return self.propose(best, self.settings.penalty.clone());
        };
        let criterion = |(cliques, fit): &Candidate<State>| {
            price * (fit.dimension + self.settings.surcharge(cliques)) - 2.0 * fit.log_likelihood
        };
        let is_better = |other: &Candidate<State>| criterion(other) < criterion(best) - 1e-3;
        let coverage = self.mean_coverage().max(0.01);
        for factor in [1.0, coverage, coverage.recip()] {
            let Some(other) = self.propose(best, Penalty::PerParameter(price * factor))? else {
                continue;
            };
            if is_better(&other) {
                return Ok(Some(other));
            }
            // A model that is too rich still completes the data well.
            if factor < 1.0 {
                let pruned = self.propose(&other, Penalty::PerParameter(price / factor))?;
                if let Some(pruned) = pruned.filter(is_better) {
                    return Ok(Some(pruned));
                }
            }
        }
        Ok(None)
    }

    /// The share of the rows that observe a pair, on average.
    fn mean_coverage(&self) -> f64 {
        let pairs = |count: usize| (count * count.saturating_sub(1)) as f64;
        let of = |pattern: usize| {
            self.patterns.weights[pattern] * pairs(self.patterns.observed_count(pattern))
        };
        let total = self.patterns.cases();
        (0..self.patterns.count()).map(of).sum::<f64>() / (total * pairs(self.patterns.size))
    }

    fn settle(&self, mut best: Candidate<State>) -> Result<Candidate<State>> {
        let rows: usize = self.patterns.rows.iter().sum();
        let mut fits = (SETTLED_VALUES / (rows * self.patterns.size)).min(1000);
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) && fits > 0 {
            let mut graph = self.graph(&best.0);
            for (pair, common, test) in
                self.under(&best.1.state, |score| self.open_moves(&graph, score))?
            {
                if fits == 0 || graph.common(pair) != common || !graph.can_toggle(pair, &common) {
                    continue;
                }
                fits -= 1;
                self.runtime
                    .progress(|| format!("Structural EM: at most {fits} more edges to try"))?;
                let adds = !graph.joins(pair);
                graph.toggle(pair);
                let gains = |(_, fit): &Candidate<State>| {
                    let statistic = 2.0
                        * (fit.log_likelihood - best.1.log_likelihood)
                        * if adds { 1.0 } else { -1.0 };
                    self.settings.gain(Move { pair, adds, test: Test { statistic, ..test } }) > 1e-3
                };
                match self.try_fit(graph.cliques(self.runtime)?)?.filter(gains) {
                    Some(better) => (best, has_moved) = (better, true),
                    None => graph.toggle(pair),
                }
            }
        }
        Ok(best)
    }

    /// The moves that would gain if completion hid as much as it can, the likeliest first.
    fn open_moves(
        &self,
        graph: &ChordalGraph,
        score: &dyn Score,
    ) -> Result<Vec<(Pair, VarSet, Test)>> {
        let is_open = |(pair, common): &(Pair, VarSet)| {
            let fits = graph.joins(*pair) || common.len() + 2 <= self.settings.largest;
            fits && !self.settings.fixed.contains(pair) && graph.can_toggle(*pair, common)
        };
        let requests: Vec<(Pair, VarSet)> =
            all_pairs(graph.size).map(|pair| (pair, graph.common(pair))).filter(is_open).collect();
        let tests = ScoreCache::new(score, self.runtime).tests(&requests)?;
        let rows = self.patterns.rows.iter().sum::<usize>() as f64;
        let mut open_moves: Vec<(f64, (Pair, VarSet, Test))> = Vec::new();
        for ((pair, common), test) in requests.into_iter().zip(tests) {
            let together =
                self.patterns.rows_observing(&sets::union(&common, &[pair.0, pair.1]), usize::MAX);
            let (adds, share) = (!graph.joins(pair), (0.5 * together as f64 / rows).max(0.005));
            let statistic = test.statistic * if adds { share.recip() } else { share };
            let hope = self.settings.gain(Move { pair, adds, test: Test { statistic, ..test } });
            open_moves.extend((hope > 0.0).then_some((hope, (pair, common, test))));
        }
        open_moves.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(open_moves.into_iter().map(|(_, open_move)| open_move).collect())
    }
}
