//! Which variables each row observes.

use super::interner::Interner;
use super::{Cases, Column};
use crate::limits::MATRIX_ENTRIES;
use crate::runtime::chunks;
use crate::{memory, Block, Cause, Result, Runtime, VarSet};
use fixedbitset::FixedBitSet;
use std::cmp::Ordering;
use std::ops::Range;

const CHUNK_ROWS: usize = 2048;
const MOST_TASKS: usize = 16;

/// The distinct patterns, in order of first appearance. A row of weight 0 observes nothing.
#[derive(Clone, Default)]
pub struct Patterns {
    /// The number of variables.
    pub size: usize,
    masks: Vec<u64>,
    pub rows: Vec<usize>,
    pub weights: Vec<f64>,
    /// The pattern of each row. Empty when only statistics are known.
    pub of_row: Vec<u32>,
}

impl Patterns {
    pub fn of<C: Column>(cases: &Cases<C>, runtime: &Runtime) -> Result<Self> {
        let size = cases.columns.len();
        let mut of_row = memory::filled(0_u32, cases.rows)?;
        let share = cases.rows.div_ceil(MOST_TASKS).max(CHUNK_ROWS);
        let shares = chunks(0..cases.rows, share).zip(of_row.chunks_mut(share));
        let local_masks = runtime.map(shares, cases.values(), |(rows, numbers)| {
            number_rows(cases, rows, numbers, runtime)
        })?;
        let mut interner = Interner::new(words(size));
        let (mut rows, mut weights): (Vec<usize>, Vec<f64>) = (Vec::new(), Vec::new());
        for ((task, masks), numbers) in
            local_masks.into_iter().enumerate().zip(of_row.chunks_mut(share))
        {
            let global: Vec<usize> =
                masks.chunks(words(size)).map(|m| interner.number(m)).collect();
            let known = global.iter().fold(rows.len(), |known, &n| known.max(n + 1));
            rows.resize(known, 0);
            weights.resize(known, 0.0);
            for (offset, number) in numbers.iter_mut().enumerate() {
                let pattern = global[*number as usize];
                *number = pattern as u32;
                rows[pattern] += 1;
                if let Some(all) = cases.weights {
                    weights[pattern] += all[task * share + offset];
                }
            }
        }
        if cases.weights.is_none() {
            weights = rows.iter().map(|&rows| rows as f64).collect();
        }
        Ok(Self { size, masks: interner.into_keys(), rows, weights, of_row })
    }

