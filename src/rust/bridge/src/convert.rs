//! Values to and from R. A `usize` is an index, which R counts from 1; a count crosses as `f64`.

use closedform_core::error::require;
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::Seed;
use closedform_core::sets::{self, VarSet};
use closedform_core::{memory, Block, Error, Result};
use extendr_api::prelude::{Attributes, List, Rinternals, Robj};
use extendr_api::{Conversions, GetSexp, Length, Rtype, Types};
use std::ffi::c_void;

pub const WRONG_TYPE: Error = Error::Malformed("a part has the wrong type");

/// About what R and extendr need for each object that Rust holds, besides its contents.
type Handle = [u8; 256];

/// If R cannot allocate, it jumps past Rust's destructors and leaks all that the call holds. So a
/// result that will not fit unwinds to `guarded` first.
fn reserve<T>(count: usize) {
    if let Err(error) = memory::afford::<T>(count) {
        std::panic::resume_unwind(Box::new(error));
    }
}

pub trait ToR {
    fn to_r(&self) -> Robj;

    /// Several values: a list, or an atomic vector where they are scalars.
    fn all_to_r(values: &[Self]) -> Robj
    where
        Self: Sized,
    {
        reserve::<Handle>(values.len());
        List::from_values(values.iter().map(Self::to_r)).into()
    }
}

/// A named R list.
macro_rules! named {
    ($($name:ident: $value:expr),+ $(,)?) => {{
        use $crate::convert::ToR as _;
        $crate::convert::list_of(&[$(stringify!($name)),+], vec![$($value.to_r()),+])
    }};
}
pub(crate) use named;

pub fn list_of(names: &[&str], values: Vec<Robj>) -> Robj {
    List::from_names_and_values(names, values).expect("a name for each value").into()
}

impl ToR for Robj {
    fn to_r(&self) -> Robj {
        self.clone()
    }
}

impl ToR for str {
    fn to_r(&self) -> Robj {
        self.into()
    }
}

impl ToR for bool {
    fn to_r(&self) -> Robj {
        (*self).into()
    }

    fn all_to_r(values: &[Self]) -> Robj {
        reserve::<(bool, i32)>(values.len());
        values.to_vec().into()
    }
}

impl ToR for f64 {
    fn to_r(&self) -> Robj {
        (*self).into()
    }

    fn all_to_r(values: &[Self]) -> Robj {
        reserve::<Self>(values.len());
        values.into()
    }
}

impl ToR for i32 {
    fn to_r(&self) -> Robj {
        (*self).into()
    }

    fn all_to_r(values: &[Self]) -> Robj {
        reserve::<Self>(values.len());
        values.into()
    }
}

impl ToR for usize {
    fn to_r(&self) -> Robj {
        (*self as i32 + 1).into()
    }

    fn all_to_r(values: &[Self]) -> Robj {
        reserve::<[i32; 2]>(values.len());
        values.iter().map(|&index| index as i32 + 1).collect::<Vec<i32>>().into()
    }
}

impl<T: ToR> ToR for [T] {
    fn to_r(&self) -> Robj {
        T::all_to_r(self)
    }
}

impl<T: ToR> ToR for Vec<T> {
    fn to_r(&self) -> Robj {
        T::all_to_r(self)
    }
}

impl<T: ToR> ToR for Option<T> {
    fn to_r(&self) -> Robj {
        self.as_ref().map_or_else(|| ().into(), T::to_r)
    }
}

impl ToR for Vector {
    fn to_r(&self) -> Robj {
        self.as_slice().to_r()
    }
}

impl ToR for Matrix {
    fn to_r(&self) -> Robj {
        let mut matrix = self.as_slice().to_r();
        let dim = [self.nrows() as i32, self.ncols() as i32];
        matrix.set_attrib("dim", dim.to_r()).expect("the dimensions match");
        matrix
    }
}

/// Blocks as two aligned lists, `blocks` and `parents`.
pub fn blocks_to_r(blocks: &[Block]) -> Robj {
    named! {
        blocks: each(blocks, |block| block.variables.to_r()),
        parents: each(blocks, |block| block.parents.to_r()),
    }
}

/// A list with one element for each item.
pub fn each<T>(items: impl IntoIterator<Item = T>, convert: impl FnMut(T) -> Robj) -> Robj {
    List::from_values(items.into_iter().map(convert).collect::<Vec<Robj>>()).into()
}

/// A value read from an argument of the call. R keeps its arguments, and all that they hold, in
/// place until the call returns, and so a borrowed slice may outlive the handle that it came by.
pub trait FromR: Sized {
    fn from_r(value: &Robj) -> Result<Self>;
}

impl FromR for Robj {
    fn from_r(value: &Robj) -> Result<Self> {
        Ok(value.clone())
    }
}

extern "C" {
    fn DATAPTR_RO(vector: *mut c_void) -> *const c_void;
}

