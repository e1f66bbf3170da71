//! Dense linear algebra, as the estimators need it.

mod cholesky;
pub mod lanes;
mod products;

pub use cholesky::{Cholesky, Dependent, RIDGE};
pub use products::{add_cross_products, add_row_products, cross_products, products_of_panels};

pub type Matrix = nalgebra::DMatrix<f64>;
pub type Vector = nalgebra::DVector<f64>;

/// The entries of `matrix` in the given rows and columns, in that order.
pub fn select(matrix: &Matrix, rows: &[usize], columns: &[usize]) -> Matrix {
    Matrix::from_fn(rows.len(), columns.len(), |i, j| matrix[(rows[i], columns[j])])
}
