//! Any hierarchical model of categorical data, with or without structural zeros.

use super::design::is_positive;
use super::hierarchy::{Hierarchy, Statistics};
use super::incomplete::{climb, possible_cells, Effort};
use super::missing::Missing;
use super::{fit_decomposable, TableFit};
use crate::data::{Counts, Table};
use crate::family::categorical::log_likelihood;
use crate::network::density::log_densities;
use crate::network::Network;
use crate::sets::{self, VarSet};
use crate::structure::GeneratingClass;
use crate::{Block, Error, Result, Runtime};
use std::cell::RefCell;

/// The cell visits after which proportional fitting gives up: alone, and as one M-step.
const FIT_WORK: f64 = 5e10;
const STEP_WORK: f64 = 2e5;

/// The extended maximum likelihood estimate. Each of `allowed` is 0 at cells that are impossible,
/// and 1 at the others.
pub fn fit_hierarchical(
    class: &GeneratingClass,
    allowed: &[Table],
    counts: &Counts,
    effort: Effort,
    runtime: &Runtime,
) -> Result<TableFit> {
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
    if let Some(missing) = Missing::find(counts, &margins, runtime)? {
        let fit = fit_incomplete(&model, allowed, &missing, effort, runtime)?;
        let terms = class.generators.iter().map(|set| Block::new(set.clone(), Vec::new()));
        return Ok(missing.account(fit, &terms.collect::<Vec<Block>>()));
    }
    let total = margins[0].total();
    if total <= 0.0 {
        return Err(Error::NoRows);
    }
    let statistics = if by_generators { Statistics::Generators } else { Statistics::Cliques };
    let (conditionals, search) =
        model.maximize(statistics(&margins), FIT_WORK, &mut Vec::new(), runtime)?;
    let marginals = tree.marginals(conditionals.clone())?;
    // At the estimate, the fitted margins give the same likelihood as the observed ones.
    let (counted, scale) = if by_generators { (&marginals, total) } else { (&margins, 1.0) };
    let sums = counted.iter().zip(&conditionals).map(|(n, p)| log_likelihood(&n.cells, &p.cells));
    let log_likelihood = scale * sums.sum::<f64>();
    let shape = describe(&model, allowed, &marginals, runtime)?;
    Ok(TableFit { conditionals, log_likelihood, total, search, ..shape })
}

fn describe(
    model: &Hierarchy,
    allowed: &[Table],
    marginals: &[Table],
    runtime: &Runtime,
) -> Result<TableFit> {
    let tree = &model.tree;
    let (rank, positive) = (model.rank(marginals, runtime)?, tree.positive_cells(marginals)?);
    let seen = tree.levels_seen(marginals)?;
    let (full_rank, cells) = match is_positive(marginals, &seen) {
        true => (rank, positive),
        false => {
            let possible = possible_cells(tree, allowed, &seen)?;
            (model.rank(&possible, runtime)?, tree.positive_cells(&possible)?)
        }
    };
    Ok(TableFit {
        blocks: tree.blocks.clone(),
        dimension: full_rank - 1.0,
        rank,
        residual_df: positive - rank,
        cells,
        ..TableFit::default()
    })
}

fn fit_incomplete(
    model: &Hierarchy,
    allowed: &[Table],
    missing: &Missing,
    effort: Effort,
    runtime: &Runtime,
) -> Result<TableFit> {
    let tree = &model.tree;
    if !allowed.is_empty() {
        let conditionals = tree.conditionals(&possible_cells(tree, allowed, &missing.seen)?)?;
        let uniform = Network { tree: tree.clone(), conditionals };
        let densities = log_densities(&uniform, missing.cases, runtime)?.into_iter().enumerate();
        let mut impossible = densities.filter(|&(_, density)| density == f64::NEG_INFINITY);
        if impossible.any(|(row, _)| missing.cases.weight(row) > 0.0) {
            return Err(forbidden(allowed.iter().flat_map(|t| t.shape.variables.clone())));
        }
    }
    let memories = RefCell::new(Vec::new());
    let maximize = |counts: &[Table]| {
        // Extrapolated margins need not agree where they overlap.
        let counts = tree.marginals(tree.conditionals(counts)?)?;
        let (tables, search) = model.maximize(
            Statistics::Cliques(&counts),
            STEP_WORK,
            &mut memories.borrow_mut(),
            runtime,
        )?;
        Ok((tables, !search.stopped_short))
    };
    let found = climb(tree, allowed, missing, &maximize, effort, runtime)?;
    Ok(TableFit {
        conditionals: tree.conditionals(&found.marginals)?,
        log_likelihood: found.log_likelihood,
        search: found.search,
        ..describe(model, allowed, &found.marginals, runtime)?
    })
}

fn require_allowed(allowed: &[Table], counts: &Counts, runtime: &Runtime) -> Result<()> {
    if allowed.is_empty() {
        return Ok(());
    }
    let sets: Vec<VarSet> = allowed.iter().map(|table| table.shape.variables.clone()).collect();
    for (margin, table) in counts.margins(&sets, runtime)?.into_iter().zip(allowed) {
        if margin.cells.iter().zip(&table.cells).any(|(&count, &ok)| count > 0.0 && ok == 0.0) {
            return Err(forbidden(margin.shape.variables));
        }
    }
    Ok(())
}

fn forbidden(variables: impl IntoIterator<Item = usize>) -> Error {
    Error::Refused {
        kind: "bad_input",
        variables: sets::collect(variables),
        reason: "the data have a positive count in a structural zero. Correct the data, or \
                 `structural_zeros`. To leave a cell out of the model, set its count to 0.",
    }
}
