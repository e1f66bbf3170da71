use crate::gaussian::Fitted;
use crate::influence::{sampling_weights, values};
use crate::naive::*;
use closedform_core::data::{Codes, Factor};
use closedform_core::family::gaussian::influence::{regressions, NormalInfluence};
use closedform_core::family::gaussian::information::DeltaMethod;
use closedform_core::family::gaussian::quantities::{Part, Target};
use closedform_core::infer::design_effects::{design_effects, Spread};
use closedform_core::infer::influence::{Lookup, Sums, Weights};
use closedform_core::infer::sandwich::Sandwich;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::Block;
use rand::Rng;

#[test]
fn sums_are_those_of_the_whole_matrix() {
    trials(4, |random, runtime| {
        let (rows, size, are_frequencies) = (1500, 3, random.random_bool(0.5));
        let mut kinds = vec![None];
        kinds.extend((0..40).map(|_| Some(sampling_weights(size, random))));
        let of_row = (0..rows).map(|_| random.random_range(0..41)).collect();
        let influence = &Lookup { kinds: of_row, values: kinds, size };
        let mut own = sampling_weights(rows, random);
        own[..100].fill(0.0);
        let weights = Weights { rows, values: Some(&own), are_frequencies };
        let (sums, all) = (Sums { influence, weights, runtime }, values(influence, rows));

        let codes: Vec<i32> = (0..rows).map(|_| random.random_range(1..8)).collect();
        let members = Matrix::from_fn(rows, 7, |i, j| own[i] * f64::from(codes[i] == j as i32 + 1));
        let totals = sums.totals(Some(Factor { codes: Codes::Wide(&codes), levels: 7 })).unwrap();
        assert_near(totals.as_slice(), (&all * members).as_slice(), 1e-12);

        let power = if are_frequencies { 1 } else { 2 };
        let meat = all.map_with_location(|_, i, x| x * own[i].powi(power)) * all.transpose();
        assert_near(sums.products(true).unwrap().matrix.as_slice(), meat.as_slice(), 1e-12);
        let squares = sums.products(false).unwrap().squares;
        assert_near(squares.as_slice(), meat.diagonal().as_slice(), 1e-12);

        let other = Vector::from_fn(rows, |i, _| own[i] * (i % 3) as f64);
        let total: f64 = (0..rows).filter(|&i| influence.kinds[i] > 0).map(|i| other[i]).sum();
        let means = sums.means(1, |row, _| other[row]).unwrap();
        assert_near(means.as_slice(), (&all * other / total).as_slice(), 1e-12);
    });
}

/// For each cluster, the matrix that takes the responses to its term of Bell and McCaffrey's
/// estimator, from its block of the hat matrix.
fn adjusted_terms(x: &Matrix, codes: &[i32]) -> Vec<Matrix> {
    let solver = inverse(x.transpose() * x) * x.transpose();
    let residuals = Matrix::identity(x.nrows(), x.nrows()) - x * &solver;
    let of_cluster = |cluster: i32| {
        let rows: Vec<usize> = (0..codes.len()).filter(|&i| codes[i] == cluster).collect();
        let mut eigen = residuals.select_rows(&rows).select_columns(&rows).symmetric_eigen();
        eigen.eigenvalues.apply(|value| *value = value.sqrt().recip());
        solver.select_columns(&rows) * eigen.recompose() * residuals.select_rows(&rows)
    };
    (1..=*codes.iter().max().unwrap()).map(of_cluster).collect()
}

fn bias_reduced(x: &Matrix, y: &Vector, codes: &[i32]) -> Matrix {
    adjusted_terms(x, codes).iter().map(|own| own * y * (own * y).transpose()).sum()
}

/// Each variance is a quadratic form in the responses.
fn satterthwaite(x: &Matrix, codes: &[i32]) -> Vec<f64> {
    let terms = adjusted_terms(x, codes);
    let of_coefficient = |k: usize| {
        let form: Matrix = terms.iter().map(|own| own.row(k).transpose() * own.row(k)).sum();
        form.trace().powi(2) / form.norm_squared()
    };
    (0..x.ncols()).map(of_coefficient).collect()
}

#[test]
fn a_regression_has_bell_and_mccaffreys_variance() {
    trials(4, |random, runtime| {
        let (rows, data) = (40, Numbers::random(4, 40, 0.0, random));
        let x = Matrix::from_fn(rows, 4, |i, j| if j == 0 { 1.0 } else { data.columns[j - 1][i] });
        let y = Vector::from_column_slice(&data.columns[3]);
        let fitted = Fitted::unrestricted(&data);
        let targets =
            [Target { block: Block::new(vec![3], vec![0, 1, 2]), part: Part::Coefficients }];
        let delta = DeltaMethod::new(fitted.estimate(), &targets, runtime).unwrap();
        let influence = &NormalInfluence::new(&delta, runtime).unwrap();
        let weights = Weights { rows, values: None, are_frequencies: true };
        let (sums, own) =
            (Sums { influence, weights, runtime }, regressions(&targets, &data.cases()));

        let alone: Vec<i32> = (1..=40).collect();
        let found = Sandwich::of_cases(sums, &own, true).unwrap();
        assert_near(found.matrix.as_slice(), bias_reduced(&x, &y, &alone).as_slice(), 1e-7);

        // Clusters with fewer rows than coefficients, and with more.
        let codes: Vec<i32> = (0..40).map(|i| f64::from(i).sqrt() as i32 + 1).collect();
        let clusters = Factor { codes: Codes::Wide(&codes), levels: 7 };
        let found = Sandwich::of_clusters(sums, &own, clusters, true).unwrap();
        assert_near(found.matrix.as_slice(), bias_reduced(&x, &y, &codes).as_slice(), 1e-7);
        assert_near(&found.df, &satterthwaite(&x, &codes), 1e-7);
    });
}

#[test]
fn design_effects_are_relative_eigenvalues() {
    trials(3, |random, runtime| {
        for units in [3, 20] {
            let mut draw = |rows| Matrix::from_fn(rows, 6, |_, _| random.random_range(-1.0..1.0));
            let (root, simple, scores) = (draw(units), draw(30), draw(1).transpose());
            let (covariance, assumed) = (root.tr_mul(&root), simple.tr_mul(&simple));
            let relative = inverse(assumed.clone()) * &covariance;
            let statistic = scores.dot(&(inverse(assumed.clone()) * &scores));
            let expected = [relative.trace(), (&relative * &relative).trace(), statistic];
            for spread in [Spread::Root(root), Spread::Whole(covariance)] {
                let (assumed, scores) = (Some(assumed.clone()), Some(scores.column(0).into()));
                let found = design_effects(spread, assumed, 0, scores, runtime).unwrap();
                assert_near(
                    &[found.sum, found.sum_of_squares, found.score_statistic],
                    &expected,
                    1e-7,
                );
            }
        }
    });
}
