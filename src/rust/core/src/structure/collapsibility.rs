//! Collapsibility of a hierarchical model onto a set of variables (Asmussen and Edwards 1983).

use super::class::GeneratorIndex;
use super::GeneratingClass;
use crate::{sets, Result, VarSet};

/// A connected component of the variables that are summed out.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    pub variables: VarSet,
    pub boundary: VarSet,
    /// Whether the boundary lies inside a generator. The model is collapsible if every one does.
    pub passes: bool,
    /// Two variables of the boundary that are not joined. A boundary can fail without any, in a
    /// model that is not graphical.
    pub missing_edge: Option<(usize, usize)>,
}

/// The components of the variables outside `onto`, each with its verdict.
pub fn components(class: &GeneratingClass, onto: &[usize]) -> Result<Vec<Component>> {
    let graph = class.graph()?;
    let index = GeneratorIndex::new(class);
    let judge = |variables: VarSet| {
        let boundary = graph.boundary(&variables);
        let passes = index.holds(&boundary);
        let missing_edge = if passes { None } else { graph.missing_edge(&boundary) };
        Component { variables, boundary, passes, missing_edge }
    };
    Ok(graph.components_without(onto).into_iter().map(judge).collect())
}

/// The condition for mixed data is the usual one, once a last vertex is joined to every `discrete`
/// variable and kept. Gives that class and that set.
pub fn with_star(
    class: GeneratingClass,
    onto: VarSet,
    discrete: &[usize],
) -> (GeneratingClass, VarSet) {
    if discrete.is_empty() {
        return (class, onto);
    }
    let star = [class.size];
    let spoke = |set: &VarSet| sets::union(&sets::intersection(set, discrete), &star);
    let terms = class.generators.iter().cloned().chain(class.generators.iter().map(spoke));
    (GeneratingClass::new(class.size + 1, terms.collect()), sets::union(&onto, &star))
}
