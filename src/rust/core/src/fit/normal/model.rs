//! What is fitted: blocks, any graphs within them, covariates and a prior.

use super::gaps::Closures;
use super::root::Root;
use super::selection::Selection;
use crate::data::{Moments, Patterns, Sample};
use crate::fit::em::Control;
use crate::random::Stream;
use crate::structure::orientation::orient;
use crate::structure::pieces::{Piece, Split};
use crate::structure::{GeneratingClass, Lattice};
use crate::{block, sets, Block, Error, Result, Runtime};
use std::borrow::Cow;

/// Covariates are the first variables. They are always observed, and form a block that is a
/// parent of all the others, so their own distribution has no effect on the rest.
#[derive(Clone)]
pub struct Model {
    pub blocks: Vec<Block>,
    pub covariates: usize,
    /// The number of imaginary cases, with the observed variances and no correlation.
    pub ridge: f64,
    pub control: Control,
    /// `ridge` times the variance of each variable.
    prior_squares: Vec<f64>,
    /// The graph of each block that is not saturated, by the block's number.
    selections: Vec<(usize, Selection)>,
}

pub struct Adjusted<'a> {
    pub moments: Cow<'a, [Moments]>,
    /// Of the slowest block that has a graph.
    pub sweeps: usize,
    pub converged: bool,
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
        Ok(Self {
            blocks,
            covariates,
            ridge,
            control: Control::default(),
            prior_squares,
            selections: Vec::new(),
        })
    }

    /// The model of a graph, whose cliques are the generators. Its blocks are its pieces, or an
    /// order in which the `patterns` need no EM, if there is one.
    pub fn of_graph(
        class: &GeneratingClass,
        patterns: Option<&Patterns>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let plain = |blocks: Vec<Block>| Self {
            blocks,
            covariates: 0,
            ridge: 0.0,
            control: Control::default(),
            prior_squares: Vec::new(),
            selections: Vec::new(),
        };
        if let Some(tree) = class.junction_tree() {
            let incomplete =
                patterns.filter(|&patterns| !Closures::new(&tree.blocks, patterns).are_trivial());
            let order = incomplete
                .map(|patterns| class.graph().map(|graph| orient(&graph, patterns.implications())));
            return Ok(plain(order.transpose()?.flatten().unwrap_or(tree.blocks)));
        }
        let (graph, pieces) =
            (class.graph()?, Split::of(class, &[], &vec![1.0; class.size], runtime)?.pieces);
        let selection = |(number, piece): (usize, &Piece)| {
            let widest = piece.generators.iter().max_by_key(|clique| clique.len())?;
            (!piece.is_saturated())
                .then(|| (number, Selection::new(&graph, &piece.block.scope(), widest.clone())))
        };
        let selections = pieces.iter().enumerate().filter_map(selection).collect();
        Ok(Self { selections, ..plain(pieces.into_iter().map(|piece| piece.block).collect()) })
    }

    fn selection(&self, number: usize) -> Option<&Selection> {
        let place = self.selections.binary_search_by_key(&number, |(own, _)| *own).ok()?;
        Some(&self.selections[place].1)
    }

    /// The pairs in a block's scope, with at least one of its variables, that are `joined` or not.
    pub fn pairs(&self, joined: bool) -> impl Iterator<Item = (usize, usize)> + '_ {
        let blocks = self
            .blocks
            .iter()
            .enumerate()
            .filter(move |&(number, _)| joined || self.selection(number).is_some());
        blocks.flat_map(move |(number, block)| {
            let places = sets::positions(&block.order(), &block.scope());
            let (order, selection) = (block.order(), self.selection(number));
            let pairs = (block.parents.len()..order.len())
                .flat_map(|own| (0..own).map(move |other| (other, own)));
            let wanted = move |&(i, j): &(usize, usize)| {
                selection.is_none_or(|s| s.joins(places[i], places[j])) == joined
            };
            pairs.filter(wanted).map(move |(i, j)| (order[i], order[j]))
        })
    }

    /// The moments to which saturated blocks are fitted: with those of the imaginary cases, and
    /// with the covariances that a block's graph implies.
    pub fn adjust<'a>(&self, moments: &'a [Moments], runtime: &Runtime) -> Result<Adjusted<'a>> {
        let mut adjusted = Adjusted { moments: Cow::Borrowed(moments), sweeps: 0, converged: true };
        if self.ridge > 0.0 {
            for Moments { variables, products, .. } in adjusted.moments.to_mut() {
                variables
                    .iter()
                    .zip(1..)
                    .for_each(|(&v, i)| products[(i, i)] += self.prior_squares[v]);
            }
        }
        for (number, selection) in &self.selections {
            let selected = selection.fit(&adjusted.moments[*number], runtime)?;
            adjusted.moments.to_mut()[*number] = selected.moments;
            adjusted.sweeps = adjusted.sweeps.max(selected.sweeps);
            adjusted.converged &= selected.converged;
        }
        Ok(adjusted)
    }

    /// The divisor of a block's residual covariance, given the weight of its rows.
    pub fn cases(&self, number: usize, weight: f64) -> f64 {
        let is_covariates = number == 0 && self.covariates > 0;
        weight + if is_covariates { 0.0 } else { self.ridge }
    }

    /// The closed form from adjusted moments, which is also the M-step.
    pub fn estimate(&self, moments: &[Moments], runtime: &Runtime) -> Result<Root> {
        let cases = |number: usize| self.cases(number, moments[number].weight());
        Root::estimate(&self.blocks, moments, cases, runtime)
    }

    /// A draw from the posterior given complete data. Where a block has a graph, the draw for the
    /// saturated block is projected onto it.
    pub fn draw(
        &self,
        moments: &[Moments],
        stream: &mut Stream,
        runtime: &Runtime,
    ) -> Result<Root> {
        // A ridge shrinks the coefficients, so however many they are, they use at most half the cases.
        let df = |number: usize, coefficients: f64| {
            let cases = self.cases(number, moments[number].weight());
            let is_plain = self.ridge == 0.0 && self.selection(number).is_none();
            cases - if is_plain { coefficients } else { coefficients.min(cases / 2.0) }
        };
        let root =
            Root::draw(&self.blocks, &self.adjust(moments, runtime)?.moments, df, stream, runtime)?;
        if self.selections.is_empty() {
            return Ok(root);
        }
        let drawn = root
            .distribution(&self.blocks, runtime)?
            .block_moments(&self.blocks, &vec![0.0; block::size(&self.blocks)]);
        Root::matching(&self.blocks, &self.adjust(&drawn, runtime)?.moments, runtime)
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
            let set = self
                .selection(number)
                .map_or_else(|| block.scope(), |selection| selection.widest.clone());
            let needed = set.len() + 1;
            let rows = rows_of(number, needed);
            if rows < needed {
                return Err(Error::TooFewRows { set, rows, needed });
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
