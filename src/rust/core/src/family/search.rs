//! The search for a decomposable model, under the score of the family that the columns call for.

use super::{categorical, gaussian, mixed};
use crate::data::{Cases, Levels, Patterns, Variable};
use crate::search::{search, Penalty, SearchResult, Settings};
use crate::structure::orientation::mixed_graph;
use crate::structure::GeneratingClass;
use crate::{Cause, Result, Runtime};

/// The best model found, and the penalty used, which by default is that of BIC. Mixed data must
/// be complete.
///
/// ```
/// use closedform_core::data::{mixed::Variable, Cases, Codes, Factor};
/// use closedform_core::{family::search_cases, search::Settings, Runtime};
/// // The first two variables agree, and the third is independent of them.
/// let codes = [[1, 1, 2, 2], [1, 1, 2, 2], [1, 2, 1, 2]];
/// let factors = codes.iter().map(|own| Factor { codes: Codes::Wide(own), levels: 2 });
/// let cases = Cases::new(factors.map(Variable::Discrete).collect(), Some(&[25.0; 4])).unwrap();
/// let start = vec![vec![0], vec![1], vec![2]];
/// let (fixed, surcharges) = (Default::default(), None);
/// let settings = Settings { penalty: None, start, fixed, largest: 3, surcharges };
/// let (found, _) = search_cases(cases, settings, &Runtime::detached(1)).unwrap();
/// assert_eq!(found.cliques, [vec![0, 1], vec![2]]);
/// ```
pub fn search_cases(
    cases: Cases<Variable>,
    Settings { penalty, start, fixed, largest, surcharges }: Settings<Option<Penalty>>,
    runtime: &Runtime,
) -> Result<(SearchResult, Penalty)> {
    let start = GeneratingClass { size: cases.columns.len(), generators: start };
    mixed_graph(&start, &cases.discrete(), runtime)?;
    let patterns = Patterns::of(&cases, runtime)?;
    if patterns.cases() == 0.0 {
        return Err(Cause::NoRows.of([]));
    }
    let penalty = penalty.unwrap_or(Penalty::PerParameter(patterns.cases().ln()));
    let settings = Settings { penalty, start: start.generators, fixed, largest, surcharges };
    let is_complete = patterns.incomplete_cases() == 0.0;
    let weights = without_empty_rows(&cases, &patterns).filter(|_| is_complete);
    let cases = Cases { weights: weights.as_deref().or(cases.weights), ..cases };
    let found = if let Some(cases) = cases.narrow(Variable::factor) {
        match is_complete {
            true => search(&categorical::CountScore::new(cases, 1.0, runtime)?, &settings, runtime),
            false => categorical::structural_em(cases, &patterns, &settings, runtime),
        }
    } else if let Some(cases) = cases.narrow(Variable::numeric) {
        match is_complete {
            true => search(
                &gaussian::ScatterScore::new(&cases, Levels::continuous(patterns.size), runtime)?,
                &settings,
                runtime,
            ),
            false => gaussian::structural_em(cases, &settings, runtime),
        }
    } else {
        Cause::IncompleteMixedSearch.check(patterns.incomplete_variables())?;
        search(&mixed::CellScore::new(cases, runtime)?, &settings, runtime)
    };
    Ok((found?, settings.penalty))
}

/// Weights that leave out the rows with nothing observed, if there are such rows.
fn without_empty_rows<C>(cases: &Cases<C>, patterns: &Patterns) -> Option<Vec<f64>> {
    let empty = (0..patterns.count()).find(|&pattern| patterns.observed_count(pattern) == 0)?;
    let weight = |row: usize| {
        cases.weights.map_or(1.0, |all| all[row])
            * f64::from(patterns.of_row[row] as usize != empty)
    };
    Some((0..cases.rows).map(weight).collect())
}
