use crate::gaussian::{cycle, Fitted};
use crate::naive::*;
use closedform_core::family::gaussian::information::DeltaMethod;
use closedform_core::family::gaussian::quantities::{Part, Target};
use closedform_core::family::gaussian::small_sample::SmallSample;
use closedform_core::family::gaussian::{correlation, little, GaussianFit, Normal};
use closedform_core::infer::covariance::Covariance;
use closedform_core::limits::GRADIENT_ENTRIES;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::structure::{all_pairs, GeneratingClass, GivenPair};
use closedform_core::{Block, Error};
use rand::Rng;
use std::collections::BTreeMap;

/// The means, and then the lower triangle of the covariance matrix.
fn flattened(mean: &Vector, covariance: &Matrix) -> Vector {
    let lower = (0..mean.len()).flat_map(|j| (j..mean.len()).map(move |i| covariance[(i, j)]));
    Vector::from_vec(mean.iter().copied().chain(lower).collect())
}

#[test]
fn standard_errors_are_those_of_the_numerical_information() {
    trials(6, |random, runtime| {
        let class = [
            cycle(),
            random_decomposable(4, random),
            GeneratingClass::new(4, vec![vec![0, 1, 2, 3]]),
        ][random.random_range(0..3)]
        .clone();
        let mut data = Numbers::random(4, 50, 0.0, random);
        for column in data.columns.iter_mut().skip([0, 2, 4][random.random_range(0..3)]) {
            column.iter_mut().filter(|_| random.random_bool(0.2)).for_each(|x| *x = f64::NAN);
        }
        let fitted = Fitted::of_graph(&data, &class);
        let Normal { mean, covariance, .. } = &fitted.found.normal;
        // The parameters are the means, and the free concentrations in units of the variances.
        let free: Vec<_> = (0..4)
            .map(|v| (v, v))
            .chain(all_pairs(4).filter(|&(a, b)| joins(&class.generators, a, b)))
            .collect();
        let unit = |(a, b): (usize, usize)| (covariance[(a, a)] * covariance[(b, b)]).sqrt();
        let normal = |x: &[f64]| {
            let entry = |a: usize, b: usize| {
                free.iter()
                    .position(|&at| at == (a.min(b), a.max(b)))
                    .map_or(0.0, |k| x[4 + k] / unit((a, b)))
            };
            (Vector::from_column_slice(&x[..4]), inverse(Matrix::from_fn(4, 4, entry)))
        };
        let concentration = inverse(covariance.clone());
        let at: Vec<f64> = mean
            .iter()
            .copied()
            .chain(free.iter().map(|&at| concentration[at] * unit(at)))
            .collect();
        let spread =
            inverse_information(&at, 1e-3, |x| data.log_likelihood(&normal(x).0, &normal(x).1));
        let moved = |k: usize, by: f64| {
            let (mean, covariance) = normal(
                &at.iter()
                    .enumerate()
                    .map(|(i, x)| x + by * f64::from(i == k))
                    .collect::<Vec<f64>>(),
            );
            flattened(&mean, &covariance)
        };
        let jacobian = Matrix::from_columns(
            &(0..at.len()).map(|k| (moved(k, 1e-6) - moved(k, -1e-6)) / 2e-6).collect::<Vec<_>>(),
        );
        let expected = &jacobian * spread * jacobian.transpose();
        let targets = [Part::Coefficients, Part::Covariances]
            .map(|part| Target { block: Block::new(vec![0, 1, 2, 3], vec![]), part });
        let method = DeltaMethod::new(fitted.estimate(), &targets, runtime).unwrap();
        assert_near(method.matrix(runtime).unwrap().as_slice(), expected.as_slice(), 2e-4);
        assert_near(&method.variances(runtime).unwrap(), expected.diagonal().as_slice(), 2e-4);
        let complete = covariance.diagonal() / fitted.found.fit.cases;
        assert_near(&method.complete_variances(runtime).unwrap()[..4], complete.as_slice(), 1e-9);
    });
}

#[test]
fn correlations_and_slopes_have_their_textbook_variances() {
    trials(3, |random, runtime| {
        let data = Numbers::random(2, 50, 0.0, random);
        let fitted = Fitted::unrestricted(&data);
        let Normal { mean, covariance: c, .. } = &fitted.found.normal;
        let targets = [
            Target { block: Block::new(vec![0, 1], vec![]), part: Part::Correlations },
            Target { block: Block::new(vec![1], vec![0]), part: Part::Coefficients },
        ];
        let unexplained = 1.0 - c[1] * c[1] / (c[0] * c[3]);
        let slope = c[3] * unexplained / (50.0 * c[0]);
        let expected = [unexplained.powi(2) / 50.0, slope * (c[0] + mean[0].powi(2)), slope];
        let method = DeltaMethod::new(fitted.estimate(), &targets, runtime).unwrap();
        assert_near(&method.variances(runtime).unwrap(), &expected, 1e-10);
    });
}

