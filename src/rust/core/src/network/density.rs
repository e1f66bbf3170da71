//! The density of each row. Complete rows are looked up a chunk at a time, and the others are
//! propagated one by one.

use super::{Beliefs, Network, Propagation};
use crate::data::counts::locate;
use crate::data::{Cases, Factor};
use crate::runtime::chunks;
use crate::{memory, Result, Runtime};

const CHUNK_ROWS: usize = 4096;

/// The log probability of what each row observes.
pub fn log_densities(
    network: &Network,
    cases: &Cases<Factor>,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let propagation = Propagation::new(&network.tree)?;
    let logarithms = |cells: &[f64]| cells.iter().map(|p| p.ln()).chain([f64::NAN]).collect();
    let tables: Vec<Vec<f64>> = network.conditionals.iter().map(|t| logarithms(&t.cells)).collect();
    let mut densities = memory::filled(0.0, cases.rows)?;
    let parts = chunks(0..cases.rows, CHUNK_ROWS).zip(densities.chunks_mut(CHUNK_ROWS));
    runtime.map(parts, 4.0 * cases.values(), |(rows, sums)| {
        let mut places = Vec::new();
        for (shape, table) in network.tree.shapes.iter().zip(&tables) {
            locate(&cases.columns, rows.clone(), shape, &mut places);
            sums.iter_mut().zip(&places).for_each(|(sum, &place)| *sum += table[place as usize]);
        }
        let (mut sites, mut beliefs) = (Vec::new(), Beliefs::new(&propagation));
        for (row, sum) in rows.zip(sums).filter(|(_, sum)| sum.is_nan()) {
            runtime.check()?;
            propagation.sites(|v| cases.columns[v].level(row), &mut sites);
            *sum = beliefs.collect(&sites, &network.conditionals).ln();
        }
        Ok(())
    })?;
    Ok(densities)
}
