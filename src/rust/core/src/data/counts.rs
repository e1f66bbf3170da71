//! Margins, the sufficient statistics of categorical data.

use super::columns::from_zero;
use super::level_bits::{self, LevelBits};
use super::{Cases, Factor, Shape, Table};
use crate::limits::MODEL_CELLS;
use crate::runtime::chunks;
use crate::{sets, vectorized, Error, Result, Runtime, VarSet};
use std::ops::Range;

const CHUNK_ROWS: usize = 8192;
const MOST_TASKS: usize = 16;

/// Categorical data, in any of the forms from which margins can be had.
pub enum Counts<'a> {
    Cases(Cases<'a, Factor<'a>>),
    /// The full table over all the variables.
    Table {
        shape: Shape,
        cells: &'a [f64],
    },
    /// Margins that were counted elsewhere, and the levels of all the variables.
    Margins {
        levels: Vec<usize>,
        tables: Vec<Table>,
    },
}

/// Whether counts are whole numbers, but for the rounding of arithmetic such as `0.1 * 30`.
pub fn are_whole(counts: &[f64]) -> bool {
    // Adding 2⁵² rounds, in a way that vector instructions can.
    const UNIT: f64 = (1_u64 << 52) as f64;
    let is_whole = |&x: &f64| ((x + UNIT) - UNIT - x).abs() <= 1e-13 * x;
    counts.chunks(256).all(|chunk| chunk.iter().fold(true, |all, x| all & is_whole(x)))
}

impl Counts<'_> {
    /// The number of levels of each variable.
    pub fn levels(&self) -> Vec<usize> {
        match self {
            Self::Cases(cases) => cases.columns.iter().map(|column| column.levels).collect(),
            Self::Table { shape, .. } => shape.levels.clone(),
            Self::Margins { levels, .. } => levels.clone(),
        }
    }

    /// Whether any count is not a whole number.
    pub fn is_fractional(&self) -> bool {
        let any = |counts: &[f64]| counts.iter().any(|count| count.fract() != 0.0);
        match self {
            Self::Cases(cases) => cases.weights.is_some_and(any),
            Self::Table { cells, .. } => any(cells),
            Self::Margins { tables, .. } => tables.iter().any(|table| any(&table.cells)),
        }
    }

    /// The table over each of `sets`, among the rows that observe all of that set.
    pub fn margins(&self, sets: &[VarSet], runtime: &Runtime) -> Result<Vec<Table>> {
        let levels = self.levels();
        let shapes: Vec<Shape> =
            sets.iter().map(|set| Shape::new(set, &levels)).collect::<Result<_>>()?;
        MODEL_CELLS.check(shapes.iter().map(|shape| shape.cells() as f64).sum(), &[])?;
        match self {
            Self::Cases(cases) => tabulate(cases, &shapes, runtime),
            Self::Table { shape, cells } => sum_table(shape, cells, sets, runtime),
            Self::Margins { tables, .. } => sets.iter().map(|set| sum_known(tables, set)).collect(),
        }
    }
}

/// Halves the sets, and sums the table down to what each half needs, so that few passes are over
/// the full table.
fn sum_table(
    shape: &Shape,
    cells: &[f64],
    sets: &[VarSet],
    runtime: &Runtime,
) -> Result<Vec<Table>> {
    if sets.len() <= 2 {
        return sets.iter().map(|set| shape.sum_onto(cells, set)).collect();
    }
    let halves = runtime.map(sets.chunks(sets.len().div_ceil(2)), cells.len() as f64, |half| {
        let needed = sets::collect(half.iter().flatten().copied());
        if needed.len() == shape.variables.len() {
            return sum_table(shape, cells, half, runtime);
        }
        let smaller = shape.sum_onto(cells, &needed)?;
        sum_table(&smaller.shape, &smaller.cells, half, runtime)
    })?;
    Ok(halves.into_iter().flatten().collect())
}

/// A margin from the smallest known table that holds it, which has lost the fewest rows.
fn sum_known(tables: &[Table], set: &[usize]) -> Result<Table> {
    let holders = tables.iter().filter(|table| sets::is_subset(set, &table.shape.variables));
    let smallest = holders.min_by_key(|table| table.shape.variables.len());
    smallest.ok_or(Error::Malformed("a margin was not counted"))?.sum_onto(set)
}

