//! The log-likelihood of the saturated model of any set of variables, on complete data.

use super::{Pair, Test};
use crate::data::counts::add_rows;
use crate::data::level_bits::{self, LevelBits};
use crate::data::mixed::{CellMoments, Variable};
use crate::data::{Cases, Codes, Factor, Moments, Shape, Table};
use crate::error::require_finite;
use crate::family::gaussian;
use crate::family::mixed::within_cells;
use crate::limits::MATRIX_ENTRIES;
use crate::linalg::{cross_products, select, Matrix};
use crate::runtime::pieces;
use crate::sets::VarSet;
use crate::{Error, Result, Runtime};

/// A clique with more cells than this is not considered.
const MOST_CELLS: f64 = 4e6;

pub struct Margins<'a> {
    cases: Cases<'a, Variable<'a>>,
    /// The same with a placeholder for each continuous variable.
    factors: Cases<'a, Factor<'a>>,
    /// For each variable that has few levels, when there are no weights.
    bits: Vec<Option<LevelBits>>,
    /// The number of levels that occur, which is 0 for a continuous variable.
    seen: Vec<f64>,
    /// The centred cross-products of the continuous variables, and the row of each.
    scatter: Matrix,
    places: Vec<usize>,
    /// Rows that stand for one case each have this weight, as when there are several completions.
    share: f64,
    /// The number of cases, and the rows behind them.
    pub total: f64,
    rows: usize,
}

#[derive(Default)]
pub struct Scratch {
    words: Vec<u64>,
    places: Vec<u32>,
    cells: Vec<f64>,
}

impl<'a> Margins<'a> {
    /// Rows with a positive weight must be complete. Each weight is multiplied by `share`.
    pub fn of(cases: Cases<'a, Variable<'a>>, share: f64, runtime: &Runtime) -> Result<Self> {
        let placeholder = Factor { codes: Codes::Narrow(&[]), levels: 0 };
        let columns =
            cases.columns.iter().map(|column| column.factor().unwrap_or(placeholder)).collect();
        let factors = Cases { columns, weights: cases.weights, rows: cases.rows };
        let pack = |factor: &Factor| {
            let mut bits = LevelBits::default();
            let suits = cases.weights.is_none() && (1..=8).contains(&factor.levels);
            suits.then(|| bits.pack(factor, 0..cases.rows)).map(|()| bits)
        };
        let bits = runtime.map(&factors.columns, cases.values(), |factor| Ok(pack(factor)))?;
        let continuous: VarSet =
            (0..cases.columns.len()).filter(|&v| cases.columns[v].factor().is_none()).collect();
        let mut places = vec![0; cases.columns.len()];
        continuous.iter().enumerate().for_each(|(place, &v)| places[v] = place);
        let counted =
            || (0..cases.rows).map(|row| cases.weight(row)).filter(|&weight| weight > 0.0);
        let (total, rows) = (share * counted().sum::<f64>(), counted().count());
        let scatter = scatter(&cases, &continuous, runtime)?;
        let mut margins =
            Self { cases, factors, bits, seen: Vec::new(), scatter, places, share, total, rows };
        margins.seen = runtime.map(0..margins.places.len(), margins.cases.values(), |v| {
            let mut scratch = Scratch::default();
            if margins.factors.columns[v].levels > 0 {
                margins.count(&[v], &mut scratch)?;
            }
            Ok(scratch.cells.iter().filter(|&&count| count > 0.0).count() as f64)
        })?;
        Ok(margins)
    }

    /// Normal data that are known by their moments alone.
    pub fn of_moments(moments: Moments) -> Self {
        let (size, total) = (moments.variables.len(), moments.weight());
        let sums = moments.products.view_range(1.., 0..1);
        let scatter = moments.products.view_range(1.., 1..) - sums * sums.transpose() / total;
        let factors = Cases { columns: Vec::new(), weights: None, rows: 0 };
        let cases = Cases { columns: Vec::new(), weights: None, rows: 0 };
        let (seen, places) = (vec![0.0; size], (0..size).collect());
        Self {
            cases,
            factors,
            bits: Vec::new(),
            seen,
            scatter,
            places,
            share: 1.0,
            total,
            rows: moments.rows,
        }
    }

