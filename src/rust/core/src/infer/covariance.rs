//! The covariance of a fit's estimates.

use crate::limits::VCOV_ENTRIES;
use crate::linalg::Matrix;
use crate::{memory, Result, Runtime};

/// The inverse of the information, on the scale of the estimates that are reported. What cannot be
/// estimated may be NaN.
pub trait Covariance {
    fn matrix(&self, runtime: &Runtime) -> Result<Matrix>;

    /// The diagonal, which often costs far less.
    fn variances(&self, runtime: &Runtime) -> Result<Vec<f64>>;
}

/// The covariance of one block's estimates, entry by entry.
pub struct BlockCovariance {
    pub size: usize,
    pub entry: Box<dyn Fn(usize, usize) -> f64>,
    /// For a probability, the cases behind it. For any other estimate, its residual df.
    pub support: Vec<f64>,
}

/// Where the likelihood factors, the estimates of different blocks are uncorrelated.
impl Covariance for Vec<BlockCovariance> {
    fn matrix(&self, runtime: &Runtime) -> Result<Matrix> {
        let side: usize = self.iter().map(|block| block.size).sum();
        VCOV_ENTRIES.check((side as f64).powi(2), &[])?;
        let mut matrix = Matrix::from_vec(side, side, memory::filled(0.0, side * side)?);
        let mut start = 0;
        for BlockCovariance { size, entry, .. } in self {
            for j in 0..*size {
                runtime.check()?;
                (0..*size).for_each(|i| matrix[(start + i, start + j)] = entry(i, j));
            }
            start += size;
        }
        Ok(matrix)
    }

    fn variances(&self, _: &Runtime) -> Result<Vec<f64>> {
        Ok(self.iter().flat_map(|block| (0..block.size).map(|i| (block.entry)(i, i))).collect())
    }
}