    /// Patterns that were counted elsewhere: each observed set, with its rows and their weight.
    pub fn listed<'s>(size: usize, list: impl Iterator<Item = (&'s [usize], usize, f64)>) -> Self {
        let mut patterns = Self { size, ..Self::default() };
        for (observed, rows, weight) in list {
            patterns.masks.extend(patterns.mask_of(observed));
            patterns.rows.push(rows);
            patterns.weights.push(weight);
        }
        patterns
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// One bit for each variable that the pattern observes.
    pub fn mask(&self, pattern: usize) -> &[u64] {
        &self.masks[pattern * words(self.size)..][..words(self.size)]
    }

    pub fn mask_of(&self, variables: &[usize]) -> Vec<u64> {
        let mut mask = vec![0; words(self.size)];
        variables.iter().for_each(|&v| mask[v / 64] |= 1 << (v % 64));
        mask
    }

    #[inline]
    pub fn observes(&self, pattern: usize, variable: usize) -> bool {
        self.mask(pattern)[variable / 64] >> (variable % 64) & 1 == 1
    }

    /// Whether the pattern observes every variable in `mask`.
    #[inline]
    pub fn covers(&self, pattern: usize, mask: &[u64]) -> bool {
        self.mask(pattern).iter().zip(mask).all(|(own, wanted)| wanted & !own == 0)
    }

    pub fn observed(&self, pattern: usize) -> VarSet {
        self.bit_set(pattern).ones().collect()
    }

    /// The variables that the pattern lacks, in order.
    pub fn missing(&self, pattern: usize) -> impl Iterator<Item = usize> + '_ {
        let zeros = |(number, word): (usize, &u64)| {
            let rests =
                std::iter::successors(Some(!word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * number + rest.trailing_zeros() as usize)
        };
        self.mask(pattern).iter().enumerate().flat_map(zeros).take_while(|&v| v < self.size)
    }

    pub fn observed_count(&self, pattern: usize) -> usize {
        self.mask(pattern).iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn bit_set(&self, pattern: usize) -> FixedBitSet {
        let parts =
            |&word: &u64| (0..64).step_by(usize::BITS as usize).map(move |s| (word >> s) as usize);
        FixedBitSet::with_capacity_and_blocks(self.size, self.mask(pattern).iter().flat_map(parts))
    }

    pub fn bit_sets(&self) -> impl Iterator<Item = FixedBitSet> + '_ {
        (0..self.count()).map(|pattern| self.bit_set(pattern))
    }

    /// The number of rows that observe all of `variables`, counted no further than `enough`.
    pub fn rows_observing(&self, variables: &[usize], enough: usize) -> usize {
        let mask = self.mask_of(variables);
        let mut rows = 0;
        for pattern in (0..self.count()).filter(|&pattern| self.covers(pattern, &mask)) {
            rows += self.rows[pattern];
            if rows >= enough {
                break;
            }
        }
        rows
    }

    /// The variables that some row lacks while it observes others.
    pub fn incomplete_variables(&self) -> VarSet {
        let mut lacks = FixedBitSet::with_capacity(self.size);
        self.observing().flat_map(|pattern| self.missing(pattern)).for_each(|v| lacks.insert(v));
        lacks.ones().collect()
    }

    /// Fails, naming the variables, if any is in no row.
    pub fn require_observed(&self) -> Result<()> {
        let is_absent = |&v: &usize| !(0..self.count()).any(|p| self.observes(p, v));
        Cause::NeverObserved.check((0..self.size).filter(is_absent))
    }

    /// Tells whether one variable is observed in every row in which another is.
    pub fn implications(&self) -> impl Fn(usize, usize) -> bool {
        let mut lacking = vec![FixedBitSet::with_capacity(self.count()); self.size];
        (0..self.count())
            .for_each(|pattern| self.missing(pattern).for_each(|v| lacking[v].insert(pattern)));
        move |one, another| lacking[one].is_subset(&lacking[another])
    }

    /// For each variable, those with which some row observes it.
    pub fn observed_with(&self) -> Vec<FixedBitSet> {
        let mut observed_with = vec![FixedBitSet::with_capacity(self.size); self.size];
        let mut open: VarSet = (0..self.size).collect();
        for pattern in 0..self.count() {
            let observed = self.bit_set(pattern);
            open.retain(|&v| {
                if observed.contains(v) {
                    observed_with[v].union_with(&observed);
                }
                !observed_with[v].is_full()
            });
            if open.is_empty() {
                break;
            }
        }
        observed_with
    }

    /// Orders patterns by the number of variables that they observe, and then by the earliest
    /// variable that only one of them observes.
    fn fullest_first(&self, a: usize, b: usize) -> Ordering {
        let key = |pattern: usize| self.mask(pattern).iter().map(|word| word.reverse_bits());
        self.observed_count(b).cmp(&self.observed_count(a)).then_with(|| key(b).cmp(key(a)))
    }

    /// The patterns with a positive weight, the most frequent first.
    pub fn by_frequency(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.count()).filter(|&p| self.weights[p] > 0.0).collect();
        let heavier = |a: usize, b: usize| self.weights[b].total_cmp(&self.weights[a]);
        order.sort_by(|&a, &b| heavier(a, b).then_with(|| self.fullest_first(a, b)));
        order
    }

    /// Whether a row that observes any of a block observes its whole scope, so that the likelihood
    /// factors as it stands.
    pub fn factor_over(&self, blocks: &[Block]) -> bool {
        blocks.iter().all(|block| {
            let (own, scope) = (self.mask_of(&block.variables), self.mask_of(&block.scope()));
            let meets =
                |&pattern: &usize| self.mask(pattern).iter().zip(&own).any(|(a, b)| a & b != 0);
            (0..self.count()).filter(meets).all(|pattern| self.covers(pattern, &scope))
        })
    }

    /// Whether, of any two patterns, one observes all that the other does.
    pub fn is_monotone(&self) -> bool {
        if self.count() > self.size + 1 {
            return false;
        }
        let mut order: Vec<usize> = (0..self.count()).collect();
        order.sort_by(|&a, &b| self.fullest_first(a, b));
        order.windows(2).all(|pair| self.covers(pair[0], self.mask(pair[1])))
    }

    /// The patterns that observe anything.
    pub fn observing(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.count()).filter(|&pattern| self.observed_count(pattern) > 0)
    }

    /// The weight of the rows whose number of observed variables passes `test`.
    pub fn weight_where(&self, test: impl Fn(usize) -> bool) -> f64 {
        let chosen = (0..self.count()).filter(|&pattern| test(self.observed_count(pattern)));
        chosen.fold(0.0, |total, pattern| total + self.weights[pattern])
    }

    /// The weight of the rows that observe anything.
    pub fn cases(&self) -> f64 {
        self.weight_where(|observed| observed > 0)
    }

    /// The weight of all the values that are observed.
    pub fn values(&self) -> f64 {
        self.observing().map(|p| self.weights[p] * self.observed_count(p) as f64).sum()
    }

    /// The weight of the rows that observe some variables and lack others.
    pub fn incomplete_cases(&self) -> f64 {
        self.weight_where(|observed| (1..self.size).contains(&observed))
    }

    /// The weight of the rows that observe each pair of variables, as a square matrix.
    pub fn coverage(&self, runtime: &Runtime) -> Result<Vec<f64>> {
        let size = self.size;
        MATRIX_ENTRIES.check((size as f64).powi(2), &[])?;
        let mut coverage = memory::filled(0.0, size * size)?;
        let mut indicator = vec![0.0; size];
        for pattern in 0..self.count() {
            if pattern % 64 == 0 {
                runtime.check()?;
            }
            let observed = self.observed(pattern);
            indicator.fill(0.0);
            observed.iter().for_each(|&v| indicator[v] = self.weights[pattern]);
            for v in observed {
                coverage[v * size..][..size]
                    .iter_mut()
                    .zip(&indicator)
                    .for_each(|(sum, w)| *sum += w);
            }
        }
        Ok(coverage)
    }

    /// The rows in `range` that belong to `wanted` patterns, sorted by pattern.
    pub fn group_rows(&self, range: Range<usize>, wanted: impl Fn(usize) -> bool) -> RowGroups {
        let numbers = &self.of_row[range.clone()];
        let mut ends = vec![0_u32; self.count() + 1];
        numbers.iter().for_each(|&pattern| ends[pattern as usize + 1] += 1);
        let kept: Vec<bool> = (0..self.count()).map(wanted).collect();
        for (pattern, &kept) in kept.iter().enumerate() {
            ends[pattern + 1] = ends[pattern] + if kept { ends[pattern + 1] } else { 0 };
        }
        let mut rows = vec![0; ends[self.count()] as usize];
        let mut next = ends.clone();
        for (row, &pattern) in range.zip(numbers).filter(|(_, &pattern)| kept[pattern as usize]) {
            rows[next[pattern as usize] as usize] = row as u32;
            next[pattern as usize] += 1;
        }
        RowGroups { rows, ends }
    }
}

