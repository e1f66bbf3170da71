//! EM from several starts. An incomplete-data likelihood can have saddles, several maxima and flat
//! ridges (Schafer 1997), and one run shows none of them.

use super::em::Run;
use super::{Diagnostic, Maximum};
use crate::{Error, Result, VarSet};

/// A family's EM, on one model and one set of incomplete data.
pub trait Restarts {
    type Statistic;

    /// If the likelihood is not bounded, a run that does not converge may be bound for infinity. It
    /// then ends the search, and never beats a run that converged.
    const IS_BOUNDED: bool;
    /// Whether start 0 is undisturbed, so that symmetric data can hold it at a saddle.
    const FIRST_START_IS_PLAIN: bool;

    /// How many starts to make in all, given the `runs` so far.
    fn starts(&self, runs: &[Run]) -> usize;

    /// The run from start `number`, or `None` if it plainly leads where an `earlier` one ended.
    fn run(&self, number: usize, earlier: &[Run]) -> Result<Option<Run>>;

    /// Whether two runs reached the same likelihood, as far as their tolerance can tell.
    fn ties(&self, a: &Run, b: &Run) -> bool;

    fn maximum(&self, run: &Run) -> Result<Maximum<Self::Statistic>>;

    /// Variables whose distribution differs between two maxima, unless these are one.
    fn disagreement(&self, a: &[Self::Statistic], b: &[Self::Statistic]) -> Option<VarSet>;

    /// Whether the likelihood is flat between two distinct maxima that tie.
    fn is_on_ridge(&self, _best: &Run, _other: &Run) -> Result<bool> {
        Ok(false)
    }
}

/// The highest maximum that any start reaches, with a diagnostic if they reach others.
pub fn maximize<E: Restarts>(em: &E) -> Result<Maximum<E::Statistic>> {
    let runs = run_all(em)?;
    let beats = |run: &Run, best: &Run| match E::IS_BOUNDED || run.converged == best.converged {
        true => run.log_likelihood > best.log_likelihood && !em.ties(best, run),
        false => run.converged,
    };
    let best =
        (1..runs.len()).fold(0, |best, i| if beats(&runs[i], &runs[best]) { i } else { best });
    let mut maximum = em.maximum(&runs[best])?;
    maximum.convergence.diagnostic = diagnose(em, &runs, best, &maximum.statistics)?;
    Ok(maximum)
}

/// Fails only if every start does.
fn run_all<E: Restarts>(em: &E) -> Result<Vec<Run>> {
    let (mut runs, mut failure, mut number): (Vec<Run>, Option<Error>, _) = (Vec::new(), None, 0);
    while number < em.starts(&runs) {
        match em.run(number, &runs) {
            Ok(Some(run)) if !run.converged && !runs.is_empty() && !E::IS_BOUNDED => break,
            Ok(run) => runs.extend(run),
            Err(error) if error.is_no_mle() => failure = failure.or(Some(error)),
            Err(error) => return Err(error),
        }
        number += 1;
    }
    failure.filter(|_| runs.is_empty()).map_or(Ok(runs), Err)
}

fn diagnose<E: Restarts>(
    em: &E,
    runs: &[Run],
    best: usize,
    statistics: &[E::Statistic],
) -> Result<Option<Diagnostic>> {
    let (mut others, mut variables): (Vec<Maximum<E::Statistic>>, _) = (Vec::new(), None);
    for (number, run) in runs.iter().enumerate().filter(|&(i, run)| i != best && run.converged) {
        let (other, ties) = (em.maximum(run)?, em.ties(&runs[best], run));
        let Some(set) = em.disagreement(statistics, &other.statistics) else { continue };
        if ties && em.is_on_ridge(&runs[best], run)? {
            return Ok(Some(Diagnostic::NotIdentified(set)));
        }
        let may_be_saddle = E::FIRST_START_IS_PLAIN && number == 0 && !ties;
        let is_new =
            others.iter().all(|o| em.disagreement(&o.statistics, &other.statistics).is_some());
        if runs[best].converged && !may_be_saddle && is_new {
            variables.get_or_insert(set);
            others.push(other);
        }
    }
    let log_likelihoods = others.iter().map(|other| other.log_likelihood).collect();
    Ok(variables.map(|variables| Diagnostic::MultipleMaxima(variables, log_likelihoods)))
}
