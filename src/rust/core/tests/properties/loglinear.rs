use crate::categorical::{counts_of, fit_graph, log_likelihood};
use crate::naive::*;
use closedform_core::data::{Counts, Shape, Table};
use closedform_core::family::categorical::information::{leverages, LogLinearCovariance};
use closedform_core::family::categorical::{CategoricalFit, Fitter};
use closedform_core::infer::covariance::Covariance;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::loglinear::coefficients::LogLinear;
use closedform_core::loglinear::echelon::{dot, Echelon, SparseRow};
use closedform_core::network::Network;
use closedform_core::random::Seed;
use closedform_core::structure::{all_pairs, GeneratingClass, Structure};
use closedform_core::{Cause, Runtime};
use rand::Rng;

fn two_way(size: usize) -> GeneratingClass {
    GeneratingClass::new(size, all_pairs(size).map(|(a, b)| vec![a, b]).collect())
}

/// The rank, on the cells that are `kept`, of the indicators of each generator's cells.
fn rank(levels: &[usize], class: &GeneratingClass, kept: impl Fn(usize) -> bool) -> f64 {
    let cells = all_cells(levels);
    let shared = |i: usize, j: usize| {
        let agrees = |set: &&Vec<usize>| set.iter().all(|&v| cells[i][v] == cells[j][v]);
        if kept(i) && kept(j) {
            class.generators.iter().filter(agrees).count() as f64
        } else {
            0.0
        }
    };
    Matrix::from_fn(cells.len(), cells.len(), shared).rank(1e-8) as f64
}

pub fn log_linear(found: &CategoricalFit, class: &GeneratingClass, levels: &[usize]) -> LogLinear {
    let network =
        Network::new(&found.fit.blocks, found.fit.estimates.clone(), levels, &Runtime::detached(1));
    LogLinear::new(network.unwrap(), &class.generators, Vec::new(), found.fit.cases).unwrap()
}

/// The model matrix of the full table.
fn design(model: &LogLinear, levels: &[usize]) -> Matrix {
    let (cells, terms) = (all_cells(levels), &model.terms);
    let columns: Vec<_> = terms
        .list
        .iter()
        .flat_map(|term| term.columns.clone().map(move |column| terms.levels(term, column)))
        .collect();
    Matrix::from_fn(cells.len(), columns.len(), |i, j| {
        f64::from(columns[j].iter().all(|&(v, level)| cells[i][v] == level))
    })
}

#[test]
fn fitting_by_pieces_is_fitting_the_full_table() {
    trials(30, |random, runtime| {
        let (class, levels) = (random_class(5, random), [2, 2, 3, 2, 2]);
        let table = random_table(&levels, 0.0, random);
        let expected = ipf(&levels, &table.cells, &class.generators, vec![1.0; 48], 50);
        let margins = counts_of(&table).margins(&class.generators, runtime).unwrap();
        for counts in
            [counts_of(&table), Counts::Margins { levels: levels.to_vec(), tables: margins }]
        {
            let found = fit_graph(&class, &counts, runtime);
            let fitted: Vec<f64> = product(&levels, &found.fit.estimates)
                .iter()
                .map(|p| p * found.fit.cases)
                .collect();
            assert_near(&fitted, &expected, 1e-8);
            assert_near(
                &[found.fit.log_likelihood],
                &[log_likelihood(&table.cells, &expected)],
                1e-10,
            );
            assert_eq!(found.fit.dimension + 1.0, rank(&levels, &class, |_| true));
        }
    });
}

