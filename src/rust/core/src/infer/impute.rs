//! Proper multiple imputation (Rubin 1987): each copy has its own draw of the parameters.

use crate::random::{Seed, Stream};
use crate::{memory, Result, Runtime};

/// What the observed data say of a model's parameters, and so of the missing values in some rows.
pub trait Posterior: Sync {
    type Parameters;
    type Value: Send;

    /// The number of values in those rows, observed or not.
    fn values(&self) -> f64;

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<Self::Parameters>;

    /// A draw of the missing values, counted down the columns.
    fn complete(
        &self,
        parameters: Self::Parameters,
        stream: &mut Stream,
        runtime: &Runtime,
    ) -> Result<Vec<Self::Value>>;
}

/// The missing values of each of `copies` imputations.
pub fn impute<P: Posterior>(
    posterior: &P,
    copies: usize,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<P::Value>>> {
    let values = posterior.values() * copies as f64;
    // The caller stacks the copies, and should learn now if it cannot.
    memory::afford::<P::Value>((2.0 * values) as usize)?;
    runtime.map(0..copies, 100.0 * values, |copy| {
        runtime.progress(|| format!("Imputation {} of {copies}", copy + 1))?;
        let mut stream = seed.stream(copy);
        posterior.complete(posterior.draw(&mut stream, runtime)?, &mut stream, runtime)
    })
}
