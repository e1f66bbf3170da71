//! Tables, probabilities, predictions and draws from a fit.

use super::{allowed, conditionals, network, table_list};
use crate::call::guarded;
use crate::convert::{count, field, indices, read, var_set, var_sets, ToR};
use crate::data::levels;
use closedform_core::data::{Cases, Counts, Factor, Table};
use closedform_core::error::Error;
use closedform_core::infer::tables::{edges, full_table, predict, query, residuals, simulate};
use closedform_core::limits::RESULT_VALUES;
use closedform_core::network::density;
use closedform_core::structure::GeneratingClass;
use closedform_core::{memory, Result, Runtime};
use extendr_api::prelude::*;

fn fitted(fit: &Robj, runtime: &Runtime) -> Result<Table> {
    full_table::fitted_table(&conditionals(fit)?.1, &levels(fit)?, field(fit, "nobs")?, runtime)
}

/// Rows that are coded by the fit's levels.
fn rows_for<'a>(fit: &Robj, data: &Robj) -> Result<Cases<'a, Factor<'a>>> {
    match read(data)? {
        Counts::Cases(cases) if levels(data)? == levels(fit)? => Ok(cases),
        _ => Err(Error::Malformed("the rows do not match the fit")),
    }
}

#[extendr]
fn fitted_table(settings: Robj, fit: Robj) -> Robj {
    guarded(&settings, |runtime| Ok(fitted(&fit, runtime)?.cells.to_r()))
}

/// The residuals of a `kind`: "response", "pearson" or "deviance".
#[extendr]
fn table_residuals(settings: Robj, fit: Robj, kind: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let residual = match kind.as_str() {
            Some("response") => residuals::response,
            Some("deviance") => residuals::deviance,
            _ => residuals::pearson,
        };
        let (counts, fitted) = (field(&fit, "data")?, fitted(&fit, runtime)?);
        Ok(residuals::of_table(&counts, fitted, residual, runtime)?.cells.to_r())
    })
}

#[extendr]
fn saturated_log_likelihood(settings: Robj, fit: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let found =
            full_table::saturated_log_likelihood(&field(&fit, "data")?, &allowed(&fit)?, runtime)?;
        Ok(found.unwrap_or(f64::na()).to_r())
    })
}

#[extendr]
fn table_probability(settings: Robj, fit: Robj, wanted: Robj, evidence: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let network = network(&fit, runtime)?;
        let wanted = var_set(&wanted, network.tree.levels.len())?;
        let evidence = table_list(&evidence, &network.tree.levels)?;
        Ok(query::probability(&network, &wanted, &evidence, runtime)?.cells.to_r())
    })
}

#[extendr]
fn table_log_densities(settings: Robj, fit: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let cases = rows_for(&fit, &data)?;
        Ok(density::log_densities(&network(&fit, runtime)?, &cases, runtime)?.to_r())
    })
}

/// The probabilities of the response's levels, column by column, or the `likeliest` level. The
/// result is filled where it lies, as a copy would take as long as the prediction.
#[extendr]
fn table_response(settings: Robj, fit: Robj, data: Robj, response: Robj, likeliest: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (network, cases) = (network(&fit, runtime)?, rows_for(&fit, &data)?);
        let response = indices(&response, cases.columns.len())?[0];
        if read(&likeliest)? {
            memory::afford::<i32>(cases.rows)?;
            let mut codes: Robj = Integers::new(cases.rows).into();
            let out = (codes.as_integer_slice_mut().unwrap_or_default(), i32::MIN);
            predict::likeliest_levels(&network, &cases, response, out, runtime)?;
            return Ok(codes);
        }
        let values = cases.rows * network.tree.levels[response];
        RESULT_VALUES.check(values as f64, &[])?;
        memory::afford::<f64>(values)?;
        let mut matrix: Robj = Doubles::new(values).into();
        let out = (matrix.as_real_slice_mut().unwrap_or_default(), f64::na());
        predict::response_probabilities(&network, &cases, response, out, runtime)?;
        Ok(matrix)
    })
}

#[extendr]
fn simulate_table(settings: Robj, fit: Robj, rows: Robj, seed: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let ((blocks, tables), size) = (conditionals(&fit)?, levels(&fit)?.len());
        Ok(simulate::simulate(&blocks, &tables, size, count(&rows)?, read(&seed)?, runtime)?.to_r())
    })
}

/// Each pair's statistic, degrees of freedom and parameters in turn, or three NAs.
#[extendr]
fn table_edge_tests(settings: Robj, class: Robj, data: Robj, pairs: Robj, complete: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let graph = read::<GeneratingClass>(&class)?.graph()?;
        let pairs = var_sets(&pairs, graph.size())?;
        let tests = edges::edge_tests(&graph, &read(&data)?, &pairs, read(&complete)?, runtime)?;
        let values = tests.into_iter().flat_map(|test| {
            test.map_or([f64::na(); 3], |test| [test.statistic, test.df, test.parameters])
        });
        Ok(values.collect::<Vec<f64>>().to_r())
    })
}

extendr_module! {
    mod queries;
    fn fitted_table;
    fn table_residuals;
    fn saturated_log_likelihood;
    fn table_probability;
    fn table_log_densities;
    fn table_response;
    fn simulate_table;
    fn table_edge_tests;
}
