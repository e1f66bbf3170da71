//! Fits of categorical data.

pub mod anderson;
mod bordered;
pub mod decomposable;
pub mod design;
pub mod echelon;
pub mod evidence;
pub mod face;
pub mod factored;
pub mod hierarchical;
pub mod hierarchy;
pub mod incomplete;
pub mod lattice;
pub mod missing;
pub mod null_space;
pub mod piece;
pub mod scaling;
mod shortfall;
pub mod terms;

pub use decomposable::fit_decomposable;
pub use hierarchical::fit_hierarchical;
pub use incomplete::Effort;
pub use lattice::fit_lattice;

use crate::data::Table;
use crate::sets::VarSet;
use crate::Block;

/// A fitted distribution, as the table of each block given its parents.
#[derive(Clone, Debug, Default)]
pub struct TableFit {
    pub blocks: Vec<Block>,
    pub conditionals: Vec<Table>,
    pub log_likelihood: f64,
    /// The number of free parameters.
    pub dimension: f64,
    /// The number of cases, and of those that are incomplete.
    pub total: f64,
    pub incomplete: f64,
    /// The rank of the design on the cells with a positive fit.
    pub rank: f64,
    /// Cells with a positive fit, less the rank of the design on them. Infinite past 1e308.
    pub residual_df: f64,
    /// The possible cells of the full table, over the levels that occur.
    pub cells: f64,
    pub search: Search,
}

/// How the maximum was reached. The default is a closed form.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub iterations: usize,
    pub stopped_short: bool,
    pub doubt: Option<Doubt>,
}

/// Why the estimate may not be the only one, with variables whose distribution is in doubt.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    NotIdentified(VarSet),
    MultipleMaxima(VarSet),
}
