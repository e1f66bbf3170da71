//! The full table: its fitted counts, the likelihood of the saturated model, and Pearson's X².

use super::bordered::Bordered;
use super::em::{CategoricalEm, Effort};
use super::incomplete_rows::IncompleteRows;
use super::Fitter;
use crate::data::distinct::DistinctRows;
use crate::data::{Counts, Shape, Table};
use crate::network::{density::log_densities, CliqueTree, Network};
use crate::{Result, Runtime, VarSet};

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
    effort: Effort,
    runtime: &Runtime,
) -> Result<Option<f64>> {
    if let Some(rows) = IncompleteRows::find(counts, &[], runtime)? {
        return saturated_by_em(&rows, Fitter { counts, allowed, effort, runtime });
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
fn saturated_by_em(rows: &IncompleteRows, fitter: Fitter) -> Result<Option<f64>> {
    let levels = rows.counts.levels();
    if levels.iter().map(|&levels| levels as f64).product::<f64>() > MOST_SATURATED_CELLS {
        return Ok(None);
    }
    let tree = CliqueTree::saturated(&levels)?;
    let em = CategoricalEm::new(&tree, &fitter, rows, None)?;
    if em.e_step.work > 10.0 * MOST_SATURATED_CELLS {
        return Ok(None);
    }
    Ok(Some(em.maximize()?.log_likelihood))
}

/// The work of that fit in about nanoseconds, for cases in groups that observe the same variables.
pub fn saturated_work(groups: &[(VarSet, f64)], levels: &[usize]) -> f64 {
    const STEPS: f64 = 60.0;
    let cells: f64 = levels.iter().map(|&levels| levels as f64).product();
    let visits = |(set, cases): &(VarSet, f64)| {
        let observed: f64 = set.iter().map(|&v| levels[v] as f64).product();
        f64::from(set.len() < levels.len()) * cases.min(observed) * cells / observed
    };
    match groups.iter().map(visits).sum::<f64>() {
        0.0 => 0.0,
        visits if cells > MOST_SATURATED_CELLS || visits > 5.0 * MOST_SATURATED_CELLS => {
            f64::INFINITY
        }
        visits => STEPS * (2e3 + 30.0 * cells + (10.0 * visits).min(Bordered::work(levels))),
    }
}

/// Pearson's X² of complete data, as Σ n² / m − Σ n over the occupied cells, unless only margins
/// are known.
pub fn pearson(fitted: &Network, counts: &Counts, runtime: &Runtime) -> Result<Option<f64>> {
    let cells: Vec<(f64, f64)> = match counts {
        Counts::Cases(cases) => {
            let (distinct, logs) =
                (DistinctRows::of(cases, runtime)?, log_densities(fitted, cases, runtime)?);
            let kinds = distinct.first.iter().map(|&row| row as usize).zip(distinct.weights);
            let observed = kinds.filter(|&(row, _)| cases.columns[0].level(row).is_some());
            observed.map(|(row, count)| (count, logs[row].exp())).collect()
        }
        Counts::Table { shape, cells } => {
            let table = fitted_table(&fitted.conditionals, &shape.levels, 1.0, runtime)?;
            cells.iter().copied().zip(table.cells).filter(|cell| cell.0 > 0.0).collect()
        }
        Counts::Margins { .. } => return Ok(None),
    };
    let total: f64 = cells.iter().map(|cell| cell.0).sum();
    let terms = cells.iter().filter(|cell| cell.0 > 0.0).map(|(n, p)| n * (n / (total * p) - 1.0));
    Ok(Some(terms.sum::<f64>().max(0.0)))
}
