//! What is fitted: blocks, covariates and a prior.

use super::root::Root;
use crate::data::{Moments, Patterns, Sample};
use crate::random::Stream;
use crate::structure::Lattice;
use crate::{block, Block, Error, Result, Runtime};
use std::borrow::Cow;

/// Covariates are the first variables. They are always observed, and form a block that is a
/// parent of all the others, so their own distribution has no effect on the rest.
#[derive(Clone)]
pub struct Model {
    pub blocks: Vec<Block>,
    pub covariates: usize,
    /// The number of imaginary cases, with the observed variances and no correlation.
    pub ridge: f64,
    /// `ridge` times the variance of each variable.
    prior_squares: Vec<f64>,
}

impl Model {
    pub fn new(
        blocks: Vec<Block>,
        covariates: usize,
        ridge: f64,
        sample: &Sample,
        runtime: &Runtime,
    ) -> Result<Self> {
        let marginals = if ridge > 0.0 { sample.marginals(runtime)? } else { Vec::new() };
        let square = |(v, moments): (usize, &Moments)| match v < covariates {
            true => 0.0,
            false => ridge * variance(moments),
        };
        let prior_squares = marginals.iter().enumerate().map(square).collect();
        Ok(Self { blocks, covariates, ridge, prior_squares })
    }

    pub fn size(&self) -> usize {
        block::size(&self.blocks)
    }

    /// The moments with those of the imaginary cases.
    pub fn with_prior<'a>(&self, moments: &'a [Moments]) -> Cow<'a, [Moments]> {
        let mut moments = Cow::Borrowed(moments);
        if self.ridge > 0.0 {
            for Moments { variables, products, .. } in moments.to_mut() {
                variables
                    .iter()
                    .zip(1..)
                    .for_each(|(&v, i)| products[(i, i)] += self.prior_squares[v]);
            }
        }
        moments
    }

    /// The divisor of a block's residual covariance, given the weight of its rows.
    pub fn cases(&self, number: usize, weight: f64) -> f64 {
        let is_covariates = number == 0 && self.covariates > 0;
        weight + if is_covariates { 0.0 } else { self.ridge }
    }

    /// The closed form, which is also the M-step.
    pub fn estimate(&self, moments: &[Moments], runtime: &Runtime) -> Result<Root> {
        let cases = |number: usize| self.cases(number, moments[number].weight());
        Root::estimate(&self.blocks, &self.with_prior(moments), cases, runtime)
    }

    pub fn draw(
        &self,
        moments: &[Moments],
        stream: &mut Stream,
        runtime: &Runtime,
    ) -> Result<Root> {
        let cases = |number: usize| self.cases(number, moments[number].weight());
        Root::draw(&self.blocks, &self.with_prior(moments), cases, stream, runtime)
    }

    /// The logarithm of the prior density, up to a constant.
    pub fn log_prior(&self, root: &Root) -> f64 {
        if self.ridge == 0.0 {
            return 0.0;
        }
        let of_block = |(number, block): (usize, &Block)| {
            let columns = &root.0[number];
            let rows = block.order().into_iter().zip(1..);
            let squares: f64 =
                rows.map(|(v, i)| self.prior_squares[v] * columns.row(i).norm_squared()).sum();
            self.cases(number, 0.0) * super::root::pivots(columns).map(f64::ln).sum::<f64>()
                - 0.5 * squares
        };
        self.blocks.iter().enumerate().map(of_block).sum()
    }

    /// Theorem 3 of Andersson and Perlman: each scope K needs |K| + 1 rows. If one lacks them then
    /// so does each scope that holds it, and the last to lack them is maximal.
    pub fn check_rows(&self, rows_of: impl Fn(usize, usize) -> usize) -> Result<()> {
        for (number, block) in self.blocks.iter().enumerate().rev().filter(|_| self.ridge == 0.0) {
            let needed = block.variables.len() + block.parents.len() + 1;
            let rows = rows_of(number, needed);
            if rows < needed {
                return Err(Error::TooFewRows { set: block.scope(), rows, needed });
            }
        }
        Ok(())
    }
}

/// The variance of one variable, from its moments.
pub fn variance(moments: &Moments) -> f64 {
    let mean = moments.products[(0, 1)] / moments.weight();
    moments.products[(1, 1)] / moments.weight() - mean * mean
}

/// The lattice that the patterns generate, with the covariates as an element.
pub fn generated_lattice(
    patterns: &Patterns,
    covariates: usize,
    runtime: &Runtime,
) -> Result<Lattice> {
    let own =
        crate::structure::lattice::bit_set(patterns.size, &(0..covariates).collect::<Vec<usize>>());
    Lattice::generated_by(patterns.size, patterns.bit_sets().chain([own]), runtime)
}

/// A chain, which assumes nothing. The best observed variables come first, which leaves EM little
/// to fill in, and nothing if the data are monotone.
pub fn nearest_chain(patterns: &Patterns, covariates: usize) -> Lattice {
    let mut gaps = vec![0; patterns.size];
    for (pattern, rows) in patterns.rows.iter().enumerate() {
        patterns.missing(pattern).for_each(|v| gaps[v] += rows);
    }
    let mut order: Vec<usize> = (0..patterns.size).collect();
    order[covariates..].sort_by_key(|&v| gaps[v]);
    let length = |pattern: usize| {
        order.iter().rposition(|&v| patterns.observes(pattern, v)).map_or(0, |last| last + 1)
    };
    let mut ends = vec![false; patterns.size + 1];
    (0..patterns.count())
        .map(length)
        .chain([covariates, patterns.size])
        .for_each(|end| ends[end] = true);
    Lattice::chain(&order, &(0..ends.len()).filter(|&end| ends[end]).collect::<Vec<usize>>())
}
