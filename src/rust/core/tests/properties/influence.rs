//! A row's influence is the derivative of the estimates by its weight.

use crate::categorical::fit_graph;
use crate::gaussian::{cycle, Fitted};
use crate::loglinear::log_linear;
use crate::mixed::{flattened, saturated, Both};
use crate::naive::*;
use closedform_core::data::Counts;
use closedform_core::family::categorical::influence::coefficient_influence;
use closedform_core::family::gaussian::influence::NormalInfluence;
use closedform_core::family::gaussian::information::DeltaMethod;
use closedform_core::family::gaussian::quantities::{Part, Quantities, Target};
use closedform_core::family::mixed;
use closedform_core::infer::influence::Influence;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::Stream;
use closedform_core::structure::GeneratingClass;
use closedform_core::Block;
use rand::Rng;

/// A column for each row.
pub fn values(influence: &dyn Influence, rows: usize) -> Matrix {
    let mut all = Matrix::zeros(influence.size(), rows);
    let rows: Vec<u32> = (0..rows as u32).collect();
    influence.visit(&rows, &mut |i, own| all.column_mut(i).copy_from_slice(own));
    all
}

pub fn sampling_weights(rows: usize, random: &mut Stream) -> Vec<f64> {
    (0..rows).map(|_| random.random_range(0.3..3.0)).collect()
}

/// Tries the first rows, from estimate number `first` on.
#[track_caller]
fn assert_derivatives(
    influence: &dyn Influence,
    weights: &[f64],
    first: usize,
    estimate: impl Fn(Vec<f64>) -> Vec<f64>,
) {
    for (row, found) in values(influence, 6).column_iter().enumerate() {
        let moved = |by: f64| {
            let mut weights = weights.to_vec();
            weights[row] += by;
            Vector::from_vec(estimate(weights))
        };
        let slopes = (moved(0.02) - moved(-0.02)) / 0.04;
        assert_near(&found.as_slice()[first..], &slopes.as_slice()[first..], 2e-5);
    }
}

#[test]
fn of_a_normal_fit_complete_or_not() {
    let everything = |part| Target { block: Block::new(vec![0, 1, 2, 3], vec![]), part };
    let regression = |part| Target { block: Block::new(vec![3], vec![0, 2]), part };
    let targets = [
        everything(Part::Coefficients),
        everything(Part::Covariances),
        everything(Part::Correlations),
        regression(Part::Coefficients),
        regression(Part::StandardizedSlopes),
    ];
    trials(2, |random, runtime| {
        let full = GeneratingClass::new(4, vec![vec![0, 1, 2, 3]]);
        for class in [full, cycle(), random_decomposable(4, random)] {
            for missing in [0.0, 0.2] {
                let columns = Numbers::random(4, 80, missing, random).columns;
                let weighted =
                    |weights| Numbers { columns: columns.clone(), weights: Some(weights) };
                let weights = sampling_weights(80, random);
                let data = weighted(weights.clone());
                let fitted = Fitted::of_graph(&data, &class);
                let delta = DeltaMethod::new(fitted.estimate(), &targets, runtime).unwrap();
                let influence = NormalInfluence::new(&delta, runtime).unwrap();
                assert_derivatives(&influence, &weights, 0, |weights| {
                    let normal = Fitted::of_graph(&weighted(weights), &class).found.normal;
                    let found = Quantities::of(
                        &targets,
                        &normal,
                        normal.mean.as_slice(),
                        &Default::default(),
                        runtime,
                    );
                    found.unwrap().estimates
                });
            }
        }
    });
}

#[test]
fn of_log_linear_coefficients_complete_or_not() {
    trials(4, |random, runtime| {
        let levels = [2, 3, 2, 2];
        for (class, missing) in [(cycle(), 0.0), (random_class(4, random), 0.15)] {
            let codes = Factors::random(&levels, 900, missing, random).codes;
            let weighted = |weights| Factors {
                levels: levels.to_vec(),
                codes: codes.clone(),
                weights: Some(weights),
            };
            let model = |data: &Factors| {
                log_linear(
                    &fit_graph(&class, &Counts::Cases(data.cases()), runtime),
                    &class,
                    &levels,
                )
            };
            let weights = sampling_weights(900, random);
            let data = weighted(weights.clone());
            let (fitted, cases) = (model(&data), data.cases());
            let (influence, _) = coefficient_influence(&fitted, &cases, runtime).unwrap();
            // The intercept's influence holds the number of cases fixed.
            assert_derivatives(&*influence, &weights, 1, |weights| {
                model(&weighted(weights)).coefficients(runtime).unwrap()
            });
        }
    });
}

#[test]
fn of_a_mixed_fit_with_dropout() {
    trials(4, |random, runtime| {
        let Both(Factors { levels, codes, .. }, Numbers { mut columns, .. }) =
            Both::random(&[3], 2, 90, random);
        columns[1][3..20].fill(f64::NAN);
        let weighted = |weights| {
            let factors = Factors { levels: levels.clone(), codes: codes.clone(), weights: None };
            Both(factors, Numbers { columns: columns.clone(), weights: Some(weights) })
        };
        let weights = sampling_weights(90, random);
        let data = weighted(weights.clone());
        let (fit, cases) = (data.fit(&saturated(), runtime).unwrap(), data.cases());
        let influence = mixed::influence::influence(&fit, &cases, runtime).unwrap();
        assert_derivatives(&influence, &weights, 0, |weights| {
            flattened(&weighted(weights).fit(&saturated(), runtime).unwrap())
        });
    });
}
