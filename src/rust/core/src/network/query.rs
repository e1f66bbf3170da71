//! The joint probabilities of any variables, given evidence on others.

use super::{Network, Propagation};
use crate::data::{Shape, Table};
use crate::{sets, Cause, Error, Result, Runtime, VarSet};

/// P(`wanted` | evidence). Each table of `evidence` is over one variable, with 1 at the levels
/// that it may have and 0 at the others.
pub fn probability(
    network: &Network,
    wanted: &VarSet,
    evidence: &[Table],
    runtime: &Runtime,
) -> Result<Table> {
    let tree = &network.tree;
    Shape::new(wanted, &tree.levels)?;
    let conditionals = match evidence {
        [] => network.conditionals.clone(),
        _ => condition(network, evidence)?,
    };
    let home = tree.home(wanted);
    if sets::is_subset(wanted, &tree.shapes[home].variables) {
        return tree.marginals(conditionals)?[home].sum_onto(wanted);
    }
    // A branch that holds nothing wanted sums to 1, and sends no message.
    let mut messages: Vec<Vec<Table>> = vec![Vec::new(); conditionals.len()];
    for (place, conditional) in conditionals.into_iter().enumerate().rev() {
        runtime.check()?;
        let block = &tree.blocks[place];
        if messages[place].is_empty() && sets::intersection(&block.variables, wanted).is_empty() {
            continue;
        }
        let multiply = |table: Table, message: Table| table.product(&message, &tree.levels);
        let joint = messages[place].drain(..).try_fold(conditional, multiply)?;
        let kept = sets::intersection(&joint.shape.variables, &sets::union(wanted, &block.parents));
        match tree.above[place] {
            Some(above) => messages[above].push(joint.sum_onto(&kept)?),
            None => return joint.sum_onto(&kept),
        }
    }
    Err(Error::Malformed("a variable is in no clique"))
}

fn condition(network: &Network, evidence: &[Table]) -> Result<Vec<Table>> {
    let potentials = network.tree.gather(network.conditionals.iter().chain(evidence))?;
    let conditionals = Propagation::new(&network.tree)?.normalize(&potentials)?;
    if conditionals[0].total() > 0.0 {
        return Ok(conditionals);
    }
    Err(Cause::ImpossibleEvidence.of(evidence.iter().map(|table| table.shape.variables[0])))
}
