//! EM for incomplete tables (Fuchs 1982; Lauritzen 1995).
//!
//! The parameters are the square roots of the cliques' expected shares. Any extrapolation of them
//! is then admissible, and a cell on its way to 0 is followed until it is plainly there.
//!
//! The likelihood can have saddles, several maxima and flat ridges. So EM runs from a plain start
//! and from a disturbed one, and from more if those disagree.

use super::evidence::Evidence;
use super::missing::Missing;
use super::{Doubt, Search};
use crate::data::{Shape, Table};
use crate::fit::em::{self, Control, Em, Step};
use crate::network::CliqueTree;
use crate::random::Seed;
use crate::sets::VarSet;
use crate::{Result, Runtime};
use rand::Rng;
use std::cell::Cell;

const ROUND_STEPS: usize = 200;
const MOST_STARTS: usize = 8;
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
}

/// The M-step: conditional tables from expected margins, and whether they are exact.
pub type Maximize<'a> = &'a dyn Fn(&[Table]) -> Result<(Vec<Table>, bool)>;

pub struct Summit {
    /// The probabilities of the cliques.
    pub marginals: Vec<Table>,
    pub log_likelihood: f64,
    pub search: Search,
}

/// Maximizes the observed-data likelihood. Each of `allowed` is 0 at cells that are impossible.
pub fn climb(
    tree: &CliqueTree,
    allowed: &[Table],
    missing: &Missing,
    maximize: Maximize,
    effort: Effort,
    runtime: &Runtime,
) -> Result<Summit> {
    let evidence = Evidence::new(tree, missing.cases, &missing.patterns, runtime)?;
    let possible = possible_cells(tree, allowed, &missing.seen)?;
    Climber::new(&evidence, possible, maximize).search(effort, runtime)
}

/// Tables that are positive at the cells of each clique that extend to a possible cell.
pub fn possible_cells(tree: &CliqueTree, allowed: &[Table], seen: &[VarSet]) -> Result<Vec<Table>> {
    let mut occurring = Vec::new();
    for (variable, levels) in seen.iter().enumerate() {
        let mut table = Table::filled(Shape::new(&[variable], &tree.levels)?, 0.0)?;
        levels.iter().for_each(|&level| table.cells[level] = 1.0);
        occurring.push(table);
    }
    tree.calibrate(&tree.gather(allowed.iter().chain(&occurring))?)
}

pub struct Climber<'a> {
    evidence: &'a Evidence<'a>,
    possible: Vec<Table>,
    maximize: Maximize<'a>,
    /// Whether the latest M-step was exact.
    exact: Cell<bool>,
}

struct Run {
    roots: Vec<f64>,
    log_likelihood: f64,
    iterations: usize,
    converged: bool,
}

