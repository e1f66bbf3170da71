use crate::naive::*;
use closedform_core::data::{Counts, Table};
use closedform_core::family::categorical::{
    edges, full_table, multinomial, residuals, BayesianBootstrap, CategoricalFit, Effort, Fitter,
    TableSampler,
};
use closedform_core::fit::Diagnostic;
use closedform_core::infer::covariance::Covariance;
use closedform_core::infer::{impute::impute, simulate::simulate};
use closedform_core::random::Seed;
use closedform_core::structure::{all_pairs, ChordalGraph, GeneratingClass, Lattice, Structure};
use closedform_core::{Block, Runtime};
use rand::Rng;

pub fn counts_of(table: &Table) -> Counts<'_> {
    Counts::Table { shape: table.shape.clone(), cells: &table.cells }
}

pub fn fit_graph(class: &GeneratingClass, counts: &Counts, runtime: &Runtime) -> CategoricalFit {
    Fitter::new(counts, runtime).fit(&Structure::Graph(class.clone())).unwrap()
}

/// Σ n log p, where p is in proportion to `fitted`.
pub fn log_likelihood(counts: &[f64], fitted: &[f64]) -> f64 {
    let total: f64 = fitted.iter().sum();
    counts.iter().zip(fitted).filter(|(&n, _)| n > 0.0).map(|(n, m)| n * (m / total).ln()).sum()
}

fn scaled(cells: &[f64], factor: f64) -> Vec<f64> {
    cells.iter().map(|cell| cell * factor).collect()
}

#[test]
fn the_closed_form_is_the_limit_of_proportional_fitting() {
    trials(60, |random, runtime| {
        let (class, levels) = (random_decomposable(5, random), random_levels(5, random));
        let table = random_table(&levels, 0.7, random);
        let fit = fit_graph(&class, &counts_of(&table), runtime).fit;
        let expected =
            ipf(&levels, &table.cells, &class.generators, vec![1.0; table.cells.len()], 30);
        let fitted = full_table::fitted_table(&fit.estimates, &levels, fit.cases, runtime).unwrap();
        assert_near(&fitted.cells, &expected, 1e-9);
        assert_near(&[fit.log_likelihood], &[log_likelihood(&table.cells, &expected)], 1e-12);
        assert_eq!(fit.convergence.iterations, 0);
        let saturated = full_table::saturated_log_likelihood(
            &counts_of(&table),
            &[],
            Effort::Once(1e-6),
            runtime,
        )
        .unwrap()
        .unwrap();
        let squares = |residual| {
            let all =
                residuals::of_table(&counts_of(&table), fitted.clone(), residual, runtime).unwrap();
            all.cells.iter().map(|r| r * r).sum::<f64>()
        };
        let pearson = table
            .cells
            .iter()
            .zip(&expected)
            .filter(|(_, &m)| m > 0.0)
            .map(|(n, m)| (n - m).powi(2) / m);
        let expected = [2.0 * (saturated - fit.log_likelihood), pearson.sum()];
        assert_near(&[squares(residuals::deviance), squares(residuals::pearson)], &expected, 1e-8);
    });
}

#[test]
fn a_fit_to_incomplete_rows_is_a_fixed_point_of_plain_em() {
    trials(24, |random, runtime| {
        let levels = random_levels(4, random);
        let saturated = GeneratingClass::new(4, vec![vec![0, 1, 2, 3]]);
        let cycle = GeneratingClass::new(4, vec![vec![0, 1], vec![1, 2], vec![2, 3], vec![0, 3]]);
        let class =
            [random_decomposable(4, random), cycle, saturated][random.random_range(0..3)].clone();
        let mut data = Factors::random(&levels, 400, 0.0, random).perhaps_weighted(random);
        // Holes in one variable often leave a closed form.
        for codes in data.codes.iter_mut().take([1, 4][random.random_range(0..2)]) {
            codes.iter_mut().filter(|_| random.random_bool(0.2)).for_each(|code| *code = 0);
        }
        let fit = fit_graph(&class, &Counts::Cases(data.cases()), runtime).fit;
        let probabilities = product(&levels, &fit.estimates);
        let (counts, log_likelihood) = data.expect(&probabilities);
        let next = ipf(&levels, &counts, &class.generators, vec![1.0; counts.len()], 60);
        assert_near(&scaled(&probabilities, fit.cases), &next, 1e-5);
        assert_near(
            &[fit.log_likelihood, fit.cases],
            &[log_likelihood, counts.iter().sum()],
            1e-10,
        );
        assert!(fit.convergence.converged && fit.incomplete > 0.0);
    });
}

