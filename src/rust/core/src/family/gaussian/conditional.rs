//! The distribution of a row's missing values given the rest.
//!
//! With the concentration matrix Λ, a row that lacks m of p values needs only the inverse of
//! Λ on those m, and O(m p) more.

use crate::linalg::lanes::{
    add_lanes, add_multiple, dot, lanes, multiply, multiply_add, padded, semidefinite_root, Lane,
};
use crate::linalg::{Matrix, Vector};
use crate::random::Stream;
use rand::Rng;
use rand_distr::StandardNormal;
use std::ops::Range;

/// The matrix Θ of the exponent −½ zᵀΘz, for z = (1, x), in padded rows.
pub struct Concentration {
    pub stride: usize,
    entries: Vec<f64>,
    /// Of the concentration matrix, which is Θ without the constant.
    pub log_determinant: f64,
    /// A matrix R with RᵀR = Θ, which stands in for Θ where that is too nearly singular.
    pub root: Option<Matrix>,
}

impl Concentration {
    pub fn zero(side: usize) -> Self {
        let entries = vec![0.0; side * padded(side)];
        Self { stride: padded(side), entries, log_determinant: 0.0, root: None }
    }

    pub fn add(&mut self, places: &[usize], part: &Matrix) {
        for (&i, column) in places.iter().zip(part.column_iter()) {
            let row = &mut self.entries[i * self.stride..][..self.stride];
            places.iter().zip(column.as_slice()).for_each(|(&j, entry)| row[j] += entry);
        }
    }

    #[inline(always)]
    pub fn row(&self, place: usize) -> &[f64] {
        &self.entries[place * self.stride..][..self.stride]
    }

    /// zᵀΘz, for a padded row.
    #[inline(always)]
    pub fn quadratic_form(&self, z: &[f64]) -> f64 {
        if let Some(root) = &self.root {
            return times_row(root, z).norm_squared();
        }
        self.entries.chunks_exact(self.stride).zip(z).map(|(row, own)| own * dot(row, z)).sum()
    }
}

#[cold]
fn times_row(matrix: &Matrix, z: &[f64]) -> Vector {
    matrix * Vector::from_column_slice(&z[..matrix.ncols()])
}

/// Room for one pattern at a time.
#[derive(Default)]
pub struct Conditional {
    size: usize,
    stride: usize,
    covariance: Vec<f64>,
    root: Vec<f64>,
    pulls: Vec<f64>,
    values: Vec<f64>,
    inverses: Inverses,
    /// What takes a row to its means, if the concentration has a root.
    coefficients: Option<Matrix>,
}

