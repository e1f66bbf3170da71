//! The full table: its fitted counts, and the likelihood of the saturated model.

use super::em::{CategoricalEm, Effort};
use super::incomplete_rows::IncompleteRows;
use super::Fitter;
use crate::data::distinct::DistinctRows;
use crate::data::{Counts, Shape, Table};
use crate::network::CliqueTree;
use crate::{Result, Runtime};

/// The cells of the table, and of each distinct incomplete row, past which the saturated model is
/// not fitted to incomplete data.
const MOST_SATURATED_CELLS: f64 = 2e6;

/// `total` times the product of the conditional tables. The table grows block by block, so the
/// cost is a small multiple of its final size.
pub fn fitted_table(
    conditionals: &[Table],
    levels: &[usize],
    total: f64,
    runtime: &Runtime,
) -> Result<Table> {
    Shape::new(&(0..levels.len()).collect::<Vec<usize>>(), levels)?;
    let start = Table::filled(Shape::new(&[], levels)?, total)?;
    conditionals.iter().try_fold(start, |table, conditional| {
        runtime.check()?;
        table.product(conditional, levels)
    })
}

/// The greatest log-likelihood of any distribution, unless rows are incomplete and the table is
/// too large for EM. Each of `allowed` is 0 at cells that are impossible.
pub fn saturated_log_likelihood(
    counts: &Counts,
    allowed: &[Table],
    runtime: &Runtime,
) -> Result<Option<f64>> {
    if let Some(rows) = IncompleteRows::find(counts, &[], runtime)? {
        return saturated_by_em(&rows, allowed, runtime);
    }
    let of_cells = |cells: &[f64]| super::saturated_log_likelihood(cells, cells.iter().sum());
    match counts {
        Counts::Cases(cases) => {
            let distinct = DistinctRows::of(cases, runtime)?;
            let kinds = distinct.first.iter().zip(distinct.weights);
            let observed =
                kinds.filter(|&(&row, _)| cases.columns[0].level(row as usize).is_some());
            Ok(Some(of_cells(&observed.map(|(_, weight)| weight).collect::<Vec<f64>>())))
        }
        Counts::Table { cells, .. } => Ok(Some(of_cells(cells))),
        Counts::Margins { tables, levels } => {
            let full = tables.iter().find(|table| table.shape.variables.len() == levels.len());
            Ok(full.map(|table| of_cells(&table.cells)))
        }
    }
}

/// This likelihood is concave, so one run finds its maximum.
fn saturated_by_em(
    rows: &IncompleteRows,
    allowed: &[Table],
    runtime: &Runtime,
) -> Result<Option<f64>> {
    let levels = rows.counts.levels();
    if levels.iter().map(|&levels| levels as f64).product::<f64>() > MOST_SATURATED_CELLS {
        return Ok(None);
    }
    let tree = CliqueTree::saturated(&levels)?;
    let fitter = Fitter { counts: rows.counts, allowed, effort: Effort::Once(1e-6), runtime };
    let em = CategoricalEm::new(&tree, &fitter, rows, None)?;
    if em.e_step.work > 10.0 * MOST_SATURATED_CELLS {
        return Ok(None);
    }
    Ok(Some(em.maximize()?.log_likelihood))
}
