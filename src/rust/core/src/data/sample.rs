//! Incomplete numeric data, reduced pattern by pattern.

use super::columns::or_zero;
use super::patterns::RowGroups;
use super::{Cases, Moments, Numeric, Patterns};
use crate::error::require_finite;
use crate::limits::MATRIX_ENTRIES;
use crate::linalg::Matrix;
use crate::runtime::chunks;
use crate::{block, memory, Block, Result, Runtime, VarSet};
use rustc_hash::FxHashMap;
use std::ops::Range;

const CHUNK_ROWS: usize = 4096;
const MOST_TASKS: usize = 16;

/// A pattern with many rows is held as its moments. The rows of the others stay where they
/// lie, since their moments would take more room than they do.
pub struct Sample<'a> {
    /// A typical value of each variable. Moments are taken about it, so an offset costs no digits.
    pub shift: Vec<f64>,
    pub patterns: Patterns,
    /// The moments of the pooled patterns, by pattern number.
    pub pooled: Vec<(usize, Moments)>,
    pub unpooled: RowGroups,
    pub cases: Cases<'a, Numeric<'a>>,
}

impl<'a> Sample<'a> {
    pub fn of(cases: Cases<'a, Numeric<'a>>, runtime: &Runtime) -> Result<Self> {
        Self::pooled_up_to(cases, usize::MAX, runtime)
    }

    /// Pools no pattern that observes more than `widest` variables.
    pub fn pooled_up_to(
        cases: Cases<'a, Numeric<'a>>,
        widest: usize,
        runtime: &Runtime,
    ) -> Result<Self> {
        let worthwhile =
            |rows: usize, observed: usize| observed <= widest && rows >= 8 * (observed + 2);
        let patterns = Patterns::of(&cases, runtime)?;
        let shift: Vec<f64> = cases.columns.iter().map(|c| typical_value(c, &cases)).collect();
        let (pooled, others): (Vec<usize>, Vec<usize>) =
            patterns.observing().partition(|&pattern| {
                worthwhile(patterns.rows[pattern], patterns.observed_count(pattern))
            });
        let unpooled = match others.is_empty() {
            true => RowGroups::default(),
            false => patterns.group_rows(0..cases.rows, membership(&others, patterns.count())),
        };
        let mut sample = Self { shift, patterns, pooled: Vec::new(), unpooled, cases };
        sample.pooled = pooled.iter().copied().zip(sample.pool(&pooled, runtime)?).collect();
        Ok(sample)
    }

    /// A sample known only by the moments of its patterns about `shift`.
    pub fn from_moments(shift: Vec<f64>, moments: Vec<Moments>) -> Self {
        let list = moments.iter().map(|m| (&m.variables[..], m.rows, m.weight()));
        let patterns = Patterns::listed(shift.len(), list);
        let observing = moments.into_iter().enumerate().filter(|(_, m)| !m.variables.is_empty());
        let cases = Cases { columns: Vec::new(), weights: None, rows: 0 };
        Self { shift, patterns, pooled: observing.collect(), unpooled: RowGroups::default(), cases }
    }

    /// The number of variables.
    pub fn size(&self) -> usize {
        self.shift.len()
    }

    /// The moments of each pattern, if it is pooled.
    pub fn pooled_by_pattern(&self) -> Vec<Option<&Moments>> {
        let mut pooled = vec![None; self.patterns.count()];
        self.pooled.iter().for_each(|(pattern, moments)| pooled[*pattern] = Some(moments));
        pooled
    }

    fn pool(&self, pooled: &[usize], runtime: &Runtime) -> Result<Vec<Moments>> {
        if pooled.is_empty() {
            return Ok(Vec::new());
        }
        let entries = matrix_entries(pooled.iter().map(|&p| self.patterns.observed_count(p)))?;
        // Each share of the rows has its own copy of the moments.
        let tasks = ((self.cases.values() / 16.0 / entries) as usize).clamp(2, MOST_TASKS);
        let shares = chunks(0..self.cases.rows, self.cases.rows.div_ceil(tasks).max(256));
        let work = self.cases.values() * (1.0 + self.size() as f64 / 8.0);
        let shares = runtime.map(shares, work, |rows| self.pool_rows(pooled, rows, runtime))?;
        let merge = |mut sums: Vec<Moments>, share: Vec<Moments>| {
            sums.iter_mut().zip(&share).for_each(|(sum, part)| sum.absorb(part));
            sums
        };
        Ok(shares.into_iter().reduce(merge).unwrap_or_default())
    }

    /// Sorts each chunk of rows by pattern while it is in cache, then takes one product a pattern.
    fn pool_rows(
        &self,
        pooled: &[usize],
        rows: Range<usize>,
        runtime: &Runtime,
    ) -> Result<Vec<Moments>> {
        let mut moments: Vec<Moments> =
            pooled.iter().map(|&pattern| Moments::zero(self.patterns.observed(pattern))).collect();
        let is_pooled = membership(pooled, self.patterns.count());
        let mut buffer: Vec<f64> = Vec::new();
        for chunk in chunks(rows, CHUNK_ROWS.max(64 * pooled.len()).max(self.patterns.count())) {
            runtime.check()?;
            let groups = self.patterns.group_rows(chunk, &is_pooled);
            for (sums, &pattern) in moments.iter_mut().zip(pooled) {
                sums.add_rows(&self.cases, &self.shift, groups.of(pattern), &mut buffer);
            }
        }
        Ok(moments)
    }

