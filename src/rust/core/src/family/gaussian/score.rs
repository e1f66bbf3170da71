//! What the search needs of normal data.

use super::e_step::expect;
use super::incomplete_rows::IncompleteRows;
use super::least_squares::factor;
use super::refinement::{has_tiny_pivot, Refining};
use super::root::Root;
use super::{fit_gaussian, GaussianFit, Model, Normal, Specification};
use crate::data::counts::Scratch;
use crate::data::{Cases, Levels, Moments, Numeric, Sample};
use crate::error::require_finite;
use crate::fit::em::Control;
use crate::limits::MATRIX_ENTRIES;
use crate::linalg::{cross_products, select, Matrix};
use crate::search::structural_em::{Fitted, StructuralEm, Visitor};
use crate::search::{Score, SearchResult, Settings};
use crate::structure::{GeneratingClass, Pair, Structure};
use crate::{Block, Error, Result, Runtime, VarSet};

pub struct ScatterScore<'a> {
    levels: Levels,
    /// The centred cross-products of the continuous variables, and the row of each.
    scatter: Matrix,
    places: Vec<usize>,
    /// The number of cases, and the rows behind them.
    total: f64,
    rows: usize,
    /// The rows themselves, if they are complete and all of them continuous.
    cases: Option<Cases<'a, Numeric<'a>>>,
}

impl<'a> ScatterScore<'a> {
    /// `cases` are the columns of the variables that have no `levels`. Rows with a positive weight
    /// must be complete.
    pub fn new(cases: &Cases<'a, Numeric<'a>>, levels: Levels, runtime: &Runtime) -> Result<Self> {
        MATRIX_ENTRIES.check((cases.columns.len() as f64).powi(2), &[])?;
        let (total, rows) = cases.totals();
        let centred = |j: usize, column: &mut [f64]| {
            let rows = || (0..cases.rows).filter(|&row| cases.weight(row) > 0.0);
            let first = rows().next().map_or(0.0, |row| cases.columns[j].value(row));
            let value = |row: usize| cases.columns[j].value(row) - first;
            let mean = rows().map(|row| cases.weight(row) * value(row)).sum::<f64>() / total;
            rows().for_each(|row| column[row] = cases.weight(row).sqrt() * (value(row) - mean));
        };
        let scatter = cross_products(cases.rows, cases.columns.len(), centred, runtime)?;
        let mut places = vec![0; levels.0.len()];
        let continuous = || (0..levels.0.len()).filter(|&v| levels.0[v] == 0.0).enumerate();
        continuous().for_each(|(place, v)| places[v] = place);
        require_finite(continuous().map(|(j, v)| (v, scatter[(j, j)])))?;
        let cases = (cases.columns.len() == places.len())
            .then(|| Cases { columns: cases.columns.clone(), ..*cases });
        Ok(Self { levels, scatter, places, total, rows, cases })
    }

    fn of_moments(moments: &Moments) -> Self {
        let (places, scatter) = (moments.variables.clone(), moments.scatter());
        let levels = Levels::continuous(places.len());
        Self { levels, scatter, places, total: moments.weight(), rows: moments.rows, cases: None }
    }

    /// From the cross-products of `variables` within some `cells`.
    pub fn of_scatter(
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
        let moments = Moments::centred(variables.to_vec(), self.rows, 1.0, within);
        let rough = factor(&moments, variables, runtime);
        let refined = match &self.cases {
            Some(cases) if rough.as_ref().map_or_else(Error::is_no_mle, has_tiny_pivot) => {
                refined_log_determinant(cases, variables, runtime)?
            }
            _ => None,
        };
        match refined.map_or(rough.map(|factor| factor.log_determinant()), Ok) {
            Ok(log_determinant) => Ok(-0.5 * self.total * log_determinant),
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

/// That of the scatter of `variables`, from their rows, or `None` if they are collinear.
fn refined_log_determinant(
    cases: &Cases<Numeric>,
    variables: &[usize],
    runtime: &Runtime,
) -> Result<Option<f64>> {
    let columns = variables.iter().map(|&v| cases.columns[v]).collect();
    let sample = Sample::of(Cases { columns, ..*cases }, runtime)?;
    let all = [Block::new((0..variables.len()).collect(), Vec::new())];
    let moments = sample.block_moments(&all, runtime)?.remove(0);
    match Refining::new(&sample).factor(&moments, &moments.variables, runtime) {
        Err(error) if error.is_no_mle() => Ok(None),
        factor => Ok(Some(factor?.log_determinant() - moments.weight().ln())),
    }
}

impl Score for ScatterScore<'_> {
    fn levels(&self) -> &Levels {
        &self.levels
    }

    fn cases(&self) -> f64 {
        self.total
    }

    fn of_set(&self, set: &[usize], _: &mut Scratch, runtime: &Runtime) -> Result<f64> {
        if set.is_empty() {
            return Ok(0.0);
        }
        let places: Vec<usize> = set.iter().map(|&v| self.places[v]).collect();
        self.of_scatter(set, select(&self.scatter, &places, &places), 1, runtime)
    }

    fn work(&self, _: &[usize]) -> f64 {
        500.0
    }

    /// The correction of Bartlett (1937), for a regression within any discrete variables' cells.
    fn inflation(&self, (a, b): Pair, given: &[usize]) -> f64 {
        let (strata, _) = self.levels.extent(given);
        let (cells, continuous) = self.levels.extent(given.iter().chain([&a, &b]));
        let restrictions =
            if self.levels.0[a] + self.levels.0[b] == 0.0 { 1.0 } else { cells - strata };
        let spare = self.total - cells - continuous + restrictions / 2.0;
        if continuous > 0.0 {
            self.total / spare.max(0.5)
        } else {
            1.0
        }
    }
}

/// The search with incomplete rows, which are completed by their expected moments.
pub fn structural_em(
    cases: Cases<Numeric>,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<SearchResult> {
    let sample = Sample::of(cases, runtime)?;
    let all = [Block::new((0..sample.size()).collect(), Vec::new())];
    let rows = IncompleteRows::to_all(&all, &sample, runtime)?;
    let fit = |cliques: &[VarSet]| {
        let graph =
            Structure::Graph(GeneratingClass { size: sample.size(), generators: cliques.to_vec() });
        let mut model = Model::new(Specification::Given(graph), 0, 0.0, &sample, runtime)?;
        model.control = Control { tolerance: 1e-4, most_steps: 500, ..Control::default() };
        let GaussianFit { fit, normal, .. } = fit_gaussian(&model, &sample, None, runtime)?;
        Ok(Fitted { log_likelihood: fit.log_likelihood, dimension: fit.dimension, state: normal })
    };
    let complete = |normal: &Normal, visit: Visitor| {
        let root = Root::of(normal, &all, &sample.shift, runtime)?;
        visit(&ScatterScore::of_moments(&expect(&all, &rows, &root, runtime)?.0[0]))
    };
    StructuralEm { settings, patterns: &sample.patterns, fit: &fit, complete: &complete, runtime }
        .run()
}
