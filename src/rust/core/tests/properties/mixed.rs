use crate::naive::*;
use closedform_core::data::{Cases, MixedSample, Moments, Variable};
use closedform_core::family::mixed::{
    fit_mixed, information, Distribution, MixedEstimate, MixedFit,
};
use closedform_core::infer::covariance::Covariance;
use closedform_core::infer::simulate::simulate;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::{Seed, Stream};
use closedform_core::structure::GeneratingClass;
use closedform_core::{Cause, Runtime};

/// Discrete variables, and then continuous ones.
pub struct Both(pub Factors, pub Numbers);

impl Both {
    /// The means depend on the first variable.
    pub fn random(levels: &[usize], continuous: usize, rows: usize, random: &mut Stream) -> Self {
        let factors = Factors::random(levels, rows, 0.0, random);
        let mut numbers = Numbers::random(continuous, rows, 0.0, random).perhaps_weighted(random);
        numbers.columns[0]
            .iter_mut()
            .zip(&factors.codes[0])
            .for_each(|(x, &code)| *x += f64::from(code));
        Self(factors, numbers)
    }

    pub fn cases(&self) -> Cases<'_, Variable<'_>> {
        let discrete = self.0.cases().columns.into_iter().map(Variable::Discrete);
        let columns = discrete.chain(self.1.cases().columns.into_iter().map(Variable::Continuous));
        Cases::new(columns.collect(), self.1.weights.as_deref()).unwrap()
    }

    pub fn fit(
        &self,
        class: &GeneratingClass,
        runtime: &Runtime,
    ) -> closedform_core::Result<MixedFit> {
        fit_mixed(class, &MixedSample { cases: self.cases(), groups: None }, runtime)
    }
}

pub fn saturated() -> GeneratingClass {
    GeneratingClass::new(3, vec![vec![0, 1, 2]])
}

pub fn flattened(found: &MixedFit) -> Vec<f64> {
    let own = |estimate: &MixedEstimate| match estimate {
        MixedEstimate::Discrete(table) => table.cells.clone(),
        MixedEstimate::Continuous(own) => {
            [&own.intercepts.cells[..], &own.slopes, &[own.variance]].concat()
        }
    };
    found.fit.estimates.iter().flat_map(own).collect()
}

/// The log density of level `a` with the observed `x`, under the saturated model's 12 estimates.
fn joint_density(p: &[f64], a: usize, x: &Vector) -> f64 {
    let mean = Vector::from_vec(vec![p[3 + a], p[7 + a] + p[10] * p[3 + a]]);
    let covariance = Matrix::from_vec(
        2,
        2,
        vec![p[6], p[10] * p[6], p[10] * p[6], p[11] + p[10] * p[10] * p[6]],
    );
    p[a].ln() + log_density(x, &mean, &covariance)
}

fn distribution(found: MixedFit) -> Distribution {
    Distribution { levels: vec![3, 0, 0], blocks: found.fit.blocks, estimates: found.fit.estimates }
}

#[test]
fn the_fit_is_a_maximum_with_the_numerical_information() {
    trials(4, |random, runtime| {
        let mut data = Both::random(&[3], 2, 90, random);
        data.1.columns[1][..20].fill(f64::NAN);
        let found = data.fit(&saturated(), runtime).unwrap();
        // The first probability is 1 less the others.
        let log_likelihood = |free: &[f64]| {
            let p = [&[1.0 - free[0] - free[1]], free].concat();
            data.1
                .rows()
                .zip(&data.0.codes[0])
                .map(|((x, w), &a)| w * joint_density(&p, a as usize - 1, &x))
                .sum::<f64>()
        };
        let at = flattened(&found)[1..].to_vec();
        assert_near(
            &[found.fit.log_likelihood, found.fit.dimension, found.rank],
            &[log_likelihood(&at), 11.0, 11.0],
            1e-10,
        );
        for (k, by) in (0..11).flat_map(|k| [(k, 1e-4), (k, -1e-4)]) {
            let moved: Vec<f64> = (0..11).map(|i| at[i] + by * f64::from(i == k)).collect();
            assert!(log_likelihood(&moved) < found.fit.log_likelihood);
        }
        let covariance =
            information::covariance(&found, false, runtime).unwrap().matrix(runtime).unwrap();
        let expected = inverse_information(&at, 2e-4, log_likelihood);
        assert_near(
            covariance.remove_row(0).remove_column(0).as_slice(),
            expected.as_slice(),
            1e-5,
        );
    });
}

