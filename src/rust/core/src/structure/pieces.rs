//! Splits a model at the separators that lie inside a generator.
//!
//! The likelihood factors over the pieces, so each is fitted to its own margin. Every such
//! separator is one of any minimal triangulation (Leimer 1993), so the pieces are the parts into
//! which its junction tree falls when those edges are cut.

use super::class::{maximal_terms, GeneratorIndex};
use super::cover::chordal_cover;
use super::{GeneratingClass, Graph, JunctionTree};
use crate::{sets, Block, Result, Runtime, VarSet};

/// A part of a model that cannot be split further.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Its variables, given those that it shares with earlier pieces.
    pub block: Block,
    /// The model of its margin.
    pub generators: Vec<VarSet>,
    /// The places of its cliques in the junction tree, in increasing order.
    pub places: Vec<usize>,
}

impl Piece {
    pub fn is_saturated(&self) -> bool {
        self.generators.len() == 1
    }
}

pub struct Split {
    /// The junction tree of a chordal cover.
    pub tree: JunctionTree,
    /// Parents first.
    pub pieces: Vec<Piece>,
}

impl Split {
    /// Each of `bound` stays inside one clique, though it is no generator. The cover keeps the
    /// cliques' sums of `weights` small.
    pub fn of(
        class: &GeneratingClass,
        bound: &[VarSet],
        weights: &[f64],
        runtime: &Runtime,
    ) -> Result<Self> {
        let joined = GeneratingClass::new(class.size, [&class.generators, bound].concat());
        let tree = match joined.junction_tree() {
            Some(tree) => tree,
            None => {
                let graph = Graph::from_sets(class.size, &joined.generators)?;
                let cliques = chordal_cover(&graph, weights, runtime)?;
                JunctionTree::new(class.size, &cliques).expect("a cover is chordal")
            }
        };
        let pieces = cut(class, &tree);
        Ok(Self { tree, pieces })
    }
}

fn cut(class: &GeneratingClass, tree: &JunctionTree) -> Vec<Piece> {
    let generators = GeneratorIndex::new(class);
    let mut pieces: Vec<Piece> = Vec::new();
    let (mut piece_at, mut piece_of): (Vec<usize>, _) = (Vec::new(), vec![0; class.size]);
    for (place, (block, attachment)) in tree.blocks.iter().zip(&tree.attachments).enumerate() {
        let above = attachment.map(|at| piece_at[at]);
        let number = above.filter(|_| !generators.holds(&block.parents)).unwrap_or(pieces.len());
        if number == pieces.len() {
            above.inspect(|&above| pieces[above].generators.push(block.parents.clone()));
            pieces.push(Piece {
                block: Block::new(Vec::new(), block.parents.clone()),
                generators: vec![block.parents.clone()],
                places: Vec::new(),
            });
        }
        pieces[number].places.push(place);
        pieces[number].block.variables.extend(&block.variables);
        block.variables.iter().for_each(|&v| piece_of[v] = number);
        piece_at.push(number);
    }
    for generator in &class.generators {
        let last = generator.iter().map(|&v| piece_of[v]).max().unwrap_or(0);
        pieces[last].generators.push(generator.clone());
    }
    for piece in &mut pieces {
        piece.block.variables.sort_unstable();
        let scope = piece.block.scope();
        let local: Vec<VarSet> =
            piece.generators.iter().map(|set| sets::positions(set, &scope)).collect();
        let maximal = maximal_terms(scope.len(), &local).into_iter();
        piece.generators = maximal.map(|i| std::mem::take(&mut piece.generators[i])).collect();
    }
    pieces
}
