//! From statistics to fitted models.

pub mod em;
pub mod engine;
pub mod mixed;
pub mod normal;
pub mod tables;

pub use engine::{fit_blocks, BlockFit};
