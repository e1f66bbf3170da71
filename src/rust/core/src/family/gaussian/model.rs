//! What is fitted: blocks, any graphs within them, covariates and a prior.

use super::aliasing::{self, pin_dependent, Alias};
use super::covariance_selection::CovarianceSelection;
use super::root::Root;
use super::{Gaussian, Ridge};
use crate::data::{Moments, Patterns, Sample};
use crate::error::require;
use crate::fit::em::Control;
use crate::fit::{estimate_blocks, Convergence};
use crate::structure::lattice::bit_set;
use crate::structure::orientation::orient;
use crate::structure::pieces::{Piece, Split};
use crate::structure::{GeneratingClass, Lattice, Structure};
use crate::{block, sets, Block, Error, Result, Runtime};
use std::borrow::Cow;

pub enum Specification {
    Given(Structure),
    /// The lattice that the patterns generate, with the covariates as an element.
    Generated,
    Unrestricted,
}

impl Specification {
    /// The most variables of a pattern whose moments are worth taking. A sparse graph needs few of
    /// its cross-products.
    pub fn widest_pooled(&self, runtime: &Runtime) -> Result<usize> {
        let Self::Given(Structure::Graph(class)) = self else { return Ok(usize::MAX) };
        let blocks = graph_blocks(class, None, runtime)?.0;
        Ok((16 * blocks.iter().map(|block| block.order().len().pow(2)).sum::<usize>()).isqrt())
    }
}

/// The graph of each block that is not saturated, by the block's number.
type Selections = Vec<(usize, CovarianceSelection)>;

/// Covariates are the first variables. They are always observed, and form a block that is a
/// parent of all the others, so their own distribution has no effect on the rest.
#[derive(Clone)]
pub struct Model {
    pub blocks: Vec<Block>,
    pub covariates: usize,
    pub family: Gaussian,
    pub control: Control,
    /// None until [`Model::with_aliases`] has looked for them.
    pub aliases: Vec<Alias>,
    is_graph: bool,
    selections: Selections,
}

impl Model {
    /// `ridge` is a number of imaginary cases.
    pub fn new(
        specification: Specification,
        covariates: usize,
        ridge: f64,
        sample: &Sample,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (patterns, size, mut selections) = (&sample.patterns, sample.size(), Vec::new());
        require(covariates < size, "there are too many covariates")?;
        let is_graph = matches!(specification, Specification::Given(Structure::Graph(_)));
        let blocks = match specification {
            Specification::Given(Structure::Graph(class)) => {
                require(class.size == size, "the model does not match its data")?;
                let mut blocks;
                let patterns = Some(patterns).filter(|_| covariates == 0);
                (blocks, selections) = graph_blocks(&class, patterns, runtime)?;
                if covariates > 0 {
                    // Every generator holds the covariates, and so the first block does.
                    let given = sets::collect(0..covariates);
                    blocks[0] =
                        Block::new(sets::difference(&blocks[0].variables, &given), given.clone());
                    blocks.insert(0, Block::new(given, Vec::new()));
                    selections.iter_mut().for_each(|(number, _)| *number += 1);
                }
                blocks
            }
            Specification::Given(Structure::Lattice(lattice)) => lattice.blocks,
            Specification::Generated => {
                let own = bit_set(size, &sets::collect(0..covariates));
                Lattice::generated_by(size, patterns.bit_sets().chain([own]), runtime)?.blocks
            }
            Specification::Unrestricted => nearest_chain(patterns, covariates).blocks,
        };
        require(block::size(&blocks) == size, "the model does not match its data")?;
        let family = Gaussian { prior: Ridge::new(ridge, covariates, sample, runtime)? };
        let (control, aliases) = (Control::default(), Vec::new());
        Ok(Self { blocks, covariates, family, control, aliases, is_graph, selections })
    }

    /// The same model, knowing which effects `sample` does not identify. A ridge or a graph's
    /// missing edges can settle all but those of the covariates.
    pub fn with_aliases(&self, sample: &Sample, runtime: &Runtime) -> Result<Self> {
        let is_free = self.family.prior.is_flat() && !self.is_graph;
        let most = if is_free { sample.size() } else { self.covariates };
        let aliases = aliasing::find(&self.blocks, most, sample, runtime)?;
        // Runs from several starts would differ in those effects.
        let control =
            Control { restarts: self.control.restarts && aliases.is_empty(), ..self.control };
        Ok(Self { aliases, control, ..self.clone() })
    }

