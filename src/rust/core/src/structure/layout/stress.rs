//! Places vertices so that their distances follow those in the graph, by stochastic gradient
//! descent on the stress (Zheng, Pawar and Goodman 2019).

use super::Point;
use crate::random::{Seed, Stream};
use crate::structure::{all_pairs, Graph};
use crate::{Result, Runtime};
use rand::seq::SliceRandom;
use rand::Rng;

const SWEEPS: i32 = 40;
/// Far pairs are wanted nearer than their distance, so that a long path curls up to fill a page.
const CURL: f64 = 0.8;

/// Two vertices and the distance wanted between them.
type Distance = (usize, usize, f64);

/// The best of a few descents, with an edge about 1 long and the longest axis level.
pub fn stress_layout(graph: &Graph, runtime: &Runtime) -> Result<Vec<Point>> {
    let mut pairs = wanted_distances(graph);
    let mut best: (f64, Vec<Point>) = (f64::INFINITY, Vec::new());
    for start in 0..(12_000 / pairs.len().max(1)).clamp(1, 8) {
        let points = descend(graph.size(), &mut pairs, Seed(1).stream(start), runtime)?;
        let misfit =
            |&(a, b, wanted): &Distance| ((points[a] - points[b]).norm() / wanted - 1.0).powi(2);
        let stress: f64 = pairs.iter().map(misfit).sum();
        if stress < best.0 {
            best = (stress, points);
        }
    }
    Ok(levelled(best.1))
}

fn wanted_distances(graph: &Graph) -> Vec<Distance> {
    let steps: Vec<Vec<Option<f64>>> = (0..graph.size()).map(|v| steps_from(graph, v)).collect();
    let diameter = steps.iter().flatten().flatten().fold(1.0, |most, &steps| steps.max(most));
    // Past this many steps, a distance says only that two vertices are far apart.
    let far = 1.5 * (graph.size() as f64).sqrt() + 1.0;
    let apart = (0.6 * diameter + 1.0).min(far);
    let pairs = all_pairs(graph.size());
    pairs.map(|(a, b)| (a, b, steps[a][b].unwrap_or(apart).min(far).powf(CURL))).collect()
}

fn steps_from(graph: &Graph, start: usize) -> Vec<Option<f64>> {
    let mut steps = vec![None; graph.size()];
    steps[start] = Some(0.0);
    let mut queue = std::collections::VecDeque::from([(start, 0.0)]);
    while let Some((from, count)) = queue.pop_front() {
        for &to in graph.neighbours(from) {
            if steps[to].is_none() {
                steps[to] = Some(count + 1.0);
                queue.push_back((to, count + 1.0));
            }
        }
    }
    steps
}

fn descend(
    size: usize,
    pairs: &mut [Distance],
    mut random: Stream,
    runtime: &Runtime,
) -> Result<Vec<Point>> {
    let mut points: Vec<Point> =
        (0..size).map(|_| Point::new(random.random(), random.random())).collect();
    let first = pairs.iter().fold(1.0, |most, pair| pair.2.powi(2).max(most));
    for sweep in 0..SWEEPS {
        runtime.check()?;
        let step = first * (0.01 / first).powf(f64::from(sweep) / f64::from(SWEEPS - 1));
        pairs.shuffle(&mut random);
        for &(a, b, wanted) in pairs.iter() {
            let between = points[a] - points[b];
            let excess = 1.0 - wanted / between.norm().max(1e-9);
            let shift = between * (step / (wanted * wanted)).min(1.0) * excess / 2.0;
            points[a] -= shift;
            points[b] += shift;
        }
    }
    Ok(points)
}

/// Turns the principal axis level, with the first vertex to the upper left.
fn levelled(points: Vec<Point>) -> Vec<Point> {
    let centre = points.iter().sum::<Point>() / points.len() as f64;
    let spread: nalgebra::Matrix2<f64> =
        points.iter().map(|p| (p - centre) * (p - centre).transpose()).sum();
    let turn = nalgebra::Rotation2::new(-0.5 * (2.0 * spread.m12).atan2(spread.m11 - spread.m22));
    let turned: Vec<Point> = points.iter().map(|p| turn * (p - centre)).collect();
    let flip = turned.first().map_or(Point::zeros(), |p| Point::new(-p.x.signum(), p.y.signum()));
    turned.iter().map(|p| p.component_mul(&flip)).collect()
}
