//! EM for normal data, with the closed form as its M-step.

use super::completion::{expect, Expectation};
use super::gaps::Gaps;
use super::model::{variance, Model};
use super::root::{pivots, sums_of_squares, Root};
use super::Normal;
use crate::data::{Moments, Sample};
use crate::family::gaussian;
use crate::fit::em::{self, Control, Em, Maximum, Step};
use crate::linalg::{Matrix, Vector};
use crate::random::Seed;
use crate::{sets, Error, Result, Runtime};
use fixedbitset::FixedBitSet;
use rand::Rng;
use rand_distr::StandardNormal;

/// Symmetric data put a saddle at the natural start. A start that is nudged off it, in a fixed
/// but patternless direction, cannot converge to one. The later nudges look for other maxima.
const NUDGES: [(usize, f64); 4] = [(0, 0.05), (0, -0.05), (1, 0.7), (1, -0.7)];
/// Other maxima are looked for if an E-step takes less work than this.
const CHEAP: f64 = 2e5;
/// A run that comes within about this of a maximum, in standard deviations, ends there.
const NEARBY: f64 = 1e-3;

pub struct Summit {
    /// At the highest maximum found.
    pub expectation: Expectation,
    pub iterations: usize,
    pub converged: bool,
    /// The log-likelihoods at other maxima.
    pub rivals: Vec<f64>,
}

pub struct Climb<'a> {
    model: &'a Model,
    sample: &'a Sample<'a>,
    gaps: &'a Gaps,
    /// Each variable on its own, about the shift.
    independent: Normal,
    /// The standard deviation behind each row of each block, which frees parameters of units.
    scales: Vec<Vector>,
}

impl<'a> Climb<'a> {
    pub fn new(
        model: &'a Model,
        sample: &'a Sample<'a>,
        gaps: &'a Gaps,
        runtime: &Runtime,
    ) -> Result<Self> {
        let marginals = sample.marginals(runtime)?;
        for moments in &marginals {
            gaussian::factor(moments, &moments.variables, runtime)?;
        }
        let of_each = |value: fn(&Moments) -> f64| {
            Vector::from_iterator(marginals.len(), marginals.iter().map(value))
        };
        let variances = of_each(variance);
        let scale =
            |order: Vec<usize>| variances.select_rows(&order).map(f64::sqrt).insert_row(0, 1.0);
        let scales = model.blocks.iter().map(|block| scale(block.order())).collect();
        let mean = of_each(|moments| moments.products[(0, 1)] / moments.weight());
        let independent = Normal { mean, covariance: Matrix::from_diagonal(&variances) };
        Ok(Self { model, sample, gaps, independent, scales })
    }

