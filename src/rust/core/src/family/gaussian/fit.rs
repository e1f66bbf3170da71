//! Normal data under any list of blocks: in closed form if each row observes whole scopes of
//! blocks, and otherwise by EM.

use super::em::GaussianEm;
use super::identification::{apart, flat_directions, Unidentified};
use super::incomplete_rows::IncompleteRows;
use super::refinement::Refining;
use super::root::Root;
use super::{LeastSquares, Model, Normal, Regression};
use crate::data::Sample;
use crate::fit::{estimate_blocks, fit_blocks, restarts, Diagnostic, Family, Fit};
use crate::linalg::Vector;
use crate::{Error, Result, Runtime};
use std::borrow::Cow;

/// A model's estimate with its data, from which inference works.
#[derive(Clone, Copy)]
pub struct Estimate<'a> {
    pub model: &'a Model,
    pub normal: &'a Normal,
    pub sample: &'a Sample<'a>,
}

pub struct GaussianFit {
    /// Its likelihood is given the covariates, and without the prior. Its dimension counts what
    /// the data identify, and a block that they do not identify is NaN.
    pub fit: Fit<Regression>,
    pub normal: Normal,
    /// The dimension of the unrestricted model.
    pub unrestricted_dimension: f64,
    pub unidentified: Unidentified,
}

/// The maximum likelihood estimate, or the posterior mode if the model has a ridge.
///
/// ```
/// use closedform_core::data::{Cases, Numeric, Sample};
/// use closedform_core::family::gaussian::{fit_gaussian, Model, Specification};
/// let runtime = closedform_core::Runtime::detached(1);
/// // The last y is missing, and the others lie about the line y = x.
/// let (x, y) = ([0.0, 0.0, 2.0, 2.0, 6.0], [-1.0, 1.0, 1.0, 3.0, f64::NAN]);
/// let cases = Cases::new(vec![Numeric::Real(&x), Numeric::Real(&y)], None).unwrap();
/// let sample = Sample::of(cases, &runtime).unwrap();
/// let model = Model::new(Specification::Unrestricted, 0, 0.0, &sample, &runtime).unwrap();
/// let found = fit_gaussian(&model, &sample, None, &runtime).unwrap();
/// assert!((found.normal.mean[1] - 2.0).abs() < 1e-12);
/// ```
pub fn fit_gaussian(
    model: &Model,
    sample: &Sample,
    start: Option<&Normal>,
    runtime: &Runtime,
) -> Result<GaussianFit> {
    sample.patterns.require_observed()?;
    // A closed form fails on an alias, so it need not look for one first. EM would not notice.
    if sample.patterns.factor_over(&model.blocks) {
        match fit_known(model, sample, start, runtime) {
            Err(Error::Constant { .. } | Error::Collinear { .. }) => (),
            found => return found,
        }
    }
    fit_known(&model.with_aliases(sample, runtime)?, sample, start, runtime)
}

/// The fit of a model that knows its aliases.
fn fit_known(
    model: &Model,
    sample: &Sample,
    start: Option<&Normal>,
    runtime: &Runtime,
) -> Result<GaussianFit> {
    let (blocks, patterns, given) = (&model.blocks, &sample.patterns, model.covariates);
    let (moments, by_em) = match IncompleteRows::find(blocks, sample, runtime)? {
        None => {
            model.check_rows(|i, enough| patterns.rows_observing(&blocks[i].scope(), enough))?;
            (sample.block_moments(blocks, runtime)?, None)
        }
        Some(rows) => {
            model.check_rows(|number, _| rows.known[number].rows)?;
            let em = GaussianEm::new(model, sample, &rows, start, runtime)?;
            let maximum = restarts::maximize(&em)?;
            (maximum.statistics, Some((maximum.log_likelihood, maximum.convergence)))
        }
    };
    let (adjusted, selection) = model.adjust(&moments, runtime)?;
    let observed_with = patterns.observed_with();
    // The rows can correct only their own moments. Another maximum is found from the covariance.
    let is_plain = by_em.is_none() && matches!(adjusted, Cow::Borrowed(_));
    let refining =
        (is_plain && observed_with.iter().all(|set| set.is_full())).then(|| Refining::new(sample));
    let mut fit: Fit<Regression> = match &refining {
        Some(family) => fit_blocks(family, blocks, &moments, runtime)?,
        None => fit_blocks(&model.family, blocks, &adjusted, runtime)?,
    };
    fit.convergence = selection.clone();
    if let Some(found) = by_em {
        (fit.log_likelihood, fit.convergence) = found;
        fit.convergence.converged &= selection.converged;
    } else if !model.family.prior.is_flat() {
        fit.log_likelihood = model.estimate(&adjusted, runtime)?.log_likelihood(blocks, &moments);
    }
    if given > 0 {
        let own = match &refining {
            Some(family) => family.estimate(&blocks[0], &moments[0], runtime)?,
            None => LeastSquares::of(&blocks[0], &moments[0], runtime)?,
        };
        let own = own.log_likelihood();
        fit.log_likelihood -= own;
        if let Some(Diagnostic::MultipleMaxima(_, others)) = &mut fit.convergence.diagnostic {
            others.iter_mut().for_each(|other| *other -= own);
        }
    }
    let mut normal = Normal::from_regressions(blocks, &fit.estimates, runtime)?;
    normal.mean += Vector::from_column_slice(&sample.shift);
    if let Some(family) = refining.filter(Refining::met_tiny_pivot) {
        let root = Root(estimate_blocks(&family, blocks, &moments, runtime)?);
        normal.root = Some(root.covariance_root(blocks));
    }
    let flat = flat_directions(model, &normal, &observed_with, runtime)?.len();
    // The model settles a pair that is never observed together, unless it leaves one free.
    let pairs = apart(if flat > 0 { &observed_with } else { &[] });
    let unidentified = Unidentified { pairs, aliases: model.aliases.clone() };
    for (regression, block) in fit.estimates.iter_mut().zip(blocks) {
        regression.shift(block, &sample.shift);
        unidentified.blank_aliased(&normal, block, regression, runtime)?;
        if unidentified.any_within(&block.scope()) {
            regression.coefficients.fill(f64::NAN);
            regression.covariance.fill(f64::NAN);
        }
    }
    let uncounted = given * (given + 3) / 2 + model.aliases.len();
    let together = observed_with.iter().map(|set| set.count_ones(..) - 1).sum::<usize>() / 2;
    fit.dimension -= (uncounted + model.pairs(false).count() + flat) as f64;
    fit.cases = patterns.weight_where(|observed| observed > given);
    fit.incomplete = patterns.weight_where(|seen| (given + 1..sample.size()).contains(&seen));
    let unrestricted_dimension = (2 * sample.size() + together - uncounted) as f64;
    Ok(GaussianFit { fit, normal, unrestricted_dimension, unidentified })
}
