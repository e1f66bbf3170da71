//! The reference for G² between two models of a table: χ² where the tested margins are well filled,
//! a scaled one where they nearly are, and otherwise a [`Simulation`].

use super::incomplete_rows::IncompleteRows;
use super::null_tables::Simulation;
use super::Fitter;
use crate::data::Table;
use crate::infer::calibration::{
    cell_excess, chi_squared_cumulants, is_negligible, Effort, Reference,
};
use crate::network::{query::probability, Network};
use crate::structure::class::GeneratorIndex;
use crate::structure::{GeneratingClass, Structure};
use crate::{sets, Result, Runtime, VarSet};

/// The fitted margins of a test are not built past this many cells.
const MOST_CELLS: f64 = 2e7;
/// A correction of up to this many times the negligible one needs no simulation, if the table has
/// this many degrees of freedom, and this expected count in each cell.
const MODEST: f64 = 4.0;
const SMOOTH: (f64, f64) = (5.0, 1.5);

/// The likelihood ratio test of a model within a larger one.
pub struct Comparison<'a> {
    pub fitter: Fitter<'a>,
    pub small: &'a Structure,
    /// `None` is the saturated model.
    pub large: Option<&'a Structure>,
    /// The estimate of the smaller model.
    pub fitted: &'a Network,
    /// The most iterations that either fit took.
    pub iterations: f64,
    pub statistic: f64,
    pub df: f64,
}

/// The variables that some cases observe, and the number of those cases.
pub(super) type Group = (VarSet, f64);

