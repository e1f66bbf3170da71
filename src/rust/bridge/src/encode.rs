//! Codes for columns that are not factors. R decides what the distinct values mean.

use crate::from_r::{Arg, FromR, WRONG_TYPE};
use crate::jumps::allocate;
use crate::to_r::{integers, named, Fields};
use closedform_core::data::dictionary::{encode, recode, Code};
use closedform_core::{memory, Result, Runtime};
use extendr_api::prelude::*;
use std::cell::Cell;

#[derive(Clone, Copy)]
pub enum Keys<'a> {
    Integer(&'a [i32]),
    /// The bits of doubles.
    Real(&'a [u64]),
    /// R keeps one copy of each string in each encoding, so an address stands for its string.
    Address(&'a [usize]),
}

impl<'a> FromR<'a> for Keys<'a> {
    fn from_r(column: &Arg<'a>) -> Result<Self> {
        // SAFETY: each type has the size of R's, and addresses are compared and never followed.
        unsafe {
            match column.object().rtype() {
                _ if column.object().is_empty() => Ok(Self::Integer(&[])),
                Rtype::Strings => column.borrow(Rtype::Strings).map(Self::Address),
                Rtype::Doubles => column.borrow(Rtype::Doubles).map(Self::Real),
                Rtype::Logicals => column.borrow(Rtype::Logicals).map(Self::Integer),
                _ => column.read().map(Self::Integer),
            }
        }
    }
}

impl Keys<'_> {
    fn encode(self, codes: &mut [impl Code]) -> Option<Vec<usize>> {
        match self {
            Self::Integer(keys) => encode(keys, |key| key as u64, codes),
            Self::Real(keys) => encode(keys, |key| key ^ (key >> 32), codes),
            Self::Address(keys) => encode(keys, |key| key as u64, codes),
        }
    }
}

/// Codes in order of first appearance. R never sees these, so they can be given their final values
/// in place, which saves a copy of the data.
struct Provisional(Cell<Vec<Robj>>);

/// For each column, the `first` row of each distinct value, and a handle on their `codes`. These
/// are bytes where that is enough.
pub fn encode_columns(columns: Arg, runtime: &Runtime) -> Result<Fields> {
    let keys: Vec<Keys> = columns.read()?;
    let lengths = columns.each(|column| Ok(column.object().len()))?;
    let values: usize = lengths.iter().sum();
    memory::afford::<u8>(values)?;
    let raw = |&length: &usize| allocate::<u8, _>(length, || Raw::new(length));
    let mut codes: Vec<Robj> = lengths.iter().map(raw).collect();
    let bytes: Vec<&mut [u8]> = codes.iter_mut().filter_map(Robj::as_raw_slice_mut).collect();
    let mut firsts = runtime
        .map(keys.iter().zip(bytes), values as f64, |(keys, bytes)| Ok(keys.encode(bytes)))?;
    for (j, first) in firsts.iter_mut().enumerate().filter(|(_, first)| first.is_none()) {
        runtime.check()?;
        codes[j] = integers(lengths[j]);
        *first = keys[j].encode(codes[j].as_integer_slice_mut().ok_or(WRONG_TYPE)?);
    }
    Ok(named! { codes: Robj::from(ExternalPtr::new(Provisional(Cell::new(codes)))), first: firsts })
}

enum CodesMut<'a> {
    Wide(&'a mut [i32]),
    Narrow(&'a mut [u8]),
}

/// The columns behind a `handle`, with the `new_codes` of their distinct values.
pub fn finish_codes(handle: Arg, new_codes: Vec<&[i32]>, runtime: &Runtime) -> Result<Vec<Robj>> {
    let handle = <&ExternalPtr<Provisional>>::try_from(handle.object()).map_err(|_| WRONG_TYPE)?;
    let mut columns = handle.0.take();
    let work: usize = columns.iter().map(Robj::len).sum();
    let slices = columns.iter_mut().map(|column| match column.is_raw() {
        true => column.as_raw_slice_mut().map(CodesMut::Narrow),
        false => column.as_integer_slice_mut().map(CodesMut::Wide),
    });
    let slices: Vec<CodesMut> = slices.collect::<Option<_>>().ok_or(WRONG_TYPE)?;
    runtime.map(slices.into_iter().zip(new_codes), work as f64, |(codes, new_codes)| {
        match codes {
            CodesMut::Wide(codes) => recode(codes, new_codes),
            CodesMut::Narrow(codes) => recode(codes, new_codes),
        }
        Ok(())
    })?;
    Ok(columns)
}
