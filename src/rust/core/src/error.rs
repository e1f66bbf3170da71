//! Every way in which a computation can be refused, with its evidence. The caller knows the
//! variables' names and the remedies, and words the message.

use crate::limits::Limit;
use crate::{sets, VarSet};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{cause:?} in the variables {variables:?}")]
    Refused { cause: Cause, variables: Vec<usize> },
    #[error("{set:?} is observed in {rows} rows, and needs {needed}")]
    TooFewRows { set: VarSet, rows: usize, needed: usize },
    #[error("{variable} is constant in the {rows} rows that observe {set:?}")]
    Constant { variable: usize, set: VarSet, rows: usize },
    #[error("{variables:?} are collinear in {rows} rows")]
    Collinear { variables: VarSet, rows: usize },
    #[error("{size} is past {limit:?} in the variables {variables:?}")]
    TooLarge { limit: Limit, size: f64, variables: VarSet },
    #[error("there is no memory for {bytes} bytes")]
    OutOfMemory { bytes: f64 },
    #[error("the input is malformed: {0}")]
    Malformed(&'static str),
    #[error("interrupted")]
    Interrupted,
}

/// The causes whose only evidence is a list of variables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    ChordlessCycle,
    /// A clique of the graph is no generator.
    NotGraphical,
    /// A path links two discrete variables, which are not joined, through continuous ones.
    ForbiddenPath,
    /// The likelihood grows without bound as their covariance matrix becomes singular.
    Unbounded,
    FlatLikelihood,
    /// The continuous variable is constant within each cell of the others.
    ConstantWithinCells,
    /// The first variable is never observed in some cell of the others.
    UnobservedCell,
    NeverObserved,
    Infinite,
    NoRows,
    /// Their missing values leave a mixed model no closed form.
    NoClosedForm,
    IncompleteMixedSearch,
    /// A margin that was counted elsewhere has lost rows.
    IncompleteMargin,
    CountInStructuralZero,
    ImpossibleEvidence,
    FractionalCounts,
}

impl Cause {
    pub fn of(self, variables: impl IntoIterator<Item = usize>) -> Error {
        Error::Refused { cause: self, variables: variables.into_iter().collect() }
    }

    /// Fails if there are any `variables` to blame.
    pub fn check(self, variables: impl IntoIterator<Item = usize>) -> Result<()> {
        let variables = sets::collect(variables);
        variables.is_empty().then_some(()).ok_or_else(|| self.of(variables))
    }
}

impl Error {
    /// Whether the data give the model no estimate, so that another model or start may do.
    pub fn is_no_mle(&self) -> bool {
        use Cause::{ConstantWithinCells, FlatLikelihood, Unbounded, UnobservedCell};
        match self {
            Self::Refused { cause, .. } => {
                matches!(cause, Unbounded | FlatLikelihood | ConstantWithinCells | UnobservedCell)
            }
            Self::TooFewRows { .. } | Self::Constant { .. } | Self::Collinear { .. } => true,
            _ => false,
        }
    }
}

/// Fails with [`Error::Malformed`] unless `holds`.
pub fn require(holds: bool, fault: &'static str) -> Result<()> {
    holds.then_some(()).ok_or(Error::Malformed(fault))
}

/// Fails, naming the variables, if any of their sums of squares is not finite.
pub fn require_finite(squares: impl IntoIterator<Item = (usize, f64)>) -> Result<()> {
    let infinite = squares.into_iter().filter(|(_, square)| !square.is_finite());
    Cause::Infinite.check(infinite.map(|(variable, _)| variable))
}
