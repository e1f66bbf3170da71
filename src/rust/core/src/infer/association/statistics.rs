//! How far a two-way table is from independence.

use super::strata::Stratum;

/// The likelihood ratio statistic G² and Pearson's X².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Discrepancy {
    pub deviance: f64,
    pub pearson: f64,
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

    /// The number of cells with a positive fit.
    pub fn fitted_cells(&self) -> f64 {
        self.row_totals.len() as f64 * self.column_totals.len() as f64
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