/// The two later variables depend on the first alone.
fn fork() -> Lattice {
    Lattice {
        blocks: vec![
            Block::new(vec![0], vec![]),
            Block::new(vec![1], vec![0]),
            Block::new(vec![2], vec![0]),
        ],
    }
}

#[test]
fn two_files_determine_their_lattice_model_and_not_the_saturated_one() {
    trials(5, |random, runtime| {
        let mut data = Factors::random(&[2, 3, 2], 300, 0.0, random);
        data.codes[1][..100].fill(0);
        data.codes[2][100..].fill(0);
        let counts = Counts::Cases(data.cases());
        let CategoricalFit { fit, residual_df, .. } =
            Fitter::new(&counts, runtime).fit_lattice(None).unwrap();
        assert_eq!(
            (&fit.blocks, &fit.block_cases[..]),
            (&fork().blocks, &[300.0, 200.0, 100.0][..])
        );
        assert_eq!((fit.dimension, residual_df, fit.convergence.iterations), (7.0, 0.0, 0));
        let saturated =
            fit_graph(&GeneratingClass::new(3, vec![vec![0, 1, 2]]), &counts, runtime).fit;
        assert_eq!(
            saturated.convergence.diagnostic,
            Some(Diagnostic::NotIdentified(vec![0, 1, 2]))
        );
        let best = full_table::saturated_log_likelihood(&counts, &[], Effort::Once(1e-6), runtime)
            .unwrap()
            .unwrap();
        assert_near(&[saturated.log_likelihood, best], &[fit.log_likelihood; 2], 1e-9);
    });
}

#[test]
fn a_lattice_that_does_not_hold_the_pattern_has_the_fit_of_its_graph() {
    trials(5, |random, runtime| {
        let data = Factors::random(&[2, 3, 2], 200, 0.2, random);
        let counts = Counts::Cases(data.cases());
        let fit = Fitter::new(&counts, runtime).fit_lattice(Some(&fork())).unwrap().fit;
        let graph =
            fit_graph(&GeneratingClass::new(3, vec![vec![0, 1], vec![0, 2]]), &counts, runtime).fit;
        assert_near(
            &product(&data.levels, &fit.estimates),
            &product(&data.levels, &graph.estimates),
            1e-7,
        );
    });
}

#[test]
fn lattice_probabilities_have_the_inverse_of_the_numerical_information() {
    trials(3, |random, runtime| {
        let mut data = Factors::random(&[2, 3, 2], 150, 0.0, random);
        data.codes[1][..50].fill(0);
        let counts = Counts::Cases(data.cases());
        let fit = Fitter::new(&counts, runtime).fit_lattice(Some(&fork())).unwrap().fit;
        let free =
            multinomial::free_probabilities(&fit.blocks, &fit.estimates, Some(&counts), runtime)
                .unwrap();
        let at: Vec<f64> = free.iter().flatten().map(|p| p.value).collect();
        let expected = inverse_information(&at, 1e-4, |p| {
            let with_first = |rest: &[f64], level: usize| {
                if level == 0 {
                    1.0 - rest.iter().sum::<f64>()
                } else {
                    rest[level - 1]
                }
            };
            let cell = |x: &Vec<usize>| {
                with_first(&p[..1], x[0])
                    * with_first(&p[1 + 2 * x[0]..][..2], x[1])
                    * with_first(&p[5 + x[0]..][..1], x[2])
            };
            data.expect(&all_cells(&data.levels).iter().map(cell).collect::<Vec<f64>>()).1
        });
        let found: Vec<_> = free.into_iter().map(multinomial::covariance).collect();
        assert_near(found.matrix(runtime).unwrap().as_slice(), expected.as_slice(), 1e-7);
        assert_near(&found.variances(runtime).unwrap(), expected.diagonal().as_slice(), 1e-7);
    });
}