#[test]
fn a_sparse_fit_matches_its_margins_and_has_the_zeros_that_plain_fitting_nears() {
    let mut on_boundary = 0;
    trials(120, |random, runtime| {
        let cycle = GeneratingClass::new(4, vec![vec![0, 1], vec![1, 2], vec![2, 3], vec![0, 3]]);
        let classes = [two_way(4), two_way(4), cycle, random_decomposable(4, random)];
        let (levels, class) = ([2, 2, 2, 3], classes[random.random_range(0..4)].clone());
        let table = random_table(&levels, 0.6, random);
        let found = fit_graph(&class, &counts_of(&table), runtime);
        let fitted: Vec<f64> =
            product(&levels, &found.fit.estimates).iter().map(|p| p * found.fit.cases).collect();
        for set in &class.generators {
            assert_near(&margin(&levels, &fitted, set), &margin(&levels, &table.cells, set), 1e-8);
        }
        // A cell whose limit is 0 falls at least as fast as 1 / sweeps.
        let early = ipf(&levels, &table.cells, &class.generators, vec![1.0; 24], 400);
        let late = ipf(&levels, &table.cells, &class.generators, early.clone(), 1200);
        assert!((0..24).all(|i| (fitted[i] == 0.0) == (late[i] <= 0.6 * early[i])));
        on_boundary += usize::from((0..24).any(|i| fitted[i] == 0.0 && late[i] > 0.0));
        let positive = fitted.iter().filter(|&&m| m > 0.0).count() as f64;
        let rank = rank(&levels, &class, |i| fitted[i] > 0.0);
        assert_eq!((found.rank, found.residual_df), (rank, positive - rank));
    });
    assert!(on_boundary >= 5);
}

#[test]
fn structural_zeros_are_a_start_of_zero() {
    trials(10, |random, runtime| {
        let (levels, class) = ([4, 4], GeneratingClass::new(2, vec![vec![0], vec![1]]));
        let mut table = random_table(&levels, 0.0, random);
        let cells = (0..16).map(|cell| f64::from(cell % 5 != 0)).collect();
        let allowed = [Table { shape: Shape::alone(&levels), cells }];
        let fit = |table: &Table| {
            Fitter { allowed: &allowed, ..Fitter::new(&counts_of(table), runtime) }
                .fit(&Structure::Graph(class.clone()))
        };
        assert_eq!(fit(&table).err(), Some(Cause::CountInStructuralZero.of([0, 1])));
        table.merge(&allowed[0], |n, ok| n * ok);
        let found = fit(&table).unwrap();
        let expected = ipf(&levels, &table.cells, &class.generators, allowed[0].cells.clone(), 100);
        assert_near(&[found.fit.log_likelihood], &[log_likelihood(&table.cells, &expected)], 1e-10);
        assert_eq!((found.residual_df, found.cells), (5.0, 12.0));
    });
}

#[test]
fn coefficients_covariance_and_leverages_are_those_of_poisson_regression() {
    trials(30, |random, runtime| {
        let (class, levels) = (random_class(4, random), random_levels(4, random));
        let table = random_table(&levels, 0.0, random);
        let (counts, has_closed_form) = (&counts_of(&table), class.junction_tree().is_some());
        let found = fit_graph(&class, counts, runtime);
        let model = &log_linear(&found, &class, &levels);
        let (x, fitted) = (
            design(model, &levels),
            Vector::from_vec(product(&levels, &found.fit.estimates)) * found.fit.cases,
        );
        let coefficients = Vector::from_vec(model.coefficients(runtime).unwrap());
        assert_near((&x * coefficients).map(f64::exp).as_slice(), fitted.as_slice(), 1e-8);
        let expected = inverse(x.transpose() * Matrix::from_diagonal(&fitted) * &x);
        let covariance = LogLinearCovariance { model, counts, has_closed_form };
        assert_near(covariance.matrix(runtime).unwrap().as_slice(), expected.as_slice(), 1e-9);
        assert_near(&covariance.variances(runtime).unwrap(), expected.diagonal().as_slice(), 1e-9);
        let hat = (&x * expected * x.transpose()).diagonal().component_mul(&fitted);
        assert_near(
            &leverages(model, has_closed_form, counts, runtime).unwrap().cells,
            hat.as_slice(),
            1e-9,
        );
    });
}

