use closedform_core::random::Seed;
use closedform_core::structure::chordal::chordless_cycle;
use closedform_core::structure::cliques::maximal_cliques;
use closedform_core::structure::cover::chordal_cover;
use closedform_core::structure::pieces::Split;
use closedform_core::structure::{GeneratingClass, Graph};
use closedform_core::{Runtime, VarSet};
use rand::Rng;

fn graph_of(size: usize, edges: impl Iterator<Item = (usize, usize)>) -> Graph {
    Graph::from_sets(size, &edges.map(|(a, b)| vec![a, b]).collect::<Vec<VarSet>>()).unwrap()
}

#[test]
fn the_cover_is_chordal_and_needs_every_added_edge() {
    let runtime = Runtime::detached(1);
    for trial in 0..300 {
        let mut random = Seed(1).stream(trial);
        let size = if trial % 100 == 0 { 45 } else { random.random_range(1..16) };
        let density = if size == 45 { 0.6 } else { random.random_range(0.1..0.6) };
        let weights: Vec<f64> = (0..size).map(|_| random.random_range(0.0..3.0)).collect();
        let pairs = (0..size).flat_map(|b| (0..b).map(move |a| (a, b)));
        let graph = graph_of(size, pairs.filter(|_| random.random_bool(density)));
        let cliques = chordal_cover(&graph, &weights, &runtime).unwrap();
        let cover = Graph::from_sets(size, &cliques).unwrap();
        assert_eq!(chordless_cycle(&cover), None);
        assert_eq!(maximal_cliques(&cover, &runtime).unwrap(), cliques);
        assert!(graph.edges().all(|(a, b)| cover.joins(a, b)));
        for added in cover.edges().filter(|&(a, b)| !graph.joins(a, b)) {
            let without = graph_of(size, cover.edges().filter(|&edge| edge != added));
            assert!(chordless_cycle(&without).is_some());
        }
    }
}

#[test]
fn the_chord_joins_the_variables_with_few_levels() {
    let square = graph_of(4, [(0, 1), (1, 2), (2, 3), (0, 3)].into_iter());
    let cover = |weights: &[f64]| chordal_cover(&square, weights, &Runtime::detached(1));
    assert_eq!(cover(&[1.0, 4.0, 1.0, 4.0]), Ok(vec![vec![0, 1, 2], vec![0, 2, 3]]));
    assert_eq!(cover(&[4.0, 1.0, 4.0, 1.0]), Ok(vec![vec![0, 1, 3], vec![1, 2, 3]]));
}

fn scopes(size: usize, generators: &[&[usize]]) -> Vec<(VarSet, bool)> {
    let class = GeneratingClass::new(size, generators.iter().map(|g| g.to_vec()).collect());
    let split = Split::of(&class, &[], &vec![1.0; size], &Runtime::detached(1)).unwrap();
    let mut found: Vec<_> =
        split.pieces.iter().map(|piece| (piece.block.scope(), piece.is_saturated())).collect();
    found.sort();
    found
}

#[test]
fn a_cycle_is_cut_from_what_hangs_on_it() {
    let found = scopes(6, &[&[0, 1], &[1, 2], &[2, 3], &[0, 3, 4], &[5]]);
    assert_eq!(found, [(vec![0, 1, 2, 3], false), (vec![0, 3, 4], true), (vec![5], true)]);
}

#[test]
fn a_complete_separator_outside_every_generator_is_not_cut() {
    let pairs: [&[usize]; 9] =
        [&[0, 1], &[0, 2], &[1, 2], &[0, 3], &[1, 3], &[2, 3], &[0, 4], &[1, 4], &[2, 4]];
    assert_eq!(scopes(5, &pairs), [(vec![0, 1, 2, 3, 4], false)]);
}
