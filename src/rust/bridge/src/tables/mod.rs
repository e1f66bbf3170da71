//! Fits of categorical data.

use crate::call::guarded;
use crate::convert::{blocks, blocks_to_r, each, field, named, read, ToR};
use crate::data::{levels, table};
use closedform_core::data::{Counts, Table};
use closedform_core::error::require;
use closedform_core::fit::tables::decomposable::fit_decomposable;
use closedform_core::infer::tables::full_table;
use closedform_core::structure::GeneratingClass;
use closedform_core::{Block, Result};
use extendr_api::prelude::*;

/// The blocks of a categorical fit, and the conditional table of each.
pub fn conditionals(fit: &Robj) -> Result<(Vec<Block>, Vec<Table>)> {
    let levels = levels(fit)?;
    let blocks = blocks(&field(fit, "factors")?, levels.len())?;
    let cells: Vec<Robj> = crate::convert::elements(&field(fit, "conditionals")?, read)?;
    require(cells.len() == blocks.len(), "blocks and tables differ in number")?;
    let tables =
        blocks.iter().zip(&cells).map(|(block, cells)| table(&block.scope(), &levels, cells));
    let tables = tables.collect::<Result<_>>()?;
    Ok((blocks, tables))
}

#[extendr]
fn fit_decomposable_table(settings: Robj, class: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let tree = read::<GeneratingClass>(&class)?.decompose(runtime)?;
        let found = fit_decomposable(&tree, &read(&data)?, runtime)?;
        Ok(named! {
            factors: blocks_to_r(&tree.blocks),
            conditionals: each(&found.fit.estimates, |table| table.cells.to_r()),
            loglik: found.fit.log_likelihood,
            df: found.fit.dimension,
            nobs: found.total,
            rank: found.rank,
            df_residual: found.residual_df,
            cells: found.cells,
        })
    })
}

#[extendr]
fn fitted_table(settings: Robj, fit: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (_, tables) = conditionals(&fit)?;
        Ok(full_table::fitted_table(&tables, &levels(&fit)?, field(&fit, "nobs")?, runtime)?
            .cells
            .to_r())
    })
}

#[extendr]
fn saturated_log_likelihood(settings: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        Ok(full_table::saturated_log_likelihood(&read::<Counts>(&data)?, runtime)?.to_r())
    })
}

extendr_module! {
    mod tables;
    fn fit_decomposable_table;
    fn fitted_table;
    fn saturated_log_likelihood;
}
