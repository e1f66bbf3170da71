//! Values from R. Indices are counted from 1 there.

use crate::jumps::in_r;
use closedform_core::error::require;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::Seed;
use closedform_core::structure::Pair;
use closedform_core::{memory, sets, Block, Error, Result, VarSet};
use extendr_api::prelude::{Attributes, Rinternals, Robj};
use extendr_api::{Conversions, GetSexp, Length, Rtype, Types};
use std::ffi::c_void;
use std::marker::PhantomData;

pub const WRONG_TYPE: Error = Error::Malformed("a part has the wrong type");

/// About what R and extendr need for each object that Rust holds, besides its contents.
pub type Handle = [u8; 256];

extern "C" {
    fn DATAPTR_RO(vector: *mut c_void) -> *const c_void;
}

/// An argument of the call, or something that one holds. R keeps these in place for `'call`, and
/// so that bounds each slice that is borrowed from them.
#[derive(Clone)]
pub struct Arg<'call>(Robj, PhantomData<&'call Robj>);

pub trait FromR<'call>: Sized {
    fn from_r(value: &Arg<'call>) -> Result<Self>;
}

impl<'call> Arg<'call> {
    pub fn new(argument: &'call Robj) -> Self {
        Self(argument.clone(), PhantomData)
    }

    pub fn object(&self) -> &Robj {
        &self.0
    }

    pub fn read<T: FromR<'call>>(&self) -> Result<T> {
        T::from_r(self)
    }

    /// An element of a list, which is NULL if the list has none of that name.
    pub fn get(&self, name: &str) -> Result<Self> {
        let list = self.0.as_list().ok_or(WRONG_TYPE)?;
        let place = list.names().and_then(|mut names| names.position(|own| own == name));
        Ok(Self(place.and_then(|place| list.elt(place).ok()).unwrap_or_default(), PhantomData))
    }

    pub fn field<T: FromR<'call>>(&self, name: &str) -> Result<T> {
        self.get(name)?.read()
    }

    /// Reads each element of a list. NULL has none.
    pub fn each<T>(&self, mut read: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        if self.0.is_null() {
            return Ok(Vec::new());
        }
        let list = self.0.as_list().ok_or(WRONG_TYPE)?;
        memory::afford::<Handle>(list.len())?;
        list.values().map(|element| read(&Self(element, PhantomData))).collect()
    }

    /// The elements of a vector of type `rtype`. extendr asks R for a pointer to write through, and
    /// R answers that by copying a vector that shares its values, as one from `structure()` does.
    ///
    /// # Safety
    /// `T` must have the layout of the elements.
    pub unsafe fn borrow<T>(&self, rtype: Rtype) -> Result<&'call [T]> {
        match self.0.len() {
            _ if self.0.rtype() != rtype => Err(WRONG_TYPE),
            0 => Ok(&[]),
            length => {
                // R makes the elements of a vector such as `1:n` only now.
                let elements = in_r(|| DATAPTR_RO(self.0.get().cast()));
                Ok(std::slice::from_raw_parts(elements.cast(), length))
            }
        }
    }

    /// Indices into `size` things, in their given order.
    pub fn indices(&self, size: usize) -> Result<Vec<usize>> {
        let index = |&value: &i32| {
            let index = (value as usize).wrapping_sub(1);
            require(index < size, "a variable is unknown").map(|()| index)
        };
        if self.0.is_empty() {
            Ok(Vec::new())
        } else {
            self.read::<&[i32]>()?.iter().map(index).collect()
        }
    }

    pub fn set(&self, size: usize) -> Result<VarSet> {
        self.indices(size).map(sets::collect)
    }

    pub fn sets(&self, size: usize) -> Result<Vec<VarSet>> {
        // The size may have been edited by hand, and graphs allocate for each variable.
        memory::afford::<Handle>(size)?;
        self.each(|set| set.set(size))
    }

    /// From a matrix with a column for each end.
    pub fn pairs(&self, size: usize) -> Result<Vec<Pair>> {
        let ends = self.indices(size)?;
        let (from, to) = ends.split_at(ends.len() / 2);
        Ok(from.iter().copied().zip(to.iter().copied()).collect())
    }

    /// From the aligned lists `blocks` and `parents`, which must partition the variables, parents
    /// first.
    pub fn blocks(&self, size: usize) -> Result<Vec<Block>> {
        let (own, parents) = (self.get("blocks")?.sets(size)?, self.get("parents")?.sets(size)?);
        let blocks: Vec<Block> =
            own.into_iter().zip(parents).map(|(a, b)| Block::new(a, b)).collect();
        let mut seen = vec![false; size];
        for block in &blocks {
            require(block.parents.iter().all(|&v| seen[v]), "a block comes before its parents")?;
            let is_new = |&v: &usize| !std::mem::replace(&mut seen[v], true);
            require(block.variables.iter().all(is_new), "a variable is in two blocks")?;
        }
        require(seen.iter().all(|&seen| seen), "a variable is in no block").map(|()| blocks)
    }
}

/// Implements [`FromR`] for each type, by an expression in the [`Arg`].
macro_rules! from_r {
    (<$call:lifetime> $($type:ty = |$value:ident| $body:expr;)+) => {$(
        impl<$call> $crate::from_r::FromR<$call> for $type {
            fn from_r($value: &$crate::from_r::Arg<$call>) -> Result<Self> {
                $body
            }
        }
    )+};
}

from_r! {
    <'call>
    Arg<'call> = |value| Ok(value.clone());
    // SAFETY: these are the types of R's doubles, integers and raw bytes.
    &'call [f64] = |value| unsafe { value.borrow(Rtype::Doubles) };
    &'call [i32] = |value| unsafe { value.borrow(Rtype::Integers) };
    &'call [u8] = |value| unsafe { value.borrow(Rtype::Raw) };
    bool = |value| value.0.as_bool().ok_or(WRONG_TYPE);
    f64 = |value| value.0.as_real().or(value.0.as_integer().map(f64::from)).ok_or(WRONG_TYPE);
    // A count. An index needs its bound, and is read by `Arg::indices`.
    usize = |value| value.read::<f64>().map(|count| count as usize);
    Seed = |value| value.read::<f64>().map(|seed| Self(seed as u64));
    Vector = |value| value.read().map(Self::from_column_slice);
}

impl FromR<'_> for Matrix {
    fn from_r(value: &Arg) -> Result<Self> {
        let entries: &[f64] = value.read()?;
        require(value.0.is_matrix(), "a matrix has lost its dimensions")?;
        memory::afford::<f64>(entries.len())?;
        Ok(Self::from_column_slice(value.0.nrows(), value.0.ncols(), entries))
    }
}

impl<'call, T: FromR<'call>> FromR<'call> for Option<T> {
    fn from_r(value: &Arg<'call>) -> Result<Self> {
        (!value.0.is_null()).then(|| value.read()).transpose()
    }
}

impl<'call, T: FromR<'call>> FromR<'call> for Vec<T> {
    fn from_r(list: &Arg<'call>) -> Result<Self> {
        list.each(Arg::read)
    }
}