impl Em for Climber<'_> {
    fn step(&self, roots: &[f64], runtime: &Runtime) -> Result<Step> {
        let (conditionals, exact) = (self.maximize)(&self.tables(roots))?;
        self.exact.set(exact);
        let (counts, log_likelihood) = self.evidence.expect(&conditionals, runtime)?;
        let next = roots_of(&counts, self.evidence.total);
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

impl<'a> Climber<'a> {
    pub fn new(evidence: &'a Evidence, possible: Vec<Table>, maximize: Maximize<'a>) -> Self {
        Self { evidence, possible, maximize, exact: Cell::new(true) }
    }

    pub fn search(&self, effort: Effort, runtime: &Runtime) -> Result<Summit> {
        if let Effort::Once(tolerance) = effort {
            let run = self.run(self.start(0)?, tolerance, runtime)?;
            return self.summit(&run, None, runtime);
        }
        let tolerance = Control::default().tolerance;
        let mut runs = vec![self.run(self.start(0)?, tolerance, runtime)?];
        let work =
            (self.evidence.work + self.evidence.tree.cells() as f64) * runs[0].iterations as f64;
        let most = ((SEARCH_WORK / work) as usize).clamp(3, MOST_STARTS);
        let differ = |runs: &[Run]| !self.ties(&runs[0], &runs[1]) && runs[0].converged;
        while runs.len() < 2 || runs.len() < most && differ(&runs) {
            runs.push(self.run(self.start(runs.len())?, tolerance, runtime)?);
        }
        let higher = |best: &Run, run: &Run| {
            run.log_likelihood > best.log_likelihood && !self.ties(best, run)
        };
        let best =
            runs.iter().fold(&runs[0], |best, run| if higher(best, run) { run } else { best });
        self.summit(best, self.doubt(best, &runs, runtime)?, runtime)
    }

    fn ties(&self, a: &Run, b: &Run) -> bool {
        let scale = a.log_likelihood.abs() + self.evidence.total;
        (a.log_likelihood - b.log_likelihood).abs() <= 1e-11 * scale
    }

    /// Only a disturbed start shows a lower maximum, as the plain one can stop at a saddle.
    fn doubt(&self, best: &Run, runs: &[Run], runtime: &Runtime) -> Result<Option<Doubt>> {
        let mut doubt = None;
        for (number, run) in runs.iter().enumerate().filter(|(_, run)| run.converged) {
            let Some(variables) = self.disagreement(best, run) else { continue };
            if self.ties(best, run) && self.is_on_ridge(best, run, runtime)? {
                return Ok(Some(Doubt::NotIdentified(variables)));
            }
            if best.converged && (number > 0 || self.ties(best, run)) {
                doubt.get_or_insert(Doubt::MultipleMaxima(variables));
            }
        }
        Ok(doubt)
    }

    /// From a short way toward `other`, EM comes back to `best` only if that is an isolated point.
    fn is_on_ridge(&self, best: &Run, other: &Run, runtime: &Runtime) -> Result<bool> {
        let mix = |(a, b): (&f64, &f64)| (0.8 * a * a + 0.2 * b * b).sqrt();
        let start = best.roots.iter().zip(&other.roots).map(mix).collect();
        let run = self.run(start, Control::default().tolerance, runtime)?;
        Ok(self.ties(best, &run) && self.disagreement(best, &run).is_some())
    }

    /// The clique in which two runs differ most, unless they agree.
    fn disagreement(&self, a: &Run, b: &Run) -> Option<VarSet> {
        let (a, b) = (self.fitted(&a.roots).ok()?, self.fitted(&b.roots).ok()?);
        let distance = |(a, b): (&Table, &Table)| {
            a.cells.iter().zip(&b.cells).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        };
        let (place, most) =
            a.iter().zip(&b).map(distance).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        (most > SAME_POINT).then(|| a[place].shape.variables.clone())
    }

    fn fitted(&self, roots: &[f64]) -> Result<Vec<Table>> {
        self.evidence.tree.marginals((self.maximize)(&self.tables(roots))?.0)
    }

    fn tables(&self, roots: &[f64]) -> Vec<Table> {
        let mut shares = roots.iter().map(|root| root * root);
        let table = |shape: &Shape| Table {
            shape: shape.clone(),
            cells: shares.by_ref().take(shape.cells()).collect(),
        };
        self.evidence.tree.shapes.iter().map(table).collect()
    }

    /// Roots whose tables agree where they overlap.
    fn consistent(&self, tables: &[Table]) -> Result<Vec<f64>> {
        let tree = self.evidence.tree;
        let conditionals = self.evidence.propagation.normalize(&tree.conditionals(tables)?)?;
        Ok(roots_of(&tree.marginals(conditionals)?, 1.0))
    }

    /// Start 0 spreads the rows that lack a clique evenly over it. The others spread them at
    /// random, from seeds of their own so that a fit is repeatable.
    fn start(&self, number: usize) -> Result<Vec<f64>> {
        let mut stream = Seed(0x5EED).stream(number);
        let mut tables = self.possible.clone();
        for (table, observed) in tables.iter_mut().zip(&self.evidence.observed) {
            for cell in table.cells.iter_mut().filter(|cell| **cell > 0.0) {
                *cell = if number == 0 { 1.0 } else { stream.random_range(-2.0..2.0_f64).exp() };
            }
            let spread = (1.01 * self.evidence.total - observed.total()) / table.total();
            table.merge(observed, |own, observed| own * spread + observed);
        }
        self.consistent(&tables)
    }

    /// The root of an expected count, given in units of the lightest row.
    fn root_of_count(&self, count: f64) -> f64 {
        let unit = self.evidence.least_weight / self.evidence.total;
        (count * unit.min(1e-2)).sqrt()
    }

    /// EM nears some boundaries only as 1 / steps. So cells that are still fading after a round
    /// are set to 0, and at the end any that would grow again is given back its chance.
    fn run(&self, mut roots: Vec<f64>, tolerance: f64, runtime: &Runtime) -> Result<Run> {
        let (mut iterations, mut fading, mut revivals) = (0, FADING, 0);
        loop {
            let control = Control { tolerance, most_steps: ROUND_STEPS };
            let found = em::maximize(self, roots, control, runtime)?;
            iterations += found.iterations;
            let converged = found.converged && self.exact.get();
            let (log_likelihood, stuck) = (found.log_likelihood, found.converged && !converged);
            let run = Run { roots: found.parameters, log_likelihood, iterations, converged };
            if iterations >= Control::default().most_steps {
                return Ok(run);
            }
            let next = match converged {
                true if revivals < 3 => self.revive(&run.roots, runtime)?,
                true => None,
                false => self.prune(&run, fading, runtime)?,
            };
            roots = match next {
                Some(roots) => roots,
                None if converged || stuck => return Ok(run),
                None => run.roots,
            };
            if converged {
                (revivals, fading) = (revivals + 1, fading / 10.0);
            }
        }
    }

    /// Sets to 0 the cells that no row is known to be in, and that pass `test`.
    fn without(&self, roots: &[f64], test: impl Fn(usize) -> bool) -> Result<Option<Vec<f64>>> {
        let observed = self.evidence.observed.iter().flat_map(|table| &table.cells);
        let keep = |(i, (&root, &count))| if count == 0.0 && test(i) { 0.0 } else { root };
        let kept: Vec<f64> = roots.iter().zip(observed).enumerate().map(keep).collect();
        (kept != roots).then(|| self.consistent(&self.tables(&kept))).transpose()
    }

    fn prune(&self, run: &Run, fading: f64, runtime: &Runtime) -> Result<Option<Vec<f64>>> {
        let (roots, next) = (&run.roots, self.step(&run.roots, runtime)?.next);
        let (exact, floor) =
            (self.exact.get(), run.log_likelihood - fading * self.evidence.least_weight);
        for small in [fading, fading / 100.0].map(|count| self.root_of_count(count)) {
            let fades = |i: usize| roots[i] < small && (next[i] <= roots[i] || !exact);
            let Some(pruned) = self.without(roots, fades)? else { break };
            if pruned.iter().any(|&root| root > 0.0)
                && self.step(&pruned, runtime)?.log_likelihood >= floor
            {
                return Ok(Some(pruned));
            }
        }
        Ok(None)
    }

    /// Plants a trace in each empty cell, and restores those in which it grows.
    fn revive(&self, roots: &[f64], runtime: &Runtime) -> Result<Option<Vec<f64>>> {
        let trace = self.root_of_count(VANISHED / 100.0);
        let possible = self.possible.iter().flat_map(|table| &table.cells);
        let empty: Vec<bool> =
            roots.iter().zip(possible).map(|(&r, &p)| p > 0.0 && r < trace).collect();
        if !empty.contains(&true) {
            return Ok(None);
        }
        let plant = |chosen: &[bool], root: f64| {
            let planted: Vec<f64> = roots
                .iter()
                .zip(chosen)
                .map(|(&own, &chosen)| if chosen { root } else { own })
                .collect();
            self.consistent(&self.tables(&planted))
        };
        let (mut before, mut after) = (Vec::new(), plant(&empty, trace)?);
        for _ in 0..12 {
            let next = self.step(&after, runtime)?.next;
            before = std::mem::replace(&mut after, next);
        }
        let grows = |i: usize| empty[i] && after[i] > trace.max(before[i] * (1.0 + 1e-5));
        let growing: Vec<bool> = (0..roots.len()).map(grows).collect();
        let revived = self.exact.get() && growing.contains(&true);
        revived.then(|| plant(&growing, self.root_of_count(FADING))).transpose()
    }

    fn summit(&self, run: &Run, doubt: Option<Doubt>, runtime: &Runtime) -> Result<Summit> {
        let vanished = self.root_of_count(VANISHED);
        let roots = self.without(&run.roots, |i| run.roots[i] < vanished)?;
        let expected = self.tables(roots.as_ref().unwrap_or(&run.roots));
        let (conditionals, exact) = (self.maximize)(&expected)?;
        let stopped_short = !(run.converged && exact);
        Ok(Summit {
            log_likelihood: self.evidence.expect(&conditionals, runtime)?.1,
            marginals: self.evidence.tree.marginals(conditionals)?,
            search: Search { iterations: run.iterations, stopped_short, doubt },
        })
    }
}
