//! The full table: fitted counts, and the likelihood of the saturated model.

use crate::data::distinct::DistinctRows;
use crate::data::{Counts, Shape, Table};
use crate::{Error, Result, Runtime};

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

/// Σ n log(n / N) over the occupied cells, for complete data.
pub fn saturated_log_likelihood(counts: &Counts, runtime: &Runtime) -> Result<f64> {
    let of_cells = |cells: &[f64]| {
        let total: f64 = cells.iter().sum();
        cells.iter().filter(|&&n| n > 0.0).map(|n| n * (n / total).ln()).sum()
    };
    match counts {
        Counts::Cases(cases) => Ok(of_cells(&DistinctRows::of(cases, runtime)?.weights)),
        Counts::Table { cells, .. } => Ok(of_cells(cells)),
        Counts::Margins { .. } => Err(Error::Malformed("the full table was not counted")),
    }
}
