//! Log-linear coefficients and their covariance.

use super::{allowed, network, with_na};
use crate::call::guarded;
use crate::convert::{each, elements, field, indices, named, read, ToR};
use closedform_core::infer::tables::coefficients::LogLinear;
use closedform_core::infer::tables::information;
use closedform_core::linalg::Matrix;
use closedform_core::{Result, Runtime};
use extendr_api::prelude::*;

/// `generators` keep the user's order of variables, from which the coefficients take theirs.
fn with_model(
    settings: &Robj,
    fit: &Robj,
    generators: &Robj,
    body: impl FnOnce(&LogLinear, &Runtime) -> Result<Robj>,
) -> Robj {
    guarded(settings, |runtime| {
        let (network, allowed) = (network(fit, runtime)?, allowed(fit)?);
        let generators = elements(generators, |set| indices(set, network.tree.levels.len()))?;
        body(&LogLinear::new(&network, &generators, &allowed, field(fit, "nobs")?)?, runtime)
    })
}

/// For each degree, the `variables` and `levels` of its coefficients, one after another.
#[extendr]
fn table_terms(settings: Robj, fit: Robj, generators: Robj) -> Robj {
    with_model(&settings, &fit, &generators, |model, _| {
        let terms = &model.terms;
        let degrees = terms.list[1..].chunk_by(|a, b| a.variables.len() == b.variables.len());
        Ok(each(degrees, |list| {
            let columns = list.iter().flat_map(|term| term.columns.clone().map(move |c| (term, c)));
            let (variables, levels): (Vec<usize>, Vec<usize>) =
                columns.flat_map(|(term, column)| terms.levels(term, column)).unzip();
            named! { variables: variables, levels: levels }
        }))
    })
}

#[extendr]
fn table_coefficients(settings: Robj, fit: Robj, generators: Robj) -> Robj {
    with_model(&settings, &fit, &generators, |model, runtime| {
        Ok(with_na(model.coefficients(runtime)?).to_r())
    })
}

#[extendr]
fn table_covariance(settings: Robj, fit: Robj, generators: Robj) -> Robj {
    with_model(&settings, &fit, &generators, |model, runtime| {
        let covariance = information::covariance(model, &field(&fit, "data")?, runtime)?;
        let side = covariance.nrows();
        Ok(Matrix::from_vec(side, side, with_na(covariance.data.into())).to_r())
    })
}

/// For a decomposable model of complete data. NULL if the fit has zeros.
#[extendr]
fn decomposable_variances(settings: Robj, fit: Robj, generators: Robj) -> Robj {
    with_model(&settings, &fit, &generators, |model, _| {
        Ok(model.is_positive().then(|| model.decomposable_variances()).transpose()?.to_r())
    })
}

#[extendr]
fn table_leverages(settings: Robj, fit: Robj, generators: Robj, decomposable: Robj) -> Robj {
    with_model(&settings, &fit, &generators, |model, runtime| {
        let counts = field(&fit, "data")?;
        Ok(information::leverages(model, read(&decomposable)?, &counts, runtime)?.cells.to_r())
    })
}

extendr_module! {
    mod coefficients;
    fn table_terms;
    fn table_coefficients;
    fn table_covariance;
    fn decomposable_variances;
    fn table_leverages;
}
