//! Cholesky factors that say where they fail, and stay fast on thousands of rows.
//!
//! nalgebra factors and solves the small diagonal blocks. Its own routines are not blocked, so
//! the rest goes through its matrix product.

use super::Matrix;
use crate::runtime::chunks;
use crate::{Cause, Result, Runtime};
use nalgebra::{DMatrixView, DMatrixViewMut, Dyn};
use std::ops::Range;

const SMALL: usize = 32;
const PANEL: usize = 256;
/// Well above the rounding errors in a matrix of cross-products.
pub const RIDGE: f64 = 1e-11;

/// The first column that is a linear combination of earlier ones, to within the tolerance.
#[derive(Debug, PartialEq)]
pub struct Dependent(pub usize);

/// The lower triangular L with A = L Lᵀ.
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Factors the symmetric `matrix`, of which it reads the lower triangle. Column j is dependent
    /// if its residual sum of squares is no more than `floors[j]`.
    pub fn new(
        mut matrix: Matrix,
        floors: &[f64],
        runtime: &Runtime,
    ) -> Result<std::result::Result<Self, Dependent>> {
        factor(&mut matrix, runtime)?;
        let is_sound = |&j: &usize| matrix[(j, j)].powi(2) > floors[j].max(1e-300);
        if let Some(column) = (0..floors.len()).find(|j| !is_sound(j)) {
            return Ok(Err(Dependent(column)));
        }
        matrix.fill_upper_triangle(0.0, 1);
        Ok(Ok(Self(matrix)))
    }

    /// Factors `matrix`, unless a pivot is no more than `tolerance` times its diagonal entry.
    pub fn relative(
        matrix: Matrix,
        tolerance: f64,
        runtime: &Runtime,
    ) -> Result<std::result::Result<Self, Dependent>> {
        let floors = matrix.diagonal().abs() * tolerance;
        Self::new(matrix, floors.as_slice(), runtime)
    }

    /// Factors a semidefinite `matrix`, with its diagonal raised a little. Whitening then leaves
    /// next to nothing of a vector in its range along the directions in which it is singular.
    pub fn regularized(mut matrix: Matrix, runtime: &Runtime) -> Result<Self> {
        let raised = |own: f64| if own > 0.0 { own * (1.0 + RIDGE) } else { 1.0 };
        matrix.set_diagonal(&matrix.diagonal().map(raised));
        let factor = Self::relative(matrix, 0.0, runtime)?;
        factor.map_err(|_| Cause::FlatLikelihood.of([]))
    }

    /// From L itself, which must have a positive diagonal.
    pub fn from_lower(lower: Matrix) -> Self {
        Self(lower)
    }

    /// The factor of XᵀX, found without forming it, unless the columns of X are dependent.
    pub fn of_columns(columns: Matrix) -> Option<Self> {
        let side = columns.ncols();
        let mut lower = columns.qr().r().transpose();
        let is_sound = |j: usize| lower[(j, j)].abs() > f64::EPSILON * lower.row(j).norm();
        if lower.ncols() < side || !(0..side).all(is_sound) {
            return None;
        }
        for (j, mut column) in lower.column_iter_mut().enumerate() {
            column *= column[j].signum();
        }
        Some(Self(lower))
    }

    pub fn lower(&self) -> &Matrix {
        &self.0
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * self.0.diagonal().iter().map(|pivot| pivot.ln()).sum::<f64>()
    }

    /// Replaces X by X L⁻ᵀ, whose rows have the inner products xᵀ A⁻¹ y.
    pub fn whiten_rows(&self, rows: &mut Matrix, runtime: &Runtime) -> Result<()> {
        let work = (rows.len() * self.0.nrows()) as f64 / 8.0;
        let panels = runtime.map(chunks(0..rows.nrows(), PANEL), work, |range| {
            let mut panel = rows.rows_range(range.clone()).clone_owned();
            whiten(&self.0, 0, panel.as_view_mut());
            Ok((range, panel))
        })?;
        panels.into_iter().for_each(|(range, panel)| rows.rows_range_mut(range).copy_from(&panel));
        Ok(())
    }

    /// As `whiten_rows`, on one thread, for as many leading variables as `rows` has columns.
    pub fn whiten_leading(&self, rows: DMatrixViewMut<f64>) {
        whiten(&self.0, 0, rows);
    }

    /// Replaces X by X L⁻¹, for as many leading variables as it has columns. After
    /// `whiten_leading`, that makes X A⁻¹.
    pub fn finish_solving(&self, rows: DMatrixViewMut<f64>) {
        finish_solving(&self.0, 0, rows);
    }

    /// A⁻¹.
    pub fn inverse(&self, runtime: &Runtime) -> Result<Matrix> {
        let mut root = Matrix::identity(self.0.nrows(), self.0.nrows());
        self.whiten_rows(&mut root, runtime)?;
        Ok(&root * root.transpose())
    }

    /// A⁻¹ B, for a few columns B.
    pub fn solve(&self, mut right: Matrix) -> Matrix {
        self.0.solve_lower_triangular_unchecked_mut(&mut right);
        self.0.tr_solve_lower_triangular_unchecked_mut(&mut right);
        right
    }
}

