//! Models whose blocks are saturated: decomposable graphs, and lattices (Perlman and Wu 1999).

use super::em::{CategoricalEm, Effort};
use super::factored::fit_factored;
use super::incomplete_rows::IncompleteRows;
use super::Categorical;
use crate::data::{Counts, Table};
use crate::error::require;
use crate::fit::{estimate_blocks, fit_blocks, Fit, Maximum};
use crate::network::{tree::design_rank, CliqueTree, Propagation};
use crate::structure::{orientation::orient, Graph, JunctionTree, Lattice, Structure};
use crate::{block, Block, Cause, Result, Runtime};

/// The data, and how to fit them.
///
/// ```
/// use closedform_core::data::{Counts, Shape};
/// use closedform_core::family::categorical::Fitter;
/// use closedform_core::structure::{GeneratingClass, Structure};
/// let counts = Counts::Table { shape: Shape::alone(&[2, 2]), cells: &[10.0, 30.0, 15.0, 45.0] };
/// let independence = Structure::Graph(GeneratingClass::new(2, vec![vec![0], vec![1]]));
/// let runtime = closedform_core::Runtime::detached(1);
/// let found = Fitter::new(&counts, &runtime).fit(&independence).unwrap();
/// assert_eq!((&found.fit.estimates[0].cells[..], found.residual_df), (&[0.25, 0.75][..], 1.0));
/// ```
#[derive(Clone, Copy)]
pub struct Fitter<'a> {
    pub counts: &'a Counts<'a>,
    /// For a graph, tables that are 0 at cells that are impossible, and 1 at the others.
    pub allowed: &'a [Table],
    pub effort: Effort,
    pub runtime: &'a Runtime,
}

#[derive(Clone, Debug)]
pub struct CategoricalFit {
    pub fit: Fit<Table>,
    /// The rank of the design on the cells with a positive fit.
    pub rank: f64,
    /// Cells with a positive fit, less that rank. Infinite past 1e308.
    pub residual_df: f64,
    /// The possible cells of the full table, over the levels that occur.
    pub cells: f64,
}

impl CategoricalFit {
    /// `margins` are of the blocks' scopes, and `positive` cells of the full table have a fit.
    fn new(fit: Fit<Table>, margins: &[Table], positive: f64) -> Result<Self> {
        let (rank, cells) = (design_rank(&fit.blocks, margins)?, fit.levels.0.iter().product());
        Ok(Self { fit, rank, residual_df: positive - rank, cells })
    }
}

impl<'a> Fitter<'a> {
    pub fn new(counts: &'a Counts, runtime: &'a Runtime) -> Self {
        Self { counts, allowed: &[], effort: Effort::Thorough, runtime }
    }

    /// The extended maximum likelihood estimate, without the full table.
    pub fn fit(&self, structure: &Structure) -> Result<CategoricalFit> {
        match structure {
            Structure::Lattice(lattice) => self.fit_lattice(Some(lattice)),
            Structure::Graph(class) => match class.junction_tree() {
                Some(tree) if self.allowed.is_empty() => self.fit_decomposable(&tree),
                _ => self.fit_hierarchical(class),
            },
        }
    }

    fn insists_on_em(&self) -> bool {
        matches!(self.effort, Effort::Elsewhere(_))
    }

    /// Another fit with this `log_likelihood`, which differs in all that the data do not identify,
    /// unless the starts that are tried all end lower.
    pub fn other_maximum(
        &self,
        structure: &Structure,
        log_likelihood: f64,
    ) -> Result<Option<Fit<Table>>> {
        for number in 2..10 {
            let fit = Self { effort: Effort::Elsewhere(number), ..*self }.fit(structure)?.fit;
            if fit.log_likelihood >= log_likelihood - 1e-9 * (log_likelihood.abs() + fit.cases) {
                return Ok(Some(fit));
            }
        }
        Ok(None)
    }

