//! The tests of edges, from cached log-likelihoods of margins.

use super::{Score, Test};
use crate::data::counts::Scratch;
use crate::random::Seed;
use crate::structure::Pair;
use crate::{sets, Result, Runtime, VarSet};
use rand::Rng;
use rustc_hash::FxHashMap;

const MOST_CACHED: usize = 1 << 22;

pub struct ScoreCache<'a> {
    pub score: &'a dyn Score,
    pub runtime: &'a Runtime,
    /// A random key for each variable. A set's key is the XOR of its members', so the four sets of
    /// a test are looked up without being built. At 128 bits, no two sets collide in practice.
    keys: Vec<u128>,
    known: FxHashMap<u128, f64>,
    /// The tests asked for, weighted by their size: a measure of effort that timing cannot sway.
    pub asked: usize,
}

impl<'a> ScoreCache<'a> {
    pub fn new(score: &'a dyn Score, runtime: &'a Runtime) -> Self {
        let keys = Seed(1970).stream(0).random_iter().take(score.levels().0.len()).collect();
        Self { score, runtime, keys, known: FxHashMap::default(), asked: 0 }
    }

    /// The log-likelihood of the saturated model of each set, or NaN where that has no estimate.
    pub fn log_likelihoods(&mut self, sets: &[VarSet]) -> Result<Vec<f64>> {
        let keys: Vec<u128> = sets.iter().map(|set| self.key(set)).collect();
        self.look_up(&keys, |number| sets[number].clone())
    }

    fn key(&self, set: &[usize]) -> u128 {
        set.iter().fold(0, |key, &v| key ^ self.keys[v])
    }

    fn look_up(&mut self, keys: &[u128], set: impl Fn(usize) -> VarSet + Sync) -> Result<Vec<f64>> {
        if self.known.len() > MOST_CACHED {
            self.known.clear();
        }
        let values: Vec<Option<f64>> =
            keys.iter().map(|key| self.known.get(key).copied()).collect();
        let mut unknown: Vec<usize> = (0..keys.len()).filter(|&i| values[i].is_none()).collect();
        unknown.sort_by_key(|&i| keys[i]);
        unknown.dedup_by_key(|i| keys[*i]);
        if let Some(&first) = unknown.first() {
            let (score, runtime) = (self.score, self.runtime);
            let work = score.work(&set(first)) * unknown.len() as f64;
            let tasks = unknown.chunks(unknown.len().div_ceil(8).min(64));
            let found = runtime.map(tasks, work, |numbers| {
                let mut scratch = Scratch::default();
                let of = |&number: &usize| score.of_set(&set(number), &mut scratch, runtime);
                numbers.iter().map(of).collect::<Result<Vec<f64>>>()
            })?;
            self.known.extend(unknown.iter().map(|&i| keys[i]).zip(found.into_iter().flatten()));
        }
        Ok(values
            .into_iter()
            .zip(keys)
            .map(|(value, key)| value.unwrap_or_else(|| self.known[key]))
            .collect())
    }

    /// The test of each pair given a set. Its statistic is NaN if the edge has no estimate.
    pub fn tests(&mut self, requests: &[(Pair, VarSet)]) -> Result<Vec<Test>> {
        self.asked += requests.iter().map(|(_, given)| 1 + given.len().pow(2) / 8).sum::<usize>();
        // Sab, Sa, Sb and S.
        let four_keys = |((a, b), given): &(Pair, VarSet)| {
            let (given, a, b) = (self.key(given), self.keys[*a], self.keys[*b]);
            [given ^ a ^ b, given ^ a, given ^ b, given]
        };
        let keys: Vec<u128> = requests.iter().flat_map(four_keys).collect();
        let values = self.look_up(&keys, |number| {
            let ((a, b), given) = &requests[number / 4];
            sets::union(given, [&[*a, *b][..], &[*a], &[*b], &[]][number % 4])
        })?;
        let test = |(l, (pair, given)): (&[f64], &(Pair, VarSet))| Test {
            statistic: 2.0 * ((l[0] - l[1]) - (l[2] - l[3])),
            df: self.score.levels().edge_df(*pair, given),
            inflation: self.score.inflation(*pair, given),
        };
        Ok(values.chunks_exact(4).zip(requests).map(test).collect())
    }

    pub fn test(&mut self, pair: Pair, given: &[usize]) -> Result<Test> {
        Ok(self.tests(&[(pair, given.to_vec())])?[0])
    }
}
