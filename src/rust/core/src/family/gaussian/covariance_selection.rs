//! Covariance selection in a block that is not saturated (Dempster 1972).
//!
//! The estimate agrees with the sample covariance on the graph's edges, and has the largest
//! determinant of all such matrices. Each step maximizes that over one variable's other
//! covariances, by a regression on its neighbours (Hastie et al. 2009, section 17.3.1).

use crate::data::Moments;
use crate::fit::Convergence;
use crate::linalg::{select, Matrix, Vector};
use crate::structure::Graph;
use crate::{sets, Result, Runtime, VarSet};

const TOLERANCE: f64 = 1e-11;
/// An eigenvalue of a correlation matrix below this is 0.
const SINGULAR: f64 = 1e-10;
const MOST_SWEEPS: usize = 50_000;

/// The graph on one block's scope.
#[derive(Clone)]
pub struct CovarianceSelection {
    /// By place in the scope.
    pub neighbours: Vec<Vec<usize>>,
    /// A largest clique.
    pub widest: VarSet,
}

impl CovarianceSelection {
    pub fn new(graph: &Graph, scope: &[usize], widest: VarSet) -> Self {
        let inside =
            |&v: &usize| sets::positions(&sets::intersection(graph.neighbours(v), scope), scope);
        Self { neighbours: scope.iter().map(inside).collect(), widest }
    }

    /// Whether two places in the scope are joined.
    pub fn joins(&self, a: usize, b: usize) -> bool {
        sets::contains(&self.neighbours[a], b)
    }

    /// Replaces `moments` by those that the fitted model would give.
    pub fn fit(&self, moments: &mut Moments, runtime: &Runtime) -> Result<Convergence> {
        let sums = moments.products.view_range(1.., 0..1).clone_owned();
        let centring = &sums * sums.transpose() / moments.weight();
        let mut fitted = moments.products.view_range(1.., 1..) - &centring;
        let scales = fitted.diagonal().map(|square| square.max(f64::MIN_POSITIVE).sqrt());
        let scales = &scales * scales.transpose();
        fitted.component_div_assign(&scales);
        let sample = (moments.rows <= fitted.nrows()).then(|| fitted.clone());
        let mut convergence = self.converge(&mut fitted, runtime)?;
        // From a singular start, the steps can stall short of an estimate that exists.
        if let Some(sample) = sample.filter(|_| !is_definite(&fitted, SINGULAR)) {
            if let Some(start) = self.definite_start(&sample, runtime)? {
                fitted = start;
                convergence = self.converge(&mut fitted, runtime)?;
            }
        }
        let products = fitted.component_mul(&scales) + centring;
        moments.products.view_range_mut(1.., 1..).copy_from(&products);
        Ok(convergence)
    }

    fn converge(&self, fitted: &mut Matrix, runtime: &Runtime) -> Result<Convergence> {
        let (mut sweeps, mut last, mut converged) = (0, f64::INFINITY, false);
        while !converged && sweeps < MOST_SWEEPS {
            let change = self.sweep(fitted);
            sweeps += 1;
            runtime.progress(|| {
                format!("Covariance selection, sweep {sweeps}: change {change:.1e}")
            })?;
            // With a rate ρ, the limit is about change / (1 − ρ) away.
            converged = change <= (TOLERANCE * (1.0 - change / last)).max(1e-14)
                || change >= last && change < 1e-10;
            last = change;
        }
        Ok(Convergence::after(sweeps, converged))
    }

    /// A positive definite matrix that agrees with the singular `sample` on the edges, if there is
    /// one, and then the estimate exists. This fits the sample with a ridge on its diagonal, and
    /// takes the ridge away as fast as the fit's least eigenvalue allows.
    fn definite_start(&self, sample: &Matrix, runtime: &Runtime) -> Result<Option<Matrix>> {
        let identity = Matrix::identity(sample.nrows(), sample.nrows());
        let (mut ridge, mut fitted, mut sweeps) = (0.1, sample + 0.1 * &identity, 0);
        while ridge > 0.0 {
            runtime.check()?;
            self.sweep(&mut fitted);
            sweeps += 1;
            let smaller = std::iter::successors(Some(ridge), |step: &f64| Some(step / 4.0));
            let mut steps = smaller.take_while(|&step| step > SINGULAR || step == ridge);
            let step = steps.find(|step| is_definite(&fitted, 2.0 * step + SINGULAR));
            let Some(step) = step.filter(|_| sweeps < MOST_SWEEPS) else { return Ok(None) };
            fitted -= step * &identity;
            ridge -= step;
        }
        Ok(Some(fitted))
    }

    /// Returns the largest change.
    fn sweep(&self, fitted: &mut Matrix) -> f64 {
        (0..fitted.nrows()).map(|v| self.update(fitted, v)).fold(0.0, f64::max)
    }

    /// Returns the largest change. Collinear neighbours leave the variable as it is.
    fn update(&self, fitted: &mut Matrix, variable: usize) -> f64 {
        let near = &self.neighbours[variable];
        let factor = select(fitted, near, near).cholesky();
        let Some(factor) =
            factor.filter(|factor| factor.l_dirty().diagonal().iter().all(|&pivot| pivot > 1e-6))
        else {
            return 0.0;
        };
        let slopes = factor.solve(&select(fitted, near, &[variable]));
        let mut column = Vector::zeros(fitted.nrows());
        near.iter()
            .zip(&slopes)
            .for_each(|(&v, &slope)| column.axpy(slope, &fitted.column(v), 1.0));
        near.iter().chain([&variable]).for_each(|&v| column[v] = fitted[(v, variable)]);
        let change = (&column - fitted.column(variable)).amax();
        fitted.set_column(variable, &column);
        fitted.row_mut(variable).tr_copy_from(&column);
        change
    }
}

/// Whether every eigenvalue exceeds `least`.
fn is_definite(matrix: &Matrix, least: f64) -> bool {
    (matrix - Matrix::identity(matrix.nrows(), matrix.nrows()) * least).cholesky().is_some()
}
