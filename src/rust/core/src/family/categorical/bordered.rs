//! The E-step of the saturated model, on a table with one more level on each axis for "missing".
//!
//! Every row is one cell of that table, whose probability is a margin of the plain one. All the
//! margins take one pass an axis, however many rows and patterns there are.

use super::Categorical;
use crate::data::table::ratio;
use crate::data::{Cases, Factor, Shape, Table};
use crate::fit::Family;
use crate::runtime::chunks;
use crate::{Result, Runtime};

const CHUNK_ROWS: usize = 1 << 14;

pub struct Bordered {
    counts: Table,
    /// Where each cell of the plain table lies.
    places: Vec<usize>,
}

impl Bordered {
    /// A rough count of the operations of one step.
    pub fn work(levels: &[usize]) -> f64 {
        levels.iter().map(|&count| count as f64 + 1.0).product::<f64>() * levels.len() as f64
    }

    pub fn new(cases: &Cases<Factor>, runtime: &Runtime) -> Result<Self> {
        let levels: Vec<usize> = cases.columns.iter().map(|column| column.levels + 1).collect();
        let mut counts = Table::filled(Shape::alone(&levels), 0.0)?;
        let strides = counts.shape.strides();
        for rows in chunks(0..cases.rows, CHUNK_ROWS) {
            runtime.check()?;
            for row in rows {
                let levels = cases.columns.iter().map(|own| own.level(row).unwrap_or(own.levels));
                let cell: usize = levels.zip(&strides).map(|(level, stride)| level * stride).sum();
                counts.cells[cell] += cases.weight(row);
            }
        }
        // The last cell has the rows that observe nothing.
        *counts.cells.last_mut().expect("a table has a cell") = 0.0;
        let mut places = vec![0];
        for (&levels, stride) in levels.iter().zip(strides) {
            let shifted = |level: usize| places.iter().map(move |place| place + level * stride);
            places = (0..levels - 1).flat_map(shifted).collect();
        }
        Ok(Self { counts, places })
    }

    /// The expected counts, and the observed-data log-likelihood.
    pub fn expect(&self, probabilities: &Table) -> Result<(Table, f64)> {
        let mut table = Table::filled(self.counts.shape.clone(), 0.0)?;
        self.places.iter().zip(&probabilities.cells).for_each(|(&at, &p)| table.cells[at] = p);
        along_axes(&mut table, |own, border| *border += *own);
        let log_likelihood = Categorical::log_likelihood(&table, &self.counts);
        table.merge(&self.counts, |p, count| ratio(count, p));
        along_axes(&mut table, |own, border| *own += *border);
        let cells =
            self.places.iter().zip(&probabilities.cells).map(|(&at, p)| p * table.cells[at]);
        Ok((Table::new(probabilities.shape.clone(), cells.collect())?, log_likelihood))
    }
}

/// Axis by axis, gives `change` each cell with its cell on the border.
fn along_axes(table: &mut Table, change: impl Fn(&mut f64, &mut f64)) {
    for (&levels, stride) in table.shape.levels.iter().zip(table.shape.strides()) {
        for slab in table.cells.chunks_exact_mut(levels * stride) {
            let (plain, border) = slab.split_at_mut((levels - 1) * stride);
            for run in plain.chunks_exact_mut(stride) {
                run.iter_mut().zip(&mut *border).for_each(|(own, border)| change(own, border));
            }
        }
    }
}
