//! Fits of normal data. `joint` is the fit's field of that name.

use crate::data::sample;
use crate::from_r::{Arg, FromR, WRONG_TYPE};
use crate::to_r::{self, each, named, pairs, Fields};
use closedform_core::data::{Cases, Numeric, Sample};
use closedform_core::error::require;
use closedform_core::family::gaussian::information::DeltaMethod;
use closedform_core::family::gaussian::predict::{predict, Wanted};
use closedform_core::family::gaussian::quantities::{Part, Quantities, Target};
use closedform_core::family::gaussian::{
    correlation, fit_gaussian, little, DataAugmentation, Estimate, Model, Normal, Regression,
    RootSampler, Specification, Unidentified,
};
use closedform_core::infer::{impute::impute, simulate::simulate};
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::Seed;
use closedform_core::{Block, Result, Runtime};

impl FromR<'_> for Normal {
    fn from_r(normal: &Arg) -> Result<Self> {
        let (mean, covariance): (Vector, Matrix) = (normal.field("mean")?, normal.field("cov")?);
        let side = mean.len();
        require(covariance.shape() == (side, side), "the mean and covariance differ in size")?;
        Ok(Self { mean, covariance })
    }
}

/// The data and the model. `settings` has `covariates`, `ridge`, and either the cliques of a
/// `graph` or `factors`: blocks, or the name of a way to find them.
fn problem<'a>(data: &Arg<'a>, settings: &Arg, runtime: &Runtime) -> Result<(Sample<'a>, Model)> {
    let model = settings.field::<Option<Arg>>("graph")?.map_or(settings.get("factors"), Ok)?;
    let specification = match model.object().as_str() {
        Some("unrestricted") => Specification::Unrestricted,
        Some(_) => Specification::Generated,
        None => Specification::Given(model.read()?),
    };
    let sample = sample(data, specification.widest_pooled(runtime)?, runtime)?;
    let (covariates, ridge) = (settings.field("covariates")?, settings.field("ridge")?);
    let model = Model::new(specification, covariates, ridge, &sample, runtime)?;
    Ok((sample, model))
}

fn distribution(joint: &Arg) -> Result<(Normal, Vec<Block>)> {
    let normal: Normal = joint.read()?;
    let blocks = joint.get("factors")?.blocks(normal.mean.len())?;
    Ok((normal, blocks))
}

fn block(target: &Arg, size: usize) -> Result<Block> {
    Ok(Block::new(target.get("variables")?.set(size)?, target.get("parents")?.set(size)?))
}

fn targets(list: &Arg, size: usize) -> Result<Vec<Target>> {
    list.each(|target| {
        let part = match target.get("part")?.object().as_str().ok_or(WRONG_TYPE)? {
            "coefficients" => Part::Coefficients,
            "cov" => Part::Covariances,
            _ => Part::Correlations,
        };
        Ok(Target { block: block(target, size)?, part })
    })
}

fn regression(regression: &Regression) -> Fields {
    named! { coefficients: regression.coefficients, cov: regression.covariance }
}

pub fn gaussian_fit(
    data: Arg,
    settings: Arg,
    start: Option<Normal>,
    runtime: &Runtime,
) -> Result<Fields> {
    let (sample, mut model) = problem(&data, &settings, runtime)?;
    model.control.most_steps =
        settings.field::<Option<_>>("steps")?.unwrap_or(model.control.most_steps);
    let found = fit_gaussian(&model, &sample, start.as_ref(), runtime)?;
    Ok(to_r::fit(&found.fit, each(&found.fit.estimates, regression)).and(named! {
        mean: found.normal.mean,
        cov: found.normal.covariance,
        df_unrestricted: found.unrestricted_dimension,
        unidentified: pairs(found.unidentified.0),
    }))
}

pub fn gaussian_regression(normal: Normal, wanted: Arg, runtime: &Runtime) -> Result<Fields> {
    Ok(regression(&normal.regression(&block(&wanted, normal.mean.len())?, runtime)?))
}

pub fn gaussian_estimates(
    normal: Normal,
    wanted: Arg,
    unidentified: Arg,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let (size, mean) = (normal.mean.len(), normal.mean.as_slice());
    let unidentified = Unidentified(unidentified.pairs(size)?);
    Ok(Quantities::of(&targets(&wanted, size)?, &normal, mean, &unidentified, runtime)?.estimates)
}

/// The `observed` covariance and, unless it is `full`, the variances from `complete` data.
pub fn gaussian_covariance(
    joint: Arg,
    data: Arg,
    wanted: Arg,
    full: bool,
    runtime: &Runtime,
) -> Result<Fields> {
    let (normal, (sample, model)): (Normal, _) = (joint.read()?, problem(&data, &joint, runtime)?);
    require(normal.mean.len() == sample.size(), "the fit does not match its data")?;
    let estimate = Estimate { model: &model, normal: &normal, sample: &sample };
    let method = DeltaMethod::new(estimate, &targets(&wanted, sample.size())?, runtime)?;
    Ok(named! {
        observed: to_r::covariance(&method, full, runtime)?,
        complete: (!full).then(|| method.complete_variances(runtime)).transpose()?,
    })
}

/// The conditional means of the missing values with their standard errors, counted down the
/// columns, or the log density of each row.
pub fn gaussian_predict(
    joint: Arg,
    cases: Cases<Numeric>,
    densities: bool,
    runtime: &Runtime,
) -> Result<Fields> {
    let (normal, blocks) = distribution(&joint)?;
    require(cases.columns.len() == normal.mean.len(), "the fit does not match its data")?;
    let wanted = if densities { Wanted::LogDensities } else { Wanted::Means };
    let found = predict(&normal, &blocks, &cases, wanted, runtime)?;
    Ok(named! { mean: found.values, se: found.standard_errors, logdensity: found.log_densities })
}

pub fn gaussian_simulate(
    joint: Arg,
    covariates: Vec<&[f64]>,
    rows: usize,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<f64>>> {
    let (normal, blocks) = distribution(&joint)?;
    let shape = (rows, normal.mean.len());
    simulate(&RootSampler::new(normal, blocks, runtime)?, &covariates, shape, seed, runtime)
}

/// `request` holds the `columns` to complete, the `copies` and the `seed`.
pub fn gaussian_impute(
    joint: Arg,
    data: Arg,
    request: Arg,
    runtime: &Runtime,
) -> Result<Vec<Vec<f64>>> {
    let ((sample, model), cases) = (problem(&data, &joint, runtime)?, request.read()?);
    let estimate = Estimate { model: &model, normal: &joint.read()?, sample: &sample };
    let posterior = DataAugmentation::new(estimate, &cases, runtime)?;
    impute(&posterior, request.field("copies")?, request.field("seed")?, runtime)
}

pub fn test_little(joint: Arg, data: Arg, runtime: &Runtime) -> Result<Fields> {
    let ((normal, blocks), sample) = (distribution(&joint)?, sample(&data, usize::MAX, runtime)?);
    let (statistic, df) = little::little_statistic(&normal, &blocks, &sample, runtime)?;
    let patterns = sample.patterns.observing().count() as f64;
    Ok(named! { statistic: statistic, df: df, patterns: patterns })
}

pub fn test_correlation(data: Arg, runtime: &Runtime) -> Result<Fields> {
    let found = correlation::partial_correlation(&sample(&data, usize::MAX, runtime)?, runtime)?;
    Ok(named! { slope: found.slope, n: found.cases, omitted: found.omitted })
}
