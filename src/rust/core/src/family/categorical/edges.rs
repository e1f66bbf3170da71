//! Tests that two variables are independent given others, each in its own margin.

use crate::data::levels::Levels;
use crate::data::{Counts, Table};
use crate::infer::association::monte_carlo::reference;
use crate::infer::association::statistics::Discrepancy;
use crate::infer::association::strata::{of_table, Roles, Stratum};
use crate::infer::calibration::{Effort, Reference};
use crate::structure::GivenPair;
use crate::{Result, Runtime, VarSet};

pub struct EdgeTest {
    /// Twice the log-likelihood ratio.
    pub statistic: f64,
    /// Adjusted for the zeros of the margin.
    pub df: f64,
    pub parameters: f64,
    pub reference: Reference<Discrepancy>,
}

/// Each test takes the rows that observe its variables. Without an `effort`, it is not calibrated.
pub fn edge_tests(
    counts: &Counts,
    pairs: &[GivenPair],
    effort: Option<Effort>,
    runtime: &Runtime,
) -> Result<Vec<EdgeTest>> {
    let scopes: Vec<VarSet> = pairs.iter().map(GivenPair::scope).collect();
    let margins = counts.margins(&scopes, runtime)?;
    let size = counts.levels().len();
    let test = |(GivenPair { pair, given }, margin): (&GivenPair, &Table)| {
        let roles = Roles { rows: vec![pair.0], columns: vec![pair.1], given: given.clone() };
        let strata = of_table(&margin.shape, &margin.cells, &roles)?.tables;
        let mut levels = Levels::continuous(size);
        for &v in &margin.shape.variables {
            levels.0[v] = margin.sum_onto(&[v])?.positive_cells() as f64;
        }
        let calibrated = effort.map(|effort| reference(&strata, effort, runtime));
        Ok(EdgeTest {
            statistic: strata.iter().map(|stratum| stratum.discrepancy().deviance).sum(),
            df: strata.iter().map(Stratum::df).sum(),
            parameters: levels.edge_df(*pair, given),
            reference: calibrated.unwrap_or(Ok(Reference::ChiSquared))?,
        })
    };
    runtime.map(pairs.iter().zip(&margins), 1e4 * pairs.len() as f64, test)
}
