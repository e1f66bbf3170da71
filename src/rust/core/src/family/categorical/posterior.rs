//! The posterior of a table's probabilities, by the Bayesian bootstrap (Rubin 1981): a draw is the
//! model refitted with random weights. These are positive, so no row becomes impossible.
//!
//! That alone would hold every empty cell at 0. So the empty cells of the model's margins get
//! Jeffreys's prior, as imaginary rows that observe only that margin.

use super::{Effort, Fitter};
use crate::data::{Cases, Codes, Counts, Factor, Shape, Table};
use crate::infer::impute::Posterior;
use crate::network::completion::complete_rows;
use crate::network::{CliqueTree, Network};
use crate::random::{Seed, Stream};
use crate::structure::Structure;
use crate::{memory, Result, Runtime, VarSet};
use rand::seq::IndexedRandom;
use rand::Rng;
use rand_distr::Gamma;

/// Far below the posterior's own spread.
const EFFORT: Effort = Effort::Once(1e-5);
const JEFFREYS: f64 = 0.5;
/// A draw takes at least this many empty cells, and beyond that one for this many cases, so that
/// the prior cannot swamp a sparse table.
const FEWEST_CELLS: f64 = 4.0;
const CASES_PER_CELL: f64 = 25.0;

pub struct BayesianBootstrap<'a> {
    structure: Structure,
    allowed: Vec<Table>,
    cases: Cases<'a, Factor<'a>>,
    rows: Vec<usize>,
    /// The shapes of the margins, and the margin and number of each cell that gets the prior.
    shapes: Vec<Shape>,
    empty_cells: Vec<(usize, usize)>,
}

impl<'a> BayesianBootstrap<'a> {
    /// Each of `allowed` is 0 at cells that are impossible. `rows` are those to complete, and one
    /// may be asked for many times.
    pub fn new(
        structure: Structure,
        allowed: Vec<Table>,
        cases: Cases<'a, Factor<'a>>,
        rows: Vec<usize>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (counts, mut scopes) = (Counts::Cases(cases.clone()), structure.class().generators);
        let (levels, total) = (counts.levels(), cases.totals().0);
        let singles: Vec<VarSet> = (0..levels.len()).map(|v| vec![v]).collect();
        let singles = counts.margins(&singles, runtime)?;
        let is_incomplete = |v: usize| singles[v].total() < total * (1.0 - 1e-12);
        // An unused level is mostly left over from a subset, unless nothing else could be drawn.
        let usable = |(v, own): (usize, &Table)| match own.positive_cells() {
            1 if is_incomplete(v) => (0..levels[v]).collect(),
            _ => own.occupied(),
        };
        let usable: Vec<VarSet> = singles.iter().enumerate().map(usable).collect();
        let bound = allowed.iter().map(|table| table.shape.variables.clone());
        let tree =
            CliqueTree::covering(scopes.iter().cloned().chain(bound).collect(), &levels, runtime)?;
        scopes.retain(|scope| scope.iter().any(|&v| is_incomplete(v)));
        let possible = tree.margins(&tree.possible_cells(&allowed, &usable)?, &scopes, runtime)?;
        let mut empty_cells = Vec::new();
        for (number, margin) in counts.margins(&scopes, runtime)?.iter().enumerate() {
            memory::afford::<(usize, usize)>(empty_cells.len() + margin.cells.len())?;
            let empty =
                possible[number].occupied().into_iter().filter(|&cell| margin.cells[cell] == 0.0);
            empty_cells.extend(empty.map(|cell| (number, cell)));
        }
        let shapes = possible.into_iter().map(|table| table.shape).collect();
        Ok(Self { structure, allowed, cases, rows, shapes, empty_cells })
    }

    /// The codes of the data, followed by a row in each of `cells`.
    fn with_rows(&self, cells: &[(usize, usize)]) -> Vec<Vec<i32>> {
        let rows = self.cases.rows;
        let extended = |own: &Factor| [&own.chunk(0..rows)[..], &vec![0; cells.len()]].concat();
        let mut columns: Vec<Vec<i32>> = self.cases.columns.iter().map(extended).collect();
        for (row, &(number, mut cell)) in (rows..).zip(cells) {
            let Shape { variables, levels } = &self.shapes[number];
            for (&v, levels) in variables.iter().zip(levels) {
                columns[v][row] = (cell % levels) as i32 + 1;
                cell /= levels;
            }
        }
        columns
    }
}

impl Posterior for BayesianBootstrap<'_> {
    type Parameters = Network;
    type Value = i32;

    fn values(&self) -> f64 {
        self.rows.len() as f64 * self.cases.columns.len() as f64
    }

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<Network> {
        let most = (self.cases.totals().0 / CASES_PER_CELL).max(FEWEST_CELLS) as usize;
        let cells: Vec<_> = self.empty_cells.choose_multiple(stream, most).copied().collect();
        let weight = |count: f64| match Gamma::new(count, 1.0) {
            Ok(gamma) => stream.sample::<f64, _>(gamma).max(1e-6),
            Err(_) => 0.0,
        };
        let own = (0..self.cases.rows).map(|row| self.cases.weight(row));
        let weights: Vec<f64> = own.chain(cells.iter().map(|_| JEFFREYS)).map(weight).collect();
        let codes = if cells.is_empty() { Vec::new() } else { self.with_rows(&cells) };
        let mut columns = self.cases.columns.clone();
        columns.iter_mut().zip(&codes).for_each(|(own, codes)| own.codes = Codes::Wide(codes));
        let counts = Counts::Cases(Cases::new(columns, Some(&weights))?);
        let fitter = Fitter { counts: &counts, allowed: &self.allowed, effort: EFFORT, runtime };
        let fit = fitter.fit(&self.structure)?.fit;
        Network::new(&fit.blocks, fit.estimates, &counts.levels(), runtime)
    }

    fn complete(
        &self,
        network: Network,
        stream: &mut Stream,
        runtime: &Runtime,
    ) -> Result<Vec<i32>> {
        let codes =
            complete_rows(&network, &self.cases, &self.rows, Seed(stream.random()), runtime)?;
        let mut drawn = Vec::new();
        for (column, codes) in self.cases.columns.iter().zip(codes) {
            let missing =
                self.rows.iter().zip(codes).filter(|(&row, _)| column.level(row).is_none());
            drawn.extend(missing.map(|(_, code)| code));
        }
        Ok(drawn)
    }
}
