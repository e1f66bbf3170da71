//! Tests of one edge between decomposable models, in the one clique that holds it
//! (Frydenberg and Lauritzen 1989).

use super::full_table::saturated_log_likelihood;
use super::{CategoricalFit, Fitter};
use crate::data::{Counts, Shape, Table};
use crate::structure::{ChordalGraph, JunctionTree, Pair};
use crate::{sets, Result, Runtime, VarSet};

pub struct EdgeTest {
    /// Twice the log-likelihood ratio.
    pub statistic: f64,
    /// Adjusted for the zeros of the clique's margin.
    pub df: f64,
    pub parameters: f64,
}

/// For each pair, the test of deleting its edge from the chordal `graph` or of adding it, unless
/// the graph would not stay chordal. Without `complete`, an edge is added as a term of its own,
/// which leaves the model decomposable only if its ends have no common neighbour.
pub fn edge_tests(
    graph: &ChordalGraph,
    counts: &Counts,
    pairs: &[VarSet],
    complete: bool,
    runtime: &Runtime,
) -> Result<Vec<Option<EdgeTest>>> {
    let work = (pairs.len() * graph.size) as f64 * 20.0;
    let cliques =
        runtime.map(pairs, work, |pair| Ok(clique_of(graph, (pair[0], pair[1]), complete)))?;
    let local: Vec<VarSet> = cliques.iter().flatten().cloned().collect();
    let mut margins = counts.margins(&local, runtime)?.into_iter();
    let test = |(pair, clique): (&VarSet, Option<VarSet>)| {
        let margin = clique.and_then(|_| margins.next());
        margin.map(|margin| test_in(&margin, pair, runtime)).transpose()
    };
    pairs.iter().zip(cliques).map(test).collect()
}

fn clique_of(graph: &ChordalGraph, pair: Pair, complete: bool) -> Option<VarSet> {
    let common = graph.common(pair);
    let is_edge = complete || common.is_empty() || graph.joins(pair);
    (is_edge && graph.can_toggle(pair, &common)).then(|| sets::union(&common, &[pair.0, pair.1]))
}

fn test_in(margin: &Table, pair: &[usize], runtime: &Runtime) -> Result<EdgeTest> {
    let all: VarSet = (0..margin.shape.variables.len()).collect();
    let ends = sets::positions(pair, &margin.shape.variables);
    let halves: Vec<VarSet> = ends.iter().map(|&end| sets::difference(&all, &[end])).collect();
    let tree = JunctionTree::new(all.len(), &halves).expect("two cliques are decomposable");
    let shape = Shape::alone(&margin.shape.levels);
    let counts = Counts::Table { shape, cells: &margin.cells };
    let CategoricalFit { fit, residual_df, cells, .. } =
        Fitter::new(&counts, runtime).fit_decomposable(&tree)?;
    let saturated = saturated_log_likelihood(&counts, &[], runtime)?.unwrap_or(f64::NAN);
    Ok(EdgeTest {
        statistic: (2.0 * (saturated - fit.log_likelihood)).max(0.0),
        df: residual_df,
        parameters: cells - 1.0 - fit.dimension,
    })
}