#[test]
fn groups_give_the_fit_of_their_cases() {
    trials(6, |random, runtime| {
        let mut data = Both::random(&[3], 2, 90, random);
        data.1.columns[1][..30].fill(f64::NAN);
        let mut groups: Vec<Moments> =
            (0..6).map(|g| Moments::zero((1..2 + g % 2).collect())).collect();
        for ((x, weight), code) in
            data.1.rows().zip(&data.0.codes[0]).filter(|((_, w), _)| *w > 0.0)
        {
            let group = &mut groups[2 * (*code as usize - 1) + observed(&x).len() - 1];
            let z = x.select_rows(&observed(&x)).insert_row(0, 1.0);
            (group.products, group.rows) =
                (&group.products + &z * z.transpose() * weight, group.rows + 1);
        }
        let mean = |j: usize| {
            groups
                .iter()
                .map(move |own| own.products.get((j, 0)).map_or(f64::NAN, |sum| sum / own.weight()))
        };
        let rows = Both(
            Factors { levels: vec![3], codes: vec![vec![1, 1, 2, 2, 3, 3]], weights: None },
            Numbers {
                columns: vec![mean(1).collect(), mean(2).collect()],
                weights: Some(groups.iter().map(Moments::weight).collect()),
            },
        );
        let found = fit_mixed(
            &saturated(),
            &MixedSample { cases: rows.cases(), groups: Some(groups.clone()) },
            runtime,
        )
        .unwrap();
        let expected = data.fit(&saturated(), runtime).unwrap();
        assert_near(&flattened(&found), &flattened(&expected), 1e-10);
        assert!(found.moments.iter().zip(&expected.moments).all(|(a, b)| a.rows == b.rows));
    });
}

#[test]
fn missing_values_that_leave_no_closed_form_are_refused() {
    trials(1, |random, runtime| {
        let mut data = Both::random(&[3], 2, 60, random);
        data.1.columns[1]
            .iter_mut()
            .zip(&data.0.codes[0])
            .filter(|(_, &a)| a == 2)
            .for_each(|(y, _)| *y = f64::NAN);
        assert_eq!(data.fit(&saturated(), runtime).err(), Some(Cause::UnobservedCell.of([2, 0])));
        data.0.codes[0][..10].fill(0);
        assert_eq!(data.fit(&saturated(), runtime).err(), Some(Cause::NoClosedForm.of([0, 2])));
    });
}

#[test]
fn predictions_are_those_of_the_mixture() {
    trials(5, |random, runtime| {
        let found = Both::random(&[3], 2, 60, random).fit(&saturated(), runtime).unwrap();
        let (p, fit) = (flattened(&found), distribution(found));
        let mut new =
            Both(Factors::random(&[3], 30, 1.0, random), Numbers::random(2, 30, 0.3, random));
        let shares = |x: &Vector| Vector::from_fn(3, |a, _| joint_density(&p, a, x).exp());
        let answers = fit.predict(&new.cases(), Some(0), runtime).unwrap().transpose();
        for ((x, _), answer) in new.1.rows().zip(answers.column_iter()) {
            let expected = (shares(&x) / shares(&x).sum()).insert_row(0, shares(&x).sum().ln());
            assert_near(answer.as_slice(), expected.as_slice(), 1e-10);
        }
        new.1.columns[0].fill(f64::NAN);
        let answers = fit.predict(&new.cases(), Some(1), runtime).unwrap();
        for (row, (x, _)) in new.1.rows().enumerate() {
            // By quadrature over the response.
            let density = |value: f64| shares(&Vector::from_vec(vec![value, x[1]])).sum();
            let moment = |power: i32| {
                (-30..60)
                    .map(|i| f64::from(i) / 4.0)
                    .map(|t| t.powi(power) * density(t))
                    .sum::<f64>()
            };
            let mean = moment(1) / moment(0);
            assert_near(
                &[answers[(row, 1)], answers[(row, 2)]],
                &[mean, (moment(2) / moment(0) - mean * mean).sqrt()],
                1e-8,
            );
        }
    });
}

#[test]
fn simulated_cases_give_the_fit_back() {
    trials(3, |random, runtime| {
        let found = Both::random(&[3], 2, 60, random).fit(&saturated(), runtime).unwrap();
        let expected = flattened(&found);
        let mut columns =
            simulate(&distribution(found), &[], (30_000, 3), Seed(1), runtime).unwrap();
        let codes = vec![columns.remove(0).iter().map(|&code| code as i32).collect()];
        let draws = Both(
            Factors { levels: vec![3], codes, weights: None },
            Numbers { columns, weights: None },
        );
        let again = draws.fit(&saturated(), runtime).unwrap();
        let variances =
            information::covariance(&again, false, runtime).unwrap().variances(runtime).unwrap();
        let estimates = flattened(&again);
        assert!((0..12).all(|k| (estimates[k] - expected[k]).abs() < 4.0 * variances[k].sqrt()));
    });
}
