use crate::naive::*;
use closedform_core::data::distinct::DistinctRows;
use closedform_core::data::{irregular, Cases, Counts, Levels, Numeric, Patterns, Sample, Table};
use closedform_core::linalg::Matrix;
use closedform_core::{Block, VarSet};
use rand::seq::SliceRandom;
use rand::Rng;
use std::collections::BTreeMap;

#[test]
fn margins_count_the_rows_that_observe_them() {
    trials(12, |random, runtime| {
        // Long data are counted by bit sets, in several chunks and tasks.
        let (levels, rows) = ([2, 3, 9, 4, 1], [40, 700, 20_000][random.random_range(0..3)]);
        let data = Factors::random(&levels, rows, 0.1, random).perhaps_weighted(random);
        let sets: Vec<VarSet> = (0..6).map(|_| random_set(5, 0.5, random)).collect();
        for (set, found) in
            sets.iter().zip(Counts::Cases(data.cases()).margins(&sets, runtime).unwrap())
        {
            let mut expected = vec![0.0; found.cells.len()];
            for (row, weight) in
                data.rows().filter(|&(row, _)| set.iter().all(|&v| data.codes[v][row] > 0))
            {
                let cell: Vec<usize> =
                    data.codes.iter().map(|all| (all[row] as usize).saturating_sub(1)).collect();
                expected[place(&levels, &cell, set)] += weight;
            }
            assert_eq!(found.cells, expected);
        }
    });
}

#[test]
fn a_table_is_summed_and_rearranged_cell_by_cell() {
    trials(40, |random, runtime| {
        let levels = random_levels(6, random);
        let table = random_table(&levels, 0.2, random);
        let sets: Vec<VarSet> = (0..7).map(|_| random_set(6, 0.4, random)).collect();
        let counts = Counts::Table { shape: table.shape.clone(), cells: &table.cells };
        for (set, found) in sets.iter().zip(counts.margins(&sets, runtime).unwrap()) {
            assert_eq!(found.cells, margin(&levels, &table.cells, set));
        }
        let mut order = table.shape.variables.clone();
        order.shuffle(random);
        let arranged = table.arranged(&order).unwrap();
        assert_eq!(arranged, margin(&levels, &table.cells, &order));
        assert_eq!(Table::from_arranged(&order, &levels, &arranged), Ok(table));
    });
}

#[test]
fn distinct_rows_have_the_weight_of_their_copies() {
    trials(10, |random, runtime| {
        let size = [3, 40][random.random_range(0..2)];
        let data = Factors::random(&vec![3; size], 1500, 0.1, random).perhaps_weighted(random);
        let key = |row: usize| data.codes.iter().map(|all| all[row]).collect::<Vec<i32>>();
        let mut expected = BTreeMap::new();
        data.rows().for_each(|(row, weight)| *expected.entry(key(row)).or_insert(0.0) += weight);
        let found = DistinctRows::of(&data.cases(), runtime).unwrap();
        assert_eq!(found.first.len(), expected.len());
        assert_eq!(
            BTreeMap::from_iter(
                found.first.iter().map(|&row| key(row as usize)).zip(found.weights)
            ),
            expected
        );
    });
}

#[test]
fn patterns_say_what_the_rows_say() {
    trials(40, |random, runtime| {
        let (size, rows) =
            ([3, 70][random.random_range(0..2)], [4, 12, 2500][random.random_range(0..3)]);
        let data = Numbers::random(size, rows, 0.5 / size as f64, random).perhaps_weighted(random);
        let rows: Vec<(VarSet, f64)> =
            data.rows().filter(|row| row.1 > 0.0).map(|(x, w)| (observed(&x), w)).collect();
        let weight = |test: &dyn Fn(&VarSet) -> bool| {
            rows.iter().filter(|row| test(&row.0)).map(|row| row.1).sum::<f64>()
        };
        let patterns = Patterns::of(&data.cases(), runtime).unwrap();
        assert_eq!(patterns.cases(), weight(&|set| !set.is_empty()));
        assert_eq!(patterns.incomplete_cases(), weight(&|set| (1..size).contains(&set.len())));
        let (a, b) = (0, size - 1);
        let both = weight(&|set| is_subset(&[a, b], set));
        assert_eq!(patterns.coverage(runtime).unwrap()[b], both);
        assert_eq!(patterns.observed_with()[a].contains(b), both > 0.0);
        assert_eq!(patterns.implications()(a, b), both == weight(&|set| set.contains(&b)));
        assert_eq!(
            patterns.factor_over(&[Block::new(vec![b], vec![a])]),
            patterns.implications()(a, b)
        );
        let are_nested = |a: &VarSet| rows.iter().all(|(b, _)| is_subset(a, b) || is_subset(b, a));
        assert_eq!(patterns.is_monotone(), rows.iter().all(|row| are_nested(&row.0)));
    });
}