/// The elements of a vector of type `rtype`. extendr asks R for a pointer to write through, and R
/// answers that by copying a vector that shares its values, as one from `structure()` does.
///
/// # Safety
/// `T` must be the type of the elements, and the vector must be held by an argument of the call.
pub unsafe fn borrow<'a, T>(vector: &Robj, rtype: Rtype) -> Result<&'a [T]> {
    match vector.len() {
        _ if vector.rtype() != rtype => Err(WRONG_TYPE),
        0 => Ok(&[]),
        length => Ok(std::slice::from_raw_parts(DATAPTR_RO(vector.get().cast()).cast(), length)),
    }
}

impl FromR for &[f64] {
    fn from_r(value: &Robj) -> Result<Self> {
        // SAFETY: R's doubles are f64, and only arguments are read.
        unsafe { borrow(value, Rtype::Doubles) }
    }
}

impl FromR for &[i32] {
    fn from_r(value: &Robj) -> Result<Self> {
        // SAFETY: R's integers are i32, and only arguments are read.
        unsafe { borrow(value, Rtype::Integers) }
    }
}

impl FromR for &[u8] {
    fn from_r(value: &Robj) -> Result<Self> {
        extendr_api::AsTypedSlice::as_typed_slice(value).ok_or(WRONG_TYPE)
    }
}

impl FromR for f64 {
    fn from_r(value: &Robj) -> Result<Self> {
        value.as_real().or(value.as_integer().map(f64::from)).ok_or(WRONG_TYPE)
    }
}

/// From `draw_seed()`.
impl FromR for Seed {
    fn from_r(value: &Robj) -> Result<Self> {
        read::<f64>(value).map(|seed| Self(seed as u64))
    }
}

impl FromR for bool {
    fn from_r(value: &Robj) -> Result<Self> {
        value.as_bool().ok_or(WRONG_TYPE)
    }
}

impl FromR for Matrix {
    fn from_r(value: &Robj) -> Result<Self> {
        let entries = <&[f64]>::from_r(value)?;
        require(value.is_matrix(), "a matrix has lost its dimensions")?;
        memory::afford::<f64>(entries.len())?;
        Ok(Self::from_column_slice(value.nrows(), value.ncols(), entries))
    }
}

impl FromR for Vector {
    fn from_r(value: &Robj) -> Result<Self> {
        <&[f64]>::from_r(value).map(Self::from_column_slice)
    }
}

impl<T: FromR> FromR for Option<T> {
    fn from_r(value: &Robj) -> Result<Self> {
        (!value.is_null()).then(|| T::from_r(value)).transpose()
    }
}

/// Reads an argument as whatever type is wanted.
pub fn read<T: FromR>(value: &Robj) -> Result<T> {
    T::from_r(value)
}

/// An element of a list, which is NULL if the list has none of that name.
pub fn field<T: FromR>(list: &Robj, name: &str) -> Result<T> {
    let list = list.as_list().ok_or(WRONG_TYPE)?;
    let place = list.names().and_then(|mut names| names.position(|own| own == name));
    T::from_r(&place.and_then(|place| list.elt(place).ok()).unwrap_or_default())
}

/// Reads each element of a list.
pub fn elements<T>(list: &Robj, read: impl FnMut(&Robj) -> Result<T>) -> Result<Vec<T>> {
    let list = list.as_list().ok_or(WRONG_TYPE)?;
    memory::afford::<Handle>(list.len())?;
    list.values().collect::<Vec<Robj>>().iter().map(read).collect()
}

pub fn count(value: &Robj) -> Result<usize> {
    read::<f64>(value).map(|count| count as usize)
}

/// Indices into `size` things, in their given order.
pub fn indices(values: &Robj, size: usize) -> Result<Vec<usize>> {
    if values.len() == 0 {
        return Ok(Vec::new());
    }
    let index = |&value: &i32| {
        let index = (value as usize).wrapping_sub(1);
        require(index < size, "a variable is unknown").map(|()| index)
    };
    read::<&[i32]>(values)?.iter().map(index).collect()
}

pub fn var_set(values: &Robj, size: usize) -> Result<VarSet> {
    indices(values, size).map(sets::collect)
}

pub fn var_sets(list: &Robj, size: usize) -> Result<Vec<VarSet>> {
    // The size may have been edited by hand, and graphs allocate for each variable.
    memory::afford::<Handle>(size)?;
    elements(list, |set| var_set(set, size))
}

/// The inverse of [`blocks_to_r`]. The blocks must partition the variables, parents first.
pub fn blocks(list: &Robj, size: usize) -> Result<Vec<Block>> {
    let own = var_sets(&field(list, "blocks")?, size)?;
    let parents = var_sets(&field(list, "parents")?, size)?;
    let blocks: Vec<Block> =
        own.into_iter().zip(parents).map(|(own, parents)| Block::new(own, parents)).collect();
    let mut seen = vec![false; size];
    for block in &blocks {
        require(block.parents.iter().all(|&v| seen[v]), "a block comes before its parents")?;
        let is_new = |&v: &usize| !std::mem::replace(&mut seen[v], true);
        require(block.variables.iter().all(is_new), "a variable is in two blocks")?;
    }
    require(seen.iter().all(|&seen| seen), "a variable is in no block").map(|()| blocks)
}
