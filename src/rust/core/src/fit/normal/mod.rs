//! Normal data under any list of blocks: in closed form if each row observes whole scopes of
//! blocks, and otherwise by EM.

pub mod climb;
pub mod completion;
pub mod conditional;
mod distribution;
pub mod gaps;
pub mod identification;
pub mod model;
pub mod root;
mod selection;

pub use distribution::Normal;
pub use model::Model;

use super::fit_blocks;
use crate::data::{Moments, Sample};
use crate::family::{Family, Gaussian, Regression};
use crate::linalg::Vector;
use crate::{Block, Result, Runtime};
use climb::Climb;
use fixedbitset::FixedBitSet;
use gaps::{Closures, Gaps};

pub struct NormalFit {
    pub regressions: Vec<Regression>,
    pub normal: Normal,
    /// Given the covariates, and without the prior.
    pub log_likelihood: f64,
    /// The number of free parameters that the data identify.
    pub dimension: f64,
    pub is_identified: bool,
    pub iterations: usize,
    pub converged: bool,
    /// The log-likelihoods at other maxima.
    pub rivals: Vec<f64>,
    /// For each variable, those with which some row observes it.
    pub companions: Vec<FixedBitSet>,
}

/// The maximum likelihood estimate, or the posterior mode if the model has a ridge.
pub fn fit_normal(
    model: &Model,
    sample: &Sample,
    start: Option<&Normal>,
    runtime: &Runtime,
) -> Result<NormalFit> {
    let (blocks, patterns) = (&model.blocks, &sample.patterns);
    let companions = patterns.companions();
    patterns.require_observed()?;
    let (moments, summit) = match gaps_of(blocks, sample, runtime)? {
        None => {
            model.check_rows(|number, enough| {
                patterns.rows_observing(&blocks[number].scope(), enough)
            })?;
            (sample.block_moments(blocks, runtime)?, None)
        }
        Some(gaps) => {
            model.check_rows(|number, _| gaps.known[number].rows)?;
            let mut summit =
                Climb::new(model, sample, &gaps, runtime)?.run(start, &companions, runtime)?;
            (std::mem::take(&mut summit.expectation.moments), Some(summit))
        }
    };
    let adjusted = model.adjust(&moments, runtime)?;
    let mut fit = fit_blocks(&Gaussian, blocks, &adjusted.moments, runtime)?;
    if let Some(summit) = &summit {
        fit.log_likelihood = summit.expectation.log_likelihood;
    } else if model.ridge > 0.0 {
        fit.log_likelihood =
            model.estimate(&adjusted.moments, runtime)?.log_likelihood(blocks, &moments);
    }
    let (own_likelihood, own_dimension) = of_covariates(model, &moments[0], runtime)?;
    for (number, regression) in fit.estimates.iter_mut().enumerate() {
        regression.covariance *= regression.weight / model.cases(number, regression.weight);
    }
    let mut normal = Normal::from_regressions(blocks, &fit.estimates, runtime)?;
    normal.mean += Vector::from_column_slice(&sample.shift);
    let shifted =
        fit.estimates.into_iter().zip(blocks).map(|(r, block)| r.shifted(block, &sample.shift));
    let open = identification::unidentified(model, &normal, &companions, runtime)?.len();
    Ok(NormalFit {
        is_identified: open == 0,
        regressions: shifted.collect(),
        normal,
        log_likelihood: fit.log_likelihood - own_likelihood,
        dimension: fit.dimension - own_dimension - (model.pairs(false).count() + open) as f64,
        iterations: summit.as_ref().map_or(adjusted.sweeps, |summit| summit.iterations),
        converged: adjusted.converged && summit.as_ref().is_none_or(|summit| summit.converged),
        rivals: summit.iter().flat_map(|s| &s.rivals).map(|rival| rival - own_likelihood).collect(),
        companions,
    })
}

/// What EM must fill in, if anything.
pub fn gaps_of(blocks: &[Block], sample: &Sample, runtime: &Runtime) -> Result<Option<Gaps>> {
    let is_closed = Closures::new(blocks, &sample.patterns).are_trivial();
    (!is_closed).then(|| Gaps::to_closures(blocks, sample, runtime)).transpose()
}

/// The log-likelihood and the dimension of the covariates' own block, which the fit leaves out.
fn of_covariates(model: &Model, first: &Moments, runtime: &Runtime) -> Result<(f64, f64)> {
    if model.covariates == 0 {
        return Ok((0.0, 0.0));
    }
    let block = &model.blocks[0];
    Ok((Gaussian.maximize(block, first, runtime)?.1, Gaussian.dimension(block)))
}
