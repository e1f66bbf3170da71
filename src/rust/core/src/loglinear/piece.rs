//! The extended maximum likelihood estimate of a piece that is not saturated.

use super::design::{is_positive, Design};
use super::proportional_fitting::ProportionalFitting;
use super::terms::Terms;
use super::{face::vanishing_cells, Margins};
use crate::data::{Shape, Table};
use crate::fit::Convergence;
use crate::network::CliqueTree;
use crate::structure::pieces::Piece;
use crate::structure::JunctionTree;
use crate::{sets, Error, Result, Runtime, VarSet};

/// Proportional fitting nears a boundary only as 1 / sweeps. After this many, one is sought.
const TRIAL_SWEEPS: usize = 25;
const MOST_SWEEPS: usize = 100_000;

/// A piece as a model of its own, whose variables are numbered within its scope.
pub struct PieceModel {
    scope: VarSet,
    pub tree: CliqueTree,
    pub generators: Vec<VarSet>,
    /// The probabilities of the cliques when every possible cell is as likely as any other.
    start: Vec<Table>,
}

/// An earlier fit, with the occupied cells of its data. Data that occupy the same cells have an
/// estimate with the same zeros, and can start from it.
#[derive(Default)]
pub struct WarmStart {
    support: Vec<bool>,
    marginals: Vec<Table>,
}

impl PieceModel {
    pub fn new(piece: &Piece, whole: &CliqueTree, allowed: &[Table]) -> Result<Self> {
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

    pub fn renumbered(&self, table: &Table) -> Table {
        let variables = sets::positions(&table.shape.variables, &self.scope);
        Table {
            shape: Shape { variables, levels: table.shape.levels.clone() },
            cells: table.cells.clone(),
        }
    }

    /// The probabilities of the cliques.
    pub fn fit(
        &self,
        margins: &[Table],
        occupied: &Margins,
        work: f64,
        warm_start: &mut WarmStart,
        runtime: &Runtime,
    ) -> Result<(Vec<Table>, Convergence)> {
        let counts = occupied.tables().iter().flat_map(|table| &table.cells);
        let support: Vec<bool> = counts.map(|&n| n > 0.0).collect();
        let earlier = std::mem::take(warm_start);
        let mut on_face = earlier.support == support;
        let start = if on_face { earlier.marginals } else { self.start.clone() };
        let mut fitting = ProportionalFitting::new(&self.tree, start, margins)?;
        let mut converged = !on_face && fitting.run(TRIAL_SWEEPS, runtime)?;
        if !converged && !on_face {
            if let Some(marginals) = self.onto_face(&fitting, occupied, runtime)? {
                fitting = ProportionalFitting::new(&self.tree, marginals, margins)?;
                (fitting.sweeps, on_face) = (TRIAL_SWEEPS, true);
            }
        }
        if !converged {
            let most =
                ((work / fitting.work() as f64) as usize).clamp(10 * TRIAL_SWEEPS, MOST_SWEEPS);
            let run =
                if on_face { ProportionalFitting::run_quickly } else { ProportionalFitting::run };
            converged = run(&mut fitting, most, runtime)?;
        }
        let marginals = self.tree.marginals(fitting.conditionals()?)?;
        if converged || on_face {
            *warm_start = WarmStart { support, marginals: marginals.clone() };
        }
        Ok((marginals, Convergence::after(fitting.sweeps, converged)))
    }

    /// The current fit with 0 in the cells that vanish in the limit, unless they cannot be
    /// found. Plain fitting then goes on, and says so if it does not converge.
    fn onto_face(
        &self,
        fitting: &ProportionalFitting,
        occupied: &Margins,
        runtime: &Runtime,
    ) -> Result<Option<Vec<Table>>> {
        let mut conditionals = fitting.conditionals()?;
        let marginals = self.tree.marginals(conditionals.clone())?;
        if let Margins::Cliques(counts) = occupied {
            if counts.iter().zip(&marginals).all(|(n, p)| n.positive_cells() == p.positive_cells())
            {
                return Ok(Some(marginals));
            }
        }
        let found =
            Terms::new(&self.generators, self.tree.levels_seen(&marginals)?).and_then(|terms| {
                vanishing_cells(&Design::new(&self.tree, &terms)?, &marginals, occupied, runtime)
            });
        let cells = match found {
            Ok(Some(cells)) => cells,
            Ok(None) | Err(Error::TooLarge { .. }) => return Ok(None),
            Err(other) => return Err(other),
        };
        if cells.is_empty() {
            return Ok(Some(marginals));
        }
        cells.iter().for_each(|&(place, cell)| conditionals[place].cells[cell] = 0.0);
        self.tree.calibrate(&conditionals).map(Some)
    }

    pub fn rank(&self, marginals: &[Table], runtime: &Runtime) -> Result<usize> {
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
