//! The coefficients of a categorical fit, and their covariance.

use crate::categorical::{allowed, Stored};
use crate::from_r::Arg;
use crate::to_r::{self, each, named, Fields, ToR};
use closedform_core::data::Counts;
use closedform_core::family::categorical::information::{self, LogLinearCovariance};
use closedform_core::family::categorical::multinomial::{self, free_probabilities};
use closedform_core::loglinear::coefficients::LogLinear;
use closedform_core::{Result, Runtime};
use extendr_api::Robj;

/// `generators` keep the user's order of variables, from which the coefficients take theirs.
pub fn log_linear(stored: Stored, generators: &Arg, runtime: &Runtime) -> Result<LogLinear> {
    let generators = generators.each(|set| set.indices(stored.levels.len()))?;
    let (allowed, total) = (allowed(&stored.fit)?, stored.fit.field("nobs")?);
    LogLinear::new(stored.network(runtime)?, &generators, allowed, total)
}

/// The `estimates` and, for each degree, the `variables` and `levels` of its coefficients, one
/// after another. The `counts` are given if they may leave some unidentified.
pub fn loglinear_coefficients(
    fit: Stored,
    generators: Arg,
    counts: Option<Counts>,
    runtime: &Runtime,
) -> Result<Robj> {
    let model = log_linear(fit, &generators, runtime)?;
    let estimates = match counts {
        Some(counts) => information::identified_coefficients(&model, &counts, runtime)?,
        None => model.coefficients(runtime)?,
    };
    let degrees = model.terms.list[1..].chunk_by(|a, b| a.variables.len() == b.variables.len());
    let degrees = each(degrees, |list| {
        let columns = list.iter().flat_map(|term| term.columns.clone().map(move |c| (term, c)));
        let (variables, levels): (Vec<usize>, Vec<usize>) =
            columns.flat_map(|(term, column)| model.terms.levels(term, column)).unzip();
        named! { variables: variables, levels: levels }
    });
    Ok(named! { estimates: estimates, degrees: degrees }.to_r())
}

pub fn loglinear_covariance(
    fit: Stored,
    generators: Arg,
    has_closed_form: bool,
    full: bool,
    runtime: &Runtime,
) -> Result<Robj> {
    let (counts, model) = (&fit.fit.field("data")?, &log_linear(fit, &generators, runtime)?);
    to_r::covariance(&LogLinearCovariance { model, counts, has_closed_form }, full, runtime)
}

pub fn loglinear_leverages(
    fit: Stored,
    generators: Arg,
    has_closed_form: bool,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let (counts, model) = (fit.fit.field("data")?, log_linear(fit, &generators, runtime)?);
    Ok(information::leverages(&model, has_closed_form, &counts, runtime)?.cells)
}

/// The `counts` are given if the fit is a closed form.
pub fn multinomial_probabilities(
    fit: Stored,
    counts: Option<Counts>,
    runtime: &Runtime,
) -> Result<Robj> {
    let all = free_probabilities(&fit.blocks, &fit.conditionals, counts.as_ref(), runtime)?;
    Ok(each(all.iter().flatten(), |probability| probability.value))
}

pub fn multinomial_covariance(
    fit: Stored,
    counts: Counts,
    full: bool,
    runtime: &Runtime,
) -> Result<Fields> {
    let all = free_probabilities(&fit.blocks, &fit.conditionals, Some(&counts), runtime)?;
    to_r::block_covariance(all.into_iter().map(multinomial::covariance).collect(), full, runtime)
}
