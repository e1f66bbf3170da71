//! Data with both kinds of variable, and their moments within cells.

use super::counts::locate;
use super::{Cases, Column, Factor, Moments, Numeric, Shape, Table};
use crate::error::require_finite;
use crate::limits::TABLE_CELLS;
use crate::linalg::lanes::padded;
use crate::linalg::{add_cross_products, Matrix};
use crate::runtime::chunks;
use crate::{memory, sets, Result, Runtime, VarSet};
use std::ops::{AddAssign, Range};

const CHUNK_ROWS: usize = 2048;

#[derive(Clone, Copy)]
pub enum Variable<'a> {
    Discrete(Factor<'a>),
    Continuous(Numeric<'a>),
}

impl<'a> Variable<'a> {
    pub fn factor(&self) -> Option<Factor<'a>> {
        match *self {
            Self::Discrete(factor) => Some(factor),
            Self::Continuous(_) => None,
        }
    }

    pub fn numeric(&self) -> Option<Numeric<'a>> {
        match *self {
            Self::Discrete(_) => None,
            Self::Continuous(values) => Some(values),
        }
    }

    /// The number of levels, which is 0 for a continuous variable.
    pub fn levels(&self) -> usize {
        self.factor().map_or(0, |factor| factor.levels)
    }
}

impl<'a> Cases<'a, Variable<'a>> {
    pub fn discrete(&self) -> Vec<bool> {
        self.columns.iter().map(|column| column.factor().is_some()).collect()
    }

    /// The same cases with columns of one `kind`, if all are of it.
    pub fn narrow<C>(&self, kind: impl Fn(&Variable<'a>) -> Option<C>) -> Option<Cases<'a, C>> {
        let columns = self.columns.iter().map(kind).collect::<Option<_>>()?;
        Some(Cases { columns, weights: self.weights, rows: self.rows })
    }
}

impl Column for Variable<'_> {
    fn rows(&self) -> usize {
        match self {
            Self::Discrete(factor) => factor.rows(),
            Self::Continuous(values) => values.rows(),
        }
    }

    fn mark_observed(&self, rows: Range<usize>, bit: u64, masks: &mut [u64]) {
        match self {
            Self::Discrete(factor) => factor.mark_observed(rows, bit, masks),
            Self::Continuous(values) => values.mark_observed(rows, bit, masks),
        }
    }
}

/// Mixed data as cases, or as groups of cases that share a cell and a missingness pattern. A group
/// is one row, with its means and its total weight.
pub struct MixedSample<'a> {
    pub cases: Cases<'a, Variable<'a>>,
    /// If the rows are groups, the moments of each about any shift.
    pub groups: Option<Vec<Moments>>,
}

impl MixedSample<'_> {
    /// The statistic of `set`. The spread within groups adds to that between their means.
    pub fn moments(&self, set: &[usize], runtime: &Runtime) -> Result<CellMoments> {
        let mut moments = CellMoments::of(&self.cases, set, runtime)?;
        let Some(groups) = &self.groups else { return Ok(moments) };
        let size = moments.continuous.len();
        let (mut all, mut spread) =
            (Moments::zero(moments.continuous.clone()), Matrix::zeros(size, size));
        for (row, group) in groups.iter().enumerate() {
            let mut factors = set.iter().filter_map(|&v| self.cases.columns[v].factor());
            if self.cases.weight(row) > 0.0
                && sets::is_subset(&moments.continuous, &group.variables)
                && factors.all(|factor| factor.level(row).is_some())
            {
                let mut own = Moments::zero(moments.continuous.clone());
                own.absorb(group);
                spread += own.scatter();
                all.absorb(group);
            }
        }
        require_finite(all.squares())?;
        // Rounding in the spread is relative to the sums of squares that it came from. About means
        // of their size, the root drops what is only rounding.
        let reach = all.products.diagonal().map(f64::sqrt);
        all.products = &reach * reach.transpose();
        all.products.view_range_mut(1.., 1..).add_assign(spread);
        let mut root = all.root().remove_row(0).remove_column(0);
        for (mut row, reach) in root.row_iter_mut().zip(reach.iter().skip(1)) {
            row *= f64::from(row.norm() > 1e-7 * reach);
        }
        moments.within += &root * root.transpose();
        Ok(CellMoments { rows: all.rows, ..moments })
    }
}

/// The sufficient statistic of a set of variables, over the rows that observe them all.
pub struct CellMoments {
    /// Over the discrete variables.
    pub counts: Table,
    pub continuous: VarSet,
    /// A row for each cell, and a column for each continuous variable. NaN in an empty cell.
    pub means: Matrix,
    /// The cross-products about those means.
    pub within: Matrix,
    pub rows: usize,
}

