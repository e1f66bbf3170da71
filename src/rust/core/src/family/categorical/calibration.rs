//! The null distribution of G² between two models of a table.
//!
//! Given its margins, a decomposable model's complete data are drawn exactly. Any other model takes
//! a parametric bootstrap. In that, each row keeps its pattern of missing values, and the values of
//! those complete variables on which the pattern seems to depend.

use super::fit::fit_margins;
use super::full_table::{saturated_log_likelihood, saturated_work};
use super::incomplete_rows::IncompleteRows;
use super::synthetic::{Sharing, Synthesizer, Synthetic};
use super::{Effort, Fitter};
use crate::data::{counts::locate, Counts, Shape, Table};
use crate::infer::calibration::{
    self, cell_excess, chi_squared_cumulants, is_negligible, NullDistribution, Reference,
};
use crate::network::{query::probability, Network};
use crate::random::Stream;
use crate::structure::class::GeneratorIndex;
use crate::structure::{GeneratingClass, JunctionTree, Structure};
use crate::{block, sets, Error, Result, Runtime, VarSet};
use std::collections::BTreeMap;

/// The fitted margins of a test are not built past this many cells.
const MOST_CELLS: f64 = 2e7;
/// A correction of up to this many times the negligible one needs no simulation, if the table has
/// this many degrees of freedom, and this expected count in each cell.
const MODEST: f64 = 4.0;
const SMOOTH: (f64, f64) = (5.0, 1.5);
/// Far below the spread of G².
const EFFORT: Effort = Effort::Once(1e-4);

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
type Group = (VarSet, f64);

