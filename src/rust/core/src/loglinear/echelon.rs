//! Sparse Gaussian elimination, a row at a time, for the rank and null space of a design.

use crate::random::{Seed, Stream};
use rand::Rng;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Designs have entries 0 and ±1, so anything smaller is rounding.
pub const NEGLIGIBLE: f64 = 1e-9;

/// The columns and values of a row's entries that are not 0.
pub type SparseRow = Vec<(usize, f64)>;

struct Pivot {
    column: usize,
    /// The other entries and the right side, divided by the pivot.
    rest: SparseRow,
    target: f64,
}

pub struct Echelon {
    /// The pivot is the entry of highest priority among those at least `threshold` times the
    /// largest.
    priorities: Vec<usize>,
    threshold: f64,
    pivots: Vec<Pivot>,
    pivot_of: Vec<Option<usize>>,
    entries: usize,
    dense: Vec<f64>,
    /// A random null vector of the rows up to some point. A row orthogonal to it lies in their
    /// span, and most rows of a design are dismissed by this alone.
    probe: Vec<f64>,
    wasted_work: usize,
    stream: Stream,
}

impl Echelon {
    pub fn new(priorities: Vec<usize>, threshold: f64) -> Self {
        let columns = priorities.len();
        let mut echelon = Self {
            priorities,
            threshold,
            pivots: Vec::new(),
            pivot_of: vec![None; columns],
            entries: 0,
            dense: vec![0.0; columns],
            probe: Vec::new(),
            wasted_work: 0,
            stream: Seed(1).stream(0),
        };
        echelon.refresh();
        echelon
    }

    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    pub fn entries(&self) -> usize {
        self.entries
    }

    pub fn is_pivot(&self, column: usize) -> bool {
        self.pivot_of[column].is_some()
    }

    /// Makes [`Self::spans`] aware of every row so far.
    pub fn refresh(&mut self) {
        let free = (0..self.dense.len()).map(|_| self.stream.random_range(1.0..2.0)).collect();
        self.probe = self.substitute(free, 0.0);
        self.wasted_work = 0;
    }

    /// Whether `row` lies in the span of the rows that were known at the last refresh.
    pub fn spans(&self, row: &[(usize, f64)]) -> bool {
        let terms = row.iter().map(|&(column, value)| value * self.probe[column]);
        let (sum, size) = terms.fold((0.0, 1.0), |(sum, size), x| (sum + x, size + x.abs()));
        sum.abs() <= 1e-11 * size
    }

    /// Adds the equation `row` · x = `target`, unless its left side follows from earlier ones.
    pub fn add(&mut self, row: &[(usize, f64)], target: f64) {
        if self.spans(row) {
            return;
        }
        let (mut rest, target, work) = self.reduce(row, target);
        let largest = rest.iter().fold(0.0, |largest: f64, entry| largest.max(entry.1.abs()));
        let sound = (0..rest.len()).filter(|&i| rest[i].1.abs() >= self.threshold * largest);
        let Some(chosen) = sound.max_by_key(|&i| (self.priorities[rest[i].0], rest[i].0)) else {
            self.wasted_work += work;
            if self.wasted_work > self.entries + self.dense.len() {
                self.refresh();
            }
            return;
        };
        let (column, pivot) = rest.swap_remove(chosen);
        rest.iter_mut().for_each(|entry| entry.1 /= pivot);
        self.entries += rest.len() + 1;
        self.pivot_of[column] = Some(self.pivots.len());
        self.pivots.push(Pivot { column, rest, target: target / pivot });
    }

    /// A pivot's row holds later pivots only, so they are eliminated in order of age.
    fn reduce(&mut self, row: &[(usize, f64)], mut target: f64) -> (SparseRow, f64, usize) {
        let Self { dense, pivots, pivot_of, .. } = self;
        let (mut touched, mut queue, mut work) = (Vec::new(), BinaryHeap::new(), 0);
        let (mut entries, mut multiple) = (row, 1.0);
        loop {
            work += entries.len() + 8;
            for &(column, value) in entries {
                if dense[column] == 0.0 {
                    match pivot_of[column] {
                        Some(age) => queue.push(Reverse(age)),
                        None => touched.push(column),
                    }
                }
                dense[column] += multiple * value;
            }
            let mut next = std::iter::from_fn(|| queue.pop())
                .map(|Reverse(age)| (age, std::mem::take(&mut dense[pivots[age].column])));
            let Some((age, value)) = next.find(|(_, value)| value.abs() > NEGLIGIBLE) else {
                break;
            };
            (entries, multiple) = (&pivots[age].rest, -value);
            target -= value * pivots[age].target;
        }
        let left = touched.into_iter().map(|column| (column, std::mem::take(&mut dense[column])));
        (left.filter(|entry| entry.1.abs() > NEGLIGIBLE).collect(), target, work)
    }

    /// The solution whose free entries are 0.
    pub fn solution(&self) -> Vec<f64> {
        self.substitute(vec![0.0; self.dense.len()], 1.0)
    }

    /// The null vector with a 1 in the free `column`, and 0 in the other free ones.
    pub fn null_vector(&self, column: usize) -> SparseRow {
        let mut free = vec![0.0; self.dense.len()];
        free[column] = 1.0;
        let entries = self.substitute(free, 0.0).into_iter().enumerate();
        entries.filter(|entry| entry.1.abs() > NEGLIGIBLE).collect()
    }

    fn substitute(&self, mut x: Vec<f64>, right_side: f64) -> Vec<f64> {
        for pivot in self.pivots.iter().rev() {
            x[pivot.column] = right_side * pivot.target - dot(&pivot.rest, &x);
        }
        x
    }
}

pub fn dot(row: &[(usize, f64)], x: &[f64]) -> f64 {
    row.iter().map(|&(column, value)| value * x[column]).sum()
}
