//! Which covariances the data leave open, when some pairs are never observed together.

use super::{Model, Normal};
use crate::linalg::lanes::{padded, semidefinite_root};
use crate::linalg::{Cholesky, Matrix};
use crate::{Result, Runtime};
use fixedbitset::FixedBitSet;

/// Past this many derivatives, every edge that is never observed is taken to be open.
const MOST_DERIVATIVES: usize = 1 << 22;

/// One pair for each direction in which the likelihood is flat. `companions` are the variables with
/// which each is ever observed.
///
/// An edge that is never observed can still follow from the others, through a missing edge. A
/// change D in the unobserved covariances stays in the model only if Λ D Λ is 0 at every one.
pub fn unidentified(
    model: &Model,
    normal: &Normal,
    companions: &[FixedBitSet],
    runtime: &Runtime,
) -> Result<Vec<(usize, usize)>> {
    let is_apart = |&(a, b): &(usize, usize)| !companions[a].contains(b);
    let unobserved_edges: Vec<(usize, usize)> = model.pairs(true).filter(is_apart).collect();
    if unobserved_edges.is_empty() {
        return Ok(unobserved_edges);
    }
    let size = companions.len();
    let mut joined = FixedBitSet::with_capacity(size * size);
    model.pairs(true).for_each(|(a, b)| joined.insert(a.min(b) * size + a.max(b)));
    let pairs = || (0..size).flat_map(|b| (0..b).map(move |a| (a, b)));
    let is_zero = |&(a, b): &(usize, usize)| !joined.contains(a * size + b);
    let (zeros, apart) = (pairs().filter(is_zero).count(), pairs().filter(is_apart).count());
    if zeros == 0 || zeros.max(apart) * apart > MOST_DERIVATIVES {
        return Ok(unobserved_edges);
    }
    let Ok(factor) = Cholesky::relative(normal.covariance.clone(), 0.0, runtime)? else {
        return Ok(unobserved_edges);
    };
    let concentration = factor.inverse(runtime)?;
    let at = |i: usize, j: usize| {
        concentration[(i, j)] / (concentration[(i, i)] * concentration[(j, j)]).sqrt()
    };
    let (zeros, apart): (Vec<_>, Vec<_>) =
        (pairs().filter(is_zero).collect(), pairs().filter(is_apart).collect());
    let derivatives = Matrix::from_fn(apart.len(), zeros.len(), |row, column| {
        let ((a, b), (i, j)) = (apart[row], zeros[column]);
        at(i, a) * at(b, j) + at(i, b) * at(a, j)
    });
    let stride = padded(apart.len());
    let mut root = (&derivatives * derivatives.transpose()).resize_vertically(stride, 0.0);
    semidefinite_root(root.as_mut_slice(), stride);
    let open: Vec<(usize, usize)> =
        (0..apart.len()).filter(|&k| root[(k, k)] < 1e-5).map(|k| apart[k]).collect();
    Ok(if open.len() < unobserved_edges.len() { open } else { unobserved_edges })
}
