//! Variances without the bias of maximum likelihood, and their degrees of freedom.
//!
//! A variance is what complete data would give, plus what the missing values add. The first part is
//! proportional to a residual variance of the target's own regression, and the second to those of
//! the regressions that fill values in. Each is scaled by its cases over its residual degrees of
//! freedom, and those are averaged in the manner of Barnard and Rubin (1999). This is least squares
//! wherever least squares applies.

use super::information::DeltaMethod;
use super::quantities::{Role, Target};
use super::Estimate;
use crate::infer::covariance::Covariance;
use crate::linalg::Matrix;
use crate::{Result, Runtime};

/// How one estimate's variance is scaled, and the distribution to which it is referred.
#[derive(Clone, Copy, Debug)]
pub struct Correction {
    /// The factors of the two parts of its variance.
    factors: [f64; 2],
    pub df: f64,
}

pub struct SmallSample<'a> {
    ml: &'a DeltaMethod<'a>,
    variances: Vec<f64>,
    pub corrections: Vec<Correction>,
}

/// The cases of a regression, and its residual degrees of freedom.
#[derive(Clone, Copy)]
struct Support {
    cases: f64,
    df: f64,
}

impl Support {
    fn new(cases: f64, regressors: f64) -> Self {
        Self { cases: cases.max(1.0), df: (cases - regressors).max(1.0) }
    }

    fn factor(self) -> f64 {
        self.cases / self.df
    }
}

/// An estimate's variance from the observed information, and the part of it that is `lost` to
/// missing values.
#[derive(Clone, Copy)]
struct Variance {
    total: f64,
    lost: f64,
}

/// The regressions that fill in some variables: sums over them of the cases that lack each, alone
/// and times its regression's factor and reciprocal df.
#[derive(Clone, Copy, Default)]
struct Filling {
    lacking: f64,
    factors: f64,
    reciprocals: f64,
}

impl Filling {
    fn and(self, all: &[Self], variables: &[usize]) -> Self {
        variables.iter().map(|&v| all[v]).fold(self, |a, b| Self {
            lacking: a.lacking + b.lacking,
            factors: a.factors + b.factors,
            reciprocals: a.reciprocals + b.reciprocals,
        })
    }

    /// The mean factor and reciprocal df, or those of `own` if nothing is filled in.
    fn or(self, own: Support) -> (f64, f64) {
        match self.lacking > 0.0 {
            true => (self.factors / self.lacking, self.reciprocals / self.lacking),
            false => (own.factor(), own.df.recip()),
        }
    }
}

impl Correction {
    /// The `predictors`' part of the filling counts twice, as the information takes their own
    /// distribution as known where it weighs the incomplete rows (Kenward and Roger 1997).
    fn of_coefficient(
        Variance { total, lost }: Variance,
        own: Support,
        filling: Filling,
        predictors: Filling,
    ) -> Self {
        let (factor, reciprocal) = filling.or(own);
        let again =
            (predictors.factors - predictors.lacking) / filling.lacking.max(f64::MIN_POSITIVE);
        let factor = factor * (1.0 + again);
        let share = factor * lost / (own.factor() * (total - lost) + factor * lost);
        let df = ((1.0 - share) / own.df + share * reciprocal).recip();
        Self { factors: [own.factor(), factor], df }
    }

    /// For a variance, covariance or correlation that is as precise as that of `plain` complete
    /// cases. A model's constraints can make those more than `all` that there are. It loses a
    /// degree of freedom for each of `regressors`, and one more if it is of a pair. Its degrees of
    /// freedom start from the `tested` cases.
    fn of_moment(
        (variance, role): (Variance, Role),
        (plain, tested, all): (f64, f64, f64),
        regressors: f64,
        filling: Filling,
    ) -> Self {
        if variance.total <= 0.0 {
            return Self { factors: [1.0; 2], df: f64::INFINITY };
        }
        let own = Support::new(plain.min(all), regressors);
        // The cost of its own regressors is counted once, below.
        let beyond = (filling.or(own).0 / own.factor() - 1.0).max(0.0);
        let cases = tested / (1.0 + beyond * variance.lost / variance.total);
        let loss = regressors + role.responses().len() as f64 - 1.0;
        let df = cases / Support::new(cases.min(all), loss).factor();
        let inflation = if matches!(role, Role::Covariance { .. }) { own.factor() } else { 1.0 };
        Self { factors: [inflation * inflation * plain / df; 2], df }
    }
}

