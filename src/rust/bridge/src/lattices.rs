//! Missingness patterns and the lattices that they generate.

use crate::data::sample;
use crate::from_r::{Arg, FromR};
use crate::to_r::{blocks, each, named, Fields};
use closedform_core::data::{Cases, Patterns, Variable};
use closedform_core::linalg::Matrix;
use closedform_core::structure::cliques::maximal_cliques;
use closedform_core::structure::lattice::bit_set;
use closedform_core::structure::{elements, GeneratingClass, Lattice};
use closedform_core::{memory, Result, Runtime, VarSet};
use extendr_api::Length;

/// From `encode_lattice()`.
impl FromR<'_> for Lattice {
    fn from_r(lattice: &Arg) -> Result<Self> {
        let sizes = lattice.get("blocks")?.each(|block| Ok(block.object().len()))?;
        Ok(Self { blocks: lattice.blocks(sizes.iter().sum())? })
    }
}

pub fn patterns(data: &Arg, runtime: &Runtime) -> Result<Patterns> {
    match data.field::<Option<Arg>>("moments")? {
        Some(_) => Ok(sample(data, 0, runtime)?.patterns),
        None => Patterns::of(&data.read::<Cases<Variable>>()?, runtime),
    }
}

pub fn pattern_summary(data: Arg, runtime: &Runtime) -> Result<Fields> {
    let patterns = patterns(&data, runtime)?;
    let (order, size) = (patterns.by_frequency(), patterns.size);
    memory::afford::<i32>(2 * order.len() * size)?;
    let entries = (0..size).flat_map(|v| order.iter().map(move |&pattern| (pattern, v)));
    Ok(named! {
        observed: each(entries, |(pattern, v)| patterns.observes(pattern, v)),
        counts: each(&order, |&pattern| patterns.weights[pattern]),
        coverage: Matrix::from_vec(size, size, patterns.coverage(runtime)?),
        monotone: patterns.is_monotone(),
    })
}

pub fn lattice_of_data(data: Arg, runtime: &Runtime) -> Result<Fields> {
    let patterns = patterns(&data, runtime)?;
    Ok(blocks(&Lattice::generated_by(patterns.size, patterns.bit_sets(), runtime)?.blocks))
}

/// The sets that some row observes and no row exceeds or, with `by_pairs`, the cliques of the graph
/// that joins variables which some row observes together.
pub fn observed_sets(data: Arg, by_pairs: bool, runtime: &Runtime) -> Result<Vec<VarSet>> {
    let patterns = patterns(&data, runtime)?;
    let observed = patterns.observing().map(|pattern| patterns.observed(pattern));
    let mut class = GeneratingClass::new(patterns.size, observed.collect());
    class.generators.sort_unstable();
    match by_pairs {
        true => maximal_cliques(&class.graph()?, runtime),
        false => Ok(class.generators),
    }
}

pub fn lattice_of_sets(sets: GeneratingClass, runtime: &Runtime) -> Result<Fields> {
    let bit_sets = sets.generators.iter().map(|set| bit_set(sets.size, set));
    Ok(blocks(&Lattice::generated_by(sets.size, bit_sets, runtime)?.blocks))
}

/// The variables of all the elements end to end, and the size of each element.
pub fn lattice_list(lattice: Lattice, runtime: &Runtime) -> Result<Fields> {
    let all = elements::all(&lattice, runtime)?;
    Ok(named! {
        members: each(all.iter().flat_map(|element| &element.variables), |&v| v),
        sizes: each(&all, |element| element.variables.len() as i32),
    })
}
