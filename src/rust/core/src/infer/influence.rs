//! Influence values, and the sums of them from which empirical variances are made.
//!
//! A case's influence on an estimate is the derivative of that estimate by the case's weight
//! (Binder 1983). A family supplies them a few rows at a time, and only their sums are kept.

use crate::data::Factor;
use crate::limits::{INFLUENCE_TOTALS, MATRIX_ENTRIES};
use crate::linalg::{add_row_products, Matrix, Vector};
use crate::runtime::chunks;
use crate::{memory, Result, Runtime};

const CHUNK_ROWS: usize = 512;
const MOST_TASKS: usize = 8;

/// Takes a row's place in the list that was asked for, and its values.
pub type Visitor<'v> = &'v mut dyn FnMut(usize, &[f64]);

pub trait Influence: Sync {
    /// The number of values in a row.
    fn size(&self) -> usize;

    /// Visits each of `rows` that observes anything, with the values of one case like it.
    fn visit(&self, rows: &[u32], visitor: Visitor);

    /// A small number for each row, such that rows with one number have the same values.
    fn kinds(&self) -> Option<&[u32]> {
        None
    }
}

/// How much each row counts.
#[derive(Clone, Copy)]
pub struct Weights<'a> {
    pub rows: usize,
    pub values: Option<&'a [f64]>,
    /// Whether a row of weight 2 is two cases, and not one that counts double.
    pub are_frequencies: bool,
}

impl Weights<'_> {
    pub fn of(&self, row: usize) -> f64 {
        self.values.map_or(1.0, |values| values[row])
    }

    /// The weight of each case in a row.
    pub fn each_case(&self, row: usize) -> f64 {
        if self.are_frequencies {
            1.0
        } else {
            self.of(row)
        }
    }

    /// The sum over a row's cases of this power of their weights.
    pub fn power(&self, row: usize, power: i32) -> f64 {
        match self.of(row) {
            0.0 => 0.0,
            weight => weight * self.each_case(row).powi(power - 1),
        }
    }

    /// The rows that count, each cluster's together.
    pub fn rows_by(&self, clusters: Option<Factor>) -> Vec<u32> {
        let is_placed = |row: usize| clusters.is_none_or(|own| own.level(row).is_some());
        let counted = (0..self.rows).filter(|&row| self.of(row) > 0.0 && is_placed(row));
        let mut rows: Vec<u32> = counted.map(|row| row as u32).collect();
        if let Some(clusters) = clusters {
            rows.sort_by_cached_key(|&row| clusters.level(row as usize));
        }
        rows
    }
}

/// Sums over independent cases, each with its weight w and its values u.
pub struct Products {
    pub cases: f64,
    /// Σ (w u)², and Σ (w u)⁴.
    pub squares: Vector,
    pub fourth_powers: Vector,
    /// Σ w² u uᵀ, or nothing if it was not asked for.
    pub matrix: Matrix,
}

#[derive(Clone, Copy)]
pub struct Sums<'a> {
    pub influence: &'a dyn Influence,
    pub weights: Weights<'a>,
    pub runtime: &'a Runtime,
}

