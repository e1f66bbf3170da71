//! Generating classes and their graphs.

use crate::call::guarded;
use crate::convert::{count, each, field, named, var_sets, FromR, ToR};
use closedform_core::structure::class::maximal_terms;
use closedform_core::structure::cliques::maximal_cliques;
use closedform_core::structure::statements::{self, Statement};
use closedform_core::structure::{GeneratingClass, JunctionTree};
use closedform_core::Result;
use extendr_api::prelude::*;

/// From `encode_sets()`.
impl FromR for GeneratingClass {
    fn from_r(class: &Robj) -> Result<Self> {
        let size = count(&field(class, "size")?)?;
        Ok(Self { size, generators: var_sets(&field(class, "sets")?, size)? })
    }
}

pub fn statements_to_r(statements: impl Iterator<Item = Statement>) -> Result<Robj> {
    Ok(each(statements::list(statements)?, |s| named! { parts: s.parts, given: s.given }))
}

#[extendr]
fn class_maximal(settings: Robj, terms: Robj) -> Robj {
    guarded(&settings, |_| {
        let terms = GeneratingClass::from_r(&terms)?;
        Ok(maximal_terms(terms.size, &terms.generators).to_r())
    })
}

#[extendr]
fn class_cliques(settings: Robj, class: Robj) -> Robj {
    guarded(&settings, |runtime| {
        Ok(maximal_cliques(&GeneratingClass::from_r(&class)?.graph()?, runtime)?.to_r())
    })
}

#[extendr]
fn class_edges(settings: Robj, class: Robj) -> Robj {
    guarded(&settings, |_| {
        let (from, to): (Vec<usize>, Vec<usize>) =
            GeneratingClass::from_r(&class)?.graph()?.edges().unzip();
        Ok(named! { from: from, to: to })
    })
}

#[extendr]
fn class_is_graphical(settings: Robj, class: Robj) -> Robj {
    guarded(&settings, |runtime| Ok(GeneratingClass::from_r(&class)?.is_graphical(runtime)?.to_r()))
}

#[extendr]
fn class_is_decomposable(settings: Robj, class: Robj) -> Robj {
    guarded(&settings, |_| Ok(GeneratingClass::from_r(&class)?.junction_tree().is_some().to_r()))
}

#[extendr]
fn class_is_sd_ordering(settings: Robj, class: Robj) -> Robj {
    guarded(&settings, |_| {
        let GeneratingClass { size, generators } = GeneratingClass::from_r(&class)?;
        Ok(JunctionTree::in_order(size, &generators, (0..generators.len()).collect())
            .is_some()
            .to_r())
    })
}

/// An SD ordering of the generators, and the earlier clique to which each attaches, or 0.
#[extendr]
fn class_decompose(settings: Robj, class: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let tree = GeneratingClass::from_r(&class)?.decompose(runtime)?;
        let attachments: Vec<i32> =
            tree.attachments.iter().map(|at| at.map_or(0, |at| at as i32 + 1)).collect();
        Ok(named! { order: tree.order, attachments: attachments })
    })
}

#[extendr]
fn class_statements(settings: Robj, class: Robj) -> Robj {
    guarded(&settings, |_| {
        let class = GeneratingClass::from_r(&class)?;
        if let Some(tree) = class.junction_tree() {
            return statements_to_r(statements::of_blocks(&tree.blocks));
        }
        statements_to_r(statements::of_graph(&class.graph()?))
    })
}

extendr_module! {
    mod graphs;
    fn class_maximal;
    fn class_cliques;
    fn class_edges;
    fn class_is_graphical;
    fn class_is_decomposable;
    fn class_is_sd_ordering;
    fn class_decompose;
    fn class_statements;
}