fn tabulate(cases: &Cases<Factor>, shapes: &[Shape], runtime: &Runtime) -> Result<Vec<Table>> {
    let cells: usize = shapes.iter().map(Shape::cells).sum();
    let work = cases.rows as f64 * shapes.len() as f64;
    // Each share of the rows has its own copy of the tables, so large tables get few shares.
    let tasks = ((cases.values() / 32.0) as usize / cells.max(1)).clamp(1, MOST_TASKS);
    let share = cases.rows.div_ceil(tasks).next_multiple_of(256).max(2048);
    if cases.rows <= share {
        let groups = shapes.chunks(shapes.len().div_ceil(2).max(1));
        let tables = runtime
            .map(groups, work, |group| tabulate_rows(cases, 0..cases.rows, group, runtime))?;
        return Ok(tables.into_iter().flatten().collect());
    }
    let shares = runtime.map(chunks(0..cases.rows, share), work, |rows| {
        tabulate_rows(cases, rows, shapes, runtime)
    })?;
    let merge = |mut sums: Vec<Table>, share: Vec<Table>| {
        for (sum, part) in sums.iter_mut().zip(share) {
            sum.cells.iter_mut().zip(part.cells).for_each(|(sum, part)| *sum += part);
        }
        sums
    };
    Ok(shares.into_iter().reduce(merge).unwrap_or_default())
}

/// Counts every table from one chunk of rows before it reads the next, so each value leaves main
/// memory once.
fn tabulate_rows(
    cases: &Cases<Factor>,
    rows: Range<usize>,
    shapes: &[Shape],
    runtime: &Runtime,
) -> Result<Vec<Table>> {
    let by_bits = |shape: &Shape| {
        cases.weights.is_none()
            && rows.len() >= 256
            && !shape.variables.is_empty()
            && level_bits::suits(shape)
    };
    let packed =
        sets::collect(shapes.iter().filter(|s| by_bits(s)).flat_map(|s| s.variables.clone()));
    let mut bits = vec![LevelBits::default(); packed.last().map_or(0, |last| last + 1)];
    let mut tables: Vec<Table> =
        shapes.iter().map(|shape| Table::filled(shape.clone(), 0.0)).collect::<Result<_>>()?;
    let (mut scratch, mut places): (Vec<u64>, Vec<u32>) = (Vec::new(), Vec::new());
    for chunk in chunks(rows.clone(), CHUNK_ROWS) {
        runtime.check()?;
        packed.iter().for_each(|&v| bits[v].pack(&cases.columns[v], chunk.clone()));
        for table in tables.iter_mut().filter(|table| !table.cells.is_empty()) {
            if by_bits(&table.shape) {
                let variables: Vec<&LevelBits> =
                    table.shape.variables.iter().map(|&v| &bits[v]).collect();
                level_bits::count(&variables, &mut table.cells, &mut scratch);
            } else {
                add_rows(cases, chunk.clone(), table, &mut places);
            }
        }
    }
    Ok(tables)
}

/// Adds the weight of each of `rows` to its cell. `places` only saves allocations.
pub fn add_rows(
    cases: &Cases<Factor>,
    rows: Range<usize>,
    table: &mut Table,
    places: &mut Vec<u32>,
) {
    locate(&cases.columns, rows.clone(), &table.shape, places);
    let mut add = |place: u32, weight: f64| {
        if let Some(cell) = table.cells.get_mut(place as usize) {
            *cell += weight;
        }
    };
    match cases.weights {
        Some(weights) => places.iter().zip(&weights[rows]).for_each(|(&place, &w)| add(place, w)),
        None => places.iter().for_each(|&place| add(place, 1.0)),
    }
}

vectorized! {
    /// The cell of each of `rows` in a table of this shape, or the number of cells if the row
    /// lacks one of its variables.
    pub fn locate(columns: &[Factor], rows: Range<usize>, shape: &Shape, places: &mut Vec<u32>) {
        places.clear();
        places.resize(rows.len(), 0);
        let outside = shape.cells() as u32;
        let mut stride = 1;
        for column in shape.variables.iter().map(|&v| columns[v]) {
            let levels = column.levels as u32;
            for (place, &code) in places.iter_mut().zip(column.chunk(rows.clone()).iter()) {
                let level = from_zero(code);
                let step = if level < levels { level.wrapping_mul(stride) } else { outside };
                *place = (*place + step).min(outside);
            }
            stride *= levels;
        }
    }
}

/// Buffers that save allocations when many small tables are counted in turn.
#[derive(Default)]
pub struct Scratch {
    pub words: Vec<u64>,
    pub places: Vec<u32>,
    pub cells: Vec<f64>,
}
