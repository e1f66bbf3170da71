//! The distribution of a row's missing values given the rest.
//!
//! With the concentration matrix Λ, a row that lacks m of p values needs only the inverse of
//! Λ on those m, and O(m p) more.

use crate::linalg::lanes::{add_multiple, dot, padded, semidefinite_root};
use crate::linalg::Matrix;
use crate::random::Stream;
use rand::Rng;
use rand_distr::StandardNormal;

/// The matrix Θ of the exponent −½ zᵀΘz, for z = (1, x), in padded rows.
pub struct Precision {
    pub stride: usize,
    entries: Vec<f64>,
    /// Of the concentration matrix, which is Θ without the constant.
    pub log_determinant: f64,
}

impl Precision {
    pub fn zero(side: usize) -> Self {
        Self { stride: padded(side), entries: vec![0.0; side * padded(side)], log_determinant: 0.0 }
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
        self.entries.chunks_exact(self.stride).zip(z).map(|(row, own)| own * dot(row, z)).sum()
    }
}

/// Room for one pattern at a time.
#[derive(Default)]
pub struct Conditional {
    size: usize,
    stride: usize,
    covariance: Vec<f64>,
    root: Vec<f64>,
    pivot_row: Vec<f64>,
    values: Vec<f64>,
}

impl Conditional {
    /// Takes up the pattern that lacks the places `missing`, by Gauss-Jordan elimination.
    /// Returns the log-determinant of their conditional covariance.
    #[inline(always)]
    pub fn prepare(&mut self, precision: &Precision, missing: &[usize]) -> f64 {
        let (size, stride) = (missing.len(), padded(missing.len().max(1)));
        (self.size, self.stride) = (size, stride);
        self.root.clear();
        self.covariance.clear();
        self.covariance.resize(size * stride, 0.0);
        self.pivot_row.resize(stride, 0.0);
        self.values.resize(stride, 0.0);
        for (own, &i) in self.covariance.chunks_exact_mut(stride).zip(missing) {
            let row = precision.row(i);
            own.iter_mut().zip(missing).for_each(|(own, &j)| *own = row[j]);
        }
        let (mut product, mut logarithm) = (1.0_f64, 0.0);
        for k in 0..size {
            let inverse = self.covariance[k * stride + k].recip();
            self.pivot_row.copy_from_slice(&self.covariance[k * stride..][..stride]);
            for (i, row) in self.covariance.chunks_exact_mut(stride).enumerate() {
                if i == k {
                    row.iter_mut().for_each(|entry| *entry *= inverse);
                    row[k] = inverse;
                } else {
                    let factor = -row[k] * inverse;
                    add_multiple(row, factor, &self.pivot_row);
                    row[k] = factor;
                }
            }
            product *= inverse;
            if !(1e-100..1e100).contains(&product) {
                logarithm += std::mem::replace(&mut product, 1.0).ln();
            }
        }
        logarithm + product.ln()
    }

    /// The padded rows of the conditional covariance.
    #[inline(always)]
    pub fn covariance(&self) -> std::slice::ChunksExact<'_, f64> {
        self.covariance.chunks_exact(self.stride)
    }

    /// The conditional means for the padded row `z`, which holds 0 where it is missing.
    #[inline(always)]
    pub fn means(&mut self, precision: &Precision, missing: &[usize], z: &[f64]) -> &[f64] {
        self.values.fill(0.0);
        for (row, &place) in self.covariance.chunks_exact(self.stride).zip(missing) {
            add_multiple(&mut self.values, -dot(precision.row(place), z), row);
        }
        &self.values[..self.size]
    }

    /// A draw of the missing values.
    #[inline(always)]
    pub fn draw(
        &mut self,
        precision: &Precision,
        missing: &[usize],
        z: &[f64],
        stream: &mut Stream,
    ) -> &[f64] {
        self.means(precision, missing, z);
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
