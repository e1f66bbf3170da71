//! The evidence for the rules of `R/validate.R`.

use crate::to_r::{each, named, pairs, Fields};
use closedform_core::data::distinct::DistinctRows;
use closedform_core::data::{irregular, Cases, Counts, Factor, Numeric};
use closedform_core::{Result, Runtime};
use extendr_api::prelude::Robj;

pub fn total_row(cases: Cases<Numeric>, runtime: &Runtime) -> Result<Option<Vec<f64>>> {
    irregular::sums_with_total_row(&cases, runtime)
}

pub fn level_rows(cases: Cases<Factor>, enough: f64, runtime: &Runtime) -> Result<Robj> {
    let count = |column| Ok(irregular::level_rows(column, cases.weights, enough));
    Ok(each(runtime.map(&cases.columns, cases.values(), count)?, |rows| rows))
}

pub fn half_levels(counts: Counts, runtime: &Runtime) -> Result<Robj> {
    irregular::half_levels(&counts, runtime).map(pairs)
}

/// The number of distinct rows that observe anything, how often the rarest and the commonest of
/// them occur, and the cells of the table of the levels that occur.
pub fn cell_rows(cases: Cases<Factor>, runtime: &Runtime) -> Result<Fields> {
    let distinct = DistinctRows::of(&cases, runtime)?;
    let observes = |row: u32| cases.columns.iter().any(|own| own.level(row as usize).is_some());
    let kinds = distinct.first.iter().zip(distinct.weights);
    let rows: Vec<f64> = kinds.filter(|(&row, _)| observes(row)).map(|(_, rows)| rows).collect();
    let occurring = |column: &Factor| match irregular::level_rows(column, None, 1.0) {
        Some(rows) => rows[..column.levels].iter().filter(|&&rows| rows > 0.0).count().max(1),
        None => column.levels,
    };
    Ok(named! {
        groups: (rows.len() as f64),
        least: rows.iter().copied().fold(f64::INFINITY, f64::min),
        most: rows.iter().copied().fold(0.0, f64::max),
        cells: cases.columns.iter().map(|column| occurring(column) as f64).product::<f64>(),
    })
}

pub fn function_pairs(cases: Cases<Factor>, runtime: &Runtime) -> Result<Robj> {
    irregular::functions(&cases, runtime).map(pairs)
}
