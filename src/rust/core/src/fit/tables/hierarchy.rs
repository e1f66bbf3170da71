//! A hierarchical model, split into pieces: its estimate from margins, and the rank of its design.

use super::design::{is_positive, Design};
use super::face::{vanishing_cells, Occupied};
use super::scaling::Scaling;
use super::terms::Terms;
use super::Search;
use crate::data::{Shape, Table};
use crate::infer::tables::network::log_levels;
use crate::infer::tables::CliqueTree;
use crate::sets::{self, VarSet};
use crate::structure::pieces::{Piece, Split};
use crate::structure::{GeneratingClass, JunctionTree};
use crate::{Error, Result, Runtime};

/// Proportional fitting nears a boundary only as 1 / sweeps. After this many, a linear program
/// looks for one.
const PATIENCE: usize = 60;
const MOST_SWEEPS: usize = 100_000;

pub struct Hierarchy {
    /// The junction tree of a chordal cover.
    pub tree: CliqueTree,
    parts: Vec<Part>,
}

struct Part {
    piece: Piece,
    /// Nothing is needed for a saturated piece.
    local: Option<Local>,
}

/// A piece as a model of its own, whose variables are numbered within its scope.
struct Local {
    scope: VarSet,
    tree: CliqueTree,
    generators: Vec<VarSet>,
    /// The probabilities of the cliques when every possible cell is as likely as any other.
    start: Vec<Table>,
}

/// Sufficient statistics, in the order of [`CliqueTree::cliques`] or [`Hierarchy::generators`].
#[derive(Clone, Copy)]
pub enum Statistics<'a> {
    Cliques(&'a [Table]),
    Generators(&'a [Table]),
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
            let local = (!piece.is_saturated()).then(|| Local::new(&piece, &tree, allowed));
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
    /// `work` bounds the cell visits that any piece may take.
    pub fn maximize(
        &self,
        statistics: Statistics,
        work: f64,
        runtime: &Runtime,
    ) -> Result<(Vec<Table>, Search)> {
        let (mut conditionals, mut search) =
            (vec![None; self.tree.shapes.len()], Search::default());
        let mut passed = 0;
        for Part { piece, local } in &self.parts {
            let own: Vec<&Table> = match statistics {
                Statistics::Cliques(all) => piece.places.iter().map(|&place| &all[place]).collect(),
                Statistics::Generators(all) => {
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
                Statistics::Cliques(_) => {
                    let margins = local.tree.margins(&own, &local.generators, runtime)?;
                    local.fit(&margins, &Occupied::Cliques(&own), work, runtime)?
                }
                Statistics::Generators(_) => {
                    local.fit(&own, &Occupied::Generators(&own), work, runtime)?
                }
            };
            search.iterations = search.iterations.max(found.iterations);
            search.stopped_short |= found.stopped_short;
            for (&place, marginal) in piece.places.iter().zip(marginals) {
                let marginal =
                    Table { shape: self.tree.shapes[place].clone(), cells: marginal.cells };
                conditionals[place] = Some(marginal.conditional(&self.tree.blocks[place].parents)?);
            }
        }
        Ok((conditionals.into_iter().flatten().collect(), search))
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

impl Local {
    fn new(piece: &Piece, whole: &CliqueTree, allowed: &[Table]) -> Result<Self> {
        let scope = piece.block.scope();
        let within = |set: &VarSet| sets::positions(set, &scope);
        let cliques: Vec<VarSet> =
            piece.places.iter().map(|&place| within(&whole.shapes[place].variables)).collect();
        let tree = JunctionTree::in_order(scope.len(), &cliques, (0..cliques.len()).collect());
        let levels: Vec<usize> = scope.iter().map(|&v| whole.levels[v]).collect();
        let tree = CliqueTree::new(&tree.expect("a subtree is a junction tree"), &levels)?;
        let generators = piece.generators.iter().map(within).collect();
        let mut local = Self { scope, tree, generators, start: Vec::new() };
        let is_own = |table: &&Table| sets::is_subset(&table.shape.variables, &local.scope);
        let own: Vec<Table> = allowed.iter().filter(is_own).map(|t| local.renumbered(t)).collect();
        local.start = match own.is_empty() {
            true => local.tree.shapes.iter().map(uniform).collect::<Result<_>>()?,
            false => local.tree.calibrate(&local.tree.gather(&own)?)?,
        };
        Ok(local)
    }

    fn renumbered(&self, table: &Table) -> Table {
        let variables = sets::positions(&table.shape.variables, &self.scope);
        Table {
            shape: Shape { variables, levels: table.shape.levels.clone() },
            cells: table.cells.clone(),
        }
    }

    /// The probabilities of the cliques.
    fn fit(
        &self,
        margins: &[Table],
        occupied: &Occupied,
        work: f64,
        runtime: &Runtime,
    ) -> Result<(Vec<Table>, Search)> {
        let mut scaling = Scaling::new(&self.tree, self.start.clone(), margins)?;
        let mut converged = scaling.run(PATIENCE, runtime)?;
        if !converged {
            if let Some(marginals) = self.on_face(&scaling, occupied, runtime)? {
                scaling = Scaling::new(&self.tree, marginals, margins)?;
                scaling.sweeps = PATIENCE;
            }
            let most = ((work / scaling.work() as f64) as usize).clamp(5 * PATIENCE, MOST_SWEEPS);
            converged = scaling.run(most, runtime)?;
        }
        let search = Search { iterations: scaling.sweeps, stopped_short: !converged, doubt: None };
        Ok((self.tree.marginals(scaling.conditionals()?)?, search))
    }

    /// The current fit with 0 in the cells that vanish in the limit, if there are any. If the
    /// program is too large, plain fitting goes on, and says so if it does not converge.
    fn on_face(
        &self,
        scaling: &Scaling,
        occupied: &Occupied,
        runtime: &Runtime,
    ) -> Result<Option<Vec<Table>>> {
        let mut conditionals = scaling.conditionals()?;
        let marginals = self.tree.marginals(conditionals.clone())?;
        if let Occupied::Cliques(counts) = occupied {
            if counts.iter().zip(&marginals).all(|(n, p)| n.positive_cells() == p.positive_cells())
            {
                return Ok(None);
            }
        }
        let found =
            Terms::new(&self.generators, self.tree.levels_seen(&marginals)?).and_then(|terms| {
                vanishing_cells(&Design::new(&self.tree, &terms)?, &marginals, occupied, runtime)
            });
        let cells = match found {
            Err(Error::TooLarge { .. } | Error::Unsolved) => Vec::new(),
            other => other?,
        };
        cells.iter().for_each(|&(place, cell)| conditionals[place].cells[cell] = 0.0);
        (!cells.is_empty()).then(|| self.tree.calibrate(&conditionals)).transpose()
    }

    fn rank(&self, marginals: &[Table], runtime: &Runtime) -> Result<usize> {
        let terms = Terms::new(&self.generators, self.tree.levels_seen(marginals)?)?;
        match is_positive(marginals, &terms.seen) {
            true => Ok(terms.columns()),
            false => Design::new(&self.tree, &terms)?.rank(marginals, runtime),
        }
    }
}

fn uniform(shape: &Shape) -> Result<Table> {
    Table::filled(shape.clone(), 1.0 / shape.cells() as f64)
}
