//! Lattice conditional independence models of categorical data (Perlman and Wu 1999).

use super::factored::fit_factored;
use super::incomplete::{climb, Effort};
use super::missing::Missing;
use super::{Search, TableFit};
use crate::data::{Counts, Patterns, Table};
use crate::family::{Categorical, Family};
use crate::network::tree::design_rank;
use crate::network::{CliqueTree, Propagation};
use crate::structure::Lattice;
use crate::{block, Block, Error, Result, Runtime};

/// The model of `blocks`, or of the lattice that the pattern generates. It has a closed form if
/// the lattice holds every row's observed set, and takes EM otherwise.
pub fn fit_lattice(
    blocks: Option<Vec<Block>>,
    counts: &Counts,
    effort: Effort,
    runtime: &Runtime,
) -> Result<TableFit> {
    let levels = counts.levels();
    let missing = Missing::find(counts, &[], runtime)?;
    let blocks = match (blocks, &missing) {
        (Some(blocks), _) => blocks,
        (None, None) => vec![Block::new((0..levels.len()).collect(), Vec::new())],
        (None, Some(missing)) => {
            Lattice::generated_by(levels.len(), missing.patterns.bit_sets(), runtime)?.blocks
        }
    };
    let scopes = block::scopes(&blocks);
    let tree = CliqueTree::covering(scopes.clone(), &levels, runtime)?;
    let total = match &missing {
        Some(missing) => missing.patterns.cases(),
        None => counts.margins(&scopes[..1], runtime)?[0].total(),
    };
    if total <= 0.0 {
        return Err(Error::NoRows);
    }
    let conditionals = |margins: &[Table]| -> Result<Vec<Table>> {
        margins.iter().zip(&blocks).map(|(margin, b)| margin.conditional(&b.parents)).collect()
    };
    let (marginals, log_likelihood, search) = match &missing {
        Some(missing) if !holds_patterns(&blocks, &missing.patterns) => {
            let propagation = Propagation::new(&tree)?;
            let maximize = |counts: &[Table]| {
                let factors = conditionals(&tree.margins(counts, &scopes, runtime)?)?;
                Ok((propagation.normalize(&tree.gather(&factors)?)?, true))
            };
            let found = climb(&tree, &[], missing, &maximize, effort, runtime)?;
            (found.marginals, found.log_likelihood, found.search)
        }
        _ => {
            let found = fit_factored(&blocks, &tree, counts, runtime)?;
            (
                found.marginals,
                found.log_likelihood,
                Search { doubt: found.doubt, ..Search::default() },
            )
        }
    };
    let margins = tree.margins(&marginals, &scopes, runtime)?;
    let family = Categorical::seen_in(levels.len(), &blocks, &margins)?;
    let rank = design_rank(&blocks, &margins)?;
    let fit = TableFit {
        blocks: blocks.clone(),
        conditionals: conditionals(&margins)?,
        log_likelihood,
        dimension: blocks.iter().map(|block| family.dimension(block)).sum(),
        total,
        incomplete: 0.0,
        rank,
        residual_df: tree.positive_cells(&marginals)? - rank,
        cells: family.all_cells(),
        search,
    };
    Ok(match missing {
        Some(missing) => missing.account(fit, &blocks),
        None => fit,
    })
}

/// Whether a row that observes any of a block observes its whole scope.
fn holds_patterns(blocks: &[Block], patterns: &Patterns) -> bool {
    blocks.iter().all(|block| {
        let scope = patterns.mask_of(&block.scope());
        let meets =
            |&pattern: &usize| block.variables.iter().any(|&v| patterns.observes(pattern, v));
        (0..patterns.count()).filter(meets).all(|pattern| patterns.covers(pattern, &scope))
    })
}
