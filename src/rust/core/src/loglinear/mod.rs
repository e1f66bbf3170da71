//! Log-linear models that are not decomposable, and the design of any: proportional fitting, the
//! cells with a fit of 0, the rank, and the coefficients.

mod anderson;
pub mod coefficients;
mod cone;
pub mod design;
pub mod echelon;
mod face;
pub mod hierarchy;
mod null_space;
mod piece;
mod proportional_fitting;
mod squared_hinge;
pub mod terms;

use crate::data::Table;

/// Sufficient statistics, in the order of a model's cliques or of its generators. The latter say
/// less of where the data lie, which leaves more unknowns in the search for zeros.
#[derive(Clone, Copy)]
pub enum Margins<'a> {
    Cliques(&'a [Table]),
    Generators(&'a [Table]),
}

impl<'a> Margins<'a> {
    pub fn tables(self) -> &'a [Table] {
        let (Self::Cliques(tables) | Self::Generators(tables)) = self;
        tables
    }
}
