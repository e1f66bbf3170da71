//! The association of two variables, stratum by stratum.

mod hypergeometric;
pub mod monte_carlo;
pub mod odds;
pub mod simpson;
pub mod statistics;
pub mod strata;