impl Comparison<'_> {
    pub fn reference(&self, effort: Effort) -> Result<Reference> {
        let (Fitter { counts, runtime, .. }, tree) = (self.fitter, &self.fitted.tree);
        let rows = IncompleteRows::find(counts, &[], runtime)?;
        let groups = self.groups(rows.as_ref())?;
        let tested = self.tested(&groups);
        let cells: f64 = tested.iter().map(|(set, _)| cells_of(set, &tree.levels)).sum();
        let cases: f64 = groups.iter().map(|group| group.1).sum();
        if effort.is_automatic() && self.df < cases && cells <= MOST_CELLS {
            let excess = sum_over_cells(self.fitted, &tested, cell_excess, runtime)?;
            if is_negligible(excess + self.nuisance_excess(&tested)?, self.df) {
                return Ok(Reference::ChiSquared);
            }
            if self.large.is_none() && rows.is_none() && is_negligible(excess / MODEST, self.df) {
                if let Some(cumulants) = self.scaled_chi_squared(&tested[0])? {
                    return Ok(Reference::Cumulants(cumulants));
                }
            }
        }
        if counts.is_fractional() {
            return Ok(Reference::Fractional);
        }
        let null = match Simulation::exact(self, &groups)? {
            Some(exact) => exact,
            None if cells > MOST_CELLS => return Ok(Reference::TooLarge),
            None => Simulation::bootstrap(self, rows.as_ref(), &groups, tested)?,
        };
        null.reference(effort)
    }

    /// Williams's correction for a complete table, from each cell's exact Poisson mean. The fitted
    /// margins take back a part that is about the cube of the mean leverage.
    fn scaled_chi_squared(&self, (all, cases): &Group) -> Result<Option<[f64; 3]>> {
        let table = probability(self.fitted, all, &[], self.fitter.runtime)?;
        let expected = || table.cells.iter().filter(|&&p| p > 0.0).map(|p| cases * p);
        let leverage = 1.0 - self.df / expected().count() as f64;
        let excess: f64 = expected().map(|m| mean_deviance(m) - 1.0).sum();
        let scale = 1.0 + excess * (1.0 - leverage.powi(3)) / self.df;
        let [mean, variance, third] = chi_squared_cumulants(self.df);
        let is_smooth = self.df >= SMOOTH.0 && expected().all(|m| m >= SMOOTH.1);
        Ok(is_smooth.then(|| [scale * mean, scale.powi(2) * variance, scale.powi(3) * third]))
    }

    /// In an order that does not depend on that of the rows.
    fn groups(&self, rows: Option<&IncompleteRows>) -> Result<Vec<Group>> {
        let Fitter { counts, runtime, .. } = self.fitter;
        let Some(IncompleteRows { patterns, .. }) = rows else {
            let cases = counts.margins(&[vec![0]], runtime)?[0].total();
            return Ok(vec![((0..counts.levels().len()).collect(), cases)]);
        };
        let group = |pattern: usize| (patterns.observed(pattern), patterns.weights[pattern]);
        let mut groups: Vec<Group> = patterns.observing().map(group).collect();
        groups.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(groups)
    }

    /// The largest observed margins that only the larger model fits, with their cases.
    fn tested(&self, groups: &[Group]) -> Vec<Group> {
        let small = self.small.class();
        let (size, index) = (small.size, GeneratorIndex::new(&small));
        let all = || vec![(0..size).collect()];
        let mut added: Vec<VarSet> = self.large.map_or_else(all, |large| large.class().generators);
        // A lattice also makes independent some variables that share a child.
        if self.small.is_graph() || added.iter().any(|set| !index.holds(set)) {
            added.retain(|set| !index.holds(set));
        }
        let observed = |set: &VarSet| match groups.iter().any(|g| sets::is_subset(set, &g.0)) {
            true => vec![set.clone()],
            false => groups.iter().map(|group| sets::intersection(set, &group.0)).collect(),
        };
        let parts = GeneratingClass::new(size, added.iter().flat_map(observed).collect());
        let with_cases = |set: VarSet| {
            let observing = groups.iter().filter(|group| sets::is_subset(&set, &group.0));
            let cases = observing.map(|group| group.1).sum();
            (set, cases)
        };
        parts.generators.into_iter().map(with_cases).collect()
    }

    /// Terms that are fitted beside a tested margin inflate G² as the predictors of a regression
    /// do, even where that margin is well filled (Neyman and Scott 1948).
    fn nuisance_excess(&self, tested: &[Group]) -> Result<f64> {
        let Some(large) = self.large.map(Structure::class) else { return Ok(0.0) };
        let (tree, marginals) = (&self.fitted.tree, self.fitted.marginals()?);
        let mut most: f64 = 0.0;
        let involved = || tested.iter().flat_map(|(set, n)| set.iter().map(move |&v| (v, set, n)));
        for (v, set, cases) in involved().filter(|_| large.junction_tree().is_none()) {
            let beside = large.generators.iter().filter(|g| *g != set && sets::contains(g, v));
            let terms: f64 = beside.map(|own| cells_of(own, &tree.levels)).sum();
            let commonest = tree.margin(&marginals, &[v])?.cells.into_iter().fold(0.0, f64::max);
            most = most.max(terms / (tree.levels[v] as f64 * 2.0 * cases * (1.0 - commonest)));
        }
        Ok(self.df * most)
    }
}

pub(super) fn cells_of(set: &[usize], levels: &[usize]) -> f64 {
    set.iter().map(|&v| levels[v] as f64).product()
}

/// The sum of a function of the expected counts, over the cells of each of `margins`.
pub(super) fn sum_over_cells(
    fitted: &Network,
    margins: &[Group],
    of: fn(f64) -> f64,
    runtime: &Runtime,
) -> Result<f64> {
    let sum = |(set, cases): &Group| {
        let Table { cells, .. } = probability(fitted, set, &[], runtime)?;
        Ok(cells.iter().map(|p| of(cases * p)).sum::<f64>())
    };
    margins.iter().map(sum).sum()
}

/// The mean of 2 N log(N / m), for a Poisson count N with mean m.
pub fn mean_deviance(m: f64) -> f64 {
    if m <= 0.0 || m > 12.0 {
        return f64::from(m > 0.0) + cell_excess(m);
    }
    let (mut probability, mut sum, mut k) = (m * (-m).exp(), 0.0, 1.0);
    while k < m || probability > 1e-7 * m {
        k += 1.0;
        probability *= m / k;
        sum += probability * k * k.ln();
    }
    2.0 * (sum - m * m.ln())
}
