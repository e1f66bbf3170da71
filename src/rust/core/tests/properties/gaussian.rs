use crate::naive::*;
use closedform_core::data::Sample;
use closedform_core::family::gaussian::quantities::{Part, Quantities, Target};
use closedform_core::family::gaussian::{
    fit_gaussian, Estimate, GaussianFit, Model, Normal, Specification,
};
use closedform_core::fit::Diagnostic;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::structure::{all_pairs, GeneratingClass, Structure};
use closedform_core::{Block, Cause, Error, Result, Runtime};
use rand::Rng;

pub struct Fitted<'a> {
    pub sample: Sample<'a>,
    pub model: Model,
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

    pub fn unrestricted(data: &'a Numbers) -> Self {
        Self::new(data, Specification::Unrestricted, 0, 0.0).unwrap()
    }

    pub fn of_graph(data: &'a Numbers, class: &GeneratingClass) -> Self {
        Self::new(data, Specification::Given(Structure::Graph(class.clone())), 0, 0.0).unwrap()
    }

    pub fn estimate(&self) -> Estimate<'_> {
        Estimate { model: &self.model, normal: &self.found.normal, sample: &self.sample }
    }
}

pub fn cycle() -> GeneratingClass {
    GeneratingClass::new(4, vec![vec![0, 1], vec![1, 2], vec![2, 3], vec![0, 3]])
}

#[test]
fn the_unrestricted_fit_is_a_fixed_point_of_plain_em() {
    trials(16, |random, _| {
        let (rows, missing) =
            ([60, 1200][random.random_range(0..2)], [0.0, 0.25][random.random_range(0..2)]);
        let mut data = Numbers::random(5, rows, missing, random).perhaps_weighted(random);
        (2..5).for_each(|v| data.columns[v][..rows * v / 20].fill(f64::NAN));
        let GaussianFit { fit, normal: Normal { mean, covariance, .. }, .. } =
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
        let GaussianFit { fit, normal: Normal { mean, covariance, .. }, .. } =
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
        let GaussianFit { fit, normal: Normal { mean, covariance, .. }, .. } =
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
fn a_tiny_residual_is_fitted_as_it_is_without_the_part_that_is_explained() {
    trials(16, |random, _| {
        let mut data = Numbers::random(3, random.random_range(20..2000), 0.0, random);
        let plain = Fitted::unrestricted(&data).found;
        assert!(plain.normal.root.is_none());
        let (block, runtime) = (Block::new(vec![2], vec![0, 1]), &Runtime::detached(1));
        let expected = plain.normal.regression(&block, runtime).unwrap();
        let scale = 10f64.powf(random.random_range(-7.5..-5.0));
        data.columns[2] = data.columns[0]
            .iter()
            .zip(&data.columns[2])
            .map(|(x, e)| 2.0 * x + scale * e)
            .collect();
        let found = Fitted::unrestricted(&data).found;
        let mut regression = found.normal.regression(&block, runtime).unwrap();
        regression.coefficients[1] -= 2.0;
        let variance = regression.covariance[0] / scale.powi(2);
        assert_near(&[variance], &[expected.covariance[0]], 1e-5);
        let coefficients = regression.coefficients / scale;
        assert_near(coefficients.as_slice(), expected.coefficients.as_slice(), 1e-5);
        let unscaled = found.fit.log_likelihood + found.fit.cases * scale.ln();
        assert_near(&[unscaled], &[plain.fit.log_likelihood], 1e-5);
    });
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
            (&free.unidentified.pairs[..], &lattice.unidentified.pairs[..]),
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

#[test]
fn an_edge_that_is_never_observed_can_follow_from_the_absent_ones() {
    trials(3, |random, _| {
        let mut data = Numbers::random(4, 200, 0.0, random);
        data.columns[0][..100].fill(f64::NAN);
        data.columns[1][100..].fill(f64::NAN);
        let found = Fitted::of_graph(&data, &cycle()).found;
        assert_eq!((found.unidentified.pairs.len(), found.fit.dimension), (0, 12.0));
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
