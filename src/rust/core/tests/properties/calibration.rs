use crate::categorical::counts_of;
use crate::gaussian::Fitted;
use crate::naive::*;
use closedform_core::data::{Counts, Shape, Table};
use closedform_core::family::categorical::calibration::mean_deviance;
use closedform_core::family::categorical::synthetic::{Sharing, Synthesizer, Synthetic};
use closedform_core::family::categorical::{full_table, Fitter};
use closedform_core::family::gaussian::calibration::Comparison;
use closedform_core::infer::association::homogeneity::homogeneity;
use closedform_core::infer::calibration::{sample_cumulants, Effort, Reference};
use closedform_core::network::Network;
use closedform_core::structure::{GeneratingClass, Structure};
use closedform_core::{block, Runtime};

fn log_factorial(count: f64) -> f64 {
    (2..=count as u32).map(|k| f64::from(k).ln()).sum()
}

/// Each value's share of `draws` is its share of the total of the weights, given as logarithms.
fn assert_distributed(draws: &[f64], exact: &[(f64, f64)]) {
    let mut values: Vec<f64> = exact.iter().map(|own| own.0).collect();
    values.sort_by(f64::total_cmp);
    values.dedup_by(|a, b| (*a - *b).abs() < 1e-8);
    let total: f64 = exact.iter().map(|own| own.1.exp()).sum();
    let is_at = |x: f64, value: f64| (x - value).abs() < 1e-7;
    let count = |&value: &f64| draws.iter().filter(|&&x| is_at(x, value)).count() as f64;
    let share = |&value: &f64| {
        exact.iter().filter(|own| is_at(own.0, value)).map(|own| own.1.exp() / total).sum()
    };
    let counts: Vec<f64> = values.iter().map(count).collect();
    assert_eq!(counts.iter().sum::<f64>(), draws.len() as f64);
    assert_drawn_from(&counts, &values.iter().map(share).collect::<Vec<f64>>());
}

fn synthesizer(class: &GeneratingClass, table: &Table, sharing: Sharing) -> Synthesizer {
    let blocks = class.junction_tree().unwrap().blocks;
    let margins = counts_of(table).margins(&block::scopes(&blocks), &Runtime::detached(1)).unwrap();
    let start = Synthetic::new(class.size, &Shape::alone(&[]), [(0, 0, table.total())].into_iter());
    Synthesizer::new(start, &blocks, &margins, sharing)
}

#[test]
fn shuffled_tables_keep_their_margins_and_multinomial_ones_follow_the_fit() {
    trials(10, |random, runtime| {
        let (class, levels) = (random_decomposable(4, random), random_levels(4, random));
        let table = random_table(&levels, 0.4, random);
        let mut draw = |synthesizer: &Synthesizer| {
            let data = synthesizer.draw(&levels, random);
            let counts = Counts::Cases(data.cases(&levels).unwrap());
            counts.margins(&[vec![0, 1, 2, 3]], runtime).unwrap().remove(0).cells
        };
        let shuffled = draw(&synthesizer(&class, &table, Sharing::Shuffled));
        for set in &class.generators {
            assert_eq!(margin(&levels, &shuffled, set), margin(&levels, &table.cells, set));
        }
        let (free, mut sums) =
            (synthesizer(&class, &table, Sharing::Multinomial), vec![0.0; table.cells.len()]);
        (0..200).for_each(|_| sums.iter_mut().zip(draw(&free)).for_each(|(sum, n)| *sum += n));
        let fit =
            Fitter::new(&counts_of(&table), runtime).fit(&Structure::Graph(class)).unwrap().fit;
        assert_drawn_from(&sums, &product(&levels, &fit.estimates));
    });
}

#[test]
fn shuffled_tables_have_the_distribution_of_a_full_enumeration() {
    trials(1, |random, _| {
        let levels = [2, 2, 2];
        let table = Table::new(Shape::alone(&levels), vec![1.0, 0.0, 2.0, 0.0, 0.0, 1.0, 1.0, 1.0])
            .unwrap();
        let class = GeneratingClass::new(3, vec![vec![0], vec![1], vec![2]]);
        let sum_of_logs = |cells: &[f64]| cells.iter().map(|n| n * n.max(1.0).ln()).sum::<f64>();
        let tables = all_cells(&[4; 8])
            .into_iter()
            .map(|own| own.iter().map(|&n| n as f64).collect::<Vec<f64>>());
        let agrees = |own: &Vec<f64>| {
            own.iter().sum::<f64>() == 6.0
                && (0..3).all(|v| margin(&levels, own, &[v]) == margin(&levels, &table.cells, &[v]))
        };
        let weighed = |own: Vec<f64>| {
            (sum_of_logs(&own), -own.iter().map(|&n| log_factorial(n)).sum::<f64>())
        };
        let exact: Vec<(f64, f64)> = tables.filter(agrees).map(weighed).collect();
        let synthesizer = synthesizer(&class, &table, Sharing::Shuffled);
        let draws: Vec<f64> =
            (0..20_000).map(|_| sum_of_logs(&synthesizer.draw(&levels, random).weights)).collect();
        assert_distributed(&draws, &exact);
    });
}

