//! Places an order in layers, with few crossings (Sugiyama, Tagawa and Toda 1981).

use super::Point;
use crate::structure::Pair;

const SWEEPS: usize = 8;

/// Each of `edges` goes from an earlier vertex to a later one, which is put higher.
pub fn layered_layout(size: usize, edges: &[Pair]) -> Vec<Point> {
    let (mut below, mut above) = (vec![Vec::new(); size], vec![Vec::new(); size]);
    for &(lower, upper) in edges {
        below[upper].push(lower);
        above[lower].push(upper);
    }
    let mut heights = vec![0; size];
    let mut layers: Vec<Vec<usize>> = Vec::new();
    for vertex in 0..size {
        heights[vertex] = below[vertex].iter().map(|&v| heights[v] + 1).max().unwrap_or(0);
        layers.resize(layers.len().max(heights[vertex] + 1), Vec::new());
        layers[heights[vertex]].push(vertex);
    }
    let mut across = vec![0.0; size];
    layers.iter().for_each(|layer| spread(layer, &mut across));
    for _ in 0..SWEEPS {
        layers.iter_mut().rev().for_each(|layer| reorder(layer, &above, &mut across));
        layers.iter_mut().for_each(|layer| reorder(layer, &below, &mut across));
    }
    across.iter().zip(heights).map(|(&x, height)| Point::new(x, height as f64)).collect()
}

/// Sorts a layer by the mean place of each vertex's `neighbours`.
fn reorder(layer: &mut [usize], neighbours: &[Vec<usize>], across: &mut [f64]) {
    let centre = |v: usize| match neighbours[v].len() {
        0 => across[v],
        count => neighbours[v].iter().map(|&u| across[u]).sum::<f64>() / count as f64,
    };
    layer.sort_by(|&a, &b| centre(a).total_cmp(&centre(b)));
    spread(layer, across);
}

fn spread(layer: &[usize], across: &mut [f64]) {
    let middle = (layer.len() as f64 - 1.0) / 2.0;
    layer.iter().enumerate().for_each(|(place, &v)| across[v] = place as f64 - middle);
}
