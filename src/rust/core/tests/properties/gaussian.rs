use crate::naive::*;
use closedform_core::data::Sample;
use closedform_core::family::gaussian::information::DeltaMethod;
use closedform_core::family::gaussian::predict::{predict, Wanted};
use closedform_core::family::gaussian::quantities::{Part, Quantities, Target};
use closedform_core::family::gaussian::{
    correlation, fit_gaussian, little, DataAugmentation, Estimate, GaussianFit, Model, Normal,
    RootSampler, Specification,
};
use closedform_core::fit::Diagnostic;
use closedform_core::infer::covariance::Covariance;
use closedform_core::infer::{impute::impute, simulate::simulate};
use closedform_core::limits::GRADIENT_ENTRIES;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::Seed;
use closedform_core::structure::{all_pairs, GeneratingClass, Structure};
use closedform_core::{Block, Cause, Error, Result, Runtime};
use rand::Rng;
use std::collections::BTreeMap;

pub struct Fitted<'a> {
    sample: Sample<'a>,
    model: Model,
    pub found: GaussianFit,
}

impl<'a> Fitted<'a> {
    pub fn new(
        data: &'a Numbers,
        specification: Specification,
        covariates: usize,
        ridge: f64,
    ) -> Result<Self> {
        let runtime = &Runtime::detached(2);
        let sample = Sample::of(data.cases(), runtime)?;
        let model = Model::new(specification, covariates, ridge, &sample, runtime)?;
        let found = fit_gaussian(&model, &sample, None, runtime)?;
        Ok(Self { sample, model, found })
    }

    fn unrestricted(data: &'a Numbers) -> Self {
        Self::new(data, Specification::Unrestricted, 0, 0.0).unwrap()
    }

    pub fn of_graph(data: &'a Numbers, class: &GeneratingClass) -> Self {
        Self::new(data, Specification::Given(Structure::Graph(class.clone())), 0, 0.0).unwrap()
    }

    fn estimate(&self) -> Estimate<'_> {
        Estimate { model: &self.model, normal: &self.found.normal, sample: &self.sample }
    }
}

fn cycle() -> GeneratingClass {
    GeneratingClass::new(4, vec![vec![0, 1], vec![1, 2], vec![2, 3], vec![0, 3]])
}

#[test]
fn the_unrestricted_fit_is_a_fixed_point_of_plain_em() {
    trials(16, |random, _| {
        let (rows, missing) =
            ([60, 1200][random.random_range(0..2)], [0.0, 0.25][random.random_range(0..2)]);
        let mut data = Numbers::random(5, rows, missing, random).perhaps_weighted(random);
        (2..5).for_each(|v| data.columns[v][..rows * v / 20].fill(f64::NAN));
        let GaussianFit { fit, normal: Normal { mean, covariance }, .. } =
            Fitted::unrestricted(&data).found;
        let next = data.em_step(&mean, &covariance);
        assert_near(mean.as_slice(), next.0.as_slice(), 1e-7);
        assert_near(covariance.as_slice(), next.1.as_slice(), 1e-7);
        assert_near(
            &[fit.log_likelihood, fit.cases],
            &[data.log_likelihood(&mean, &covariance), next.2],
            1e-10,
        );
        assert_eq!((fit.convergence.iterations == 0, fit.dimension), (missing == 0.0, 20.0));
    });
}

#[test]
fn a_graph_matches_the_expected_covariance_on_its_edges_and_has_zeros_elsewhere() {
    trials(30, |random, _| {
        let class = GeneratingClass::new(6, cliques(6, &random_class(6, random).generators));
        let data = Numbers::random(6, 80, [0.0, 0.1][random.random_range(0..2)], random);
        let GaussianFit { fit, normal: Normal { mean, covariance }, .. } =
            Fitted::of_graph(&data, &class).found;
        let (expected, concentration) =
            (data.em_step(&mean, &covariance).1, inverse(covariance.clone()));
        assert_near(covariance.diagonal().as_slice(), expected.diagonal().as_slice(), 1e-6);
        let (edges, absent): (Vec<_>, Vec<_>) =
            all_pairs(6).partition(|&(a, b)| joins(&class.generators, a, b));
        edges.iter().for_each(|&at| assert_near(&[covariance[at]], &[expected[at]], 1e-6));
        absent.iter().for_each(|&at| assert_near(&[concentration[at]], &[0.0], 1e-8));
        assert_near(&[fit.log_likelihood], &[data.log_likelihood(&mean, &covariance)], 1e-9);
        assert_eq!(fit.dimension, (12 + edges.len()) as f64);
    });
}

