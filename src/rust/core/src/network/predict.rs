//! The distribution of a response given the rest of each row.
//!
//! Rows that observe every clique that matters are looked up a chunk at a time. The others are
//! propagated one by one.

use super::{Beliefs, Network, Propagation, Site};
use crate::data::counts::locate;
use crate::data::{Cases, Codes, Factor, Table};
use crate::runtime::{chunks, row_chunks};
use crate::{memory, vectorized, Result, Runtime};
use std::ops::Range;

/// The probabilities of a chunk of rows stay in cache.
const CHUNK_VALUES: usize = 1 << 14;
/// This many probabilities, none smaller than this, can be multiplied without underflow. A row
/// with a smaller one, or with a missing value, gets NaN and is propagated.
const PLAIN_FACTORS: usize = 16;
const SMALLEST_FACTOR: f64 = 1e-18;

/// Fills `matrix`, which has a column for each level of `response`, with their probabilities. A
/// row whose evidence has probability zero gets `unknown`.
pub fn response_probabilities(
    network: &Network,
    cases: &Cases<Factor>,
    response: usize,
    (matrix, unknown): (&mut [f64], f64),
    runtime: &Runtime,
) -> Result<()> {
    predict(network, cases, response, matrix, runtime, |weights, totals, out| {
        for (column, weights) in out.iter_mut().zip(weights.chunks_exact(totals.len())) {
            for (share, (weight, &total)) in column.iter_mut().zip(weights.iter().zip(totals)) {
                *share = if total > 0.0 { weight / total } else { unknown };
            }
        }
    })
}

/// Fills `codes` with the likeliest level of `response`, counted from 1, and the first of any that
/// tie. A row whose evidence has probability zero gets `unknown`.
pub fn likeliest_levels(
    network: &Network,
    cases: &Cases<Factor>,
    response: usize,
    (codes, unknown): (&mut [i32], i32),
    runtime: &Runtime,
) -> Result<()> {
    predict(network, cases, response, codes, runtime, |weights, _, out| {
        out[0].fill(unknown);
        choose_heaviest(weights, out[0]);
    })
}

vectorized! {
    fn choose_heaviest(weights: &[f64], codes: &mut [i32]) {
        let mut heaviest = vec![0.0; codes.len()];
        for (level, weights) in (1..).zip(weights.chunks_exact(codes.len())) {
            for ((code, most), &weight) in codes.iter_mut().zip(&mut heaviest).zip(weights) {
                (*code, *most) = if weight > *most { (level, weight) } else { (*code, *most) };
            }
        }
    }
}

/// For each chunk of rows, gives `write` a column of weights for each level, their totals, and the
/// chunk's part of each column of `result`.
fn predict<T: Send>(
    network: &Network,
    cases: &Cases<Factor>,
    response: usize,
    result: &mut [T],
    runtime: &Runtime,
    write: impl Fn(&[f64], &[f64], &mut [&mut [T]]) + Sync,
) -> Result<()> {
    let levels = network.tree.levels[response];
    let first_level = memory::filled(1_u8, cases.rows)?;
    let mut columns = cases.columns.clone();
    columns[response] = Factor { codes: Codes::Narrow(&first_level), levels };
    let predictor = Predictor::new(network, columns, response)?;
    let size = (CHUNK_VALUES / levels).max(64);
    let parts = row_chunks(result.chunks_mut(cases.rows.max(1)), size);
    let tasks = chunks(0..cases.rows, size).zip(parts);
    runtime.map(tasks, 4.0 * cases.values(), |(rows, mut out)| {
        let (weights, totals) = predictor.weigh(rows, runtime)?;
        write(&weights, &totals, &mut out);
        Ok(())
    })?;
    Ok(())
}

struct Predictor<'a> {
    network: &'a Network,
    propagation: Propagation,
    /// The data, with the response at its first level.
    columns: Vec<Factor<'a>>,
    response: usize,
    holders: Vec<usize>,
    /// The holders' tables, with NaN for what is too small to be multiplied plainly.
    factors: Vec<Table>,
    /// The other cliques that have a zero, and so can make a row impossible.
    guards: Vec<&'a Table>,
}

