//! The directions in which coefficients can run off to infinity: those that leave the fit alone
//! on some cells, and lower it on others.
//!
//! The equations are solved first, which leaves few unknowns. A linear program then takes in the
//! inequalities as it is found to break them, as there can be millions.

use super::design::DESIGN_ENTRIES;
use super::echelon::{dot, Echelon, SparseRow, NEGLIGIBLE};
use crate::limits::Limit;
use crate::{Error, Result, Runtime};
use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};

pub const PROGRAM_UNKNOWNS: Limit = Limit {
    most: 2000.0,
    what: "The linear program that finds the cells with a zero fit is too large",
    unit: "unknowns",
    remedy: "Use a smaller model, or merge rare levels.",
};

/// A row that a direction moves by more than this is not held at 0.
pub const SLACK: f64 = 1e-6;

/// The x that satisfy some equations, and make each of some rows at least 0.
pub struct Cone {
    /// For each column, its entries in a basis of the equations' null space.
    basis: Vec<SparseRow>,
    unknowns: usize,
    pub rows: Vec<SparseRow>,
    /// The rows that the program holds, in terms of the basis.
    held: Vec<SparseRow>,
    is_held: Vec<bool>,
}

impl Cone {
    /// `free` are the free columns of `equations` that may move.
    pub fn new(
        equations: &Echelon,
        free: &[usize],
        columns: usize,
        rows: Vec<SparseRow>,
        runtime: &Runtime,
    ) -> Result<Self> {
        PROGRAM_UNKNOWNS.check(free.len() as f64, &[])?;
        let (mut basis, mut entries) = (vec![SparseRow::new(); columns], 0);
        for (unknown, &column) in free.iter().enumerate() {
            runtime.check()?;
            let vector = equations.null_vector(column);
            entries += vector.len();
            DESIGN_ENTRIES.check(entries as f64, &[])?;
            vector.into_iter().for_each(|(column, value)| basis[column].push((unknown, value)));
        }
        let is_held = vec![false; rows.len()];
        Ok(Self { basis, unknowns: free.len(), rows, held: Vec::new(), is_held })
    }

    /// The direction, within a box, that goes furthest along `objective`.
    pub fn furthest(&mut self, objective: &[(usize, f64)], runtime: &Runtime) -> Result<Vec<f64>> {
        let objective = self.in_basis(objective);
        loop {
            runtime.check()?;
            let point = self.solve(&objective)?;
            let direction: Vec<f64> = self.basis.iter().map(|row| dot(row, &point)).collect();
            let values = self.rows.iter().map(|row| dot(row, &direction)).enumerate();
            let mut broken: Vec<(usize, f64)> =
                values.filter(|&(i, value)| value < -1e-8 && !self.is_held[i]).collect();
            if broken.is_empty() {
                return Ok(direction);
            }
            broken.sort_by(|a, b| a.1.total_cmp(&b.1));
            for (i, _) in broken.into_iter().take(self.unknowns.max(50)) {
                let dense = self.in_basis(&self.rows[i]).into_iter().enumerate();
                self.held.push(dense.filter(|entry| entry.1.abs() > NEGLIGIBLE).collect());
                self.is_held[i] = true;
            }
        }
    }

    fn in_basis(&self, row: &[(usize, f64)]) -> Vec<f64> {
        let mut dense = vec![0.0; self.unknowns];
        for &(column, value) in row {
            self.basis[column].iter().for_each(|&(unknown, x)| dense[unknown] += value * x);
        }
        dense
    }

    fn solve(&self, objective: &[f64]) -> Result<Vec<f64>> {
        let scale = objective.iter().fold(1.0, |largest: f64, x| largest.max(x.abs()));
        let mut problem = Problem::new(OptimizationDirection::Maximize);
        let unknowns: Vec<Variable> =
            objective.iter().map(|gain| problem.add_var(gain / scale, (-1.0, 1.0))).collect();
        for row in &self.held {
            let terms = row.iter().map(|&(unknown, value)| (unknowns[unknown], value));
            problem.add_constraint(terms, ComparisonOp::Ge, 0.0);
        }
        let solution = problem.solve().map_err(|_| Error::Unsolved)?;
        Ok(unknowns.iter().map(|&unknown| solution[unknown]).collect())
    }
}
