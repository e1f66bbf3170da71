//! What is computed from a fit of any family, and the tests that need no fit.

pub mod association;
pub mod calibration;
pub mod covariance;
pub mod design_effects;
pub mod impute;
pub mod influence;
pub mod leverage;
pub mod sandwich;
pub mod simulate;
