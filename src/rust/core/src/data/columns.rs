//! Columns of data, borrowed from the caller.

use crate::error::require;
use crate::{vectorized, Result};
use std::borrow::Cow;
use std::ops::Range;

/// Rows of data with optional frequency weights.
#[derive(Clone)]
pub struct Cases<'a, C> {
    pub columns: Vec<C>,
    pub weights: Option<&'a [f64]>,
    pub rows: usize,
}

impl<'a, C: Column> Cases<'a, C> {
    pub fn new(columns: Vec<C>, weights: Option<&'a [f64]>) -> Result<Self> {
        let rows = columns.first().map_or(0, Column::rows);
        let lengths = columns.iter().map(Column::rows).chain(weights.map(<[f64]>::len));
        require(lengths.into_iter().all(|length| length == rows), "columns differ in length")?;
        require(rows < u32::MAX as usize, "there are too many rows")?;
        Ok(Self { columns, weights, rows })
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The total weight, and the number of rows that have any.
    pub fn totals(&self) -> (f64, usize) {
        let counted = || (0..self.rows).map(|row| self.weight(row)).filter(|&weight| weight > 0.0);
        (counted().sum(), counted().count())
    }

    /// The number of values, as a measure of work.
    pub fn values(&self) -> f64 {
        self.rows as f64 * self.columns.len() as f64
    }
}

pub trait Column: Copy + Sync {
    fn rows(&self) -> usize;

    /// Sets `bit` in the mask of each of `rows` that is observed.
    fn mark_observed(&self, rows: Range<usize>, bit: u64, masks: &mut [u64]);
}

/// A categorical column, coded from 1 as R codes it. Any other code is missing.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    pub codes: Codes<'a>,
    pub levels: usize,
}

/// A factor's own codes, or the bytes to which another column with few values was reduced.
#[derive(Clone, Copy)]
pub enum Codes<'a> {
    Wide(&'a [i32]),
    Narrow(&'a [u8]),
}

impl Factor<'_> {
    /// The level of a row, counted from 0.
    #[inline]
    pub fn level(&self, row: usize) -> Option<usize> {
        let code = match self.codes {
            Codes::Wide(codes) => codes[row],
            Codes::Narrow(codes) => i32::from(codes[row]),
        };
        Some(from_zero(code) as usize).filter(|&level| level < self.levels)
    }

    /// The codes of a chunk of rows.
    #[inline]
    pub fn chunk(&self, rows: Range<usize>) -> Cow<'_, [i32]> {
        match self.codes {
            Codes::Wide(codes) => Cow::Borrowed(&codes[rows]),
            Codes::Narrow(codes) => codes[rows].iter().map(|&code| i32::from(code)).collect(),
        }
    }
}

/// Maps codes 1, 2, ... to 0, 1, ..., and a missing code to something past every level.
#[inline(always)]
pub(super) fn from_zero(code: i32) -> u32 {
    (code as u32).wrapping_sub(1)
}

impl Column for Factor<'_> {
    fn rows(&self) -> usize {
        match self.codes {
            Codes::Wide(codes) => codes.len(),
            Codes::Narrow(codes) => codes.len(),
        }
    }

    fn mark_observed(&self, rows: Range<usize>, bit: u64, masks: &mut [u64]) {
        let levels = self.levels as u32;
        mark(&self.chunk(rows), |code| from_zero(code) < levels, bit, masks);
    }
}

/// A numeric column. NaN and `i32::MIN` are missing.
#[derive(Clone, Copy)]
pub enum Numeric<'a> {
    Real(&'a [f64]),
    Integer(&'a [i32]),
}

impl Numeric<'_> {
    /// The value of a row, or NaN.
    #[inline]
    pub fn value(&self, row: usize) -> f64 {
        match self {
            Self::Real(values) => values[row],
            Self::Integer(values) if values[row] == i32::MIN => f64::NAN,
            Self::Integer(values) => f64::from(values[row]),
        }
    }

    /// Writes the values of `rows`, which must be observed, less `shift`.
    #[inline]
    pub fn gather(&self, rows: &[u32], shift: f64, out: &mut [f64]) {
        let pairs = out.iter_mut().zip(rows);
        match self {
            Self::Real(x) => pairs.for_each(|(out, &row)| *out = x[row as usize] - shift),
            Self::Integer(x) => {
                pairs.for_each(|(out, &row)| *out = f64::from(x[row as usize]) - shift);
            }
        }
    }
}

/// `value`, or 0 if it is missing. It takes no branch, which scattered NAs would defeat.
#[inline(always)]
pub fn or_zero(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & u64::from(value.is_nan()).wrapping_sub(1))
}

impl Column for Numeric<'_> {
    fn rows(&self) -> usize {
        match self {
            Self::Real(values) => values.len(),
            Self::Integer(values) => values.len(),
        }
    }

    fn mark_observed(&self, rows: Range<usize>, bit: u64, masks: &mut [u64]) {
        match self {
            Self::Real(values) => mark(&values[rows], |x| !x.is_nan(), bit, masks),
            Self::Integer(values) => mark(&values[rows], |x| x != i32::MIN, bit, masks),
        }
    }
}

vectorized! {
    fn mark<T: Copy, F: Fn(T) -> bool>(values: &[T], observed: F, bit: u64, masks: &mut [u64]) {
        for (mask, &value) in masks.iter_mut().zip(values) {
            *mask |= if observed(value) { bit } else { 0 };
        }
    }
}
