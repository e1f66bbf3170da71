//! EM for incomplete tables (Fuchs 1982; Lauritzen 1995).
//!
//! The parameters are the square roots of the cliques' expected shares. Any extrapolation of them
//! is then admissible, and a cell on its way to 0 is followed until it is plainly there.

use super::e_step::EStep;
use super::incomplete_rows::IncompleteRows;
use super::{newton, Categorical, Fitter};
use crate::data::{Shape, Table};
use crate::fit::em::{self, Control, Em, Run, Step};
use crate::fit::restarts::{self, Restarts};
use crate::fit::{estimate_blocks, Convergence, Diagnostic, Maximum};
use crate::network::CliqueTree;
use crate::random::Seed;
use crate::{Result, VarSet};
use rand::Rng;
use std::cell::Cell;

const ROUND_STEPS: usize = 200;
/// After this many steps, a concave likelihood is left to Newton's method.
const PATIENCE: usize = 3 * ROUND_STEPS;
const MOST_STARTS: usize = 8;
/// With fewer cases than this for each cell, other maxima are common, and two starts that agree
/// prove little. Such data get up to this many starts, as far as this many cell visits go.
const SPARSE: (f64, usize, f64) = (3.0, 40, 5e6);
/// Cell visits past which only the starts needed to settle a disagreement are made.
const SEARCH_WORK: f64 = 2e8;
/// Expected counts, in units of the lightest row, below which a cell may be fading, and is 0.
const FADING: f64 = 1e-2;
const VANISHED: f64 = 1e-7;
/// Two runs whose probabilities differ by less than this reached one point.
const SAME_POINT: f64 = 2e-6;

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Full accuracy, and a search for other maxima.
    Thorough,
    /// One run to this tolerance, where any maximum will do.
    Once(f64),
    /// One run of EM from the start with this number, even where there is a closed form. On a flat
    /// ridge it ends at a point of its own.
    Elsewhere(usize),
}

/// The M-step: conditional tables from expected margins, and whether they are exact.
pub type MStep<'a> = &'a dyn Fn(&[Table]) -> Result<(Vec<Table>, bool)>;

pub struct CategoricalEm<'a> {
    pub e_step: EStep<'a>,
    fitter: &'a Fitter<'a>,
    submodel: Option<MStep<'a>>,
    /// Positive at the cells of each clique that can have a case.
    possible: Vec<Table>,
    /// Whether the latest M-step was exact.
    exact: Cell<bool>,
    /// Whether EM is known to be too slow for this concave likelihood.
    crawls: Cell<bool>,
}

impl Em for CategoricalEm<'_> {
    fn step(&self, roots: &[f64]) -> Result<Step> {
        let (conditionals, exact) = self.m_step(roots)?;
        self.exact.set(exact);
        let (counts, log_likelihood) = self.e_step.expect(&conditionals, self.fitter.runtime)?;
        let next = roots_of(&counts, self.e_step.total);
        let change = next.iter().zip(roots).map(|(a, b)| (a - b.abs()).abs()).fold(0.0, f64::max);
        Ok(Step { next, log_likelihood, change })
    }

    fn admits(&self, roots: &[f64]) -> bool {
        roots.iter().all(|root| root.abs() < 2.0)
    }
}

/// The floor keeps products clear of subnormal numbers, which are slow.
fn roots_of(tables: &[Table], total: f64) -> Vec<f64> {
    let root = |&cell: &f64| if cell > 0.0 { (cell / total).sqrt().max(1e-30) } else { 0.0 };
    tables.iter().flat_map(|table| &table.cells).map(root).collect()
}

