//! Asking for memory before it is needed. Below the limits a machine can still be short of it, and
//! a failed allocation would end the user's process.

use crate::{Error, Result};

/// Fails if the system would not grant `count` more values of type `T`.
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
