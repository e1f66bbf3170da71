//! Evidence that rows or columns are not what they seem: totals, identifiers, recoded variables.
//! Each scan stops as soon as the data have shown themselves ordinary.

use super::columns::or_zero;
use super::{Cases, Column, Counts, Factor, Numeric, Table};
use crate::structure::Pair;
use crate::{Result, Runtime};

/// A total may have been rounded for show.
const ROUNDING: f64 = 1e-4;

/// The sum of each column, if some row holds half of it in two columns or in the only one, and is
/// missing in the others. That row is the total of the rest.
pub fn sums_with_total_row(cases: &Cases<Numeric>, runtime: &Runtime) -> Result<Option<Vec<f64>>> {
    // Each row that is still in question, with the number of columns in which it is a total.
    let mut rows: Option<Vec<(usize, usize)>> = None;
    let mut sums = Vec::new();
    for column in &cases.columns {
        runtime.check()?;
        let (sum, largest, is_complete) = match *column {
            Numeric::Real(values) => extent(values, |value| value),
            Numeric::Integer(values) => {
                extent(values, |value| if value == i32::MIN { f64::NAN } else { value.into() })
            }
        };
        let (half, slack) = (sum / 2.0, sum.abs() * ROUNDING / 2.0);
        if is_complete && largest < half.abs() - slack {
            return Ok(None);
        }
        let narrow = |(row, totals): (usize, usize)| match column.value(row) {
            value if value.is_nan() => Some((row, totals)),
            value => ((value - half).abs() <= slack).then_some((row, totals + 1)),
        };
        let left: Vec<_> = match rows {
            None => (0..cases.rows).map(|row| (row, 0)).filter_map(narrow).collect(),
            Some(rows) => rows.into_iter().filter_map(narrow).collect(),
        };
        if left.is_empty() {
            return Ok(None);
        }
        rows = Some(left);
        sums.push(sum);
    }
    let totals = rows.iter().flatten().filter(|&&(_, totals)| totals >= sums.len().min(2)).count();
    Ok((totals == 1).then_some(sums))
}

/// The sum, the largest magnitude, and whether no value is missing.
fn extent<T: Copy>(values: &[T], number: impl Fn(T) -> f64) -> (f64, f64, bool) {
    const LANES: usize = 8;
    let (mut sums, mut largest, mut missing) = ([0.0; LANES], [0.0; LANES], [0u64; LANES]);
    let mut add = |chunk: &[T]| {
        for (lane, &value) in chunk.iter().enumerate() {
            let value = number(value);
            sums[lane] += or_zero(value);
            largest[lane] = if value.abs() > largest[lane] { value.abs() } else { largest[lane] };
            missing[lane] |= u64::from(value.is_nan());
        }
    };
    let chunks = values.chunks_exact(LANES);
    add(chunks.remainder());
    chunks.for_each(add);
    (sums.iter().sum(), largest.into_iter().fold(0.0, f64::max), missing == [0; LANES])
}

/// The number of rows at each level, and then of those with none. It is `None` if every level has
/// `enough` rows. `repeats` are the rows that each of the column's stands for.
pub fn level_rows(column: &Factor, repeats: Option<&[f64]>, enough: f64) -> Option<Vec<f64>> {
    let (mut rows, mut rare) = (vec![0.0; column.levels + 1], column.levels);
    for row in 0..column.rows() {
        let level = column.level(row).unwrap_or(column.levels);
        let was_rare = level < column.levels && rows[level] < enough;
        rows[level] += repeats.map_or(1.0, |repeats| repeats[row]);
        rare -= usize::from(was_rare && rows[level] >= enough);
        if rare == 0 {
            return None;
        }
    }
    Some(rows)
}

/// Each variable and level that has half of the cases, beside two or more levels with the rest.
pub fn half_levels(counts: &Counts, runtime: &Runtime) -> Result<Vec<Pair>> {
    let variables: Vec<_> = (0..counts.levels().len()).map(|v| vec![v]).collect();
    let half = |(variable, margin): (usize, &Table)| {
        let sum: f64 = margin.cells.iter().sum();
        let level =
            margin.cells.iter().position(|count| (2.0 * count - sum).abs() <= 1e-9 * sum)?;
        (margin.cells.iter().filter(|&&count| count > 0.0).count() > 2).then_some((variable, level))
    };
    Ok(counts.margins(&variables, runtime)?.iter().enumerate().filter_map(half).collect())
}

/// The pairs `(u, v)` in which `v` varies, and is a function of `u` in the cases that observe both.
pub fn functions(cases: &Cases<Factor>, runtime: &Runtime) -> Result<Vec<Pair>> {
    let is_function = |from: &Factor, to: &Factor| {
        let mut images: Vec<Option<usize>> = vec![None; from.levels];
        let counted = (0..cases.rows).filter(|&row| cases.weight(row) > 0.0);
        let mut pairs = counted.filter_map(|row| from.level(row).zip(to.level(row)));
        pairs.all(|(u, v)| *images[u].get_or_insert(v) == v)
            && images.iter().flatten().min() != images.iter().flatten().max()
    };
    let mut found = Vec::new();
    for (u, from) in cases.columns.iter().enumerate() {
        runtime.check()?;
        let others = cases.columns.iter().enumerate().filter(|&(v, _)| v != u);
        found.extend(others.filter(|(_, to)| is_function(from, to)).map(|(v, _)| (u, v)));
    }
    Ok(found)
}
