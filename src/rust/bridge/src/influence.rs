//! Sums of influence values. Each routine takes a `request` from `R/variance.R`, whose `kind` says
//! which sums are wanted.

use crate::categorical::Stored;
use crate::coefficients::log_linear;
use crate::from_r::{Arg, WRONG_TYPE};
use crate::gaussian::{problem, targets};
use crate::to_r::{each, named, Fields};
use closedform_core::data::{Cases, Counts, Factor, MixedSample, Numeric, Sample, Variable};
use closedform_core::error::require;
use closedform_core::family::categorical::influence::{
    coefficient_influence, EfficientScores, NestedModels,
};
use closedform_core::family::categorical::multinomial::{free_probabilities, MultinomialInfluence};
use closedform_core::family::gaussian::influence::{regressions, NormalInfluence};
use closedform_core::family::gaussian::information::DeltaMethod;
use closedform_core::family::gaussian::{little::PatternScores, Estimate, Normal};
use closedform_core::family::mixed::{self, fit_mixed};
use closedform_core::infer::design_effects::{self, PairScores, Spread};
use closedform_core::infer::influence::{Centred, Influence, Lookup, Sums, Weights};
use closedform_core::infer::{leverage::Regression, sandwich::Sandwich};
use closedform_core::linalg::{Matrix, Vector, RIDGE};
use closedform_core::structure::{GeneratingClass, Structure};
use closedform_core::{Result, Runtime};
use extendr_api::prelude::{Length, Rinternals};

fn sums<'a, C>(
    influence: &'a dyn Influence,
    cases: &Cases<'a, C>,
    request: &Arg,
    runtime: &'a Runtime,
) -> Result<Sums<'a>> {
    let are_frequencies = request.field("frequencies")?;
    let weights = Weights { rows: cases.rows, values: cases.weights, are_frequencies };
    Ok(Sums { influence, weights, runtime })
}

fn answer(sums: Sums, regressions: &[Regression], request: &Arg) -> Result<Fields> {
    let (rows, codes) = (sums.weights.rows, request.get("clusters")?);
    require(codes.object().is_null() || codes.object().len() == rows, "a row has no cluster")?;
    let levels = request.field::<Option<usize>>("count")?.unwrap_or(0);
    let clusters = codes.read::<Option<_>>()?.map(|codes| Factor { codes, levels });
    let full = request.field::<Option<bool>>("full")?.unwrap_or(false);
    let covariance = |matrix: Matrix, variances: Vector| match full {
        true => named! { covariance: matrix },
        false => named! { covariance: variances },
    };
    Ok(match request.get("kind")?.object().as_str().ok_or(WRONG_TYPE)? {
        "totals" => named! { totals: sums.totals(clusters)?.transpose() },
        "products" => sums.products(full).map(|own| covariance(own.matrix, own.squares))?,
        "strata" => {
            let weights = Weights { values: Some(request.field("weights")?), ..sums.weights };
            require(weights.values.is_some_and(|own| own.len() == rows), "a row has no weight")?;
            let own = Sums { weights, ..sums }.products(full)?;
            let totals = sums.totals(clusters)?.transpose();
            covariance(own.matrix, own.squares).and(named! { totals: totals })
        }
        "replicates" => {
            let weights: &[f64] = request.field("weights")?;
            let means = sums.means(weights.len() / rows, |row, j| weights[j * rows + row])?;
            named! { means: means.transpose() }
        }
        _ => {
            let found = match clusters {
                Some(clusters) => Sandwich::of_clusters(sums, regressions, clusters, full),
                None => Sandwich::of_cases(sums, regressions, full),
            }?;
            covariance(found.matrix, found.variances).and(named! { df: found.df })
        }
    })
}

/// The same about the values' weighted `mean`, which is given too.
fn centred_answer(sums: Sums, request: &Arg) -> Result<Fields> {
    let influence = &Centred::new(sums)?;
    Ok(answer(Sums { influence, ..sums }, &[], request)?.and(named! { mean: influence.mean }))
}

pub fn gaussian_influence(
    joint: Arg,
    data: Arg,
    wanted: Arg,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    let (normal, (sample, model)): (Normal, _) = (joint.read()?, problem(&data, &joint, runtime)?);
    require(normal.mean.len() == sample.cases.columns.len(), "the fit does not match its data")?;
    let targets = targets(&wanted, sample.size())?;
    let estimate = Estimate { model: &model, normal: &normal, sample: &sample };
    let delta = DeltaMethod::new(estimate, &targets, runtime)?;
    let influence = NormalInfluence::new(&delta, runtime)?;
    let sums = sums(&influence, &sample.cases, &request, runtime)?;
    answer(sums, &regressions(&targets, &sample.cases), &request)
}

pub fn little_scores(
    normal: Normal,
    cases: Cases<Numeric>,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    require(normal.mean.len() == cases.columns.len(), "the fit does not match its data")?;
    let sample = Sample::pooled_up_to(cases, 0, runtime)?;
    let scores = PatternScores::new(&normal, &sample, runtime)?;
    centred_answer(sums(&scores, &sample.cases, &request, runtime)?, &request)
}

