//! The association of two variables, stratum by stratum.

pub mod correlation;
mod hypergeometric;
pub mod monte_carlo;
pub mod odds;
pub mod simpson;
pub mod statistics;
pub mod strata;
