//! What standard errors are wanted for. Means, covariances, K-parameters and the coefficients of
//! a linear model are all regressions of some variables on others, under the fitted distribution.

use super::identification::Unidentified;
use super::{Normal, Regression};
use crate::linalg::{Matrix, Vector};
use crate::{sets, Block, Result, Runtime};

/// A correlation is kept from rounding to 1, where it would have no test or interval.
const MOST: f64 = 1.0 - f64::EPSILON;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// For each variable, the intercept and then the slopes.
    Coefficients,
    /// The residual covariance: its lower triangle, down the columns.
    Covariances,
    /// The residual correlations, likewise but without the diagonal.
    Correlations,
    /// For each variable, the slopes that it would have if all variables had variance 1.
    StandardizedSlopes,
}

/// A part of the regression of a block's variables on its parents.
pub struct Target {
    pub block: Block,
    pub part: Part,
}

impl Target {
    /// The number of its quantities.
    pub fn size(&self) -> usize {
        let (own, parents) = (self.block.variables.len(), self.block.parents.len());
        match self.part {
            Part::Coefficients => own * (parents + 1),
            Part::Covariances => own * (own + 1) / 2,
            Part::Correlations => own * (own - 1) / 2,
            Part::StandardizedSlopes => own * parents,
        }
    }
}

/// With M the second moments of z = (1, x), a small change in a quantity is
/// Σ weight × lᵀ dM r over its terms. Each of l and r is a number in [`Quantities::images`].
pub type Term = (f64, usize, usize);

/// What a quantity is, of its target's regression.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// With the number of its variable's entry in [`Quantities::residuals`].
    Coefficient {
        variable: usize,
        residual: usize,
    },
    Covariance {
        variables: [usize; 2],
        variances: [f64; 2],
        correlation: f64,
    },
    Correlation {
        variables: [usize; 2],
        correlation: f64,
    },
}

impl Role {
    pub fn responses(&self) -> Vec<usize> {
        match *self {
            Self::Coefficient { variable, .. } => vec![variable],
            Self::Covariance { variables, .. } | Self::Correlation { variables, .. } => {
                sets::collect(variables)
            }
        }
    }

    pub fn correlation(&self) -> Option<f64> {
        match *self {
            Self::Coefficient { .. } => None,
            Self::Covariance { correlation, .. } | Self::Correlation { correlation, .. } => {
                Some(correlation)
            }
        }
    }
}

#[derive(Default)]
pub struct Quantities {
    pub estimates: Vec<f64>,
    /// With the number of each one's target.
    pub roles: Vec<(usize, Role)>,
    /// The residual variance behind each set of coefficients, with its image.
    pub residuals: Vec<(f64, usize)>,
    pub terms: Vec<Vec<Term>>,
    /// M l, for each vector l.
    pub images: Vec<Vector>,
}

impl Quantities {
    /// The moments are taken about `shift`. What depends on an `unidentified` pair is NaN.
    pub fn of(
        targets: &[Target],
        normal: &Normal,
        shift: &[f64],
        unidentified: &Unidentified,
        runtime: &Runtime,
    ) -> Result<Self> {
        let variables: Vec<usize> = (0..shift.len()).collect();
        let (all, root) = (normal.moments(&variables, shift), normal.columns(&variables, shift));
        // With M = XᵀX, an image keeps its digits if X l is taken first.
        let columns = root.as_ref().unwrap_or(&all.products);
        let image = |part: Matrix| root.as_ref().map(|root| root.tr_mul(&part)).unwrap_or(part);
        let mut quantities = Self::default();
        for (number, target) in targets.iter().enumerate() {
            let block = &target.block;
            let mut regression = Regression::from(normal.least_squares(block, shift, runtime)?);
            let of_parents = columns.select_columns(&all.places(&block.parents));
            let of_own = columns.select_columns(&all.places(&block.variables)[1..]);
            let residuals = quantities.keep(image(of_own - &of_parents * &regression.coefficients));
            regression.shift(block, shift);
            unidentified.blank(block, &mut regression);
            unidentified.blank_aliased(normal, block, &mut regression, runtime)?;
            if matches!(target.part, Part::Covariances | Part::Correlations) {
                quantities.push_covariances((number, target), &regression.covariance, residuals);
                continue;
            }
            let factor = normal.factor(&all, &block.parents, shift, runtime)?;
            let contrasts = quantities.keep(image(of_parents * factor.solve(picks(block, shift))));
            quantities.push_coefficients((number, target), &regression, contrasts, residuals);
            if target.part == Part::StandardizedSlopes {
                quantities.standardize(block, normal);
            }
        }
        Ok(quantities)
    }

