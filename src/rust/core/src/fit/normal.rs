//! The normal distribution whose density factors into given blocks.

use super::{fit_blocks, BlockFit};
use crate::data::{Patterns, Sample};
use crate::family::{Gaussian, Regression};
use crate::limits::{self, MATRIX_ENTRIES};
use crate::linalg::{select, Matrix, Vector};
use crate::{Block, Error, Result, Runtime};

#[derive(Clone, Debug)]
pub struct Normal {
    pub mean: Vector,
    pub covariance: Matrix,
}

impl Normal {
    /// Andersson and Perlman's reconstruction of the mean and covariance, parents first.
    pub fn from_regressions(
        blocks: &[Block],
        regressions: &[Regression],
        runtime: &Runtime,
    ) -> Result<Self> {
        let size: usize = blocks.iter().map(|block| block.variables.len()).sum();
        MATRIX_ENTRIES.check((size as f64).powi(2), &[])?;
        limits::afford::<f64>(2 * size * size)?;
        let mut normal = Self { mean: Vector::zeros(size), covariance: Matrix::zeros(size, size) };
        for (block, regression) in blocks.iter().zip(regressions) {
            runtime.check()?;
            normal.extend(block, regression);
        }
        Ok(normal)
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

/// The estimate, about the sample's shift, when every row observes whole scopes of blocks only.
pub fn fit_normal(
    blocks: &[Block],
    sample: &Sample,
    runtime: &Runtime,
) -> Result<BlockFit<Regression>> {
    check_rows(blocks, &sample.patterns)?;
    fit_blocks(&Gaussian, blocks, &sample.block_moments(blocks, runtime)?, runtime)
}

/// Theorem 3 of Andersson and Perlman: each scope K needs |K| + 1 rows. If one lacks them then so
/// does each scope that holds it, and the last to lack them is maximal.
pub fn check_rows(blocks: &[Block], patterns: &Patterns) -> Result<()> {
    for set in blocks.iter().rev().map(Block::scope) {
        let (mask, needed) = (patterns.mask_of(&set), set.len() + 1);
        let mut covering = (0..patterns.count()).filter(|&pattern| patterns.covers(pattern, &mask));
        let mut rows = 0;
        let suffice = |pattern: usize| {
            rows += patterns.rows[pattern];
            rows >= needed
        };
        if !covering.any(suffice) {
            return Err(Error::TooFewRows { set, rows, needed });
        }
    }
    Ok(())
}
