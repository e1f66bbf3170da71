//! The search for a decomposable model.

use crate::call::guarded;
use crate::convert::{count, field, named, read, var_sets};
use closedform_core::data::mixed::Variable;
use closedform_core::data::{Cases, Patterns};
use closedform_core::error::require;
use closedform_core::fit::mixed::mixed_graph;
use closedform_core::search::families::search_cases;
use closedform_core::search::{Move, Penalty, Settings};
use closedform_core::structure::GeneratingClass;
use extendr_api::prelude::*;

/// `request` has the `start`, the `fixed` pairs, the `largest` clique, and a `penalty` or the
/// `critical` values of the tests. With neither, the criterion is BIC.
#[extendr]
fn search_decomposable(settings: Robj, data: Robj, request: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let (cases, start): (Cases<Variable>, GeneratingClass) =
            (read(&data)?, field(&request, "start")?);
        require(start.size == cases.columns.len(), "the start does not match the data")?;
        let discrete: Vec<bool> = cases.columns.iter().map(|column| column.levels() > 0).collect();
        mixed_graph(&start, &discrete, runtime)?;
        let penalty = match field::<Option<&[f64]>>(&request, "critical")? {
            Some(critical) => Penalty::Significance(critical.to_vec()),
            None => Penalty::PerParameter(match field::<Option<f64>>(&request, "penalty")? {
                Some(penalty) => penalty,
                None => Patterns::of(&cases, runtime)?.cases().ln(),
            }),
        };
        let fixed = var_sets(&field(&request, "fixed")?, start.size)?
            .iter()
            .map(|ends| (ends[0], ends[1]))
            .collect();
        let settings = Settings {
            penalty,
            start: start.generators,
            fixed,
            largest: count(&field(&request, "largest")?)?,
        };
        let found = search_cases(cases, &settings, runtime)?;
        let (from, to): (Vec<usize>, Vec<usize>) = found.path.iter().map(|made| made.pair).unzip();
        let column = |value: fn(&Move) -> f64| found.path.iter().map(value).collect::<Vec<f64>>();
        let (ends, strength): ((Vec<usize>, Vec<usize>), Vec<f64>) =
            found.strengths.iter().copied().unzip();
        Ok(named! {
            cliques: found.cliques,
            exact: found.is_exact,
            penalty: (if let Penalty::PerParameter(penalty) = settings.penalty { Some(penalty) } else { None }),
            path: named! {
                from: from,
                to: to,
                adds: found.path.iter().map(|made| made.adds).collect::<Vec<bool>>(),
                statistic: column(|made| made.test.statistic),
                df: column(|made| made.test.df),
            },
            strength: named! { from: ends.0, to: ends.1, strength: strength },
        })
    })
}

extendr_module! {
    mod search;
    fn search_decomposable;
}