    /// The moments of each variable alone.
    pub fn marginals(&self, runtime: &Runtime) -> Result<Vec<Moments>> {
        let mut weights =
            vec![0.0; if self.unpooled.rows.is_empty() { 0 } else { self.cases.rows }];
        self.unpooled
            .rows
            .iter()
            .for_each(|&row| weights[row as usize] = self.cases.weight(row as usize));
        let marginals = runtime.map(0..self.size(), 4.0 * self.cases.values(), |v| {
            let (mut rows, mut sums) = (0, [0.0; 3]);
            for (row, &weight) in weights.iter().enumerate().filter(|(_, &weight)| weight > 0.0) {
                let x = self.cases.columns[v].value(row) - self.shift[v];
                let (weight, x) = (weight * f64::from(!x.is_nan()), or_zero(x));
                rows += usize::from(weight > 0.0);
                sums = [sums[0] + weight, sums[1] + weight * x, sums[2] + weight * x * x];
            }
            let products = Matrix::from_fn(2, 2, |i, j| sums[i + j]);
            let mut moments = Moments { variables: vec![v], rows, products };
            let pooled =
                self.pooled.iter().filter(|(pattern, _)| self.patterns.observes(*pattern, v));
            pooled.for_each(|(_, part)| moments.absorb(part));
            Ok(moments)
        })?;
        require_finite(marginals.iter().flat_map(Moments::squares)).map(|()| marginals)
    }

    /// The moments of each block's scope, over the rows that observe all of it.
    ///
    /// A block whose scope is another's parents takes over that block's sums, so that each row of
    /// a monotone pattern is read once.
    pub fn block_moments(&self, blocks: &[Block], runtime: &Runtime) -> Result<Vec<Moments>> {
        let scopes = block::scopes(blocks);
        let entries = matrix_entries(scopes.iter().map(Vec::len))?;
        let by_parents: FxHashMap<&VarSet, usize> =
            blocks.iter().enumerate().map(|(number, block)| (&block.parents, number)).collect();
        let child =
            |number: usize| by_parents.get(&scopes[number]).copied().filter(|&c| c > number);
        let work = entries * (self.unpooled.rows.len() + self.pooled.len()) as f64;
        let mut moments = runtime.map(0..blocks.len(), work, |number| {
            self.moments_unless(&scopes[number], child(number).map(|c| &scopes[c][..]), runtime)
        })?;
        for number in (0..blocks.len()).rev() {
            if let Some(child) = child(number) {
                let (earlier, later) = moments.split_at_mut(child);
                earlier[number].absorb(&later[0]);
            }
        }
        require_finite(moments.iter().flat_map(Moments::squares))?;
        Ok(moments)
    }

    /// The moments of `scope` over the rows that observe it, but do not observe all of `counted`.
    fn moments_unless(
        &self,
        scope: &[usize],
        counted: Option<&[usize]>,
        runtime: &Runtime,
    ) -> Result<Moments> {
        let patterns = &self.patterns;
        let (mask, counted) = (patterns.mask_of(scope), counted.map(|set| patterns.mask_of(set)));
        let belongs = |pattern: usize| {
            patterns.covers(pattern, &mask)
                && !counted.as_ref().is_some_and(|c| patterns.covers(pattern, c))
        };
        let mut moments = Moments::zero(scope.to_vec());
        for (_, part) in self.pooled.iter().filter(|(pattern, _)| belongs(*pattern)) {
            moments.absorb(part);
        }
        if self.unpooled.rows.is_empty() {
            return Ok(moments);
        }
        // Rows are taken in their own order, which the cache prefers to the patterns' order.
        let wanted: Vec<bool> =
            (0..patterns.count()).map(|p| belongs(p) && !self.unpooled.of(p).is_empty()).collect();
        let (mut rows, mut buffer): (Vec<u32>, Vec<f64>) = (Vec::new(), Vec::new());
        for chunk in chunks(0..self.cases.rows, CHUNK_ROWS) {
            runtime.check()?;
            rows.clear();
            let kept = chunk.filter(|&row| wanted[patterns.of_row[row] as usize]);
            rows.extend(kept.map(|row| row as u32));
            moments.add_rows(&self.cases, &self.shift, &rows, &mut buffer);
        }
        Ok(moments)
    }
}

/// The size of the moments of sets of these sizes, unless it is too great.
fn matrix_entries(sizes: impl Iterator<Item = usize>) -> Result<f64> {
    let entries: f64 = sizes.map(|size| (size as f64 + 1.0).powi(2)).sum();
    MATRIX_ENTRIES.check(entries, &[])?;
    memory::afford::<f64>(2 * entries as usize)?;
    Ok(entries)
}

fn membership(members: &[usize], count: usize) -> impl Fn(usize) -> bool {
    let mut marks = vec![false; count];
    members.iter().for_each(|&member| marks[member] = true);
    move |item| marks[item]
}

/// The median of a few values from all along the column. Being one of the values, it shifts a
/// constant column to exactly 0.
fn typical_value(column: &Numeric, cases: &Cases<Numeric>) -> f64 {
    let usable =
        |row: usize| Some(column.value(row)).filter(|x| x.is_finite() && cases.weight(row) > 0.0);
    let stretches = chunks(0..cases.rows, cases.rows.div_ceil(15));
    let mut values: Vec<f64> = stretches.filter_map(|mut rows| rows.find_map(usable)).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
