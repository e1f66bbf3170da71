use crate::naive::*;
use closedform_core::data::{Shape, Table};
use closedform_core::network::{completion, density, predict, query, Network};
use closedform_core::random::{Seed, Stream};
use closedform_core::{Block, Runtime};
use rand::Rng;

/// The network of a random DAG with some zeros, and its full table.
fn random_network(levels: &[usize], random: &mut Stream, runtime: &Runtime) -> (Network, Vec<f64>) {
    let blocks: Vec<Block> =
        (0..levels.len()).map(|v| Block::new(vec![v], random_set(v, 0.45, random))).collect();
    let conditional = |block: &Block| {
        let shape = Shape::new(&block.scope(), levels).unwrap();
        let mut cells = random_table(&shape.levels, 0.15, random).cells;
        // The last level is possible whatever the parents are.
        cells.iter_mut().rev().take(shape.restrict(&block.parents).cells()).for_each(|n| *n += 1.0);
        Table { shape, cells }.conditional(&block.parents).unwrap()
    };
    let tables: Vec<Table> = blocks.iter().map(conditional).collect();
    let joint = product(levels, &tables);
    (Network::new(&blocks, tables, levels, runtime).unwrap(), joint)
}

fn normalized(cells: Vec<f64>) -> Vec<f64> {
    let total: f64 = cells.iter().sum();
    cells.iter().map(|cell| cell / total).collect()
}

#[test]
fn a_query_is_a_margin_of_the_full_table() {
    trials(100, |random, runtime| {
        let levels = random_levels(6, random);
        let (network, joint) = random_network(&levels, random, runtime);
        let (wanted, given) = (random_set(6, 0.4, random), random.random_range(0..6));
        let mut evidence = Table::filled(Shape::new(&[given], &levels).unwrap(), 1.0).unwrap();
        evidence.cells[0] = 0.0;
        let agreeing: Vec<f64> =
            product(&levels, &[evidence.clone()]).iter().zip(&joint).map(|(a, b)| a * b).collect();
        let found = query::probability(&network, &wanted, &[evidence], runtime).unwrap();
        assert_near(&found.cells, &normalized(margin(&levels, &agreeing, &wanted)), 1e-12);
        let positive = network.tree.positive_cells(&network.marginals().unwrap()).unwrap();
        assert_eq!(positive, joint.iter().filter(|&&p| p > 0.0).count() as f64);
    });
}

#[test]
fn densities_and_predictions_sum_over_what_a_row_lacks() {
    trials(30, |random, runtime| {
        let (levels, response) = (random_levels(5, random), random.random_range(0..5));
        let (network, joint) = random_network(&levels, random, runtime);
        let mut data = Factors::random(&levels, 30, 0.2, random);
        let densities: Vec<f64> =
            (0..30).map(|row| data.agreeing(row, &joint).iter().sum::<f64>().ln()).collect();
        assert_near(
            &density::log_densities(&network, &data.cases(), runtime).unwrap(),
            &densities,
            1e-12,
        );
        let (mut matrix, mut codes) = (vec![0.0; 30 * levels[response]], vec![0; 30]);
        predict::response_probabilities(
            &network,
            &data.cases(),
            response,
            (&mut matrix, f64::NAN),
            runtime,
        )
        .unwrap();
        predict::likeliest_levels(&network, &data.cases(), response, (&mut codes, 0), runtime)
            .unwrap();
        data.codes[response].fill(0);
        for (row, code) in codes.into_iter().enumerate() {
            let expected = normalized(margin(&levels, &data.agreeing(row, &joint), &[response]));
            assert_near(
                &matrix[row..].iter().copied().step_by(30).collect::<Vec<f64>>(),
                &expected,
                1e-12,
            );
            assert_eq!(code == 0, expected[0].is_nan());
            assert!(
                code == 0 || expected.iter().all(|p| *p <= expected[code as usize - 1] + 1e-12)
            );
        }
    });
}

#[test]
fn completions_follow_the_posterior_of_their_row() {
    trials(20, |random, runtime| {
        let levels = random_levels(5, random);
        let (network, joint) = random_network(&levels, random, runtime);
        let seen = random.random_range(0..5);
        let codes = (0..5).map(|v| vec![if v == seen { levels[v] as i32 } else { 0 }]).collect();
        let data = Factors { levels: levels.clone(), codes, weights: None };
        let codes =
            completion::complete_rows(&network, &data.cases(), &[0; 5000], Seed(1), runtime)
                .unwrap();
        let mut counts = vec![0.0; joint.len()];
        for row in 0..5000 {
            let cell: Vec<usize> = codes.iter().map(|all| all[row] as usize - 1).collect();
            counts[place(&levels, &cell, &[0, 1, 2, 3, 4])] += 1.0;
        }
        assert_drawn_from(&counts, &normalized(data.agreeing(0, &joint)));
    });
}