    /// Keeps the columns as images, and returns the number of the first.
    fn keep(&mut self, images: Matrix) -> usize {
        self.images.extend(images.column_iter().map(|column| column.clone_owned()));
        self.images.len() - images.ncols()
    }

    pub fn push(&mut self, estimate: f64, terms: Vec<Term>) {
        self.estimates.push(estimate);
        self.terms.push(terms);
    }

    fn push_coefficients(
        &mut self,
        (number, target): (usize, &Target),
        regression: &Regression,
        contrasts: usize,
        residuals: usize,
    ) {
        for (j, column) in regression.coefficients.column_iter().enumerate() {
            let role = Role::Coefficient {
                variable: target.block.variables[j],
                residual: self.residuals.len(),
            };
            self.residuals.push((regression.covariance[(j, j)], residuals + j));
            for (i, &value) in column.iter().enumerate() {
                self.push(value, vec![(1.0, contrasts + i, residuals + j)]);
                self.roles.push((number, role));
            }
        }
    }

    /// Turns the coefficients of `block`, which came last, into standardized slopes.
    fn standardize(&mut self, block: &Block, normal: &Normal) {
        let start = self.terms.len() - block.variables.len() * (block.parents.len() + 1);
        let (estimates, terms) = (self.estimates.split_off(start), self.terms.split_off(start));
        let roles = self.roles.split_off(start);
        // The image of a centred variable is its covariance with each.
        let deviations = self.keep(normal.covariance.clone().insert_row(0, 0.0));
        let variance = |v: usize| normal.covariance[(v, v)];
        for (j, &y) in block.variables.iter().enumerate() {
            for (&x, i) in block.parents.iter().zip(j * (block.parents.len() + 1) + 1..) {
                let ratio = (variance(x) / variance(y)).sqrt();
                let (slope, (_, l, r)) = (estimates[i] * ratio, terms[i][0]);
                let through = |v: usize, sign: f64| {
                    (sign * 0.5 * slope / variance(v), deviations + v, deviations + v)
                };
                self.push(slope, vec![(ratio, l, r), through(x, 1.0), through(y, -1.0)]);
                self.roles.push(roles[i]);
            }
        }
    }

    fn push_covariances(
        &mut self,
        (number, target): (usize, &Target),
        covariance: &Matrix,
        residuals: usize,
    ) {
        let side = covariance.nrows();
        for (i, j) in (0..side).flat_map(|j| (j..side).map(move |i| (i, j))) {
            let (a, b, variables) =
                (residuals + i, residuals + j, [i, j].map(|k| target.block.variables[k]));
            let variances = [covariance[(i, i)], covariance[(j, j)]];
            let scale = variances[0].sqrt() * variances[1].sqrt();
            let r = if i == j { 1.0 } else { (covariance[(i, j)] / scale).clamp(-MOST, MOST) };
            if target.part == Part::Covariances {
                self.push(covariance[(i, j)], vec![(1.0, a, b)]);
                self.roles
                    .push((number, Role::Covariance { variables, variances, correlation: r }));
            } else if i != j {
                self.push(r, correlation_terms([a, b], variances, r));
                self.roles.push((number, Role::Correlation { variables, correlation: r }));
            }
        }
    }
}

/// The change in the correlation `r` of the residuals with these images and `variances`.
pub(super) fn correlation_terms([a, b]: [usize; 2], variances: [f64; 2], r: f64) -> Vec<Term> {
    let scale = variances[0].sqrt() * variances[1].sqrt();
    vec![(scale.recip(), a, b), (-0.5 * r / variances[0], a, a), (-0.5 * r / variances[1], b, b)]
}

/// The intercept in the data's own units, and the slopes, as contrasts of the coefficients.
fn picks(block: &Block, shift: &[f64]) -> Matrix {
    let mut picks = Matrix::identity(block.parents.len() + 1, block.parents.len() + 1);
    block.parents.iter().zip(1..).for_each(|(&v, i)| picks[(i, 0)] = -shift[v]);
    picks
}
