//! The tests of edges, from cached log-likelihoods of margins.

use super::margins::Scratch;
use super::{Margins, Pair, Test};
use crate::sets::{self, VarSet};
use crate::{Result, Runtime};
use rustc_hash::FxHashMap;

const MOST_CACHED: usize = 1 << 22;

pub struct Scores<'a> {
    pub margins: &'a Margins<'a>,
    pub runtime: &'a Runtime,
    cache: FxHashMap<VarSet, f64>,
    /// How many tests have been asked for, as a measure of effort that timing cannot sway.
    pub asked: usize,
}

/// Sab, Sa, Sb and S.
fn four_sets(((a, b), given): &(Pair, VarSet)) -> [VarSet; 4] {
    [
        sets::union(given, &[*a, *b]),
        sets::union(given, &[*a]),
        sets::union(given, &[*b]),
        given.clone(),
    ]
}

impl<'a> Scores<'a> {
    pub fn new(margins: &'a Margins<'a>, runtime: &'a Runtime) -> Self {
        Self { margins, runtime, cache: FxHashMap::default(), asked: 0 }
    }

    /// The log-likelihood of the saturated model of each set, or NaN where that has no estimate.
    pub fn log_likelihoods(&mut self, sets: &[VarSet]) -> Result<Vec<f64>> {
        if self.cache.len() > MOST_CACHED {
            self.cache.clear();
        }
        let mut unknown: Vec<&VarSet> =
            sets.iter().filter(|set| !self.cache.contains_key(*set)).collect();
        if !unknown.is_empty() {
            unknown.sort_unstable();
            unknown.dedup();
            let (margins, runtime) = (self.margins, self.runtime);
            let work = unknown.iter().map(|set| margins.work(set)).sum();
            let found =
                runtime.map(unknown.chunks(unknown.len().div_ceil(8).min(64)), work, |sets| {
                    let mut scratch = Scratch::default();
                    sets.iter()
                        .map(|set| margins.log_likelihood(set, &mut scratch, runtime))
                        .collect::<Result<Vec<f64>>>()
                })?;
            self.cache.extend(unknown.into_iter().cloned().zip(found.into_iter().flatten()));
        }
        Ok(sets.iter().map(|set| self.cache[set]).collect())
    }

    /// The test of each pair given a set. Its statistic is NaN if the edge has no estimate.
    pub fn tests(&mut self, requests: &[(Pair, VarSet)]) -> Result<Vec<Test>> {
        self.asked += requests.len();
        let sets: Vec<VarSet> = requests.iter().flat_map(four_sets).collect();
        let values = self.log_likelihoods(&sets)?;
        let test = |(l, (pair, given)): (&[f64], &(Pair, VarSet))| Test {
            statistic: 2.0 * ((l[0] - l[1]) - (l[2] - l[3])),
            df: self.margins.edge_df(*pair, given),
        };
        Ok(values.chunks_exact(4).zip(requests).map(test).collect())
    }

    pub fn test(&mut self, pair: Pair, given: &[usize]) -> Result<Test> {
        Ok(self.tests(&[(pair, given.to_vec())])?[0])
    }
}
