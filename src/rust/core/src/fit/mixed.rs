//! Decomposable models of discrete and continuous variables together, with one covariance matrix
//! for all cells (Frydenberg and Lauritzen 1989).

use super::{fit_blocks, BlockFit};
use crate::data::mixed::{CellMoments, Variable};
use crate::data::{Cases, Patterns};
use crate::family::mixed::{Local, Mixed};
use crate::family::Categorical;
use crate::sets::{self, VarSet};
use crate::structure::orientation::{forbidden_path, orient};
use crate::structure::{GeneratingClass, Graph};
use crate::{Block, Error, Result, Runtime};

pub struct MixedFit {
    pub blocks: Vec<Block>,
    pub moments: Vec<CellMoments>,
    pub fit: BlockFit<Local>,
    /// The number of parameters that empty cells leave.
    pub rank: f64,
    pub patterns: Patterns,
}

/// The graph of a model that is decomposable for these kinds of variable.
pub fn mixed_graph(class: &GeneratingClass, discrete: &[bool], runtime: &Runtime) -> Result<Graph> {
    let graph = class.decompose(runtime).and_then(|_| class.graph())?;
    forbidden_path(&graph, discrete).map_or(Ok(graph), |path| Err(Error::ForbiddenPath { path }))
}

/// The closed form. Incomplete rows count if each observes the parents of what it observes.
pub fn fit_mixed(
    class: &GeneratingClass,
    cases: &Cases<Variable>,
    runtime: &Runtime,
) -> Result<MixedFit> {
    let discrete: Vec<bool> =
        cases.columns.iter().map(|column| column.factor().is_some()).collect();
    let graph = mixed_graph(class, &discrete, runtime)?;
    let patterns = Patterns::of(cases, runtime)?;
    patterns.require_observed()?;
    let is_observed_with = patterns.implications();
    let may_precede =
        |parent: usize, v: usize| (discrete[parent] || !discrete[v]) && is_observed_with(parent, v);
    let blocks = orient(&graph, may_precede).ok_or_else(|| Error::Refused {
        kind: "bad_input",
        variables: patterns.incomplete_variables(),
        reason: "values are missing in a way that leaves this mixed model no closed form. Pass \
                 `na.action = na.omit` to drop the incomplete rows.",
    })?;
    let work = 10.0 * cases.values();
    let moments =
        runtime.map(&blocks, work, |block| CellMoments::of(cases, &block.scope(), runtime))?;
    let (mut levels_seen, mut rank) = (vec![0; discrete.len()], 0);
    for (block, CellMoments { counts, continuous, .. }) in blocks.iter().zip(&moments) {
        let given = sets::difference(&counts.shape.variables, &block.variables);
        let met = counts.sum_onto(&given)?.positive_cells();
        if continuous.is_empty() {
            levels_seen[block.variables[0]] = counts.sum_onto(&block.variables)?.positive_cells();
        }
        rank += if continuous.is_empty() {
            counts.positive_cells() - met
        } else {
            met + continuous.len()
        };
        if given.iter().any(|&parent| !is_observed_with(block.variables[0], parent)) {
            require_every_cell(cases, block, &given, met, runtime)?;
        }
    }
    drop(is_observed_with);
    let fit =
        fit_blocks(&Mixed { discrete: Categorical { levels_seen } }, &blocks, &moments, runtime)?;
    Ok(MixedFit { blocks, moments, fit, rank: rank as f64, patterns })
}

/// A block must be observed in each cell of its discrete parents that occurs at all.
fn require_every_cell(
    cases: &Cases<Variable>,
    block: &Block,
    given: &VarSet,
    met: usize,
    runtime: &Runtime,
) -> Result<()> {
    let occurring = CellMoments::of(cases, given, runtime)?.counts.positive_cells();
    (occurring == met).then_some(()).ok_or_else(|| Error::Refused {
        kind: "no_mle",
        variables: [&block.variables[..], given].concat(),
        reason:
            "the first is never observed in some cell of the others, so its distribution there \
                 is not identified. Merge rare levels, or pass `na.action = na.omit`.",
    })
}
