use crate::naive::*;
use closedform_core::structure::layout::boxes::Page;
use closedform_core::structure::layout::{excerpt, layers, mosaic, stress, Point};
use closedform_core::structure::{all_pairs, Pair};
use rand::Rng;

#[test]
fn tiles_have_areas_in_proportion_and_do_not_overlap() {
    trials(20, |random, _| {
        let table = random_table(&random_levels(random.random_range(1..5), random), 0.0, random);
        let tiles = mosaic::tiles(&table.shape.levels, &table.cells);
        let densities: Vec<f64> =
            tiles.iter().zip(&table.cells).map(|(tile, n)| n / (tile[0].1 * tile[1].1)).collect();
        assert_near(&densities, &vec![densities[0]; tiles.len()], 1e-10);
        let ends_before = |a: usize, b: usize| {
            (0..2).any(|axis| tiles[a][axis].0 + tiles[a][axis].1 <= tiles[b][axis].0)
        };
        assert!(all_pairs(tiles.len()).all(|(a, b)| ends_before(a, b) || ends_before(b, a)));
    });
}

#[test]
fn boxes_stay_on_the_page_and_apart_with_neighbours_nearer_than_others() {
    trials(10, |random, runtime| {
        let graph = random_decomposable(14, random).graph().unwrap();
        let (edges, points) =
            (graph.edges().collect::<Vec<Pair>>(), stress::stress_layout(&graph, runtime).unwrap());
        let length = |pairs: &[Pair]| {
            pairs.iter().map(|&(a, b)| (points[a] - points[b]).norm()).sum::<f64>()
                / pairs.len() as f64
        };
        assert!(length(&edges) < 0.7 * length(&all_pairs(14).collect::<Vec<Pair>>()));
        let (extent, size) = (Point::new(6.0, 4.0), Point::new(1.0, 0.4));
        let page = Page { extent, sizes: &[size; 14], edges: &edges, layered: false };
        let (centres, scale) = page.arrange(&points, runtime).unwrap();
        assert!(centres.iter().all(|at| at.inf(&(extent - at)) >= size * (scale / 2.0 - 1e-9)));
        assert!(all_pairs(14)
            .all(|(a, b)| ((centres[a] - centres[b]).abs() - size * scale).max() > 0.0));
        let layered = layers::layered_layout(14, &edges);
        assert!(edges.iter().all(|&(a, b)| layered[a].y < layered[b].y));
        assert_eq!(excerpt::excerpt(&graph, &[], 99), Vec::from_iter(0..14));
        let shown = excerpt::excerpt(&graph, &[3], 1 + graph.neighbours(3).len());
        assert!(
            shown.iter().all(|&v| v == 3 || graph.joins(3, v))
                && shown.len() > graph.neighbours(3).len()
        );
    });
}