#[test]
fn the_draws_for_one_odds_ratio_have_the_distribution_of_a_full_enumeration() {
    let runtime = &Runtime::detached(2);
    let tables = [[3.0, 1.0, 1.0, 2.0], [1.0, 2.0, 2.0, 4.0], [4.0, 1.0, 0.0, 2.0]];
    let few = Effort { replicates: Some(0), tests: 1 };
    let mut exact = Vec::new();
    for steps in all_cells(&[9; 3]).into_iter().filter(|steps| steps.iter().sum::<usize>() == 12) {
        let moved = |(&[a, b, c, d], step): (&[f64; 4], usize)| {
            let x = step as f64 - 4.0;
            [a + x, b - x, c - x, d + x]
        };
        let own: Vec<[f64; 4]> = tables.iter().zip(steps).map(moved).collect();
        if own.iter().flatten().all(|&n| n >= 0.0) {
            let weight: f64 = own.iter().flatten().map(|&n| -log_factorial(n)).sum();
            exact.push((homogeneity(&own, few, runtime).unwrap().statistic, weight));
        }
    }
    let found =
        homogeneity(&tables, Effort { replicates: Some(20_000), tests: 1 }, runtime).unwrap();
    let Reference::Simulated(draws) = found.reference else { panic!("the tables are sparse") };
    assert_distributed(&draws, &exact);
}

#[test]
fn the_mean_deviance_of_a_cell_is_the_poisson_sum() {
    for m in [1e-4, 0.1, 1.0, 4.0, 11.9, 12.1, 40.0] {
        let term = |k: f64| (k * f64::ln(m) - m - log_factorial(k)).exp() * 2.0 * k * (k / m).ln();
        assert_near(&[mean_deviance(m)], &[(1..200).map(f64::from).map(term).sum()], 5e-4);
    }
}

#[test]
fn pearsons_statistic_is_the_sum_over_every_cell() {
    trials(10, |random, runtime| {
        let (class, levels) = (random_class(4, random), random_levels(4, random));
        let data = Factors::random(&levels, 60, 0.0, random).perhaps_weighted(random);
        let counts = Counts::Cases(data.cases());
        let table = counts.margins(&[vec![0, 1, 2, 3]], runtime).unwrap().remove(0);
        let fit = Fitter::new(&counts, runtime).fit(&Structure::Graph(class)).unwrap().fit;
        let cells =
            table.cells.iter().zip(product(&levels, &fit.estimates)).filter(|own| own.1 > 0.0);
        let expected: f64 = cells.map(|(n, p)| (n - fit.cases * p).powi(2) / (fit.cases * p)).sum();
        let network = Network::new(&fit.blocks, fit.estimates, &levels, runtime).unwrap();
        for counts in [&counts, &counts_of(&table)] {
            assert_near(
                &[full_table::pearson(&network, counts, runtime).unwrap().unwrap()],
                &[expected],
                1e-8,
            );
        }
    });
}

#[test]
fn normal_cumulants_are_those_of_simulated_likelihood_ratios() {
    trials(1, |random, runtime| {
        let chain = GeneratingClass::new(4, vec![vec![0, 1], vec![1, 2], vec![2, 3]]);
        let mut draw = || {
            let mut data = Numbers::random(4, 12, 0.0, random);
            data.columns[3][9..].fill(f64::NAN);
            data
        };
        let ratio = |data: &Numbers| {
            2.0 * (Fitted::unrestricted(data).found.fit.log_likelihood
                - Fitted::of_graph(data, &chain).found.fit.log_likelihood)
        };
        let simulated = sample_cumulants(&(0..6000).map(|_| ratio(&draw())).collect::<Vec<f64>>());
        let data = draw();
        let (small, large) = (Fitted::of_graph(&data, &chain), Fitted::unrestricted(&data));
        let test = Comparison {
            small: small.estimate(),
            large: &large.model,
            iterations: 0.0,
            statistic: 1.0,
            df: 3.0,
        };
        let Ok(Reference::Cumulants(exact)) = test.reference(Effort::default(), runtime) else {
            panic!()
        };
        for (i, tolerance) in [0.03, 0.1, 0.25].into_iter().enumerate() {
            assert_near(&[simulated[i] / exact[i]], &[1.0], tolerance);
        }
    });
}
