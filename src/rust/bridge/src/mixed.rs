//! Fits of discrete and continuous variables together.

use crate::data::levels;
use crate::from_r::{Arg, FromR};
use crate::to_r::{self, each, named, Fields};
use closedform_core::data::{Cases, MixedSample, Table, Variable};
use closedform_core::error::require;
use closedform_core::family::mixed::{
    fit_mixed, information, CellRegression, Distribution, MixedEstimate,
};
use closedform_core::infer::simulate::simulate;
use closedform_core::linalg::Matrix;
use closedform_core::random::Seed;
use closedform_core::structure::GeneratingClass;
use closedform_core::{Block, Result, Runtime, VarSet};

/// From a fit.
impl FromR<'_> for Distribution {
    fn from_r(fit: &Arg) -> Result<Self> {
        let (levels, parts) = (levels(&fit.get("data")?)?, fit.field::<Vec<Arg>>("blocks")?);
        let blocks = fit.get("factors")?.blocks(levels.len())?;
        require(
            parts.len() == levels.len() && blocks.len() == levels.len(),
            "a variable has no block",
        )?;
        let estimate = |(block, part): (&Block, &Arg)| {
            let table =
                |set: &[usize], name: &str| Table::from_arranged(set, &levels, part.field(name)?);
            if levels[block.variables[0]] > 0 {
                return table(&block.scope(), "probabilities").map(MixedEstimate::Discrete);
            }
            let (discrete, predictors): (VarSet, VarSet) =
                block.parents.iter().partition(|&&v| levels[v] > 0);
            let slopes = part.field::<&[f64]>("slopes")?.to_vec();
            require(slopes.len() == predictors.len(), "slopes and parents differ in number")?;
            let (intercepts, variance) = (table(&discrete, "intercepts")?, part.field("variance")?);
            Ok(MixedEstimate::Continuous(CellRegression {
                intercepts,
                predictors,
                slopes,
                variance,
            }))
        };
        let estimates = blocks.iter().zip(&parts).map(estimate).collect::<Result<_>>()?;
        Ok(Self { levels, blocks, estimates })
    }
}

pub fn mixed_fit(class: GeneratingClass, sample: MixedSample, runtime: &Runtime) -> Result<Fields> {
    let found = fit_mixed(&class, &sample, runtime)?;
    let estimates = each(&found.fit.estimates, |estimate| match estimate {
        MixedEstimate::Discrete(table) => named! { probabilities: table.cells },
        MixedEstimate::Continuous(CellRegression { intercepts, slopes, variance, .. }) => {
            named! { intercepts: intercepts.cells, slopes: slopes, variance: variance }
        }
    });
    Ok(to_r::fit(&found.fit, estimates).and(named! { rank: found.rank }))
}

pub fn mixed_covariance(
    class: GeneratingClass,
    sample: MixedSample,
    adjusted: bool,
    full: bool,
    runtime: &Runtime,
) -> Result<Fields> {
    let found = fit_mixed(&class, &sample, runtime)?;
    to_r::block_covariance(information::covariance(&found, adjusted, runtime)?, full, runtime)
}

pub fn mixed_predict(
    fit: Distribution,
    cases: Cases<Variable>,
    response: Arg,
    runtime: &Runtime,
) -> Result<Matrix> {
    let levels: Vec<usize> = cases.columns.iter().map(Variable::levels).collect();
    require(levels == fit.levels, "the fit does not match its data")?;
    fit.predict(&cases, response.indices(levels.len())?.first().copied(), runtime)
}

pub fn mixed_simulate(
    fit: Distribution,
    rows: usize,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<f64>>> {
    simulate(&fit, &[], (rows, fit.levels.len()), seed, runtime)
}