/// Row numbers, grouped by pattern.
#[derive(Default)]
pub struct RowGroups {
    pub rows: Vec<u32>,
    ends: Vec<u32>,
}

impl RowGroups {
    pub fn of(&self, pattern: usize) -> &[u32] {
        match self.ends.get(pattern..pattern + 2) {
            Some(&[start, end]) => &self.rows[start as usize..end as usize],
            _ => &[],
        }
    }
}

fn words(size: usize) -> usize {
    size.div_ceil(64).max(1)
}

/// Numbers the patterns of `rows` among themselves, and returns their masks.
fn number_rows<C: Column>(
    cases: &Cases<C>,
    rows: Range<usize>,
    numbers: &mut [u32],
    runtime: &Runtime,
) -> Result<Vec<u64>> {
    let width = words(cases.columns.len());
    let mut interner = Interner::new(width);
    let (mut masks, mut key): (Vec<u64>, Vec<u64>) = (Vec::new(), vec![0; width]);
    for (chunk, numbers) in chunks(rows, CHUNK_ROWS).zip(numbers.chunks_mut(CHUNK_ROWS)) {
        runtime.check()?;
        let length = chunk.len();
        masks.clear();
        masks.resize(width * length, 0);
        for (v, column) in cases.columns.iter().enumerate() {
            let word = &mut masks[v / 64 * length..][..length];
            column.mark_observed(chunk.clone(), 1 << (v % 64), word);
        }
        for (offset, number) in numbers.iter_mut().enumerate() {
            let counts = cases.weight(chunk.start + offset) > 0.0;
            for (word, key) in key.iter_mut().enumerate() {
                *key = if counts { masks[word * length + offset] } else { 0 };
            }
            *number = interner.number(&key) as u32;
        }
    }
    Ok(interner.into_keys())
}
