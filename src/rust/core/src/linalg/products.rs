//! Cross-products of columns.

use super::Matrix;
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};

/// Adds XᵀX to `sums`, where `columns` holds the columns of X end to end.
pub fn add_cross_products(columns: &[f64], sums: &mut Matrix) {
    let side = sums.nrows();
    let transposed =
        ArrayView2::from_shape((side, columns.len() / side), columns).expect("whole columns");
    let mut sums = ArrayViewMut2::from_shape((side, side), sums.as_mut_slice()).expect("a square");
    general_mat_mul(1.0, &transposed, &transposed.t(), 1.0, &mut sums);
}