impl Restarts for CategoricalEm<'_> {
    /// The probabilities of a clique.
    type Statistic = Table;
    const IS_BOUNDED: bool = true;
    const FIRST_START_IS_PLAIN: bool = true;

    /// Two, and more if those disagree or the data are sparse.
    fn starts(&self, runs: &[Run]) -> usize {
        let ([first, second, ..], false) = (runs, self.is_concave()) else { return 2 };
        let cells = self.e_step.tree.cells() as f64;
        let within =
            |work: f64| (work / ((self.e_step.work + cells) * first.iterations as f64)) as usize;
        let settling =
            if self.ties(first, second) { 2 } else { within(SEARCH_WORK).clamp(3, MOST_STARTS) };
        let is_sparse = self.e_step.total < SPARSE.0 * cells * self.e_step.least_weight.max(1.0);
        let searching = if is_sparse { within(SPARSE.2).min(SPARSE.1) } else { 2 };
        if first.converged {
            settling.max(searching)
        } else {
            2
        }
    }

    fn run(&self, number: usize, _: &[Run]) -> Result<Option<Run>> {
        self.run_from(self.start(number)?, Control::default().tolerance).map(Some)
    }

    fn ties(&self, a: &Run, b: &Run) -> bool {
        let scale = a.log_likelihood.abs() + self.e_step.total;
        (a.log_likelihood - b.log_likelihood).abs() <= 1e-11 * scale
    }

    fn maximum(&self, run: &Run) -> Result<Maximum<Table>> {
        let vanished = self.root_of_count(VANISHED);
        let roots = self.without(&run.parameters, |i| run.parameters[i] < vanished)?;
        let (conditionals, exact) = self.m_step(roots.as_ref().unwrap_or(&run.parameters))?;
        Ok(Maximum {
            log_likelihood: self.e_step.expect(&conditionals, self.fitter.runtime)?.1,
            statistics: self.e_step.tree.marginals(conditionals)?,
            convergence: Convergence::after(run.iterations, run.converged && exact),
        })
    }

    /// The clique in which they differ most.
    fn disagreement(&self, a: &[Table], b: &[Table]) -> Option<VarSet> {
        let distance = |(a, b): (&Table, &Table)| {
            a.cells.iter().zip(&b.cells).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        };
        let (place, most) =
            a.iter().zip(b).map(distance).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        (most > SAME_POINT).then(|| a[place].shape.variables.clone())
    }

    /// From a short way toward `other`, EM comes back to `best` only if that is an isolated point.
    fn is_on_ridge(&self, best: &Run, other: &Run) -> Result<bool> {
        let mix = |(a, b): (&f64, &f64)| (0.8 * a * a + 0.2 * b * b).sqrt();
        let start = best.parameters.iter().zip(&other.parameters).map(mix).collect();
        let run = self.run_from(start, Control::default().tolerance)?;
        let fitted = |run: &Run| self.maximum(run).map(|maximum| maximum.statistics);
        Ok(self.ties(best, &run) && self.disagreement(&fitted(best)?, &fitted(&run)?).is_some())
    }
}

impl<'a> CategoricalEm<'a> {
    /// The M-step is the closed form of `tree`, unless a `submodel` has its own.
    pub fn new(
        tree: &'a CliqueTree,
        fitter: &'a Fitter,
        rows: &IncompleteRows,
        submodel: Option<MStep<'a>>,
    ) -> Result<Self> {
        let e_step = EStep::new(tree, rows, fitter.runtime)?;
        let possible = tree.possible_cells(fitter.allowed, &rows.seen)?;
        let complete = e_step.observed[0].total() / e_step.total;
        let (exact, crawls) = (Cell::new(true), Cell::new(complete > 0.0 && complete < 0.01));
        Ok(Self { e_step, fitter, submodel, possible, exact, crawls })
    }

    pub fn maximize(&self) -> Result<Maximum<Table>> {
        match self.fitter.effort {
            Effort::Thorough if self.is_concave() => self.maximize_concave(),
            Effort::Thorough => restarts::maximize(self),
            Effort::Once(tolerance) => self.maximum(&self.run_from(self.start(0)?, tolerance)?),
            Effort::Elsewhere(number) => {
                self.maximum(&self.run_from(self.start(number)?, Control::default().tolerance)?)
            }
        }
    }

