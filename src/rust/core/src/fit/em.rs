//! The driver of every EM algorithm: squared extrapolation (Varadhan and Roland 2008), kept only
//! where it does not lower the likelihood.
//!
//! This extrapolation moves away from a saddle, as plain EM does. A root finder such as
//! Anderson's would be drawn to one.

use crate::{Error, Result, Runtime};

/// A change this small is rounding, however slow the convergence.
const ROUNDING: f64 = 1e-14;

pub trait Em {
    /// One E-step and M-step. The parameters must not depend on the data's units.
    fn step(&self, parameters: &[f64]) -> Result<Step>;

    /// Whether extrapolated parameters still describe a distribution.
    fn admits(&self, parameters: &[f64]) -> bool;
}

pub struct Step {
    pub next: Vec<f64>,
    /// The observed-data log-likelihood where the step began.
    pub log_likelihood: f64,
    /// The length of the step, free of scale.
    pub change: f64,
}

#[derive(Clone, Copy)]
pub struct Control {
    /// How near to the limit to stop, in the units of [`Step::change`].
    pub tolerance: f64,
    pub most_steps: usize,
    /// Whether to look for other maxima.
    pub restarts: bool,
}

impl Default for Control {
    fn default() -> Self {
        Self { tolerance: 1e-8, most_steps: 10_000, restarts: true }
    }
}

/// Where one run ended.
pub struct Run {
    pub parameters: Vec<f64>,
    pub log_likelihood: f64,
    /// The number of E-steps.
    pub iterations: usize,
    pub converged: bool,
}

/// Runs from `start`. With a rate of convergence ρ, the limit is about change / (1 − ρ) away,
/// and the rule for stopping uses the slowest rate seen lately.
pub fn maximize(em: &impl Em, start: Vec<f64>, control: Control, runtime: &Runtime) -> Result<Run> {
    let (mut current, mut iterations) = (start, 0);
    let (mut longest, mut relaxation): (f64, f64) = (4.0, 1.0);
    loop {
        let first = em.step(&current)?;
        let second = em.step(&first.next)?;
        iterations += 2;
        let (velocity, bend) = differences(&current, &first.next, &second.next);
        // This is 1 / (1 − ρ) where one direction is left.
        let ideal = norm(&velocity) / norm(&bend).max(f64::MIN_POSITIVE);
        relaxation = ideal.min(1e6).max(0.9 * relaxation).max(1.0);
        let converged = second.change <= ROUNDING.max(0.5 * control.tolerance / relaxation);
        if converged || iterations >= control.most_steps {
            let log_likelihood = second.log_likelihood;
            return Ok(Run { parameters: second.next, log_likelihood, iterations, converged });
        }
        runtime.progress(|| {
            format!(
                "EM step {iterations}: log-likelihood {:.4}, change {:.1e}",
                second.log_likelihood, second.change
            )
        })?;
        let length = ideal.min(longest);
        let leap = |length: f64| -> Vec<f64> {
            let terms = current.iter().zip(velocity.iter().zip(&bend));
            terms.map(|(x, (r, v))| x + 2.0 * length * r + length * length * v).collect()
        };
        let shorter = std::iter::successors(Some(length), |length| Some((length + 1.0) / 2.0));
        let landing = shorter.take_while(|&length| length > 1.01).map(leap).find(|x| em.admits(x));
        let Some(landing) = landing else {
            current = second.next;
            continue;
        };
        iterations += 1;
        let floor = second.log_likelihood - 1e-13 * second.log_likelihood.abs();
        current = match em.step(&landing) {
            Ok(third) if third.log_likelihood >= floor => {
                longest *= if length == longest { 4.0 } else { 1.0 };
                third.next
            }
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            _ => {
                longest = (length / 4.0).max(2.0);
                second.next
            }
        };
    }
}

/// The first and second differences of three points.
fn differences(a: &[f64], b: &[f64], c: &[f64]) -> (Vec<f64>, Vec<f64>) {
    a.iter().zip(b.iter().zip(c)).map(|(a, (b, c))| (b - a, (c - b) - (b - a))).unzip()
}

fn norm(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum::<f64>().sqrt()
}
