//! The saturated model of an incomplete table, by Newton's method with a logarithmic barrier (Boyd
//! and Vandenberghe 2004, chapter 11). Its likelihood is concave, and EM only crawls up it where
//! few rows observe some variables together.

use super::e_step::{Component, EStep};
use crate::data::Table;
use crate::linalg::{select, Cholesky, Matrix, Vector};
use crate::network::Beliefs;
use crate::{Result, Runtime};
use std::slice;

/// The operations of one step, past which this is not tried.
const MOST_WORK: f64 = 5e8;
const MOST_STEPS: usize = 100;

pub fn is_affordable(e_step: &EStep) -> bool {
    let cells = e_step.tree.cells() as f64;
    cells * cells * (cells + e_step.components.len() as f64) <= MOST_WORK
}

/// Takes `table` to the maximum, and returns the number of steps. The barrier is a prior that is
/// centred on the start, so that on a flat ridge other starts still lead to other points.
pub fn maximize(e_step: &EStep, table: &mut Table, runtime: &Runtime) -> Result<usize> {
    let cells = table.positive_cells() as f64;
    let prior: Vec<f64> = table.cells.iter().map(|p| (p * cells).clamp(0.01, 100.0)).collect();
    let newton = Newton { e_step, prior, runtime };
    let least = (1e-7 * e_step.least_weight.min(1.0)).max(1e-12 * e_step.total);
    let (mut barrier, mut steps) = (least * 1e8, 0);
    let before = loop {
        let before = table.cells.clone();
        steps += newton.centre(table, barrier)?;
        if barrier < 2.0 * least {
            break before;
        }
        barrier /= 10.0;
    };
    // A cell that still falls with the barrier is held up by nothing else.
    table.cells.iter_mut().zip(before).for_each(|(p, before)| *p *= f64::from(*p > before / 2.0));
    steps += newton.centre(table, barrier)?;
    let total = table.total();
    table.apply(|p| p / total);
    Ok(steps)
}

struct Newton<'a> {
    e_step: &'a EStep<'a>,
    prior: Vec<f64>,
    runtime: &'a Runtime,
}

impl Newton<'_> {
    /// The expected counts, and the objective, in which −n Σ p stands for the constraint Σ p = 1.
    fn evaluate(&self, table: &Table, barrier: f64) -> Result<(Table, f64)> {
        let (mut counts, sum) = self.e_step.expect(slice::from_ref(table), self.runtime)?;
        let logs = table.occupied().into_iter().map(|i| self.prior[i] * table.cells[i].ln());
        Ok((
            counts.remove(0),
            sum + barrier * logs.sum::<f64>() - self.e_step.total * table.total(),
        ))
    }

    /// Minus the Hessian for relative changes in the cells, without the barrier's part.
    fn curvature(&self, table: &Table) -> Result<Matrix> {
        let (e_step, tables) = (self.e_step, slice::from_ref(table));
        let (mut beliefs, mut shares) =
            (Beliefs::new(&e_step.propagation), e_step.tree.filled(0.0)?);
        let mut roots = Matrix::zeros(table.cells.len(), e_step.components.len());
        for (mut root, Component { sites, weight }) in
            roots.column_iter_mut().zip(&e_step.components)
        {
            shares[0].cells.fill(0.0);
            beliefs.collect(sites, tables);
            beliefs.distribute(sites);
            beliefs.add_to(sites, weight.sqrt(), &mut shares);
            root.copy_from_slice(&shares[0].cells);
        }
        let complete = Vector::from_column_slice(&e_step.observed[0].cells);
        Ok(&roots * roots.transpose() + Matrix::from_diagonal(&complete))
    }

    fn centre(&self, table: &mut Table, barrier: f64) -> Result<usize> {
        let free = table.occupied();
        for steps in 1..=MOST_STEPS {
            self.runtime.check()?;
            let (counts, objective) = self.evaluate(table, barrier)?;
            let slope = |&i: &usize| {
                counts.cells[i] + barrier * self.prior[i] - self.e_step.total * table.cells[i]
            };
            let gradient = Matrix::from_iterator(free.len(), 1, free.iter().map(slope));
            let mut hessian = select(&self.curvature(table)?, &free, &free);
            free.iter().enumerate().for_each(|(k, &i)| hessian[(k, k)] += barrier * self.prior[i]);
            let Ok(factor) = Cholesky::relative(hessian, 0.0, self.runtime)? else {
                return Ok(steps);
            };
            let direction = factor.solve(gradient.clone());
            let gain = direction.dot(&gradient);
            let mut length = (0.95 / -direction.min()).abs().min(1.0);
            let rounding = 1e-13 * objective.abs();
            *table = loop {
                let mut next = table.clone();
                free.iter().zip(&direction).for_each(|(&i, d)| next.cells[i] *= 1.0 + length * d);
                let enough = objective + 0.1 * length * gain - rounding;
                if length < 1e-9 || self.evaluate(&next, barrier)?.1 >= enough {
                    break next;
                }
                length /= 2.0;
            };
            if gain < 1e-4 * barrier {
                return Ok(steps);
            }
        }
        Ok(MOST_STEPS)
    }
}
