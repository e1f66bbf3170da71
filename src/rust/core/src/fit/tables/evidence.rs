//! The E-step for incomplete tables.
//!
//! Given what a row observes, what it lacks falls into independent *gaps*: connected parts of the
//! junction tree. Equal gaps of different rows are merged, and a clique that a row observes is
//! counted once for all steps, so a step's cost hardly grows with the number of rows.

use super::bordered::Bordered;
use crate::data::{Cases, Counts, Factor, Patterns, Table};
use crate::family::categorical::log_likelihood;
use crate::limits::GAP_CLIQUES;
use crate::network::{CliqueTree, Posterior, Propagation, Site};
use crate::sets::VarSet;
use crate::{memory, Result, Runtime};
use rustc_hash::FxHashMap;

const MOST_TASKS: usize = 8;

pub struct Gap {
    pub sites: Vec<Site>,
    pub weight: f64,
}

pub struct Evidence<'a> {
    pub tree: &'a CliqueTree,
    pub propagation: Propagation,
    /// The margin of each clique, among the rows that observe it.
    pub observed: Vec<Table>,
    pub gaps: Vec<Gap>,
    /// The number of cases, and the least weight of a gap.
    pub total: f64,
    pub least_weight: f64,
    /// The cells that one E-step visits in the gaps.
    pub work: f64,
    /// The quicker way for one clique, where many rows lack parts of it.
    bordered: Option<Bordered>,
}

impl<'a> Evidence<'a> {
    pub fn new(
        tree: &'a CliqueTree,
        cases: &Cases<Factor>,
        patterns: &Patterns,
        runtime: &Runtime,
    ) -> Result<Self> {
        let propagation = Propagation::new(tree)?;
        let total = patterns.cases();
        // A variable with one level is as good as observed.
        let axes = |place| propagation.axes(place).iter().map(|axis| axis.variable).collect();
        let sets: Vec<VarSet> = (0..tree.shapes.len()).map(axes).collect();
        let margins = Counts::Cases(cases.clone()).margins(&sets, runtime)?;
        let observed = tree.shapes.iter().zip(margins).map(|(shape, margin)| Table {
            shape: shape.clone(),
            cells: if shape.cells() == 1 { vec![total] } else { margin.cells },
        });
        let observed = observed.collect();
        let gaps = find_gaps(&propagation, cases, patterns, runtime)?;
        let sites = gaps.iter().flat_map(|gap| &gap.sites);
        let work: f64 = sites.map(|&site| propagation.width(site) as f64).sum();
        let is_quicker =
            tree.shapes.len() == 1 && Bordered::work(&tree.levels) < (10.0 * work).min(2e8);
        let bordered = is_quicker.then(|| Bordered::new(cases, runtime)).transpose()?;
        let least_weight = gaps.iter().map(|gap| gap.weight).fold(total, f64::min);
        Ok(Self { tree, propagation, observed, gaps, total, least_weight, work, bordered })
    }

    /// The expected margin of each clique, and the observed-data log-likelihood.
    pub fn expect(&self, conditionals: &[Table], runtime: &Runtime) -> Result<(Vec<Table>, f64)> {
        if let Some(bordered) = &self.bordered {
            return bordered.expect(&conditionals[0]).map(|(counts, sum)| (vec![counts], sum));
        }
        // Each task has its own copy of the tables, so large tables get few tasks.
        let tasks = (self.work as usize / (4 * self.tree.cells()).max(5000)).clamp(1, MOST_TASKS);
        let shares = self.gaps.chunks(self.gaps.len().div_ceil(tasks).max(1));
        let parts = runtime.map(shares, 20.0 * self.work, |gaps| {
            let (mut counts, mut sum) = (self.tree.filled(0.0)?, 0.0);
            let mut posterior = Posterior::new(&self.propagation);
            for (i, Gap { sites, weight }) in gaps.iter().enumerate() {
                if i % 16 == 0 {
                    runtime.check()?;
                }
                sum += weight * posterior.collect(sites, conditionals).ln();
                posterior.distribute(sites);
                posterior.add_to(sites, *weight, &mut counts);
            }
            Ok((counts, sum))
        })?;
        let known = self.observed.iter().zip(conditionals);
        let mut sum: f64 = known.map(|(n, p)| log_likelihood(&n.cells, &p.cells)).sum();
        let mut counts = self.observed.clone();
        for (part, part_sum) in parts {
            counts.iter_mut().zip(&part).for_each(|(all, part)| all.merge(part, |a, b| a + b));
            sum += part_sum;
        }
        Ok((counts, sum))
    }
}

/// The distinct gaps, in order of first appearance.
fn find_gaps(
    propagation: &Propagation,
    cases: &Cases<Factor>,
    patterns: &Patterns,
    runtime: &Runtime,
) -> Result<Vec<Gap>> {
    let mut found: FxHashMap<Vec<Site>, (usize, f64)> = FxHashMap::default();
    let is_partial =
        |pattern: usize| (1..patterns.size).contains(&patterns.observed_count(pattern));
    let groups = patterns.group_rows(0..cases.rows, is_partial);
    let (mut sites, mut stored) = (Vec::new(), 0);
    for pattern in (0..patterns.count()).filter(|&pattern| is_partial(pattern)) {
        runtime.check()?;
        for places in gap_places(propagation, patterns, pattern) {
            for &row in groups.of(pattern) {
                let level = |v: usize| cases.columns[v].level(row as usize);
                sites.clear();
                sites.extend(places.iter().map(|&place| propagation.site(place, level)));
                let weight = cases.weight(row as usize);
                if let Some((_, sum)) = found.get_mut(&sites) {
                    *sum += weight;
                } else {
                    // Each gap also has its vector, and its place in the map.
                    let words = |gaps: usize, sites: usize| 8 * gaps + 2 * sites;
                    let before = words(found.len(), stored);
                    stored += sites.len();
                    memory::afford_growth::<u64>(before, words(found.len() + 1, stored))?;
                    GAP_CLIQUES.check(stored as f64, &[])?;
                    found.insert(sites.clone(), (found.len(), weight));
                }
            }
        }
    }
    let mut gaps: Vec<_> = found.into_iter().collect();
    gaps.sort_unstable_by_key(|&(_, (number, _))| number);
    Ok(gaps.into_iter().map(|(sites, (_, weight))| Gap { sites, weight }).collect())
}

/// The places of each gap of a pattern.
fn gap_places(propagation: &Propagation, patterns: &Patterns, pattern: usize) -> Vec<Vec<usize>> {
    let lacking: VarSet = patterns.bit_set(pattern).zeroes().collect();
    let places = propagation.places_of(&lacking);
    let (mut gaps, mut gap_of): (Vec<Vec<usize>>, Vec<usize>) = (Vec::new(), Vec::new());
    for &place in &places {
        let site = propagation.site(place, |v| patterns.observes(pattern, v).then_some(0));
        let above = propagation.link(site).map(|above| places.partition_point(|&p| p < above));
        let gap = above.map_or(gaps.len(), |above| gap_of[above]);
        gaps.resize_with(gaps.len().max(gap + 1), Vec::new);
        gaps[gap].push(place);
        gap_of.push(gap);
    }
    gaps
}
