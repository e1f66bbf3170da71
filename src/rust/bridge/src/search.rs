//! The search for a decomposable model.

use crate::from_r::Arg;
use crate::to_r::{each, named, Fields};
use closedform_core::data::{Cases, Variable};
use closedform_core::family::search_cases;
use closedform_core::search::{Penalty, Settings};
use closedform_core::{error::require, linalg::Matrix, Result, Runtime};
use std::sync::Arc;

/// `request` has the `start`, the `fixed` pairs, the `largest` clique, any `surcharges`, and a
/// `penalty` or the `critical` values of the tests.
/// With neither, the criterion is BIC.
pub fn search_decomposable(
    cases: Cases<Variable>,
    request: Arg,
    runtime: &Runtime,
) -> Result<Fields> {
    let size = cases.columns.len();
    let critical = request.field::<Option<&[f64]>>("critical")?.map(<[f64]>::to_vec);
    let each_parameter = request.field::<Option<f64>>("penalty")?.map(Penalty::PerParameter);
    let surcharges: Option<Matrix> = request.field("surcharges")?;
    require(
        surcharges.as_ref().is_none_or(|all| all.shape() == (size, size)),
        "a pair has no price",
    )?;
    let settings = Settings {
        penalty: critical.map(Penalty::Significance).or(each_parameter),
        start: request.get("start")?.sets(size)?,
        fixed: request.get("fixed")?.pairs(size)?.into_iter().collect(),
        largest: request.field("largest")?,
        surcharges: surcharges.map(Arc::new),
    };
    let (found, penalty) = search_cases(cases, settings, runtime)?;
    Ok(named! {
        cliques: found.cliques,
        exact: found.is_exact,
        penalty: (if let Penalty::PerParameter(each) = penalty { Some(each) } else { None }),
        path: named! {
            from: each(&found.path, |made| made.pair.0),
            to: each(&found.path, |made| made.pair.1),
            adds: each(&found.path, |made| made.adds),
            statistic: each(&found.path, |made| made.test.statistic),
            df: each(&found.path, |made| made.test.df),
        },
        strength: named! {
            from: each(&found.strengths, |&((from, _), _)| from),
            to: each(&found.strengths, |&((_, to), _)| to),
            strength: each(&found.strengths, |edge| edge.1),
        },
    })
}