impl Sums<'_> {
    /// Σ w u, with a column for each cluster or, without any, for each row.
    pub fn totals(&self, clusters: Option<Factor>) -> Result<Matrix> {
        self.by_cluster(clusters, 1, |value| value)
    }

    /// Σ (w u)² over the cases of each cluster.
    pub fn squares(&self, clusters: Factor) -> Result<Matrix> {
        self.by_cluster(Some(clusters), 2, |value| value * value)
    }

    fn by_cluster(
        &self,
        clusters: Option<Factor>,
        power: i32,
        term: impl Fn(f64) -> f64 + Sync,
    ) -> Result<Matrix> {
        let (size, count) =
            (self.influence.size(), clusters.map_or(self.weights.rows, |c| c.levels));
        INFLUENCE_TOTALS.check(size as f64 * count as f64, &[])?;
        memory::afford::<f64>(3 * size * count)?;
        let cluster_of =
            |row: u32| clusters.and_then(|own| own.level(row as usize)).unwrap_or(row as usize);
        let rows = self.weights.rows_by(clusters);
        let parts = self.runtime.map(rows.chunks(CHUNK_ROWS), self.work(rows.len()), |rows| {
            let first = cluster_of(rows[0]);
            let mut part = vec![0.0; size * (cluster_of(rows[rows.len() - 1]) + 1 - first)];
            self.influence.visit(rows, &mut |i, values| {
                let weight = self.weights.power(rows[i] as usize, power);
                let sums = &mut part[(cluster_of(rows[i]) - first) * size..];
                sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * term(value));
            });
            Ok((first, part))
        })?;
        let mut totals = Matrix::zeros(size, count);
        for (first, part) in parts {
            let sums = totals.as_mut_slice()[first * size..].iter_mut();
            sums.zip(part).for_each(|(sum, value)| *sum += value);
        }
        Ok(totals)
    }

    /// With their `matrix` if `full`.
    pub fn products(&self, full: bool) -> Result<Products> {
        let size = self.influence.size();
        let side = if full { size } else { 0 };
        MATRIX_ENTRIES.check((side as f64).powi(2), &[])?;
        let tasks = (4_000_000 / (side * side).max(1)).clamp(2, MOST_TASKS);
        memory::afford::<f64>((tasks + 1) * side * side)?;
        let (rows, powers) = self.by_kind(3, |row, j| self.weights.power(row, 2 * j as i32));
        let zero = || Products {
            cases: 0.0,
            squares: Vector::zeros(size),
            fourth_powers: Vector::zeros(size),
            matrix: Matrix::zeros(side, side),
        };
        let shares = chunks(0..rows.len(), rows.len().div_ceil(tasks).max(64));
        let parts = self.runtime.map(shares, self.work(rows.len()), |share| {
            let (mut sums, mut scaled) = (zero(), Vec::new());
            for chunk in chunks(share, CHUNK_ROWS) {
                self.runtime.check()?;
                scaled.clear();
                self.influence.visit(&rows[chunk.clone()], &mut |i, values| {
                    let [cases, second, fourth] = [0, 1, 2].map(|j| powers[(chunk.start + i, j)]);
                    sums.cases += cases;
                    let moments = sums.squares.iter_mut().zip(sums.fourth_powers.iter_mut());
                    for ((square, fourth_power), value) in moments.zip(values) {
                        *square += second * value.powi(2);
                        *fourth_power += fourth * value.powi(4);
                    }
                    let root = second.sqrt();
                    scaled.extend(values[..side].iter().map(|value| root * value));
                });
                if !scaled.is_empty() {
                    add_row_products(&scaled, side, &mut sums.matrix);
                }
            }
            Ok(sums)
        })?;
        Ok(parts.into_iter().fold(zero(), |all, part| Products {
            cases: all.cases + part.cases,
            squares: all.squares + part.squares,
            fourth_powers: all.fourth_powers + part.fourth_powers,
            matrix: all.matrix + part.matrix,
        }))
    }

    /// The weighted mean of the values under each of `count` other sets of weights, as columns.
    pub fn means(&self, count: usize, weight: impl Fn(usize, usize) -> f64) -> Result<Matrix> {
        let size = self.influence.size();
        memory::afford::<f64>(count * (self.weights.rows + (MOST_TASKS + 1) * size))?;
        let (rows, weights) = self.by_kind(count, weight);
        let shares = chunks(0..rows.len(), rows.len().div_ceil(MOST_TASKS).max(64));
        let parts = self.runtime.map(shares, self.work(rows.len()), |share| {
            let mut sums = Matrix::zeros(size + 1, count);
            for chunk in chunks(share, CHUNK_ROWS) {
                self.runtime.check()?;
                let mut panel = Matrix::zeros(size + 1, chunk.len());
                self.influence.visit(&rows[chunk.clone()], &mut |i, values| {
                    panel.column_mut(i).rows_mut(0, size).copy_from_slice(values);
                    panel[(size, i)] = 1.0;
                });
                sums.gemm(1.0, &panel, &weights.rows_range(chunk), 1.0);
            }
            Ok(sums)
        })?;
        let sums = parts.into_iter().fold(Matrix::zeros(size + 1, count), |all, part| all + part);
        Ok(Matrix::from_fn(size, count, |i, j| sums[(i, j)] / sums[(size, j)]))
    }

    /// One row of each kind that counts, and `count` columns of terms summed within the kinds.
    fn by_kind(&self, count: usize, term: impl Fn(usize, usize) -> f64) -> (Vec<u32>, Matrix) {
        let rows = self.weights.rows_by(None);
        let Some(kinds) = self.influence.kinds() else {
            let terms = Matrix::from_fn(rows.len(), count, |i, j| term(rows[i] as usize, j));
            return (rows, terms);
        };
        let mut leaders: Vec<u32> = Vec::new();
        let mut places: Vec<Option<usize>> = Vec::new();
        let mut place_of = |&row: &u32| {
            let kind = kinds[row as usize] as usize;
            places.resize(places.len().max(kind + 1), None);
            *places[kind].get_or_insert_with(|| {
                leaders.push(row);
                leaders.len() - 1
            })
        };
        let places: Vec<usize> = rows.iter().map(&mut place_of).collect();
        let mut sums = Matrix::zeros(leaders.len(), count);
        for (j, mut column) in sums.column_iter_mut().enumerate() {
            rows.iter().zip(&places).for_each(|(&row, &i)| column[i] += term(row as usize, j));
        }
        (leaders, sums)
    }

    fn work(&self, rows: usize) -> f64 {
        20.0 * rows as f64 * self.influence.size() as f64
    }
}

