//! Fits of categorical data.

pub mod decomposable;
