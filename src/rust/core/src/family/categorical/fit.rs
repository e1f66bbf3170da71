//! Models whose blocks are saturated: decomposable graphs, and lattices (Perlman and Wu 1999).

use super::em::{CategoricalEm, Effort};
use super::factored::fit_factored;
use super::incomplete_rows::IncompleteRows;
use super::Categorical;
use crate::data::{Counts, Table};
use crate::error::require;
use crate::fit::{estimate_blocks, fit_blocks, Fit, Maximum};
use crate::network::tree::design_rank;
use crate::network::{CliqueTree, Propagation};
use crate::structure::orientation::orient;
use crate::structure::{Graph, JunctionTree, Lattice};
use crate::{block, Block, Cause, Result, Runtime};

#[derive(Clone, Debug)]
pub struct CategoricalFit {
    pub fit: Fit<Table>,
    /// The rank of the design on the cells with a positive fit.
    pub rank: f64,
    /// Cells with a positive fit, less that rank. Infinite past 1e308.
    pub residual_df: f64,
    /// The possible cells of the full table, over the levels that occur.
    pub cells: f64,
}

impl CategoricalFit {
    /// `margins` are of the blocks' scopes, and `positive` cells of the full table have a fit.
    fn new(fit: Fit<Table>, margins: &[Table], positive: f64) -> Result<Self> {
        let (rank, cells) = (design_rank(&fit.blocks, margins)?, fit.levels.0.iter().product());
        Ok(Self { fit, rank, residual_df: positive - rank, cells })
    }
}

/// The closed form from the margins of the blocks' scopes, unless they are empty.
pub(super) fn fit_margins(
    blocks: &[Block],
    margins: &[Table],
    runtime: &Runtime,
) -> Result<Fit<Table>> {
    let fit = fit_blocks(&Categorical, blocks, margins, runtime)?;
    (fit.cases > 0.0).then_some(fit).ok_or(Cause::NoRows.of([]))
}

/// The maximum likelihood estimate, without the full table. Complete data take one pass.
///
/// ```
/// use closedform_core::data::{Counts, Shape};
/// use closedform_core::family::categorical::{fit_decomposable, Effort};
/// use closedform_core::{structure::JunctionTree, Runtime};
/// let counts = Counts::Table { shape: Shape::alone(&[2, 2]), cells: &[10.0, 30.0, 15.0, 45.0] };
/// let independence = JunctionTree::new(2, &[vec![0], vec![1]]).unwrap();
/// let found = fit_decomposable(&independence, &counts, Effort::Thorough, &Runtime::detached(1));
/// assert_eq!(found.unwrap().fit.estimates[0].cells, [0.25, 0.75]);
/// ```
pub fn fit_decomposable(
    tree: &JunctionTree,
    counts: &Counts,
    effort: Effort,
    runtime: &Runtime,
) -> Result<CategoricalFit> {
    let tree = CliqueTree::new(tree, &counts.levels())?;
    let margins = counts.margins(&tree.cliques(), runtime)?;
    let Some(rows) = IncompleteRows::find(counts, &margins, runtime)? else {
        let fit = fit_margins(&tree.blocks, &margins, runtime)?;
        return CategoricalFit::new(fit, &margins, tree.positive_cells(&margins)?);
    };
    let graph = Graph::from_sets(tree.levels.len(), &tree.cliques())?;
    let maximum = match orient(&graph, rows.patterns.implications()) {
        Some(order) => {
            fit_factored(&order, &counts.margins(&block::scopes(&order), runtime)?, &tree, runtime)?
        }
        None => {
            let m_step =
                |n: &[Table]| Ok((estimate_blocks(&Categorical, &tree.blocks, n, runtime)?, true));
            CategoricalEm::new(&tree, &[], &rows, &m_step, runtime)?.maximize(effort, runtime)?
        }
    };
    let fitted = &maximum.statistics;
    let fit = at_maximum(fit_margins(&tree.blocks, fitted, runtime)?, &maximum, &margins);
    Ok(rows.account(CategoricalFit::new(fit, fitted, tree.positive_cells(fitted)?)?, &tree.blocks))
}

/// The model of `lattice`, or of the one that the pattern generates. It has a closed form if the
/// lattice holds every row's observed set, and takes EM otherwise.
pub fn fit_lattice(
    lattice: Option<&Lattice>,
    counts: &Counts,
    effort: Effort,
    runtime: &Runtime,
) -> Result<CategoricalFit> {
    let (levels, rows) = (counts.levels(), IncompleteRows::find(counts, &[], runtime)?);
    let blocks = match (lattice, &rows) {
        (Some(lattice), _) => lattice.blocks.clone(),
        (None, None) => vec![Block::new((0..levels.len()).collect(), Vec::new())],
        (None, Some(rows)) => {
            Lattice::generated_by(levels.len(), rows.patterns.bit_sets(), runtime)?.blocks
        }
    };
    require(block::size(&blocks) == levels.len(), "the model does not match its data")?;
    let scopes = block::scopes(&blocks);
    let tree = CliqueTree::covering(scopes.clone(), &levels, runtime)?;
    let margins = counts.margins(&scopes, runtime)?;
    let maximum = match rows.as_ref().filter(|rows| !rows.factor_over(&blocks)) {
        None => fit_factored(&blocks, &margins, &tree, runtime)?,
        Some(rows) => {
            let propagation = Propagation::new(&tree)?;
            let m_step = |counts: &[Table]| {
                let counts = tree.margins(counts, &scopes, runtime)?;
                let factors: Vec<Table> = estimate_blocks(&Categorical, &blocks, &counts, runtime)?;
                Ok((propagation.normalize(&tree.gather(&factors)?)?, true))
            };
            CategoricalEm::new(&tree, &[], rows, &m_step, runtime)?.maximize(effort, runtime)?
        }
    };
    let fitted = tree.margins(&maximum.statistics, &scopes, runtime)?;
    let fit = at_maximum(fit_margins(&blocks, &fitted, runtime)?, &maximum, &margins);
    let fit = CategoricalFit::new(fit, &fitted, tree.positive_cells(&maximum.statistics)?)?;
    Ok(match rows {
        Some(rows) => rows.account(fit, &blocks),
        None => fit,
    })
}

/// A closed form from fitted probabilities, with the likelihood and cases of the `observed` margins.
pub(super) fn at_maximum(
    fit: Fit<Table>,
    maximum: &Maximum<Table>,
    observed: &[Table],
) -> Fit<Table> {
    Fit {
        log_likelihood: maximum.log_likelihood,
        convergence: maximum.convergence.clone(),
        block_cases: observed.iter().map(Table::total).collect(),
        cases: observed[0].total(),
        ..fit
    }
}
