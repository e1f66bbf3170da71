//! A block's conditional probabilities as parameters: one multinomial for each cell of its parents.

use crate::data::{Counts, Projection, Table};
use crate::infer::covariance::BlockCovariance;
use crate::limits::COEFFICIENTS;
use crate::{block, Block, Result, Runtime};

/// The probability of one cell of a block's scope, given the parents.
pub struct Probability {
    /// NaN if no case has these parents.
    pub value: f64,
    /// The cell of the block's variables, and that of its parents, with the cases in the latter.
    outcome: usize,
    given: usize,
    pub cases: f64,
}

/// Every cell of `conditional`, in its order. `counts` are those behind it, if it is a closed form.
pub fn probabilities(
    block: &Block,
    conditional: &Table,
    counts: Option<&Table>,
) -> Result<Vec<Probability>> {
    let (shape, totals) = (&conditional.shape, conditional.sum_onto(&block.parents)?);
    let cases = counts.map_or(Ok(totals.clone()), |counts| counts.sum_onto(&block.parents))?.cells;
    let [own, parents] =
        [&block.variables, &block.parents].map(|set| Projection::new(shape, &shape.restrict(set)));
    let probability = |((outcome, given), &p): ((usize, usize), &f64)| {
        let value = if totals.cells[given].min(cases[given]) > 0.0 { p } else { f64::NAN };
        Probability { value, outcome, given, cases: cases[given] }
    };
    Ok(own.places().zip(parents.places()).zip(&conditional.cells).map(probability).collect())
}

/// The free parameters of each block of a lattice model: all outcomes but the first, with the
/// outcome varying fastest. `counts` are the data, if the fit is a closed form.
pub fn free_probabilities(
    blocks: &[Block],
    conditionals: &[Table],
    counts: Option<&Counts>,
    runtime: &Runtime,
) -> Result<Vec<Vec<Probability>>> {
    COEFFICIENTS.check(conditionals.iter().map(|table| table.cells.len() as f64).sum(), &[])?;
    let margins =
        counts.map(|counts| counts.margins(&block::scopes(blocks), runtime)).transpose()?;
    let of_block = |i: usize| {
        let mut free =
            probabilities(&blocks[i], &conditionals[i], margins.as_ref().map(|all| &all[i]))?;
        free.retain(|p| p.outcome > 0);
        free.sort_unstable_by_key(|p| (p.given, p.outcome));
        Ok(free)
    };
    (0..blocks.len()).map(of_block).collect()
}

/// (diag p − p pᵀ) / n within each multinomial, and 0 between them.
pub fn covariance(probabilities: Vec<Probability>) -> BlockCovariance {
    let (size, support) = (probabilities.len(), probabilities.iter().map(|p| p.cases).collect());
    let entry = move |i: usize, j: usize| {
        let (a, b) = (&probabilities[i], &probabilities[j]);
        f64::from(a.given == b.given) * a.value * (f64::from(i == j) - b.value) / a.cases
    };
    BlockCovariance { size, entry: Box::new(entry), support }
}
