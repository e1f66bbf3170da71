//! How far a two-way table is from independence.

use super::strata::Stratum;
use crate::infer::calibration::cell_excess;

/// The likelihood ratio statistic G² and Pearson's X².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Discrepancy {
    pub deviance: f64,
    pub pearson: f64,
}

impl From<Discrepancy> for f64 {
    fn from(sums: Discrepancy) -> Self {
        sums.deviance
    }
}

impl Discrepancy {
    /// Adds a cell's terms. Counts and expectations have one total, so X² = Σ n (n/e − 1) and an
    /// empty cell adds nothing to either sum.
    pub fn add(&mut self, count: f64, expected: f64) {
        if count > 0.0 {
            let ratio = count / expected;
            self.deviance += 2.0 * count * ratio.ln();
            self.pearson += count * (ratio - 1.0);
        }
    }
}

impl Stratum {
    pub fn expected(&self, row: usize, column: usize) -> f64 {
        self.row_totals[row] * (self.column_totals[column] / self.total)
    }

    /// About how far the mean of G² exceeds its degrees of freedom.
    pub fn excess(&self) -> f64 {
        let (rows, columns) = (0..self.row_totals.len(), 0..self.column_totals.len());
        match self.df() > self.total {
            true => f64::INFINITY,
            false => {
                let cells = rows.flat_map(|i| columns.clone().map(move |j| self.expected(i, j)));
                cells.map(cell_excess).sum()
            }
        }
    }

    /// The degrees of freedom, adjusted for empty rows and columns.
    pub fn df(&self) -> f64 {
        (self.row_totals.len() - 1) as f64 * (self.column_totals.len() - 1) as f64
    }

    pub fn discrepancy(&self) -> Discrepancy {
        let mut sums = Discrepancy::default();
        if self.df() > 0.0 {
            self.cells.iter().for_each(|&(i, j, count)| sums.add(count, self.expected(i, j)));
        }
        Discrepancy { deviance: sums.deviance.max(0.0), pearson: sums.pearson.max(0.0) }
    }
}
