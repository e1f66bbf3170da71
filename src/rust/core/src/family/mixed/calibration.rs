//! The null distribution of the likelihood ratio between two mixed models. It is the ratio of their
//! discrete margins times, independently of that, the betas of their regressions.

use super::{fit_mixed, MixedFit};
use crate::data::{Cases, Counts, MixedSample};
use crate::family::categorical::{calibration::Comparison, Fitter};
use crate::family::gaussian::calibration::LogBetas;
use crate::infer::calibration::{chi_squared_cumulants, sample_cumulants, Effort, Reference};
use crate::network::Network;
use crate::structure::{GeneratingClass, Structure};
use crate::{sets, Result, Runtime, VarSet};

/// `models` are the smaller and the larger, and `statistic` has `df` degrees of freedom.
pub fn reference(
    models: [&GeneratingClass; 2],
    sample: &MixedSample,
    (statistic, df): (f64, f64),
    effort: Effort,
    runtime: &Runtime,
) -> Result<Reference> {
    let (mut betas, mut continuous_df) = (LogBetas::default(), 0.0);
    for (model, sign) in models.into_iter().zip([-1.0, 1.0]) {
        let MixedFit { moments, .. } = fit_mixed(model, sample, runtime)?;
        for own in moments.iter().filter(|own| !own.continuous.is_empty()) {
            let regressors = (own.counts.positive_cells() + own.continuous.len() - 1) as f64;
            betas.add(own.counts.total(), regressors, sign);
            continuous_df += sign * regressors;
        }
    }
    let discrete = discrete_reference(models, sample, statistic - betas.0[0], effort, runtime)?;
    let cumulants = match discrete {
        _ if continuous_df == 0.0 => return Ok(discrete),
        Reference::ChiSquared => chi_squared_cumulants(df - continuous_df),
        Reference::Simulated(ref draws) => sample_cumulants(draws),
        _ => return Ok(discrete),
    };
    let sum = [0, 1, 2].map(|i| betas.0[i] + cumulants[i]);
    Ok(match discrete {
        Reference::ChiSquared => LogBetas(sum).reference(df),
        _ => Reference::Cumulants(sum),
    })
}

fn discrete_reference(
    models: [&GeneratingClass; 2],
    MixedSample { cases, .. }: &MixedSample,
    statistic: f64,
    effort: Effort,
    runtime: &Runtime,
) -> Result<Reference> {
    let discrete: VarSet =
        (0..cases.columns.len()).filter(|&v| cases.columns[v].levels() > 0).collect();
    let margin = |class: &GeneratingClass| {
        let own = |set: &VarSet| sets::positions(&sets::intersection(set, &discrete), &discrete);
        GeneratingClass::new(discrete.len(), class.generators.iter().map(own).collect())
    };
    let [small, large] = models.map(|class| Structure::Graph(margin(class)));
    if large.lies_within(&small) {
        return Ok(Reference::ChiSquared);
    }
    let factors = cases.columns.iter().filter_map(|column| column.factor()).collect();
    let counts = Counts::Cases(Cases::new(factors, cases.weights)?);
    let fitter = Fitter::new(&counts, runtime);
    let (found, larger) = (fitter.fit(&small)?, fitter.fit(&large)?);
    let df = found.residual_df - larger.residual_df;
    let fitted = &Network::new(&found.fit.blocks, found.fit.estimates, &counts.levels(), runtime)?;
    let (small, large) = (&small, Some(&large).filter(|own| own.class().generators.len() > 1));
    Comparison { fitter, small, large, fitted, iterations: 0.0, statistic, df }.reference(effort)
}
