//! The search for each family, and how each completes its incomplete rows.

use super::structural_em::{Fitted, StructuralEm, Visitor};
use super::{search, Found, Margins, Settings};
use crate::data::mixed::Variable;
use crate::data::{Cases, Codes, Counts, Factor, Numeric, Patterns, Sample};
use crate::fit::em::Control;
use crate::fit::normal::completion::expect;
use crate::fit::normal::gaps::Gaps;
use crate::fit::normal::{fit_normal, Model, Normal};
use crate::fit::tables::{fit_decomposable, Effort};
use crate::infer::normal::root_of;
use crate::infer::tables::completion::complete_rows;
use crate::network::Network;
use crate::random::Seed;
use crate::sets::VarSet;
use crate::structure::{GeneratingClass, JunctionTree};
use crate::{Block, Error, Result, Runtime};

/// Incomplete rows are completed as often as fits in this many values, within these bounds.
const COMPLETED_VALUES: f64 = 4e6;
const COPIES: (f64, f64) = (2.0, 64.0);

/// Weights that leave out the rows with nothing observed, if there are such rows.
fn without_empty_rows<C>(cases: &Cases<C>, patterns: &Patterns) -> Option<Vec<f64>> {
    let empty = (0..patterns.count()).find(|&pattern| patterns.observed_count(pattern) == 0)?;
    let weight = |row: usize| {
        cases.weights.map_or(1.0, |all| all[row])
            * f64::from(patterns.of_row[row] as usize != empty)
    };
    Some((0..cases.rows).map(weight).collect())
}

/// Searches any family. Mixed data must be complete.
pub fn search_cases(
    cases: Cases<Variable>,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<Found> {
    let patterns = Patterns::of(&cases, runtime)?;
    if patterns.cases() == 0.0 {
        return Err(Error::NoRows);
    } else if patterns.incomplete_cases() == 0.0 {
        let weights = without_empty_rows(&cases, &patterns);
        let cases = Cases { weights: weights.as_deref().or(cases.weights), ..cases };
        return search(&Margins::of(cases, 1.0, runtime)?, settings, runtime);
    }
    let (weights, rows) = (cases.weights, cases.rows);
    if let Some(columns) = cases.columns.iter().map(Variable::factor).collect() {
        return search_table(Cases { columns, weights, rows }, &patterns, settings, runtime);
    } else if let Some(columns) = cases.columns.iter().map(Variable::numeric).collect() {
        return search_normal(Cases { columns, weights, rows }, settings, runtime);
    }
    Err(Error::Refused {
        kind: "bad_input",
        variables: patterns.incomplete_variables(),
        reason: "some values are missing, and a search of mixed data needs complete rows. Pass \
                 `na.action = na.omit` to drop the others.",
    })
}

fn search_normal(cases: Cases<Numeric>, settings: &Settings, runtime: &Runtime) -> Result<Found> {
    let sample = Sample::of(cases, runtime)?;
    let all = [Block::new((0..sample.size()).collect(), Vec::new())];
    let gaps = Gaps::to_all(&all, &sample, runtime)?;
    let fit = |cliques: &[VarSet]| {
        let class = GeneratingClass { size: sample.size(), generators: cliques.to_vec() };
        let mut model = Model::of_graph(&class, Some(&sample.patterns), runtime)?;
        model.control = Control { tolerance: 1e-4, most_steps: 500 };
        let fit = fit_normal(&model, &sample, None, runtime)?;
        Ok(Fitted {
            log_likelihood: fit.log_likelihood,
            dimension: fit.dimension,
            state: fit.normal,
        })
    };
    let complete = |normal: &Normal, visit: Visitor| {
        let root = root_of(normal, &all, &sample.shift, runtime)?;
        let moments = expect(&all, &gaps, &root, runtime)?.moments.remove(0);
        visit(&Margins::of_moments(moments))
    };
    StructuralEm { settings, patterns: &sample.patterns, fit: &fit, complete: &complete, runtime }
        .run()
}

/// The expected counts of any margin are taken from a fixed set of draws for each incomplete row.
fn search_table(
    cases: Cases<Factor>,
    patterns: &Patterns,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<Found> {
    let copies = (COMPLETED_VALUES / cases.values()).clamp(COPIES.0, COPIES.1).floor();
    let observed = |row: usize| patterns.observed_count(patterns.of_row[row] as usize);
    // Without weights every row is repeated alike, so that bit sets can count them.
    let repeats = |row: usize| match (observed(row), cases.weights) {
        (0, _) => 0.0,
        (_, None) => copies,
        (all, _) if all == patterns.size => 1.0,
        _ => (copies * cases.weight(row))
            .ceil()
            .clamp(1.0, (COMPLETED_VALUES / cases.values()).max(copies).floor()),
    };
    let rows: Vec<usize> =
        (0..cases.rows).flat_map(|row| std::iter::repeat_n(row, repeats(row) as usize)).collect();
    let weights: Option<Vec<f64>> =
        cases.weights.map(|all| rows.iter().map(|&row| all[row] / repeats(row)).collect());
    let counts = Counts::Cases(cases.clone());
    let fit = |cliques: &[VarSet]| {
        let tree = JunctionTree::new(patterns.size, cliques)
            .ok_or(Error::Malformed("the start is not decomposable"))?;
        let fit = fit_decomposable(&tree, &counts, Effort::Once(1e-4), runtime)?;
        let state = Network::new(&fit.blocks, fit.conditionals, &counts.levels(), runtime)?;
        Ok(Fitted { log_likelihood: fit.log_likelihood, dimension: fit.dimension, state })
    };
    let complete = |network: &Network, visit: Visitor| {
        let codes = complete_rows(network, &cases, &rows, Seed(1997), runtime)?;
        let column = |v: usize| {
            Variable::Discrete(Factor {
                codes: Codes::Wide(&codes[v]),
                levels: cases.columns[v].levels,
            })
        };
        let completed = Cases::new((0..patterns.size).map(column).collect(), weights.as_deref())?;
        let share = if weights.is_some() { 1.0 } else { copies.recip() };
        visit(&Margins::of(completed, share, runtime)?)
    };
    StructuralEm { settings, patterns, fit: &fit, complete: &complete, runtime }.run()
}
