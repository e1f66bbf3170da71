//! What the search needs of categorical data.

use super::{saturated_log_likelihood, Effort, Fitter};
use crate::data::counts::{add_rows, Scratch};
use crate::data::level_bits::{self, LevelBits};
use crate::data::{Cases, Codes, Counts, Factor, Levels, Patterns, Shape, Table};
use crate::network::completion::complete_rows;
use crate::network::Network;
use crate::random::Seed;
use crate::runtime::chunks;
use crate::search::structural_em::{Fitted, StructuralEm, Visitor};
use crate::search::{Score, SearchResult, Settings};
use crate::structure::{GeneratingClass, Pair, Structure};
use crate::{Result, Runtime, VarSet};

/// A clique with more cells than this is not considered.
const MOST_CELLS: f64 = 4e6;
/// Incomplete rows are completed as often as fits in this many values, within these bounds.
const COMPLETED_VALUES: f64 = 4e6;
const COPIES: (f64, f64) = (2.0, 64.0);

pub struct CountScore<'a> {
    cases: Cases<'a, Factor<'a>>,
    /// For each variable that has few levels, when there are no weights.
    bits: Vec<Option<LevelBits>>,
    levels: Levels,
    /// What each weight is multiplied by, as when there are several completions of each row.
    share: f64,
    weight: f64,
}

impl<'a> CountScore<'a> {
    /// Rows with a positive weight must be complete. A column with no levels stands for a
    /// continuous variable.
    pub fn new(cases: Cases<'a, Factor<'a>>, share: f64, runtime: &Runtime) -> Result<Self> {
        let pack = |factor: &Factor| {
            let mut bits = LevelBits::default();
            let suits = cases.weights.is_none() && (1..=8).contains(&factor.levels);
            Ok(suits.then(|| bits.pack(factor, 0..cases.rows)).map(|()| bits))
        };
        let (bits, weight) = (runtime.map(&cases.columns, cases.values(), pack)?, cases.totals().0);
        let mut score = Self { cases, bits, levels: Levels(Vec::new()), share, weight };
        score.levels.0 = runtime.map(0..score.bits.len(), score.cases.values(), |v| {
            let mut scratch = Scratch::default();
            if score.cases.columns[v].levels > 0 {
                score.count(&[v], &mut scratch)?;
            }
            Ok(scratch.cells.iter().filter(|&&count| count > 0.0).count() as f64)
        })?;
        Ok(score)
    }

    pub fn is_too_large(&self, set: &[usize]) -> bool {
        set.iter().map(|&v| self.cases.columns[v].levels.max(1) as f64).product::<f64>()
            > MOST_CELLS
    }

    pub fn of_counts(&self, counts: &[f64]) -> f64 {
        self.share * saturated_log_likelihood(counts, self.weight)
    }

    /// Counts a table into `scratch.cells`.
    fn count(&self, set: &[usize], scratch: &mut Scratch) -> Result<()> {
        let levels = set.iter().map(|&v| self.cases.columns[v].levels);
        scratch.cells.clear();
        scratch.cells.resize(levels.clone().product(), 0.0);
        let bits: Option<Vec<&LevelBits>> = set.iter().map(|&v| self.bits[v].as_ref()).collect();
        if let Some(bits) = bits.filter(|_| scratch.cells.len() <= level_bits::MOST_CELLS) {
            level_bits::count(&bits, &mut scratch.cells, &mut scratch.words);
            return Ok(());
        }
        let shape = Shape { variables: set.to_vec(), levels: levels.collect() };
        let mut table = Table::new(shape, std::mem::take(&mut scratch.cells))?;
        for rows in chunks(0..self.cases.rows, 8192) {
            add_rows(&self.cases, rows, &mut table, &mut scratch.places);
        }
        scratch.cells = table.cells;
        Ok(())
    }
}

impl Score for CountScore<'_> {
    fn levels(&self) -> &Levels {
        &self.levels
    }

    fn cases(&self) -> f64 {
        self.share * self.weight
    }

    fn of_set(&self, set: &[usize], scratch: &mut Scratch, _: &Runtime) -> Result<f64> {
        if set.is_empty() || self.is_too_large(set) {
            return Ok(if set.is_empty() { 0.0 } else { f64::NAN });
        }
        self.count(set, scratch).map(|()| self.of_counts(&scratch.cells))
    }

    fn work(&self, set: &[usize]) -> f64 {
        let (cells, continuous) = self.levels.extent(set);
        let is_packed = continuous == 0.0 && self.cases.weights.is_none();
        let each_row = if is_packed { (cells / 64.0).min(3.0) } else { 3.0 * set.len() as f64 };
        500.0 + 20.0 * cells + self.cases.rows as f64 * each_row
    }

    /// The correction of Williams (1976), for a table with even margins.
    fn inflation(&self, (a, b): Pair, given: &[usize]) -> f64 {
        let (strata, _) = self.levels.extent(given);
        match (self.levels.0[a], self.levels.0[b]) {
            (0.0, _) | (_, 0.0) => 1.0,
            (rows, columns) => 1.0 + strata * (rows + 1.0) * (columns + 1.0) / (6.0 * self.cases()),
        }
    }

    fn most_statistic(&self, (a, b): Pair) -> f64 {
        match self.levels.0[a].min(self.levels.0[b]) {
            0.0 => f64::INFINITY,
            levels => 2.0 * self.cases() * levels.ln(),
        }
    }
}

/// The search with incomplete rows. Expected counts come from a fixed set of draws for each.
pub fn structural_em(
    cases: Cases<Factor>,
    patterns: &Patterns,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<SearchResult> {
    let copies = (COMPLETED_VALUES / cases.values()).clamp(COPIES.0, COPIES.1).floor();
    let observed = |row: usize| patterns.observed_count(patterns.of_row[row] as usize);
    // Without weights every row is repeated alike, so that bit sets can count them.
    let repeats = |row: usize| match (observed(row), cases.weights) {
        (0, _) => 0.0,
        (_, None) => copies,
        (all, _) if all == patterns.size => 1.0,
        _ => (copies * cases.weight(row))
            .ceil()
            .clamp(1.0, (COMPLETED_VALUES / cases.values()).max(copies).floor()),
    };
    let rows: Vec<usize> =
        (0..cases.rows).flat_map(|row| std::iter::repeat_n(row, repeats(row) as usize)).collect();
    let weights: Option<Vec<f64>> =
        cases.weights.map(|all| rows.iter().map(|&row| all[row] / repeats(row)).collect());
    let counts = Counts::Cases(cases.clone());
    let fitter = Fitter { effort: Effort::Once(1e-4), ..Fitter::new(&counts, runtime) };
    let fit = |cliques: &[VarSet]| {
        let class = GeneratingClass { size: patterns.size, generators: cliques.to_vec() };
        let fit = fitter.fit(&Structure::Graph(class))?.fit;
        let state = Network::new(&fit.blocks, fit.estimates, &counts.levels(), runtime)?;
        Ok(Fitted { log_likelihood: fit.log_likelihood, dimension: fit.dimension, state })
    };
    let complete = |network: &Network, visit: Visitor| {
        let codes = complete_rows(network, &cases, &rows, Seed(1997), runtime)?;
        let column =
            |v: usize| Factor { codes: Codes::Wide(&codes[v]), levels: cases.columns[v].levels };
        let completed = Cases::new((0..patterns.size).map(column).collect(), weights.as_deref())?;
        let share = if weights.is_some() { 1.0 } else { copies.recip() };
        visit(&CountScore::new(completed, share, runtime)?)
    };
    StructuralEm { settings, patterns, fit: &fit, complete: &complete, runtime }.run()
}