    /// The likelihood of the saturated model is.
    fn is_concave(&self) -> bool {
        self.submodel.is_none() && self.e_step.tree.shapes.len() == 1
    }

    /// Its maxima form one convex set, so runs that end at different heights have stopped short.
    fn maximize_concave(&self) -> Result<Maximum<Table>> {
        let mut maximum = restarts::maximize(self)?;
        let is_doubtful = maximum.convergence.diagnostic.is_some();
        if is_doubtful && newton::is_affordable(&self.e_step) && !self.crawls.replace(true) {
            maximum = restarts::maximize(self)?;
        }
        if let Some(Diagnostic::MultipleMaxima(..)) = maximum.convergence.diagnostic {
            maximum.convergence = Convergence::after(maximum.convergence.iterations, false);
        }
        Ok(maximum)
    }

    fn by_newton(&self, start: &[f64], iterations: usize) -> Result<Run> {
        let (mut tables, runtime) = (self.tables(start), self.fitter.runtime);
        let iterations = iterations + newton::maximize(&self.e_step, &mut tables[0], runtime)?;
        let log_likelihood = self.e_step.expect(&tables, runtime)?.1;
        Ok(Run { parameters: roots_of(&tables, 1.0), log_likelihood, iterations, converged: true })
    }

    fn m_step(&self, roots: &[f64]) -> Result<(Vec<Table>, bool)> {
        let (counts, blocks) = (self.tables(roots), &self.e_step.tree.blocks);
        match self.submodel {
            Some(m_step) => m_step(&counts),
            None => {
                Ok((estimate_blocks(&Categorical, blocks, &counts, self.fitter.runtime)?, true))
            }
        }
    }

    fn tables(&self, roots: &[f64]) -> Vec<Table> {
        let mut shares = roots.iter().map(|root| root * root);
        let table = |shape: &Shape| Table {
            shape: shape.clone(),
            cells: shares.by_ref().take(shape.cells()).collect(),
        };
        self.e_step.tree.shapes.iter().map(table).collect()
    }

    /// Roots whose tables agree where they overlap.
    fn consistent(&self, tables: &[Table]) -> Result<Vec<f64>> {
        let tree = self.e_step.tree;
        let conditionals = self.e_step.propagation.normalize(&tree.conditionals(tables)?)?;
        Ok(roots_of(&tree.marginals(conditionals)?, 1.0))
    }

    /// Start 0 spreads the rows that lack a clique evenly over it. The others spread them at
    /// random, from seeds of their own so that a fit is repeatable.
    fn start(&self, number: usize) -> Result<Vec<f64>> {
        let mut stream = Seed(0x5EED).stream(number);
        let mut tables = self.possible.clone();
        for (table, observed) in tables.iter_mut().zip(&self.e_step.observed) {
            for cell in table.cells.iter_mut().filter(|cell| **cell > 0.0) {
                *cell = if number == 0 { 1.0 } else { stream.random_range(-2.0..2.0_f64).exp() };
            }
            let spread = (1.01 * self.e_step.total - observed.total()) / table.total();
            table.merge(observed, |own, observed| own * spread + observed);
        }
        self.consistent(&tables)
    }

    /// The root of an expected count, given in units of the lightest row.
    fn root_of_count(&self, count: f64) -> f64 {
        let unit = self.e_step.least_weight / self.e_step.total;
        (count * unit.min(1e-2)).sqrt()
    }

