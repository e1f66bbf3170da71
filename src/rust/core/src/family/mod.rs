//! All that is particular to each kind of data. A family implements [`crate::fit::Family`] for its
//! closed form, and as many as it can of [`crate::fit::restarts::Restarts`],
//! [`crate::infer::covariance::Covariance`], [`crate::infer::simulate::Sampler`],
//! [`crate::infer::impute::Posterior`] and [`crate::search::Score`].

pub mod categorical;
pub mod gaussian;
pub mod mixed;
mod search;

pub use search::search_cases;
