//! Completes incomplete rows with draws from their posterior distributions.

use super::{Beliefs, Network, Propagation};
use crate::data::{Cases, Factor};
use crate::random::Seed;
use crate::runtime::row_chunks;
use crate::{memory, Result, Runtime, VarSet};

const CHUNK_ROWS: usize = 1024;

/// A column of codes, counted from 1, for each variable. Entry i is row `rows[i]` of `cases`, with
/// what it lacks drawn given what it observes. A row may be asked for many times. Where a row has
/// probability zero the draws are arbitrary levels.
pub fn complete_rows(
    network: &Network,
    cases: &Cases<Factor>,
    rows: &[usize],
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<i32>>> {
    let propagation = Propagation::new(&network.tree)?;
    memory::afford::<i32>(rows.len() * cases.columns.len())?;
    let mut columns = vec![vec![0; rows.len()]; cases.columns.len()];
    let parts = row_chunks(columns.iter_mut().map(Vec::as_mut_slice), CHUNK_ROWS);
    let work = 20.0 * (rows.len() * cases.columns.len()) as f64;
    let tasks = rows.chunks(CHUNK_ROWS).zip(parts).enumerate();
    runtime.map(tasks, work, |(task, (rows, mut out))| {
        let (mut stream, mut beliefs) = (seed.stream(task), Beliefs::new(&propagation));
        let mut lacking: Vec<VarSet> = vec![Vec::new(); rows.len()];
        for (variable, (column, codes)) in cases.columns.iter().zip(&mut out).enumerate() {
            for (i, &row) in rows.iter().enumerate() {
                let level = column.level(row);
                codes[i] = level.unwrap_or(0) as i32 + 1;
                if level.is_none() {
                    lacking[i].push(variable);
                }
            }
        }
        let (mut sites, mut drawn, mut loaded) = (Vec::new(), Vec::new(), None);
        for (i, &row) in rows.iter().enumerate().filter(|&(i, _)| !lacking[i].is_empty()) {
            if loaded.replace(row) != Some(row) {
                runtime.check()?;
                let site = |place| propagation.site(place, |v| cases.columns[v].level(row));
                sites = propagation.places_of(&lacking[i]).into_iter().map(site).collect();
                beliefs.collect(&sites, &network.conditionals);
            }
            beliefs.draw(&sites, &mut stream, &mut drawn);
            for (&site, &cell) in sites.iter().zip(&drawn) {
                for axis in propagation.missing_axes(site) {
                    out[axis.variable][i] = axis.level(cell) as i32 + 1;
                }
            }
        }
        Ok(())
    })?;
    Ok(columns)
}
