//! Tests of independence, and odds ratios.

use crate::from_r::Arg;
use crate::to_r::{each, named, Fields};
use closedform_core::data::Counts;
use closedform_core::error::require;
use closedform_core::infer::association::monte_carlo;
use closedform_core::infer::association::odds::{Confidence, OddsRatio};
use closedform_core::infer::association::simpson::Stratified;
use closedform_core::infer::association::strata::{self, Roles, Strata, Stratum};
use closedform_core::infer::calibration::{is_negligible, Effort};
use closedform_core::random::Seed;
use closedform_core::{Result, Runtime};

/// The statistics of each stratum, its `codes`, the `total` of all cases, complete or not,
/// the `reference` distribution if asked to `calibrate`, and `exact` p-values if there is a `seed`.
pub fn test_strata(
    counts: Counts,
    roles: Arg,
    calibrate: bool,
    replicates: Arg,
    seed: Option<Seed>,
    runtime: &Runtime,
) -> Result<Fields> {
    let role = |name: &str| roles.get(name)?.set(counts.levels().len());
    let roles = Roles { rows: role("a")?, columns: role("b")?, given: role("given")? };
    let Strata { tables, levels } = strata::of_counts(&counts, &roles, runtime)?;
    let exact = |seed| monte_carlo::p_values(&tables, replicates.read()?, seed, runtime);
    let calibrated = || monte_carlo::reference(&tables, Effort::default(), runtime);
    let discrepancies: Vec<_> = tables.iter().map(Stratum::discrepancy).collect();
    Ok(named! {
        strata: named! {
            n: each(&tables, |stratum| stratum.total),
            deviance: each(&discrepancies, |sums| sums.deviance),
            pearson: each(&discrepancies, |sums| sums.pearson),
            df: each(&tables, Stratum::df),
            cells: each(&tables, |own| (own.row_totals.len() * own.column_totals.len()) as f64),
            is_filled: each(&tables, |stratum| is_negligible(stratum.excess(), stratum.df())),
        },
        codes: each(levels, |levels| each(levels, |level| level as usize)),
        total: counts.margins(&[Vec::new()], runtime)?[0].total(),
        reference: calibrate.then(calibrated).transpose()?,
        exact: seed.map(exact).transpose()?.map(Vec::from),
    })
}

fn ratios<'r>(all: impl Iterator<Item = &'r OddsRatio> + Clone) -> Fields {
    let part = |of: fn(&OddsRatio) -> f64| each(all.clone(), of);
    named! { estimate: part(|r| r.estimate), lower: part(|r| r.lower), upper: part(|r| r.upper) }
}

/// The odds ratios in `cells`, a table of response by exposure by stratum. `design` has the
/// `levels` of the first two, the `order` in which to take them, the reference first, and the
/// `tail` and `quantile` of the intervals.
pub fn odds_ratios(cells: &[f64], design: Arg, runtime: &Runtime) -> Result<Fields> {
    let (levels, order) = (crate::data::levels(&design)?, design.field::<Vec<Arg>>("order")?);
    let table = Stratified { levels: [levels[0], levels[1]], cells };
    require(cells.len() % (levels[0] * levels[1]) == 0, "a table does not match its levels")?;
    let (response, exposure) = (order[0].indices(levels[0])?, order[1].indices(levels[1])?);
    let confidence =
        Confidence { tail: design.field("tail")?, quantile: design.field("quantile")? };
    let (reference, compared) = ([response[0], exposure[0]], [&response[1..], &exposure[1..]]);
    let found = table.compare(reference, compared, confidence, runtime)?;
    Ok(named! {
        marginal: ratios(found.iter().map(|own| &own.marginal)),
        common: ratios(found.iter().map(|own| &own.common)),
        conditional: ratios(found.iter().flat_map(|own| &own.conditional)),
        homogeneity: each(found.iter().map(|own| &own.homogeneity), |test| {
            named! { statistic: test.statistic, df: test.df, reference: test.reference }
        }),
        strata: each(table.strata(), |stratum| stratum.0),
        sizes: each(table.strata(), |stratum| stratum.1.iter().sum::<f64>()),
    })
}
