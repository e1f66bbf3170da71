use crate::naive::*;
use closedform_core::fit::em::{self, Control, Em, Run, Step};
use closedform_core::fit::restarts::{self, Restarts};
use closedform_core::fit::{Convergence, Diagnostic, Maximum};
use closedform_core::{Cause, Result, VarSet};
use rand::Rng;

/// Steps toward 0, at these rates in each coordinate.
struct Contraction(Vec<f64>);

impl Em for Contraction {
    fn step(&self, x: &[f64]) -> Result<Step> {
        let next: Vec<f64> = x.iter().zip(&self.0).map(|(x, rate)| x * rate).collect();
        let change = x.iter().zip(&next).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        let log_likelihood =
            -x.iter().zip(&self.0).map(|(x, rate)| (1.0 - rate) * x * x).sum::<f64>();
        Ok(Step { next, log_likelihood, change })
    }

    fn admits(&self, _: &[f64]) -> bool {
        true
    }
}

#[test]
fn extrapolation_reaches_the_limit_in_a_fraction_of_the_plain_steps() {
    let mut steps = 0;
    trials(30, |random, runtime| {
        let em =
            Contraction(vec![0.99, random.random_range(0.1..0.9), random.random_range(0.1..0.9)]);
        let run = em::maximize(&em, vec![1.0; 3], Control::default(), runtime).unwrap();
        assert!(run.converged);
        steps += run.iterations;
        assert_near(&run.parameters, &[0.0; 3], 1e-8);
        let short = Control { most_steps: 4, ..Control::default() };
        assert!(!em::maximize(&em, vec![1.0; 3], short, runtime).unwrap().converged);
    });
    let plain_steps = 30.0 * 1e-8_f64.ln() / 0.99_f64.ln();
    assert!((steps as f64) < plain_steps / 5.0);
}

/// Each start ends at a given point and likelihood, and converges or not. NaN stands for failure.
struct Script<const BOUNDED: bool>(&'static [(f64, f64, bool)]);

impl<const BOUNDED: bool> Restarts for Script<BOUNDED> {
    type Statistic = f64;
    const IS_BOUNDED: bool = BOUNDED;
    const FIRST_START_IS_PLAIN: bool = BOUNDED;

    fn starts(&self, _: &[Run]) -> usize {
        self.0.len()
    }

    fn run(&self, number: usize, _: &[Run]) -> Result<Option<Run>> {
        let (point, log_likelihood, converged) = self.0[number];
        let run = Run { parameters: vec![point], log_likelihood, iterations: number, converged };
        if point.is_nan() {
            Err(Cause::Unbounded.of([number]))
        } else {
            Ok(Some(run))
        }
    }

    fn ties(&self, a: &Run, b: &Run) -> bool {
        (a.log_likelihood - b.log_likelihood).abs() < 0.1
    }

    fn maximum(&self, run: &Run) -> Result<Maximum<f64>> {
        let convergence = Convergence::after(run.iterations, run.converged);
        Ok(Maximum {
            statistics: run.parameters.clone(),
            log_likelihood: run.log_likelihood,
            convergence,
        })
    }

    fn disagreement(&self, a: &[f64], b: &[f64]) -> Option<VarSet> {
        (a != b).then(|| vec![0])
    }

    fn is_on_ridge(&self, best: &Run, other: &Run) -> Result<bool> {
        Ok(best.parameters[0] < 0.0 && other.parameters[0] < 0.0)
    }
}

fn outcome<const BOUNDED: bool>(runs: &'static [(f64, f64, bool)]) -> (f64, Option<Diagnostic>) {
    let maximum = restarts::maximize(&Script::<BOUNDED>(runs)).unwrap();
    (maximum.statistics[0], maximum.convergence.diagnostic)
}

#[test]
fn restarts_keep_the_highest_maximum_and_report_each_other_once() {
    let others = |all: &[f64]| Some(Diagnostic::MultipleMaxima(vec![0], all.to_vec()));
    let runs = &[(1.0, -5.0, true), (2.0, -3.0, true), (3.0, -4.0, true), (3.0, -4.0, true)];
    assert_eq!(outcome::<false>(runs), (2.0, others(&[-5.0, -4.0])));
    // The plain start may have stopped at a saddle.
    assert_eq!(outcome::<true>(runs), (2.0, others(&[-4.0])));
    assert_eq!(outcome::<true>(&[(1.0, -3.0, true), (1.0, -2.99, true)]), (1.0, None));
    assert_eq!(outcome::<true>(&[(1.0, -3.0, true), (2.0, -2.99, true)]), (1.0, others(&[-2.99])));
    let flat = Some(Diagnostic::NotIdentified(vec![0]));
    assert_eq!(outcome::<true>(&[(-1.0, -3.0, true), (-2.0, -3.0, true)]), (-1.0, flat));
}

#[test]
fn a_run_that_does_not_converge_wins_only_if_the_likelihood_is_bounded() {
    let runs = &[(1.0, -5.0, true), (2.0, 9.0, false), (3.0, -4.0, true)];
    assert_eq!((outcome::<false>(runs), outcome::<true>(runs)), ((1.0, None), (2.0, None)));
    assert_eq!(outcome::<false>(&[(1.0, 9.0, false), (2.0, -5.0, true)]), (2.0, None));
}

#[test]
fn restarts_fail_only_if_every_start_does() {
    assert_eq!(outcome::<false>(&[(f64::NAN, 0.0, true), (2.0, -5.0, true)]), (2.0, None));
    let failure = restarts::maximize(&Script::<false>(&[(f64::NAN, 0.0, true); 2])).err();
    assert_eq!(failure, Some(Cause::Unbounded.of([0])));
}
