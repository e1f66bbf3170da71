//! Dense tables over a few variables. The first variable varies fastest, as in an R array.

use crate::error::require;
use crate::limits::TABLE_CELLS;
use crate::{memory, sets, Result, VarSet};

/// The variables of a table, and the number of levels of each.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub variables: VarSet,
    pub levels: Vec<usize>,
}

impl Shape {
    /// The shape over `variables`, given the levels of all, unless it has too many cells.
    pub fn new(variables: &[usize], all_levels: &[usize]) -> Result<Self> {
        let levels: Vec<usize> = variables.iter().map(|&v| all_levels[v]).collect();
        TABLE_CELLS.check(levels.iter().map(|&l| l as f64).product(), variables)?;
        Ok(Self { variables: variables.to_vec(), levels })
    }

    /// The shape of a table on its own, whose variables are numbered from 0.
    pub fn alone(levels: &[usize]) -> Self {
        Self { variables: (0..levels.len()).collect(), levels: levels.to_vec() }
    }

    /// The cell of a row that observes each variable, at the given `level`.
    pub fn cell(&self, level: impl Fn(usize) -> Option<usize>) -> Option<usize> {
        let mut axes = self.variables.iter().zip(&self.levels).rev();
        axes.try_fold(0, |cell, (&v, levels)| Some(cell * levels + level(v)?))
    }

    pub fn cells(&self) -> usize {
        self.levels.iter().product()
    }

    /// The shape over some of the variables.
    pub fn restrict(&self, variables: &[usize]) -> Self {
        let places = sets::positions(variables, &self.variables);
        Self {
            variables: variables.to_vec(),
            levels: places.iter().map(|&i| self.levels[i]).collect(),
        }
    }

    /// How far apart consecutive levels of each variable lie.
    pub fn strides(&self) -> Vec<usize> {
        let advance =
            |stride: &mut usize, levels: &usize| Some(std::mem::replace(stride, *stride * levels));
        self.levels.iter().scan(1, advance).collect()
    }

    /// The stride of one of the variables.
    pub fn stride_of(&self, variable: usize) -> usize {
        self.levels[..sets::positions(&[variable], &self.variables)[0]].iter().product()
    }

    /// Sums `cells`, which have this shape, over all but `variables`.
    pub fn sum_onto(&self, cells: &[f64], variables: &[usize]) -> Result<Table> {
        let mut margin = Table::filled(self.restrict(variables), 0.0)?;
        Projection::new(self, &margin.shape).add(cells, &mut margin.cells);
        Ok(margin)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub shape: Shape,
    pub cells: Vec<f64>,
}

impl Table {
    pub fn new(shape: Shape, cells: Vec<f64>) -> Result<Self> {
        require(cells.len() == shape.cells(), "a table does not match its levels")?;
        Ok(Self { shape, cells })
    }

    pub fn filled(shape: Shape, value: f64) -> Result<Self> {
        Ok(Self { cells: memory::filled(value, shape.cells())?, shape })
    }

    /// The inverse of [`Self::arranged`].
    pub fn from_arranged(order: &[usize], all_levels: &[usize], cells: &[f64]) -> Result<Self> {
        let mut table = Self::filled(Shape::new(&sets::collect(order.to_vec()), all_levels)?, 0.0)?;
        require(cells.len() == table.cells.len(), "a table does not match its levels")?;
        let places = Projection::new(&table.shape.restrict(order), &table.shape);
        places.add(cells, &mut table.cells);
        Ok(table)
    }

    /// The cells with the variables in another `order`.
    pub fn arranged(&self, order: &[usize]) -> Result<Vec<f64>> {
        let mut cells = memory::filled(0.0, self.cells.len())?;
        let places = Projection::new(&self.shape.restrict(order), &self.shape);
        places.combine(&mut cells, &self.cells, |_, own| own);
        Ok(cells)
    }

    pub fn total(&self) -> f64 {
        self.cells.iter().sum()
    }

    pub fn positive_cells(&self) -> usize {
        self.cells.iter().filter(|&&cell| cell > 0.0).count()
    }

    /// The numbers of the positive cells.
    pub fn occupied(&self) -> Vec<usize> {
        (0..self.cells.len()).filter(|&cell| self.cells[cell] > 0.0).collect()
    }

