//! Fits of normal data.

mod inference;

use crate::call::guarded;
use crate::convert::{blocks, blocks_to_r, count, each, field, named, read, FromR};
use crate::data::{sample, sample_pooled_up_to};
use closedform_core::data::Sample;
use closedform_core::error::require;
use closedform_core::fit::normal::model::{generated_lattice, nearest_chain};
use closedform_core::fit::normal::{fit_normal, Model, Normal, NormalFit};
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::structure::GeneratingClass;
use closedform_core::{Result, Runtime};
use extendr_api::prelude::*;

impl FromR for Normal {
    fn from_r(normal: &Robj) -> Result<Self> {
        let (mean, covariance): (Vector, Matrix) = (field(normal, "mean")?, field(normal, "cov")?);
        require(
            covariance.shape() == (mean.len(), mean.len()),
            "the mean and covariance differ in size",
        )?;
        Ok(Self { mean, covariance })
    }
}

/// The data and the model. `settings` has the cliques of a `graph`, or else `covariates`, `ridge`
/// and `factors`: blocks, or the name of a way to find them.
fn problem<'a>(data: &Robj, settings: &Robj, runtime: &Runtime) -> Result<(Sample<'a>, Model)> {
    if let Some(class) = field::<Option<GeneratingClass>>(settings, "graph")? {
        // A sparse graph needs few of a pattern's cross-products.
        let needed: usize = Model::of_graph(&class, None, runtime)?
            .blocks
            .iter()
            .map(|block| block.order().len().pow(2))
            .sum();
        let sample = sample_pooled_up_to(data, (16 * needed).isqrt(), runtime)?;
        require(sample.size() == class.size, "the model does not match its data")?;
        let model = Model::of_graph(&class, Some(&sample.patterns), runtime)?;
        return Ok((sample, model));
    }
    let (sample, covariates) = (sample(data, runtime)?, count(&field(settings, "covariates")?)?);
    require(covariates < sample.size(), "there are too many covariates")?;
    let factors: Robj = field(settings, "factors")?;
    let blocks = match factors.as_str() {
        Some("chain") => nearest_chain(&sample.patterns, covariates).blocks,
        Some(_) => generated_lattice(&sample.patterns, covariates, runtime)?.blocks,
        None => blocks(&factors, sample.size())?,
    };
    let model = Model::new(blocks, covariates, field(settings, "ridge")?, &sample, runtime)?;
    Ok((sample, model))
}

fn fit_to_r(fit: NormalFit, model: &Model, sample: &Sample) -> Robj {
    let (size, patterns) = (sample.size(), &sample.patterns);
    let together: usize =
        fit.companions.iter().map(|set| set.count_ones(..) - 1).sum::<usize>() / 2;
    // The model settles a pair that is never observed together, unless it leaves one free.
    let apart = (0..size)
        .filter(|_| !fit.is_identified)
        .flat_map(|v| fit.companions[v].zeroes().map(move |w| (v, w)));
    let (first, second): (Vec<usize>, Vec<usize>) = apart.filter(|(v, w)| v < w).unzip();
    named! {
        factors: blocks_to_r(&model.blocks),
        regressions: each(&fit.regressions, |regression| {
            named! { coefficients: regression.coefficients, cov: regression.covariance, n: regression.weight }
        }),
        mean: fit.normal.mean,
        cov: fit.normal.covariance,
        loglik: fit.log_likelihood,
        df: fit.dimension,
        df_unrestricted: ((2 * size + together - model.covariates * (model.covariates + 3) / 2) as f64),
        nobs: patterns.weight_where(|observed| observed > model.covariates),
        incomplete: patterns.weight_where(|observed| (model.covariates + 1..size).contains(&observed)),
        iterations: (fit.iterations as i32),
        converged: fit.converged,
        rivals: fit.rivals,
        unidentified: [first, second].to_r(),
    }
}

#[extendr]
fn normal_fit(settings: Robj, data: Robj, specification: Robj, start: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (sample, mut model) = problem(&data, &specification, runtime)?;
        if let Some(steps) = field::<Option<f64>>(&specification, "steps")? {
            model.control.most_steps = steps as usize;
        }
        let fit = fit_normal(&model, &sample, read::<Option<Normal>>(&start)?.as_ref(), runtime)?;
        Ok(fit_to_r(fit, &model, &sample))
    })
}

extendr_module! {
    mod normal;
    use inference;
    fn normal_fit;
}