    /// An active set method, as EM nears some boundaries only as 1 / steps: cells that are still
    /// fading after a round are held at 0, and at the end any that would grow is released.
    fn run_from(&self, mut roots: Vec<f64>, tolerance: f64) -> Result<Run> {
        let (mut iterations, mut fading, mut releases) = (0, FADING, 0);
        let start =
            (self.is_concave() && newton::is_affordable(&self.e_step)).then(|| roots.clone());
        loop {
            if let Some(start) =
                start.as_ref().filter(|_| self.crawls.get() || iterations >= PATIENCE)
            {
                return self.by_newton(start, iterations);
            }
            let control = Control { tolerance, most_steps: ROUND_STEPS, restarts: false };
            let found = em::maximize(self, roots, control, self.fitter.runtime)?;
            iterations += found.iterations;
            let converged = found.converged && self.exact.get();
            let stuck = found.converged && !converged;
            let run = Run { iterations, converged, ..found };
            if iterations >= Control::default().most_steps {
                return Ok(run);
            }
            let next = match converged {
                true if releases < 3 => self.release(&run.parameters)?,
                true => None,
                false => self.hold_at_zero(&run, fading)?,
            };
            roots = match next {
                Some(roots) => roots,
                None if converged || stuck => return Ok(run),
                None => run.parameters,
            };
            if converged {
                (releases, fading) = (releases + 1, fading / 10.0);
            }
        }
    }

    /// Sets to 0 the cells that no row is known to be in, and that pass `test`.
    fn without(&self, roots: &[f64], test: impl Fn(usize) -> bool) -> Result<Option<Vec<f64>>> {
        let observed = self.e_step.observed.iter().flat_map(|table| &table.cells);
        let keep = |(i, (&root, &count))| if count == 0.0 && test(i) { 0.0 } else { root };
        let kept: Vec<f64> = roots.iter().zip(observed).enumerate().map(keep).collect();
        (kept != roots).then(|| self.consistent(&self.tables(&kept))).transpose()
    }

    /// Holds at 0 the cells that are small and falling, unless the likelihood suffers.
    fn hold_at_zero(&self, run: &Run, fading: f64) -> Result<Option<Vec<f64>>> {
        let (roots, next) = (&run.parameters, self.step(&run.parameters)?.next);
        let (exact, floor) =
            (self.exact.get(), run.log_likelihood - fading * self.e_step.least_weight);
        for small in [fading, fading / 100.0].map(|count| self.root_of_count(count)) {
            let fades = |i: usize| roots[i] < small && (next[i] <= roots[i] || !exact);
            let Some(held) = self.without(roots, fades)? else { break };
            if held.iter().any(|&root| root > 0.0) && self.step(&held)?.log_likelihood >= floor {
                return Ok(Some(held));
            }
        }
        Ok(None)
    }

    /// Checks the Kuhn-Tucker conditions: at a maximum, EM shrinks a tiny probability that is put
    /// in an empty cell. Gives a new start that has the cells in which it grows, if there are any.
    fn release(&self, roots: &[f64]) -> Result<Option<Vec<f64>>> {
        let trace = self.root_of_count(VANISHED / 100.0);
        let possible = self.possible.iter().flat_map(|table| &table.cells);
        let empty: Vec<bool> =
            roots.iter().zip(possible).map(|(&r, &p)| p > 0.0 && r < trace).collect();
        if !empty.contains(&true) {
            return Ok(None);
        }
        let with_root = |chosen: &[bool], root: f64| {
            let changed: Vec<f64> = roots
                .iter()
                .zip(chosen)
                .map(|(&own, &chosen)| if chosen { root } else { own })
                .collect();
            self.consistent(&self.tables(&changed))
        };
        let (mut before, mut after) = (Vec::new(), with_root(&empty, trace)?);
        for _ in 0..12 {
            let next = self.step(&after)?.next;
            before = std::mem::replace(&mut after, next);
        }
        let grows = |i: usize| empty[i] && after[i] > trace.max(before[i] * (1.0 + 1e-5));
        let growing: Vec<bool> = (0..roots.len()).map(grows).collect();
        let violated = self.exact.get() && growing.contains(&true);
        violated.then(|| with_root(&growing, self.root_of_count(FADING))).transpose()
    }
}
