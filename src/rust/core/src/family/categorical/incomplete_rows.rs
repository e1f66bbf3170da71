//! Whether categorical data have incomplete rows, and what those cost in degrees of freedom.

use super::CategoricalFit;
use crate::data::{Cases, Counts, Factor, Patterns, Table};
use crate::loglinear::terms::Terms;
use crate::{sets, Block, Cause, Result, Runtime, VarSet};

/// Past this many terms the table is far too sparse for its degrees of freedom to be of use.
const MOST_OBSERVABLE_TERMS: f64 = 1e5;

/// Cases of which some are incomplete.
pub struct IncompleteRows<'a> {
    pub counts: &'a Counts<'a>,
    pub cases: &'a Cases<'a, Factor<'a>>,
    pub patterns: Patterns,
    /// The levels of each variable that occur.
    pub seen: Vec<VarSet>,
}

impl<'a> IncompleteRows<'a> {
    /// `None` if every row observes everything or nothing. `margins`, if any, cover the variables.
    pub fn find(counts: &'a Counts, margins: &[Table], runtime: &Runtime) -> Result<Option<Self>> {
        let Counts::Cases(cases) = counts else {
            return require_equal_totals(margins).map(|()| None);
        };
        // Without weights the totals are exact, and save a pass.
        let is_full = |margin: &Table| margin.total() == cases.rows as f64;
        if cases.weights.is_none() && !margins.is_empty() && margins.iter().all(is_full) {
            return Ok(None);
        }
        let patterns = Patterns::of(cases, runtime)?;
        if patterns.incomplete_cases() == 0.0 {
            return Ok(None);
        }
        patterns.require_observed()?;
        let singles: Vec<VarSet> = (0..patterns.size).map(|v| vec![v]).collect();
        let seen = counts.margins(&singles, runtime)?.iter().map(Table::occupied).collect();
        Ok(Some(Self { counts, cases, patterns, seen }))
    }

    /// Records the cases in a fit. Its terms are the sets that lie in the scope of one of `model`
    /// and meet its variables.
    pub fn account(&self, mut found: CategoricalFit, model: &[Block]) -> CategoricalFit {
        found.fit.cases = self.patterns.cases();
        found.fit.incomplete = self.patterns.incomplete_cases();
        found.residual_df = self.testable(model).unwrap_or(f64::INFINITY).min(found.residual_df);
        found
    }

    /// With no complete row, only the terms that some row observes can be tested. This counts
    /// those that the model leaves out.
    fn testable(&self, model: &[Block]) -> Option<f64> {
        let patterns = &self.patterns;
        let sizes = || (0..patterns.count()).map(|pattern| patterns.observed_count(pattern));
        let terms: f64 = sizes().map(|size| (size as f64).exp2()).sum();
        if sizes().any(|size| size == patterns.size) || terms > MOST_OBSERVABLE_TERMS {
            return None;
        }
        let observed: Vec<VarSet> = (0..patterns.count()).map(|p| patterns.observed(p)).collect();
        let scopes = crate::block::scopes(model);
        let is_in_model = |term: &[usize]| {
            model.iter().zip(&scopes).any(|(block, scope)| {
                sets::is_subset(term, scope)
                    && term.iter().any(|&v| sets::contains(&block.variables, v))
            })
        };
        let terms = Terms::new(&observed, self.seen.clone()).ok()?;
        let left_out = terms.list[1..].iter().filter(|term| !is_in_model(&term.variables));
        Some(left_out.fold(0.0, |df, term| df + term.columns.len() as f64))
    }
}

/// Margins that were counted elsewhere say nothing of the rows that they lost.
fn require_equal_totals(margins: &[Table]) -> Result<()> {
    let most = margins.iter().map(Table::total).fold(0.0, f64::max);
    let short = margins.iter().find(|margin| margin.total() < most * (1.0 - 1e-10));
    short.map_or(Ok(()), |margin| Err(Cause::IncompleteMargin.of(margin.shape.variables.clone())))
}
