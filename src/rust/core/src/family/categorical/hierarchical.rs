//! Any hierarchical model of categorical data, with or without structural zeros.

use super::em::{CategoricalEm, Effort};
use super::fit::{at_maximum, fit_margins};
use super::incomplete_rows::IncompleteRows;
use super::{fit_decomposable, log_likelihood, Categorical, CategoricalFit};
use crate::data::{Counts, Table};
use crate::fit::{estimate_blocks, Fit, Maximum};
use crate::loglinear::design::is_positive;
use crate::loglinear::hierarchy::{Hierarchy, Statistics};
use crate::network::density::log_densities;
use crate::network::Network;
use crate::sets::VarSet;
use crate::structure::GeneratingClass;
use crate::{Block, Cause, Result, Runtime};
use std::cell::RefCell;

/// The cell visits after which proportional fitting gives up: alone, and as one M-step.
const FIT_WORK: f64 = 5e10;
const STEP_WORK: f64 = 2e5;

/// The extended maximum likelihood estimate. Each of `allowed` is 0 at cells that are impossible,
/// and 1 at the others.
///
/// ```
/// use closedform_core::data::{Counts, Shape};
/// use closedform_core::family::categorical::{fit_hierarchical, Effort};
/// use closedform_core::{structure::GeneratingClass, Runtime};
/// let cells = [9.0, 4.0, 3.0, 8.0, 2.0, 7.0, 6.0, 5.0];
/// let counts = Counts::Table { shape: Shape::alone(&[2, 2, 2]), cells: &cells };
/// let two_way = GeneratingClass::new(3, vec![vec![0, 1], vec![0, 2], vec![1, 2]]);
/// let found = fit_hierarchical(&two_way, &[], &counts, Effort::Thorough, &Runtime::detached(1));
/// assert_eq!(found.unwrap().residual_df, 1.0);
/// ```
pub fn fit_hierarchical(
    class: &GeneratingClass,
    allowed: &[Table],
    counts: &Counts,
    effort: Effort,
    runtime: &Runtime,
) -> Result<CategoricalFit> {
    if let Some(tree) = class.junction_tree().filter(|_| allowed.is_empty()) {
        return fit_decomposable(&tree, counts, effort, runtime);
    }
    let model = Hierarchy::new(class, allowed, &counts.levels(), runtime)?;
    let tree = &model.tree;
    require_allowed(allowed, counts, runtime)?;
    // Where the rows are at hand, the cliques' margins make any search for zeros much smaller.
    let by_generators = matches!(counts, Counts::Margins { .. });
    let sets = if by_generators { model.generators() } else { tree.cliques() };
    let margins = counts.margins(&sets, runtime)?;
    let rows = IncompleteRows::find(counts, &margins, runtime)?;
    let maximum = match &rows {
        Some(rows) => by_em(&model, allowed, rows, effort, runtime)?,
        None => by_proportional_fitting(&model, &margins, by_generators, runtime)?,
    };
    let fitted = &maximum.statistics;
    let mut fit = at_maximum(fit_margins(&tree.blocks, fitted, runtime)?, &maximum, &margins);
    if by_generators {
        fit.block_cases = vec![fit.cases; fit.blocks.len()];
    }
    let (rank, positive) = (model.rank(fitted, runtime)?, tree.positive_cells(fitted)?);
    let (seen, mut full_rank, mut cells) = (tree.levels_seen(fitted)?, rank, positive);
    if !is_positive(fitted, &seen) {
        let possible = tree.possible_cells(allowed, &seen)?;
        (full_rank, cells) = (model.rank(&possible, runtime)?, tree.positive_cells(&possible)?);
    }
    let fit = Fit { dimension: full_rank - 1.0, ..fit };
    let fit = CategoricalFit { fit, rank, residual_df: positive - rank, cells };
    let terms = class.generators.iter().map(|set| Block::new(set.clone(), Vec::new()));
    Ok(match rows {
        Some(rows) => rows.account(fit, &terms.collect::<Vec<Block>>()),
        None => fit,
    })
}

fn by_proportional_fitting(
    model: &Hierarchy,
    margins: &[Table],
    by_generators: bool,
    runtime: &Runtime,
) -> Result<Maximum<Table>> {
    let total = margins[0].total();
    if total <= 0.0 {
        return Err(Cause::NoRows.of([]));
    }
    let statistics = if by_generators { Statistics::Generators } else { Statistics::Cliques };
    let (conditionals, convergence) =
        model.maximize(statistics(margins), FIT_WORK, &mut Vec::new(), runtime)?;
    let statistics = model.tree.marginals(conditionals.clone())?;
    // At the estimate, the fitted margins give the same likelihood as the observed ones.
    let (counts, scale) = if by_generators { (&statistics[..], total) } else { (margins, 1.0) };
    let log_likelihood = scale * log_likelihood(&conditionals, counts);
    Ok(Maximum { statistics, log_likelihood, convergence })
}

fn by_em(
    model: &Hierarchy,
    allowed: &[Table],
    rows: &IncompleteRows,
    effort: Effort,
    runtime: &Runtime,
) -> Result<Maximum<Table>> {
    let tree = &model.tree;
    if !allowed.is_empty() {
        let conditionals = tree.conditionals(&tree.possible_cells(allowed, &rows.seen)?)?;
        let uniform = Network { tree: tree.clone(), conditionals };
        let mut densities = log_densities(&uniform, rows.cases, runtime)?.into_iter().enumerate();
        if densities.any(|(row, log)| log == f64::NEG_INFINITY && rows.cases.weight(row) > 0.0) {
            Cause::CountInStructuralZero
                .check(allowed.iter().flat_map(|t| t.shape.variables.clone()))?;
        }
    }
    let warm_starts = RefCell::new(Vec::new());
    let m_step = |counts: &[Table]| {
        // Extrapolated margins need not agree where they overlap, but those of the cover's fit do.
        let counts =
            tree.marginals(estimate_blocks(&Categorical, &tree.blocks, counts, runtime)?)?;
        let (statistics, starts) = (Statistics::Cliques(&counts), &mut warm_starts.borrow_mut());
        let (tables, convergence) = model.maximize(statistics, STEP_WORK, starts, runtime)?;
        Ok((tables, convergence.converged))
    };
    CategoricalEm::new(tree, allowed, rows, &m_step, runtime)?.maximize(effort, runtime)
}

fn require_allowed(allowed: &[Table], counts: &Counts, runtime: &Runtime) -> Result<()> {
    if allowed.is_empty() {
        return Ok(());
    }
    let sets: Vec<VarSet> = allowed.iter().map(|table| table.shape.variables.clone()).collect();
    for (margin, table) in counts.margins(&sets, runtime)?.into_iter().zip(allowed) {
        if margin.cells.iter().zip(&table.cells).any(|(&count, &ok)| count > 0.0 && ok == 0.0) {
            return Err(Cause::CountInStructuralZero.of(margin.shape.variables));
        }
    }
    Ok(())
}
