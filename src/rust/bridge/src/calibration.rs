//! The reference distributions of tests. A `test` has its `statistic` and `df`, the `iterations` of
//! its fits, and what an [`Effort`] has.

use crate::categorical::{allowed, Stored};
use crate::data::sample;
use crate::from_r::{Arg, FromR};
use crate::gaussian::{model, problem};
use crate::to_r::{each, named, pairs, Fields, ToR};
use closedform_core::data::{Counts, MixedSample};
use closedform_core::error::require;
use closedform_core::family::categorical::{self, edges::edge_tests, Fitter};
use closedform_core::family::gaussian::correlation::partial_correlations;
use closedform_core::family::gaussian::{self, Estimate, Normal};
use closedform_core::family::mixed;
use closedform_core::infer::association::statistics::Discrepancy;
use closedform_core::infer::calibration::{Effort, Reference};
use closedform_core::structure::{ChordalGraph, GeneratingClass, GivenPair, Lattice, Structure};
use closedform_core::{Result, Runtime};
use extendr_api::Robj;

impl FromR<'_> for Effort {
    fn from_r(effort: &Arg) -> Result<Self> {
        Ok(Self { replicates: effort.field("replicates")?, tests: effort.field("tests")? })
    }
}

/// The `kind` of reference, with its `cumulants` or what `simulated` makes of its draws.
fn describe<T>(reference: &Reference<T>, simulated: impl Fn(&[T]) -> Fields) -> Robj {
    let fields = match reference {
        Reference::ChiSquared => named! { kind: "chi-squared" },
        Reference::Cumulants(own) => named! { kind: "cumulants", cumulants: own[..] },
        Reference::Simulated(draws) => named! { kind: "simulated" }.and(simulated(draws)),
        Reference::TooSlow => named! { kind: "too slow" },
        Reference::TooLarge => named! { kind: "too sparse" },
        Reference::Fractional => named! { kind: "fractional" },
    };
    fields.to_r()
}

impl ToR for Reference {
    fn to_r(&self) -> Robj {
        describe(self, |draws| named! { draws: draws })
    }
}

impl ToR for Reference<Discrepancy> {
    fn to_r(&self) -> Robj {
        describe(self, |all| {
            named! { draws: each(all, |own| own.deviance), pearson: each(all, |own| own.pearson) }
        })
    }
}

/// With no `large` model, the test is against the saturated one.
pub fn table_reference(
    fit: Stored,
    small: Structure,
    large: Option<Structure>,
    test: Arg,
    runtime: &Runtime,
) -> Result<Reference> {
    let (counts, allowed): (Counts, _) = (fit.fit.field("data")?, &allowed(&fit.fit)?);
    let comparison = categorical::calibration::Comparison {
        fitter: Fitter { allowed, ..Fitter::new(&counts, runtime) },
        small: &small,
        large: large.as_ref(),
        fitted: &fit.network(runtime)?,
        iterations: test.field("iterations")?,
        statistic: test.field("statistic")?,
        df: test.field("df")?,
    };
    comparison.reference(test.read()?)
}

pub fn gaussian_reference(
    joint: Arg,
    data: Arg,
    large: Arg,
    test: Arg,
    runtime: &Runtime,
) -> Result<Reference> {
    let (normal, (sample, small)): (Normal, _) = (joint.read()?, problem(&data, &joint, runtime)?);
    require(normal.mean.len() == sample.size(), "the fit does not match its data")?;
    let comparison = gaussian::calibration::Comparison {
        small: Estimate { model: &small, normal: &normal, sample: &sample },
        large: &model(&large, &sample, runtime)?,
        iterations: test.field("iterations")?,
        statistic: test.field("statistic")?,
        df: test.field("df")?,
    };
    comparison.reference(test.read()?, runtime)
}

pub fn mixed_reference(
    small: GeneratingClass,
    large: GeneratingClass,
    sample: MixedSample,
    test: Arg,
    runtime: &Runtime,
) -> Result<Reference> {
    let observed = (test.field("statistic")?, test.field("df")?);
    mixed::calibration::reference([&small, &large], &sample, observed, test.read()?, runtime)
}

/// From the matrix `pairs`, and the list of what each is `given`.
fn read_hypotheses(hypotheses: &Arg, size: usize) -> Result<Vec<GivenPair>> {
    let (pairs, given) =
        (hypotheses.get("pairs")?.pairs(size)?, hypotheses.get("given")?.sets(size)?);
    Ok(pairs.into_iter().zip(given).map(|(pair, given)| GivenPair { pair, given }).collect())
}

fn hypotheses<'h>(all: impl Iterator<Item = &'h GivenPair> + Clone) -> Fields {
    named! { pairs: pairs(all.clone().map(|own| own.pair)), given: each(all, |own| own.given.to_r()) }
}

pub fn table_pair_tests(
    counts: Counts,
    hypotheses: Arg,
    effort: Option<Effort>,
    runtime: &Runtime,
) -> Result<Fields> {
    let hypotheses = read_hypotheses(&hypotheses, counts.levels().len())?;
    let tests = edge_tests(&counts, &hypotheses, effort, runtime)?;
    Ok(named! {
        statistic: each(&tests, |test| test.statistic),
        df: each(&tests, |test| test.df),
        parameters: each(&tests, |test| test.parameters),
        references: each(&tests, |test| test.reference.to_r()),
    })
}

pub fn gaussian_pair_tests(data: Arg, hypotheses: Arg, runtime: &Runtime) -> Result<Fields> {
    let sample = sample(&data, usize::MAX, runtime)?;
    let found =
        partial_correlations(&sample, &read_hypotheses(&hypotheses, sample.size())?, runtime)?;
    Ok(named! {
        slope: each(&found, |own| own.map_or(f64::NAN, |own| own.slope)),
        n: each(&found, |own| own.map_or(f64::NAN, |own| own.cases)),
    })
}

/// The hypotheses of those `pairs` whose edge `is_local` to one clique.
pub fn class_edge_hypotheses(
    class: GeneratingClass,
    pairs: Arg,
    complete: bool,
    runtime: &Runtime,
) -> Result<Fields> {
    let (graph, pairs) =
        (ChordalGraph::new(&vec![false; class.size], &class.generators), pairs.sets(class.size)?);
    let work = (pairs.len() * graph.size) as f64 * 20.0;
    let found =
        runtime.map(pairs, work, |ends| Ok(graph.edge_hypothesis((ends[0], ends[1]), complete)))?;
    Ok(hypotheses(found.iter().flatten()).and(named! { is_local: each(&found, Option::is_some) }))
}

/// Those of the lattice's pairs that the `data` observe together.
pub fn lattice_hypotheses(lattice: Lattice, data: Arg, runtime: &Runtime) -> Result<Fields> {
    let together = crate::lattices::patterns(&data, runtime)?.observed_with();
    Ok(hypotheses(lattice.independent_pairs(|(a, b)| together[a].contains(b))?.iter()))
}