pub fn loglinear_influence(
    fit: Stored,
    generators: Arg,
    cases: Cases<Factor>,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    fit.check_rows(&cases)?;
    let model = log_linear(fit, &generators, runtime)?;
    let (influence, estimable) = coefficient_influence(&model, &cases, runtime)?;
    let found = answer(sums(&*influence, &cases, &request, runtime)?, &[], &request)?;
    Ok(found.and(named! { estimable: estimable }))
}

pub fn multinomial_influence(
    fit: Stored,
    data: Arg,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    let (factors, cases): (_, Cases<Variable>) = (data.read()?, data.read()?);
    fit.check_rows(&factors)?;
    let counts = Counts::Cases(factors);
    let all = free_probabilities(&fit.blocks, &fit.conditionals, Some(&counts), runtime)?;
    let mut parts: Vec<Box<dyn Influence>> = Vec::new();
    for ((block, table), own) in fit.blocks.iter().zip(&fit.conditionals).zip(all) {
        parts.push(Box::new(MultinomialInfluence::new(block, &table.shape, own, &cases)));
    }
    answer(sums(&parts, &cases, &request, runtime)?, &[], &request)
}

/// For the test of the first of `models` within the second, at the distribution of the fit `point`.
/// The `assumed` covariance is the data's own if the request is `empirical`.
pub fn table_scores(
    point: Stored,
    models: Vec<Structure>,
    cases: Cases<Factor>,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    point.check_rows(&cases)?;
    require(models.len() == 2, "a test needs two models")?;
    let size = (&point.levels[..], point.fit.field("nobs")?);
    let nested = NestedModels::new([&models[0], &models[1]], &point.conditionals, size, runtime)?;
    let EfficientScores { influence, mut information, scales } = nested.scores(&cases, runtime)?;
    let sums = sums(&*influence, &cases, &request, runtime)?;
    if request.field("empirical")? {
        let weights = Weights { are_frequencies: true, ..sums.weights };
        information = Sums { weights, ..sums }.products(true)?.matrix;
    }
    information.set_diagonal(&(information.diagonal() + scales * (10.0 * RIDGE)));
    Ok(centred_answer(sums, &request)?.and(named! { assumed: information }))
}

/// For the estimates of each of `classes`, one after another.
pub fn mixed_influence(
    classes: Vec<GeneratingClass>,
    sample: MixedSample,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    let fits = classes.iter().map(|class| fit_mixed(class, &sample, runtime));
    let (fits, mut parts) = (fits.collect::<Result<Vec<_>>>()?, Vec::new());
    for fit in &fits {
        parts.extend(mixed::influence::influence(fit, &sample.cases, runtime)?);
    }
    answer(sums(&parts, &sample.cases, &request, runtime)?, &[], &request)
}

/// The one variable of `cases` says which column of `values` each row has.
pub fn cell_influence(
    cases: Cases<Factor>,
    values: Matrix,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    let cells =
        cases.columns.first().filter(|own| own.levels == values.ncols()).ok_or(WRONG_TYPE)?;
    let kinds =
        (0..cases.rows).map(|row| cells.level(row).unwrap_or(cells.levels) as u32).collect();
    let columns = values.column_iter().map(|own| Some(own.as_slice().to_vec()));
    let lookup = Lookup { kinds, values: columns.chain([None]).collect(), size: values.nrows() };
    answer(sums(&lookup, &cases, &request, runtime)?, &[], &request)
}

/// With the `pair` of each score, and its variance in a `simple` random sample.
pub fn pair_scores(
    cases: Cases<Variable>,
    pairs: Arg,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    let scores = PairScores::new(&cases, pairs.pairs(cases.columns.len())?);
    let sums = sums(&scores, &cases, &request, runtime)?;
    let (influence, weights) =
        (&Centred::new(sums)?, Weights { are_frequencies: true, ..sums.weights });
    let owners =
        scores.widths().enumerate().flat_map(|(pair, width)| std::iter::repeat_n(pair, width));
    Ok(answer(Sums { influence, ..sums }, &[], &request)?.and(named! {
        pair: each(owners, |pair| pair),
        simple: Sums { influence, weights, runtime }.products(false)?.squares,
    }))
}

/// `spread` has a `covariance` or its `root`, and any `assumed` covariance and `scores`.
pub fn design_effects(spread: Arg, subtracted: usize, runtime: &Runtime) -> Result<Fields> {
    let root = spread.field::<Option<Matrix>>("root")?.map(Spread::Root);
    let matrix = root.map_or_else(|| spread.field("covariance").map(Spread::Whole), Ok)?;
    let (assumed, scores) = (spread.field("assumed")?, spread.field("scores")?);
    let found = design_effects::design_effects(matrix, assumed, subtracted, scores, runtime)?;
    Ok(named! { sum: found.sum, squares: found.sum_of_squares, score: found.score_statistic })
}
