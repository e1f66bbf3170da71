//! The partial correlation of two variables.

use super::least_squares::factor;
use crate::data::Sample;
use crate::{Block, Error, Result, Runtime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartialCorrelation {
    /// r / √(1 − r²), which keeps its digits as r nears ±1.
    pub slope: f64,
    /// The total weight of the complete rows, and of the others.
    pub cases: f64,
    pub omitted: f64,
}

/// The correlation of variables 0 and 1 given all the others, among the complete rows.
pub fn partial_correlation(sample: &Sample, runtime: &Runtime) -> Result<PartialCorrelation> {
    let size = sample.size();
    let all = Block::new((0..size).collect(), Vec::new());
    let moments = sample.block_moments(std::slice::from_ref(&all), runtime)?.remove(0);
    let rows = moments.rows.min(moments.weight() as usize);
    if rows <= size {
        return Err(Error::TooFewRows { set: all.variables, rows, needed: size + 1 });
    }
    let order: Vec<usize> = (2..size).chain([0, 1]).collect();
    let factor = factor(&moments, &order, runtime)?;
    let slope = factor.lower()[(size, size - 1)] / factor.lower()[(size, size)];
    let omitted = sample.patterns.weight_where(|observed| observed < size);
    Ok(PartialCorrelation { slope, cases: moments.weight(), omitted })
}
