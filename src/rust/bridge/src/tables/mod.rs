//! Fits of categorical data.

mod coefficients;
pub mod fits;
mod queries;

use crate::convert::{blocks, elements, field, read, var_set};
use crate::data::{levels, table};
use closedform_core::data::Table;
use closedform_core::error::require;
use closedform_core::network::Network;
use closedform_core::{Block, Result, Runtime};
use extendr_api::prelude::*;

/// The blocks of a categorical fit, and the conditional table of each.
pub fn conditionals(fit: &Robj) -> Result<(Vec<Block>, Vec<Table>)> {
    let levels = levels(fit)?;
    let blocks = blocks(&field(fit, "factors")?, levels.len())?;
    let cells: Vec<Robj> = elements(&field(fit, "conditionals")?, read)?;
    require(cells.len() == blocks.len(), "blocks and tables differ in number")?;
    let tables =
        blocks.iter().zip(&cells).map(|(block, cells)| table(&block.scope(), &levels, cells));
    let tables: Vec<Table> = tables.collect::<Result<_>>()?;
    let is_sound = |table: &Table| table.cells.iter().all(|p| (0.0..1.000001).contains(p));
    require(tables.iter().all(is_sound), "a probability is not between 0 and 1")?;
    Ok((blocks, tables))
}

pub fn network(fit: &Robj, runtime: &Runtime) -> Result<Network> {
    let (blocks, tables) = conditionals(fit)?;
    Network::new(&blocks, tables, &levels(fit)?, runtime)
}

/// NULL, or a list of tables, each with its `variables` in increasing order and its `cells`.
fn table_list(list: &Robj, levels: &[usize]) -> Result<Vec<Table>> {
    if list.is_null() {
        return Ok(Vec::new());
    }
    elements(list, |one| {
        table(&var_set(&field(one, "variables")?, levels.len())?, levels, &field(one, "cells")?)
    })
}

/// The tables that are 0 at a fit's structural zeros.
fn allowed(fit: &Robj) -> Result<Vec<Table>> {
    table_list(&field(fit, "structural_zeros")?, &levels(fit)?)
}

/// NaN becomes NA.
fn with_na(mut values: Vec<f64>) -> Vec<f64> {
    values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = f64::na());
    values
}

extendr_module! {
    mod tables;
    use coefficients;
    use fits;
    use queries;
}
