//! The partial correlation of two variables.

use super::refinement::Refining;
use crate::data::Sample;
use crate::structure::GivenPair;
use crate::{Block, Error, Result, Runtime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartialCorrelation {
    /// r / √(1 − r²), which keeps its digits as r nears ±1.
    pub slope: f64,
    /// The total weight of the rows that observe the variables.
    pub cases: f64,
}

/// The correlation of a pair given other variables, among the rows that observe them all.
pub fn partial_correlation(
    sample: &Sample,
    hypothesis: &GivenPair,
    runtime: &Runtime,
) -> Result<PartialCorrelation> {
    let (all, GivenPair { pair, given }) = (Block::new(hypothesis.scope(), Vec::new()), hypothesis);
    let moments = sample.block_moments(std::slice::from_ref(&all), runtime)?.remove(0);
    let (rows, size) = (moments.rows.min(moments.weight() as usize), all.variables.len());
    if rows <= size {
        return Err(Error::TooFewRows { set: all.variables, rows, needed: size + 1 });
    }
    let order = [&given[..], &[pair.0, pair.1]].concat();
    let factor = Refining::new(sample).factor(&moments, &order, runtime)?;
    let slope = factor.lower()[(size, size - 1)] / factor.lower()[(size, size)];
    Ok(PartialCorrelation { slope, cases: moments.weight() })
}

/// The same for many pairs, with `None` where the rows are too few or collinear.
pub fn partial_correlations(
    sample: &Sample,
    hypotheses: &[GivenPair],
    runtime: &Runtime,
) -> Result<Vec<Option<PartialCorrelation>>> {
    let work = hypotheses.len() as f64 * (1e3 + 10.0 * sample.unpooled.rows.len() as f64);
    runtime.map(hypotheses, work, |own| match partial_correlation(sample, own, runtime) {
        Err(error) if error.is_no_mle() => Ok(None),
        found => found.map(Some),
    })
}
