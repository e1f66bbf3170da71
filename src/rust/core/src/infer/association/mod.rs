//! The association of two variables, stratum by stratum.

pub mod homogeneity;
mod hypergeometric;
pub mod monte_carlo;
pub mod odds;
pub mod random_table;
pub mod simpson;
pub mod statistics;
pub mod strata;
