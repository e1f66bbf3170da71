//! A block's conditional probabilities as parameters: one multinomial for each cell of its parents.

use crate::data::{Cases, Counts, Projection, Shape, Table, Variable};
use crate::infer::covariance::BlockCovariance;
use crate::infer::influence::{Influence, Visitor};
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

/// A case moves the probabilities of its parents' cell towards its own outcome.
pub struct MultinomialInfluence<'a> {
    cases: &'a Cases<'a, Variable<'a>>,
    /// Of the block's variables, and of its parents.
    shapes: [Shape; 2],
    probabilities: Vec<Probability>,
}

impl<'a> MultinomialInfluence<'a> {
    /// `shape` is that of the block's scope.
    pub fn new(
        block: &Block,
        shape: &Shape,
        probabilities: Vec<Probability>,
        cases: &'a Cases<'a, Variable<'a>>,
    ) -> Self {
        let shapes = [&block.variables, &block.parents].map(|set| shape.restrict(set));
        Self { cases, shapes, probabilities }
    }
}

impl Influence for MultinomialInfluence<'_> {
    fn size(&self) -> usize {
        self.probabilities.len()
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let mut values = vec![0.0; self.size()];
        for (i, &row) in rows.iter().enumerate() {
            let level = |v: usize| self.cases.columns[v].factor()?.level(row as usize);
            let [Some(outcome), Some(given)] = self.shapes.each_ref().map(|own| own.cell(level))
            else {
                continue;
            };
            for (value, p) in values.iter_mut().zip(&self.probabilities) {
                let change = || (f64::from(p.outcome == outcome) - p.value) / p.cases;
                *value = if p.given == given { change() } else { 0.0 };
            }
            visitor(i, &values);
        }
    }
}
