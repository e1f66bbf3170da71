//! What is computed from a fit of any family, and the tests that need no fit.

pub mod association;
pub mod calibration;
pub mod covariance;
pub mod impute;
pub mod simulate;
