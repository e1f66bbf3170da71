//! What is computed from a fit, on request.

pub mod association;
pub mod mixed;
pub mod normal;
pub mod tables;
