//! Sizes past which a request is refused, before anything is allocated: a failed allocation
//! would end the user's process. The help page `closedform_limits` states each one.

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub name: &'static str,
    pub most: f64,
}

impl Limit {
    const fn new(name: &'static str, most: f64) -> Self {
        Self { name, most }
    }

    /// Refuses `size` if it is past the limit, blaming `variables` if there are any.
    pub fn check(self, size: f64, variables: &[usize]) -> Result<()> {
        let refusal = || Error::TooLarge { limit: self, size, variables: variables.to_vec() };
        (size <= self.most).then_some(()).ok_or_else(refusal)
    }
}

// Graphs and lattices
pub const GRAPH_EDGES: Limit = Limit::new("graph_edges", 5e7);
pub const GRAPH_CLIQUES: Limit = Limit::new("graph_cliques", 1e6);
pub const ENTANGLED_VARIABLES: Limit = Limit::new("entangled_variables", 3e4);
pub const LATTICE_ELEMENTS: Limit = Limit::new("lattice_elements", 1e5);
pub const ELEMENT_NAMES: Limit = Limit::new("element_names", 6e7);
pub const STATEMENT_NAMES: Limit = Limit::new("statement_names", 6e7);
pub const MODEL_CHANGES: Limit = Limit::new("model_changes", 1e5);
pub const SEARCH_VARIABLES: Limit = Limit::new("search_variables", 40_000.0);

// Categorical data
pub const TABLE_CELLS: Limit = Limit::new("table_cells", 2e8);
pub const MODEL_CELLS: Limit = Limit::new("model_cells", 2e8);
pub const TREE_CELLS: Limit = Limit::new("tree_cells", 5e7);
pub const INCOMPLETE_CLIQUES: Limit = Limit::new("incomplete_cliques", 5e7);
pub const MODEL_TERMS: Limit = Limit::new("model_terms", 5e6);
pub const DESIGN_WORK: Limit = Limit::new("design_work", 2e10);
pub const DESIGN_ENTRIES: Limit = Limit::new("design_entries", 5e7);
pub const FREE_DIRECTIONS: Limit = Limit::new("free_directions", 3000.0);
pub const COEFFICIENTS: Limit = Limit::new("coefficients", 5e6);
pub const COVARIANCE_SIDE: Limit = Limit::new("covariance_side", 6000.0);
pub const REPLICATES: Limit = Limit::new("replicates", 1e8);
pub const SIMULATED_CASES: Limit = Limit::new("simulated_cases", 1e9);

// Normal and mixed data
pub const MATRIX_ENTRIES: Limit = Limit::new("matrix_entries", 4e8);
pub const VCOV_ENTRIES: Limit = Limit::new("vcov_entries", 4e8);
pub const COUPLED_PARAMETERS: Limit = Limit::new("coupled_parameters", 12_000.0);
pub const GRADIENT_ENTRIES: Limit = Limit::new("gradient_entries", 4e8);
pub const UNKNOWN_CELLS: Limit = Limit::new("unknown_cells", 1e6);

// Results
pub const INFLUENCE_TOTALS: Limit = Limit::new("influence_totals", 2e8);
pub const RESULT_VALUES: Limit = Limit::new("result_values", 1e9);
