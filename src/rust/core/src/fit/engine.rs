//! The closed form: a likelihood that factors into blocks is maximized block by block.

use crate::family::Family;
use crate::{Block, Result, Runtime};

#[derive(Clone, Debug)]
pub struct BlockFit<Estimate> {
    pub estimates: Vec<Estimate>,
    pub log_likelihood: f64,
    /// The number of free parameters.
    pub dimension: f64,
}

/// Fits each block to the statistic of its scope.
pub fn fit_blocks<F: Family>(
    family: &F,
    blocks: &[Block],
    statistics: &[F::Statistic],
    runtime: &Runtime,
) -> Result<BlockFit<F::Estimate>> {
    let work = statistics.iter().map(|statistic| family.work(statistic)).sum();
    let maxima = runtime.map(blocks.iter().zip(statistics), work, |(block, statistic)| {
        family.maximize(block, statistic, runtime)
    })?;
    Ok(BlockFit {
        log_likelihood: maxima.iter().map(|(_, log_likelihood)| log_likelihood).sum(),
        dimension: blocks.iter().map(|block| family.dimension(block)).sum(),
        estimates: maxima.into_iter().map(|(estimate, _)| estimate).collect(),
    })
}