#[test]
fn covariates_are_conditioned_on_by_least_squares() {
    trials(5, |random, _| {
        let data = Numbers::random(3, 40, 0.0, random);
        let fit = Fitted::new(&data, Specification::Generated, 2, 0.0).unwrap().found.fit;
        let x = Matrix::from_fn(40, 3, |i, j| if j == 0 { 1.0 } else { data.columns[j - 1][i] });
        let y = Vector::from_column_slice(&data.columns[2]);
        let slopes = inverse(x.transpose() * &x) * x.transpose() * &y;
        let variance = (y - x * &slopes).norm_squared() / 40.0;
        assert_near(fit.estimates[1].coefficients.as_slice(), slopes.as_slice(), 1e-10);
        let log_likelihood = -20.0 * (1.0 + (std::f64::consts::TAU * variance).ln());
        assert_near(
            &[fit.estimates[1].covariance[0], fit.log_likelihood, fit.dimension],
            &[variance, log_likelihood, 4.0],
            1e-10,
        );
    });
}

#[test]
fn a_ridge_adds_cases_with_the_observed_variances_and_no_correlation() {
    trials(6, |random, _| {
        let data = Numbers::random(3, 30, [0.0, 0.2][random.random_range(0..2)], random);
        let GaussianFit { fit, normal: Normal { mean, covariance }, .. } =
            Fitted::new(&data, Specification::Unrestricted, 0, 4.0).unwrap().found;
        let variance = |v: usize, _| {
            Vector::from_vec(data.columns[v].iter().copied().filter(|x| !x.is_nan()).collect())
                .variance()
        };
        let (_, expected, cases) = data.em_step(&mean, &covariance);
        let expected = (expected * cases
            + Matrix::from_diagonal(&Vector::from_fn(3, variance)) * 4.0)
            / (cases + 4.0);
        assert_near(covariance.as_slice(), expected.as_slice(), 1e-6);
        assert_near(&[fit.log_likelihood], &[data.log_likelihood(&mean, &covariance)], 1e-10);
    });
}

/// Murray (1977): the correlation 0 is a saddle, and ±0.5 are maxima.
#[test]
fn a_saddle_is_passed_and_both_maxima_are_found() {
    let (nan, far) = ([f64::NAN; 4], [2.0, 2.0, -2.0, -2.0]);
    let columns = vec![
        [[1.0, 1.0, -1.0, -1.0], far, nan].concat(),
        [[1.0, -1.0, 1.0, -1.0], nan, far].concat(),
    ];
    let GaussianFit { fit, normal, .. } =
        Fitted::unrestricted(&Numbers { columns, weights: None }).found;
    assert_near(&[normal.covariance[0], normal.covariance[1].abs()], &[8.0 / 3.0, 4.0 / 3.0], 1e-7);
    let Some(Diagnostic::MultipleMaxima(_, others)) = fit.convergence.diagnostic else { panic!() };
    assert_near(&others, &[fit.log_likelihood], 1e-10);
}

#[test]
fn data_without_an_estimate_are_refused_with_the_variables_at_fault() {
    trials(1, |random, _| {
        let refusal = |data: &Numbers| Fitted::new(data, Specification::Unrestricted, 0, 0.0).err();
        let few = Numbers::random(3, 3, 0.0, random);
        assert_eq!(
            refusal(&few),
            Some(Error::TooFewRows { set: vec![0, 1, 2], rows: 3, needed: 4 })
        );
        assert_eq!(refusal(&Numbers::random(3, 4, 0.0, random)), None);
        let mut data = Numbers::random(3, 20, 0.0, random);
        data.columns[2] = data.columns[0].iter().map(|x| 1.0 - 3.0 * x).collect();
        assert_eq!(refusal(&data), Some(Error::Collinear { variables: vec![0, 2], rows: 20 }));
        data.columns[2].fill(0.1);
        assert_eq!(
            refusal(&data),
            Some(Error::Constant { variable: 2, set: vec![0, 1, 2], rows: 20 })
        );
    });
}

