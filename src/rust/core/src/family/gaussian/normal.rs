//! A normal distribution, by its mean and covariance.

use super::least_squares::factor;
use super::{LeastSquares, Regression};
use crate::data::Moments;
use crate::limits::MATRIX_ENTRIES;
use crate::linalg::{select, Cholesky, Matrix, Vector};
use crate::{block, memory, Block, Result, Runtime};

#[derive(Clone, Debug)]
pub struct Normal {
    pub mean: Vector,
    pub covariance: Matrix,
    /// A matrix R with R Rᵀ equal to the covariance, if that is too nearly singular to hold its own
    /// residual variances. Only a closed form has one.
    pub root: Option<Matrix>,
}

impl Normal {
    pub fn new(mean: Vector, covariance: Matrix) -> Self {
        Self { mean, covariance, root: None }
    }

    /// Reconstructs the mean and covariance, parents first (Andersson and Perlman 1991).
    pub fn from_regressions(
        blocks: &[Block],
        regressions: &[Regression],
        runtime: &Runtime,
    ) -> Result<Self> {
        let size = block::size(blocks);
        MATRIX_ENTRIES.check((size as f64).powi(2), &[])?;
        memory::afford::<f64>(2 * size * size)?;
        let mut normal = Self::new(Vector::zeros(size), Matrix::zeros(size, size));
        for (block, regression) in blocks.iter().zip(regressions) {
            runtime.check()?;
            normal.extend(block, regression);
        }
        Ok(normal)
    }

    /// The expected moments about `shift` of one case, over `variables`.
    pub fn moments(&self, variables: &[usize], shift: &[f64]) -> Moments {
        let centres =
            std::iter::once(1.0).chain(variables.iter().map(|&v| self.mean[v] - shift[v]));
        let centres = Vector::from_iterator(variables.len() + 1, centres);
        let mut products = &centres * centres.transpose();
        let mut spread = products.view_range_mut(1.., 1..);
        spread += select(&self.covariance, variables, variables);
        Moments { variables: variables.to_vec(), rows: 0, products }
    }

    /// The same for the scope of each block.
    pub fn block_moments(&self, blocks: &[Block], shift: &[f64]) -> Vec<Moments> {
        blocks.iter().map(|block| self.moments(&block.scope(), shift)).collect()
    }

    /// If there is a `root`, the columns whose cross-products are those moments.
    pub(super) fn columns(&self, variables: &[usize], shift: &[f64]) -> Option<Matrix> {
        let spread = self.root.as_ref()?.select_rows(variables).transpose();
        let mut columns = spread.insert_row(0, 0.0).insert_column(0, 0.0);
        columns[(0, 0)] = 1.0;
        variables.iter().zip(1..).for_each(|(&v, j)| columns[(0, j)] = self.mean[v] - shift[v]);
        Some(columns)
    }

    /// The factor of the moments of the constant and then `order`, which lie among `moments`.
    pub(super) fn factor(
        &self,
        moments: &Moments,
        order: &[usize],
        shift: &[f64],
        runtime: &Runtime,
    ) -> Result<Cholesky> {
        let from_root = self.columns(order, shift).and_then(Cholesky::of_columns);
        from_root.map_or_else(|| factor(moments, order, runtime), Ok)
    }

    /// The least squares of one case of a block, about `shift`.
    pub(super) fn least_squares(
        &self,
        block: &Block,
        shift: &[f64],
        runtime: &Runtime,
    ) -> Result<LeastSquares> {
        let moments = self.moments(&block.scope(), shift);
        Ok(LeastSquares::new(block, self.factor(&moments, &block.order(), shift, runtime)?, 1.0))
    }

    /// The regression of a block's variables on its parents.
    pub fn regression(&self, block: &Block, runtime: &Runtime) -> Result<Regression> {
        let mut regression =
            Regression::from(self.least_squares(block, self.mean.as_slice(), runtime)?);
        regression.shift(block, self.mean.as_slice());
        Ok(regression)
    }

    /// Entries of later variables are still 0, so whole columns can be combined.
    fn extend(&mut self, block: &Block, regression: &Regression) {
        let slopes = regression.coefficients.rows_range(1..);
        let mut with_earlier = self.covariance.select_columns(&block.parents) * slopes;
        let own: Vec<usize> = (0..block.variables.len()).collect();
        let within = slopes.transpose() * select(&with_earlier, &block.parents, &own)
            + &regression.covariance;
        let means = slopes.transpose() * self.mean.select_rows(&block.parents);
        for (j, &variable) in block.variables.iter().enumerate() {
            self.mean[variable] = regression.coefficients[(0, j)] + means[j];
            let mut column = with_earlier.column_mut(j);
            block.variables.iter().enumerate().for_each(|(i, &v)| column[v] = within[(i, j)]);
            self.covariance.set_column(variable, &column);
            self.covariance.row_mut(variable).tr_copy_from(&column);
        }
    }
}
