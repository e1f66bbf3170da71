//! A hierarchical model, split into pieces: its estimate from margins, and the rank of its design.

use super::piece::{PieceModel, WarmStart};
use super::Margins;
use crate::data::Table;
use crate::fit::Convergence;
use crate::network::tree::log_levels;
use crate::network::CliqueTree;
use crate::structure::pieces::{Piece, Split};
use crate::structure::GeneratingClass;
use crate::{Result, Runtime, VarSet};

pub struct Hierarchy {
    /// The junction tree of a chordal cover.
    pub tree: CliqueTree,
    parts: Vec<Part>,
}

struct Part {
    piece: Piece,
    /// Nothing is needed for a saturated piece.
    local: Option<PieceModel>,
}

impl Hierarchy {
    /// Each of `allowed` is 0 at cells that are impossible, and 1 at the others.
    pub fn new(
        class: &GeneratingClass,
        allowed: &[Table],
        levels: &[usize],
        runtime: &Runtime,
    ) -> Result<Self> {
        let bound: Vec<VarSet> = allowed.iter().map(|t| t.shape.variables.clone()).collect();
        let split = Split::of(class, &bound, &log_levels(levels), runtime)?;
        let tree = CliqueTree::of_cover(&split.tree, levels)?;
        let part = |piece: Piece| {
            let local = (!piece.is_saturated()).then(|| PieceModel::new(&piece, &tree, allowed));
            Ok(Part { local: local.transpose()?, piece })
        };
        let parts = split.pieces.into_iter().map(part).collect::<Result<_>>()?;
        Ok(Self { tree, parts })
    }

    /// The generators of each piece in turn.
    pub fn generators(&self) -> Vec<VarSet> {
        self.parts.iter().flat_map(|part| part.piece.generators.clone()).collect()
    }

    /// The conditional table of each clique under the extended maximum likelihood estimate.
    /// `work` bounds the cell visits that any piece may take. `warm_starts` may begin empty, and
    /// make a later call on like statistics quicker.
    pub fn maximize(
        &self,
        statistics: Margins,
        work: f64,
        warm_starts: &mut Vec<WarmStart>,
        runtime: &Runtime,
    ) -> Result<(Vec<Table>, Convergence)> {
        warm_starts.resize_with(self.parts.len(), WarmStart::default);
        let (mut conditionals, mut convergence) =
            (vec![None; self.tree.shapes.len()], Convergence::CLOSED_FORM);
        let mut passed = 0;
        for (Part { piece, local }, warm_start) in self.parts.iter().zip(warm_starts) {
            let own: Vec<&Table> = match statistics {
                Margins::Cliques(all) => piece.places.iter().map(|&place| &all[place]).collect(),
                Margins::Generators(all) => {
                    all[passed..][..piece.generators.len()].iter().collect()
                }
            };
            passed += piece.generators.len();
            let Some(local) = local else {
                conditionals[piece.places[0]] = Some(own[0].conditional(&piece.block.parents)?);
                continue;
            };
            let own: Vec<Table> = own.into_iter().map(|table| local.renumbered(table)).collect();
            let (marginals, found) = match statistics {
                Margins::Cliques(_) => {
                    let margins = local.tree.margins(&own, &local.generators, runtime)?;
                    local.fit(&margins, &Margins::Cliques(&own), work, warm_start, runtime)?
                }
                Margins::Generators(_) => {
                    local.fit(&own, &Margins::Generators(&own), work, warm_start, runtime)?
                }
            };
            convergence.include(&found);
            for (&place, marginal) in piece.places.iter().zip(marginals) {
                let marginal =
                    Table { shape: self.tree.shapes[place].clone(), cells: marginal.cells };
                conditionals[place] = Some(marginal.conditional(&self.tree.blocks[place].parents)?);
            }
        }
        Ok((conditionals.into_iter().flatten().collect(), convergence))
    }

    /// The rank of the design on the cells where the consistent `marginals` are all positive.
    pub fn rank(&self, marginals: &[Table], runtime: &Runtime) -> Result<f64> {
        let mut rank = 1;
        for Part { piece, local } in &self.parts {
            let first = &marginals[piece.places[0]];
            rank += match local {
                None => first.positive_cells(),
                Some(local) => {
                    let own = piece.places.iter().map(|&place| local.renumbered(&marginals[place]));
                    local.rank(&own.collect::<Vec<Table>>(), runtime)?
                }
            };
            rank -= first.sum_onto(&piece.block.parents)?.positive_cells();
        }
        Ok(rank as f64)
    }
}