#[test]
fn an_edge_test_is_the_difference_between_two_fits() {
    trials(20, |random, runtime| {
        let (class, table) =
            (random_decomposable(5, random), random_table(&random_levels(5, random), 0.0, random));
        let (counts, graph) =
            (counts_of(&table), ChordalGraph::new(&[false; 5], &class.generators));
        let own = fit_graph(&class, &counts, runtime).fit;
        for pair in all_pairs(5) {
            let (changed, hypothesis) =
                (toggled(5, &class.generators, pair), graph.edge_hypothesis(pair, true));
            assert_eq!(hypothesis.is_some(), is_chordal(5, &changed));
            let Some(hypothesis) = hypothesis else { continue };
            let test = edges::edge_tests(&counts, &[hypothesis], None, runtime).unwrap().remove(0);
            let other =
                fit_graph(&GeneratingClass::new(5, cliques(5, &changed)), &counts, runtime).fit;
            let df = (own.dimension - other.dimension).abs();
            let expected = [2.0 * (own.log_likelihood - other.log_likelihood).abs(), df, df];
            assert_near(&[test.statistic, test.df, test.parameters], &expected, 1e-9);
        }
    });
}

#[test]
fn simulated_cases_follow_the_fit_on_any_number_of_threads() {
    trials(10, |random, runtime| {
        let (class, levels) = (random_decomposable(4, random), [2, 3, 1, 4]);
        let fit = fit_graph(&class, &counts_of(&random_table(&levels, 0.3, random)), runtime).fit;
        let sampler = TableSampler::new(&fit.blocks, &fit.estimates).unwrap();
        let draw =
            |runtime: &Runtime| simulate(&sampler, &[], (20_000, 4), Seed(3), runtime).unwrap();
        let data = Factors { levels: levels.to_vec(), codes: draw(runtime), weights: None };
        assert_eq!(data.codes, draw(&Runtime::detached(1)));
        let counts = Counts::Cases(data.cases()).margins(&[vec![0, 1, 2, 3]], runtime).unwrap();
        assert_eq!(counts[0].total(), 20_000.0);
        assert_drawn_from(&counts[0].cells, &product(&levels, &fit.estimates));
    });
}

#[test]
fn imputations_vary_as_the_beta_binomial_does() {
    // Given the first variable, 6 of the 20 who answer say yes, and 40 do not answer.
    let second = [vec![2; 6], vec![1; 14], vec![0; 40]].concat();
    let data = Factors { levels: vec![1, 2], codes: vec![vec![1; 60], second], weights: None };
    let structure = Structure::Graph(GeneratingClass::new(2, vec![vec![0, 1]]));
    let runtime = &Runtime::detached(2);
    let posterior =
        BayesianBootstrap::new(structure, Vec::new(), data.cases(), (0..60).collect(), runtime);
    let copies = impute(&posterior.unwrap(), 2000, Seed(1), runtime).unwrap();
    assert!(copies.iter().all(|copy| copy.len() == 40));
    let yes: Vec<f64> =
        copies.iter().map(|copy| copy.iter().filter(|&&code| code == 2).count() as f64).collect();
    let mean = yes.iter().sum::<f64>() / 2000.0;
    let variance = yes.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / 2000.0;
    assert_near(&[mean], &[12.0], 0.03);
    assert_near(&[variance], &[40.0 * 0.3 * 0.7 * 60.0 / 21.0], 0.1);
}

#[test]
fn the_saturated_model_meets_the_kuhn_tucker_conditions_with_few_complete_rows() {
    trials(10, |random, runtime| {
        let mut data = Factors::random(&[2, 3, 2], 200, 0.0, random);
        (30..200).for_each(|row| data.codes[1 + row % 2][row] = 0);
        data.weights = Some((0..200).map(|row| if row < 30 { 1.0 } else { 1e3 }).collect());
        let class = GeneratingClass::new(3, vec![vec![0, 1, 2]]);
        let fit = fit_graph(&class, &Counts::Cases(data.cases()), runtime).fit;
        assert_eq!((fit.convergence.converged, fit.convergence.diagnostic), (true, None));
        // Expected counts over probabilities are the gradient, even at a cell of 0.
        let raised: Vec<f64> = fit.estimates[0].cells.iter().map(|p| p.max(1e-200)).collect();
        let (counts, _) = data.expect(&raised);
        assert!(counts.iter().zip(&raised).all(|(n, p)| n / p < fit.cases + 1e-3));
    });
}
