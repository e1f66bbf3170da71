//! The null distribution of the likelihood ratio between two normal models.
//!
//! Where both have a closed form it is a product of independent betas, with exact cumulants
//! (Porteous 1989). Otherwise each added edge is about such a beta (Eriksen 1996), and where that
//! correction is large enough for its error to matter, a parametric bootstrap replaces it.

use super::{fit_gaussian, Estimate, Model, RootSampler};
use crate::data::{Cases, Numeric, Sample};
use crate::fit::em::Control;
use crate::infer::calibration::{is_negligible, Effort, NullDistribution, Reference};
use crate::infer::simulate::Sampler;
use crate::random::Stream;
use crate::{memory, Cause, Result, Runtime, VarSet};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

/// A simulated pattern has at most this many rows a variable, as more would change little.
const MOST_ROWS: f64 = 200.0;
/// Far below the spread of the statistic.
const CONTROL: Control = Control { tolerance: 1e-3, most_steps: 1000, restarts: false };

/// The cumulants of a likelihood ratio, summed over the regressions of the two models.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogBetas(pub [f64; 3]);

impl LogBetas {
    /// Counts the regression of one variable on `regressors`, the constant included, `times` more
    /// in the larger model than in the smaller.
    pub fn add(&mut self, cases: f64, regressors: f64, times: f64) {
        let [first, second, third] = polygamma((cases - regressors) / 2.0);
        self.0[0] -= times * cases * (first - (cases / 2.0).ln());
        self.0[1] += times * cases * (cases * second - 2.0);
        self.0[2] -= times * cases * (cases * cases * third + 4.0);
    }

    pub fn reference(self, df: f64) -> Reference {
        match is_negligible(self.0[0] - df, df) {
            true => Reference::ChiSquared,
            false => Reference::Cumulants(self.0),
        }
    }
}

/// The digamma function and its first two derivatives, by recurrence and the asymptotic series.
fn polygamma(mut x: f64) -> [f64; 3] {
    let mut sums = [if x > 0.0 { 0.0 } else { f64::NAN }; 3];
    while x > 0.0 && x < 20.0 {
        sums = [sums[0] - 1.0 / x, sums[1] + x.powi(-2), sums[2] - 2.0 * x.powi(-3)];
        x += 1.0;
    }
    let (r, s) = (x.recip(), x.powi(-2));
    [
        sums[0] + x.ln() - r / 2.0 - s * (1.0 / 12.0 - s * (1.0 / 120.0 - s / 252.0)),
        sums[1] + r + s / 2.0 + r * s * (1.0 / 6.0 - s * (1.0 / 30.0 - s / 42.0)),
        sums[2] - s - r * s - s * s * (0.5 - s * (1.0 / 6.0 - s / 6.0)),
    ]
}

/// The likelihood ratio test of a fitted model within a larger one.
pub struct Comparison<'a> {
    pub small: Estimate<'a>,
    pub large: &'a Model,
    /// The most iterations that either fit took.
    pub iterations: f64,
    pub statistic: f64,
    pub df: f64,
}

