//! EM for normal data, with the closed form as its M-step.

use super::e_step::expect;
use super::incomplete_rows::IncompleteRows;
use super::least_squares::factor;
use super::root::{pivots, sums_of_squares, Root};
use super::{Model, Normal};
use crate::data::{Moments, Sample};
use crate::fit::em::{self, Control, Em, Run, Step};
use crate::fit::restarts::Restarts;
use crate::fit::{Convergence, Maximum};
use crate::linalg::{Matrix, Vector};
use crate::random::Seed;
use crate::{sets, Cause, Error, Result, Runtime, VarSet};
use fixedbitset::FixedBitSet;
use rand::Rng;
use rand_distr::StandardNormal;

/// The direction and size by which each start is perturbed. Symmetric data put a saddle at the
/// natural start (Murray 1977), and a start that is moved off it in a fixed but patternless
/// direction cannot converge to one. The later starts look for other maxima.
const PERTURBATIONS: [(usize, f64); 4] = [(0, 0.05), (0, -0.05), (1, 0.7), (1, -0.7)];
/// Other maxima are looked for if an E-step takes less work than this.
const CHEAP: f64 = 2e5;
/// A run that comes within about this of a maximum, in standard deviations, ends there.
const NEARBY: f64 = 1e-3;

pub struct GaussianEm<'a> {
    model: &'a Model,
    sample: &'a Sample<'a>,
    rows: &'a IncompleteRows,
    pub start: Root,
    /// Pairs that are never observed together are neither perturbed nor compared.
    observed_with: Vec<FixedBitSet>,
    /// The standard deviation behind each row of each block, which frees parameters of units.
    scales: Vec<Vector>,
    runtime: &'a Runtime,
}

impl Restarts for GaussianEm<'_> {
    type Statistic = Moments;
    const IS_BOUNDED: bool = false;
    const FIRST_START_IS_PLAIN: bool = false;

    fn starts(&self, _: &[Run]) -> usize {
        if self.model.control.restarts && self.rows.work < CHEAP {
            PERTURBATIONS.len()
        } else {
            1
        }
    }

    fn run(&self, number: usize, earlier: &[Run]) -> Result<Option<Run>> {
        let (start, control) = (self.perturbed_start(PERTURBATIONS[number]), self.model.control);
        let run = |start: Vec<f64>, tolerance: f64| {
            let run = em::maximize(self, start, Control { tolerance, ..control }, self.runtime);
            run.map_err(|error| explain(error, self.sample))
        };
        if earlier.is_empty() {
            return run(start, control.tolerance).map(Some);
        }
        let rough = run(start, NEARBY)?;
        let is_near = |other: &Run| {
            let mut pairs = other.parameters.iter().zip(&rough.parameters);
            other.converged && pairs.all(|(a, b)| (a - b).abs() < 3.0 * NEARBY)
        };
        if !rough.converged || earlier.iter().any(is_near) {
            return Ok((!rough.converged).then_some(rough));
        }
        let fine = run(rough.parameters, control.tolerance)?;
        Ok(Some(Run { iterations: rough.iterations + fine.iterations, ..fine }))
    }

    fn ties(&self, a: &Run, b: &Run) -> bool {
        (a.log_likelihood - b.log_likelihood).abs() <= 1e-7 * (1.0 + self.rows.known[0].weight())
    }

    fn maximum(&self, run: &Run) -> Result<Maximum<Moments>> {
        let root = self.unflatten(&run.parameters);
        if !run.converged {
            self.check_bounded(&root, 1e-2)?;
        }
        let (statistics, log_likelihood) =
            expect(&self.model.blocks, self.rows, &root, self.runtime)?;
        let convergence = Convergence::after(run.iterations, run.converged);
        Ok(Maximum { statistics, log_likelihood, convergence })
    }

    fn disagreement(&self, a: &[Moments], b: &[Moments]) -> Option<VarSet> {
        let differ = |(a, b): (&Moments, &Moments)| {
            let places = || a.variables.iter().zip(1..);
            places().any(|(&v, i)| {
                places().filter(|(&w, _)| self.observed_with[v].contains(w)).any(|(_, j)| {
                    let size = (a.products[(i, i)] * a.products[(j, j)]).sqrt();
                    (a.products[(i, j)] - b.products[(i, j)]).abs() > 1e-3 * size
                })
            })
        };
        // Expected moments also depend on covariances that no row observes, so those that differ
        // may still give one distribution of all that is observed.
        let all: VarSet = (0..self.sample.size()).collect();
        let fitted = |moments: &[Moments]| {
            let root =
                self.model.estimate(&self.model.adjust(moments, self.runtime)?.0, self.runtime)?;
            let normal = root.distribution(&self.model.blocks, self.runtime)?;
            Ok::<_, Error>(normal.moments(&all, &vec![0.0; all.len()]))
        };
        let are_distinct = || fitted(a).and_then(|a| Ok(differ((&a, &fitted(b)?)))).unwrap_or(true);
        (a.iter().zip(b).any(differ) && are_distinct()).then(|| all.clone())
    }
}

