//! Inference from fits of normal data.

pub mod impute;
pub mod information;
pub mod little;
mod missing_information;
pub mod predict;
pub mod quantities;
pub mod simulate;

use crate::fit::normal::root::Root;
use crate::fit::normal::Normal;
use crate::{Block, Result, Runtime};

/// The root of a fitted distribution, about `shift`.
pub fn root_of(
    normal: &Normal,
    blocks: &[Block],
    shift: &[f64],
    runtime: &Runtime,
) -> Result<Root> {
    Root::matching(blocks, &normal.block_moments(blocks, shift), runtime)
}
