//! Two-way tables, one for each combination of the given variables that occurs.

use crate::data::{Cases, Counts, Factor, Projection, Shape};
use crate::{memory, sets, Result, Runtime, VarSet};

/// The variables that make the rows, the columns and the strata.
pub struct Roles {
    pub rows: VarSet,
    pub columns: VarSet,
    pub given: VarSet,
}

/// A two-way table without its empty rows and columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Stratum {
    /// The row, column and count of each occupied cell.
    pub cells: Vec<(usize, usize, f64)>,
    pub row_totals: Vec<f64>,
    pub column_totals: Vec<f64>,
    pub total: f64,
}

pub struct Strata {
    pub tables: Vec<Stratum>,
    /// For each given variable, its level in each stratum.
    pub levels: Vec<Vec<u32>>,
}

/// A count, after the numbers of its stratum, row and column.
type Entry = ([usize; 3], f64);

/// The strata among the rows that observe every variable, each of which must have a role. The full
/// table is built only if it is no larger than the data.
pub fn of_counts(counts: &Counts, roles: &Roles, runtime: &Runtime) -> Result<Strata> {
    let levels = counts.levels();
    let cells: f64 = levels.iter().map(|&count| count as f64).product();
    match counts {
        Counts::Cases(cases) if cells > cases.rows as f64 => of_cases(cases, roles, runtime),
        _ => {
            let table = counts.margins(&[(0..levels.len()).collect()], runtime)?.remove(0);
            of_table(&table.shape, &table.cells, roles)
        }
    }
}

/// The strata of a table, each of whose variables has a role.
pub fn of_table(shape: &Shape, cells: &[f64], roles: &Roles) -> Result<Strata> {
    let given = shape.restrict(&roles.given);
    let [strata, rows, columns] = [&roles.given, &roles.rows, &roles.columns]
        .map(|set| Projection::new(shape, &shape.restrict(set)));
    memory::afford::<Entry>(2 * cells.iter().filter(|&&count| count > 0.0).count())?;
    let places = strata.places().zip(rows.places()).zip(columns.places());
    let entries = places.zip(cells).map(|(((s, i), j), &count)| ([s, i, j], count));
    let (numbers, tables) = gather(entries.filter(|entry| entry.1 > 0.0).collect());
    let levels = |(stride, count): (usize, &usize)| {
        numbers.iter().map(|number| (number / stride % count) as u32).collect()
    };
    Ok(Strata {
        tables,
        levels: given.strides().into_iter().zip(&given.levels).map(levels).collect(),
    })
}

fn of_cases(cases: &Cases<Factor>, roles: &Roles, runtime: &Runtime) -> Result<Strata> {
    memory::afford::<Entry>(4 * cases.rows)?;
    let mut usable: Vec<bool> = (0..cases.rows).map(|row| cases.weight(row) > 0.0).collect();
    let strata = number_combinations(cases, &roles.given, &mut usable, runtime)?;
    let rows = number_combinations(cases, &roles.rows, &mut usable, runtime)?;
    let columns = number_combinations(cases, &roles.columns, &mut usable, runtime)?;
    let used = || (0..cases.rows).filter(|&row| usable[row]);
    let example: rustc_hash::FxHashMap<usize, usize> = used().map(|r| (strata[r], r)).collect();
    let entries = used().map(|row| ([strata[row], rows[row], columns[row]], cases.weight(row)));
    let (numbers, tables) = gather(entries.collect());
    let examples: Vec<usize> = numbers.iter().map(|number| example[number]).collect();
    memory::afford::<u32>(2 * examples.len() * roles.given.len())?;
    let levels = runtime.map(&roles.given, cases.values(), |&variable| {
        let levels = examples.iter().filter_map(|&row| cases.columns[variable].level(row));
        Ok(levels.map(|level| level as u32).collect())
    })?;
    Ok(Strata { tables, levels })
}

/// A number for each row's levels of `variables`, in the order of a table's cells. A row that lacks
/// one is no longer `usable`.
fn number_combinations(
    cases: &Cases<Factor>,
    variables: &[usize],
    usable: &mut [bool],
    runtime: &Runtime,
) -> Result<Vec<usize>> {
    let (mut numbers, mut bound) = (vec![0; cases.rows], 1_usize);
    for &variable in variables.iter().rev() {
        runtime.check()?;
        let levels = cases.columns[variable].levels;
        if bound.checked_mul(levels).is_none() {
            let distinct = sets::collect(numbers.iter().copied());
            (numbers, bound) = (sets::positions(&numbers, &distinct), distinct.len());
        }
        for (row, (number, usable)) in numbers.iter_mut().zip(usable.iter_mut()).enumerate() {
            let level = cases.columns[variable].level(row);
            *number = *number * levels + level.unwrap_or(0);
            *usable &= level.is_some();
        }
        bound *= levels;
    }
    Ok(numbers)
}

/// The number and the table of each stratum that has entries.
fn gather(mut entries: Vec<Entry>) -> (Vec<usize>, Vec<Stratum>) {
    entries.sort_unstable_by_key(|entry| entry.0);
    let stratum = |entries: &[Entry]| {
        let [rows, columns] = [1, 2].map(|axis| sets::collect(entries.iter().map(|e| e.0[axis])));
        let (mut row_totals, mut column_totals) = (vec![0.0; rows.len()], vec![0.0; columns.len()]);
        let cell = |repeats: &[Entry]| {
            let [_, row, column] = repeats[0].0;
            let row = rows.partition_point(|&other| other < row);
            let column = columns.partition_point(|&other| other < column);
            let count: f64 = repeats.iter().map(|entry| entry.1).sum();
            row_totals[row] += count;
            column_totals[column] += count;
            (row, column, count)
        };
        let cells = entries.chunk_by(|a, b| a.0 == b.0).map(cell).collect();
        let total = row_totals.iter().sum();
        (entries[0].0[0], Stratum { cells, row_totals, column_totals, total })
    };
    entries.chunk_by(|a, b| a.0[0] == b.0[0]).map(stratum).unzip()
}
