//! Incomplete rows, laid out for completion.
//!
//! A row is completed only up to its closure: the least union of blocks, with their parents, that
//! holds what it observes. A pooled pattern is replaced by the few rows of a square root of its
//! moments, so its cost does not depend on how many rows it had.

use crate::data::columns::or_zero;
use crate::data::interner::Interner;
use crate::data::moments::places;
use crate::data::{Moments, Patterns, Sample};
use crate::limits::MATRIX_ENTRIES;
use crate::linalg::add_row_products;
use crate::linalg::lanes::padded;
use crate::{memory, sets, Block, Result, Runtime, VarSet};
use std::ops::Range;

const MOST_TASKS: f64 = 16.0;

pub struct IncompleteRows {
    pub batches: Vec<Batch>,
    /// The moments of each block's scope, with 0 in place of each value that is to be filled.
    pub known: Vec<Moments>,
    /// A rough count of the operations of one completion.
    pub work: f64,
}

/// Patterns with one closure, which one task completes.
pub struct Batch {
    pub closure: VarSet,
    /// The blocks that make up the closure.
    pub blocks: Vec<usize>,
    /// Padded rows √w (1, x − shift) over the closure, with 0 where they are missing.
    values: Vec<f64>,
    missing: Vec<usize>,
    spans: Vec<(Range<usize>, Range<usize>, f64)>,
}

/// One pattern of a batch.
pub struct Pattern<'a> {
    /// The places in a row that are to be filled.
    pub missing: &'a [usize],
    pub rows: std::slice::ChunksExact<'a, f64>,
    pub weight: f64,
}

impl Batch {
    pub fn stride(&self) -> usize {
        padded(self.closure.len() + 1)
    }

    /// The missing places of the patterns that follow one.
    pub fn missing_after(&self, number: usize) -> impl Iterator<Item = &[usize]> {
        self.spans[number + 1..].iter().map(|(missing, ..)| &self.missing[missing.clone()])
    }

    pub fn patterns(&self) -> impl Iterator<Item = Pattern<'_>> {
        self.spans.iter().map(|(missing, values, weight)| Pattern {
            missing: &self.missing[missing.clone()],
            rows: self.values[values.clone()].chunks_exact(self.stride()),
            weight: *weight,
        })
    }
}

/// The patterns that observe anything, grouped by closure.
fn by_closure(blocks: &[Block], patterns: &Patterns) -> Vec<(VarSet, Vec<usize>)> {
    let masks = |b: &Block| (patterns.mask_of(&b.variables), patterns.mask_of(&b.scope()));
    let masks: Vec<(Vec<u64>, Vec<u64>)> = blocks.iter().rev().map(masks).collect();
    let mut mask = patterns.mask_of(&[]);
    let (mut interner, mut groups) = (Interner::new(mask.len()), Vec::new());
    for pattern in patterns.observing() {
        mask.copy_from_slice(patterns.mask(pattern));
        for (own, scope) in &masks {
            if own.iter().zip(&mask).any(|(own, seen)| own & seen != 0) {
                mask.iter_mut().zip(scope).for_each(|(seen, scope)| *seen |= scope);
            }
        }
        let group = interner.number(&mask);
        if group == groups.len() {
            let closure = (0..patterns.size).filter(|v| mask[v / 64] >> (v % 64) & 1 == 1);
            groups.push((closure.collect(), Vec::new()));
        }
        groups[group].1.push(pattern);
    }
    groups
}

impl IncompleteRows {
    /// Each row is to be completed up to its closure. `None` if that leaves nothing to complete.
    pub fn find(blocks: &[Block], sample: &Sample, runtime: &Runtime) -> Result<Option<Self>> {
        if sample.patterns.factor_over(blocks) {
            return Ok(None);
        }
        let groups = by_closure(blocks, &sample.patterns);
        // Each closure has a matrix of its own, so very many cost more than they save.
        if groups.len() > blocks.len() + 32 {
            return Self::to_all(blocks, sample, runtime).map(Some);
        }
        Self::new(blocks, sample, groups, runtime).map(Some)
    }

    /// Each row is to be completed in full.
    pub fn to_all(blocks: &[Block], sample: &Sample, runtime: &Runtime) -> Result<Self> {
        let all = [Block::new((0..sample.size()).collect(), Vec::new())];
        Self::new(blocks, sample, by_closure(&all, &sample.patterns), runtime)
    }

