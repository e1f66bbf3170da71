//! Iterative proportional fitting on a junction tree (Jiroušek and Přeučil 1995).
//!
//! A sweep walks down and up every edge, so the clique in hand always holds the current marginal.
//! Generators that share a large clique are grouped under smaller tables, which hang on it as
//! further nodes: the large table is then read once a group, and not once a generator.

use super::anderson::Anderson;
use crate::data::table::ratio;
use crate::data::{Projection, Shape, Table};
use crate::linalg::Vector;
use crate::network::CliqueTree;
use crate::{sets, Result, Runtime};

/// How near to the limit to stop, as a relative error in any margin.
const TOLERANCE: f64 = 1e-10;
const ROUNDING: f64 = 1e-13;
/// The error in a smaller share is measured against this, as EM leaves shares that fade to 0.
const TRACE: f64 = 1e-10;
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
    /// Where its cells begin among those of all targets.
    first: usize,
}

pub struct ProportionalFitting<'a> {
    tree: &'a CliqueTree,
    /// The cliques, and then the groups.
    nodes: Vec<Table>,
    edges: Vec<Edge>,
    targets: Vec<Target>,
    tour: Vec<Move>,
    pub sweeps: usize,
}

impl<'a> ProportionalFitting<'a> {
    /// Starts from the consistent `marginals`, toward the generators' `margins`.
    pub fn new(tree: &'a CliqueTree, marginals: Vec<Table>, margins: &[Table]) -> Result<Self> {
        let (edges, targets, tour) = (Vec::new(), Vec::new(), Vec::new());
        let mut fitting = Self { tree, nodes: marginals, edges, targets, tour, sweeps: 0 };
        let mut homed: Vec<Vec<&Table>> = vec![Vec::new(); tree.shapes.len()];
        margins.iter().for_each(|margin| homed[tree.home(&margin.shape.variables)].push(margin));
        for (place, margins) in homed.into_iter().enumerate() {
            if let Some(above) = tree.above[place] {
                fitting.join(above, place, &tree.separator(place))?;
            }
            fitting.assign(place, margins)?;
        }
        fitting.plan_tour();
        Ok(fitting)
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
        let first = self.targets.last().map_or(0, |last| last.first + last.shares.len());
        self.targets.push(Target { node, projection, shares, first });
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
        let mut previous = f64::INFINITY;
        while self.sweeps < most {
            let error = self.sweep(|_, _| (), runtime)?;
            if error <= ROUNDING.max(TOLERANCE * (1.0 - error / previous)) {
                return Ok(true);
            }
            previous = error;
        }
        Ok(false)
    }

    /// As [`Self::run`], but extrapolates the logarithms of the factors after each sweep. This can
    /// come within rounding of a boundary, so the cells that vanish must be 0 already.
    pub fn run_quickly(&mut self, most: usize, runtime: &Runtime) -> Result<bool> {
        let shares = self.targets.iter().flat_map(|target| target.shares.iter().copied());
        let shares = Vector::from_vec(shares.collect());
        let mut anderson = Anderson::new(shares.map(f64::sqrt));
        let mut step = Vector::zeros(shares.len());
        while self.sweeps < most {
            let record = |cell: usize, factor: f64| {
                step[cell] = if shares[cell] > TRACE && factor > 0.0 { factor.ln() } else { 0.0 }
            };
            let error = self.sweep(record, runtime)?;
            let leap = anderson.leap(&step);
            let is_near = |leap: &Vector| error.max(leap.amax()) <= TOLERANCE;
            if error <= ROUNDING || leap.as_ref().is_some_and(is_near) {
                return Ok(true);
            }
            let Some(leap) = leap else { continue };
            let before = self.nodes.clone();
            let gain = shares.dot(&leap) - self.shift(&leap, runtime)?.ln();
            if gain.is_nan() || gain < -ROUNDING {
                self.restore(before);
                anderson.forget();
            }
        }
        Ok(false)
    }

    /// Fits each margin in turn, and gives `record` each target cell's number and factor. Returns
    /// the largest relative error that it met.
    fn sweep(&mut self, mut record: impl FnMut(usize, f64), runtime: &Runtime) -> Result<f64> {
        let mut error: f64 = 0.0;
        let fit = |target: &Target, cells: &[f64], factors: &mut [f64]| {
            target.projection.add(cells, factors);
            for (i, (factor, &share)) in factors.iter_mut().zip(&target.shares).enumerate() {
                error = error.max((*factor - share).abs() / factor.max(share).max(TRACE));
                *factor = ratio(share, *factor);
                record(target.first + i, *factor);
            }
        };
        self.walk(fit, runtime)?;
        self.sweeps += 1;
        runtime.progress(|| format!("Sweep {}: margins off by {error:.1e}", self.sweeps))?;
        Ok(error)
    }

    /// Multiplies by the exponentials of `logs`, and then divides by the total, which it returns.
    fn shift(&mut self, logs: &Vector, runtime: &Runtime) -> Result<f64> {
        let given = |target: &Target, _: &[f64], factors: &mut [f64]| {
            factors
                .iter_mut()
                .zip(&logs.as_slice()[target.first..])
                .for_each(|(f, log)| *f = log.exp());
        };
        self.walk(given, runtime)?;
        let total = self.nodes[0].total();
        self.nodes[0].apply(|cell| cell / total);
        Ok(total)
    }

    fn restore(&mut self, nodes: Vec<Table>) {
        self.nodes = nodes;
        for Edge { lower, from_lower, margin, .. } in &mut self.edges {
            margin.fill(0.0);
            from_lower.add(&self.nodes[*lower].cells, margin);
        }
    }

    /// Tours the tree. At each target, `choose` sets the factors from its node's current cells.
    fn walk(
        &mut self,
        mut choose: impl FnMut(&Target, &[f64], &mut [f64]),
        runtime: &Runtime,
    ) -> Result<()> {
        let factors = &mut Vec::new();
        for step in &self.tour {
            factors.clear();
            let (node, projection) = match *step {
                Move::Scale(number) => {
                    let target = &self.targets[number];
                    factors.resize(target.shares.len(), 0.0);
                    choose(target, &self.nodes[target.node].cells, factors);
                    (target.node, &target.projection)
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
        Ok(())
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
