//! Fitting, for any family: the closed form, EM around it, and restarts around that.

pub mod em;
mod engine;
pub mod restarts;

pub use engine::{estimate_blocks, fit_blocks, Family};

use crate::data::Levels;
use crate::{Block, VarSet};

/// A fitted distribution, as the estimate of each block given its parents.
#[derive(Clone, Debug)]
pub struct Fit<Estimate> {
    pub blocks: Vec<Block>,
    pub estimates: Vec<Estimate>,
    /// The cases behind each estimate.
    pub block_cases: Vec<f64>,
    pub log_likelihood: f64,
    pub levels: Levels,
    /// The number of free parameters.
    pub dimension: f64,
    /// The number of cases, and of those that are incomplete.
    pub cases: f64,
    pub incomplete: f64,
    pub convergence: Convergence,
}

/// A maximum of the likelihood, however it was reached: the statistics whose closed form it is.
pub struct Maximum<Statistic> {
    pub statistics: Vec<Statistic>,
    /// Of the observed data.
    pub log_likelihood: f64,
    pub convergence: Convergence,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Convergence {
    pub iterations: usize,
    pub converged: bool,
    pub diagnostic: Option<Diagnostic>,
}

impl Convergence {
    pub const CLOSED_FORM: Self = Self::after(0, true);

    pub const fn after(iterations: usize, converged: bool) -> Self {
        Self { iterations, converged, diagnostic: None }
    }

    /// Takes in that of another piece of the model, which was fitted on its own.
    pub fn include(&mut self, piece: &Self) {
        self.iterations = self.iterations.max(piece.iterations);
        self.converged &= piece.converged;
    }
}

/// Why the estimate may not be the only one, with variables whose distribution is affected.
#[derive(Clone, Debug, PartialEq)]
pub enum Diagnostic {
    NotIdentified(VarSet),
    /// With the log-likelihoods at the other maxima.
    MultipleMaxima(VarSet, Vec<f64>),
}
