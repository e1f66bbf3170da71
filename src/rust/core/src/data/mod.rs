//! Borrowed columns, and the sufficient statistics that estimators read in place of rows.

pub mod columns;
pub mod counts;
pub mod dictionary;
pub mod distinct;
pub mod interner;
pub mod irregular;
pub mod level_bits;
pub mod levels;
pub mod mixed;
pub mod moments;
pub mod patterns;
pub mod sample;
pub mod table;

pub use columns::{Cases, Codes, Column, Factor, Numeric};
pub use counts::Counts;
pub use levels::Levels;
pub use mixed::{CellMoments, MixedSample, Variable};
pub use moments::Moments;
pub use patterns::Patterns;
pub use sample::Sample;
pub use table::{Projection, Shape, Table};
