//! Generating classes and their graphs.

use crate::from_r::{Arg, FromR};
use crate::to_r::{each, named, pairs, Fields, ToR};
use closedform_core::error::require;
use closedform_core::structure::class::maximal_terms;
use closedform_core::structure::cliques::maximal_cliques;
use closedform_core::structure::collapsibility::{components, with_star};
use closedform_core::structure::{
    chordal, cover, hull, nesting, separation, statements, GeneratingClass as Class, Structure,
};
use closedform_core::{Result, Runtime, VarSet};
use extendr_api::Robj;

/// From `encode_sets()`.
impl FromR<'_> for Class {
    fn from_r(class: &Arg) -> Result<Self> {
        let size = class.field("size")?;
        Ok(Self { size, generators: class.get("sets")?.sets(size)? })
    }
}

/// From `encode_sets()` or `encode_lattice()`.
impl FromR<'_> for Structure {
    fn from_r(model: &Arg) -> Result<Self> {
        match model.field::<Option<Arg>>("sets")? {
            Some(_) => model.read().map(Self::Graph),
            None => model.read().map(Self::Lattice),
        }
    }
}

pub fn model_statements(model: Structure, _: &Runtime) -> Result<Robj> {
    let statements = statements::of_model(&model)?;
    Ok(each(statements, |own| named! { parts: own.parts, given: own.given }.to_r()))
}

pub fn model_lies_within(small: Structure, large: Structure, _: &Runtime) -> Result<bool> {
    Ok(small.lies_within(&large))
}

pub fn class_maximal(terms: Class, _: &Runtime) -> Result<Vec<usize>> {
    Ok(maximal_terms(terms.size, &terms.generators))
}

pub fn class_cliques(class: Class, runtime: &Runtime) -> Result<Vec<VarSet>> {
    maximal_cliques(&class.graph()?, runtime)
}

pub fn class_edges(class: Class, _: &Runtime) -> Result<Robj> {
    Ok(pairs(class.graph()?.edges()))
}

pub fn class_missing_edges(class: Class, _: &Runtime) -> Result<Vec<VarSet>> {
    nesting::missing_edges(&class)
}

pub fn class_with_edge(class: Class, edge: Arg, _: &Runtime) -> Result<Vec<VarSet>> {
    nesting::with_edge(&class, edge.pairs(class.size)?[0])
}

pub fn class_next_terms(class: Class, terms: Arg, _: &Runtime) -> Result<Vec<VarSet>> {
    nesting::next_terms(&class, terms.sets(class.size)?)
}

pub fn class_boundaries(class: Class, sets: Arg, _: &Runtime) -> Result<Vec<VarSet>> {
    let graph = class.graph()?;
    Ok(sets.sets(class.size)?.iter().map(|set| graph.boundary(set)).collect())
}

pub fn class_is_graphical(class: Class, runtime: &Runtime) -> Result<bool> {
    class.is_graphical(runtime)
}

pub fn class_is_decomposable(class: Class, _: &Runtime) -> Result<bool> {
    Ok(class.junction_tree().is_some())
}

pub fn class_is_sd_ordering(class: Class, _: &Runtime) -> Result<bool> {
    Ok(nesting::is_in_sd_order(&class))
}

/// An SD ordering of the generators, and the earlier clique to which each attaches, or 0.
pub fn class_decompose(class: Class, runtime: &Runtime) -> Result<Fields> {
    let tree = class.decompose(runtime)?;
    let attachments = each(&tree.attachments, |at| at.map_or(0, |at| at as i32 + 1));
    Ok(named! { order: tree.order, attachments: attachments })
}

pub fn class_separates(class: Class, given: Arg, a: Arg, b: Arg, _: &Runtime) -> Result<bool> {
    let size = class.size;
    Ok(separation::separates(&class.graph()?, &given.set(size)?, &a.set(size)?, &b.set(size)?))
}

/// The class and the variables that are kept, from a question of collapsibility.
fn collapsing(class: Class, onto: &Arg, discrete: &Arg) -> Result<(Class, VarSet)> {
    let (onto, discrete) = (onto.set(class.size)?, discrete.set(class.size)?);
    Ok(with_star(class, onto, &discrete))
}

pub fn class_is_collapsible(class: Class, onto: Arg, discrete: Arg, _: &Runtime) -> Result<bool> {
    let (class, onto) = collapsing(class, &onto, &discrete)?;
    Ok(components(&class, &onto)?.iter().all(|component| component.passes))
}

/// The components outside `onto`, and an edge that the boundary of the first that fails lacks.
pub fn class_components(class: Class, onto: Arg, discrete: Arg, _: &Runtime) -> Result<Fields> {
    let (class, onto) = collapsing(class, &onto, &discrete)?;
    let all = components(&class, &onto)?;
    Ok(named! {
        components: each(&all, |component| component.variables.to_r()),
        boundaries: each(&all, |component| component.boundary.to_r()),
        passes: each(&all, |component| component.passes),
        missing_edge: pairs(all.iter().find(|own| !own.passes).and_then(|own| own.missing_edge)),
    })
}

pub fn class_hull(class: Class, wanted: Arg, discrete: Arg, runtime: &Runtime) -> Result<VarSet> {
    let (class, wanted) = collapsing(class, &wanted, &discrete)?;
    hull::collapsible_hull(&class, &wanted, runtime)
}

pub fn class_cover(class: Class, weights: &[f64], runtime: &Runtime) -> Result<Vec<VarSet>> {
    require(weights.len() == class.size, "levels do not match the variables")?;
    cover::chordal_cover(&class.graph()?, weights, runtime)
}

pub fn class_chordless_cycle(class: Class, _: &Runtime) -> Result<Option<Vec<usize>>> {
    Ok(chordal::chordless_cycle(&class.graph()?))
}
