//! The cells that the extended maximum likelihood estimate sets to 0 although no margin does
//! (Fienberg and Rinaldo 2012).
//!
//! They are the cells where some function in the model is positive, while it is nowhere negative
//! and is 0 wherever there are data.

use super::cone::{Cone, SLACK};
use super::design::{Design, DESIGN_ENTRIES};
use super::echelon::{dot, Echelon, SparseRow};
use crate::data::Table;
use crate::random::Seed;
use crate::{sets, Result, Runtime};
use rand::Rng;

/// What is known of where the data lie.
pub enum Occupied<'a> {
    /// The margins of the cliques.
    Cliques(&'a [Table]),
    /// The margins of the generators only, which makes for a larger program.
    Generators(&'a [Table]),
}

/// The place and cell of each clique's cell that is positive in `candidates`, and 0 in the limit.
pub fn vanishing_cells(
    design: &Design,
    candidates: &[Table],
    occupied: &Occupied,
    runtime: &Runtime,
) -> Result<Vec<(usize, usize)>> {
    let mut equations = match occupied {
        Occupied::Cliques(margins) => design.equations(margins, |_, _| 0.0, runtime)?,
        Occupied::Generators(margins) => zero_mean(design, margins),
    };
    equations.refresh();
    let (mut cells, mut rows, mut entries) = (Vec::new(), Vec::new(), 0);
    let mut touched = vec![false; design.columns()];
    let is_candidate = |place: usize, cell: usize| candidates[place].cells[cell] > 0.0;
    design.rows(is_candidate, runtime, |place, cell, row| {
        row.iter().for_each(|&(column, _)| touched[column] = true);
        if !equations.spans(row) {
            cells.push((place, cell));
            rows.push(row.clone());
            entries += row.len();
        }
        DESIGN_ENTRIES.check(entries as f64, &[])
    })?;
    if rows.is_empty() {
        return Ok(cells);
    }
    let free: Vec<usize> =
        (0..touched.len()).filter(|&c| touched[c] && !equations.is_pivot(c)).collect();
    let cone = Cone::new(&equations, &free, design.columns(), rows, runtime)?;
    let raised = raised_rows(cone, design.columns(), runtime)?;
    Ok(cells.into_iter().zip(raised).filter_map(|(cell, raised)| raised.then_some(cell)).collect())
}

/// A function that is nowhere negative is 0 on the data if its mean over them is.
fn zero_mean(design: &Design, margins: &[Table]) -> Echelon {
    let mut means = SparseRow::new();
    for term in &design.terms.list {
        let set = sets::collect(term.variables.iter().copied());
        let holder = margins.iter().find(|margin| sets::is_subset(&set, &margin.shape.variables));
        let Some(Ok(margin)) = holder.map(|margin| margin.sum_onto(&set)) else { continue };
        for column in term.columns.clone() {
            let levels = design.terms.levels(term, column).into_iter();
            let cell: usize = levels.map(|(v, level)| level * margin.shape.stride_of(v)).sum();
            means.push((column, margin.cells[cell] / margin.total()));
        }
    }
    let mut equations = design.no_equations();
    equations.add(&means, 0.0);
    equations
}

/// Which rows some direction makes positive. Each round pushes up those not yet found.
fn raised_rows(mut cone: Cone, columns: usize, runtime: &Runtime) -> Result<Vec<bool>> {
    let mut raised = vec![false; cone.rows.len()];
    let mut stream = Seed(1).stream(0);
    loop {
        let mut objective = vec![0.0; columns];
        for (row, _) in cone.rows.iter().zip(&raised).filter(|(_, &raised)| !raised) {
            // Unequal weights spare the simplex method its ties.
            let weight: f64 = stream.random_range(1.0..2.0);
            row.iter().for_each(|&(column, value)| objective[column] += weight * value);
        }
        let objective: SparseRow = objective.into_iter().enumerate().collect();
        let direction = cone.furthest(&objective, runtime)?;
        let mut found = false;
        for (row, raised) in cone.rows.iter().zip(&mut raised).filter(|(_, raised)| !**raised) {
            *raised = dot(row, &direction) > SLACK;
            found |= *raised;
        }
        if !found || !raised.contains(&false) {
            return Ok(raised);
        }
    }
}
