//! Any hierarchical model of categorical data, with or without structural zeros.

use super::em::CategoricalEm;
use super::fit::{at_maximum, fit_margins};
use super::incomplete_rows::IncompleteRows;
use super::{log_likelihood, Categorical, CategoricalFit, Fitter};
use crate::data::{Counts, Table};
use crate::fit::{estimate_blocks, Maximum};
use crate::loglinear::{hierarchy::Hierarchy, Margins};
use crate::network::density::log_densities;
use crate::network::Network;
use crate::structure::GeneratingClass;
use crate::{Block, Cause, Result, VarSet};
use std::cell::RefCell;

/// The cell visits after which proportional fitting gives up: alone, and as one M-step.
const FIT_WORK: f64 = 5e10;
const STEP_WORK: f64 = 2e5;

impl Fitter<'_> {
    pub(super) fn fit_hierarchical(&self, class: &GeneratingClass) -> Result<CategoricalFit> {
        let Self { counts, allowed, runtime, .. } = *self;
        let model = Hierarchy::new(class, allowed, &counts.levels(), runtime)?;
        let tree = &model.tree;
        self.require_allowed()?;
        // Where the rows are at hand, the cliques' margins make any search for zeros much smaller.
        let by_generators = matches!(counts, Counts::Margins { .. });
        let sets = if by_generators { model.generators() } else { tree.cliques() };
        let margins = counts.margins(&sets, runtime)?;
        let rows = IncompleteRows::find(counts, &margins, runtime)?;
        let maximum = match &rows {
            Some(rows) => self.by_em(&model, rows)?,
            None if by_generators => self.by_sweeps(&model, Margins::Generators(&margins))?,
            None => self.by_sweeps(&model, Margins::Cliques(&margins))?,
        };
        let fitted = &maximum.statistics;
        let mut fit = at_maximum(fit_margins(&tree.blocks, fitted, runtime)?, &maximum, &margins);
        fit.block_cases.resize(fit.blocks.len(), fit.cases);
        let (rank, positive) = (model.rank(fitted, runtime)?, tree.positive_cells(fitted)?);
        let (mut full_rank, mut cells) = (rank, positive);
        if fitted
            .iter()
            .any(|t| t.positive_cells() as f64 != fit.levels.extent(&t.shape.variables).0)
        {
            let possible = tree.possible_cells(allowed, &tree.levels_seen(fitted)?)?;
            (full_rank, cells) = (model.rank(&possible, runtime)?, tree.positive_cells(&possible)?);
        }
        fit.dimension = full_rank - 1.0;
        let fit = CategoricalFit { fit, rank, residual_df: positive - rank, cells };
        let term = |set: &VarSet| Block::new(set.clone(), Vec::new());
        let terms: Vec<Block> = class.generators.iter().map(term).collect();
        Ok(rows.iter().fold(fit, |fit, rows| rows.account(fit, &terms)))
    }

    fn by_sweeps(&self, model: &Hierarchy, margins: Margins) -> Result<Maximum<Table>> {
        let total = margins.tables()[0].total();
        if total <= 0.0 {
            return Err(Cause::NoRows.of([]));
        }
        let (tables, convergence) =
            model.maximize(margins, FIT_WORK, &mut Vec::new(), self.runtime)?;
        let statistics = model.tree.marginals(tables.clone())?;
        let log_likelihood = match margins {
            Margins::Cliques(counts) => log_likelihood(&tables, counts),
            // At the estimate, the fitted margins give the same likelihood as the observed ones.
            Margins::Generators(_) => total * log_likelihood(&tables, &statistics),
        };
        Ok(Maximum { statistics, log_likelihood, convergence })
    }

    fn by_em(&self, model: &Hierarchy, rows: &IncompleteRows) -> Result<Maximum<Table>> {
        let (tree, Self { allowed, runtime, .. }) = (&model.tree, *self);
        if !allowed.is_empty() {
            let conditionals = tree.conditionals(&tree.possible_cells(allowed, &rows.seen)?)?;
            let uniform = Network { tree: tree.clone(), conditionals };
            let mut logs = log_densities(&uniform, rows.cases, runtime)?.into_iter().enumerate();
            if logs.any(|(row, log)| log == f64::NEG_INFINITY && rows.cases.weight(row) > 0.0) {
                let variables = allowed.iter().flat_map(|table| table.shape.variables.clone());
                Cause::CountInStructuralZero.check(variables)?;
            }
        }
        let warm_starts = RefCell::new(Vec::new());
        let m_step = |counts: &[Table]| {
            // Extrapolated margins need not agree where they overlap, but the cover's fit does.
            let own =
                tree.marginals(estimate_blocks(&Categorical, &tree.blocks, counts, runtime)?)?;
            let (margins, starts) = (Margins::Cliques(&own), &mut warm_starts.borrow_mut());
            let (tables, convergence) = model.maximize(margins, STEP_WORK, starts, runtime)?;
            Ok((tables, convergence.converged))
        };
        let is_saturated = model.generators().len() == 1;
        CategoricalEm::new(tree, self, rows, (!is_saturated).then_some(&m_step))?.maximize()
    }

    fn require_allowed(&self) -> Result<()> {
        for Table { shape, cells } in self.allowed {
            let margin =
                self.counts.margins(std::slice::from_ref(&shape.variables), self.runtime)?;
            if margin[0].cells.iter().zip(cells).any(|(&count, &ok)| count > 0.0 && ok == 0.0) {
                return Err(Cause::CountInStructuralZero.of(shape.variables.clone()));
            }
        }
        Ok(())
    }
}
