//! Which covariances the data leave open, when some pairs are never observed together.

use super::{Model, Normal, Regression};
use crate::linalg::lanes::{padded, semidefinite_root};
use crate::linalg::{Cholesky, Matrix};
use crate::structure::{all_pairs, pair, Pair};
use crate::{Block, Result, Runtime};
use fixedbitset::FixedBitSet;

/// Past this many derivatives, every edge that is never observed is taken to be open.
const MOST_DERIVATIVES: usize = 1 << 22;

/// Pairs whose covariance is not identified, in lexicographic order.
#[derive(Clone, Debug, Default)]
pub struct Unidentified(pub Vec<Pair>);

impl Unidentified {
    /// The pairs that are never observed together.
    pub fn apart(observed_with: &[FixedBitSet]) -> Self {
        let pairs =
            observed_with.iter().enumerate().flat_map(|(a, set)| set.zeroes().map(move |b| (a, b)));
        Self(pairs.filter(|(a, b)| a < b).collect())
    }

    fn holds(&self, a: usize, b: usize) -> bool {
        self.0.binary_search(&pair(a, b)).is_ok()
    }

    /// Whether it holds `variable` with any of `others`.
    fn any_with(&self, variable: usize, others: &[usize]) -> bool {
        !self.0.is_empty() && others.iter().any(|&other| self.holds(variable, other))
    }

    /// Sets to NaN the parts of a block's regression that depend on such a pair.
    pub fn blank(&self, Block { variables, parents }: &Block, regression: &mut Regression) {
        let in_parents = self.any_within(parents);
        for (j, &variable) in variables.iter().enumerate().filter(|_| !self.0.is_empty()) {
            let is_open = in_parents || self.any_with(variable, parents);
            if is_open {
                regression.coefficients.column_mut(j).fill(f64::NAN);
            }
            for i in (0..variables.len()).filter(|&i| is_open || self.holds(variable, variables[i]))
            {
                regression.covariance[(i, j)] = f64::NAN;
                regression.covariance[(j, i)] = f64::NAN;
            }
        }
    }

    pub fn any_within(&self, set: &[usize]) -> bool {
        set.iter().any(|&variable| self.any_with(variable, set))
    }
}

/// One pair for each direction in which the likelihood is flat.
///
/// An edge that is never observed can still follow from the others, through a missing edge. A
/// change D in the unobserved covariances stays in the model only if Λ D Λ is 0 at every one.
pub fn flat_directions(
    model: &Model,
    normal: &Normal,
    observed_with: &[FixedBitSet],
    runtime: &Runtime,
) -> Result<Vec<Pair>> {
    let is_apart = |&(a, b): &Pair| !observed_with[a].contains(b);
    let unobserved_edges: Vec<Pair> = model.pairs(true).filter(is_apart).collect();
    if unobserved_edges.is_empty() {
        return Ok(unobserved_edges);
    }
    let size = observed_with.len();
    let mut joined = FixedBitSet::with_capacity(size * size);
    model.pairs(true).for_each(|(a, b)| joined.insert(a.min(b) * size + a.max(b)));
    let pairs = || all_pairs(size);
    let is_zero = |&(a, b): &Pair| !joined.contains(a * size + b);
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
    let open: Vec<Pair> =
        (0..apart.len()).filter(|&k| root[(k, k)] < 1e-5).map(|k| apart[k]).collect();
    Ok(if open.len() < unobserved_edges.len() { open } else { unobserved_edges })
}
