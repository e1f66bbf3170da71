//! Edges between components. Their gain is that of the pair alone, so it is found once.

use super::cache::ScoreCache;
use super::Settings;
use crate::data::counts::Scratch;
use crate::limits::SEARCH_VARIABLES;
use crate::runtime::chunks;
use crate::structure::{pair, ChordalGraph, Pair};
use crate::{memory, Result, VarSet};

/// So many variables meet each other one while it is in cache.
const TILE: usize = 16;

pub struct PairGains {
    /// Row b holds the gains of the pairs (a, b) with a < b. They only rank pairs, so single
    /// precision is enough.
    gains: Vec<Vec<f32>>,
}

impl PairGains {
    pub fn new(cache: &mut ScoreCache, settings: &Settings) -> Result<Self> {
        let (score, runtime, size) = (cache.score, cache.runtime, cache.score.levels().0.len());
        SEARCH_VARIABLES.check(size as f64, &[])?;
        memory::afford::<f32>(size * size / 2)?;
        let alone = cache.log_likelihoods(&(0..size).map(|v| vec![v]).collect::<Vec<VarSet>>())?;
        let work = score.work(&[0, size - 1]) * (size * size / 2) as f64;
        let tiles = runtime.map(chunks(0..size, TILE), work, |later| {
            runtime.progress(|| {
                format!("Scoring pairs: {}%", 100 * later.start.pow(2) / size.pow(2))
            })?;
            let mut rows: Vec<Vec<f32>> = later.clone().map(|b| vec![0.0; b]).collect();
            let mut scratch = Scratch::default();
            for a in 0..later.end {
                runtime.check()?;
                for (b, row) in later.clone().zip(&mut rows).filter(|&(b, _)| a < b) {
                    let price = settings.price(score, (a, b), &[]);
                    if price < score.most_statistic((a, b)) && !settings.fixed.contains(&(a, b)) {
                        let together = score.of_set(&[a, b], &mut scratch, runtime)?;
                        row[a] = ((2.0 * (together - alone[a] - alone[b]) - price) as f32).max(0.0);
                    }
                }
            }
            Ok(rows)
        })?;
        Ok(Self { gains: tiles.into_iter().flatten().collect() })
    }

    pub fn gain(&self, (a, b): Pair) -> f32 {
        self.gains[b][a]
    }

    /// The edges of the best forest that joins the graph's components, by Prim's algorithm. No
    /// other edge between components would be chosen first.
    pub fn forest(&self, graph: &ChordalGraph) -> Result<Vec<Pair>> {
        let components = graph.frozen(true)?.components(&vec![false; graph.size + 1]);
        let mut component_of = vec![0; graph.size + 1];
        for (number, members) in components.iter().enumerate() {
            members.iter().for_each(|&v| component_of[v] = number);
        }
        // Each variable outside the tree, with its best gain and the variable that gives it.
        let mut outside: Vec<(usize, f32, usize)> = (0..graph.size).map(|v| (v, 0.0, v)).collect();
        let mut edges: Vec<Pair> = Vec::new();
        while let Some(&(next, gain, from)) =
            outside.iter().reduce(|best, other| if other.1 > best.1 { other } else { best })
        {
            edges.extend((gain > 0.0).then(|| pair(next, from)));
            outside.retain(|&(v, ..)| component_of[v] != component_of[next]);
            for &inside in graph.variables(&components[component_of[next]]) {
                for (v, best, from) in &mut outside {
                    let gain = self.gain(pair(*v, inside));
                    if gain > *best {
                        (*best, *from) = (gain, inside);
                    }
                }
            }
        }
        Ok(edges)
    }

    /// The best edge from `side` to any other variable, but for those `held`.
    pub fn best_from(&self, side: &[usize], held: &[Pair]) -> Option<Pair> {
        let size = self.gains.len();
        let mut best = (0.0, None);
        for &inside in side.iter().filter(|&&v| v < size) {
            for other in (0..size).filter(|&other| other != inside) {
                let edge = pair(inside, other);
                if self.gain(edge) > best.0 && !side.contains(&other) && !held.contains(&edge) {
                    best = (self.gain(edge), Some(edge));
                }
            }
        }
        best.1
    }
}
