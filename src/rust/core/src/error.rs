//! Every way in which a computation can be refused, with its evidence.
//!
//! The core knows no names, so a message shows variables as `<list 0,2>`, `<set 0,2>`,
//! `<path 0,2>` or `<cycle 0,2>`. The caller puts the names in their place, and writes each
//! `<count 2000>` in its own style.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(
        "The model is not decomposable: its graph has the chordless cycle {}. \
         Add a chord, or fit the model with `hierarchical_mle()`.",
        Shown("cycle", cycle)
    )]
    ChordlessCycle { cycle: Vec<usize> },

    #[error(
        "The model is not decomposable, as it is not graphical: {} is a clique of its graph \
         but not a generator. Add that term, or fit the model with `hierarchical_mle()`.",
        Shown("set", clique)
    )]
    NotGraphical { clique: Vec<usize> },

    #[error(
        "The estimate does not exist: {} is observed together in {rows} row(s), and needs \
         {needed}. Leave out one of these variables, assume more independence, or set `ridge` \
         in `mvn_mle()`.",
        Shown("set", set)
    )]
    TooFewRows { set: Vec<usize>, rows: usize, needed: usize },

    #[error(
        "The estimate does not exist: {} is constant in the {rows} rows that observe {}. \
         Leave it out.",
        Shown("list", &[*variable]), Shown("set", set)
    )]
    Constant { variable: usize, set: Vec<usize>, rows: usize },

    #[error(
        "The estimate does not exist: {} are collinear in the {rows} rows used for them. \
         Leave one of them out.",
        Shown("list", variables)
    )]
    Collinear { variables: Vec<usize>, rows: usize },

    #[error(
        "The estimate does not exist: the likelihood grows without bound as the covariance \
         matrix of {} becomes singular, since too few rows observe them together. Set `ridge` in \
         `mvn_mle()`, assume more independence with `lci_fit()`, or use fewer variables.",
        Shown("set", variables)
    )]
    Unbounded { variables: Vec<usize> },

    #[error(
        "Standard errors do not exist: the likelihood is flat at the estimate, in a direction \
         that involves {}. Use fewer variables, or assume more independence.",
        Shown("list", variables)
    )]
    FlatLikelihood { variables: Vec<usize> },

    #[error(
        "The model is not decomposable for mixed data: the path {} links two discrete variables, \
         which are not joined, through continuous ones only. Join its ends, or cut the path.",
        Shown("path", path)
    )]
    ForbiddenPath { path: Vec<usize> },

    /// A request that cannot be met, in words that the module that found it supplies.
    #[error("{}: {reason}", Shown("list", variables))]
    Refused { kind: &'static str, variables: Vec<usize>, reason: &'static str },

    #[error("{}: no value is observed. Leave out what is empty.", Shown("list", variables))]
    NeverObserved { variables: Vec<usize> },

    #[error(
        "{}: some values are infinite, or too large to square. Correct them, or set them to NA.",
        Shown("list", variables)
    )]
    Infinite { variables: Vec<usize> },

    #[error("The data have no rows with anything observed and a positive weight.")]
    NoRows,

    #[error(
        "{what}{}: {} {unit}, and the limit is {}. {remedy} See `?closedform_limits`.",
        Over(variables), Count(*size), Count(*limit)
    )]
    TooLarge {
        what: &'static str,
        variables: Vec<usize>,
        size: f64,
        unit: &'static str,
        limit: f64,
        remedy: &'static str,
    },

    #[error(
        "There is not enough memory for {} more bytes. Free some, or use a smaller model.",
        Count(*bytes)
    )]
    OutOfMemory { bytes: f64 },

    #[error("The object has been changed or damaged ({0}). Make it again.")]
    Malformed(&'static str),

    #[error("Interrupted.")]
    Interrupted,
}

impl Error {
    /// The kind of error, by which a caller can choose what to catch.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::ChordlessCycle { .. } | Self::NotGraphical { .. } => "not_decomposable",
            Self::TooFewRows { .. } | Self::Constant { .. } | Self::Collinear { .. } => "no_mle",
            Self::NeverObserved { .. }
            | Self::Infinite { .. }
            | Self::NoRows
            | Self::Malformed(_) => "bad_input",
            Self::TooLarge { .. } | Self::OutOfMemory { .. } => "too_large",
            Self::ForbiddenPath { .. } => "not_decomposable",
            Self::Unbounded { .. } | Self::FlatLikelihood { .. } => "no_mle",
            Self::Refused { kind, .. } => kind,
            Self::Interrupted => "interrupt",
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
    let variables = crate::sets::collect(infinite.map(|(variable, _)| variable));
    variables.is_empty().then_some(()).ok_or(Error::Infinite { variables })
}

struct Shown<'a>(&'static str, &'a [usize]);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<String> = self.1.iter().map(usize::to_string).collect();
        write!(f, "<{} {}>", self.0, numbers.join(","))
    }
}

struct Over<'a>(&'a [usize]);

impl fmt::Display for Over<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => Ok(()),
            variables => write!(f, " over {}", Shown("set", variables)),
        }
    }
}

struct Count(f64);

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<count {:.0}>", self.0)
    }
}
