//! The cells that the extended maximum likelihood estimate sets to 0 although no margin does
//! (Fienberg and Rinaldo 2012).
//!
//! They are the cells where some function in the model is positive, while it is nowhere negative
//! and is 0 wherever there are data.
//!
//! Least squares seeks such a function that is at least 1 on every cell in question. If there is
//! none, the shortfalls of the best attempt are weights under which the rows sum to 0. No function
//! can then raise one of those cells without lowering another (Gordan's theorem), so they join the
//! cells with data, and the search is repeated on the rest.

use super::design::Design;
use super::echelon::{dot, Echelon, SparseRow};
use super::null_space::NullSpace;
use crate::data::Table;
use crate::limits::DESIGN_ENTRIES;
use crate::linalg::{Cholesky, Matrix, Vector};
use crate::{sets, Result, Runtime};

const MOST_NEWTON_STEPS: usize = 200;
const CHUNK_ROWS: usize = 256;
/// A value or a shortfall larger than this, against the aim of 1, is no rounding error.
const CLEAR: f64 = 1e-3;

/// What is known of where the data lie.
pub enum Occupied<'a> {
    /// The margins of the cliques.
    Cliques(&'a [Table]),
    /// The margins of the generators only, which leaves more unknowns.
    Generators(&'a [Table]),
}

/// The place and cell of each clique's cell that is positive in `candidates`, and 0 in the limit,
/// unless rounding defeats the search.
pub fn vanishing_cells(
    design: &Design,
    candidates: &[Table],
    occupied: &Occupied,
    runtime: &Runtime,
) -> Result<Option<Vec<(usize, usize)>>> {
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
    while !rows.is_empty() {
        let space = NullSpace::new(&equations, &touched, runtime)?;
        let Some(values) = least_shortfall(&space, &rows, runtime)? else { return Ok(None) };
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

/// The rows' values at a point of `space` where all are positive, or else where the sum of squares
/// of their shortfalls from 1 is least. Newton's method ends in finitely many steps on this
/// function (Mangasarian 2002).
fn least_shortfall(
    space: &NullSpace,
    rows: &[SparseRow],
    runtime: &Runtime,
) -> Result<Option<Vec<f64>>> {
    let mut values = vec![0.0; rows.len()];
    for _ in 0..MOST_NEWTON_STEPS {
        let Some(direction) = newton_direction(space, rows, &values, runtime)? else { break };
        let slopes: Vec<f64> = rows.iter().map(|row| dot(row, &direction)).collect();
        let settled =
            values.iter().zip(&slopes).all(|(&value, slope)| value >= 1.0 || slope.abs() < 1e-7);
        if settled {
            return Ok(Some(values));
        }
        let length = best_length(&values, &slopes);
        values.iter_mut().zip(&slopes).for_each(|(value, slope)| *value += length * slope);
        if values.iter().all(|&value| value > CLEAR) {
            return Ok(Some(values));
        }
    }
    Ok(None)
}

fn newton_direction(
    space: &NullSpace,
    rows: &[SparseRow],
    values: &[f64],
    runtime: &Runtime,
) -> Result<Option<Vec<f64>>> {
    let side = space.dimension;
    let short: Vec<usize> = (0..rows.len()).filter(|&i| values[i] < 1.0).collect();
    let (mut gram, mut pull) = (Matrix::zeros(side, side), Matrix::zeros(side, 1));
    for chunk in short.chunks(CHUNK_ROWS) {
        runtime.check()?;
        let reduced = chunk.iter().flat_map(|&i| space.reduce(&rows[i]));
        let reduced = Matrix::from_iterator(side, chunk.len(), reduced);
        gram.gemm(1.0, &reduced, &reduced.transpose(), 1.0);
        pull +=
            reduced * Vector::from_iterator(chunk.len(), chunk.iter().map(|&i| 1.0 - values[i]));
    }
    // Few rows may be short, so the matrix is often singular.
    gram.set_diagonal(&gram.diagonal().map(|entry| entry + 1e-10 * (entry + 1.0)));
    let factor = Cholesky::relative(gram, 0.0, runtime)?.ok();
    Ok(factor.map(|factor| space.expand(factor.solve(pull).as_slice())))
}

/// The least of the sum of squares along a line, by bisection on its slope.
fn best_length(values: &[f64], slopes: &[f64]) -> f64 {
    let descends = |length: f64| {
        let terms = values.iter().zip(slopes);
        terms.map(|(value, slope)| (1.0 - value - length * slope).max(0.0) * slope).sum::<f64>()
            > 0.0
    };
    let (mut low, mut high) = (0.0, 2.0);
    for _ in 0..36 {
        let middle = (low + high) / 2.0;
        *(if descends(middle) { &mut low } else { &mut high }) = middle;
    }
    high
}
