//! The directions in which coefficients can run off to infinity: those that leave the fit alone
//! on some cells, and lower it on others.
//!
//! The equations are solved first, which leaves few unknowns. A linear program then takes in the
//! inequalities as it is found to break them, as there can be millions.

use super::echelon::{dot, SparseRow, NEGLIGIBLE};
use super::null_space::NullSpace;
use crate::{Result, Runtime};
use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};

/// Bounds on entries times unknowns: of one program, as the solver cannot be interrupted, and of
/// all the programs on a cone.
const LARGEST_PROGRAM: f64 = 2e6;
const BUDGET: f64 = 2e8;

/// The points of a subspace that make each of some rows at least 0.
pub struct Cone {
    space: NullSpace,
    rows: Vec<SparseRow>,
    /// The rows that the program holds, in terms of the basis.
    held: Vec<SparseRow>,
    is_held: Vec<bool>,
    spent: f64,
}

impl Cone {
    pub fn new(space: NullSpace, rows: Vec<SparseRow>) -> Self {
        Self { space, is_held: vec![false; rows.len()], rows, held: Vec::new(), spent: 0.0 }
    }

    /// The direction, within a box, that goes furthest along `objective`, unless the budget is
    /// spent or the solver fails.
    pub fn furthest(
        &mut self,
        objective: &[(usize, f64)],
        runtime: &Runtime,
    ) -> Result<Option<Vec<f64>>> {
        let objective = self.space.reduce(objective);
        loop {
            runtime.check()?;
            let entries = |rows: &[SparseRow]| rows.iter().map(Vec::len).sum::<usize>() as f64;
            let size =
                (entries(&self.held) + self.space.dimension as f64) * self.space.dimension as f64;
            self.spent += size + entries(&self.rows);
            let affordable = size <= LARGEST_PROGRAM && self.spent <= BUDGET;
            let Some(point) = affordable.then(|| self.solve(&objective)).flatten() else {
                return Ok(None);
            };
            let direction = self.space.expand(&point);
            let values = self.rows.iter().map(|row| dot(row, &direction)).enumerate();
            let mut broken: Vec<(usize, f64)> =
                values.filter(|&(i, value)| value < -1e-8 && !self.is_held[i]).collect();
            if broken.is_empty() {
                return Ok(Some(direction));
            }
            broken.sort_by(|a, b| a.1.total_cmp(&b.1));
            for (i, _) in broken.into_iter().take(self.space.dimension.max(50)) {
                let dense = self.space.reduce(&self.rows[i]).into_iter().enumerate();
                self.held.push(dense.filter(|entry| entry.1.abs() > NEGLIGIBLE).collect());
                self.is_held[i] = true;
            }
        }
    }

    fn solve(&self, objective: &[f64]) -> Option<Vec<f64>> {
        let mut problem = Problem::new(OptimizationDirection::Maximize);
        let unknowns: Vec<Variable> =
            objective.iter().map(|&gain| problem.add_var(gain, (-1.0, 1.0))).collect();
        for row in &self.held {
            let terms = row.iter().map(|&(unknown, value)| (unknowns[unknown], value));
            problem.add_constraint(terms, ComparisonOp::Ge, 0.0);
        }
        let solution = problem.solve().ok()?;
        Some(unknowns.iter().map(|&unknown| solution[unknown]).collect())
    }
}