impl CellMoments {
    /// Two passes, the second about the means of the first, so that neither an offset nor cells
    /// that lie far apart cost digits.
    pub fn of(cases: &Cases<Variable>, set: &[usize], runtime: &Runtime) -> Result<Self> {
        let (discrete, continuous): (VarSet, VarSet) =
            set.iter().partition(|&&v| cases.columns[v].factor().is_some());
        let factors: Vec<Factor> =
            discrete.iter().filter_map(|&v| cases.columns[v].factor()).collect();
        let numbers: Vec<Numeric> =
            continuous.iter().filter_map(|&v| cases.columns[v].numeric()).collect();
        let levels: Vec<usize> = factors.iter().map(|factor| factor.levels).collect();
        let cells: f64 = levels.iter().map(|&count| count as f64).product();
        TABLE_CELLS.check(cells * numbers.len().max(1) as f64, set)?;
        let local = Shape::alone(&levels);
        let cells = local.cells();
        memory::afford::<f64>(2 * cells * numbers.len())?;
        let mut counts = Table::filled(Shape { variables: discrete, levels }, 0.0)?;
        let (mut places, mut rows): (Vec<u32>, Vec<u32>) = (Vec::new(), Vec::new());
        // Gives `visit` the rows of each chunk that count, with their cells.
        let mut scan = |visit: &mut dyn FnMut(&[u32], &[u32])| {
            chunks(0..cases.rows, CHUNK_ROWS).try_for_each(|chunk| {
                locate(&factors, chunk.clone(), &local, &mut places);
                for values in &numbers {
                    let all = places.iter_mut().zip(chunk.clone());
                    let lacking = all.filter(|(_, row)| values.value(*row).is_nan());
                    lacking.for_each(|(place, _)| *place = cells as u32);
                }
                let counts = |&row: &usize| {
                    (places[row - chunk.start] as usize) < cells && cases.weight(row) > 0.0
                };
                rows.clear();
                rows.extend(chunk.clone().filter(counts).map(|row| row as u32));
                if rows.len() < places.len() {
                    places = rows.iter().map(|&row| places[row as usize - chunk.start]).collect();
                }
                visit(&rows, &places);
                runtime.check()
            })
        };
        let (mut means, mut used) = (Matrix::zeros(cells, numbers.len()), 0);
        let (mut origin, mut buffer): (Vec<f64>, Vec<f64>) = (Vec::new(), Vec::new());
        scan(&mut |rows, places| {
            if let Some(&first) = rows.first().filter(|_| used == 0) {
                origin = numbers.iter().map(|values| values.value(first as usize)).collect();
            }
            used += rows.len();
            let weighted = || {
                rows.iter().zip(places).map(|(&row, &place)| {
                    (row as usize, place as usize, cases.weight(row as usize))
                })
            };
            weighted().for_each(|(_, place, weight)| counts.cells[place] += weight);
            for ((values, origin), sums) in
                numbers.iter().zip(&origin).zip(means.as_mut_slice().chunks_mut(cells))
            {
                weighted().for_each(|(row, place, weight)| {
                    sums[place] += weight * (values.value(row) - origin)
                });
            }
        })?;
        means.row_iter_mut().zip(&counts.cells).for_each(|(mut sums, count)| sums /= *count);
        let mut within = Matrix::zeros(numbers.len(), numbers.len());
        if !numbers.is_empty() && used > 0 {
            scan(&mut |rows, places| {
                let length = padded(rows.len().max(1));
                buffer.clear();
                buffer.resize(length * numbers.len(), 0.0);
                for (j, column) in buffer.chunks_exact_mut(length).enumerate() {
                    numbers[j].gather(rows, origin[j], column);
                    let centres = &means.as_slice()[j * cells..][..cells];
                    column.iter_mut().zip(places).for_each(|(x, &at)| *x -= centres[at as usize]);
                    if let Some(weights) = cases.weights {
                        let roots = rows.iter().map(|&row| weights[row as usize].sqrt());
                        column.iter_mut().zip(roots).for_each(|(x, root)| *x *= root);
                    }
                }
                add_cross_products(&buffer, &mut within);
            })?;
        }
        require_finite(continuous.iter().enumerate().map(|(j, &v)| (v, within[(j, j)])))?;
        for (j, (mut column, origin)) in means.column_iter_mut().zip(&origin).enumerate() {
            // What is left of a variable that is constant within each cell is rounding.
            let occupied = column.iter().zip(&counts.cells).filter(|(_, &n)| n > 0.0);
            let between: f64 = occupied.map(|(mean, n)| n * mean * mean).sum();
            if within[(j, j)] <= 1e-24 * between {
                within[(j, j)] = 0.0;
            }
            column.add_scalar_mut(*origin);
        }
        Ok(Self { counts, continuous, means, within, rows: used })
    }
}
