//! Missingness patterns and the lattices that they generate.

use crate::call::guarded;
use crate::convert::{blocks, blocks_to_r, count, field, named, read, FromR};
use crate::data::sample;
use crate::graphs::statements_to_r;
use closedform_core::data::{Cases, Numeric, Patterns};
use closedform_core::linalg::Matrix;
use closedform_core::structure::lattice::bit_set;
use closedform_core::structure::{statements, GeneratingClass, Lattice};
use closedform_core::{memory, Result, Runtime};
use extendr_api::prelude::*;

fn patterns(data: &Robj, runtime: &Runtime) -> Result<Patterns> {
    match field::<Option<Robj>>(data, "moments")? {
        Some(_) => Ok(sample(data, runtime)?.patterns),
        None => Patterns::of(&read::<Cases<Numeric>>(data)?, runtime),
    }
}

/// The patterns with a positive weight, the most frequent first.
#[extendr]
fn pattern_summary(settings: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let patterns = patterns(&data, runtime)?;
        let mut kept: Vec<usize> =
            (0..patterns.count()).filter(|&p| patterns.weights[p] > 0.0).collect();
        kept.sort_by(|&a, &b| {
            let by_weight = patterns.weights[b].total_cmp(&patterns.weights[a]);
            by_weight.then_with(|| patterns.fullest_first(a, b))
        });
        memory::afford::<i32>(2 * kept.len() * patterns.size)?;
        let column =
            |v: usize| kept.iter().map(|&p| patterns.observes(p, v)).collect::<Vec<bool>>();
        Ok(named! {
            observed: (0..patterns.size).flat_map(column).collect::<Vec<bool>>(),
            counts: kept.iter().map(|&p| patterns.weights[p]).collect::<Vec<f64>>(),
            coverage: Matrix::from_vec(patterns.size, patterns.size, patterns.coverage(runtime)?),
            monotone: patterns.is_monotone(),
        })
    })
}

#[extendr]
fn lattice_of_data(settings: Robj, data: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let patterns = patterns(&data, runtime)?;
        Ok(blocks_to_r(&Lattice::generated_by(patterns.size, patterns.bit_sets(), runtime)?.blocks))
    })
}

#[extendr]
fn lattice_of_sets(settings: Robj, sets: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let GeneratingClass { size, generators } = GeneratingClass::from_r(&sets)?;
        let sets = generators.iter().map(|set| bit_set(size, set));
        Ok(blocks_to_r(&Lattice::generated_by(size, sets, runtime)?.blocks))
    })
}

/// From `encode_lattice()`.
impl FromR for Lattice {
    fn from_r(lattice: &Robj) -> Result<Self> {
        Ok(Self { blocks: blocks(lattice, count(&field(lattice, "size")?)?)? })
    }
}

#[extendr]
fn lattice_statements(settings: Robj, lattice: Robj) -> Robj {
    guarded(&settings, |_| {
        statements_to_r(statements::of_blocks(&Lattice::from_r(&lattice)?.blocks))
    })
}

extendr_module! {
    mod lattices;
    fn pattern_summary;
    fn lattice_of_data;
    fn lattice_of_sets;
    fn lattice_statements;
}
