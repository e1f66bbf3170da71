//! Extrapolation of a fixed-point iteration from its last few steps (Anderson 1965). It suits a
//! concave likelihood, which has no saddle to be drawn to.

use crate::linalg::{Matrix, Vector};
use std::collections::VecDeque;

const DEPTH: usize = 12;
/// The most that a leap may change any coordinate.
const REACH: f64 = 3.0;

pub struct Anderson {
    /// The scale of each coordinate of a step.
    weights: Vector,
    /// The previous step, and the leap that followed it.
    previous: Option<(Vector, Vector)>,
    /// The changes in the weighted step, and in the point that it reached.
    history: VecDeque<(Vector, Vector)>,
}

impl Anderson {
    pub fn new(weights: Vector) -> Self {
        Self { weights, previous: None, history: VecDeque::new() }
    }

    /// After a leap that was not taken.
    pub fn forget(&mut self) {
        self.previous = None;
        self.history.clear();
    }

    /// How much further to go after `step`.
    pub fn leap(&mut self, step: &Vector) -> Option<Vector> {
        if let Some((earlier, leap)) = self.previous.take() {
            self.history.truncate(DEPTH - 1);
            self.history.push_front(((step - earlier).component_mul(&self.weights), leap + step));
        }
        let leap = self.extrapolate(&step.component_mul(&self.weights));
        self.previous = Some((step.clone(), leap.clone().unwrap_or_else(|| step * 0.0)));
        leap
    }

    fn extrapolate(&self, residual: &Vector) -> Option<Vector> {
        let depth = self.history.len();
        let mut gram = Matrix::from_fn(depth, depth, |i, j| match i >= j {
            true => self.history[i].0.dot(&self.history[j].0),
            false => 0.0,
        });
        gram.set_diagonal(&(gram.diagonal() * (1.0 + 1e-10)));
        let overlaps = Vector::from_fn(depth, |i, _| self.history[i].0.dot(residual));
        let mixture = gram.cholesky()?.solve(&overlaps);
        let mut leap = Vector::zeros(residual.len());
        self.history
            .iter()
            .zip(&mixture)
            .for_each(|((_, moved), share)| leap.axpy(-share, moved, 1.0));
        let length = leap.amax();
        (length > 0.0 && length.is_finite()).then(|| leap * (REACH / length).min(1.0))
    }
}
