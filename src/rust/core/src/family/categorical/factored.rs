//! The closed form for incomplete tables (Perlman and Wu 1999).
//!
//! If every row that observes a block also observes its parents, the likelihood factors, and each
//! block's table is estimated from the rows that observe it.

use super::fit::fit_margins;
use crate::data::Table;
use crate::fit::{Convergence, Diagnostic, Maximum};
use crate::network::CliqueTree;
use crate::{Block, Result, Runtime};

/// The probabilities of the cliques of `tree`, in one of which each block's scope lies. Each of
/// `margins` is among the rows that observe its block.
pub fn fit_factored(
    blocks: &[Block],
    margins: &[Table],
    tree: &CliqueTree,
    runtime: &Runtime,
) -> Result<Maximum<Table>> {
    let mut fit = fit_margins(blocks, margins, runtime)?;
    let mut unmet = Vec::new();
    for ((block, margin), conditional) in blocks.iter().zip(margins).zip(&mut fit.estimates) {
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
    let mut convergence = Convergence::CLOSED_FORM;
    for (block, given) in
        unmet.iter().filter(|(block, _)| fit.levels.dimension(&block.variables) > 0.0)
    {
        let fitted = tree.margin(&marginals, &block.parents)?.cells;
        if fitted.iter().zip(&given.cells).any(|(&p, &count)| p > 0.0 && count == 0.0) {
            convergence.diagnostic.get_or_insert(Diagnostic::NotIdentified(block.scope()));
        }
    }
    Ok(Maximum { statistics: marginals, log_likelihood: fit.log_likelihood, convergence })
}
