//! Decomposable models of categorical data.

use crate::data::{Counts, Patterns, Table};
use crate::family::categorical::positive_cells;
use crate::family::Categorical;
use crate::fit::{fit_blocks, BlockFit};
use crate::sets::VarSet;
use crate::structure::JunctionTree;
use crate::{block, Error, Result, Runtime};

pub struct DecomposableFit {
    pub fit: BlockFit<Table>,
    /// The number of cases.
    pub total: f64,
    /// The rank of the design on the cells with a positive fit.
    pub rank: f64,
    /// Cells with a positive fit, less the rank of the design on them. Infinite past 1e308.
    pub residual_df: f64,
    /// The cells of the full table, over the levels that occur.
    pub cells: f64,
}

/// The maximum likelihood estimate, from one pass over the data and without the full table.
pub fn fit_decomposable(
    tree: &JunctionTree,
    counts: &Counts,
    runtime: &Runtime,
) -> Result<DecomposableFit> {
    let margins = counts.margins(&block::scopes(&tree.blocks), runtime)?;
    require_complete(counts, &margins, runtime)?;
    fit_margins(tree, counts.levels().len(), &margins, runtime)
}

/// The estimate from the margins of the cliques.
pub fn fit_margins(
    tree: &JunctionTree,
    size: usize,
    margins: &[Table],
    runtime: &Runtime,
) -> Result<DecomposableFit> {
    let total = margins.first().map_or(0.0, Table::total);
    if total <= 0.0 {
        return Err(Error::NoRows);
    }
    let family = Categorical::seen_in(size, &tree.blocks, margins)?;
    let rank = design_rank(tree, margins)?;
    Ok(DecomposableFit {
        fit: fit_blocks(&family, &tree.blocks, margins, runtime)?,
        total,
        rank,
        residual_df: fitted_cells(tree, margins)? - rank,
        cells: family.levels_seen.iter().map(|&levels| levels as f64).product(),
    })
}

fn require_complete(counts: &Counts, margins: &[Table], runtime: &Runtime) -> Result<()> {
    let Counts::Cases(cases) = counts else {
        return Ok(());
    };
    // Without weights the totals are exact, and save a pass.
    if cases.weights.is_none() && margins.iter().all(|margin| margin.total() == cases.rows as f64) {
        return Ok(());
    }
    let patterns = Patterns::of(cases, runtime)?;
    let lacks = |&v: &usize| {
        (0..patterns.count()).any(|p| patterns.weights[p] > 0.0 && !patterns.observes(p, v))
    };
    let variables: VarSet = (0..patterns.size).filter(lacks).collect();
    variables.is_empty().then_some(()).ok_or(Error::Incomplete { variables })
}

/// The number of cells at which every clique's margin is positive, by one pass to the root.
pub fn fitted_cells(tree: &JunctionTree, margins: &[Table]) -> Result<f64> {
    let mut messages: Vec<Vec<Table>> = vec![Vec::new(); margins.len()];
    let mut cells = 1.0;
    for (place, margin) in margins.iter().enumerate().rev() {
        let mut ways = margin.clone();
        ways.cells.iter_mut().for_each(|cell| *cell = f64::from(*cell > 0.0));
        for message in messages[place].drain(..) {
            // A count may have overflowed, and 0 × ∞ must be 0.
            ways.combine(
                &message,
                |own, below| if own == 0.0 || below == 0.0 { 0.0 } else { own * below },
            );
        }
        match tree.attachments[place] {
            Some(parent) => messages[parent].push(ways.sum_onto(&tree.blocks[place].parents)?),
            None => cells *= ways.total(),
        }
    }
    Ok(cells)
}

/// The positive cells of the cliques' margins, less those of the separators after the first.
fn design_rank(tree: &JunctionTree, margins: &[Table]) -> Result<f64> {
    let mut rank = 1;
    for (block, margin) in tree.blocks.iter().zip(margins) {
        rank += positive_cells(margin) - positive_cells(&margin.sum_onto(&block.parents)?);
    }
    Ok(rank as f64)
}