#[test]
fn littles_statistic_compares_each_patterns_means() {
    trials(4, |random, runtime| {
        let data = Numbers::random(4, 300, 0.15, random);
        let Fitted { sample, model, found: GaussianFit { normal, .. } } =
            Fitted::unrestricted(&data);
        let mut patterns = BTreeMap::new();
        for (x, _) in data.rows().filter(|(x, _)| !observed(x).is_empty()) {
            let (sum, count) = patterns.entry(observed(&x)).or_insert((Vector::zeros(4), 0.0));
            (*sum, *count) = (&*sum + x, *count + 1.0);
        }
        let distance = |x: &Vector| {
            let centre = x.zip_map(&normal.mean, |x, mean| if x.is_nan() { x } else { mean });
            2.0 * (log_density(&centre, &normal.mean, &normal.covariance)
                - log_density(x, &normal.mean, &normal.covariance))
        };
        let statistic =
            patterns.values().map(|(sum, count)| count * distance(&(sum / *count))).sum();
        let df = (patterns.keys().map(Vec::len).sum::<usize>() - 4) as f64;
        let found = little::little_statistic(&normal, &model.blocks, &sample, runtime).unwrap();
        assert_near(&[found.0, found.1], &[statistic, df], 1e-9);
    });
}

#[test]
fn a_partial_correlation_is_a_scaled_concentration() {
    trials(5, |random, runtime| {
        let data = Numbers::random(4, 30, 0.0, random);
        let Fitted { sample, found, .. } = Fitted::unrestricted(&data);
        let k = inverse(found.normal.covariance);
        let hypothesis = GivenPair { pair: (0, 1), given: vec![2, 3] };
        let slope = correlation::partial_correlation(&sample, &hypothesis, runtime).unwrap().slope;
        assert_near(&[slope.asinh().tanh()], &[-k[(0, 1)] / (k[(0, 0)] * k[(1, 1)]).sqrt()], 1e-10);
    });
}

#[test]
fn too_many_standard_errors_are_refused_before_they_are_computed() {
    trials(1, |random, runtime| {
        let data = Numbers::random(201, 230, 0.0, random);
        let fitted = Fitted::unrestricted(&data);
        let all = Block::new((0..201).collect(), vec![]);
        let targets = [Target { block: all, part: Part::Covariances }];
        let method = DeltaMethod::new(fitted.estimate(), &targets, runtime).unwrap();
        let refusal = method.variances(runtime).err();
        assert!(matches!(refusal, Some(Error::TooLarge { limit: GRADIENT_ENTRIES, .. })));
    });
}

#[test]
fn with_only_the_response_missing_the_adjusted_errors_are_those_of_least_squares() {
    trials(5, |random, runtime| {
        let mut data = Numbers::random(4, 30, 0.0, random);
        let rows = random.random_range(8..=30);
        data.columns[3][rows..].fill(f64::NAN);
        let design =
            Matrix::from_fn(rows, 4, |i, j| if j == 0 { 1.0 } else { data.columns[j - 1][i] });
        let (response, df) =
            (Vector::from_column_slice(&data.columns[3][..rows]), rows as f64 - 4.0);
        let unscaled = inverse(design.transpose() * &design);
        let residuals = &response - &design * &unscaled * design.transpose() * &response;
        let fitted = Fitted::unrestricted(&data);
        let targets =
            [Target { block: Block::new(vec![3], vec![0, 1, 2]), part: Part::Coefficients }];
        let ml = DeltaMethod::new(fitted.estimate(), &targets, runtime).unwrap();
        let variances = [ml.variances(runtime).unwrap(), ml.complete_variances(runtime).unwrap()];
        let found =
            SmallSample::new(&ml, &targets, [&variances[0], &variances[1]], runtime).unwrap();
        let expected = unscaled * residuals.norm_squared() / df;
        assert_near(found.matrix(runtime).unwrap().as_slice(), expected.as_slice(), 1e-6);
        assert_near(
            &found.corrections.iter().map(|own| own.df).collect::<Vec<f64>>(),
            &[df; 4],
            1e-8,
        );
    });
}

#[test]
fn the_other_maximum_is_as_likely_and_moves_only_the_aliased_effect() {
    trials(6, |random, runtime| {
        let mut data = Numbers::random(4, 80, [0.0, 0.15][random.random_range(0..2)], random);
        data.columns[0] = (0..80).map(|row| f64::from(row < 20)).collect();
        data.columns[2][..20].fill(f64::NAN);
        let GaussianFit { fit, normal, unidentified, .. } = Fitted::unrestricted(&data).found;
        let other = unidentified.other_maximum(&normal, runtime).unwrap();
        assert_near(
            &[data.log_likelihood(&other.mean, &other.covariance)],
            &[fit.log_likelihood],
            1e-9,
        );
        let on_group = Block::new(vec![1, 2, 3], vec![0]);
        let found = unidentified.regression(&normal, &on_group, runtime).unwrap();
        let open: Vec<bool> = found.coefficients.iter().map(|x| x.is_nan()).collect();
        assert_eq!((open, fit.dimension), (vec![false, false, false, true, false, false], 13.0));
    });
}