#[test]
fn a_pair_that_is_never_observed_together_is_identified_only_by_an_independence() {
    trials(3, |random, runtime| {
        let mut data = Numbers::random(3, 60, 0.0, random);
        data.columns[1][..30].fill(f64::NAN);
        data.columns[2][30..].fill(f64::NAN);
        let (free, lattice) = (
            Fitted::unrestricted(&data).found,
            Fitted::new(&data, Specification::Generated, 0, 0.0).unwrap().found,
        );
        assert_eq!(
            (&free.unidentified.0[..], &lattice.unidentified.0[..]),
            (&[(1, 2)][..], &[][..])
        );
        assert_eq!(
            [free.fit.dimension, free.unrestricted_dimension, lattice.fit.dimension],
            [8.0; 3]
        );
        assert_near(&[free.fit.log_likelihood], &[lattice.fit.log_likelihood], 1e-9);
        let target = |own: &[usize], parents: &[usize], part| Target {
            block: Block::new(own.to_vec(), parents.to_vec()),
            part,
        };
        let targets = [
            target(&[0, 1, 2], &[], Part::Correlations),
            target(&[0, 2], &[1], Part::Coefficients),
        ];
        let found =
            Quantities::of(&targets, &free.normal, &[0.0; 3], &free.unidentified, runtime).unwrap();
        let unknown: Vec<bool> = found.estimates.iter().map(|estimate| estimate.is_nan()).collect();
        assert_eq!(unknown, [false, false, true, false, false, true, true]);
    });
}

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
        let Normal { mean, covariance } = &fitted.found.normal;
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
        let Normal { mean, covariance: c } = &fitted.found.normal;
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
fn predictions_are_the_conditional_normal() {
    trials(8, |random, runtime| {
        let (data, new) =
            (Numbers::random(7, 50, 0.0, random), Numbers::random(7, 40, 0.4, random));
        let Fitted { model, found: GaussianFit { normal, .. }, .. } =
            Fitted::of_graph(&data, &random_decomposable(7, random));
        let answer =
            |wanted| predict(&normal, &model.blocks, &new.cases(), wanted, runtime).unwrap();
        let densities: Vec<f64> =
            new.rows().map(|(x, _)| log_density(&x, &normal.mean, &normal.covariance)).collect();
        assert_near(&answer(Wanted::LogDensities).log_densities, &densities, 1e-9);
        let (mut means, mut errors) = (Vec::new(), Vec::new());
        for (v, (x, _)) in (0..7)
            .flat_map(|v| new.rows().filter(move |(x, _)| x[v].is_nan()).map(move |row| (v, row)))
        {
            let (mean, covariance) = conditional(&x, &normal.mean, &normal.covariance);
            means.push(mean[v]);
            errors.push(covariance[(v, v)].sqrt());
        }
        assert_near(&answer(Wanted::Means).values, &means, 1e-9);
        assert_near(&answer(Wanted::Means).standard_errors, &errors, 1e-9);
    });
}

#[test]
fn simulated_cases_give_the_fit_back_and_keep_their_covariates() {
    trials(3, |random, runtime| {
        let data = Numbers::random(4, 50, 0.0, random);
        let Fitted { model, found, .. } =
            Fitted::new(&data, Specification::Unrestricted, 1, 0.0).unwrap();
        let sampler = RootSampler::new(found.normal.clone(), model.blocks, runtime).unwrap();
        let covariate = data.columns[0].repeat(800);
        for given in [&[][..], &[&covariate[..]]] {
            let draws = Numbers {
                columns: simulate(&sampler, given, (40_000, 4), Seed(1), runtime).unwrap(),
                weights: None,
            };
            assert_eq!(draws.columns[0] == covariate, !given.is_empty());
            let again = Fitted::unrestricted(&draws).found.normal;
            assert_near(again.mean.as_slice(), found.normal.mean.as_slice(), 0.01);
            assert_near(again.covariance.as_slice(), found.normal.covariance.as_slice(), 0.08);
        }
    });
}

#[test]
fn imputed_means_vary_as_the_observed_information_says() {
    trials(2, |random, runtime| {
        for holes_in_first in [0, 60] {
            let mut data = Numbers::random(2, 400, 0.0, random);
            data.columns[0][..holes_in_first].fill(f64::NAN);
            data.columns[1][200..].fill(f64::NAN);
            let (fitted, cases) = (Fitted::unrestricted(&data), data.cases());
            let posterior = DataAugmentation::new(fitted.estimate(), &cases, runtime).unwrap();
            let known: f64 = data.columns[1][..200].iter().sum();
            let mean =
                |copy: Vec<f64>| (known + copy[holes_in_first..].iter().sum::<f64>()) / 400.0;
            let means = Vector::from_vec(
                impute(&posterior, 1500, Seed(1), runtime).unwrap().into_iter().map(mean).collect(),
            );
            let targets = [Target { block: Block::new(vec![1], vec![]), part: Part::Coefficients }];
            let method = DeltaMethod::new(fitted.estimate(), &targets, runtime).unwrap();
            // Rubin's rule: the variance between imputations is what the missing values add.
            let added = method.variances(runtime).unwrap()[0]
                - method.complete_variances(runtime).unwrap()[0];
            assert_near(&[means.variance() / added], &[1.0], 0.07);
            assert!((means.mean() - fitted.found.normal.mean[1]).abs() < 0.15 * added.sqrt());
        }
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
        let slope = correlation::partial_correlation(&sample, runtime).unwrap().slope;
        assert_near(&[slope.asinh().tanh()], &[-k[(0, 1)] / (k[(0, 0)] * k[(1, 1)]).sqrt()], 1e-10);
    });
}

