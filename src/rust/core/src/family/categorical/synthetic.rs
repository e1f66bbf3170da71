//! Whole data sets drawn from a distribution on a junction tree. They grow a block at a time, as
//! distinct rows with counts, so the cost follows the lesser of the cases and the cells.

use crate::data::counts::locate;
use crate::data::{Cases, Codes, Factor, Projection, Shape, Table};
use crate::infer::association::random_table::RandomTable;
use crate::network::Axis;
use crate::random::Stream;
use crate::{Block, Result};
use rand::Rng;
use rand_distr::Binomial;

/// How a block's outcomes are shared among the cases in a cell of its parents.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// The tables are counts, and every data set has them as its margins.
    Shuffled,
    /// The tables are proportional to probabilities.
    Multinomial,
}

pub struct Synthesizer {
    start: Synthetic,
    steps: Vec<Step>,
    sharing: Sharing,
}

struct Step {
    own: Vec<Axis>,
    parents: Shape,
    /// For each cell of the parents, the outcomes that are possible and their entries.
    strata: Vec<(Vec<u32>, Vec<f64>)>,
}

/// Rows of codes with their counts, and the group from which each came.
#[derive(Clone)]
pub struct Synthetic {
    pub columns: Vec<Vec<i32>>,
    pub weights: Vec<f64>,
    pub groups: Vec<usize>,
}

impl Synthetic {
    /// Rows of `size` variables, from each one's group, cell of `given` and whole number of cases.
    pub fn new(size: usize, given: &Shape, rows: impl Iterator<Item = (usize, u32, f64)>) -> Self {
        let mut data =
            Self { columns: vec![Vec::new(); size], weights: Vec::new(), groups: Vec::new() };
        let axes = Axis::all(given);
        for (row, (group, cell, count)) in rows.enumerate() {
            data.columns.iter_mut().for_each(|column| column.push(1));
            data.weights.push(count);
            data.groups.push(group);
            data.assign(row, &axes, cell, count);
        }
        data
    }

    fn factors(&self, levels: &[usize]) -> Vec<Factor<'_>> {
        let columns = self.columns.iter().zip(levels);
        columns.map(|(codes, &levels)| Factor { codes: Codes::Wide(codes), levels }).collect()
    }

    pub fn cases(&self, levels: &[usize]) -> Result<Cases<'_, Factor<'_>>> {
        Cases::new(self.factors(levels), Some(&self.weights))
    }

    /// Gives `count` of a row's cases an outcome. All but the first such share become new rows.
    fn assign(&mut self, row: usize, axes: &[Axis], outcome: u32, count: f64) {
        let mut target = row;
        if count < self.weights[row] {
            target = self.weights.len();
            self.weights[row] -= count;
            self.weights.push(count);
            self.groups.push(self.groups[row]);
            self.columns.iter_mut().for_each(|column| column.push(column[row]));
        }
        axes.iter().for_each(|a| self.columns[a.variable][target] = a.level(outcome) as i32 + 1);
    }
}

impl Synthesizer {
    /// `blocks` are the rest of the variables, after those that `start` has. Each has a table over
    /// its scope.
    pub fn new(start: Synthetic, blocks: &[Block], tables: &[Table], sharing: Sharing) -> Self {
        let step = |(block, Table { shape, cells }): (&Block, &Table)| {
            let (own, parents) = (shape.restrict(&block.variables), shape.restrict(&block.parents));
            let (outcomes, givens) =
                (Projection::new(shape, &own), Projection::new(shape, &parents));
            let mut strata = vec![(Vec::new(), Vec::new()); parents.cells()];
            let entries = outcomes.places().zip(givens.places()).zip(cells);
            for ((outcome, given), &entry) in entries.filter(|(_, &entry)| entry > 0.0) {
                strata[given].0.push(outcome as u32);
                strata[given].1.push(entry);
            }
            Step { own: Axis::all(&own), parents, strata }
        };
        Self { start, steps: blocks.iter().zip(tables).map(step).collect(), sharing }
    }

    pub fn draw(&self, levels: &[usize], stream: &mut Stream) -> Synthetic {
        let mut data = self.start.clone();
        let (mut table, mut places, mut totals) = (RandomTable::default(), Vec::new(), Vec::new());
        for Step { own, parents, strata } in &self.steps {
            locate(&data.factors(levels), 0..data.weights.len(), parents, &mut places);
            let mut order: Vec<usize> = (0..places.len()).collect();
            if self.sharing == Sharing::Shuffled {
                order.sort_by_key(|&row| places[row]);
            }
            for rows in order.chunk_by(|&a, &b| places[a] == places[b]) {
                let (outcomes, entries) = &strata[places[rows[0]] as usize];
                totals.clear();
                totals.extend(rows.iter().map(|&row| data.weights[row]));
                let assign =
                    |i: usize, j: usize, count| data.assign(rows[i], own, outcomes[j], count);
                match self.sharing {
                    Sharing::Shuffled => table.draw((&totals, entries), stream, assign),
                    Sharing::Multinomial => multinomials(&totals, entries, stream, assign),
                }
            }
        }
        data
    }
}

/// Gives `visit` the row, outcome and count of each occupied cell, by conditional binomials.
fn multinomials(
    totals: &[f64],
    entries: &[f64],
    stream: &mut Stream,
    mut visit: impl FnMut(usize, usize, f64),
) {
    let mass: f64 = entries.iter().sum();
    for (row, &total) in totals.iter().enumerate() {
        let (mut left, mut mass) = (total as u64, mass);
        for (outcome, &entry) in entries.iter().enumerate() {
            let share = if outcome + 1 == entries.len() { 1.0 } else { (entry / mass).min(1.0) };
            let count = match left {
                0 => break,
                1..=8 => (0..left).map(|_| u64::from(stream.random::<f64>() < share)).sum(),
                _ => Binomial::new(left, share).map_or(0, |binomial| stream.sample(binomial)),
            };
            if count > 0 {
                visit(row, outcome, count as f64);
            }
            (left, mass) = (left - count, (mass - entry).max(f64::MIN_POSITIVE));
        }
    }
}