    fn new(
        blocks: &[Block],
        sample: &Sample,
        groups: Vec<(VarSet, Vec<usize>)>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let entries = |side: usize| (side as f64 + 1.0).powi(2);
        let room = groups.iter().map(|(closure, _)| entries(closure.len()));
        let room: f64 = room.chain(blocks.iter().map(|block| entries(block.order().len()))).sum();
        MATRIX_ENTRIES.check(room, &[])?;
        let unpooled = sample.unpooled.rows.len() * padded(sample.size() + 1);
        memory::afford::<f64>(3 * room as usize + unpooled)?;
        let pooled = sample.pooled_by_pattern();
        let (tasks, work) = divide(sample, groups);
        let built = runtime.map(tasks, work, |(closure, patterns)| {
            Ok(build(blocks, sample, &pooled, closure, &patterns))
        })?;
        let mut known: Vec<Moments> =
            blocks.iter().map(|block| Moments::zero(block.scope())).collect();
        for (batch, moments) in &built {
            batch.blocks.iter().for_each(|&number| known[number].absorb(moments));
        }
        let batches =
            built.into_iter().map(|(batch, _)| batch).filter(|batch| !batch.spans.is_empty());
        Ok(Self { batches: batches.collect(), known, work })
    }
}

/// Cuts the groups into tasks of about equal work, and returns them with the work in all.
fn divide(sample: &Sample, groups: Vec<(VarSet, Vec<usize>)>) -> (Vec<(VarSet, Vec<usize>)>, f64) {
    let cost = |closure: &VarSet, pattern: usize| {
        let missing = (closure.len() - sample.patterns.observed_count(pattern)) as f64;
        let rows = match sample.unpooled.of(pattern).len() {
            0 => closure.len() + 1,
            rows => rows,
        };
        100.0 + missing.powi(3) + rows as f64 * (2.0 * missing + 1.0) * closure.len() as f64
    };
    let costs =
        groups.iter().flat_map(|(closure, patterns)| patterns.iter().map(|&p| cost(closure, p)));
    let work: f64 = costs.sum();
    let mut tasks: Vec<(VarSet, Vec<usize>)> = Vec::new();
    for (closure, mut patterns) in groups {
        // Patterns of one size in a run keep the loops' branches predictable.
        patterns.sort_by_cached_key(|&pattern| sample.patterns.observed_count(pattern));
        let enough = (work / MOST_TASKS).max(1e5).max(4.0 * (closure.len() as f64).powi(3));
        let mut load = f64::INFINITY;
        for pattern in patterns {
            if load >= enough {
                tasks.push((closure.clone(), Vec::new()));
                load = 0.0;
            }
            load += cost(&closure, pattern);
            tasks.last_mut().expect("a task was begun").1.push(pattern);
        }
    }
    (tasks, work)
}

/// A batch, and the moments of its rows as they stand.
fn build(
    blocks: &[Block],
    sample: &Sample,
    pooled: &[Option<&Moments>],
    closure: VarSet,
    patterns: &[usize],
) -> (Batch, Moments) {
    let inside = |&number: &usize| sets::contains(&closure, blocks[number].variables[0]);
    let blocks = (0..blocks.len()).filter(inside).collect();
    let mut known = Moments::zero(closure.clone());
    let mut batch =
        Batch { closure, blocks, values: Vec::new(), missing: Vec::new(), spans: Vec::new() };
    let stride = batch.stride();
    let mut place_of = vec![None; sample.size()];
    batch.closure.iter().zip(1..).for_each(|(&v, place)| place_of[v] = Some(place));
    for &pattern in patterns {
        let (first_missing, first_value) = (batch.missing.len(), batch.values.len());
        batch.missing.extend(sample.patterns.missing(pattern).filter_map(|v| place_of[v]));
        match pooled[pattern] {
            Some(moments) => push_root(moments, &mut batch),
            None => push_rows(sample, sample.unpooled.of(pattern), &mut batch),
        }
        known.rows += sample.patterns.rows[pattern];
        if batch.missing.len() > first_missing {
            let (missing, values) =
                (first_missing..batch.missing.len(), first_value..batch.values.len());
            batch.spans.push((missing, values, sample.patterns.weights[pattern]));
        }
    }
    add_row_products(&batch.values, stride, &mut known.products);
    (batch, known)
}

fn push_rows(sample: &Sample, rows: &[u32], batch: &mut Batch) {
    for row in rows.iter().map(|&row| row as usize) {
        let (root, end) = (sample.cases.weight(row).sqrt(), batch.values.len() + batch.stride());
        let value =
            |&v: &usize| root * or_zero(sample.cases.columns[v].value(row) - sample.shift[v]);
        batch.values.push(root);
        batch.values.extend(batch.closure.iter().map(value));
        batch.values.resize(end, 0.0);
    }
}

fn push_root(moments: &Moments, batch: &mut Batch) {
    let (root, places) = (moments.root(), places(&moments.variables, &batch.closure));
    for row in (0..places.len()).filter(|&k| root[(k, k)] > 0.0).map(|k| root.column(k)) {
        let start = batch.values.len();
        batch.values.resize(start + batch.stride(), 0.0);
        places.iter().zip(&row).for_each(|(&place, &entry)| batch.values[start + place] = entry);
    }
}
