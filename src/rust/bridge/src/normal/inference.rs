//! Inference from a fit of normal data. `joint` is the fit's field of that name.

use super::problem;
use crate::call::guarded;
use crate::convert::{blocks, count, elements, field, named, read, var_set, ToR, WRONG_TYPE};
use crate::data::sample;
use closedform_core::data::{Cases, Numeric};
use closedform_core::error::require;
use closedform_core::fit::normal::root::Root;
use closedform_core::fit::normal::Normal;
use closedform_core::infer::normal::information::Information;
use closedform_core::infer::normal::predict::{Rows, Wanted};
use closedform_core::infer::normal::quantities::{Part, Quantities, Target};
use closedform_core::infer::normal::{impute, little, root_of, simulate};
use closedform_core::{Block, Result, Runtime};
use extendr_api::prelude::*;

fn targets(list: &Robj, size: usize) -> Result<Vec<Target>> {
    elements(list, |target| {
        let set = |name: &str| var_set(&field(target, name)?, size);
        let part = match field::<Robj>(target, "part")?.as_str().ok_or(WRONG_TYPE)? {
            "coefficients" => Part::Coefficients,
            "cov" => Part::Covariances,
            _ => Part::Correlations,
        };
        Ok(Target { block: Block::new(set("variables")?, set("parents")?), part })
    })
}

/// The blocks, the mean, and the root about the mean.
fn centred_root(joint: &Robj, runtime: &Runtime) -> Result<(Vec<Block>, Vec<f64>, Root)> {
    let normal: Normal = read(joint)?;
    let blocks = blocks(&field(joint, "factors")?, normal.mean.len())?;
    let root = root_of(&normal, &blocks, normal.mean.as_slice(), runtime)?;
    Ok((blocks, normal.mean.as_slice().to_vec(), root))
}

#[extendr]
fn normal_estimates(settings: Robj, joint: Robj, wanted: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let normal: Normal = read(&joint)?;
        let targets = targets(&wanted, normal.mean.len())?;
        Ok(Quantities::of(&targets, &normal, normal.mean.as_slice(), runtime)?.estimates.to_r())
    })
}

/// The covariance matrix of the estimates if `in_full`. Otherwise their variances, and those that
/// complete data would have given.
#[extendr]
fn normal_variances(settings: Robj, joint: Robj, data: Robj, wanted: Robj, in_full: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (normal, (sample, model)): (Normal, _) =
            (read(&joint)?, problem(&data, &joint, runtime)?);
        require(normal.mean.len() == sample.size(), "the fit does not match its data")?;
        let targets = targets(&wanted, sample.size())?;
        let quantities = Quantities::of(&targets, &normal, &sample.shift, runtime)?;
        // With complete data, the means are orthogonal to all that a graph constrains.
        let are_means =
            targets.iter().all(|t| t.part == Part::Coefficients && t.block.parents.is_empty());
        let is_complete = sample.patterns.incomplete_variables().is_empty();
        let absent: Vec<(usize, usize)> = model.pairs(false).collect();
        let mut observed = Information::observed(&model, &normal, &sample, runtime)?;
        observed.hold_at_zero(if are_means && is_complete { &[] } else { &absent }, runtime)?;
        if read(&in_full)? {
            return Ok(observed.covariance(&quantities, runtime)?.to_r());
        }
        let cases = sample.patterns.cases();
        let mut complete = Information::complete(&model, &normal, &sample.shift, cases, runtime)?;
        complete.hold_at_zero(if are_means { &[] } else { &absent }, runtime)?;
        Ok(named! {
            observed: observed.variances(&quantities, runtime)?,
            complete: complete.variances(&quantities, runtime)?,
        })
    })
}

/// The conditional means of the gaps in `data` with their standard errors, counted down the
/// columns, or the log density of each row.
#[extendr]
fn normal_predict(settings: Robj, joint: Robj, data: Robj, densities: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (blocks, mean, root) = centred_root(&joint, runtime)?;
        let cases: Cases<Numeric> = read(&data)?;
        require(cases.columns.len() == mean.len(), "the fit does not match its data")?;
        let wanted = if read(&densities)? { Wanted::LogDensities } else { Wanted::Means };
        let filling = Rows::new(&cases, &mean, runtime)?.fill(
            &root.full_precision(&blocks),
            wanted,
            runtime,
        )?;
        Ok(
            named! { mean: filling.values, se: filling.standard_errors, logdensity: filling.log_densities },
        )
    })
}

#[extendr]
fn normal_simulate(settings: Robj, joint: Robj, covariates: Robj, seed: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (blocks, mean, root) = centred_root(&joint, runtime)?;
        Ok(simulate::simulate(&blocks, &root, &mean, &read(&covariates)?, read(&seed)?, runtime)?
            .to_r())
    })
}

/// Values for the gaps in `cases`, under parameters drawn from their posterior given `data`.
#[extendr]
fn normal_impute(
    settings: Robj,
    joint: Robj,
    data: Robj,
    cases: Robj,
    copies: Robj,
    seed: Robj,
) -> Robj {
    guarded(&settings, |runtime| {
        let ((sample, model), normal) = (problem(&data, &joint, runtime)?, read(&joint)?);
        Ok(impute::impute(
            &model,
            &normal,
            &sample,
            &read(&cases)?,
            count(&copies)?,
            read(&seed)?,
            runtime,
        )?
        .to_r())
    })
}

#[extendr]
fn normal_little(settings: Robj, joint: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let sample = sample(&data, runtime)?;
        let blocks = blocks(&field(&joint, "factors")?, sample.size())?;
        let (statistic, df) = little::little_statistic(&read(&joint)?, &blocks, &sample, runtime)?;
        let patterns =
            (0..sample.patterns.count()).filter(|&p| sample.patterns.observed_count(p) > 0);
        Ok(named! { statistic: statistic, df: df, patterns: (patterns.count() as f64) })
    })
}

extendr_module! {
    mod inference;
    fn normal_estimates;
    fn normal_variances;
    fn normal_predict;
    fn normal_simulate;
    fn normal_impute;
    fn normal_little;
}
