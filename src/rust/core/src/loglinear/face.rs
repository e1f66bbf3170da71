//! The cells that the extended maximum likelihood estimate sets to 0 although no margin does
//! (Fienberg and Rinaldo 2012).
//!
//! They are the cells where some function in the model is positive, while it is nowhere negative
//! and is 0 wherever there are data.
//!
//! Least squares seeks such a function that is at least 1 on every cell in question. If there is
//! none, the residuals of the best attempt are weights under which the rows sum to 0. No function
//! can then raise one of those cells without lowering another (Gordan's theorem), so they join the
//! cells with data, and the search is repeated on the rest.

use super::design::Design;
use super::echelon::{Echelon, SparseRow};
use super::null_space::NullSpace;
use super::squared_hinge::{minimize_squared_hinge, CLEAR};
use super::Margins;
use crate::data::Table;
use crate::limits::DESIGN_ENTRIES;
use crate::{sets, Result, Runtime};

/// The place and cell of each clique's cell that is positive in `candidates`, and 0 in the limit,
/// unless rounding defeats the search.
pub fn vanishing_cells(
    design: &Design,
    candidates: &[Table],
    occupied: &Margins,
    runtime: &Runtime,
) -> Result<Option<Vec<(usize, usize)>>> {
    let mut equations = match occupied {
        Margins::Cliques(margins) => design.equations(margins, |_, _| 0.0, runtime)?,
        Margins::Generators(margins) => zero_mean(design, margins),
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
    while !rows.is_empty() {
        let space = NullSpace::new(&equations, &touched, runtime)?;
        let Some(values) = minimize_squared_hinge(&space, &rows, runtime)? else { return Ok(None) };
        if values.iter().all(|&value| value > CLEAR) {
            break;
        }
        let short = rows.iter().zip(&values).filter(|(_, &value)| 1.0 - value > CLEAR);
        short.for_each(|(row, _)| equations.add(row, 0.0));
        equations.refresh();
        let open = cells.into_iter().zip(rows).zip(values);
        let open = open.filter(|((_, row), value)| 1.0 - value <= CLEAR && !equations.spans(row));
        (cells, rows) = open.map(|(entry, _)| entry).unzip();
    }
    Ok(Some(cells))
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
