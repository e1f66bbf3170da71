//! The best model of a handful of variables, by trying every graph.

use super::graph::ChordalGraph;
use super::scores::Scores;
use super::{Pair, Penalty, Settings};
use crate::sets::VarSet;
use crate::Result;

/// 2^21 graphs take a fraction of a second.
const MOST_VARIABLES: usize = 7;

/// `None` if there are too many variables, or no criterion to minimize.
pub fn best_graph(
    start: &ChordalGraph,
    scores: &mut Scores,
    settings: &Settings,
) -> Result<Option<ChordalGraph>> {
    let (size, Penalty::PerParameter(price)) = (start.size, &settings.penalty) else {
        return Ok(None);
    };
    if size > MOST_VARIABLES {
        return Ok(None);
    }
    let members = |mask: usize| (0..size).filter(|v| mask >> v & 1 == 1).collect::<VarSet>();
    let is_forbidden =
        |a: usize, b: usize| settings.fixed.contains(&(a, b)) && !start.joins((a, b));
    let is_allowed = |set: &VarSet| {
        set.len() <= settings.largest
            && !set.iter().any(|&a| set.iter().any(|&b| is_forbidden(a, b)))
    };
    let sets: Vec<VarSet> = (0..1 << size).map(members).filter(is_allowed).collect();
    let mut costs = vec![f64::NAN; 1 << size];
    for (set, log_likelihood) in sets.iter().zip(scores.log_likelihoods(&sets)?) {
        costs[mask_of(set) as usize] = price * scores.margins.dimension(set) - 2.0 * log_likelihood;
    }
    let pairs = (0..size).flat_map(|b| (0..b).map(move |a| (a, b)));
    let free: Vec<Pair> = pairs.filter(|pair| !settings.fixed.contains(pair)).collect();
    let mut neighbours = [0; MOST_VARIABLES + 1];
    (0..=size).for_each(|v| neighbours[v] = mask_of(start.neighbours(v)));
    let margin = 1e-11 * scores.margins.total;
    let (mut best, mut least) =
        (neighbours, cost(&neighbours[..=size], &costs).unwrap_or(f64::INFINITY));
    // In the order of a Gray code, each graph differs from the last by one edge.
    for step in 1..1_u32 << free.len() {
        let (a, b) = free[step.trailing_zeros() as usize];
        neighbours[a] ^= 1 << b;
        neighbours[b] ^= 1 << a;
        if let Some(cost) = cost(&neighbours[..=size], &costs).filter(|&cost| cost < least - margin)
        {
            (best, least) = (neighbours, cost);
        }
    }
    let mut graph = start.clone();
    let differs = |&(a, b): &Pair| start.joins((a, b)) != (best[a] >> b & 1 == 1);
    free.into_iter().filter(differs).for_each(|pair| graph.toggle(pair));
    Ok(Some(graph))
}

fn mask_of(set: &[usize]) -> u8 {
    set.iter().map(|v| 1 << v).sum()
}

/// The criterion of a graph, if it is chordal. Variables whose neighbours are complete are taken
/// away in turn, and the extra vertex is left to the last.
fn cost(neighbours: &[u8], costs: &[f64]) -> Option<f64> {
    let bits = |mask: u8| {
        std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
            .take_while(|&rest| rest != 0)
            .map(|rest| rest.trailing_zeros() as usize)
    };
    let variables = (costs.len() - 1) as u8;
    let (mut left, mut total) = (u8::MAX, 0.0);
    while left & variables != 0 {
        let is_simplicial = |&v: &usize| {
            let near = neighbours[v] & left;
            bits(near).all(|w| near & !neighbours[w] == 1 << w)
        };
        let last = bits(left & variables).find(is_simplicial)?;
        let given = usize::from(neighbours[last] & left & variables);
        total += costs[given | 1 << last] - costs[given];
        left ^= 1 << last;
    }
    Some(total).filter(|total| !total.is_nan())
}
