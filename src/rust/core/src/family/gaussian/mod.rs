//! Normal data: a block is a multivariate regression of some variables on others.

mod aliasing;
pub mod calibration;
mod conditional;
pub mod correlation;
mod covariance_selection;
mod e_step;
mod em;
mod fit;
mod identification;
mod incomplete_rows;
pub mod influence;
pub mod information;
pub mod least_squares;
pub mod little;
mod missing_information;
mod model;
mod normal;
mod posterior;
pub mod predict;
pub mod quantities;
mod refinement;
mod ridge;
mod root;
mod sampler;
mod score;
pub mod small_sample;

pub use aliasing::Alias;
pub use fit::{fit_gaussian, Estimate, GaussianFit};
pub use identification::Unidentified;
pub use least_squares::{LeastSquares, Regression};
pub use model::{Model, Specification};
pub use normal::Normal;
pub use posterior::DataAugmentation;
pub use ridge::Ridge;
pub use sampler::RootSampler;
pub use score::{structural_em, ScatterScore};

use crate::data::{Moments, Table};
use crate::fit::Family;
use crate::{Block, Result, Runtime};

#[derive(Clone, Default)]
pub struct Gaussian {
    pub prior: Ridge,
}

impl Family for Gaussian {
    /// With those of the prior's imaginary cases, from [`Ridge::add_to`].
    type Statistic = Moments;
    type Estimate = LeastSquares;

    fn estimate(
        &self,
        block: &Block,
        moments: &Moments,
        runtime: &Runtime,
    ) -> Result<LeastSquares> {
        let cases = moments.weight() + self.prior.cases_in(block);
        Ok(LeastSquares { cases, ..LeastSquares::of(block, moments, runtime)? })
    }

    fn log_likelihood(estimate: &LeastSquares, _: &Moments) -> f64 {
        estimate.log_likelihood()
    }

    fn cases(moments: &Moments) -> f64 {
        moments.weight()
    }

    fn counts(_: &Moments) -> Option<&Table> {
        None
    }

    fn work(moments: &Moments) -> f64 {
        500.0 + (moments.variables.len() as f64).powi(3) / 4.0
    }
}
