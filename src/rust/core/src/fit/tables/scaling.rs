//! Iterative proportional fitting on a junction tree (Jiroušek and Přeučil 1995).
//!
//! A sweep walks down and up every edge, so the clique in hand always holds the current marginal.
//! Generators that share a large clique are grouped under smaller tables, which hang on it as
//! further nodes: the large table is then read once a group, and not once a generator.

use crate::data::table::ratio;
use crate::data::{Projection, Shape, Table};
use crate::infer::tables::CliqueTree;
use crate::{sets, Result, Runtime};

/// How near to the limit to stop, as a relative error in any margin.
const TOLERANCE: f64 = 1e-10;
const ROUNDING: f64 = 1e-13;
/// Tables smaller than this are not worth grouping under.
const LEAST_GROUPED: usize = 128;

enum Move {
    Down(usize),
    Up(usize),
    Scale(usize),
}

struct Edge {
    upper: usize,
    lower: usize,
    from_upper: Projection,
    from_lower: Projection,
    /// The lower table's margin over the separator.
    margin: Vec<f64>,
}

struct Target {
    node: usize,
    projection: Projection,
    shares: Vec<f64>,
}

pub struct Scaling<'a> {
    tree: &'a CliqueTree,
    /// The cliques, and then the groups.
    nodes: Vec<Table>,
    edges: Vec<Edge>,
    targets: Vec<Target>,
    tour: Vec<Move>,
    pub sweeps: usize,
}

impl<'a> Scaling<'a> {
    /// Starts from the consistent `marginals`, toward the generators' `margins`.
    pub fn new(tree: &'a CliqueTree, marginals: Vec<Table>, margins: &[Table]) -> Result<Self> {
        let (edges, targets, tour) = (Vec::new(), Vec::new(), Vec::new());
        let mut scaling = Self { tree, nodes: marginals, edges, targets, tour, sweeps: 0 };
        let mut homed: Vec<Vec<&Table>> = vec![Vec::new(); tree.shapes.len()];
        margins.iter().for_each(|margin| homed[tree.home(&margin.shape.variables)].push(margin));
        for (place, margins) in homed.into_iter().enumerate() {
            if let Some(above) = tree.above[place] {
                scaling.join(above, place, &tree.separator(place))?;
            }
            scaling.assign(place, margins)?;
        }
        scaling.plan_tour();
        Ok(scaling)
    }

    fn join(&mut self, upper: usize, lower: usize, separator: &Shape) -> Result<()> {
        self.edges.push(Edge {
            upper,
            lower,
            from_upper: Projection::new(&self.nodes[upper].shape, separator),
            from_lower: Projection::new(&self.nodes[lower].shape, separator),
            margin: self.nodes[lower].sum_onto(&separator.variables)?.cells,
        });
        Ok(())
    }

    fn assign(&mut self, node: usize, mut margins: Vec<&Table>) -> Result<()> {
        let shape = self.nodes[node].shape.clone();
        while let Some(first) = margins.pop() {
            let variables = match shape.cells() < LEAST_GROUPED {
                true => first.shape.variables.clone(),
                false => group(&shape, first, &margins),
            };
            let is_inside = |margin: &&Table| sets::is_subset(&margin.shape.variables, &variables);
            let mut inside: Vec<&Table>;
            (inside, margins) = margins.into_iter().partition(is_inside);
            if inside.is_empty() || variables.len() == shape.variables.len() {
                inside.into_iter().chain([first]).for_each(|margin| self.aim(node, margin));
                continue;
            }
            inside.push(first);
            self.nodes.push(self.nodes[node].sum_onto(&variables)?);
            self.join(node, self.nodes.len() - 1, &shape.restrict(&variables))?;
            self.assign(self.nodes.len() - 1, inside)?;
        }
        Ok(())
    }

    fn aim(&mut self, node: usize, margin: &Table) {
        let projection = Projection::new(&self.nodes[node].shape, &margin.shape);
        let total = margin.total();
        let shares = margin.cells.iter().map(|count| count / total).collect();
        self.targets.push(Target { node, projection, shares });
    }

