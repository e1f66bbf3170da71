//! The residual of each cell, from its observed and its fitted count.

use super::e_step::EStep;
use super::incomplete_rows::IncompleteRows;
use crate::data::table::ratio;
use crate::data::{Counts, Table};
use crate::network::CliqueTree;
use crate::{Result, Runtime};
use std::slice;

pub fn response(observed: f64, fitted: f64) -> f64 {
    observed - fitted
}

pub fn pearson(observed: f64, fitted: f64) -> f64 {
    ratio(observed - fitted, fitted.sqrt())
}

/// Their squares sum to G².
pub fn deviance(observed: f64, fitted: f64) -> f64 {
    let surprise = if observed > 0.0 { observed * (observed / fitted).ln() } else { 0.0 };
    (2.0 * (surprise - (observed - fitted))).max(0.0).sqrt().copysign(observed - fitted)
}

/// The table of a kind of `residual`. Incomplete rows are shared out in proportion to `fitted`.
pub fn of_table(
    counts: &Counts,
    fitted: Table,
    residual: fn(f64, f64) -> f64,
    runtime: &Runtime,
) -> Result<Table> {
    let mut tables = match IncompleteRows::find(counts, &[], runtime)? {
        None => counts.margins(slice::from_ref(&fitted.shape.variables), runtime)?,
        Some(rows) => {
            let tree = CliqueTree::saturated(&fitted.shape.levels)?;
            let e_step = EStep::new(&tree, &rows, runtime)?;
            e_step.expect(slice::from_ref(&fitted), runtime)?.0
        }
    };
    let mut table = tables.remove(0);
    table.merge(&fitted, residual);
    Ok(table)
}
