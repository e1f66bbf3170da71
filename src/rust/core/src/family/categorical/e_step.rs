//! The E-step for incomplete tables.
//!
//! Given what a row observes, what it lacks falls into independent components: connected parts of
//! the junction tree. Equal components of different rows are merged, and a clique that a row
//! observes is counted once for all steps, so a step's cost hardly grows with the number of rows.

use super::bordered::Bordered;
use super::incomplete_rows::IncompleteRows;
use super::log_likelihood;
use crate::data::{Cases, Factor, Patterns, Table};
use crate::limits::INCOMPLETE_CLIQUES;
use crate::network::{Beliefs, CliqueTree, Propagation, Site};
use crate::{memory, Result, Runtime, VarSet};
use rustc_hash::FxHashMap;

const MOST_TASKS: usize = 8;

pub struct Component {
    pub sites: Vec<Site>,
    pub weight: f64,
}

pub struct EStep<'a> {
    pub tree: &'a CliqueTree,
    pub propagation: Propagation,
    /// The margin of each clique, among the rows that observe it.
    pub observed: Vec<Table>,
    pub components: Vec<Component>,
    /// The number of cases, and the least weight of a component.
    pub total: f64,
    pub least_weight: f64,
    /// The cells that one E-step visits in the components.
    pub work: f64,
    /// The quicker way for one clique, where many rows lack parts of it.
    bordered: Option<Bordered>,
}

impl<'a> EStep<'a> {
    pub fn new(tree: &'a CliqueTree, rows: &IncompleteRows, runtime: &Runtime) -> Result<Self> {
        let (cases, patterns) = (rows.cases, &rows.patterns);
        let propagation = Propagation::new(tree)?;
        let total = patterns.cases();
        // A variable with one level is as good as observed.
        let axes = |place| propagation.axes(place).iter().map(|axis| axis.variable).collect();
        let sets: Vec<VarSet> = (0..tree.shapes.len()).map(axes).collect();
        let margins = rows.counts.margins(&sets, runtime)?;
        let observed = tree.shapes.iter().zip(margins).map(|(shape, margin)| Table {
            shape: shape.clone(),
            cells: if shape.cells() == 1 { vec![total] } else { margin.cells },
        });
        let observed = observed.collect();
        let components = find_components(&propagation, cases, patterns, runtime)?;
        let sites = components.iter().flat_map(|component| &component.sites);
        let work: f64 = sites.map(|&site| propagation.width(site) as f64).sum();
        let is_quicker =
            tree.shapes.len() == 1 && Bordered::work(&tree.levels) < (10.0 * work).min(2e8);
        let bordered = is_quicker.then(|| Bordered::new(cases, runtime)).transpose()?;
        let least_weight =
            components.iter().map(|component| component.weight).fold(total, f64::min);
        Ok(Self { tree, propagation, observed, components, total, least_weight, work, bordered })
    }

    /// The expected margin of each clique, and the observed-data log-likelihood.
    pub fn expect(&self, conditionals: &[Table], runtime: &Runtime) -> Result<(Vec<Table>, f64)> {
        if let Some(bordered) = &self.bordered {
            return bordered.expect(&conditionals[0]).map(|(counts, sum)| (vec![counts], sum));
        }
        // Each task has its own copy of the tables, so large tables get few tasks.
        let tasks = (self.work as usize / (4 * self.tree.cells()).max(5000)).clamp(1, MOST_TASKS);
        let shares = self.components.chunks(self.components.len().div_ceil(tasks).max(1));
        let parts = runtime.map(shares, 20.0 * self.work, |components| {
            let (mut counts, mut sum) = (self.tree.filled(0.0)?, 0.0);
            let mut beliefs = Beliefs::new(&self.propagation);
            for (i, Component { sites, weight }) in components.iter().enumerate() {
                if i % 16 == 0 {
                    runtime.check()?;
                }
                sum += weight * beliefs.collect(sites, conditionals).ln();
                beliefs.distribute(sites);
                beliefs.add_to(sites, *weight, &mut counts);
            }
            Ok((counts, sum))
        })?;
        let mut sum = log_likelihood(conditionals, &self.observed);
        let mut counts = self.observed.clone();
        for (part, part_sum) in parts {
            counts.iter_mut().zip(&part).for_each(|(all, part)| all.merge(part, |a, b| a + b));
            sum += part_sum;
        }
        Ok((counts, sum))
    }
}

/// The distinct components, in order of first appearance.
fn find_components(
    propagation: &Propagation,
    cases: &Cases<Factor>,
    patterns: &Patterns,
    runtime: &Runtime,
) -> Result<Vec<Component>> {
    let mut found: FxHashMap<Vec<Site>, (usize, f64)> = FxHashMap::default();
    let is_partial =
        |pattern: usize| (1..patterns.size).contains(&patterns.observed_count(pattern));
    let groups = patterns.group_rows(0..cases.rows, is_partial);
    let (mut sites, mut stored) = (Vec::new(), 0);
    for pattern in (0..patterns.count()).filter(|&pattern| is_partial(pattern)) {
        runtime.check()?;
        for places in component_places(propagation, patterns, pattern) {
            for &row in groups.of(pattern) {
                let level = |v: usize| cases.columns[v].level(row as usize);
                sites.clear();
                sites.extend(places.iter().map(|&place| propagation.site(place, level)));
                let weight = cases.weight(row as usize);
                if let Some((_, sum)) = found.get_mut(&sites) {
                    *sum += weight;
                } else {
                    // Each component also has its vector, and its place in the map.
                    let words = |components: usize, sites: usize| 8 * components + 2 * sites;
                    let before = words(found.len(), stored);
                    stored += sites.len();
                    memory::afford_growth::<u64>(before, words(found.len() + 1, stored))?;
                    INCOMPLETE_CLIQUES.check(stored as f64, &[])?;
                    found.insert(sites.clone(), (found.len(), weight));
                }
            }
        }
    }
    let mut components: Vec<_> = found.into_iter().collect();
    components.sort_unstable_by_key(|&(_, (number, _))| number);
    Ok(components.into_iter().map(|(sites, (_, weight))| Component { sites, weight }).collect())
}

/// The places of each component of a pattern.
fn component_places(
    propagation: &Propagation,
    patterns: &Patterns,
    pattern: usize,
) -> Vec<Vec<usize>> {
    let lacking: VarSet = patterns.bit_set(pattern).zeroes().collect();
    let places = propagation.places_of(&lacking);
    let (mut components, mut component_of): (Vec<Vec<usize>>, Vec<usize>) =
        (Vec::new(), Vec::new());
    for &place in &places {
        let site = propagation.site(place, |v| patterns.observes(pattern, v).then_some(0));
        let above = propagation.link(site).map(|above| places.partition_point(|&p| p < above));
        let component = above.map_or(components.len(), |above| component_of[above]);
        components.resize_with(components.len().max(component + 1), Vec::new);
        components[component].push(place);
        component_of.push(component);
    }
    components
}
