//! The search for a decomposable model, under any [`Score`].
//!
//! A decomposable model's log-likelihood is a sum over its cliques less one over its separators.
//! So an edge between a and b, whose common neighbours are S, is worth
//! ℓ(Sab) − ℓ(Sa) − ℓ(Sb) + ℓ(S), whatever the rest of the graph is.

mod cache;
mod exact;
mod greedy;
mod pair_gains;
mod perturbation;
mod queue;
mod route;
mod score;
pub mod structural_em;

pub use score::Score;

use crate::linalg::Matrix;
use crate::structure::{all_pairs, ChordalGraph, Pair};
use crate::{Result, Runtime, VarSet};
use cache::ScoreCache;
use greedy::GreedySearch;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone)]
pub enum Penalty {
    /// What a parameter adds to −2 log-likelihood: 2 for AIC, log n for BIC.
    PerParameter(f64),
    /// The critical value of G² on 1, 2, ... degrees of freedom.
    Significance(Vec<f64>),
}

impl Penalty {
    fn price_of(&self, df: f64, inflation: impl Fn() -> f64) -> f64 {
        match self {
            Self::PerParameter(each) => each * df,
            Self::Significance(_) if df < 1.0 => 0.0,
            Self::Significance(critical) => {
                // Past the table, the excess over the mean grows no faster than the root of the df.
                let known = df.min(critical.len() as f64);
                inflation() * (df + (critical[known as usize - 1] - known) * (df / known).sqrt())
            }
        }
    }
}

#[derive(Clone)]
pub struct Settings<P = Penalty> {
    pub penalty: P,
    /// The cliques of a decomposable model with every required edge and no forbidden one.
    pub start: Vec<VarSet>,
    /// The pairs that stay as they are in the start.
    pub fixed: FxHashSet<Pair>,
    /// The most variables in a clique.
    pub largest: usize,
    /// The parameters that each edge is charged for beyond its own, where a sampling design
    /// inflates some pairs' statistics more than others'.
    pub surcharges: Option<Arc<Matrix>>,
}

impl Settings {
    /// How much a move lowers the criterion.
    fn gain(&self, Move { pair, adds, test }: Move) -> f64 {
        let price = self.price_of(pair, test.df, || test.inflation);
        (test.statistic - price) * if adds { 1.0 } else { -1.0 }
    }

    /// The G² at which an edge breaks even.
    fn price(&self, score: &dyn Score, pair: Pair, given: &[usize]) -> f64 {
        self.price_of(pair, score.levels().edge_df(pair, given), || score.inflation(pair, given))
    }

    fn price_of(&self, pair: Pair, df: f64, inflation: impl Fn() -> f64) -> f64 {
        let share = self.surcharges.as_ref().map_or(0.0, |all| all[pair] / df.max(1.0));
        self.penalty.price_of(df, inflation) * (1.0 + share)
    }

    /// The surcharge of the edges within any of `cliques`.
    fn surcharge(&self, cliques: &[VarSet]) -> f64 {
        let Some(all) = &self.surcharges else { return 0.0 };
        let pairs = |set: &VarSet| -> Vec<Pair> {
            all_pairs(set.len()).map(|(i, j)| (set[i], set[j])).collect()
        };
        let edges: BTreeSet<Pair> = cliques.iter().flat_map(pairs).collect();
        edges.into_iter().map(|pair| all[pair]).sum()
    }
}

/// The likelihood ratio test of one edge, given the common neighbours of its ends.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub statistic: f64,
    pub df: f64,
    /// By about what factor the statistic exceeds χ² when the edge is absent.
    pub inflation: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub pair: Pair,
    pub adds: bool,
    pub test: Test,
}

pub struct SearchResult {
    pub cliques: Vec<VarSet>,
    /// From the start to the model found, through decomposable models only.
    pub path: Vec<Move>,
    /// The least G² of each edge, over the cliques that hold it.
    pub strengths: Vec<(Pair, f64)>,
    /// Whether no decomposable model is better.
    pub is_exact: bool,
}

/// The best model that the search finds for complete data.
pub fn search(score: &dyn Score, settings: &Settings, runtime: &Runtime) -> Result<SearchResult> {
    let mut cache = ScoreCache::new(score, runtime);
    let start = ChordalGraph::new(&score.levels().discrete(), &settings.start);
    if let Some(best) = exact::best_graph(&start, &mut cache, settings)? {
        let path = route::between(start, &best, &mut cache)?;
        return SearchResult::at(&best, path, true, &mut cache);
    }
    let mut greedy = GreedySearch::new(start.clone(), cache, settings)?;
    greedy.ascend()?;
    let ascended = greedy.path.len();
    // Kruskal's order has already given the best forest, and tests add up to no criterion.
    if settings.largest > 2 && matches!(settings.penalty, Penalty::PerParameter(_)) {
        perturbation::improve(&mut greedy)?;
    }
    let GreedySearch { graph, mut path, mut cache, .. } = greedy;
    // The detours of a perturbation would tell a reader nothing.
    if path.len() > ascended {
        path = route::between(start, &graph, &mut cache)?;
    }
    SearchResult::at(&graph, path, false, &mut cache)
}

impl SearchResult {
    fn at(
        graph: &ChordalGraph,
        path: Vec<Move>,
        is_exact: bool,
        cache: &mut ScoreCache,
    ) -> Result<Self> {
        let cliques = graph.cliques(cache.runtime)?;
        let mut requests: Vec<(Pair, VarSet)> = Vec::new();
        for clique in &cliques {
            for (i, &a) in clique.iter().enumerate() {
                let given = |&b: &usize| ((a, b), crate::sets::difference(clique, &[a, b]));
                requests.extend(clique[i + 1..].iter().map(given));
            }
        }
        let statistics = cache.tests(&requests)?.into_iter().map(|test| test.statistic);
        let mut strengths: Vec<(Pair, f64)> =
            requests.iter().map(|(pair, _)| *pair).zip(statistics).collect();
        strengths.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        strengths.dedup_by_key(|(pair, _)| *pair);
        Ok(Self { cliques, path, strengths, is_exact })
    }
}
