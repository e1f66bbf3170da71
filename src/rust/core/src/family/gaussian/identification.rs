//! What the data leave open: the covariances of pairs that are never observed together, and aliased
//! effects.

use super::{Alias, Model, Normal, Regression};
use crate::linalg::lanes::{padded, semidefinite_root};
use crate::linalg::{Cholesky, Matrix};
use crate::structure::{all_pairs, pair, Pair};
use crate::{sets, Block, Result, Runtime};
use fixedbitset::FixedBitSet;

/// Past this many derivatives, every edge that is never observed is taken to be open.
const MOST_DERIVATIVES: usize = 1 << 22;

/// An estimate is not identified if it moves by this many standard deviations between two maxima.
const MOVED: f64 = 1e-7;

#[derive(Clone, Debug, Default)]
pub struct Unidentified {
    /// Those whose covariance is not identified, in lexicographic order.
    pub pairs: Vec<Pair>,
    pub aliases: Vec<Alias>,
}

/// The pairs that are never observed together.
pub fn apart(observed_with: &[FixedBitSet]) -> Vec<Pair> {
    let pairs =
        observed_with.iter().enumerate().flat_map(|(a, set)| set.zeroes().map(move |b| (a, b)));
    pairs.filter(|(a, b)| a < b).collect()
}

/// Distinct sizes near 1, so that changes along several flat directions do not cancel.
fn uneven(number: usize) -> f64 {
    0.5 + 0.5 * ((number + 2) as f64).sqrt().sin().abs()
}

impl Unidentified {
    /// Another distribution that is as likely as `normal`, and differs in all that is not
    /// identified.
    pub fn other_maximum(&self, normal: &Normal, runtime: &Runtime) -> Result<Normal> {
        let mut other = self.sheared(normal);
        if let Ok(factor) = Cholesky::relative(other.covariance.clone(), 0.0, runtime)? {
            let concentration = factor.inverse(runtime)?;
            let spread = |v: usize| concentration[(v, v)].sqrt().recip();
            // Small enough to keep the matrix positive definite.
            let step = 0.2 / (2 * self.pairs.len()).min(normal.mean.len().pow(2)) as f64;
            for (number, &(a, b)) in self.pairs.iter().enumerate() {
                other.covariance[(a, b)] += step * uneven(number) * spread(a) * spread(b);
                other.covariance[(b, a)] = other.covariance[(a, b)];
            }
        }
        Ok(other)
    }

    fn sheared(&self, normal: &Normal) -> Normal {
        let mut other = normal.clone();
        self.aliases.iter().enumerate().for_each(|(i, alias)| alias.shear(&mut other, uneven(i)));
        other
    }

    /// Sets to NaN the parts of a block's regression under `normal` that depend on an alias.
    pub fn blank_aliased(
        &self,
        normal: &Normal,
        block: &Block,
        regression: &mut Regression,
        runtime: &Runtime,
    ) -> Result<()> {
        let scope = block.scope();
        if !self.aliases.iter().any(|alias| sets::contains(&scope, alias.variable)) {
            return Ok(());
        }
        let own = normal.regression(block, runtime)?;
        let other = self.sheared(normal).regression(block, runtime)?;
        let sd = |&v: &usize| normal.covariance[(v, v)].sqrt();
        let reach: f64 = block.parents.iter().map(|v| normal.mean[*v].abs() / sd(v)).sum();
        let slopes = block.parents.iter().map(|v| sd(v).recip());
        let units: [Vec<f64>; 2] = [
            std::iter::once(1.0 + reach).chain(slopes).collect(),
            block.variables.iter().map(sd).collect(),
        ];
        let changes = [own.coefficients - other.coefficients, own.covariance - other.covariance];
        let parts = [&mut regression.coefficients, &mut regression.covariance];
        for ((part, changes), rows) in parts.into_iter().zip(changes).zip(&units) {
            let sizes = units[1].iter().flat_map(|column| rows.iter().map(move |row| row * column));
            let entries = part.iter_mut().zip(&changes).zip(sizes);
            entries
                .filter(|((_, change), size)| change.abs() > MOVED * size)
                .for_each(|((own, _), _)| *own = f64::NAN);
        }
        Ok(())
    }

    /// The regression under `normal`, with NaN for all that is not identified.
    pub fn regression(
        &self,
        normal: &Normal,
        block: &Block,
        runtime: &Runtime,
    ) -> Result<Regression> {
        let mut regression = normal.regression(block, runtime)?;
        self.blank(block, &mut regression);
        self.blank_aliased(normal, block, &mut regression, runtime).map(|()| regression)
    }

    fn holds(&self, a: usize, b: usize) -> bool {
        self.pairs.binary_search(&pair(a, b)).is_ok()
    }

    /// Whether it holds `variable` with any of `others`.
    fn any_with(&self, variable: usize, others: &[usize]) -> bool {
        !self.pairs.is_empty() && others.iter().any(|&other| self.holds(variable, other))
    }

    /// Sets to NaN the parts of a block's regression that depend on such a pair.
    pub fn blank(&self, Block { variables, parents }: &Block, regression: &mut Regression) {
        let in_parents = self.any_within(parents);
        for (j, &variable) in variables.iter().enumerate().filter(|_| !self.pairs.is_empty()) {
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
