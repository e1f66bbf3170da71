//! Cross-products of columns, and of rows.

use super::lanes::{lanes, multiply_add, total, Lane};
use super::Matrix;
use crate::vectorized;
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};

/// Up to this many columns, the library's product spends longer packing its operands, and on the
/// half that symmetry gives for nothing, than plain inner products take.
const FEW_COLUMNS: usize = 64;

/// Adds XᵀX to `sums`, where `columns` holds the columns of X end to end, each of whole lanes.
pub fn add_cross_products(columns: &[f64], sums: &mut Matrix) {
    let side = sums.nrows();
    if side <= FEW_COLUMNS {
        return add_inner_products(lanes(columns), sums.as_mut_slice(), side);
    }
    let transposed = ArrayView2::from_shape((side, columns.len() / side), columns);
    add_gram(transposed.expect("whole columns"), sums);
}

/// Adds XᵀX to `sums`, where `rows` holds the rows of X, each padded to `stride`.
pub fn add_row_products(rows: &[f64], stride: usize, sums: &mut Matrix) {
    let padded = ArrayView2::from_shape((rows.len() / stride, stride), rows).expect("whole rows");
    add_gram(padded.split_at(ndarray::Axis(1), sums.nrows()).0.reversed_axes(), sums);
}

fn add_gram(transposed: ArrayView2<f64>, sums: &mut Matrix) {
    let mut sums = ArrayViewMut2::from_shape(sums.shape(), sums.as_mut_slice()).expect("a square");
    general_mat_mul(1.0, &transposed, &transposed.t(), 1.0, &mut sums);
}

vectorized! {
    /// Works on tiles of 3 × 3 inner products, whose sums fit in the vector registers.
    fn add_inner_products(columns: &[Lane], sums: &mut [f64], side: usize) {
        let length = columns.len() / side;
        let column = |k: usize| &columns[k.min(side - 1) * length..][..length];
        for (i, j) in (0..side).step_by(3).flat_map(|i| (0..=i).step_by(3).map(move |j| (i, j))) {
            let left = [column(i), column(i + 1), column(i + 2)];
            let right = [column(j), column(j + 1), column(j + 2)];
            let mut tile = [[[0.0; 4]; 3]; 3];
            for lane in 0..length {
                for (row, left) in tile.iter_mut().zip(left) {
                    for (sum, right) in row.iter_mut().zip(right) {
                        *sum = multiply_add(*sum, left[lane], right[lane]);
                    }
                }
            }
            let tile = std::hint::black_box(tile);
            for (row, a) in tile.iter().zip(i..side) {
                for (&lane, b) in row.iter().zip(j..side) {
                    sums[a * side + b] += total(lane);
                    if i != j {
                        sums[b * side + a] += total(lane);
                    }
                }
            }
        }
    }
}
