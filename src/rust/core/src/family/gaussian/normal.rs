//! A normal distribution, by its mean and covariance.

use super::{LeastSquares, Regression};
use crate::data::Moments;
use crate::limits::MATRIX_ENTRIES;
use crate::linalg::{select, Matrix, Vector};
use crate::{block, memory, Block, Result, Runtime};

#[derive(Clone, Debug)]
pub struct Normal {
    pub mean: Vector,
    pub covariance: Matrix,
}

impl Normal {
    /// Reconstructs the mean and covariance, parents first (Andersson and Perlman 1991).
    pub fn from_regressions(
        blocks: &[Block],
        regressions: &[Regression],
        runtime: &Runtime,
    ) -> Result<Self> {
        let size = block::size(blocks);
        MATRIX_ENTRIES.check((size as f64).powi(2), &[])?;
        memory::afford::<f64>(2 * size * size)?;
        let mut normal = Self { mean: Vector::zeros(size), covariance: Matrix::zeros(size, size) };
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

    /// The regression of a block's variables on its parents.
    pub fn regression(&self, block: &Block, runtime: &Runtime) -> Result<Regression> {
        let moments = self.moments(&block.scope(), self.mean.as_slice());
        let mut regression = Regression::from(LeastSquares::of(block, &moments, runtime)?);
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
