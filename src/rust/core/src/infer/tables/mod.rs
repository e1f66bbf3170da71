//! Inference from fits of categorical data.

pub mod full_table;