#[test]
fn moments_sum_over_the_rows_that_observe_them() {
    trials(12, |random, runtime| {
        // Frequent patterns are pooled, and the others are not.
        let data = Numbers::random(5, [30, 900][random.random_range(0..2)], 0.15, random)
            .perhaps_weighted(random);
        let sample = Sample::of(data.cases(), runtime).unwrap();
        let blocks = [
            (vec![1], vec![]),
            (vec![0, 3], vec![1]),
            (vec![2], vec![0, 1, 3]),
            (vec![4], vec![1]),
        ];
        let blocks = blocks.map(|(own, parents)| Block::new(own, parents));
        for found in
            [sample.block_moments(&blocks, runtime).unwrap(), sample.marginals(runtime).unwrap()]
                .concat()
        {
            let (mut expected, mut rows) = (&found.products * 0.0, 0);
            for (x, weight) in
                data.rows().filter(|(x, w)| *w > 0.0 && is_subset(&found.variables, &observed(x)))
            {
                let shifted = x - Matrix::from_column_slice(5, 1, &sample.shift);
                let z = shifted.select_rows(&found.variables).insert_row(0, 1.0);
                (expected, rows) = (expected + &z * z.transpose() * weight, rows + 1);
            }
            assert_near(found.products.as_slice(), expected.as_slice(), 1e-11);
            assert_eq!(found.rows, rows);
        }
    });
}

#[test]
fn an_edge_has_the_degrees_of_freedom_of_its_interactions() {
    let levels = Levels(vec![3.0, 4.0, 2.0, 0.0, 0.0, 0.0]);
    assert_eq!(levels.edge_df((0, 1), &[2]), 2.0 * 3.0 * 2.0);
    assert_eq!(levels.edge_df((0, 1), &[2, 3]), 2.0 * 3.0 * 2.0 * 2.0);
    assert_eq!(levels.edge_df((1, 3), &[0, 4]), 3.0 * 3.0);
    assert_eq!(levels.edge_df((3, 4), &[0, 5]), 1.0);
}

#[test]
fn rare_levels_and_functions_are_those_of_a_full_count() {
    trials(200, |random, runtime| {
        let levels = random_levels(4, random);
        let data = Factors::random(&levels, random.random_range(2..12), 0.2, random);
        let cases = data.cases();
        let mut expected = Vec::new();
        for (u, from) in data.codes.iter().enumerate() {
            let count = |code: usize| from.iter().filter(|&&own| own as usize == code).count();
            let rows: Vec<f64> =
                (1..=levels[u]).chain([0]).map(|code| count(code) as f64).collect();
            let is_rare = rows[..levels[u]].iter().any(|&rows| rows < 2.0);
            assert_eq!(
                irregular::level_rows(&cases.columns[u], None, 2.0),
                is_rare.then_some(rows)
            );
            for (v, to) in data.codes.iter().enumerate().filter(|&(v, _)| v != u) {
                let pairs: Vec<_> = from.iter().zip(to).filter(|&(&a, &b)| a * b > 0).collect();
                let agree = pairs.iter().all(|p| pairs.iter().all(|q| p.0 != q.0 || p.1 == q.1));
                expected
                    .extend((agree && pairs.iter().any(|p| p.1 != pairs[0].1)).then_some((u, v)));
            }
        }
        assert_eq!(irregular::functions(&cases, runtime).unwrap(), expected);
    });
}

#[test]
fn a_total_is_found_in_any_row() {
    trials(100, |random, runtime| {
        let (rows, place) = (random.random_range(8..40), random.random_range(0..8));
        let mut draw =
            || if random.random_bool(0.1) { f64::NAN } else { random.random_range(-3.0..9.0) };
        let mut columns: Vec<Vec<f64>> =
            (0..4).map(|_| (0..rows).map(|_| draw()).collect()).collect();
        let has_total = |columns: &[Vec<f64>]| {
            let cases = Cases::new(columns.iter().map(|x| Numeric::Real(x)).collect(), None);
            irregular::sums_with_total_row(&cases.unwrap(), runtime).unwrap().is_some()
        };
        assert!(!has_total(&columns));
        for (j, column) in columns.iter_mut().enumerate() {
            let sum: f64 = column.iter().filter(|x| !x.is_nan()).sum();
            column.insert(place, if j == rows % 4 { f64::NAN } else { sum });
        }
        assert!(has_total(&columns));
    });
}
