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
