use crate::categorical::counts_of;
use crate::naive::*;
use closedform_core::data::{Counts, Shape, Table};
use closedform_core::infer::association::homogeneity::homogeneity;
use closedform_core::infer::association::monte_carlo::p_values;
use closedform_core::infer::association::odds::{common_ratio, Confidence};
use closedform_core::infer::association::simpson::Stratified;
use closedform_core::infer::association::strata::{of_counts, Roles, Stratum};
use closedform_core::random::Seed;
use closedform_core::Runtime;
use rand::Rng;

const CONFIDENCE: Confidence = Confidence { tail: 0.025, quantile: 1.959963984540054 };

fn strata(counts: &Counts, given: &[usize], runtime: &Runtime) -> Vec<Stratum> {
    of_counts(counts, &Roles { rows: vec![0], columns: vec![1], given: given.to_vec() }, runtime)
        .unwrap()
        .tables
}

#[test]
fn strata_add_up_to_the_test_of_conditional_independence() {
    trials(20, |random, runtime| {
        // With fewer rows than cells, the table is never built.
        let (levels, rows) = ([3, 4, 2, 3], [40, 400][random.random_range(0..2)]);
        let data = Factors::random(&levels, rows, 0.0, random).perhaps_weighted(random);
        let table = data.expect(&[1.0; 72]).0;
        let fitted = ipf(&levels, &table, &[vec![0, 2, 3], vec![1, 2, 3]], vec![1.0; 72], 1);
        let cells = || table.iter().zip(&fitted).filter(|(_, &m)| m > 0.0);
        let deviance = cells().filter(|(&n, _)| n > 0.0).map(|(n, m)| 2.0 * n * (n / m).ln()).sum();
        let expected =
            [deviance, cells().map(|(n, m)| (n - m).powi(2) / m).sum(), cells().count() as f64];
        let found = strata(&Counts::Cases(data.cases()), &[2, 3], runtime);
        let sum = |of: fn(&Stratum) -> f64| found.iter().map(of).sum::<f64>();
        let sums = [
            sum(|own| own.discrepancy().deviance),
            sum(|own| own.discrepancy().pearson),
            sum(|own| (own.row_totals.len() * own.column_totals.len()) as f64),
        ];
        assert_near(&sums, &expected, 1e-10);
    });
}

#[test]
fn monte_carlo_p_values_are_those_of_listing_every_table() {
    let factorial = |n: f64| (1..=n as usize).map(|k| k as f64).product::<f64>();
    // The first is drawn cell by cell, and the second by shuffling.
    for cells in [
        vec![6.0, 1.0, 2.0, 5.0, 3.0, 3.0],
        vec![1.0, 0.0, 2.0, 0.0, 0.0, 2.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0],
    ] {
        let (columns, runtime) = (cells.len() / 2, &Runtime::detached(2));
        let table = |cells: Vec<f64>| {
            strata(&counts_of(&Table { shape: Shape::alone(&[2, columns]), cells }), &[], runtime)
        };
        let observed = table(cells);
        let (totals, own) = (&observed[0].column_totals, observed[0].discrepancy());
        let (mut all, mut extreme) = (0.0, [0.0; 2]);
        for top in all_cells(&totals.iter().map(|&n| n as usize + 1).collect::<Vec<usize>>()) {
            if top.iter().sum::<usize>() as f64 == observed[0].row_totals[0] {
                let cells: Vec<f64> = top
                    .iter()
                    .zip(totals)
                    .flat_map(|(&n, total)| [n as f64, total - n as f64])
                    .collect();
                let weight = cells.iter().map(|&n| factorial(n)).product::<f64>().recip();
                let other = table(cells)[0].discrepancy();
                all += weight;
                extreme[0] += weight * f64::from(other.deviance >= own.deviance - 1e-9);
                extreme[1] += weight * f64::from(other.pearson >= own.pearson - 1e-9);
            }
        }
        for (found, extreme) in
            p_values(&observed, 40_000, Seed(1), runtime).unwrap().into_iter().zip(extreme)
        {
            assert_drawn_from(
                &[found * 40_000.0, (1.0 - found) * 40_000.0],
                &[extreme / all, 1.0 - extreme / all],
            );
        }
        assert!(p_values(&observed, 1, Seed(1), runtime).unwrap().iter().all(|&p| p >= 0.5));
    }
}

/// Admissions to Berkeley by sex and department (Bickel et al. 1975), against R's
/// `mantelhaen.test()`.
#[test]
fn odds_ratios_have_their_published_values() {
    let cells = [
        512, 313, 89, 19, 353, 207, 17, 8, 120, 205, 202, 391, 138, 279, 131, 244, 53, 138, 94,
        299, 22, 351, 24, 317,
    ]
    .map(f64::from);
    let table = Stratified { levels: [2, 2], cells: &cells };
    let found =
        table.compare([0, 0], [&[1], &[1]], CONFIDENCE, &Runtime::detached(1)).unwrap().remove(0);
    assert_near(
        &[found.common.estimate, found.common.lower, found.common.upper],
        &[0.9046968, 0.7719074, 1.0603298],
        1e-7,
    );
    assert_near(
        &[found.marginal.estimate, found.conditional[0].estimate],
        &[1.8410800, 0.3492120],
        1e-7,
    );
    assert_near(&[found.homogeneity.statistic, found.homogeneity.df], &[18.8255, 5.0], 1e-5);
}

#[test]
fn a_ratio_of_zero_has_the_exact_upper_limit() {
    // Given its margins, this table has the probability 1 / (1 + 4 ψ + ψ²).
    let found = common_ratio(&[[0.0, 2.0, 2.0, 0.0]], CONFIDENCE);
    assert_near(
        &[found.estimate, found.lower, found.upper],
        &[0.0, 0.0, 43_f64.sqrt() - 2.0],
        1e-8,
    );
    assert_near(
        &[common_ratio(&[[2.0, 0.0, 0.0, 2.0]], CONFIDENCE).lower],
        &[found.upper.recip()],
        1e-8,
    );
    let df = |tables: &[[f64; 4]]| {
        homogeneity(tables, Default::default(), &Runtime::detached(1)).unwrap().df
    };
    assert_eq!(df(&[[1.0, 2.0, 3.0, 4.0], [0.0, 0.0, 3.0, 4.0]]), 0.0);
    assert_eq!(df(&[[0.0, 2.0, 2.0, 1.0], [0.0, 1.0, 3.0, 4.0]]), 0.0);
}

#[test]
fn degrees_of_freedom_count_the_rows_and_columns_that_occur() {
    trials(1, |random, runtime| {
        let mut table = random_table(&[4, 5], 0.0, random);
        assert_eq!(strata(&counts_of(&table), &[], runtime)[0].df(), 12.0);
        table.cells[..4].fill(0.0);
        assert_eq!(strata(&counts_of(&table), &[], runtime)[0].df(), 9.0);
    });
}