    pub fn size(&self) -> usize {
        self.seen.len()
    }

    pub fn discrete(&self) -> Vec<bool> {
        self.seen.iter().map(|&levels| levels > 0.0).collect()
    }

    /// The cells of a set's discrete variables, and the number of its continuous ones.
    fn extent<'s>(&self, set: impl IntoIterator<Item = &'s usize>) -> (f64, f64) {
        set.into_iter().fold((1.0, 0.0), |(cells, continuous), &v| match self.seen[v] {
            0.0 => (cells, continuous + 1.0),
            levels => (cells * levels, continuous),
        })
    }

    /// The number of parameters of a set's saturated model.
    pub fn dimension(&self, set: &[usize]) -> f64 {
        let (cells, continuous) = self.extent(set);
        cells * (1.0 + continuous) - 1.0 + continuous * (continuous + 1.0) / 2.0
    }

    /// The parameters that an edge adds, when its ends have the common neighbours `given`.
    fn edge_df(&self, (a, b): Pair, given: &[usize]) -> f64 {
        let (cells, continuous) = self.extent(given);
        match (self.seen[a], self.seen[b]) {
            (0.0, 0.0) => 1.0,
            (0.0, levels) | (levels, 0.0) => (levels - 1.0) * cells,
            (first, second) => (first - 1.0) * (second - 1.0) * cells * (1.0 + continuous),
        }
    }

    /// By about what factor an edge's G² exceeds its χ² approximation: Williams's (1976) for a
    /// table with even margins, and Bartlett's for a regression.
    fn inflation(&self, (a, b): Pair, given: &[usize]) -> f64 {
        let (strata, _) = self.extent(given);
        let (cells, continuous) = self.extent(given.iter().chain([&a, &b]));
        let williams = match (self.seen[a], self.seen[b]) {
            (0.0, _) | (_, 0.0) => 1.0,
            (rows, columns) => 1.0 + strata * (rows + 1.0) * (columns + 1.0) / (6.0 * self.total),
        };
        let restrictions = if self.seen[a] + self.seen[b] == 0.0 { 1.0 } else { cells - strata };
        let spare = self.total - cells - continuous + restrictions / 2.0;
        williams * if continuous > 0.0 { self.total / spare.max(0.5) } else { 1.0 }
    }

    /// An edge's test, but for its statistic.
    pub fn blank_test(&self, pair: Pair, given: &[usize]) -> Test {
        Test {
            statistic: 0.0,
            df: self.edge_df(pair, given),
            inflation: self.inflation(pair, given),
        }
    }

    /// No G² of the pair, given discrete variables, is larger than this.
    pub fn most_statistic(&self, (a, b): Pair) -> f64 {
        match self.seen[a].min(self.seen[b]) {
            0.0 => f64::INFINITY,
            levels => 2.0 * self.total * levels.ln(),
        }
    }

    /// A rough count of the operations that a set's log-likelihood takes.
    pub fn work(&self, set: &[usize]) -> f64 {
        let (cells, continuous) = self.extent(set);
        let rows = if continuous as usize == set.len() { 0.0 } else { self.cases.rows as f64 };
        let is_packed = continuous == 0.0 && self.cases.weights.is_none();
        500.0
            + 20.0 * cells
            + rows * if is_packed { (cells / 64.0).min(3.0) } else { 3.0 * set.len() as f64 }
    }

    /// Up to terms that cancel in the test of any edge. NaN if there is no estimate, for want of
    /// rows, or if the table is too large.
    pub fn log_likelihood(
        &self,
        set: &[usize],
        scratch: &mut Scratch,
        runtime: &Runtime,
    ) -> Result<f64> {
        let continuous = self.extent(set).1 as usize;
        let levels = set
            .iter()
            .filter(|&&v| self.seen[v] > 0.0)
            .map(|&v| self.factors.columns[v].levels as f64);
        if set.is_empty() {
            return Ok(0.0);
        } else if levels.product::<f64>() > MOST_CELLS {
            return Ok(f64::NAN);
        } else if continuous == 0 {
            self.count(set, scratch)?;
            return Ok(self.of_counts(&scratch.cells));
        } else if continuous == set.len() {
            let places: Vec<usize> = set.iter().map(|&v| self.places[v]).collect();
            return self.of_scatter(set, select(&self.scatter, &places, &places), 1, runtime);
        }
        let moments = CellMoments::of(&self.cases, set, runtime)?;
        let normal = self
            .of_scatter(
                &moments.continuous,
                moments.within,
                moments.counts.positive_cells(),
                runtime,
            )
            .map_err(|error| within_cells(error, &moments.counts.shape.variables))?;
        Ok(normal + self.of_counts(&moments.counts.cells))
    }

    /// Counts a table into `scratch.cells`.
    fn count(&self, set: &[usize], scratch: &mut Scratch) -> Result<()> {
        let levels = set.iter().map(|&v| self.factors.columns[v].levels);
        scratch.cells.clear();
        scratch.cells.resize(levels.clone().product(), 0.0);
        let bits: Option<Vec<&LevelBits>> = set.iter().map(|&v| self.bits[v].as_ref()).collect();
        if let Some(bits) = bits.filter(|_| scratch.cells.len() <= level_bits::MOST_CELLS) {
            level_bits::count(&bits, &mut scratch.cells, &mut scratch.words);
            return Ok(());
        }
        let shape = Shape { variables: set.to_vec(), levels: levels.collect() };
        let mut table = Table::new(shape, std::mem::take(&mut scratch.cells))?;
        for rows in pieces(0..self.cases.rows, 8192) {
            add_rows(&self.factors, rows, &mut table, &mut scratch.places);
        }
        scratch.cells = table.cells;
        Ok(())
    }

    fn of_counts(&self, counts: &[f64]) -> f64 {
        let each = self.share / self.total;
        self.share * counts.iter().filter(|&&n| n > 0.0).map(|n| n * (n * each).ln()).sum::<f64>()
    }

    fn of_scatter(
        &self,
        variables: &[usize],
        within: Matrix,
        cells: usize,
        runtime: &Runtime,
    ) -> Result<f64> {
        if self.rows <= variables.len() + cells {
            return Ok(f64::NAN);
        }
        // Most calls are for one pair, which needs no factorization.
        if let [a, c, _, b] = within.as_slice()[..] {
            let unexplained = 1.0 - (c / a) * (c / b);
            if unexplained > 1e-6 {
                return Ok(-0.5 * self.total * (a.ln() + b.ln() + unexplained.ln()));
            }
        }
        match gaussian::factor(
            &Moments::centred(variables.to_vec(), self.rows, 1.0, within),
            variables,
            runtime,
        ) {
            Ok(factor) => Ok(-0.5 * self.total * factor.log_determinant()),
            // With few rows to spare, a perfect fit is an accident and not a fault of the data.
            Err(Error::Collinear { .. } | Error::Constant { .. })
                if self.rows < 4 * (variables.len() + cells) =>
            {
                Ok(f64::NAN)
            }
            Err(error) => Err(error),
        }
    }
}

fn scatter(cases: &Cases<Variable>, continuous: &[usize], runtime: &Runtime) -> Result<Matrix> {
    MATRIX_ENTRIES.check((continuous.len() as f64).powi(2), &[])?;
    let centred = |j: usize, column: &mut [f64]| {
        let values = cases.columns[continuous[j]].numeric().expect("the variable is continuous");
        let rows = || (0..cases.rows).filter(|&row| cases.weight(row) > 0.0);
        let first = rows().next().map_or(0.0, |row| values.value(row));
        let add = |(sum, total): (f64, f64), row: usize| {
            (sum + cases.weight(row) * (values.value(row) - first), total + cases.weight(row))
        };
        let (sum, total) = rows().fold((0.0, 0.0), add);
        rows().for_each(|row| {
            column[row] = cases.weight(row).sqrt() * (values.value(row) - first - sum / total)
        });
    };
    let scatter = cross_products(cases.rows, continuous.len(), centred, runtime)?;
    require_finite(continuous.iter().enumerate().map(|(j, &v)| (v, scatter[(j, j)])))?;
    Ok(scatter)
}
