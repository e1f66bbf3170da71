//! Values for R. A `usize` is an index, which R counts from 1; a count crosses as `f64`. NaN is NA.

use crate::from_r::Handle;
use crate::jumps::{allocate, in_r};
use closedform_core::fit::{Diagnostic, Fit};
use closedform_core::infer::covariance::{BlockCovariance, Covariance};
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::structure::Pair;
use closedform_core::{Block, Result, Runtime};
use extendr_api::prelude::{Attributes, CanBeNA, Doubles, Integers, List, Logicals, Rbool, Robj};

pub trait ToR {
    fn to_r(&self) -> Robj;

    /// Several values: a list, or an atomic vector where they are scalars.
    fn all_to_r(values: &[Self]) -> Robj
    where
        Self: Sized,
    {
        let list = allocate::<Handle, _>(values.len(), || List::new(values.len()));
        let mut list = List::try_from(list).expect("it is a list");
        for (place, value) in values.iter().enumerate() {
            list.set_elt(place, value.to_r()).expect("the list is long enough");
        }
        list.into()
    }
}

/// A vector of `length` zeros.
pub fn doubles(length: usize) -> Robj {
    allocate::<f64, _>(length, || Doubles::new(length))
}

pub fn integers(length: usize) -> Robj {
    allocate::<i32, _>(length, || Integers::new(length))
}

fn integers_from<T: Copy>(values: &[T], convert: impl Fn(T) -> i32) -> Robj {
    let mut vector = integers(values.len());
    let out = vector.as_integer_slice_mut().unwrap_or_default().iter_mut();
    out.zip(values).for_each(|(out, &value)| *out = convert(value));
    vector
}

/// A named R list.
pub struct Fields(pub Vec<(&'static str, Robj)>);

macro_rules! named {
    ($($name:ident: $value:expr),+ $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::to_r::ToR as _;
        $crate::to_r::Fields(vec![$((stringify!($name), $value.to_r())),+])
    }};
}
pub(crate) use named;

impl Fields {
    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }
}

impl ToR for Fields {
    fn to_r(&self) -> Robj {
        let (names, values) = (self.0.iter().map(|own| own.0), self.0.iter().map(|own| &own.1));
        let list = in_r(|| List::from_names_and_values(names.clone(), values.clone()));
        list.expect("a name for each value").into()
    }
}

impl ToR for Robj {
    fn to_r(&self) -> Robj {
        self.clone()
    }
}

impl ToR for str {
    fn to_r(&self) -> Robj {
        in_r(|| self.into())
    }
}

impl ToR for bool {
    fn to_r(&self) -> Robj {
        [*self].to_r()
    }

    fn all_to_r(values: &[Self]) -> Robj {
        let flags = || Logicals::from_values(values.iter().map(|&flag| Rbool::from(flag)));
        allocate::<i32, _>(values.len(), flags)
    }
}

impl ToR for f64 {
    fn to_r(&self) -> Robj {
        [*self].to_r()
    }

    fn all_to_r(values: &[Self]) -> Robj {
        let mut vector = doubles(values.len());
        let out = vector.as_real_slice_mut().unwrap_or_default().iter_mut();
        let na = Self::na();
        out.zip(values).for_each(|(out, &value)| *out = if value.is_nan() { na } else { value });
        vector
    }
}

impl ToR for i32 {
    fn to_r(&self) -> Robj {
        [*self].to_r()
    }

    fn all_to_r(values: &[Self]) -> Robj {
        integers_from(values, |value| value)
    }
}

impl ToR for usize {
    fn to_r(&self) -> Robj {
        [*self].to_r()
    }

    fn all_to_r(values: &[Self]) -> Robj {
        integers_from(values, |index| index as i32 + 1)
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
        with_dim(self.as_slice().to_r(), self.nrows(), self.ncols())
    }
}

fn with_dim(mut entries: Robj, rows: usize, columns: usize) -> Robj {
    entries.set_attrib("dim", [rows as i32, columns as i32].to_r()).expect("the dimensions match");
    entries
}

/// A matrix with a column for each end.
pub fn pairs(pairs: impl IntoIterator<Item = Pair>) -> Robj {
    let (from, to): (Vec<usize>, Vec<usize>) = pairs.into_iter().unzip();
    with_dim([&from[..], &to].concat().to_r(), from.len(), 2)
}

/// A vector or a list, with one element for each item.
pub fn each<T, U: ToR>(items: impl IntoIterator<Item = T>, convert: impl FnMut(T) -> U) -> Robj {
    items.into_iter().map(convert).collect::<Vec<U>>().to_r()
}

/// Two aligned lists.
pub fn blocks(blocks: &[Block]) -> Fields {
    named! {
        blocks: each(blocks, |block| block.variables.to_r()),
        parents: each(blocks, |block| block.parents.to_r()),
    }
}

/// What a fit of any family has. `new_fit()` takes it, with the `estimates` of the blocks.
pub fn fit<E>(fit: &Fit<E>, estimates: Robj) -> Fields {
    let diagnostic = fit.convergence.diagnostic.as_ref().map(|diagnostic| match diagnostic {
        Diagnostic::NotIdentified(set) => named! { kind: "not_identified", variables: set },
        Diagnostic::MultipleMaxima(set, others) => {
            named! { kind: "multiple_maxima", variables: set, other_maxima: others }
        }
    });
    named! {
        factors: blocks(&fit.blocks),
        estimates: estimates,
        block_cases: fit.block_cases,
        loglik: fit.log_likelihood,
        df: fit.dimension,
        nobs: fit.cases,
        incomplete: fit.incomplete,
        iterations: (fit.convergence.iterations as i32),
        converged: fit.convergence.converged,
        diagnostic: diagnostic,
    }
}

/// The matrix if `full`, and otherwise its diagonal.
pub fn covariance(covariance: &dyn Covariance, full: bool, runtime: &Runtime) -> Result<Robj> {
    Ok(if full {
        covariance.matrix(runtime)?.to_r()
    } else {
        covariance.variances(runtime)?.to_r()
    })
}

/// The `covariance` of uncorrelated blocks, and the `support` of each estimate.
pub fn block_covariance(
    blocks: Vec<BlockCovariance>,
    full: bool,
    runtime: &Runtime,
) -> Result<Fields> {
    let support = each(blocks.iter().flat_map(|block| &block.support), |&own| own);
    Ok(named! { covariance: covariance(&blocks, full, runtime)?, support: support })
}
