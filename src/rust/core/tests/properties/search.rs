use crate::categorical::fit_graph;
use crate::gaussian::Fitted;
use crate::mixed::Both;
use crate::naive::*;
use closedform_core::data::{Cases, Counts, Levels, Patterns, Variable};
use closedform_core::family::gaussian::ScatterScore;
use closedform_core::family::search_cases;
use closedform_core::linalg::Matrix;
use closedform_core::search::structural_em::{self, StructuralEm};
use closedform_core::search::{Penalty, SearchResult, Settings};
use closedform_core::structure::{all_pairs, GeneratingClass};
use closedform_core::{Runtime, VarSet};
use std::cell::RefCell;

/// The deviance and the dimension of a graph's fit, unless it is not decomposable.
type Fitter<'a> = &'a dyn Fn(&GeneratingClass) -> Option<(f64, f64)>;

fn settings(size: usize, penalty: Option<Penalty>) -> Settings<Option<Penalty>> {
    Settings {
        penalty,
        start: (0..size).map(|v| vec![v]).collect(),
        fixed: Default::default(),
        largest: size,
        surcharges: None,
    }
}

fn search(cases: &Cases<Variable>, settings: Settings<Option<Penalty>>) -> SearchResult {
    search_cases(cases.clone(), settings, &Runtime::detached(2)).unwrap().0
}

fn fit_edges(size: usize, edges: &[VarSet], fit: Fitter) -> Option<(f64, f64)> {
    is_chordal(size, edges)
        .then(|| fit(&GeneratingClass::new(size, cliques(size, edges))))
        .flatten()
}

/// Gives `check` data of each family in turn, with the way to fit them.
fn each_family(size: usize, missing: f64, count: usize, check: impl Fn(&Cases<Variable>, Fitter)) {
    trials(count, |random, runtime| {
        let factors = Factors::random(&random_levels(size, random), 150, missing, random)
            .perhaps_weighted(random);
        let columns = factors.cases().columns.into_iter().map(Variable::Discrete).collect();
        check(&Cases::new(columns, factors.weights.as_deref()).unwrap(), &|class| {
            let fit = fit_graph(class, &Counts::Cases(factors.cases()), runtime).fit;
            Some((-2.0 * fit.log_likelihood, fit.dimension))
        });
        let numbers = Numbers::random(size, 60, missing, random).perhaps_weighted(random);
        let columns = numbers.cases().columns.into_iter().map(Variable::Continuous).collect();
        check(&Cases::new(columns, numbers.weights.as_deref()).unwrap(), &|class| {
            let fit = Fitted::of_graph(&numbers, class).found.fit;
            Some((-2.0 * fit.log_likelihood, fit.dimension))
        });
        let both = Both::random(&[3, 2][..2.min(size - 1)], 1.max(size - 2), 120, random);
        check(&both.cases(), &|class| {
            both.fit(class, runtime)
                .ok()
                .map(|own| (-2.0 * own.fit.log_likelihood, own.fit.dimension))
        });
    });
}

fn aic((deviance, dimension): (f64, f64)) -> f64 {
    deviance + 2.0 * dimension
}

#[test]
fn a_small_search_finds_the_best_of_all_graphs() {
    let pairs: Vec<VarSet> = all_pairs(4).map(|(a, b)| vec![a, b]).collect();
    each_family(4, 0.0, 6, |cases, fit| {
        let found = search(cases, settings(4, None));
        let bic = |(deviance, dimension): (f64, f64)| deviance + cases.totals().0.ln() * dimension;
        let graphs = subsets(6)
            .map(|chosen| chosen.iter().map(|&i| pairs[i].clone()).collect::<Vec<VarSet>>());
        let least = graphs
            .filter_map(|edges| fit_edges(4, &edges, fit))
            .map(bic)
            .fold(f64::INFINITY, f64::min);
        assert_near(&[bic(fit_edges(4, &found.cliques, fit).unwrap())], &[least], 1e-10);
        assert!(found.is_exact);
    });
}

#[test]
fn a_large_search_ends_where_no_edge_gains_by_moves_with_their_true_statistics() {
    each_family(9, 0.0, 3, |cases, fit| {
        let found = search(cases, settings(9, Some(Penalty::PerParameter(2.0))));
        let (mut edges, mut before) = (Vec::new(), fit_edges(9, &[], fit).unwrap());
        for made in &found.path {
            assert_eq!(made.adds, !joins(&edges, made.pair.0, made.pair.1));
            edges = toggled(9, &edges, made.pair);
            let after = fit_edges(9, &edges, fit).unwrap();
            assert_near(
                &[made.test.statistic, made.test.df],
                &[(after.0 - before.0).abs(), (after.1 - before.1).abs()],
                1e-8,
            );
            before = after;
        }
        assert_eq!(cliques(9, &edges), found.cliques);
        let mut neighbours =
            all_pairs(9).filter_map(|pair| fit_edges(9, &toggled(9, &edges, pair), fit));
        assert!(neighbours.all(|other| aic(other) > aic(before) - 1e-6));
    });
}

