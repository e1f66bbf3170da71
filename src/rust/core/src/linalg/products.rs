//! Cross-products of columns, and of rows.

use super::lanes::{lanes, multiply_add, total, Lane};
use super::Matrix;
use crate::runtime::chunks;
use crate::{memory, vectorized, Result, Runtime};
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};

/// Up to this many columns, the library's product spends longer packing its operands, and on the
/// half that symmetry gives for nothing, than plain inner products take.
const FEW_COLUMNS: usize = 64;
const PANEL: usize = 256;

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

/// XᵀX for a matrix of many columns, of which `fill(j, column)` writes each over zeros.
pub fn cross_products(
    rows: usize,
    columns: usize,
    fill: impl Fn(usize, &mut [f64]) + Sync,
    runtime: &Runtime,
) -> Result<Matrix> {
    memory::afford::<f64>(columns * (rows + 2 * columns))?;
    let width = columns.div_ceil(2).min(PANEL);
    let panels =
        runtime.map(chunks(0..columns, width), 5.0 * (rows * columns) as f64, |range| {
            let mut panel = Matrix::zeros(rows, range.len());
            range
                .zip(panel.as_mut_slice().chunks_mut(rows.max(1)))
                .for_each(|(j, column)| fill(j, column));
            Ok(panel)
        })?;
    products_of_panels(&panels, runtime)
}

/// XᵀX, where X is the panels side by side.
pub fn products_of_panels(panels: &[Matrix], runtime: &Runtime) -> Result<Matrix> {
    let (side, width) =
        (panels.iter().map(Matrix::ncols).sum(), panels.first().map_or(0, Matrix::ncols));
    let pairs: Vec<(usize, usize)> =
        (0..panels.len()).flat_map(|j| (0..=j).map(move |i| (i, j))).collect();
    let work = panels.iter().map(|panel| (panel.len() * side) as f64 / 8.0).sum();
    let tiles = runtime.map(pairs.iter().enumerate(), work, |(number, &(i, j))| {
        runtime.progress(|| format!("Cross-products: {}%", 100 * number / pairs.len()))?;
        let mut tile = Matrix::zeros(panels[i].ncols(), panels[j].ncols());
        let (left, right) = (transposed(&panels[i]), transposed(&panels[j]));
        add_product(right, left.reversed_axes(), &mut tile);
        Ok(tile)
    })?;
    let mut products = Matrix::zeros(side, side);
    for ((i, j), tile) in pairs.into_iter().zip(tiles) {
        products.view_mut((j * width, i * width), (tile.ncols(), tile.nrows())).tr_copy_from(&tile);
        products.view_mut((i * width, j * width), tile.shape()).copy_from(&tile);
    }
    Ok(products)
}

fn transposed(matrix: &Matrix) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((matrix.ncols(), matrix.nrows()), matrix.as_slice()).expect("a matrix")
}

fn add_gram(transposed: ArrayView2<f64>, sums: &mut Matrix) {
    add_product(transposed, transposed.t(), sums);
}

/// Adds the transpose of the product, as ndarray lays out by rows what nalgebra does by columns.
fn add_product(left: ArrayView2<f64>, right: ArrayView2<f64>, sums: &mut Matrix) {
    let shape = (sums.ncols(), sums.nrows());
    let mut sums = ArrayViewMut2::from_shape(shape, sums.as_mut_slice()).expect("a matrix");
    general_mat_mul(1.0, &left, &right, 1.0, &mut sums);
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
