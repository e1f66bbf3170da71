//! Conditional independence models whose likelihood factors into blocks.
//!
//! Data flows one way: columns, sufficient statistics ([`data`]), blocks ([`structure`]),
//! estimates ([`family`], [`network`], [`fit`]), inference ([`infer`]). Variables are numbered from
//! 0 and have no names here.

pub mod block;
pub mod data;
pub mod error;
pub mod family;
pub mod fit;
pub mod infer;
pub mod limits;
pub mod linalg;
pub mod memory;
pub mod network;
pub mod random;
pub mod runtime;
pub mod search;
pub mod sets;
pub mod structure;

pub use block::Block;
pub use error::{Error, Result};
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
