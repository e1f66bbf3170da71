//! The elements of a lattice, and the order of its blocks. An element is a set of blocks that
//! holds the parents of each (Birkhoff's representation).

use super::Lattice;
use crate::limits::{ELEMENT_NAMES, LATTICE_ELEMENTS};
use crate::{memory, sets, Result, Runtime, VarSet};
use rustc_hash::FxHashMap;

/// For each block, the blocks among its parents that are not parents of another of those: the
/// transitive reduction of the lattice's DAG.
pub fn nearest_parents(lattice: &Lattice, runtime: &Runtime) -> Result<Vec<Vec<usize>>> {
    let blocks = &lattice.blocks;
    let mut owner = vec![0; blocks.iter().map(|block| block.variables.len()).sum()];
    for (number, block) in blocks.iter().enumerate() {
        block.variables.iter().for_each(|&v| owner[v] = number);
    }
    let mut implied_for = vec![usize::MAX; blocks.len()];
    let mut nearest = vec![Vec::new(); blocks.len()];
    for (number, block) in blocks.iter().enumerate() {
        runtime.check()?;
        for parent in sets::collect(block.parents.iter().map(|&v| owner[v])).into_iter().rev() {
            if implied_for[parent] != number {
                nearest[number].push(parent);
                blocks[parent].parents.iter().for_each(|&v| implied_for[owner[v]] = number);
            }
        }
    }
    Ok(nearest)
}

/// An element of a lattice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub blocks: Vec<usize>,
    pub variables: VarSet,
}

/// Every element, by size and then in lexicographic order, or `None` if there are over `most`.
pub fn at_most(lattice: &Lattice, most: usize, runtime: &Runtime) -> Result<Option<Vec<Element>>> {
    if lattice.blocks.len() >= most {
        return Ok(None);
    }
    let mut elements = vec![Element::default()];
    let mut names = 0;
    for (number, parents) in nearest_parents(lattice, runtime)?.iter().enumerate() {
        runtime.check()?;
        for below in 0..elements.len() {
            let Element { blocks, variables } = &elements[below];
            // Most elements end before the latest parent, which is the first.
            if blocks.last() < parents.first() || !sets::is_subset(parents, blocks) {
                continue;
            }
            if elements.len() == most {
                return Ok(None);
            }
            let variables = sets::union(variables, &lattice.blocks[number].variables);
            names += variables.len();
            ELEMENT_NAMES.check(names as f64, &[])?;
            memory::afford_growth::<usize>(names - variables.len(), names)?;
            elements.push(Element { blocks: [&blocks[..], &[number]].concat(), variables });
        }
    }
    elements
        .sort_by(|a, b| (a.variables.len(), &a.variables).cmp(&(b.variables.len(), &b.variables)));
    Ok(Some(elements))
}

/// Every element, unless there are too many.
pub fn all(lattice: &Lattice, runtime: &Runtime) -> Result<Vec<Element>> {
    let elements = at_most(lattice, LATTICE_ELEMENTS.most as usize, runtime)?;
    let count = elements.as_ref().map_or(LATTICE_ELEMENTS.most + 1.0, |all| all.len() as f64);
    LATTICE_ELEMENTS.check(count, &[]).map(|()| elements.unwrap_or_default())
}

/// The edges of the Hasse diagram: a lower element, an upper one, and the block that it adds.
pub fn coverings(elements: &[Element]) -> Vec<(usize, usize, usize)> {
    let place: FxHashMap<&Vec<usize>, usize> =
        elements.iter().map(|e| &e.blocks).zip(0..).collect();
    let mut edges = Vec::new();
    for (upper, Element { blocks, .. }) in elements.iter().enumerate() {
        for &block in blocks {
            let lower = place.get(&sets::difference(blocks, &[block]));
            edges.extend(lower.map(|&lower| (lower, upper, block)));
        }
    }
    edges
}
