//! Proper multiple imputation, by the Bayesian bootstrap (Rubin 1981).
//!
//! Each imputation refits the model with random weights, which draws its parameters from their
//! posterior, and then draws what each case lacks. Every row keeps a positive weight, so none
//! becomes impossible.

use super::completion::complete_rows;
use crate::data::{Cases, Counts, Factor};
use crate::fit::tables::{Effort, TableFit};
use crate::limits::RESULT_VALUES;
use crate::network::Network;
use crate::random::Seed;
use crate::{memory, Result, Runtime};
use rand::Rng;
use rand_distr::Gamma;

/// Far below the posterior's own spread.
const EFFORT: Effort = Effort::Once(1e-5);

/// For each variable, the codes of `rows` (0 where missing), and then `copies` completions of them.
pub fn impute(
    cases: &Cases<Factor>,
    rows: &[usize],
    copies: usize,
    refit: impl Fn(&Counts, Effort) -> Result<TableFit> + Sync,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<i32>>> {
    let values = rows.len() as f64 * cases.columns.len() as f64 * (copies as f64 + 1.0);
    RESULT_VALUES.check(values, &[])?;
    memory::afford::<i32>(3 * values as usize)?;
    let levels: Vec<usize> = cases.columns.iter().map(|column| column.levels).collect();
    let completed = runtime.map(0..copies, 200.0 * values, |copy| {
        let mut stream = seed.stream(copy);
        let weight = |row: usize| match Gamma::new(cases.weight(row), 1.0) {
            Ok(gamma) => stream.sample::<f64, _>(gamma).max(1e-6),
            Err(_) => 0.0,
        };
        let weights: Vec<f64> = (0..cases.rows).map(weight).collect();
        let reweighted = Cases::new(cases.columns.clone(), Some(&weights))?;
        let fit = refit(&Counts::Cases(reweighted), EFFORT)?;
        let network = Network::new(&fit.blocks, fit.conditionals, &levels, runtime)?;
        complete_rows(&network, cases, rows, Seed(stream.random()), runtime)
    })?;
    let stack = |(variable, column): (usize, &Factor)| {
        let original =
            rows.iter().map(|&row| column.level(row).map_or(0, |level| level as i32 + 1));
        original.chain(completed.iter().flat_map(|copy| copy[variable].iter().copied())).collect()
    };
    Ok(cases.columns.iter().enumerate().map(stack).collect())
}