impl Comparison<'_> {
    pub fn reference(&self, effort: calibration::Effort) -> Result<Reference> {
        let (Fitter { counts, allowed, runtime, .. }, tree) = (self.fitter, &self.fitted.tree);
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
        let one_group = || {
            Synthetic::new(
                tree.levels.len(),
                &Shape::alone(&[]),
                [(0, 0, cases.round().max(1.0))].into_iter(),
            )
        };
        let exact = self.small.class().junction_tree();
        if let Some(exact) =
            exact.filter(|_| rows.is_none() && allowed.is_empty() && self.small.is_graph())
        {
            let margins = counts.margins(&block::scopes(&exact.blocks), runtime)?;
            if margins.iter().flat_map(|table| &table.cells).all(|count| count.fract() == 0.0) {
                let small =
                    Small::Fixed(fit_margins(&exact.blocks, &margins, runtime)?.log_likelihood);
                let synthesizer =
                    Synthesizer::new(one_group(), &exact.blocks, &margins, Sharing::Shuffled);
                return effort.simulate(
                    &Simulation { test: self, synthesizer, groups, small },
                    self.statistic,
                    runtime,
                );
            }
        }
        if cells > MOST_CELLS {
            return Ok(Reference::TooSlow);
        }
        let synthesizer = match &rows {
            Some(rows) => self.keeping_patterns(rows, &groups)?,
            None => Synthesizer::new(
                one_group(),
                &tree.blocks,
                &self.fitted.conditionals,
                Sharing::Multinomial,
            ),
        };
        let centre = sum_over_cells(self.fitted, &tested, mean_deviance, runtime)?;
        let null =
            Simulation { test: self, synthesizer, groups, small: Small::Refitted(tested, centre) };
        effort.simulate(&null, self.statistic, runtime)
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

    /// Draws that keep each row's pattern, and its levels of some complete variables. Those must
    /// lie in a margin that the model fits, and are the ones that predict the patterns best, by
    /// AIC.
    fn keeping_patterns(&self, rows: &IncompleteRows, groups: &[Group]) -> Result<Synthesizer> {
        let (IncompleteRows { cases, patterns, .. }, tree) = (rows, &self.fitted.tree);
        let group_of =
            |p: usize| groups.binary_search_by(|own| own.0.cmp(&patterns.observed(p))).ok();
        let group_of: Vec<Option<usize>> = (0..patterns.count()).map(group_of).collect();
        let tabulate = |set: VarSet| {
            let (shape, mut places) = (Shape::new(&set, &tree.levels)?, Vec::new());
            locate(&cases.columns, 0..cases.rows, &shape, &mut places);
            let (mut counts, mut totals) = (BTreeMap::new(), vec![0.0; shape.cells()]);
            for (row, place) in places.into_iter().enumerate() {
                if let Some(group) = group_of[patterns.of_row[row] as usize] {
                    *counts.entry((group, place)).or_insert(0.0) += cases.weight(row);
                    totals[place as usize] += cases.weight(row);
                }
            }
            let gain = |(&(_, place), &n): (&(usize, u32), &f64)| {
                n * (n / totals[place as usize]).ln() - 1.0
            };
            Ok((counts.iter().map(gain).sum::<f64>(), shape, counts))
        };
        let fitted: Vec<VarSet> = match self.small {
            Structure::Graph(class) => class.generators.clone(),
            Structure::Lattice(own) => vec![own.blocks[0].variables.clone()],
        };
        let lacking = patterns.incomplete_variables();
        let complete = fitted.iter().map(|set| sets::difference(set, &lacking)).collect();
        let candidates = GeneratingClass::new(tree.levels.len(), complete).generators;
        let mut best = tabulate(Vec::new())?;
        for (number, set) in candidates.into_iter().enumerate() {
            let next = tabulate(set)?;
            best = if number == 0 || next.0 > best.0 { next } else { best };
        }
        let (_, given, counts) = best;
        let start =
            counts.into_iter().map(|((group, place), n)| (group, place, n.round().max(1.0)));
        let cliques = [vec![given.variables.clone()], tree.cliques()].concat();
        let rooted =
            JunctionTree::new(tree.levels.len(), &cliques).expect("a subset adds no cycle");
        let blocks = &rooted.blocks[1..];
        let tables =
            tree.margins(&self.fitted.marginals()?, &block::scopes(blocks), self.fitter.runtime)?;
        let start = Synthetic::new(tree.levels.len(), &given, start);
        Ok(Synthesizer::new(start, blocks, &tables, Sharing::Multinomial))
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

fn cells_of(set: &[usize], levels: &[usize]) -> f64 {
    set.iter().map(|&v| levels[v] as f64).product()
}

/// The sum of a function of the expected counts, over the cells of each of `margins`.
fn sum_over_cells(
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

enum Small {
    /// Its log-likelihood, which is the same in every data set with its margins.
    Fixed(f64),
    /// In a sparse table the mean of G² moves with the estimate, and a plain bootstrap inherits
    /// that spread. So each draw is taken about the mean that its own fit gives the tested margins,
    /// which is here with that of the observed fit (McCullagh 1986).
    Refitted(Vec<Group>, f64),
}

struct Simulation<'a> {
    test: &'a Comparison<'a>,
    synthesizer: Synthesizer,
    groups: Vec<Group>,
    small: Small,
}

impl NullDistribution for Simulation<'_> {
    type Statistic = f64;

    fn work(&self) -> f64 {
        let Comparison { fitted: Network { tree, .. }, small, large, iterations, .. } = *self.test;
        let distinct = |(set, cases): &Group| cases.min(cells_of(set, &tree.levels));
        let full = cells_of(&sets::collect(0..tree.levels.len()), &tree.levels);
        let rows: f64 = self.groups.iter().map(|group| group.1.min(full)).sum();
        let values = rows * tree.levels.len() as f64;
        let lacking = self.groups.iter().filter(|group| group.0.len() < tree.levels.len());
        let incomplete: f64 = lacking.map(distinct).sum();
        let fit = |model: &Structure| {
            let generators = model.class().generators;
            let own: f64 = generators.iter().map(|set| cells_of(set, &tree.levels)).sum();
            let step = 15.0 * own.max(tree.cells() as f64) + 500.0 * generators.len() as f64;
            5.0 * values + (3.0 + iterations) * (step + 300.0 * incomplete)
        };
        let drawing = 500.0 * tree.blocks.len() as f64 + 25.0 * values;
        let small = match &self.small {
            Small::Fixed(_) => 0.0,
            Small::Refitted(tested, _) => {
                let cells = tested.iter().map(|(set, _)| cells_of(set, &tree.levels));
                2e4 + fit(small) + 60.0 * cells.sum::<f64>()
            }
        };
        drawing + small + large.map_or_else(|| saturated_work(&self.groups, &tree.levels), fit)
    }

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<f64> {
        let Comparison { fitter: Fitter { allowed, .. }, fitted, small, large, .. } = *self.test;
        let levels = &fitted.tree.levels;
        let mut data = self.synthesizer.draw(levels, stream);
        let is_complete = self.groups.iter().all(|group| group.0.len() == levels.len());
        for (v, column) in data.columns.iter_mut().enumerate().filter(|_| !is_complete) {
            let lacks: Vec<bool> = self.groups.iter().map(|g| !sets::contains(&g.0, v)).collect();
            let codes = column.iter_mut().zip(&data.groups);
            codes.filter(|(_, &group)| lacks[group]).for_each(|(code, _)| *code = 0);
        }
        let counts = &Counts::Cases(data.cases(levels)?);
        let fitter = Fitter { counts, allowed, effort: EFFORT, runtime };
        let larger = match large {
            Some(large) => fitter.fit(large)?.fit.log_likelihood,
            None if is_complete => {
                super::saturated_log_likelihood(&data.weights, data.weights.iter().sum())
            }
            None => saturated_log_likelihood(counts, allowed, EFFORT, runtime)?
                .ok_or(Error::Malformed("the saturated model is too large to simulate"))?,
        };
        match &self.small {
            Small::Fixed(smaller) => Ok(2.0 * (larger - smaller)),
            Small::Refitted(tested, centre) => {
                let fit = fitter.fit(small)?.fit;
                let own = Network::new(&fit.blocks, fit.estimates, levels, runtime)?;
                let shift = centre - sum_over_cells(&own, tested, mean_deviance, runtime)?;
                Ok(2.0 * (larger - fit.log_likelihood) + shift)
            }
        }
    }
}