impl Comparison<'_> {
    pub fn reference(&self, effort: Effort, runtime: &Runtime) -> Result<Reference> {
        let (Estimate { model, sample, .. }, df) = (self.small, self.df);
        let patterns = &sample.patterns;
        let is_closed = |own: &Model| own.is_saturated() && patterns.factor_over(&own.blocks);
        if is_closed(model) && is_closed(self.large) {
            return Ok(self.by_blocks().reference(df));
        }
        let (betas, least_observed) = self.by_edges(runtime)?;
        let excess = betas.0[0] - df;
        // The correction is trusted less, the fewer cases observe an edge.
        let error = excess * (2.0 * (1.0 - least_observed)).min(1.0) + self.cycle_error();
        // Far from the critical value, its error cannot change the verdict.
        let is_plain = self.statistic > df + 3.0 * excess + 10.0 * betas.0[1].sqrt()
            || self.statistic < df && is_negligible(error / 5.0, df);
        if effort.is_automatic() && (is_negligible(error, df) || is_plain) {
            // Missing values add to the excess more than the betas say.
            let margin = if least_observed < 1.0 { 2.0 } else { 1.0 };
            let is_accurate = is_negligible(margin * excess, df);
            return Ok(if is_accurate {
                Reference::ChiSquared
            } else {
                Reference::Cumulants(betas.0)
            });
        }
        effort.simulate(&Bootstrap::new(self, runtime)?, self.statistic, runtime)
    }

    /// In a piece that is not saturated, an edge's beta can be wrong by about as many cases as its
    /// ends have neighbours. This bounds the effect on the mean, by the tested edges and by all.
    fn cycle_error(&self) -> f64 {
        let degrees = || self.small.model.piece_degrees().chain(self.large.piece_degrees());
        let (most, squares) =
            (degrees().fold(0.0, f64::max), degrees().map(|own| own * own).sum::<f64>());
        (self.df * most).min(squares / 2.0) / self.small.sample.patterns.cases()
    }

    fn by_blocks(&self) -> LogBetas {
        let (mut betas, patterns) = (LogBetas::default(), &self.small.sample.patterns);
        for (model, sign) in [(self.small.model, -1.0), (self.large, 1.0)] {
            for block in model.blocks.iter().filter(|own| own.variables[0] >= model.covariates) {
                let observing = |&pattern: &usize| patterns.observes(pattern, block.variables[0]);
                let cases =
                    patterns.observing().filter(observing).map(|p| patterns.weights[p]).sum();
                let regressors = (block.parents.len() + 1..).take(block.variables.len());
                regressors.for_each(|count| betas.add(cases, count as f64, sign));
            }
        }
        betas
    }

    /// Adds the edges one at a time, each on the cases that observe its ends. Also gives the least
    /// share of cases that observe one.
    fn by_edges(&self, runtime: &Runtime) -> Result<(LogBetas, f64)> {
        let Estimate { model, sample, .. } = self.small;
        let (size, coverage) = (sample.size(), sample.patterns.coverage(runtime)?);
        let mut neighbours = vec![FixedBitSet::with_capacity(size); size];
        let join = |neighbours: &mut [FixedBitSet], (a, b): (usize, usize)| {
            neighbours[a].insert(b);
            neighbours[b].insert(a);
        };
        model.pairs(true).for_each(|pair| join(&mut neighbours, pair));
        let (mut kinds, mut added) = (FxHashMap::<(u64, usize), f64>::default(), 0.0);
        for (a, b) in self.large.pairs(true) {
            let cases = coverage[a * size + b];
            if cases > 0.0 && !neighbours[a].contains(b) {
                let common = neighbours[a].intersection_count(&neighbours[b]);
                *kinds.entry((cases.to_bits(), common)).or_default() += 1.0;
                added += 1.0;
                join(&mut neighbours, (a, b));
            }
        }
        let (mut betas, mut fewest) = (LogBetas::default(), f64::INFINITY);
        for ((cases, common), count) in kinds {
            let (cases, times) = (f64::from_bits(cases), count * self.df / added);
            betas.add(cases, common as f64 + 2.0, times);
            betas.add(cases, common as f64 + 1.0, -times);
            fewest = fewest.min(cases);
        }
        let betas = if added > 0.0 { betas } else { LogBetas([f64::NAN; 3]) };
        Ok((betas, fewest / sample.patterns.cases()))
    }
}

/// Draws from the smaller model, in which each row keeps its pattern of missing values.
struct Bootstrap<'a> {
    test: &'a Comparison<'a>,
    sampler: RootSampler,
    /// The variables that some rows lack, and the number of those rows.
    groups: Vec<(VarSet, usize)>,
    models: [Model; 2],
}

impl<'a> Bootstrap<'a> {
    fn new(test: &'a Comparison<'a>, runtime: &Runtime) -> Result<Self> {
        let Estimate { model, normal, sample } = test.small;
        let (patterns, most) = (&sample.patterns, MOST_ROWS * sample.size() as f64);
        let group = |pattern: usize| {
            let rows = patterns.weights[pattern].round().clamp(1.0, most);
            (patterns.missing(pattern).collect(), rows as usize)
        };
        let mut groups: Vec<(VarSet, usize)> = patterns.observing().map(group).collect();
        groups.sort_unstable();
        let sampler = RootSampler::new(normal.clone(), model.blocks.clone(), runtime)?;
        let models = [model, test.large].map(|own| own.for_other_data(CONTROL));
        Ok(Self { test, sampler, groups, models })
    }

    fn rows(&self) -> usize {
        self.groups.iter().map(|group| group.1).sum()
    }
}

impl NullDistribution for Bootstrap<'_> {
    type Statistic = f64;

    fn work(&self) -> f64 {
        let size = self.test.small.sample.size() as f64;
        let completing = |(missing, rows): &(VarSet, usize)| {
            let (missing, rows) = (missing.len() as f64, (*rows as f64).min(8.0 * size));
            f64::from(missing > 0.0) * (150.0 + missing * (missing * missing + rows * size) / 2.0)
        };
        let step = 2e3 * size + size.powi(3) + self.groups.iter().map(completing).sum::<f64>();
        self.rows() as f64 * size * (20.0 + size / 2.0) + (4.0 + self.test.iterations / 2.0) * step
    }

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<f64> {
        let (Estimate { normal, sample, .. }, rows) = (self.test.small, self.rows());
        let mut values = memory::filled(0.0, rows * sample.size())?;
        let mut columns: Vec<&mut [f64]> = values.chunks_mut(rows).collect();
        self.sampler.draw(&mut columns, 0, stream);
        let mut start = 0;
        for (missing, rows) in &self.groups {
            missing.iter().for_each(|&v| columns[v][start..][..*rows].fill(f64::NAN));
            start += rows;
        }
        let cases = Cases::new(values.chunks(rows).map(Numeric::Real).collect(), None)?;
        let sample = Sample::of(cases, runtime)?;
        let maximum = |model: &Model| {
            let fit = fit_gaussian(model, &sample, Some(normal), runtime)?.fit;
            let unbounded = || Cause::Unbounded.of([]);
            fit.convergence.converged.then_some(fit.log_likelihood).ok_or_else(unbounded)
        };
        Ok(2.0 * (maximum(&self.models[1])? - maximum(&self.models[0])?))
    }
}
