use crate::gaussian::Fitted;
use crate::naive::*;
use closedform_core::family::gaussian::information::DeltaMethod;
use closedform_core::family::gaussian::predict::{predict, Wanted};
use closedform_core::family::gaussian::quantities::{Part, Target};
use closedform_core::family::gaussian::{
    DataAugmentation, GaussianFit, Normal, RootSampler, Specification,
};
use closedform_core::infer::covariance::Covariance;
use closedform_core::infer::{impute::impute, simulate::simulate};
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::Seed;
use closedform_core::Block;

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
fn a_ridge_lets_fewer_rows_than_variables_be_imputed() {
    trials(3, |random, runtime| {
        let mut data = Numbers::random(9, 6, 0.0, random);
        data.columns[8][0] = f64::NAN;
        let fitted = Fitted::new(&data, Specification::Unrestricted, 0, 1.0).unwrap();
        let cases = data.cases();
        let posterior = DataAugmentation::new(fitted.estimate(), &cases, runtime).unwrap();
        let Normal { mean, covariance, .. } = &fitted.found.normal;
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
