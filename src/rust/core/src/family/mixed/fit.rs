//! Decomposable models of mixed data (Frydenberg and Lauritzen 1989).

use super::{Mixed, MixedEstimate};
use crate::data::{CellMoments, MixedSample, Patterns};
use crate::fit::{fit_blocks, Fit};
use crate::structure::orientation::{mixed_graph, orient};
use crate::structure::GeneratingClass;
use crate::{sets, Cause, Result, Runtime};

pub struct MixedFit {
    pub fit: Fit<MixedEstimate>,
    pub moments: Vec<CellMoments>,
    /// The number of parameters that empty cells leave.
    pub rank: f64,
}

/// The closed form. Incomplete rows count if each observes the parents of what it observes.
///
/// ```
/// use closedform_core::data::mixed::{MixedSample, Variable};
/// use closedform_core::data::{Cases, Codes, Factor, Numeric};
/// use closedform_core::family::mixed::{fit_mixed, MixedEstimate};
/// use closedform_core::{structure::GeneratingClass, Runtime};
/// let arm = Variable::Discrete(Factor { codes: Codes::Wide(&[1, 1, 2, 2]), levels: 2 });
/// let y = Variable::Continuous(Numeric::Real(&[1.0, 3.0, 6.0, 8.0]));
/// let sample = MixedSample { cases: Cases::new(vec![arm, y], None).unwrap(), groups: None };
/// let model = GeneratingClass::new(2, vec![vec![0, 1]]);
/// let found = fit_mixed(&model, &sample, &Runtime::detached(1));
/// let MixedEstimate::Continuous(y) = &found.unwrap().fit.estimates[1] else { panic!() };
/// assert_eq!((&y.intercepts.cells[..], y.variance), (&[2.0, 7.0][..], 1.0));
/// ```
pub fn fit_mixed(
    class: &GeneratingClass,
    sample: &MixedSample,
    runtime: &Runtime,
) -> Result<MixedFit> {
    let discrete = sample.cases.discrete();
    let graph = mixed_graph(class, &discrete, runtime)?;
    let patterns = Patterns::of(&sample.cases, runtime)?;
    patterns.require_observed()?;
    let is_observed_with = patterns.implications();
    let may_precede =
        |parent: usize, v: usize| (discrete[parent] || !discrete[v]) && is_observed_with(parent, v);
    let blocks = orient(&graph, may_precede);
    let blocks = blocks.ok_or_else(|| Cause::NoClosedForm.of(patterns.incomplete_variables()))?;
    let work = 10.0 * sample.cases.values();
    let moments = runtime.map(&blocks, work, |block| sample.moments(&block.scope(), runtime))?;
    let mut rank = 0;
    for (block, CellMoments { counts, continuous, .. }) in blocks.iter().zip(&moments) {
        let given = sets::difference(&counts.shape.variables, &block.variables);
        let met = counts.sum_onto(&given)?.positive_cells();
        rank += if continuous.is_empty() {
            counts.positive_cells() - met
        } else {
            met + continuous.len()
        };
        // A block must be observed in each cell of its discrete parents that occurs at all.
        let lacks_rows = given.iter().any(|&parent| !is_observed_with(block.variables[0], parent));
        if lacks_rows && sample.moments(&given, runtime)?.counts.positive_cells() != met {
            return Err(Cause::UnobservedCell.of([&block.variables[..], &given].concat()));
        }
    }
    let fit = fit_blocks(&Mixed, &blocks, &moments, runtime)?;
    let fit = Fit { cases: patterns.cases(), incomplete: patterns.incomplete_cases(), ..fit };
    Ok(MixedFit { fit, moments, rank: rank as f64 })
}
