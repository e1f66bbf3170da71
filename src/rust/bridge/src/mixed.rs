//! Fits of discrete and continuous variables together.

use crate::call::guarded;
use crate::convert::{
    blocks, blocks_to_r, count, each, elements, field, indices, named, read, ToR,
};
use crate::data::{levels, table};
use closedform_core::data::mixed::Variable;
use closedform_core::data::Cases;
use closedform_core::error::require;
use closedform_core::family::mixed::{covariance, CellRegression, Local};
use closedform_core::fit::mixed::fit_mixed;
use closedform_core::infer::mixed::Distribution;
use closedform_core::{Block, Result, VarSet};
use extendr_api::prelude::*;

fn local_to_r(local: &Local) -> Robj {
    match local {
        Local::Discrete(table) => named! { probabilities: table.cells },
        Local::Continuous(CellRegression { intercepts, slopes, variance, .. }) => {
            named! { intercepts: intercepts.cells, slopes: slopes, variance: variance }
        }
    }
}

fn distribution(fit: &Robj) -> Result<Distribution> {
    let levels = levels(&field(fit, "data")?)?;
    let blocks = blocks(&field(fit, "factors")?, levels.len())?;
    let parts: Vec<Robj> = elements(&field(fit, "blocks")?, read)?;
    require(
        parts.len() == levels.len() && blocks.len() == levels.len(),
        "a variable has no block",
    )?;
    let local = |(block, part): (&Block, &Robj)| {
        if levels[block.variables[0]] > 0 {
            return table(&block.scope(), &levels, &field(part, "probabilities")?)
                .map(Local::Discrete);
        }
        let (discrete, predictors): (VarSet, VarSet) =
            block.parents.iter().partition(|&&v| levels[v] > 0);
        let slopes = field::<&[f64]>(part, "slopes")?.to_vec();
        require(slopes.len() == predictors.len(), "slopes and parents differ in number")?;
        let intercepts = table(&discrete, &levels, &field(part, "intercepts")?)?;
        Ok(Local::Continuous(CellRegression {
            intercepts,
            predictors,
            slopes,
            variance: field(part, "variance")?,
        }))
    };
    let locals = blocks.iter().zip(&parts).map(local).collect::<Result<_>>()?;
    Ok(Distribution { levels, blocks, locals })
}

#[extendr]
fn mixed_fit(settings: Robj, class: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let found = fit_mixed(&read(&class)?, &read(&data)?, runtime)?;
        Ok(named! {
            factors: blocks_to_r(&found.blocks),
            blocks: each(&found.fit.estimates, local_to_r),
            loglik: found.fit.log_likelihood,
            df: found.fit.dimension,
            rank: found.rank,
            nobs: found.patterns.cases(),
            incomplete: found.patterns.incomplete_cases(),
        })
    })
}

/// The covariance matrix of each block's estimates.
#[extendr]
fn mixed_covariances(settings: Robj, class: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let found = fit_mixed(&read(&class)?, &read(&data)?, runtime)?;
        let of_block = |i: usize| {
            covariance(&found.blocks[i], &found.fit.estimates[i], &found.moments[i], runtime)
        };
        Ok((0..found.blocks.len()).map(of_block).collect::<Result<Vec<_>>>()?.to_r())
    })
}

#[extendr]
fn mixed_predict(settings: Robj, fit: Robj, data: Robj, response: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (fit, cases): (_, Cases<Variable>) = (distribution(&fit)?, read(&data)?);
        let levels: Vec<usize> = cases.columns.iter().map(Variable::levels).collect();
        require(levels == fit.levels, "the fit does not match its data")?;
        Ok(fit.predict(&cases, indices(&response, levels.len())?.first().copied(), runtime)?.to_r())
    })
}

#[extendr]
fn mixed_simulate(settings: Robj, fit: Robj, rows: Robj, seed: Robj) -> Robj {
    guarded(&settings, |runtime| {
        Ok(distribution(&fit)?.simulate(count(&rows)?, read(&seed)?, runtime)?.to_r())
    })
}

extendr_module! {
    mod mixed;
    fn mixed_fit;
    fn mixed_covariances;
    fn mixed_predict;
    fn mixed_simulate;
}
