//! The density of each row, and the distribution of a response given the rest of the row.
//!
//! Rows that observe every clique that matters are looked up a chunk at a time. The others are
//! propagated one by one.

use super::output::row_chunks;
use super::posterior::{Posterior, Propagation, Site};
use super::scaled::Scaled;
use super::Network;
use crate::data::counts::locate;
use crate::data::{Cases, Codes, Factor};
use crate::runtime::pieces;
use crate::{limits, Result, Runtime};
use std::ops::Range;

const CHUNK_ROWS: usize = 4096;
/// This many probabilities, none smaller than this, can be multiplied without underflow. A row
/// with a smaller one, or with a missing value, gets NaN and is propagated.
const PLAIN_FACTORS: usize = 16;
const SMALLEST_FACTOR: f64 = 1e-18;

/// The log probability of what each row observes.
pub fn log_densities(
    network: &Network,
    cases: &Cases<Factor>,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let propagation = Propagation::new(&network.tree)?;
    let logarithms = |cells: &[f64]| cells.iter().map(|p| p.ln()).chain([f64::NAN]).collect();
    let tables: Vec<Vec<f64>> = network.conditionals.iter().map(|t| logarithms(&t.cells)).collect();
    let mut densities = limits::filled(0.0, cases.rows)?;
    let chunks = pieces(0..cases.rows, CHUNK_ROWS).zip(densities.chunks_mut(CHUNK_ROWS));
    runtime.map(chunks, 4.0 * cases.values(), |(rows, sums)| {
        let mut places = Vec::new();
        for (shape, table) in network.tree.shapes.iter().zip(&tables) {
            locate(&cases.columns, rows.clone(), shape, &mut places);
            sums.iter_mut().zip(&places).for_each(|(sum, &place)| *sum += table[place as usize]);
        }
        let (mut sites, mut posterior) = (Vec::new(), propagation.posterior());
        for (row, sum) in rows.zip(sums).filter(|(_, sum)| sum.is_nan()) {
            runtime.check()?;
            propagation.sites(|v| cases.columns[v].level(row), &mut sites);
            *sum = posterior.collect(&sites, &network.conditionals).ln();
        }
        Ok(())
    })?;
    Ok(densities)
}

/// Fills `matrix`, which has a column for each level of `response`, with their probabilities given
/// the rest of each row. A row whose evidence has probability zero gets `unknown`.
pub fn response_probabilities(
    network: &Network,
    cases: &Cases<Factor>,
    response: usize,
    unknown: f64,
    matrix: &mut [f64],
    runtime: &Runtime,
) -> Result<()> {
    let levels = network.tree.levels[response];
    let first_level = limits::filled(1_u8, cases.rows)?;
    let mut columns = cases.columns.clone();
    columns[response] = Factor { codes: Codes::Narrow(&first_level), levels };
    let predictor = Predictor::new(network, columns, response)?;
    let chunks = row_chunks(matrix.chunks_mut(cases.rows.max(1)), CHUNK_ROWS);
    let tasks = pieces(0..cases.rows, CHUNK_ROWS).zip(chunks);
    runtime.map(tasks, 4.0 * cases.values(), |(rows, mut out)| {
        predictor.chunk(rows, unknown, &mut out, runtime)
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
    /// The other cliques that have a zero, and so can make a row impossible.
    guards: Vec<usize>,
}

impl<'a> Predictor<'a> {
    fn new(network: &'a Network, columns: Vec<Factor<'a>>, response: usize) -> Result<Self> {
        let holders = network.holders(response);
        let guards = (0..network.conditionals.len())
            .filter(|place| holders.binary_search(place).is_err())
            .filter(|&place| network.conditionals[place].cells.contains(&0.0))
            .collect();
        let propagation = Propagation::new(&network.tree)?;
        Ok(Self { network, propagation, columns, response, holders, guards })
    }

    fn chunk(
        &self,
        rows: Range<usize>,
        unknown: f64,
        out: &mut [&mut [f64]],
        runtime: &Runtime,
    ) -> Result<()> {
        let (length, levels) = (rows.len(), out.len());
        let mut products = limits::filled(Scaled::ONE, length * levels)?;
        let (mut places, mut unsettled) = (Vec::new(), vec![false; length]);
        for table in self.guards.iter().map(|&place| &self.network.conditionals[place]) {
            locate(&self.columns, rows.clone(), &table.shape, &mut places);
            for (unsettled, &place) in unsettled.iter_mut().zip(&places) {
                *unsettled |= table.cells.get(place as usize).is_none_or(|&p| p == 0.0);
            }
        }
        for (number, group) in self.holders.chunks(PLAIN_FACTORS).enumerate() {
            let mut plain = vec![1.0; length * levels];
            for table in group.iter().map(|&place| &self.network.conditionals[place]) {
                locate(&self.columns, rows.clone(), &table.shape, &mut places);
                let stride = table.shape.stride_of(self.response);
                for (level, column) in plain.chunks_exact_mut(length).enumerate() {
                    let cells = &table.cells[level * stride..];
                    for (product, &place) in column.iter_mut().zip(&places) {
                        let factor = cells.get(place as usize).copied().unwrap_or(f64::NAN);
                        *product *= if factor > 0.0 && factor < SMALLEST_FACTOR {
                            f64::NAN
                        } else {
                            factor
                        };
                    }
                }
            }
            for (level, column) in plain.chunks_exact(length).enumerate() {
                for (i, &product) in column.iter().enumerate() {
                    unsettled[i] |= product.is_nan();
                    match number {
                        0 => products[i * levels + level] = Scaled::new(product),
                        _ => products[i * levels + level] *= Scaled::new(product),
                    }
                }
            }
        }
        let (mut sites, mut posterior) = (Vec::new(), self.propagation.posterior());
        for (i, own) in products.chunks_exact_mut(levels).enumerate() {
            if unsettled[i] {
                runtime.check()?;
                self.propagate(rows.start + i, &mut sites, &mut posterior, own);
            }
            let mut sum = Scaled::ZERO;
            own.iter().for_each(|&product| sum += product);
            for (column, product) in out.iter_mut().zip(own) {
                column[i] = if sum.is_zero() { unknown } else { product.share_of(sum) };
            }
        }
        Ok(())
    }

    fn propagate(
        &self,
        row: usize,
        sites: &mut Vec<Site>,
        posterior: &mut Posterior,
        weights: &mut [Scaled],
    ) {
        let level = |v: usize| self.columns[v].level(row).filter(|_| v != self.response);
        self.propagation.sites(level, sites);
        weights.fill(Scaled::ZERO);
        if posterior.collect(sites, &self.network.conditionals).is_zero() {
            return;
        }
        let home = self.holders[0];
        posterior.distribute(&sites[..=home]);
        let axis = self.propagation.axes(home).iter().find(|axis| axis.variable == self.response);
        for (cell, share) in posterior.shares(home) {
            weights[axis.map_or(0, |axis| axis.level(cell as u32)) as usize] += Scaled::new(share);
        }
    }
}
