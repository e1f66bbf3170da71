//! Codes for columns that are not factors. R decides what the distinct values mean.

use crate::call::guarded;
use crate::convert::{borrow, each, elements, named, read, FromR, WRONG_TYPE};
use closedform_core::data::dictionary::{encode, recode, Code};
use closedform_core::{memory, Result};
use extendr_api::prelude::*;

#[derive(Clone, Copy)]
enum Keys<'a> {
    Integer(&'a [i32]),
    /// The bits of doubles.
    Real(&'a [u64]),
    /// R keeps one copy of each string in each encoding, so an address stands for its string.
    Address(&'a [usize]),
}

impl FromR for Keys<'_> {
    fn from_r(column: &Robj) -> Result<Self> {
        // SAFETY: each type has the size of R's, and addresses are compared and never followed.
        unsafe {
            match column.rtype() {
                _ if column.is_empty() => Ok(Self::Integer(&[])),
                Rtype::Strings => borrow(column, Rtype::Strings).map(Self::Address),
                Rtype::Doubles => borrow(column, Rtype::Doubles).map(Self::Real),
                Rtype::Logicals => borrow(column, Rtype::Logicals).map(Self::Integer),
                _ => read(column).map(Self::Integer),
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

/// For each column, its `codes` in order of first appearance and the `first` row of each code.
/// The codes are bytes where that is enough.
#[extendr]
fn encode_columns(settings: Robj, columns: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let keys: Vec<Keys> = elements(&columns, read)?;
        let lengths = elements(&columns, |column| Ok(column.len()))?;
        let values: usize = lengths.iter().sum();
        memory::afford::<u8>(values)?;
        let mut codes: Vec<Robj> = lengths.iter().map(|&length| Raw::new(length).into()).collect();
        let bytes: Vec<&mut [u8]> = codes.iter_mut().filter_map(Robj::as_raw_slice_mut).collect();
        let mut firsts = runtime
            .map(keys.iter().zip(bytes), values as f64, |(keys, bytes)| Ok(keys.encode(bytes)))?;
        for (j, first) in firsts.iter_mut().enumerate().filter(|(_, first)| first.is_none()) {
            runtime.check()?;
            codes[j] = Integers::new(lengths[j]).into();
            *first = keys[j].encode(codes[j].as_integer_slice_mut().ok_or(WRONG_TYPE)?);
        }
        Ok(named! { codes: each(codes, |codes| codes), first: firsts })
    })
}

enum CodesMut<'a> {
    Wide(&'a mut [i32]),
    Narrow(&'a mut [u8]),
}

/// Gives the codes that `encode_columns` has just made their final values, in place.
#[extendr]
fn recode_columns(settings: Robj, codes: Robj, new_codes: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let new_codes: Vec<&[i32]> = elements(&new_codes, read)?;
        let mut columns: Vec<Robj> = elements(&codes, read)?;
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
        Ok(codes.clone())
    })
}

extendr_module! {
    mod encode;
    fn encode_columns;
    fn recode_columns;
}