#[test]
fn structural_em_ends_where_no_edge_gains_on_the_observed_likelihood() {
    each_family(4, 0.15, 3, |cases, fit| {
        let found = search(cases, settings(4, Some(Penalty::PerParameter(2.0))));
        let own = aic(fit_edges(4, &found.cliques, fit).unwrap());
        let mut neighbours =
            all_pairs(4).filter_map(|pair| fit_edges(4, &toggled(4, &found.cliques, pair), fit));
        assert!(neighbours.all(|other| aic(other) > own - 0.01));
    });
}

#[test]
fn a_search_keeps_its_fixed_pairs_and_its_largest_clique() {
    for size in [5, 9] {
        each_family(size, 0.0, 2, |cases, _| {
            let mut bounds =
                Settings { largest: 2, ..settings(size, Some(Penalty::PerParameter(0.0))) };
            bounds.start =
                GeneratingClass::new(size, [bounds.start, vec![vec![0, 4]]].concat()).generators;
            bounds.fixed.extend([(0, 4), (2, 3)]);
            let found = search(cases, bounds).cliques;
            assert!(
                joins(&found, 0, 4)
                    && !joins(&found, 2, 3)
                    && found.iter().all(|set| set.len() <= 2)
            );
        });
    }
}

#[test]
fn a_test_adds_an_edge_only_past_its_corrected_critical_value() {
    each_family(2, 0.0, 2, |cases, _| {
        let test = search(cases, settings(2, Some(Penalty::PerParameter(0.0)))).path[0].test;
        for (share, cliques) in [(0.999, 1), (1.001, 2)] {
            let critical = vec![share * test.statistic / test.inflation; 4];
            let found = search(cases, settings(2, Some(Penalty::Significance(critical))));
            assert_eq!(found.cliques.len(), cliques);
        }
    });
}

#[test]
fn an_edge_pays_for_its_surcharge() {
    each_family(2, 0.0, 2, |cases, _| {
        let test = search(cases, settings(2, Some(Penalty::PerParameter(0.0)))).path[0].test;
        let half_price = Penalty::PerParameter(test.statistic / test.df / 2.0);
        for (share, cliques) in [(0.99, 1), (1.01, 2)] {
            let surcharges = Some(Matrix::from_element(2, 2, share * test.df).into());
            let found =
                search(cases, Settings { surcharges, ..settings(2, Some(half_price.clone())) });
            assert_eq!(found.cliques.len(), cliques);
        }
    });
}

#[test]
fn rounding_is_no_gain_however_many_the_cases() {
    // A full factorial with product weights, in which all nine variables are independent.
    let cells = all_cells(&[2; 9]);
    let codes = (0..9).map(|v| cells.iter().map(|cell| cell[v] as i32 + 1).collect()).collect();
    let weight = |cell: &Vec<usize>| (0..9).map(|v| 7.3 + (cell[v] * v) as f64).product();
    let data =
        Factors { levels: vec![2; 9], codes, weights: Some(cells.iter().map(weight).collect()) };
    let columns = data.cases().columns.into_iter().map(Variable::Discrete).collect();
    let cases = Cases::new(columns, data.weights.as_deref()).unwrap();
    assert!(search(&cases, settings(9, Some(Penalty::PerParameter(0.0)))).path.is_empty());
}

#[test]
fn structural_em_lowers_its_penalty_by_the_share_of_rows_that_observe_a_pair() {
    trials(1, |random, runtime| {
        let mut data = Numbers::random(3, 100, 0.0, random);
        data.columns[2].reverse();
        let whole = Numbers { columns: data.columns.clone(), weights: data.weights.clone() };
        let score = ScatterScore::new(&whole.cases(), Levels::continuous(3), runtime).unwrap();
        let free = Settings {
            penalty: Penalty::PerParameter(0.0),
            start: vec![vec![0], vec![1], vec![2]],
            fixed: Default::default(),
            largest: 3,
            surcharges: None,
        };
        let strongest =
            closedform_core::search::search(&score, &free, runtime).unwrap().strengths[0].1;
        // Half the rows observe each pair, and the one edge has 0.6 of its price.
        (0..3).for_each(|v| data.columns[v][25 * v..][..25].fill(f64::NAN));
        let tried = RefCell::new(Vec::new());
        let fit = |cliques: &[VarSet]| {
            tried.borrow_mut().push(cliques.to_vec());
            Ok(structural_em::Fitted { log_likelihood: 0.0, dimension: 0.0, state: () })
        };
        let settings = &Settings { penalty: Penalty::PerParameter(strongest / 0.6), ..free };
        let patterns = &Patterns::of(&data.cases(), runtime).unwrap();
        StructuralEm {
            settings,
            patterns,
            fit: &fit,
            complete: &|_, visit| visit(&score),
            runtime,
        }
        .run()
        .unwrap();
        assert_eq!(tried.borrow()[1], [vec![0, 1], vec![2]]);
    });
}
