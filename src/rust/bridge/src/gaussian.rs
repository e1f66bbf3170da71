//! Fits of normal data. `joint` is the fit's field of that name.

use crate::data::sample;
use crate::from_r::{Arg, FromR, WRONG_TYPE};
use crate::to_r::{self, each, named, pairs, Fields};
use closedform_core::data::{Cases, Numeric, Sample};
use closedform_core::error::require;
use closedform_core::family::gaussian::information::DeltaMethod;
use closedform_core::family::gaussian::predict::{predict, Wanted};
use closedform_core::family::gaussian::quantities::{Part, Quantities, Target};
use closedform_core::family::gaussian::small_sample::SmallSample;
use closedform_core::family::gaussian::{
    correlation, fit_gaussian, little, Alias, DataAugmentation, Estimate, Model, Normal,
    Regression, RootSampler, Specification, Unidentified,
};
use closedform_core::infer::{covariance::Covariance, impute::impute, simulate::simulate};
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::Seed;
use closedform_core::structure::GivenPair;
use closedform_core::{Block, Result, Runtime};

impl FromR<'_> for Normal {
    fn from_r(normal: &Arg) -> Result<Self> {
        let (mean, covariance): (Vector, Matrix) = (normal.field("mean")?, normal.field("cov")?);
        let side = mean.len();
        require(covariance.shape() == (side, side), "the mean and covariance differ in size")?;
        let root: Option<Matrix> = normal.field("root")?;
        let fits = |root: &Matrix| root.nrows() == side && root.ncols() >= side;
        require(root.as_ref().is_none_or(fits), "the covariance and its root differ in size")?;
        Ok(Self { mean, covariance, root })
    }
}

/// `settings` has either the cliques of a `graph` or `factors`: blocks, or the name of a way to
/// find them.
fn specification(settings: &Arg) -> Result<Specification> {
    let model = settings.field::<Option<Arg>>("graph")?.map_or(settings.get("factors"), Ok)?;
    Ok(match model.object().as_str() {
        Some("unrestricted") => Specification::Unrestricted,
        Some(_) => Specification::Generated,
        None => Specification::Given(model.read()?),
    })
}

/// `settings` also has `covariates`, `ridge` and any `aliases` that a fit has found.
pub fn model(settings: &Arg, sample: &Sample, runtime: &Runtime) -> Result<Model> {
    let (covariates, ridge) = (settings.field("covariates")?, settings.field("ridge")?);
    let model = Model::new(specification(settings)?, covariates, ridge, sample, runtime)?;
    match settings.field::<Option<Arg>>("aliases")? {
        Some(_) => model.with_aliases(sample, runtime),
        None => Ok(model),
    }
}

pub fn problem<'a>(
    data: &Arg<'a>,
    settings: &Arg,
    runtime: &Runtime,
) -> Result<(Sample<'a>, Model)> {
    let sample = sample(data, specification(settings)?.widest_pooled(runtime)?, runtime)?;
    let model = model(settings, &sample, runtime)?;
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

pub fn targets(list: &Arg, size: usize) -> Result<Vec<Target>> {
    list.each(|target| {
        let part = match target.get("part")?.object().as_str().ok_or(WRONG_TYPE)? {
            "coefficients" => Part::Coefficients,
            "standardized" => Part::StandardizedSlopes,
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
        root: found.normal.root,
        df_unrestricted: found.unrestricted_dimension,
        unidentified: pairs(found.unidentified.pairs),
        aliases: each(&found.unidentified.aliases, |own| {
            named! { variable: own.variable, slopes: own.slopes, level: own.level }
        }),
    }))
}

/// From the `aliases` of `joint`, and the `pairs` that are never observed together.
fn unidentified(joint: &Arg, pairs: &Arg, size: usize) -> Result<Unidentified> {
    let alias = |alias: &Arg| {
        let (variable, slopes) =
            (alias.get("variable")?.set(size)?, alias.field::<Vector>("slopes")?);
        require(variable.len() == 1 && slopes.len() == size, "an alias does not match its fit")?;
        Ok(Alias { variable: variable[0], slopes, level: alias.field("level")? })
    };
    Ok(Unidentified { pairs: pairs.pairs(size)?, aliases: joint.get("aliases")?.each(alias)? })
}

pub fn gaussian_regression(
    joint: Arg,
    wanted: Arg,
    pairs: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    let normal: Normal = joint.read()?;
    let (block, size) = (block(&wanted, normal.mean.len())?, normal.mean.len());
    Ok(regression(&unidentified(&joint, &pairs, size)?.regression(&normal, &block, runtime)?))
}

pub fn gaussian_other_maximum(joint: Arg, pairs: Arg, runtime: &Runtime) -> Result<Fields> {
    let normal: Normal = joint.read()?;
    let other = unidentified(&joint, &pairs, normal.mean.len())?.other_maximum(&normal, runtime)?;
    Ok(named! { mean: other.mean, cov: other.covariance })
}

pub fn gaussian_estimates(
    joint: Arg,
    wanted: Arg,
    pairs: Arg,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let normal: Normal = joint.read()?;
    let (size, mean) = (normal.mean.len(), normal.mean.as_slice());
    let unidentified = unidentified(&joint, &pairs, size)?;
    Ok(Quantities::of(&targets(&wanted, size)?, &normal, mean, &unidentified, runtime)?.estimates)
}

/// The `covariance`, which may be `adjusted` for small samples, and each estimate's details.
pub fn gaussian_covariance(
    joint: Arg,
    data: Arg,
    wanted: Arg,
    adjusted: bool,
    full: bool,
    runtime: &Runtime,
) -> Result<Fields> {
    let (normal, (sample, model)): (Normal, _) = (joint.read()?, problem(&data, &joint, runtime)?);
    require(normal.mean.len() == sample.size(), "the fit does not match its data")?;
    let estimate = Estimate { model: &model, normal: &normal, sample: &sample };
    let targets = targets(&wanted, sample.size())?;
    let ml = DeltaMethod::new(estimate, &targets, runtime)?;
    if full && !adjusted {
        return Ok(named! { covariance: ml.matrix(runtime)? });
    }
    let observed = ml.variances(runtime)?;
    let complete =
        if ml.is_complete() { observed.clone() } else { ml.complete_variances(runtime)? };
    let kept = each(complete.iter().zip(&observed), |(complete, observed)| complete / observed);
    if !adjusted {
        return Ok(named! { covariance: observed, kept: kept });
    }
    let method = SmallSample::new(&ml, &targets, [&observed, &complete], runtime)?;
    Ok(named! {
        covariance: to_r::covariance(&method, full, runtime)?,
        kept: kept,
        df: each(&method.corrections, |own| own.df),
        correlation: each(&ml.quantities.roles, |own| own.1.correlation().unwrap_or(f64::NAN)),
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
    let values = sample.patterns.values();
    Ok(named! { statistic: statistic, df: df, patterns: patterns, values: values })
}

/// Of the first two variables, given the others.
pub fn test_correlation(data: Arg, runtime: &Runtime) -> Result<Fields> {
    let sample = sample(&data, usize::MAX, runtime)?;
    let hypothesis = GivenPair { pair: (0, 1), given: (2..sample.size()).collect() };
    let found = correlation::partial_correlation(&sample, &hypothesis, runtime)?;
    let omitted = sample.patterns.weight_where(|observed| observed < sample.size());
    Ok(named! { slope: found.slope, n: found.cases, omitted: omitted })
}