    /// How many of a variable's coefficients on `predictors` are redundant.
    pub(super) fn aliased(&self, variable: usize, predictors: &[usize]) -> usize {
        let is_among = |alias: &Alias| {
            let last = alias.slopes.iter().rposition(|&slope| slope != 0.0);
            last.is_some_and(|last| sets::contains(predictors, last))
        };
        self.aliases.iter().filter(|alias| alias.variable == variable && is_among(alias)).count()
    }

    /// The same model, for data with the same patterns.
    pub(super) fn for_other_data(&self, control: Control) -> Self {
        Self { control, aliases: Vec::new(), ..self.clone() }
    }

    /// Whether every block is saturated.
    pub(super) fn is_saturated(&self) -> bool {
        self.selections.is_empty()
    }

    /// The number of neighbours of each variable in each block that is not.
    pub(super) fn piece_degrees(&self) -> impl Iterator<Item = f64> + '_ {
        let neighbours = self.selections.iter().flat_map(|(_, own)| &own.neighbours);
        neighbours.map(|own| own.len().saturating_sub(self.covariates) as f64)
    }

    pub(super) fn selection(&self, number: usize) -> Option<&CovarianceSelection> {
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

    /// The moments to which saturated blocks are fitted: with those of the imaginary cases, with
    /// aliased effects held at 0, and with the covariances that a block's graph implies.
    pub fn adjust<'a>(
        &self,
        moments: &'a [Moments],
        runtime: &Runtime,
    ) -> Result<(Cow<'a, [Moments]>, Convergence)> {
        let (mut moments, mut convergence) = (Cow::Borrowed(moments), Convergence::CLOSED_FORM);
        if !self.family.prior.is_flat() {
            moments.to_mut().iter_mut().for_each(|moments| self.family.prior.add_to(moments));
        }
        for (number, Block { variables, parents }) in self.blocks.iter().enumerate() {
            if self.aliases.iter().any(|alias| sets::contains(variables, alias.variable)) {
                pin_dependent(&mut moments.to_mut()[number], parents, runtime)?;
            }
        }
        for (number, selection) in &self.selections {
            convergence.include(&selection.fit(&mut moments.to_mut()[*number], runtime)?);
        }
        Ok((moments, convergence))
    }

    /// The divisor of a block's residual covariance.
    pub(super) fn cases(&self, number: usize, moments: &[Moments]) -> f64 {
        moments[number].weight() + self.family.prior.cases_in(&self.blocks[number])
    }

    /// The closed form from adjusted moments.
    pub(super) fn estimate(&self, moments: &[Moments], runtime: &Runtime) -> Result<Root> {
        estimate_blocks(&self.family, &self.blocks, moments, runtime).map(Root)
    }

    /// Each scope K needs |K| + 1 rows (Andersson and Perlman 1991, Theorem 3). If one lacks them
    /// then so does each scope that holds it, and the last to lack them is maximal.
    pub fn check_rows(&self, rows_of: impl Fn(usize, usize) -> usize) -> Result<()> {
        for (number, block) in
            self.blocks.iter().enumerate().rev().filter(|_| self.family.prior.is_flat())
        {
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

/// The pieces of a graph whose cliques are the generators, or an order in which the `patterns` need
/// no EM, if there is one.
fn graph_blocks(
    class: &GeneratingClass,
    patterns: Option<&Patterns>,
    runtime: &Runtime,
) -> Result<(Vec<Block>, Selections)> {
    if let Some(tree) = class.junction_tree() {
        let order = match patterns.filter(|own| !own.factor_over(&tree.blocks)) {
            Some(patterns) => orient(&class.graph()?, patterns.implications()),
            None => None,
        };
        return Ok((order.unwrap_or(tree.blocks), Vec::new()));
    }
    let graph = class.graph()?;
    let pieces = Split::of(class, &[], &vec![1.0; class.size], runtime)?.pieces;
    let selection = |(number, piece): (usize, &Piece)| {
        let widest = piece.generators.iter().max_by_key(|clique| clique.len())?;
        let own = || CovarianceSelection::new(&graph, &piece.block.scope(), widest.clone());
        (!piece.is_saturated()).then(|| (number, own()))
    };
    let selections = pieces.iter().enumerate().filter_map(selection).collect();
    Ok((pieces.into_iter().map(|piece| piece.block).collect(), selections))
}

/// A chain, which assumes nothing. The best observed variables come first, which leaves EM little
/// to fill in, and nothing if the data are monotone.
fn nearest_chain(patterns: &Patterns, covariates: usize) -> Lattice {
    let mut missing = vec![0; patterns.size];
    for (pattern, rows) in patterns.rows.iter().enumerate() {
        patterns.missing(pattern).for_each(|v| missing[v] += rows);
    }
    let mut order: Vec<usize> = (0..patterns.size).collect();
    order[covariates..].sort_by_key(|&v| missing[v]);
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
