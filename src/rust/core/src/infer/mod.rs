//! What is computed from a fit, on request.

pub mod association;
pub mod normal;
pub mod tables;
