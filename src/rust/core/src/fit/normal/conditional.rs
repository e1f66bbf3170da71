//! The distribution of a row's missing values given the rest.
//!
//! With the concentration matrix Λ, a row that lacks m of p values needs only the inverse of
//! Λ on those m, and O(m p) more.

use crate::linalg::lanes::{
    add_multiple, dot, lanes, multiply_add, padded, semidefinite_root, Lane,
};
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

/// Compiles `body` once for each small stride, so that its short loops are unrolled.
macro_rules! with_known_stride {
    ($stride:ident, $body:expr) => {
        with_known_stride!($stride, $body, 4 8 12 16)
    };
    ($stride:ident, $body:expr, $($known:literal)+) => {
        match $stride {
            $($known => {
                let $stride = $known;
                $body
            })+
            _ => $body,
        }
    };
}

/// Room for one pattern at a time.
#[derive(Default)]
pub struct Conditional {
    size: usize,
    stride: usize,
    covariance: Vec<f64>,
    root: Vec<f64>,
    values: Vec<f64>,
}

impl Conditional {
    /// Takes up the pattern that lacks the places `missing`.
    /// Returns the log-determinant of their conditional covariance.
    #[inline(always)]
    pub fn prepare(&mut self, precision: &Precision, missing: &[usize]) -> f64 {
        let (size, stride) = (missing.len(), padded(missing.len().max(1)));
        (self.size, self.stride) = (size, stride);
        self.root.clear();
        self.covariance.resize(size * stride, 0.0);
        self.values.resize(stride, 0.0);
        with_known_stride!(stride, invert(&mut self.covariance, stride, precision, missing))
    }

    /// The padded rows of the conditional covariance.
    #[inline(always)]
    pub fn covariance(&self) -> std::slice::ChunksExact<'_, f64> {
        self.covariance.chunks_exact(self.stride)
    }

    /// The conditional means for the padded row `z`, which holds 0 where it is missing.
    #[inline(always)]
    pub fn means(&mut self, precision: &Precision, missing: &[usize], z: &[f64]) -> &[f64] {
        let stride = self.stride;
        with_known_stride!(stride, {
            let values = &mut self.values[..stride];
            values.fill(0.0);
            for (i, &place) in missing.iter().enumerate() {
                let (pull, row) =
                    (dot(precision.row(place), z), &self.covariance[i * stride..][..stride]);
                values.iter_mut().zip(row).for_each(|(value, entry)| *value -= pull * entry);
            }
        });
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

/// Fills `matrix` with the inverse of the precision on `missing`, by Gauss-Jordan elimination, and
/// returns the log-determinant of that inverse.
#[inline(always)]
fn invert(matrix: &mut [f64], stride: usize, precision: &Precision, missing: &[usize]) -> f64 {
    for (i, &place) in missing.iter().enumerate() {
        let (own, row) = (&mut matrix[i * stride..][..stride], precision.row(place));
        own[stride - 4..].fill(0.0);
        for (own, &j) in own.iter_mut().zip(missing) {
            *own = row[j];
        }
    }
    let (mut product, mut logarithm) = (1.0_f64, 0.0);
    for k in 0..missing.len() {
        let (earlier, rest) = matrix.split_at_mut(k * stride);
        let (pivot_row, later) = rest.split_at_mut(stride);
        let inverse = pivot_row[k].recip();
        for (j, entry) in pivot_row.iter_mut().enumerate() {
            *entry = if j == k { inverse } else { *entry * inverse };
        }
        for rows in [earlier, later] {
            for row in rows.chunks_exact_mut(stride) {
                eliminate(row, pivot_row, k);
            }
        }
        product *= inverse;
        if !(1e-100..1e100).contains(&product) {
            logarithm += std::mem::replace(&mut product, 1.0).ln();
        }
    }
    logarithm + product.ln()
}

/// Column k is chosen by a mask: to store it on its own would stall the next load of the row.
#[inline(always)]
fn eliminate(row: &mut [f64], pivot_row: &[f64], k: usize) {
    let factor = -row[k];
    let pairs = bytemuck::cast_slice_mut::<f64, Lane>(row).iter_mut().zip(lanes(pivot_row));
    for (number, (lane, &pivots)) in pairs.enumerate() {
        let keep = &KEEP[if number == k / 4 { k % 4 } else { 4 }];
        let kept = [lane[0] * keep[0], lane[1] * keep[1], lane[2] * keep[2], lane[3] * keep[3]];
        *lane = multiply_add(kept, [factor; 4], pivots);
    }
}

static KEEP: [Lane; 5] = [
    [0.0, 1.0, 1.0, 1.0],
    [1.0, 0.0, 1.0, 1.0],
    [1.0, 1.0, 0.0, 1.0],
    [1.0, 1.0, 1.0, 0.0],
    [1.0; 4],
];
