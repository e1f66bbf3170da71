//! Tests of independence, and odds ratios.

use crate::call::guarded;
use crate::convert::{count, each, field, indices, named, read, var_set, ToR};
use crate::data::sample;
use closedform_core::data::Counts;
use closedform_core::error::require;
use closedform_core::infer::association::odds::{Confidence, OddsRatio};
use closedform_core::infer::association::simpson::{Comparison, Stratified};
use closedform_core::infer::association::strata::{self, Roles, Strata, Stratum};
use closedform_core::infer::association::{correlation, monte_carlo};
use closedform_core::Error;
use extendr_api::prelude::*;

fn numbers<T>(items: &[T], of: impl Fn(&T) -> f64) -> Vec<f64> {
    items.iter().map(of).collect()
}

fn strata_to_r(strata: &[Stratum]) -> Robj {
    let discrepancies: Vec<_> = strata.iter().map(Stratum::discrepancy).collect();
    named! {
        n: numbers(strata, |stratum| stratum.total),
        deviance: numbers(&discrepancies, |sums| sums.deviance),
        pearson: numbers(&discrepancies, |sums| sums.pearson),
        df: numbers(strata, Stratum::df),
        cells: numbers(strata, Stratum::fitted_cells),
    }
}

/// The statistics of each stratum, its `codes`, the `total` of all cases, complete or not, and
/// the exact p-values if there is a `seed`.
#[extendr]
fn test_strata(settings: Robj, data: Robj, roles: Robj, replicates: Robj, seed: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let counts: Counts = read(&data)?;
        let size = counts.levels().len();
        let role = |name: &str| var_set(&field(&roles, name)?, size);
        let roles = Roles { rows: role("a")?, columns: role("b")?, given: role("given")? };
        let Strata { tables: strata, levels } = strata::of_counts(&counts, &roles, runtime)?;
        let simulate = |seed| match monte_carlo::are_whole(&strata) {
            true => {
                monte_carlo::p_values(&strata, count(&replicates)?, seed, runtime).map(Vec::from)
            }
            false => Err(Error::Refused {
                kind: "bad_input",
                variables: (0..size).collect(),
                reason: "some counts are not whole numbers, so no tables can be drawn with their \
                         margins. Use `method = \"asymptotic\"`.",
            }),
        };
        let codes =
            |levels: Vec<u32>| levels.iter().map(|&l| l as i32 + 1).collect::<Vec<i32>>().to_r();
        Ok(named! {
            strata: strata_to_r(&strata),
            codes: each(levels, codes),
            total: counts.margins(&[Vec::new()], runtime)?[0].total(),
            exact: read::<Option<_>>(&seed)?.map(simulate).transpose()?,
        })
    })
}

#[extendr]
fn test_correlation(settings: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let sample = sample(&data, runtime)?;
        let found = correlation::partial_correlation(&sample, runtime)?;
        Ok(named! {
            slope: found.slope,
            n: found.cases,
            omitted: sample.patterns.weight_where(|observed| observed < sample.size()),
        })
    })
}

fn ratios_to_r(ratios: impl Iterator<Item = OddsRatio>) -> Robj {
    let ratios: Vec<OddsRatio> = ratios.collect();
    let part = |of: fn(&OddsRatio) -> f64| {
        numbers(&ratios, |ratio| if of(ratio).is_nan() { f64::na() } else { of(ratio) })
    };
    named! { estimate: part(|r| r.estimate), lower: part(|r| r.lower), upper: part(|r| r.upper) }
}

/// The odds ratios in `cells`, a table of response by exposure by stratum. `design` has the
/// `levels` of the first two, the `order` in which to take them, the reference first, and the
/// `tail` and `quantile` of the intervals.
#[extendr]
fn odds_ratios(settings: Robj, cells: Robj, design: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (levels, cells) = (crate::data::levels(&design)?, read::<&[f64]>(&cells)?);
        let table = Stratified { levels: [levels[0], levels[1]], cells };
        require(cells.len() % (levels[0] * levels[1]) == 0, "a table does not match its levels")?;
        let order = crate::convert::elements(&field(&design, "order")?, read::<Robj>)?;
        let (response, exposure) = (indices(&order[0], levels[0])?, indices(&order[1], levels[1])?);
        let confidence =
            Confidence { tail: field(&design, "tail")?, quantile: field(&design, "quantile")? };
        let (reference, compared) = ([response[0], exposure[0]], [&response[1..], &exposure[1..]]);
        let found: Vec<Comparison> = table.compare(reference, compared, confidence, runtime)?;
        let strata: Vec<(usize, &[f64])> = table.strata().collect();
        Ok(named! {
            marginal: ratios_to_r(found.iter().map(|c| c.marginal)),
            common: ratios_to_r(found.iter().map(|c| c.common)),
            conditional: ratios_to_r(found.iter().flat_map(|c| c.conditional.iter().copied())),
            heterogeneity: numbers(&found, |c| c.heterogeneity.0),
            heterogeneity_df: numbers(&found, |c| c.heterogeneity.1),
            strata: strata.iter().map(|stratum| stratum.0).collect::<Vec<usize>>(),
            sizes: numbers(&strata, |stratum| stratum.1.iter().sum()),
        })
    })
}

extendr_module! {
    mod association;
    fn test_strata;
    fn test_correlation;
    fn odds_ratios;
}
