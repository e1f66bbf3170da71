//! The closed form: a likelihood that factors into blocks is maximized block by block.

use super::{Convergence, Fit};
use crate::data::{levels::levels_seen, Levels, Table};
use crate::{Block, Result, Runtime};

/// What each kind of data supplies for one saturated block.
pub trait Family: Sync {
    /// The sufficient statistic of a block's scope.
    type Statistic: Sync;
    /// The distribution of a block's variables given its parents.
    type Estimate;

    /// The maximum likelihood estimate, or the posterior mode if the family has a prior.
    fn estimate(
        &self,
        block: &Block,
        statistic: &Self::Statistic,
        runtime: &Runtime,
    ) -> Result<Self::Estimate>;

    /// The log-likelihood that an estimate reaches on the statistic that gave it.
    fn log_likelihood(estimate: &Self::Estimate, statistic: &Self::Statistic) -> f64;

    /// The total weight of the cases behind a statistic.
    fn cases(statistic: &Self::Statistic) -> f64;

    /// The table of its discrete variables, if it can have any.
    fn counts(statistic: &Self::Statistic) -> Option<&Table>;

    /// A rough count of the operations that `estimate` takes.
    fn work(statistic: &Self::Statistic) -> f64;
}

/// Each block's estimate, in whichever form `T` is wanted. This is the M-step of every EM.
pub fn estimate_blocks<F: Family, T: From<F::Estimate> + Send>(
    family: &F,
    blocks: &[Block],
    statistics: &[F::Statistic],
    runtime: &Runtime,
) -> Result<Vec<T>> {
    let work = statistics.iter().map(F::work).sum();
    runtime.map(blocks.iter().zip(statistics), work, |(block, statistic)| {
        family.estimate(block, statistic, runtime).map(T::from)
    })
}

/// The fit of complete data, from the statistic of each block's scope.
pub fn fit_blocks<F: Family, T: From<F::Estimate> + Send>(
    family: &F,
    blocks: &[Block],
    statistics: &[F::Statistic],
    runtime: &Runtime,
) -> Result<Fit<T>> {
    let work = statistics.iter().map(F::work).sum();
    let maxima = runtime.map(blocks.iter().zip(statistics), work, |(block, statistic)| {
        let estimate = family.estimate(block, statistic, runtime)?;
        Ok((F::log_likelihood(&estimate, statistic), T::from(estimate)))
    })?;
    let seen = levels_seen(blocks, statistics.iter().filter_map(F::counts))?;
    let levels = Levels(seen.iter().map(|levels| levels.len() as f64).collect());
    Ok(Fit {
        blocks: blocks.to_vec(),
        log_likelihood: maxima.iter().map(|(log_likelihood, _)| log_likelihood).sum(),
        estimates: maxima.into_iter().map(|(_, estimate)| estimate).collect(),
        block_cases: statistics.iter().map(F::cases).collect(),
        dimension: levels.model_dimension(blocks),
        levels,
        cases: statistics.first().map_or(0.0, F::cases),
        incomplete: 0.0,
        convergence: Convergence::CLOSED_FORM,
    })
}
