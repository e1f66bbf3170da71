//! Estimates, and the imputations that repeat them.

use super::{allowed, table_list};
use crate::call::guarded;
use crate::convert::{blocks_to_r, count, each, field, indices, named, read, ToR};
use closedform_core::data::Counts;
use closedform_core::error::Error;
use closedform_core::fit::tables::{
    fit_decomposable, fit_hierarchical, fit_lattice, Doubt, Effort, TableFit,
};
use closedform_core::infer::tables::imputation::impute;
use closedform_core::structure::{GeneratingClass, Lattice};
use extendr_api::prelude::*;

/// The fields of a categorical fit. `new_categorical_fit()` takes them.
pub fn fit_to_r(fit: &TableFit) -> Robj {
    let doubt = fit.search.doubt.as_ref().map(|doubt| match doubt {
        Doubt::NotIdentified(set) => named! { kind: "not_identified", variables: set },
        Doubt::MultipleMaxima(set) => named! { kind: "multiple_maxima", variables: set },
    });
    named! {
        factors: blocks_to_r(&fit.blocks),
        conditionals: each(&fit.conditionals, |table| table.cells.to_r()),
        loglik: fit.log_likelihood,
        df: fit.dimension,
        nobs: fit.total,
        incomplete: fit.incomplete,
        rank: fit.rank,
        df_residual: fit.residual_df,
        cells: fit.cells,
        iterations: (fit.search.iterations as i32),
        converged: (!fit.search.stopped_short),
        doubt: doubt,
    }
}

#[extendr]
fn fit_decomposable_table(settings: Robj, class: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let tree = read::<GeneratingClass>(&class)?.decompose(runtime)?;
        Ok(fit_to_r(&fit_decomposable(&tree, &read(&data)?, Effort::Thorough, runtime)?))
    })
}

#[extendr]
fn fit_hierarchical_table(settings: Robj, class: Robj, data: Robj, allowed: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let counts: Counts = read(&data)?;
        let allowed = table_list(&allowed, &counts.levels())?;
        Ok(fit_to_r(&fit_hierarchical(
            &read(&class)?,
            &allowed,
            &counts,
            Effort::Thorough,
            runtime,
        )?))
    })
}

#[extendr]
fn fit_lattice_table(settings: Robj, lattice: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let blocks = read::<Option<Lattice>>(&lattice)?.map(|lattice| lattice.blocks);
        Ok(fit_to_r(&fit_lattice(blocks, &read(&data)?, Effort::Thorough, runtime)?))
    })
}

/// `class` is NULL for a lattice fit. `request` holds the `rows`, the `copies` and the `seed`.
#[extendr]
fn impute_table(settings: Robj, fit: Robj, class: Robj, data: Robj, request: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let Counts::Cases(cases) = read(&data)? else {
            return Err(Error::Malformed("the data have no rows"));
        };
        let (class, allowed): (Option<GeneratingClass>, _) = (read(&class)?, allowed(&fit)?);
        let (blocks, _) = super::conditionals(&fit)?;
        let refit = |counts: &Counts, effort: Effort| match &class {
            Some(class) => fit_hierarchical(class, &allowed, counts, effort, runtime),
            None => fit_lattice(Some(blocks.clone()), counts, effort, runtime),
        };
        let rows = indices(&field(&request, "rows")?, cases.rows)?;
        let copies = count(&field(&request, "copies")?)?;
        let mut columns = impute(&cases, &rows, copies, refit, field(&request, "seed")?, runtime)?;
        for original in columns.iter_mut().map(|column| &mut column[..rows.len()]) {
            original.iter_mut().filter(|code| **code == 0).for_each(|code| *code = i32::MIN);
        }
        Ok(columns.to_r())
    })
}

extendr_module! {
    mod fits;
    fn fit_decomposable_table;
    fn fit_hierarchical_table;
    fn fit_lattice_table;
    fn impute_table;
}