#[test]
fn an_edge_that_is_never_observed_can_follow_from_the_absent_ones() {
    trials(3, |random, _| {
        let mut data = Numbers::random(4, 200, 0.0, random);
        data.columns[0][..100].fill(f64::NAN);
        data.columns[1][100..].fill(f64::NAN);
        let found = Fitted::of_graph(&data, &cycle()).found;
        assert_eq!((found.unidentified.0.len(), found.fit.dimension), (0, 12.0));
    });
}

#[test]
fn a_chain_runs_as_long_as_slow_convergence_needs() {
    trials(1, |random, runtime| {
        // Few rows have both variables, so a short chain would hardly move the correlation.
        let mut data = Numbers::random(2, 600, 0.0, random);
        data.columns[0][60..330].fill(f64::NAN);
        data.columns[1][330..].fill(f64::NAN);
        let (fitted, cases) = (Fitted::unrestricted(&data), data.cases());
        let posterior = DataAugmentation::new(fitted.estimate(), &cases, runtime).unwrap();
        let covariance = |copy: Vec<f64>| {
            let (mut all, mut draws) = (data.columns.concat(), copy.into_iter());
            all.iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = draws.next().unwrap());
            let both = Matrix::from_vec(600, 2, all);
            both.column(0).dot(&both.column(1)) / 600.0 - both.row_mean().product()
        };
        let copies = impute(&posterior, 1000, Seed(1), runtime).unwrap();
        let between = Vector::from_vec(copies.into_iter().map(covariance).collect()).variance();
        let targets = [Target { block: Block::new(vec![0, 1], vec![]), part: Part::Covariances }];
        let method = DeltaMethod::new(fitted.estimate(), &targets, runtime).unwrap();
        let complete = method.complete_variances(runtime).unwrap();
        assert_near(
            &[between / (method.variances(runtime).unwrap()[1] - complete[1])],
            &[1.0],
            0.08,
        );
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
fn a_ridge_lets_fewer_rows_than_variables_be_imputed() {
    trials(3, |random, runtime| {
        let mut data = Numbers::random(9, 6, 0.0, random);
        data.columns[8][0] = f64::NAN;
        let fitted = Fitted::new(&data, Specification::Unrestricted, 0, 1.0).unwrap();
        let cases = data.cases();
        let posterior = DataAugmentation::new(fitted.estimate(), &cases, runtime).unwrap();
        let Normal { mean, covariance } = &fitted.found.normal;
        let centre = conditional(&data.rows().next().unwrap().0, mean, covariance).0[8];
        let draws = impute(&posterior, 4000, Seed(1), runtime).unwrap().concat();
        let count =
            |side: fn(&f64, &f64) -> bool| draws.iter().filter(|x| side(x, &centre)).count();
        assert_drawn_from(&[count(f64::lt) as f64, count(f64::gt) as f64], &[0.5; 2]);
        // Half of the six cases are left to a t, whose 95% point is 3.08 times its upper quartile.
        let mut distances: Vec<f64> = draws.iter().map(|x| (x - centre).abs()).collect();
        distances.sort_by(f64::total_cmp);
        assert_near(&[distances[3600] / distances[2000]], &[3.08], 0.07);
    });
}

#[test]
fn an_unbounded_likelihood_is_blamed_on_the_variables_that_few_rows_share() {
    let mut blamed = Vec::new();
    trials(30, |random, _| {
        // Two rows observe the last pair, and lie on a line as any two do.
        let mut data = Numbers::random(3, 40, 0.0, random);
        data.columns[0][19..21].fill(f64::NAN);
        data.columns[1][21..].fill(f64::NAN);
        data.columns[2][..19].fill(f64::NAN);
        // EM may also stop at a local maximum.
        if let Err(refusal) = Fitted::new(&data, Specification::Unrestricted, 0, 0.0) {
            blamed.push(refusal);
        }
    });
    // No row has all three, so that set is at fault too, but the pair says more.
    let count = |set: &[usize]| {
        blamed.iter().filter(|&own| *own == Cause::Unbounded.of(set.to_vec())).count()
    };
    assert_eq!(count(&[1, 2]) + count(&[0, 1, 2]), blamed.len());
    assert!(count(&[1, 2]) > count(&[0, 1, 2]), "{blamed:?}");
}
