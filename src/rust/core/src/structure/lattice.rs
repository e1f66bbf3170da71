//! A distributive lattice of variable sets, held as its join-irreducible elements
//! (Andersson and Perlman 1991). The lattice itself can have 2^p elements and is never listed.

use super::{all_pairs, pair, GivenPair, Pair};
use crate::limits::STATEMENT_NAMES;
use crate::{memory, sets, Block, Cause, Result, Runtime, VarSet};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    /// One block for each join-irreducible K: \[K\] given ⟨K⟩, with parents first.
    pub blocks: Vec<Block>,
}

impl Lattice {
    /// The lattice that `sets` generate under union and intersection.
    ///
    /// The join-irreducible set of a variable is the intersection of the sets that hold it, so
    /// the cost is at most (number of sets) × p² / 64.
    ///
    /// ```
    /// use closedform_core::structure::{lattice::bit_set, Lattice};
    /// use closedform_core::{Block, Runtime};
    /// // Two files share variable 0.
    /// let files = [bit_set(3, &[0, 1]), bit_set(3, &[0, 2])];
    /// let lattice = Lattice::generated_by(3, files.into_iter(), &Runtime::detached(1)).unwrap();
    /// assert_eq!(lattice.blocks[2], Block::new(vec![2], vec![0]));
    /// ```
    pub fn generated_by(
        size: usize,
        sets: impl Iterator<Item = FixedBitSet>,
        runtime: &Runtime,
    ) -> Result<Self> {
        memory::afford::<u8>(size.saturating_mul(size) / 8)?;
        let mut irreducibles: Vec<Option<FixedBitSet>> = vec![None; size];
        // A variable that stands alone can lose nothing more, and under scattered holes most do.
        let mut open: VarSet = (0..size).collect();
        for (number, set) in sets.enumerate() {
            for &variable in open.iter().filter(|&&v| set.contains(v)) {
                irreducibles[variable].get_or_insert_with(|| set.clone()).intersect_with(&set);
            }
            if number % 64 == 0 {
                runtime.check()?;
                open.retain(|&v| irreducibles[v].as_ref().is_none_or(|k| k.count_ones(..) > 1));
            }
        }
        Cause::NeverObserved.check((0..size).filter(|&v| irreducibles[v].is_none()))?;
        let mut members: FxHashMap<&FixedBitSet, VarSet> = FxHashMap::default();
        for (variable, irreducible) in irreducibles.iter().flatten().enumerate() {
            members.entry(irreducible).or_default().push(variable);
        }
        memory::afford::<usize>(2 * members.keys().map(|k| k.count_ones(..)).sum::<usize>())?;
        let block = |(irreducible, variables): (&FixedBitSet, VarSet)| {
            let parents = sets::difference(&irreducible.ones().collect::<VarSet>(), &variables);
            Block::new(variables, parents)
        };
        let mut blocks: Vec<Block> = members.into_iter().map(block).collect();
        blocks.sort_unstable_by_key(|block| (block.parents.len(), block.variables[0]));
        Ok(Self { blocks })
    }

    /// For each pair of variables of which neither is in the other's join-irreducible set, their
    /// independence given the rest of those two sets, which the model implies.
    pub fn independent_pairs(&self, wanted: impl Fn(Pair) -> bool) -> Result<Vec<GivenPair>> {
        let (mut pairs, mut names) = (Vec::new(), 0);
        let scopes = crate::block::scopes(&self.blocks);
        for (i, j) in all_pairs(self.blocks.len()) {
            let (first, second) = (&self.blocks[i].variables, &self.blocks[j].variables);
            if sets::contains(&scopes[j], first[0]) {
                continue;
            }
            let both = sets::union(&scopes[i], &scopes[j]);
            let ends = first.iter().flat_map(|&a| second.iter().map(move |&b| pair(a, b)));
            for pair in ends.filter(|&pair| wanted(pair)) {
                names += both.len();
                STATEMENT_NAMES.check(names as f64, &[])?;
                pairs.push(GivenPair { pair, given: sets::difference(&both, &[pair.0, pair.1]) });
            }
        }
        Ok(pairs)
    }

    /// The chain whose elements are the first few variables of `order`, for each of `lengths`
    /// in increasing order.
    pub fn chain(order: &[usize], lengths: &[usize]) -> Self {
        let starts = std::iter::once(&0).chain(lengths);
        let set = |variables: &[usize]| sets::collect(variables.iter().copied());
        let steps = starts.zip(lengths).filter(|(start, end)| start < end);
        let block = |(&start, &end): (&usize, &usize)| {
            Block::new(set(&order[start..end]), set(&order[..start]))
        };
        Self { blocks: steps.map(block).collect() }
    }
}

/// `variables` as a bit set with room for `size`.
pub fn bit_set(size: usize, variables: &[usize]) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(size);
    set.extend(variables.iter().copied());
    set
}