impl<'a> SmallSample<'a> {
    /// `observed` and `complete` are the variances from `ml`.
    pub fn new(
        ml: &'a DeltaMethod<'a>,
        targets: &[Target],
        [observed, complete]: [&[f64]; 2],
        runtime: &Runtime,
    ) -> Result<Self> {
        let Estimate { model, sample, .. } = ml.estimate;
        let all = sample.patterns.cases() + model.family.prior.cases;
        let fillings = fillings(ml.estimate, runtime)?;
        let (residual_cases, correlation_cases) =
            (ml.residual_cases(runtime)?, ml.correlation_cases(runtime)?);
        let of_parents: Vec<Filling> = targets
            .iter()
            .map(|own| Filling::default().and(&fillings, &own.block.parents))
            .collect();
        let correct = |(i, &(target, role)): (usize, &(usize, Role))| {
            let variance =
                Variance { total: observed[i], lost: (observed[i] - complete[i]).max(0.0) };
            let (parents, responses) = (&targets[target].block.parents, role.responses());
            let regressors = (parents.len() + 1 - model.aliased(responses[0], parents)) as f64;
            let filling = of_parents[target].and(&fillings, &responses);
            // The variance that one complete case would give.
            let unit = match role {
                Role::Coefficient { residual, .. } => {
                    let own = Support::new(residual_cases[residual].min(all), regressors);
                    return Correction::of_coefficient(variance, own, filling, of_parents[target]);
                }
                Role::Covariance { variances: [a, b], correlation: r, .. } => a * b * (1.0 + r * r),
                Role::Correlation { correlation: r, .. } => (1.0 - r * r).powi(2),
            };
            // Near 0 a covariance has its correlation's test, and near its bound a variance's.
            let (plain, square) = (unit / observed[i], role.correlation().map_or(0.0, |r| r * r));
            // So near its bound, the variance of a correlation is only rounding.
            if 1.0 - square < 1e-12 {
                let plain = if matches!(role, Role::Covariance { .. }) { plain } else { all };
                return Correction::of_moment(
                    (variance, role),
                    (plain, plain, all),
                    regressors,
                    filling,
                );
            }
            let share = 2.0 * square / (1.0 + square);
            let tested = correlation_cases[i]
                .map_or(plain, |own| (share / plain + (1.0 - share) / own).recip());
            Correction::of_moment((variance, role), (plain, tested, all), regressors, filling)
        };
        let corrections: Vec<Correction> =
            ml.quantities.roles.iter().enumerate().map(correct).collect();
        let variance = |(i, Correction { factors, .. }): (usize, &Correction)| {
            factors[0] * complete[i] + factors[1] * (observed[i] - complete[i])
        };
        Ok(Self {
            ml,
            variances: corrections.iter().enumerate().map(variance).collect(),
            corrections,
        })
    }
}

/// Each variable is filled in from its neighbours, as far as the cases that lack it observe them.
fn fillings(Estimate { model, sample, .. }: Estimate, runtime: &Runtime) -> Result<Vec<Filling>> {
    let (patterns, size) = (&sample.patterns, sample.size());
    if patterns.incomplete_cases() == 0.0 {
        return Ok(vec![Filling::default(); size]);
    }
    let (coverage, all) = (patterns.coverage(runtime)?, patterns.cases());
    let cases = |v: usize| coverage[v * size + v];
    let mut predictors = vec![0.0; size];
    for (v, other) in model.pairs(true).flat_map(|(a, b)| [(a, b), (b, a)]) {
        let together = coverage[v * size + other];
        predictors[v] += f64::from(together > 0.0) * (cases(other) - together);
    }
    let everything: Vec<usize> = (0..size).collect();
    let filler = |v: usize| {
        let (lacking, prior) = (all - cases(v), &model.family.prior);
        if lacking <= 1e-12 * all {
            return Filling::default();
        }
        let regressors = 1.0 + predictors[v] / lacking - model.aliased(v, &everything) as f64;
        // Shrunken coefficients use at most half the cases, however many they are.
        let most = if prior.is_flat() { f64::INFINITY } else { cases(v) / 2.0 };
        let support = Support::new(cases(v) + prior.cases, regressors.clamp(1.0, most.max(1.0)));
        Filling { lacking, factors: lacking * support.factor(), reciprocals: lacking / support.df }
    };
    Ok((0..size).map(filler).collect())
}

impl Covariance for SmallSample<'_> {
    /// A response's coefficients share their factors, so any contrast of them is scaled alike.
    fn matrix(&self, runtime: &Runtime) -> Result<Matrix> {
        let mut matrix = self.ml.matrix(runtime)?;
        let is_uniform = self.corrections.iter().all(|own| own.factors[0] == own.factors[1]);
        let complete = (!is_uniform).then(|| self.ml.complete_matrix(runtime)).transpose()?;
        let roots: Vec<[f64; 2]> =
            self.corrections.iter().map(|own| own.factors.map(f64::sqrt)).collect();
        for (j, b) in roots.iter().enumerate() {
            for (i, a) in roots.iter().enumerate() {
                let part = complete.as_ref().map_or(0.0, |complete| complete[(i, j)]);
                matrix[(i, j)] = a[0] * b[0] * part + a[1] * b[1] * (matrix[(i, j)] - part);
            }
        }
        Ok(matrix)
    }

    fn variances(&self, _: &Runtime) -> Result<Vec<f64>> {
        Ok(self.variances.clone())
    }
}
