//! Decomposable models of categorical data.

use super::factored::{fit_factored, observable_order};
use super::incomplete::{climb, Effort};
use super::missing::Missing;
use super::{Search, TableFit};
use crate::data::{Counts, Table};
use crate::family::{Categorical, Family};
use crate::fit::fit_blocks;
use crate::network::CliqueTree;
use crate::structure::JunctionTree;
use crate::{Error, Result, Runtime};

/// The maximum likelihood estimate, without the full table. Complete data take one pass.
pub fn fit_decomposable(
    tree: &JunctionTree,
    counts: &Counts,
    effort: Effort,
    runtime: &Runtime,
) -> Result<TableFit> {
    let tree = CliqueTree::new(tree, &counts.levels())?;
    let margins = counts.margins(&tree.cliques(), runtime)?;
    match Missing::find(counts, &margins, runtime)? {
        None => fit_margins(&tree, &margins, runtime),
        Some(missing) => fit_incomplete(&tree, &missing, effort, runtime),
    }
}

/// The estimate from the margins of the cliques.
pub fn fit_margins(tree: &CliqueTree, margins: &[Table], runtime: &Runtime) -> Result<TableFit> {
    let total = margins.first().map_or(0.0, Table::total);
    if total <= 0.0 {
        return Err(Error::NoRows);
    }
    let family = Categorical::seen_in(tree.levels.len(), &tree.blocks, margins)?;
    let fit = fit_blocks(&family, &tree.blocks, margins, runtime)?;
    let shape = describe(tree, &family, margins)?;
    Ok(TableFit { conditionals: fit.estimates, log_likelihood: fit.log_likelihood, total, ..shape })
}

/// The blocks, and the sizes that follow from which cells of the cliques are positive.
fn describe(tree: &CliqueTree, family: &Categorical, margins: &[Table]) -> Result<TableFit> {
    let rank = tree.design_rank(margins)?;
    Ok(TableFit {
        blocks: tree.blocks.clone(),
        dimension: tree.blocks.iter().map(|block| family.dimension(block)).sum(),
        rank,
        residual_df: tree.positive_cells(margins)? - rank,
        cells: family.all_cells(),
        ..TableFit::default()
    })
}

fn fit_incomplete(
    tree: &CliqueTree,
    missing: &Missing,
    effort: Effort,
    runtime: &Runtime,
) -> Result<TableFit> {
    let (marginals, log_likelihood, search) = match observable_order(tree, &missing.patterns)? {
        Some(blocks) => {
            let found = fit_factored(&blocks, tree, missing.counts, runtime)?;
            let search = Search { doubt: found.doubt, ..Search::default() };
            (found.marginals, found.log_likelihood, search)
        }
        None => {
            let maximize = |counts: &[Table]| Ok((tree.conditionals(counts)?, true));
            let found = climb(tree, &[], missing, &maximize, effort, runtime)?;
            (found.marginals, found.log_likelihood, found.search)
        }
    };
    let family = Categorical::seen_in(tree.levels.len(), &tree.blocks, &marginals)?;
    let shape = describe(tree, &family, &marginals)?;
    let fit =
        TableFit { conditionals: tree.conditionals(&marginals)?, log_likelihood, search, ..shape };
    Ok(missing.account(fit, &tree.blocks))
}