    /// Runs EM from near `start`, or from near independence. `companions` are the variables with
    /// which each is ever observed: other pairs are neither nudged nor compared.
    pub fn run(
        &self,
        start: Option<&Normal>,
        companions: &[FixedBitSet],
        runtime: &Runtime,
    ) -> Result<Summit> {
        let blocks = &self.model.blocks;
        let moments = match start {
            Some(start) => start.block_moments(blocks, &self.sample.shift),
            None => self.independent.block_moments(blocks, &vec![0.0; self.sample.size()]),
        };
        let start =
            Root::matching(blocks, &moments, runtime).map_err(|error| self.explain(error))?;
        let mut runs: Vec<Maximum> = Vec::new();
        let mut failure = None;
        for &(direction, size) in &NUDGES[..if self.gaps.work < CHEAP { NUDGES.len() } else { 1 }] {
            let start = self.nudge(&start, direction, size, companions);
            match self.new_maximum(self.flatten(&start), &runs, runtime) {
                Ok(None) => (),
                Ok(Some(run)) if run.converged || runs.is_empty() => runs.push(run),
                Ok(Some(_)) => break,
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        let Some(mut best) = runs.first() else {
            return Err(self.explain(failure.expect("every run failed")));
        };
        for run in &runs {
            let is_higher = run.log_likelihood
                > best.log_likelihood + 1e-7 * (1.0 + self.gaps.known[0].weight());
            if is_higher || run.converged && !best.converged {
                best = run;
            }
        }
        if !best.converged {
            self.check_bounded(&self.unflatten(&best.parameters), 1e-2)?;
        }
        let at =
            |run: &Maximum| expect(blocks, self.gaps, &self.unflatten(&run.parameters), runtime);
        let mut distinct = vec![at(best)?];
        for run in runs.iter().filter(|run| run.converged && runs.len() > 1) {
            let other = at(run)?;
            if distinct.iter().all(|known| self.differ(known, &other, companions)) {
                distinct.push(other);
            }
        }
        let rivals = distinct[1..].iter().map(|rival| rival.log_likelihood).collect();
        Ok(Summit {
            expectation: distinct.swap_remove(0),
            iterations: best.iterations,
            converged: best.converged,
            rivals,
        })
    }

    /// Climbs from `start`, but gives up once that is plainly leading to a `known` maximum.
    fn new_maximum(
        &self,
        start: Vec<f64>,
        known: &[Maximum],
        runtime: &Runtime,
    ) -> Result<Option<Maximum>> {
        let control = self.model.control;
        if known.is_empty() {
            return em::maximize(self, start, control, runtime).map(Some);
        }
        let rough = em::maximize(self, start, Control { tolerance: NEARBY, ..control }, runtime)?;
        let is_near = |other: &Maximum| {
            let mut pairs = other.parameters.iter().zip(&rough.parameters);
            other.converged && pairs.all(|(a, b)| (a - b).abs() < 3.0 * NEARBY)
        };
        if !rough.converged {
            return Ok(Some(rough));
        } else if known.iter().any(is_near) {
            return Ok(None);
        }
        let run = em::maximize(self, rough.parameters, control, runtime)?;
        Ok(Some(Maximum { iterations: rough.iterations + run.iterations, ..run }))
    }

    /// A step towards the limit tells how fast the chain of data augmentation forgets its start.
    /// Returns about 1 / (1 − ρ) for the rate of convergence ρ at `root`, by the power method.
    pub fn slowness(
        &self,
        root: &Root,
        companions: &[FixedBitSet],
        runtime: &Runtime,
    ) -> Result<f64> {
        let mut parameters = self.flatten(&self.nudge(root, 0, 0.01, companions));
        let (mut last, mut slowness) = (f64::INFINITY, 1.0_f64);
        for steps in 1..=300 {
            let step = self.step(&parameters, runtime)?;
            slowness = slowness.max(1.0 / (1.0 - step.change / last).max(0.01));
            if step.change < 1e-7 || f64::from(steps) > 3.0 + 3.0 * slowness {
                break;
            }
            (parameters, last) = (step.next, step.change);
        }
        Ok(slowness)
    }

    fn nudge(&self, root: &Root, direction: usize, size: f64, companions: &[FixedBitSet]) -> Root {
        let mut stream = Seed(1977).stream(direction);
        let mut nudged = root.clone();
        for ((columns, block), scales) in
            nudged.0.iter_mut().zip(&self.model.blocks).zip(&self.scales)
        {
            let order = block.order();
            for (mut column, own) in columns.column_iter_mut().zip(block.parents.len()..) {
                let size = size * column[own + 1] * scales[own + 1] / (own as f64).sqrt();
                for other in (0..own).filter(|&other| companions[order[own]].contains(order[other]))
                {
                    column[other + 1] +=
                        size * stream.sample::<f64, _>(StandardNormal) / scales[other + 1];
                }
            }
        }
        nudged
    }

    fn differ(&self, a: &Expectation, b: &Expectation, companions: &[FixedBitSet]) -> bool {
        a.moments.iter().zip(&b.moments).any(|(a, b)| {
            let places = || a.variables.iter().zip(1..);
            places().any(|(&v, i)| {
                places().filter(|(&w, _)| companions[v].contains(w)).any(|(_, j)| {
                    let size = (a.products[(i, i)] * a.products[(j, j)]).sqrt();
                    (a.products[(i, j)] - b.products[(i, j)]).abs() > 1e-3 * size
                })
            })
        })
    }

    /// A singular matrix is the data's own fault only if enough rows observe its variables.
    pub fn explain(&self, error: Error) -> Error {
        let Error::Collinear { variables, .. } = error else {
            return error;
        };
        match self.sample.patterns.rows_observing(&variables, usize::MAX) {
            rows if rows > variables.len() => Error::Collinear { variables, rows },
            _ => Error::Unbounded { variables },
        }
    }

    /// Fails if all but a share `least` of some variable's variance is explained by others that
    /// too few rows observe with it. Those rows can be fitted exactly, and EM only crawls there.
    fn check_bounded(&self, root: &Root, least: f64) -> Result<()> {
        let blocks = root.0.iter().zip(&self.model.blocks).zip(&self.scales);
        for ((columns, block), scales) in blocks.filter(|_| self.model.ridge == 0.0) {
            for (column, own) in columns.column_iter().zip(block.parents.len() + 1..) {
                let pivot = column[own] * scales[own];
                if pivot * pivot * least < 1.0 {
                    continue;
                }
                let matters =
                    |&(_, i): &(usize, usize)| (column[i] * scales[i]).abs() > 0.5 * pivot.sqrt();
                let variables = sets::collect(
                    block.order().into_iter().zip(1..).filter(matters).map(|(v, _)| v),
                );
                if self.sample.patterns.rows_observing(&variables, variables.len() + 1)
                    <= variables.len()
                {
                    return Err(Error::Unbounded { variables });
                }
            }
        }
        Ok(())
    }

    fn flatten(&self, root: &Root) -> Vec<f64> {
        let scaled = root.0.iter().zip(&self.scales).flat_map(|(columns, scales)| {
            columns.iter().zip(scales.as_slice().iter().cycle()).map(|(entry, scale)| entry * scale)
        });
        scaled.collect()
    }

    fn unflatten(&self, parameters: &[f64]) -> Root {
        let mut rest = parameters.iter();
        let columns = self.model.blocks.iter().zip(&self.scales).map(|(block, scales)| {
            let entries = rest.by_ref().take(scales.len() * block.variables.len());
            let entries =
                entries.zip(scales.as_slice().iter().cycle()).map(|(entry, scale)| entry / scale);
            Matrix::from_iterator(scales.len(), block.variables.len(), entries)
        });
        Root(columns.collect())
    }
}

impl Em for Climb<'_> {
    /// The change is the largest root mean square change in a standardized residual uᵀz. Unlike a
    /// change in the covariance, it stays large on a run towards a singular matrix.
    fn step(&self, parameters: &[f64], runtime: &Runtime) -> Result<Step> {
        let (blocks, root) = (&self.model.blocks, self.unflatten(parameters));
        let Expectation { moments, log_likelihood } = expect(blocks, self.gaps, &root, runtime)?;
        let moments = self.model.adjust(&moments, runtime)?.moments;
        let next = self.model.estimate(&moments, runtime)?;
        self.check_bounded(&next, 1e-5)?;
        let mut largest = 0.0_f64;
        for (number, moments) in moments.iter().enumerate() {
            let squares =
                sums_of_squares(&(&next.0[number] - &root.0[number]), &blocks[number], moments);
            largest =
                squares.fold(largest, |largest, square| largest.max(square / moments.weight()));
        }
        let next = self.flatten(&next);
        // Near collinearity makes entries large, and rounding grows as their square.
        let rounding =
            next.iter().fold(0.0_f64, |most, entry| most.max(2e-15 * entry * entry)).min(1e-5);
        let change = (largest.sqrt() - rounding).max(0.0);
        Ok(Step { next, log_likelihood: log_likelihood + self.model.log_prior(&root), change })
    }

    fn admits(&self, parameters: &[f64]) -> bool {
        self.unflatten(parameters).0.iter().flat_map(pivots).all(|pivot| pivot > 0.0)
    }
}
