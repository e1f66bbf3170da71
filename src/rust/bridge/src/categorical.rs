//! Fits of categorical data, and tables, predictions and draws from them.

use crate::data::{levels, tables};
use crate::from_r::{Arg, FromR};
use crate::to_r::{self, named, Fields, ToR};
use closedform_core::data::{Cases, Counts, Factor, Table};
use closedform_core::error::require;
use closedform_core::family::categorical::{
    full_table, residuals, BayesianBootstrap, CategoricalFit, Effort, Fitter, TableSampler,
};
use closedform_core::fit::Fit;
use closedform_core::infer::{impute::impute, simulate::simulate};
use closedform_core::limits::RESULT_VALUES;
use closedform_core::network::{density, predict, query, Network};
use closedform_core::random::Seed;
use closedform_core::structure::Structure;
use closedform_core::{Block, Result, Runtime};
use extendr_api::prelude::*;

/// A fit that R holds.
pub struct Stored<'a> {
    pub fit: Arg<'a>,
    pub levels: Vec<usize>,
    pub blocks: Vec<Block>,
    pub conditionals: Vec<Table>,
}

/// R lays out a block's table with its own variables first.
fn table_order(block: &Block) -> Vec<usize> {
    [&block.variables[..], &block.parents].concat()
}

impl<'a> FromR<'a> for Stored<'a> {
    fn from_r(fit: &Arg<'a>) -> Result<Self> {
        let (levels, parts) = (levels(fit)?, fit.field::<Vec<Arg>>("blocks")?);
        let blocks = fit.get("factors")?.blocks(levels.len())?;
        require(parts.len() == blocks.len(), "blocks and tables differ in number")?;
        let table = |(block, part): (&Block, &Arg)| {
            let cells: &[f64] = part.field("probabilities")?;
            let is_sound = cells.iter().all(|p| (0.0..1.000001).contains(p));
            require(is_sound, "a probability is not between 0 and 1")?;
            Table::from_arranged(&table_order(block), &levels, cells)
        };
        let conditionals = blocks.iter().zip(&parts).map(table).collect::<Result<_>>()?;
        Ok(Self { fit: fit.clone(), levels, blocks, conditionals })
    }
}

impl Stored<'_> {
    pub fn network(self, runtime: &Runtime) -> Result<Network> {
        Network::new(&self.blocks, self.conditionals, &self.levels, runtime)
    }

    /// `rows` must be coded by the fit's levels.
    pub fn check_rows(&self, rows: &Cases<Factor>) -> Result<()> {
        let levels = rows.columns.iter().map(|column| &column.levels);
        require(levels.eq(&self.levels), "the rows do not match the fit")
    }

    fn network_for(self, rows: &Cases<Factor>, runtime: &Runtime) -> Result<Network> {
        self.check_rows(rows).and_then(|()| self.network(runtime))
    }

    fn fitted(&self, runtime: &Runtime) -> Result<Table> {
        full_table::fitted_table(&self.conditionals, &self.levels, self.fit.field("nobs")?, runtime)
    }
}

/// The tables that are 0 at a fit's structural zeros.
pub fn allowed(fit: &Arg) -> Result<Vec<Table>> {
    tables(&fit.get("structural_zeros")?, &levels(fit)?)
}

/// With no `structure`, this fits the lattice that the pattern generates. A graph may be refused
/// unless it is `decomposable`.
pub fn table_fit(
    structure: Option<Structure>,
    counts: Counts,
    allowed: Arg,
    decomposable: bool,
    runtime: &Runtime,
) -> Result<Fields> {
    let allowed = &tables(&allowed, &counts.levels())?;
    let fitter = Fitter { allowed, ..Fitter::new(&counts, runtime) };
    let CategoricalFit { fit, rank, residual_df, cells } = match structure {
        Some(Structure::Graph(own)) if decomposable => {
            fitter.fit_decomposable(&own.decompose(runtime)?)
        }
        Some(structure) => fitter.fit(&structure),
        None => fitter.fit_lattice(None),
    }?;
    Ok(fit_fields(&fit)?.and(named! { rank: rank, df_residual: residual_df, cells: cells }))
}