/// A pivot that is not positive is replaced by a tiny one, for the caller to find.
fn factor(matrix: &mut Matrix, runtime: &Runtime) -> Result<()> {
    let side = matrix.nrows();
    if side <= SMALL {
        let own = matrix.clone_owned();
        match nalgebra::Cholesky::new_with_substitute(own, f64::MIN_POSITIVE) {
            Some(factored) => matrix.copy_from(factored.l_dirty()),
            None => matrix.fill(0.0),
        }
        return Ok(());
    }
    for columns in chunks(0..side, if side > PANEL { PANEL } else { SMALL }) {
        let done = matrix.view_range(columns.clone(), ..columns.start).transpose();
        let residual = |rows: Range<usize>| {
            let mut block = matrix.view_range(rows.clone(), columns.clone()).clone_owned();
            block.gemm(-1.0, &matrix.view_range(rows, ..columns.start), &done, 1.0);
            block
        };
        let mut corner = residual(columns.clone());
        factor(&mut corner, runtime)?;
        let work = ((side - columns.end) * columns.len() * columns.end) as f64 / 8.0;
        let below = runtime.map(chunks(columns.end..side, PANEL), work, |rows| {
            let mut block = residual(rows.clone());
            whiten(&corner, 0, block.as_view_mut());
            Ok((rows, block))
        })?;
        for (rows, block) in below.into_iter().chain([(columns.clone(), corner)]) {
            matrix.view_range_mut(rows, columns.clone()).copy_from(&block);
        }
    }
    Ok(())
}

/// Solves with the diagonal block of `lower` that begins at `start`.
fn whiten(lower: &Matrix, start: usize, mut rows: DMatrixViewMut<f64>) {
    let side = rows.ncols();
    if side <= SMALL / 2 {
        for j in 0..side {
            let (done, mut column) = rows.columns_range_pair_mut(..j, j);
            (0..j).for_each(|k| column.axpy(-lower[(start + j, start + k)], &done.column(k), 1.0));
            column /= lower[(start + j, start + j)];
        }
        return;
    }
    let split = side / 2;
    let (mut left, mut right) = rows.columns_range_pair_mut(..split, split..);
    whiten(lower, start, left.as_view_mut());
    let below = transposed(lower, start + split..start + side, start..start + split);
    right.gemm(-1.0, &left, &below, 1.0);
    whiten(lower, start + split, right.as_view_mut());
}

fn finish_solving(lower: &Matrix, start: usize, mut rows: DMatrixViewMut<f64>) {
    let (side, split) = (rows.ncols(), rows.ncols() / 2);
    if side <= 1 {
        return rows.apply(|x| *x /= lower[(start, start)]);
    }
    let (mut left, mut right) = rows.columns_range_pair_mut(..split, split..);
    finish_solving(lower, start + split, right.as_view_mut());
    left.gemm(-1.0, &right, &lower.view((start + split, start), (side - split, split)), 1.0);
    finish_solving(lower, start, left.as_view_mut());
}

/// The transpose of part of a matrix, without a copy. It must be the right factor of a product:
/// nalgebra 0.33 writes out of bounds when a small left factor has strided columns.
fn transposed(
    matrix: &Matrix,
    rows: Range<usize>,
    columns: Range<usize>,
) -> DMatrixView<'_, f64, Dyn, Dyn> {
    let entries = &matrix.as_slice()[columns.start * matrix.nrows() + rows.start..];
    DMatrixView::from_slice_with_strides(entries, columns.len(), rows.len(), matrix.nrows(), 1)
}