impl<'a> Predictor<'a> {
    fn new(network: &'a Network, columns: Vec<Factor<'a>>, response: usize) -> Result<Self> {
        let holders = network.holders(response);
        let factor = |&place: &usize| {
            let mut table = network.conditionals[place].clone();
            table.apply(|p| if p > 0.0 && p < SMALLEST_FACTOR { f64::NAN } else { p });
            table
        };
        let factors = holders.iter().map(factor).collect();
        let guards = (network.conditionals.iter().enumerate())
            .filter(|(place, table)| {
                holders.binary_search(place).is_err() && table.cells.contains(&0.0)
            })
            .map(|(_, table)| table)
            .collect();
        let propagation = Propagation::new(&network.tree)?;
        Ok(Self { network, propagation, columns, response, holders, factors, guards })
    }

    /// A column for each level, in proportion to its probability in each row, and the rows' totals.
    fn weigh(&self, rows: Range<usize>, runtime: &Runtime) -> Result<(Vec<f64>, Vec<f64>)> {
        let (length, mut places) = (rows.len(), Vec::new());
        let mut weights = match self.factors.len() <= PLAIN_FACTORS {
            true => self.product(&self.factors, rows.clone(), &mut places)?,
            false => self.long_product(rows.clone(), &mut places)?,
        };
        let mut totals = vec![0.0; length];
        for column in weights.chunks_exact(length) {
            totals.iter_mut().zip(column).for_each(|(total, weight)| *total += weight);
        }
        for table in &self.guards {
            locate(&self.columns, rows.clone(), &table.shape, &mut places);
            for (total, &place) in totals.iter_mut().zip(&places) {
                if table.cells.get(place as usize).is_none_or(|&p| p == 0.0) {
                    *total = f64::NAN;
                }
            }
        }
        let (mut sites, mut beliefs) = (Vec::new(), Beliefs::new(&self.propagation));
        for (i, total) in totals.iter_mut().enumerate().filter(|(_, total)| total.is_nan()) {
            runtime.check()?;
            weights[i..].iter_mut().step_by(length).for_each(|weight| *weight = 0.0);
            *total = 0.0;
            self.propagate(rows.start + i, &mut sites, &mut beliefs, |level, share| {
                weights[level * length + i] += share;
                *total += share;
            });
        }
        Ok((weights, totals))
    }

    fn product(
        &self,
        tables: &[Table],
        rows: Range<usize>,
        places: &mut Vec<u32>,
    ) -> Result<Vec<f64>> {
        let mut products = memory::filled(1.0, rows.len() * self.columns[self.response].levels)?;
        for table in tables {
            locate(&self.columns, rows.clone(), &table.shape, places);
            let stride = table.shape.stride_of(self.response);
            for (level, column) in products.chunks_exact_mut(rows.len()).enumerate() {
                let cells = &table.cells[level * stride..];
                for (product, &place) in column.iter_mut().zip(&*places) {
                    *product *= cells.get(place as usize).copied().unwrap_or(f64::NAN);
                }
            }
        }
        Ok(products)
    }

    /// The product of many factors, by logarithms, relative to the greatest in each row.
    fn long_product(&self, rows: Range<usize>, places: &mut Vec<u32>) -> Result<Vec<f64>> {
        let mut logs = memory::filled(0.0, rows.len() * self.columns[self.response].levels)?;
        for group in self.factors.chunks(PLAIN_FACTORS) {
            let products = self.product(group, rows.clone(), places)?;
            logs.iter_mut().zip(products).for_each(|(log, product)| *log += product.ln());
        }
        let mut greatest = vec![f64::MIN; rows.len()];
        for column in logs.chunks_exact(rows.len()) {
            greatest.iter_mut().zip(column).for_each(|(most, &log)| *most = most.max(log));
        }
        Ok(logs.iter().zip(greatest.iter().cycle()).map(|(log, most)| (log - most).exp()).collect())
    }

    /// Gives `add` shares of the response's levels, unless the row is impossible.
    fn propagate(
        &self,
        row: usize,
        sites: &mut Vec<Site>,
        beliefs: &mut Beliefs,
        mut add: impl FnMut(usize, f64),
    ) {
        let level = |v: usize| self.columns[v].level(row).filter(|_| v != self.response);
        self.propagation.sites(level, sites);
        if beliefs.collect(sites, &self.network.conditionals).is_zero() {
            return;
        }
        let home = self.holders[0];
        beliefs.distribute(&sites[..=home]);
        let axis = self.propagation.axes(home).iter().find(|axis| axis.variable == self.response);
        for (cell, share) in beliefs.shares(home) {
            add(axis.map_or(0, |axis| axis.level(cell as u32)) as usize, share);
        }
    }
}
