//! Inference from fits of categorical data.

pub mod coefficients;
pub mod completion;
pub mod cone;
pub mod edges;
pub mod full_table;
pub mod imputation;
pub mod information;
pub mod predict;
pub mod query;
pub mod residuals;
pub mod simulate;
