//! Inference from a mixed fit.

mod predict;
mod simulate;

use crate::data::Shape;
use crate::family::mixed::{CellRegression, Local};
use crate::Block;

/// A fitted distribution. A case is held as one number a variable, with levels counted from 0.
pub struct Distribution {
    /// 0 for a continuous variable.
    pub levels: Vec<usize>,
    /// Of one variable each.
    pub blocks: Vec<Block>,
    pub locals: Vec<Local>,
}

fn cell(shape: &Shape, case: &[f64]) -> usize {
    shape
        .variables
        .iter()
        .zip(&shape.levels)
        .rev()
        .fold(0, |cell, (&v, levels)| cell * levels + case[v] as usize)
}

fn mean(regression: &CellRegression, case: &[f64]) -> f64 {
    let explained: f64 = regression
        .predictors
        .iter()
        .zip(&regression.slopes)
        .map(|(&v, slope)| slope * case[v])
        .sum();
    regression.intercepts.cells[cell(&regression.intercepts.shape, case)] + explained
}
