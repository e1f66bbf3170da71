//! Categorical data: a block is a saturated table of some variables given others.

mod bordered;
pub mod calibration;
mod e_step;
pub mod edges;
mod em;
mod factored;
mod fit;
pub mod full_table;
mod hierarchical;
mod incomplete_rows;
pub mod influence;
pub mod information;
pub mod multinomial;
mod newton;
mod null_tables;
mod posterior;
pub mod residuals;
mod sampler;
mod score;
pub mod synthetic;

pub use em::Effort;
pub use fit::{CategoricalFit, Fitter};
pub use posterior::BayesianBootstrap;
pub use sampler::TableSampler;
pub use score::{structural_em, CountScore};

use crate::data::Table;
use crate::fit::Family;
use crate::{Block, Result, Runtime};

pub struct Categorical;

impl Family for Categorical {
    type Statistic = Table;
    /// The conditional probabilities, laid out over the block's scope.
    type Estimate = Table;

    fn estimate(&self, block: &Block, counts: &Table, _: &Runtime) -> Result<Table> {
        counts.conditional(&block.parents)
    }

    fn log_likelihood(probabilities: &Table, counts: &Table) -> f64 {
        let occupied = counts.cells.iter().zip(&probabilities.cells).filter(|(&n, _)| n > 0.0);
        occupied.map(|(n, p)| n * p.ln()).sum()
    }

    fn cases(counts: &Table) -> f64 {
        counts.total()
    }

    fn counts(counts: &Table) -> Option<&Table> {
        Some(counts)
    }

    fn work(counts: &Table) -> f64 {
        200.0 + 10.0 * counts.cells.len() as f64
    }
}

/// The log-likelihood of tables that are given each block's parents, on the counts of its scope.
fn log_likelihood(conditionals: &[Table], counts: &[Table]) -> f64 {
    conditionals.iter().zip(counts).map(|(p, n)| Categorical::log_likelihood(p, n)).sum()
}

/// Σ n log(n / `total`): the greatest log-likelihood of any distribution over these cells.
fn saturated_log_likelihood(counts: &[f64], total: f64) -> f64 {
    let each = total.recip();
    counts.iter().filter(|&&n| n > 0.0).map(|n| n * (n * each).ln()).sum()
}
