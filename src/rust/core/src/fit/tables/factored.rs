//! The closed form for incomplete tables (Perlman and Wu 1999).
//!
//! If every row that observes a block also observes its parents, the likelihood factors, and each
//! block's table is estimated from the rows that observe it.

use super::Doubt;
use crate::data::{Counts, Patterns, Table};
use crate::family::Categorical;
use crate::fit::fit_blocks;
use crate::network::CliqueTree;
use crate::structure::orientation::orient;
use crate::structure::Graph;
use crate::{block, Block, Result, Runtime};

pub struct Factored {
    /// The probabilities of the tree's cliques.
    pub marginals: Vec<Table>,
    pub log_likelihood: f64,
    pub doubt: Option<Doubt>,
}

/// Each block's scope lies in a clique of `tree`.
pub fn fit_factored(
    blocks: &[Block],
    tree: &CliqueTree,
    counts: &Counts,
    runtime: &Runtime,
) -> Result<Factored> {
    let margins = counts.margins(&block::scopes(blocks), runtime)?;
    let family = Categorical::seen_in(tree.levels.len(), blocks, &margins)?;
    let mut fit = fit_blocks(&family, blocks, &margins, runtime)?;
    let mut unmet = Vec::new();
    for ((block, margin), conditional) in blocks.iter().zip(&margins).zip(&mut fit.estimates) {
        let given = margin.sum_onto(&block.parents)?;
        if given.cells.contains(&0.0) {
            // Any distribution is a maximum where no row has these parents. The block's own
            // margin is the plainest.
            let mut filler = Table::filled(margin.shape.clone(), 1.0 / margin.total())?;
            filler.combine(&margin.sum_onto(&block.variables)?, |share, count| share * count);
            filler.combine(&given, |share, count| if count == 0.0 { share } else { 0.0 });
            conditional.merge(&filler, |own, filler| own + filler);
            unmet.push((block, given));
        }
    }
    let marginals = tree.calibrate(&tree.gather(&fit.estimates)?)?;
    let mut doubt = None;
    for (block, given) in unmet.iter().filter(|(block, _)| family.cells(&block.variables) > 1.0) {
        let fitted = tree.margin(&marginals, &block.parents)?.cells;
        if fitted.iter().zip(&given.cells).any(|(&p, &count)| p > 0.0 && count == 0.0) {
            doubt.get_or_insert(Doubt::NotIdentified(block.scope()));
        }
    }
    Ok(Factored { marginals, log_likelihood: fit.log_likelihood, doubt })
}

/// Blocks that give the tree's model, and whose parents are observed wherever they are, if there
/// are such.
pub fn observable_order(tree: &CliqueTree, patterns: &Patterns) -> Result<Option<Vec<Block>>> {
    Ok(orient(&Graph::from_sets(patterns.size, &tree.cliques())?, patterns.implications()))
}
