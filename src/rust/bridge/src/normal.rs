//! Fits of normal data.

use crate::call::guarded;
use crate::convert::{blocks_to_r, each, named};
use crate::data::sample;
use closedform_core::fit::normal::{fit_normal, Normal};
use closedform_core::linalg::Vector;
use closedform_core::structure::Lattice;
use extendr_api::prelude::*;

#[extendr]
fn fit_lattice(settings: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let sample = sample(&data, runtime)?;
        let blocks =
            Lattice::generated_by(sample.size(), sample.patterns.bit_sets(), runtime)?.blocks;
        let fit = fit_normal(&blocks, &sample, runtime)?;
        let normal = Normal::from_regressions(&blocks, &fit.estimates, runtime)?;
        Ok(named! {
            factors: blocks_to_r(&blocks),
            regressions: each(blocks.iter().zip(fit.estimates), |(block, regression)| {
                let regression = regression.shifted(block, &sample.shift);
                named! { coefficients: regression.coefficients, cov: regression.covariance, n: regression.weight }
            }),
            mean: (normal.mean + Vector::from_column_slice(&sample.shift)),
            cov: normal.covariance,
            loglik: fit.log_likelihood,
            df: fit.dimension,
            nobs: sample.patterns.weight_where(|observed| observed > 0),
            incomplete: sample.patterns.weight_where(|observed| (1..sample.size()).contains(&observed)),
        })
    })
}

extendr_module! {
    mod normal;
    fn fit_lattice;
}