    /// Complete data take one pass.
    pub fn fit_decomposable(&self, tree: &JunctionTree) -> Result<CategoricalFit> {
        let Self { counts, runtime, .. } = *self;
        let tree = CliqueTree::new(tree, &counts.levels())?;
        let margins = counts.margins(&tree.cliques(), runtime)?;
        let Some(rows) = IncompleteRows::find(counts, &margins, runtime)? else {
            let fit = fit_margins(&tree.blocks, &margins, runtime)?;
            return CategoricalFit::new(fit, &margins, tree.positive_cells(&margins)?);
        };
        let graph = Graph::from_sets(tree.levels.len(), &tree.cliques())?;
        let order = orient(&graph, rows.patterns.implications()).filter(|_| !self.insists_on_em());
        let maximum = if let Some(order) = order {
            fit_factored(&order, &counts.margins(&block::scopes(&order), runtime)?, &tree, runtime)?
        } else {
            CategoricalEm::new(&tree, self, &rows, None)?.maximize()?
        };
        let fitted = &maximum.statistics;
        let fit = at_maximum(fit_margins(&tree.blocks, fitted, runtime)?, &maximum, &margins);
        Ok(rows
            .account(CategoricalFit::new(fit, fitted, tree.positive_cells(fitted)?)?, &tree.blocks))
    }

    /// The model of `lattice`, or of the one that the pattern generates. It has a closed form if
    /// the lattice holds every row's observed set, and takes EM otherwise.
    pub fn fit_lattice(&self, lattice: Option<&Lattice>) -> Result<CategoricalFit> {
        let Self { counts, runtime, .. } = *self;
        let (levels, rows) = (counts.levels(), IncompleteRows::find(counts, &[], runtime)?);
        let blocks = match (lattice, rows.as_ref().map(|rows| &rows.patterns)) {
            (Some(lattice), _) => lattice.blocks.clone(),
            (None, Some(all)) => Lattice::generated_by(all.size, all.bit_sets(), runtime)?.blocks,
            (None, None) => vec![Block::new((0..levels.len()).collect(), Vec::new())],
        };
        require(block::size(&blocks) == levels.len(), "the model does not match its data")?;
        let scopes = block::scopes(&blocks);
        let tree = CliqueTree::covering(scopes.clone(), &levels, runtime)?;
        let margins = counts.margins(&scopes, runtime)?;
        let maximum = match rows
            .as_ref()
            .filter(|rows| self.insists_on_em() || !rows.patterns.factor_over(&blocks))
        {
            None => fit_factored(&blocks, &margins, &tree, runtime)?,
            Some(rows) => {
                let propagation = Propagation::new(&tree)?;
                let m_step = |counts: &[Table]| {
                    let own = tree.margins(counts, &scopes, runtime)?;
                    let own: Vec<Table> = estimate_blocks(&Categorical, &blocks, &own, runtime)?;
                    Ok((propagation.normalize(&tree.gather(&own)?)?, true))
                };
                let is_chain =
                    blocks.iter().skip(1).zip(&scopes).all(|(own, before)| own.parents == *before);
                CategoricalEm::new(&tree, self, rows, (!is_chain).then_some(&m_step))?.maximize()?
            }
        };
        let fitted = tree.margins(&maximum.statistics, &scopes, runtime)?;
        let fit = at_maximum(fit_margins(&blocks, &fitted, runtime)?, &maximum, &margins);
        let fit = CategoricalFit::new(fit, &fitted, tree.positive_cells(&maximum.statistics)?)?;
        Ok(rows.iter().fold(fit, |fit, rows| rows.account(fit, &blocks)))
    }
}

/// The closed form from the margins of the blocks' scopes, unless they are empty.
pub fn fit_margins(blocks: &[Block], margins: &[Table], runtime: &Runtime) -> Result<Fit<Table>> {
    let fit = fit_blocks(&Categorical, blocks, margins, runtime)?;
    (fit.cases > 0.0).then_some(fit).ok_or(Cause::NoRows.of([]))
}

/// A closed form from fitted probabilities, with the likelihood and cases of `observed` margins.
pub fn at_maximum(fit: Fit<Table>, maximum: &Maximum<Table>, observed: &[Table]) -> Fit<Table> {
    let (log_likelihood, convergence) = (maximum.log_likelihood, maximum.convergence.clone());
    let block_cases: Vec<f64> = observed.iter().map(Table::total).collect();
    Fit { log_likelihood, convergence, cases: block_cases[0], block_cases, ..fit }
}
