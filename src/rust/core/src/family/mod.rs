//! What each kind of data supplies for one saturated block.

pub mod categorical;
pub mod gaussian;
pub mod mixed;

pub use categorical::Categorical;
pub use gaussian::{Gaussian, Regression};

use crate::{Block, Result, Runtime};

pub trait Family: Sync {
    /// The sufficient statistic of a block's scope.
    type Statistic: Sync;
    /// The distribution of a block's variables given its parents.
    type Estimate: Send;

    /// The maximum likelihood estimate, and the log-likelihood that it reaches.
    fn maximize(
        &self,
        block: &Block,
        statistic: &Self::Statistic,
        runtime: &Runtime,
    ) -> Result<(Self::Estimate, f64)>;

    /// The number of free parameters.
    fn dimension(&self, block: &Block) -> f64;

    /// A rough count of the operations that `maximize` takes.
    fn work(&self, statistic: &Self::Statistic) -> f64;
}
