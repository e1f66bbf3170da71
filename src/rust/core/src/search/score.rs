//! What the search asks of a family.

use crate::data::counts::Scratch;
use crate::data::Levels;
use crate::structure::Pair;
use crate::{Result, Runtime};

/// The fit of the saturated model of any set of variables, on complete data.
pub trait Score: Sync {
    fn levels(&self) -> &Levels;

    /// The total weight of the cases.
    fn cases(&self) -> f64;

    /// The log-likelihood, up to terms that cancel in the test of any edge. NaN if there is no
    /// estimate, for want of rows, or if the table is too large.
    fn of_set(&self, set: &[usize], scratch: &mut Scratch, runtime: &Runtime) -> Result<f64>;

    /// A rough count of the operations that `of_set` takes.
    fn work(&self, set: &[usize]) -> f64;

    /// By about what factor an absent edge's G² exceeds its χ² approximation, when its ends have
    /// the common neighbours `given`.
    fn inflation(&self, pair: Pair, given: &[usize]) -> f64;

    /// No G² of the pair is larger than this.
    fn most_statistic(&self, _: Pair) -> f64 {
        f64::INFINITY
    }
}
