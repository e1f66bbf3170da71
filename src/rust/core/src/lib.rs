//! Conditional independence models whose likelihood factors into blocks.
//!
//! A [`structure`] gives blocks, and [`data`] their sufficient statistics. [`fit`], [`infer`] and
//! [`search`] are generic over small traits, which each [`family`] implements. Variables are
//! numbered from 0 and have no names here.

pub mod block;
pub mod data;
pub mod error;
pub mod family;
pub mod fit;
pub mod infer;
pub mod limits;
pub mod linalg;
pub mod loglinear;
pub mod memory;
pub mod network;
pub mod random;
pub mod runtime;
pub mod search;
pub mod sets;
pub mod structure;

pub use block::Block;
pub use error::{Cause, Error, Result};
pub use runtime::Runtime;
pub use sets::VarSet;

/// Compiles a loop once per instruction set, and picks one at run time.
macro_rules! vectorized {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx2+fma+bmi2+popcnt"))]
        $function
    };
}
pub(crate) use vectorized;