/// Values that depend only on a row's kind.
pub struct Lookup {
    pub kinds: Vec<u32>,
    /// `None` for a kind that observes nothing.
    pub values: Vec<Option<Vec<f64>>>,
    pub size: usize,
}

impl Influence for Lookup {
    fn size(&self) -> usize {
        self.size
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        for (i, &row) in rows.iter().enumerate() {
            if let Some(values) = &self.values[self.kinds[row as usize] as usize] {
                visitor(i, values);
            }
        }
    }

    fn kinds(&self) -> Option<&[u32]> {
        Some(&self.kinds)
    }
}

/// Values less their weighted mean, which is not 0 away from an estimate.
pub struct Centred<'a> {
    uncentred: &'a dyn Influence,
    pub mean: Vector,
}

impl<'a> Centred<'a> {
    pub fn new(sums: Sums<'a>) -> Result<Self> {
        let mean = sums.means(1, |row, _| sums.weights.of(row))?.column(0).into();
        Ok(Self { uncentred: sums.influence, mean })
    }
}

impl Influence for Centred<'_> {
    fn size(&self) -> usize {
        self.mean.len()
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let mut centred = vec![0.0; self.size()];
        self.uncentred.visit(rows, &mut |i, values| {
            let pairs = values.iter().zip(self.mean.as_slice());
            centred.iter_mut().zip(pairs).for_each(|(own, (value, mean))| *own = value - mean);
            visitor(i, &centred);
        });
    }

    fn kinds(&self) -> Option<&[u32]> {
        self.uncentred.kinds()
    }
}

/// The values of several parts, one after another. A part that skips a row has 0 there.
impl Influence for Vec<Box<dyn Influence + '_>> {
    fn size(&self) -> usize {
        self.iter().map(|part| part.size()).sum()
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let size = self.size();
        let (mut all, mut visited) = (vec![0.0; size * rows.len()], vec![false; rows.len()]);
        let mut start = 0;
        for part in self {
            part.visit(rows, &mut |i, values| {
                all[i * size + start..][..values.len()].copy_from_slice(values);
                visited[i] = true;
            });
            start += part.size();
        }
        (0..rows.len()).filter(|&i| visited[i]).for_each(|i| visitor(i, &all[i * size..][..size]));
    }
}