fn fit_fields(fit: &Fit<Table>) -> Result<Fields> {
    let arranged = |(block, own): (&Block, &Table)| Ok(own.arranged(&table_order(block))?.to_r());
    let tables = fit.blocks.iter().zip(&fit.estimates).map(arranged);
    Ok(to_r::fit(fit, tables.collect::<Result<Vec<Robj>>>()?.to_r()))
}

pub fn table_other_maximum(
    fit: Arg,
    structure: Structure,
    runtime: &Runtime,
) -> Result<Option<Fields>> {
    let (counts, allowed) = (fit.field("data")?, &allowed(&fit)?);
    let fitter = Fitter { allowed, ..Fitter::new(&counts, runtime) };
    fitter.other_maximum(&structure, fit.field("loglik")?)?.as_ref().map(fit_fields).transpose()
}

pub fn table_fitted(fit: Stored, runtime: &Runtime) -> Result<Vec<f64>> {
    Ok(fit.fitted(runtime)?.cells)
}

/// The residuals of a `kind`: "response", "pearson" or "deviance".
pub fn table_residuals(
    fit: Stored,
    counts: Counts,
    kind: Arg,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let residual = match kind.object().as_str() {
        Some("response") => residuals::response,
        Some("deviance") => residuals::deviance,
        _ => residuals::pearson,
    };
    Ok(residuals::of_table(&counts, fit.fitted(runtime)?, residual, runtime)?.cells)
}

pub fn table_saturated(fit: Arg, runtime: &Runtime) -> Result<f64> {
    let (counts, allowed) = (fit.field("data")?, allowed(&fit)?);
    let found =
        full_table::saturated_log_likelihood(&counts, &allowed, Effort::Once(1e-6), runtime);
    Ok(found?.unwrap_or(f64::NAN))
}

pub fn table_pearson(fit: Stored, counts: Counts, runtime: &Runtime) -> Result<f64> {
    Ok(full_table::pearson(&fit.network(runtime)?, &counts, runtime)?.unwrap_or(f64::NAN))
}

pub fn table_probability(
    fit: Stored,
    wanted: Arg,
    evidence: Arg,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let (order, evidence) = (wanted.indices(fit.levels.len())?, tables(&evidence, &fit.levels)?);
    let wanted = wanted.set(fit.levels.len())?;
    query::probability(&fit.network(runtime)?, &wanted, &evidence, runtime)?.arranged(&order)
}

pub fn table_log_densities(
    fit: Stored,
    rows: Cases<Factor>,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    density::log_densities(&fit.network_for(&rows, runtime)?, &rows, runtime)
}

/// The probabilities of the response's levels, column by column, or the `likeliest` level. The
/// result is filled where it lies, as a copy would take as long as the prediction.
pub fn table_predict(
    fit: Stored,
    rows: Cases<Factor>,
    response: Arg,
    likeliest: bool,
    runtime: &Runtime,
) -> Result<Robj> {
    let (network, response) =
        (fit.network_for(&rows, runtime)?, response.indices(rows.columns.len())?[0]);
    if likeliest {
        let mut codes = to_r::integers(rows.rows);
        let out = (codes.as_integer_slice_mut().unwrap_or_default(), i32::MIN);
        return predict::likeliest_levels(&network, &rows, response, out, runtime).map(|()| codes);
    }
    let values = rows.rows * network.tree.levels[response];
    RESULT_VALUES.check(values as f64, &[])?;
    let mut matrix = to_r::doubles(values);
    let out = (matrix.as_real_slice_mut().unwrap_or_default(), f64::na());
    predict::response_probabilities(&network, &rows, response, out, runtime).map(|()| matrix)
}

pub fn table_simulate(
    fit: Stored,
    rows: usize,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<i32>>> {
    let sampler = TableSampler::new(&fit.blocks, &fit.conditionals)?;
    simulate(&sampler, &[], (rows, fit.levels.len()), seed, runtime)
}

/// `request` holds the `rows` of `cases` to complete, the `copies` and the `seed`.
pub fn table_impute(
    fit: Arg,
    structure: Structure,
    cases: Cases<Factor>,
    request: Arg,
    runtime: &Runtime,
) -> Result<Vec<Vec<i32>>> {
    let rows = request.get("rows")?.indices(cases.rows)?;
    let posterior = BayesianBootstrap::new(structure, allowed(&fit)?, cases, rows, runtime)?;
    impute(&posterior, request.field("copies")?, request.field("seed")?, runtime)
}