impl<'a> GaussianEm<'a> {
    /// EM from near `start`, or from near independence.
    pub fn new(
        model: &'a Model,
        sample: &'a Sample<'a>,
        rows: &'a IncompleteRows,
        start: Option<&Normal>,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let (blocks, marginals) = (&model.blocks, sample.marginals(runtime)?);
        for moments in &marginals {
            factor(moments, &moments.variables, runtime)?;
        }
        let of_each = |value: fn(&Moments) -> f64| {
            Vector::from_iterator(marginals.len(), marginals.iter().map(value))
        };
        let variances = of_each(Moments::variance);
        let scale =
            |order: Vec<usize>| variances.select_rows(&order).map(f64::sqrt).insert_row(0, 1.0);
        let scales = blocks.iter().map(|block| scale(block.order())).collect();
        let start = match start {
            Some(start) => Root::of(start, blocks, &sample.shift, runtime),
            None => {
                let mean = of_each(|moments| moments.products[(0, 1)] / moments.weight());
                let independent = Normal::new(mean, Matrix::from_diagonal(&variances));
                Root::of(&independent, blocks, &vec![0.0; sample.size()], runtime)
            }
        };
        let start = start.map_err(|error| explain(error, sample))?;
        let observed_with = sample.patterns.observed_with();
        Ok(Self { model, sample, rows, start, observed_with, scales, runtime })
    }

    /// About 1 / (1 − ρ), for EM's rate of convergence ρ at the start, by the power method.
    pub fn relaxation_time(&self) -> Result<f64> {
        let mut parameters = self.perturbed_start((0, 0.01));
        let (mut last, mut relaxation) = (f64::INFINITY, 1.0_f64);
        for steps in 1..=300 {
            let step = self.step(&parameters)?;
            relaxation = relaxation.max(1.0 / (1.0 - step.change / last).max(0.01));
            if step.change < 1e-7 || f64::from(steps) > 3.0 + 3.0 * relaxation {
                break;
            }
            (parameters, last) = (step.next, step.change);
        }
        Ok(relaxation)
    }

    fn perturbed_start(&self, (direction, size): (usize, f64)) -> Vec<f64> {
        let mut stream = Seed(1977).stream(direction);
        let mut root = self.start.clone();
        for ((columns, block), scales) in
            root.0.iter_mut().zip(&self.model.blocks).zip(&self.scales)
        {
            let order = block.order();
            for (mut column, own) in columns.column_iter_mut().zip(block.parents.len()..) {
                let size = size * column[own + 1] * scales[own + 1] / (own as f64).sqrt();
                for other in
                    (0..own).filter(|&other| self.observed_with[order[own]].contains(order[other]))
                {
                    column[other + 1] +=
                        size * stream.sample::<f64, _>(StandardNormal) / scales[other + 1];
                }
            }
        }
        self.flatten(&root)
    }

    /// Fails if all but a share `least` of some variable's variance is explained by others that
    /// too few rows observe with it. Those rows can be fitted exactly, and EM only crawls there.
    fn check_bounded(&self, root: &Root, least: f64) -> Result<()> {
        let blocks = root.0.iter().zip(&self.model.blocks).zip(&self.scales);
        for ((columns, block), scales) in blocks.filter(|_| self.model.family.prior.is_flat()) {
            for (column, own) in columns.column_iter().zip(block.parents.len() + 1..) {
                let pivot = column[own] * scales[own];
                if pivot * pivot * least < 1.0 {
                    continue;
                }
                let matters =
                    |&(_, i): &(usize, usize)| (column[i] * scales[i]).abs() > 0.5 * pivot.sqrt();
                let rows = block.order().into_iter().zip(1..).filter(matters);
                let set = sets::collect(rows.map(|(v, _)| v));
                if self.sample.patterns.rows_observing(&set, set.len() + 1) <= set.len() {
                    return Err(Cause::Unbounded.of(set));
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

impl Em for GaussianEm<'_> {
    /// The change is the largest root mean square change in a standardized residual uᵀz. Unlike a
    /// change in the covariance, it stays large on a run towards a singular matrix.
    fn step(&self, parameters: &[f64]) -> Result<Step> {
        let (blocks, root) = (&self.model.blocks, self.unflatten(parameters));
        let (moments, log_likelihood) = expect(blocks, self.rows, &root, self.runtime)?;
        let moments = self.model.adjust(&moments, self.runtime)?.0;
        let next = self.model.estimate(&moments, self.runtime)?;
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
        Ok(Step {
            next,
            log_likelihood: log_likelihood + self.model.family.prior.log_density(blocks, &root),
            change,
        })
    }

    fn admits(&self, parameters: &[f64]) -> bool {
        self.unflatten(parameters).0.iter().flat_map(pivots).all(|pivot| pivot > 0.0)
    }
}

/// A singular matrix is the data's own fault only if enough rows observe its variables.
pub fn explain(error: Error, sample: &Sample) -> Error {
    let Error::Collinear { variables, .. } = error else {
        return error;
    };
    match sample.patterns.rows_observing(&variables, usize::MAX) {
        rows if rows > variables.len() => Error::Collinear { variables, rows },
        _ => Cause::Unbounded.of(variables),
    }
}