impl Conditional {
    /// Takes up the pattern that lacks the places `missing`, and returns the log-determinant of
    /// their conditional covariance. The next calls must be for the `upcoming` patterns, in order.
    #[inline(always)]
    pub fn prepare<'a>(
        &mut self,
        concentration: &Concentration,
        missing: &'a [usize],
        upcoming: impl Iterator<Item = &'a [usize]>,
    ) -> f64 {
        let (size, stride) = (missing.len(), padded(missing.len().max(1)));
        if size != self.size || self.values.is_empty() {
            (self.size, self.stride) = (size, stride);
            (self.covariance, self.values) = (vec![0.0; size * stride], vec![0.0; stride]);
        }
        self.root.clear();
        self.coefficients = None;
        if let Some(root) = concentration.root.as_ref().filter(|_| size > 0) {
            return self.prepare_from_root(root, missing);
        }
        if self.inverses.left.is_empty() {
            let (mut patterns, mut count) = ([missing; 4], 1);
            for next in upcoming.take(3).take_while(|next| next.len() == size) {
                patterns[count] = next;
                count += 1;
            }
            self.inverses.sweep(concentration, patterns);
            self.inverses.left = 0..count;
        }
        let lane = self.inverses.left.next().expect("a lane was filled") % 4;
        let mut entries = self.inverses.entries.iter();
        for i in 0..size {
            for (j, entry) in (0..i + 1).zip(entries.by_ref()) {
                self.covariance[i * stride + j] = -entry[lane];
                self.covariance[j * stride + i] = -entry[lane];
            }
        }
        self.inverses.log_determinants[lane]
    }

    /// The means make the norm of R z least, so they come from the QR factors of its columns.
    #[cold]
    fn prepare_from_root(&mut self, root: &Matrix, missing: &[usize]) -> f64 {
        let (orthogonal, upper) = root.select_columns(missing).qr().unpack();
        let mut spread = Matrix::identity(self.size, self.size);
        upper.solve_upper_triangular_unchecked_mut(&mut spread);
        self.coefficients = Some(-&spread * orthogonal.tr_mul(root));
        let padded = |matrix: Matrix| matrix.resize_vertically(self.stride, 0.0).data.into();
        (self.covariance, self.root) = (padded(&spread * spread.transpose()), padded(spread));
        -2.0 * upper.diagonal().iter().map(|pivot| pivot.abs().ln()).sum::<f64>()
    }

    /// The padded rows of the conditional covariance.
    #[inline(always)]
    pub fn covariance(&self) -> std::slice::ChunksExact<'_, f64> {
        self.covariance.chunks_exact(self.stride)
    }

    /// The conditional means for the padded row `z`, which holds 0 where it is missing.
    #[inline(always)]
    pub fn means(&mut self, concentration: &Concentration, missing: &[usize], z: &[f64]) -> &[f64] {
        if let Some(coefficients) = &self.coefficients {
            self.values[..self.size].copy_from_slice(times_row(coefficients, z).as_slice());
            return &self.values[..self.size];
        }
        self.pulls.clear();
        for &place in missing {
            self.pulls.push(-dot(concentration.row(place), z));
        }
        let (rows, width) = (lanes(&self.covariance), self.stride / 4);
        for (number, values) in self.values.chunks_exact_mut(4).enumerate() {
            let mut sum = [0.0; 4];
            for (i, &pull) in self.pulls.iter().enumerate() {
                sum = multiply_add(sum, [pull; 4], rows[i * width + number]);
            }
            values.copy_from_slice(&sum);
        }
        &self.values[..self.size]
    }

    /// A draw of the missing values.
    #[inline(always)]
    pub fn draw(
        &mut self,
        concentration: &Concentration,
        missing: &[usize],
        z: &[f64],
        stream: &mut Stream,
    ) -> &[f64] {
        self.means(concentration, missing, z);
        self.add_noise(|_| stream.sample(StandardNormal))
    }

    /// Rᵀg, where RᵀR is the conditional covariance and `entry` gives g.
    pub fn noise(&mut self, entry: impl FnMut(usize) -> f64) -> &[f64] {
        self.values.fill(0.0);
        self.add_noise(entry)
    }

    #[inline(always)]
    fn add_noise(&mut self, mut entry: impl FnMut(usize) -> f64) -> &[f64] {
        if self.root.is_empty() {
            self.root.extend_from_slice(&self.covariance);
            semidefinite_root(&mut self.root, self.stride);
        }
        for (i, row) in self.root.chunks_exact(self.stride).enumerate() {
            add_multiple(&mut self.values, entry(i), row);
        }
        &self.values[..self.size]
    }
}

/// Inverts the concentration on the missing places of up to four patterns of one size, a pattern to
/// each lane of the vector registers. The rows of one small matrix are too short to fill them.
#[derive(Default)]
struct Inverses {
    /// Minus the inverses: their lower triangles, row by row.
    entries: Vec<Lane>,
    column: Vec<Lane>,
    log_determinants: Lane,
    /// The lanes that have not been taken.
    left: Range<usize>,
}

impl Inverses {
    /// The sweep operator (Goodnight 1979).
    #[inline(always)]
    fn sweep(&mut self, concentration: &Concentration, patterns: [&[usize]; 4]) {
        let size = patterns[0].len();
        let [a, b, c, d] = patterns.map(|missing| &missing[..size]);
        self.entries.clear();
        for i in 0..size {
            let rows = [
                concentration.row(a[i]),
                concentration.row(b[i]),
                concentration.row(c[i]),
                concentration.row(d[i]),
            ];
            for j in 0..i + 1 {
                self.entries.push([rows[0][a[j]], rows[1][b[j]], rows[2][c[j]], rows[3][d[j]]]);
            }
        }
        let at = |i: usize, j: usize| i.max(j) * (i.max(j) + 1) / 2 + i.min(j);
        self.column.resize(size, [0.0; 4]);
        self.log_determinants = [0.0; 4];
        let mut products = [1.0; 4];
        for k in 0..size {
            for (i, entry) in self.column.iter_mut().enumerate() {
                *entry = std::mem::take(&mut self.entries[at(i, k)]);
            }
            // With row k cleared and a pivot of −1, one rank-one update does the whole sweep.
            let pivot = std::mem::replace(&mut self.column[k], [-1.0; 4]);
            let scale = [-1.0 / pivot[0], -1.0 / pivot[1], -1.0 / pivot[2], -1.0 / pivot[3]];
            let mut rest = &mut self.entries[..];
            for (i, &entry) in self.column.iter().enumerate() {
                let (row, later) = rest.split_at_mut(i + 1);
                add_lanes(row, multiply(entry, scale), &self.column);
                rest = later;
            }
            products = multiply(products, pivot);
            // Logarithms are slow, so one is taken only when a product could overflow.
            if k + 1 == size || products.iter().any(|product| !(1e-100..1e100).contains(product)) {
                for (logarithm, product) in self.log_determinants.iter_mut().zip(&mut products) {
                    *logarithm -= std::mem::replace(product, 1.0).ln();
                }
            }
        }
    }
}
