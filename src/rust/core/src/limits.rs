//! Sizes past which a request is refused, before anything is allocated: a failed allocation
//! would end the user's process. The help page `closedform_limits` states each one.

use crate::{Error, Result};

pub struct Limit {
    pub most: f64,
    pub what: &'static str,
    pub unit: &'static str,
    pub remedy: &'static str,
}

impl Limit {
    /// Refuses `size` if it is past the limit, blaming `variables` if there are any.
    pub fn check(&self, size: f64, variables: &[usize]) -> Result<()> {
        if size <= self.most {
            return Ok(());
        }
        Err(Error::TooLarge {
            what: self.what,
            variables: variables.to_vec(),
            size,
            unit: self.unit,
            limit: self.most,
            remedy: self.remedy,
        })
    }
}

// Graphs and lattices

pub const GRAPH_EDGES: Limit = Limit {
    most: 5e7,
    what: "The graph is too large",
    unit: "edges",
    remedy: "Use a sparser model.",
};

pub const GRAPH_CLIQUES: Limit = Limit {
    most: 1e6,
    what: "The graph has too many cliques",
    unit: "or more",
    remedy: "Use a sparser graph.",
};

pub const ENTANGLED_VARIABLES: Limit = Limit {
    most: 3e4,
    what: "The graph is too entangled to triangulate",
    unit: "variables with many neighbours each",
    remedy: "Use a sparser model.",
};

pub const LATTICE_ELEMENTS: Limit = Limit {
    most: 1e5,
    what: "The lattice is too large to list",
    unit: "elements or more",
    remedy: "Its `$blocks` and `$parents` describe it in full.",
};

pub const ELEMENT_NAMES: Limit = Limit {
    most: 6e7,
    what: "The lattice's elements are too long to list",
    unit: "names or more",
    remedy: "Its `$blocks` and `$parents` describe it in full.",
};

pub const STATEMENT_NAMES: Limit = Limit {
    most: 6e7,
    what: "The independence statements are too long",
    unit: "names or more",
    remedy: "Ask about particular variables with `is_separated()`.",
};

pub const SEARCH_VARIABLES: Limit = Limit {
    most: 40_000.0,
    what: "The search is too large",
    unit: "variables",
    remedy: "Screen the variables first.",
};

// Categorical data

pub const TABLE_CELLS: Limit = Limit {
    most: 2e8,
    what: "The table is too large",
    unit: "cells",
    remedy: "Use fewer variables at a time, or merge rare levels.",
};

pub const MODEL_CELLS: Limit = Limit {
    most: 2e8,
    what: "The model's tables are too large together",
    unit: "cells",
    remedy: "Use smaller cliques, or merge rare levels.",
};

pub const TREE_CELLS: Limit = Limit {
    most: 5e7,
    what: "The model's tree width is too great, as its junction tree needs a table",
    unit: "cells",
    remedy: "Use a sparser model, or merge rare levels.",
};

pub const GAP_CLIQUES: Limit = Limit {
    most: 5e7,
    what: "The incomplete rows are too varied",
    unit: "or more distinct incomplete cliques",
    remedy: "Use fewer rows or smaller generators, or pass `na.action = na.omit`.",
};

pub const MODEL_TERMS: Limit = Limit {
    most: 5e6,
    what: "The model's generators hold too many terms",
    unit: "terms",
    remedy: "Use smaller generators.",
};

pub const DESIGN_WORK: Limit = Limit {
    most: 2e10,
    what: "The model's design is too large to analyse for zeros",
    unit: "cells times terms",
    remedy: "Use smaller generators, or merge rare levels.",
};

pub const DESIGN_ENTRIES: Limit = Limit {
    most: 5e7,
    what: "The model's design is too dense to analyse for zeros",
    unit: "entries or more",
    remedy: "Use smaller generators, or merge rare levels.",
};

pub const FREE_DIRECTIONS: Limit = Limit {
    most: 3000.0,
    what: "The search for cells with a zero fit is too large",
    unit: "unknowns",
    remedy: "Use a smaller model, or merge rare levels.",
};

pub const COEFFICIENTS: Limit = Limit {
    most: 5e6,
    what: "The model has too many coefficients to list",
    unit: "coefficients",
    remedy: "Ask for probabilities with `probability()`.",
};

pub const COVARIANCE_SIDE: Limit = Limit {
    most: 6000.0,
    what: "The covariance matrix of the coefficients is too large",
    unit: "coefficients",
    remedy: "Fit the margin that is of interest, or use a smaller model.",
};

pub const REPLICATES: Limit = Limit {
    most: 1e8,
    what: "There are too many replicates",
    unit: "were asked for",
    remedy: "Lower `replicates`.",
};

pub const SIMULATED_CASES: Limit = Limit {
    most: 1e9,
    what: "A stratum is too large to simulate",
    unit: "cases",
    remedy: "Use `method = \"asymptotic\"`.",
};

// Normal and mixed data

pub const MATRIX_ENTRIES: Limit = Limit {
    most: 4e8,
    what: "The covariance matrices are too large",
    unit: "entries",
    remedy: "Use fewer variables.",
};

pub const COUPLED_PARAMETERS: Limit = Limit {
    most: 12_000.0,
    what: "The information matrix is too large",
    unit: "parameters",
    remedy: "Use at most 150 variables, or pool the estimates from `impute_missing()`.",
};

pub const GRADIENT_ENTRIES: Limit = Limit {
    most: 4e8,
    what: "There are too many standard errors for so many parameters",
    unit: "derivatives",
    remedy: "Use fewer variables.",
};

pub const UNKNOWN_CELLS: Limit = Limit {
    most: 1e6,
    what: "A row of mixed data lacks too many discrete values to be summed",
    unit: "combinations",
    remedy: "Give more of them in `newdata`.",
};

// Results

pub const RESULT_VALUES: Limit = Limit {
    most: 1e9,
    what: "The result is too large",
    unit: "values",
    remedy: "Ask for fewer rows at a time.",
};