    pub fn apply(&mut self, change: impl Fn(f64) -> f64) {
        self.cells.iter_mut().for_each(|cell| *cell = change(*cell));
    }

    /// Replaces each cell by `merge` of it and the same cell of a table of the same shape.
    pub fn merge(&mut self, other: &Self, merge: impl Fn(f64, f64) -> f64) {
        self.cells.iter_mut().zip(&other.cells).for_each(|(own, &other)| *own = merge(*own, other));
    }

    pub fn sum_onto(&self, variables: &[usize]) -> Result<Self> {
        self.shape.sum_onto(&self.cells, variables)
    }

    /// Replaces each cell by `combine` of it and the matching cell of a table over fewer variables.
    pub fn combine(&mut self, margin: &Self, combine: impl Fn(f64, f64) -> f64) {
        let projection = Projection::new(&self.shape, &margin.shape);
        projection.combine(&mut self.cells, &margin.cells, combine);
    }

    /// Each cell's share of its margin over `given`, with 0/0 = 0.
    pub fn conditional(&self, given: &[usize]) -> Result<Self> {
        memory::afford::<f64>(self.cells.len())?;
        let mut shares = self.clone();
        shares.combine(&self.sum_onto(given)?, ratio);
        Ok(shares)
    }

    /// The product of two tables, over the variables of both.
    pub fn product(&self, other: &Self, all_levels: &[usize]) -> Result<Self> {
        let variables = sets::union(&self.shape.variables, &other.shape.variables);
        let mut product = Self::filled(Shape::new(&variables, all_levels)?, 0.0)?;
        product.combine(self, |_, own| own);
        product.combine(other, |own, other| own * other);
        Ok(product)
    }
}

/// a / b, with 0/0 = 0.
#[inline]
pub fn ratio(a: f64, b: f64) -> f64 {
    if b == 0.0 {
        0.0
    } else {
        a / b
    }
}

/// The map from a table's cells to those of a margin. A cell's place in the margin is the sum of
/// an inner and an outer offset, so the map takes about the square root of the table's size.
pub struct Projection {
    inner: Vec<usize>,
    outer: Vec<usize>,
}

impl Projection {
    pub fn new(table: &Shape, margin: &Shape) -> Self {
        let inner_cells = table.cells().isqrt().max(16);
        let (mut inner, mut outer) = (Vec::with_capacity(4 * inner_cells), vec![0]);
        inner.push(0);
        for (variable, &levels) in table.variables.iter().zip(&table.levels) {
            let axis = margin.variables.binary_search(variable);
            let stride: usize = axis.map_or(0, |i| margin.levels[..i].iter().product());
            let offsets = if inner.len() < inner_cells { &mut inner } else { &mut outer };
            let known = offsets.len();
            offsets.reserve(known * levels.saturating_sub(1));
            for level in 1..levels {
                offsets.extend_from_within(..known);
                offsets[level * known..].iter_mut().for_each(|offset| *offset += level * stride);
            }
        }
        Self { inner, outer }
    }

    /// The place in the margin of each cell of the table, in order.
    pub fn places(&self) -> impl Iterator<Item = usize> + '_ {
        self.outer.iter().flat_map(|outer| self.inner.iter().map(move |inner| outer + inner))
    }

    /// The place in the margin of one cell.
    pub fn place(&self, cell: usize) -> usize {
        self.outer[cell / self.inner.len()] + self.inner[cell % self.inner.len()]
    }

    /// Adds each cell to its place in `margin`.
    pub fn add(&self, cells: &[f64], margin: &mut [f64]) {
        for (run, &outer) in cells.chunks_exact(self.inner.len()).zip(&self.outer) {
            let margin = &mut margin[outer..];
            run.iter().zip(&self.inner).for_each(|(cell, &inner)| margin[inner] += cell);
        }
    }

    /// Replaces each cell by `combine` of it and the value at its place in `margin`.
    pub fn combine(&self, cells: &mut [f64], margin: &[f64], combine: impl Fn(f64, f64) -> f64) {
        for (run, &outer) in cells.chunks_exact_mut(self.inner.len()).zip(&self.outer) {
            let margin = &margin[outer..];
            for (cell, &inner) in run.iter_mut().zip(&self.inner) {
                *cell = combine(*cell, margin[inner]);
            }
        }
    }
}
