//! A short list of conditional independences that imply a model.

use super::centroid::CentroidCuts;
use super::chordal::search_order;
use super::separation::Statement;
use super::{Graph, Structure};
use crate::limits::STATEMENT_NAMES;
use crate::{memory, sets, Block, Result, VarSet};
use rustc_hash::FxHashMap;

/// Up to this many blocks, statements in the blocks' own order are short, and the easier to read.
const FEW_BLOCKS: usize = 16;

pub fn of_model(model: &Structure) -> Result<Vec<Statement>> {
    match model {
        Structure::Lattice(lattice) => list(of_blocks(&lattice.blocks)),
        Structure::Graph(class) => match class.junction_tree() {
            Some(tree) => list(of_blocks(&tree.blocks)),
            None => list(of_graph(&class.graph()?)),
        },
    }
}

/// At most one statement for each distinct set of parents.
fn of_blocks(blocks: &[Block]) -> Box<dyn Iterator<Item = Statement> + '_> {
    let parents: usize = blocks.iter().map(|block| block.parents.len()).sum();
    let is_long_and_thin = blocks.len() > FEW_BLOCKS && parents < blocks.len().pow(2) / 4;
    match is_long_and_thin.then(|| CentroidCuts::new(blocks)).flatten() {
        Some(cuts) => Box::new(cuts),
        None => Box::new(in_order(blocks)),
    }
}

/// The ordered Markov property of `blocks`, with one statement for all that share their parents:
/// they are independent of each other, and of the other earlier variables, given those parents.
fn in_order(blocks: &[Block]) -> impl Iterator<Item = Statement> + '_ {
    let mut place: FxHashMap<&VarSet, usize> = FxHashMap::default();
    let mut siblings: Vec<Vec<&Block>> = Vec::new();
    for block in blocks {
        let group = *place.entry(&block.parents).or_insert(siblings.len());
        siblings.resize_with(siblings.len().max(group + 1), Vec::new);
        siblings[group].push(block);
    }
    let mut earlier = VarSet::new();
    siblings.into_iter().filter_map(move |group| {
        let given = group[0].parents.clone();
        let others = Some(sets::difference(&earlier, &given)).filter(|set| !set.is_empty());
        let own = group.iter().map(|block| block.variables.clone());
        let parts: Vec<VarSet> = others.into_iter().chain(own).collect();
        earlier.extend(group.iter().flat_map(|block| &block.variables));
        // A stable sort merges the sorted runs in linear time.
        earlier.sort();
        (parts.len() > 1).then_some(Statement { parts, given })
    })
}

/// The local Markov property, with each pair that is not joined stated once. For a positive
/// distribution this implies the global property.
fn of_graph(graph: &Graph) -> impl Iterator<Item = Statement> + '_ {
    let mut earlier = VarSet::new();
    search_order(graph).into_iter().filter_map(move |variable| {
        let given = graph.neighbours(variable).to_vec();
        let others = sets::difference(&earlier, &given);
        earlier.insert(earlier.partition_point(|&v| v < variable), variable);
        (!others.is_empty()).then(|| Statement { parts: vec![others, vec![variable]], given })
    })
}

/// Lists statements, whose total length can grow as the square of the number of variables.
fn list(statements: impl Iterator<Item = Statement>) -> Result<Vec<Statement>> {
    let mut names = 0;
    let admit = |statement: Statement| {
        let before = names;
        names += statement.given.len() + statement.parts.iter().map(Vec::len).sum::<usize>();
        STATEMENT_NAMES.check(names as f64, &[])?;
        memory::afford_growth::<usize>(before, names).map(|()| statement)
    };
    statements.map(admit).collect()
}