#[test]
fn incomplete_rows_have_the_numerical_information() {
    trials(3, |random, runtime| {
        let (class, levels) = (GeneratingClass::new(3, vec![vec![0, 1], vec![1, 2]]), [2, 3, 2]);
        let data = Factors::random(&levels, 120, 0.25, random).perhaps_weighted(random);
        let counts = &Counts::Cases(data.cases());
        let model = &log_linear(&fit_graph(&class, counts, runtime), &class, &levels);
        let (x, at) = (design(model, &levels), model.coefficients(runtime).unwrap());
        let expected = inverse_information(&at[1..], 1e-3, |slopes| {
            let table = (x.columns_range(1..) * Vector::from_column_slice(slopes)).map(f64::exp);
            data.expect((&table / table.sum()).as_slice()).1
        });
        let found =
            LogLinearCovariance { model, counts, has_closed_form: false }.matrix(runtime).unwrap();
        assert_near(found.remove_row(0).remove_column(0).as_slice(), expected.as_slice(), 1e-5);
    });
}

#[test]
fn an_empty_cell_sends_a_coefficient_to_the_infinity_of_its_sign() {
    let (class, runtime) = (GeneratingClass::new(2, vec![vec![0, 1]]), &Runtime::detached(1));
    let coefficients = |cells: [f64; 4]| {
        let counts = Counts::Table { shape: Shape::alone(&[2, 2]), cells: &cells };
        log_linear(&fit_graph(&class, &counts, runtime), &class, &[2, 2])
            .coefficients(runtime)
            .unwrap()
    };
    let (two, infinity) = (2_f64.ln(), f64::INFINITY);
    assert_near(&coefficients([1.0, 2.0, 4.0, 0.0]), &[0.0, two, 2.0 * two, -infinity], 1e-9);
    assert_near(&coefficients([1.0, 0.0, 4.0, 3.0]), &[0.0, -infinity, 2.0 * two, infinity], 1e-9);
}

#[test]
fn rank_and_null_vectors_match_the_singular_values() {
    let mut stream = Seed(5).stream(0);
    for _ in 0..200 {
        let (rows, columns) = (stream.random_range(1..30), stream.random_range(1..20));
        let matrix = Matrix::from_fn(rows, columns, |_, _| f64::from(stream.random_bool(0.2)));
        let sparse: Vec<SparseRow> = matrix
            .row_iter()
            .map(|row| row.iter().copied().enumerate().filter(|e| e.1 != 0.0).collect())
            .collect();
        let mut echelon = Echelon::new(vec![0; columns], 0.5);
        sparse.iter().for_each(|row| echelon.add(row, 0.0));
        assert_eq!(echelon.rank(), matrix.rank(1e-9));
        for free in (0..columns).filter(|&column| !echelon.is_pivot(column)) {
            let mut x = vec![0.0; columns];
            echelon.null_vector(free).into_iter().for_each(|(i, value)| x[i] = value);
            assert!(sparse.iter().all(|row| dot(row, &x).abs() < 1e-9));
        }
    }
}

#[test]
fn the_fit_does_not_depend_on_the_unit_of_the_counts() {
    trials(3, |random, runtime| {
        let mut table = random_table(&[2, 3, 2], 0.0, random);
        let fit = |table: &Table| {
            product(&[2, 3, 2], &fit_graph(&two_way(3), &counts_of(table), runtime).fit.estimates)
        };
        let expected = fit(&table);
        table.apply(|count| count * 1e-20);
        assert_near(&fit(&table), &expected, 1e-10);
    });
}

#[test]
fn a_sparse_cycle_has_the_rank_of_its_design_on_the_positive_cells() {
    trials(40, |random, runtime| {
        let edges = (0..5).map(|v| closedform_core::sets::collect([v, (v + 1) % 5]));
        let (levels, class) = ([2, 2, 3, 2, 2], GeneratingClass::new(5, edges.collect()));
        let table = random_table(&levels, 0.85, random);
        let found = fit_graph(&class, &counts_of(&table), runtime);
        let fitted = product(&levels, &found.fit.estimates);
        assert_eq!(found.rank, rank(&levels, &class, |i| fitted[i] > 0.0));
    });
}