    fn plan_tour(&mut self) {
        let mut moves: Vec<Vec<Move>> = self.nodes.iter().map(|_| Vec::new()).collect();
        for (number, edge) in self.edges.iter().enumerate() {
            moves[edge.upper].extend([Move::Up(number), Move::Down(number)]);
        }
        for (number, target) in self.targets.iter().enumerate() {
            moves[target.node].push(Move::Scale(number));
        }
        let mut stack = std::mem::take(&mut moves[0]);
        while let Some(next) = stack.pop() {
            if let Move::Down(edge) = next {
                stack.append(&mut moves[self.edges[edge].lower]);
            }
            self.tour.push(next);
        }
    }

    /// Sweeps until convergence, which it reports, or until `sweeps` reaches `most`. With a rate
    /// of convergence ρ, the limit is about error / (1 − ρ) away.
    pub fn run(&mut self, most: usize, runtime: &Runtime) -> Result<bool> {
        let (mut previous, mut scratch) = (f64::INFINITY, Vec::new());
        while self.sweeps < most {
            let error = self.sweep(&mut scratch, runtime)?;
            self.sweeps += 1;
            if error <= ROUNDING.max(TOLERANCE * (1.0 - error / previous)) {
                return Ok(true);
            }
            previous = error;
            runtime.progress(|| format!("Sweep {}: margins off by {error:.1e}", self.sweeps))?;
        }
        Ok(false)
    }

    /// Returns the largest relative error that it met in a margin.
    fn sweep(&mut self, factors: &mut Vec<f64>, runtime: &Runtime) -> Result<f64> {
        let mut error: f64 = 0.0;
        for step in &self.tour {
            factors.clear();
            let (node, projection) = match *step {
                Move::Scale(number) => {
                    let Target { node, projection, shares } = &self.targets[number];
                    factors.resize(shares.len(), 0.0);
                    projection.add(&self.nodes[*node].cells, factors);
                    for (factor, &share) in factors.iter_mut().zip(shares) {
                        error = error.max(ratio((*factor - share).abs(), factor.max(share)));
                        *factor = ratio(share, *factor);
                    }
                    (*node, projection)
                }
                Move::Down(number) | Move::Up(number) => {
                    let Edge { upper, lower, from_upper, from_lower, margin } =
                        &mut self.edges[number];
                    let mut ends = [(*upper, &*from_upper), (*lower, &*from_lower)];
                    if matches!(step, Move::Up(_)) {
                        ends.reverse();
                    }
                    factors.resize(margin.len(), 0.0);
                    ends[0].1.add(&self.nodes[ends[0].0].cells, factors);
                    for (factor, old) in factors.iter_mut().zip(margin) {
                        *factor = ratio(*factor, std::mem::replace(old, *factor));
                    }
                    ends[1]
                }
            };
            projection.combine(&mut self.nodes[node].cells, factors, |cell, factor| cell * factor);
            if self.nodes[node].cells.len() > 1 << 14 {
                runtime.check()?;
            }
        }
        Ok(error)
    }

    /// The current conditional table of each clique.
    pub fn conditionals(&self) -> Result<Vec<Table>> {
        self.tree.conditionals(&self.nodes)
    }

    /// The cells that one sweep visits.
    pub fn work(&self) -> usize {
        let edges = self.edges.iter().flat_map(|edge| [edge.upper, edge.lower]);
        let visits = edges.chain(self.targets.iter().map(|target| target.node));
        visits.map(|node| 2 * self.nodes[node].cells.len() + 20).sum()
    }
}

/// The variables of `first`, and of as many `others` as fit in a small part of `shape`.
fn group(shape: &Shape, first: &Table, others: &[&Table]) -> Vec<usize> {
    let room = (shape.cells() as f64).powf(0.7).min(shape.cells() as f64 / 4.0);
    let mut variables = first.shape.variables.clone();
    for other in others.iter().rev() {
        let larger = sets::union(&variables, &other.shape.variables);
        if shape.restrict(&larger).cells() as f64 <= room {
            variables = larger;
        }
    }
    variables
}
