//! Sizes past which a request is refused, before anything is allocated: a failed allocation
//! would end the user's process. The help page `closedform_limits` states each one.

use crate::{Error, Result};

pub struct Limit {
    pub most: f64,
    pub what: &'static str,
    pub unit: &'static str,
    pub remedy: &'static str,
}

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

pub const STATEMENT_NAMES: Limit = Limit {
    most: 6e7,
    what: "The independence statements are too long",
    unit: "names or more",
    remedy: "Ask about particular variables with `is_separated()`.",
};

pub const MATRIX_ENTRIES: Limit = Limit {
    most: 4e8,
    what: "The covariance matrices are too large",
    unit: "entries",
    remedy: "Use fewer variables.",
};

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

/// Fails if the system would not grant `count` more values of type `T`. Below the limits, a
/// machine can still be short of memory.
pub fn afford<T>(count: usize) -> Result<()> {
    const ALWAYS_AFFORDABLE: usize = 1 << 25;
    let bytes = count.saturating_mul(size_of::<T>());
    if bytes < ALWAYS_AFFORDABLE {
        return Ok(());
    }
    let mut trial: Vec<T> = Vec::new();
    let granted = trial.try_reserve_exact(count).is_ok();
    std::hint::black_box(&mut trial);
    granted.then_some(()).ok_or(Error::OutOfMemory { bytes: bytes as f64 })
}

/// For a collection that is built a little at a time, and has gone from `before` to `after` values
/// of type `T`. Each time that it doubles, this fails unless there is room to move it and double
/// it again.
pub fn afford_growth<T>(before: usize, after: usize) -> Result<()> {
    match before.leading_zeros() == after.leading_zeros() {
        true => Ok(()),
        false => afford::<T>(after.saturating_mul(3)),
    }
}

/// `count` copies of `value`, or an error if there is no memory for them.
pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    afford::<T>(count)?;
    Ok(vec![value; count])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_is_checked_when_it_doubles() {
        let vast = usize::MAX / 4;
        assert!(matches!(afford_growth::<u8>(vast, vast + 1), Err(Error::OutOfMemory { .. })));
        assert_eq!(afford_growth::<u8>(vast + 1, vast + 2), Ok(()));
        assert_eq!(afford_growth::<u8>(0, 1000), Ok(()));
    }
}
