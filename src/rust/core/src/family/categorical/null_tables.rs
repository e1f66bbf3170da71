//! G² in data sets that are drawn under the smaller of two models of a table.
//!
//! Given its margins, a decomposable model's complete data are drawn exactly. Any other model takes
//! a parametric bootstrap. In that, each row keeps its pattern of missing values, and the values of
//! those complete variables on which the pattern seems to depend.

use super::calibration::{cells_of, mean_deviance, sum_over_cells, Comparison, Group};
use super::fit::fit_margins;
use super::full_table::{saturated_log_likelihood, saturated_work};
use super::incomplete_rows::IncompleteRows;
use super::synthetic::{Sharing, Synthesizer, Synthetic};
use super::{Effort, Fitter};
use crate::data::{counts::locate, Counts, Shape};
use crate::infer::calibration::{self, draw_all, NullDistribution, Reference};
use crate::network::Network;
use crate::random::{Seed, Stream};
use crate::structure::{GeneratingClass, JunctionTree, Structure};
use crate::{block, sets, Error, Result, Runtime, VarSet};
use std::collections::BTreeMap;

/// Far below the spread of G².
const EFFORT: Effort = Effort::Once(1e-4);
/// A complete table's test of fit is corrected for [`Drift`] if it has this many parameters for
/// each case, and enough draws for the correction to be more than noise.
const CROWDED: f64 = 0.2;
const MANY_DRAWS: usize = 120;

enum Small {
    /// Its log-likelihood, which is the same in every data set with its margins.
    Fixed(f64),
    /// In a sparse table the mean of G² moves with the estimate, and a plain bootstrap inherits
    /// that spread. So each draw is taken about the mean that its own fit gives the tested margins,
    /// which is here with that of the observed fit (McCullagh 1986).
    Refitted(Vec<Group>, f64),
}

pub struct Simulation<'a> {
    test: &'a Comparison<'a>,
    synthesizer: Synthesizer,
    groups: &'a [Group],
    small: Small,
}

impl<'a> Simulation<'a> {
    /// Draws with the observed margins, if the smaller model is decomposable and the rows complete.
    pub fn exact(test: &'a Comparison, groups: &'a [Group]) -> Result<Option<Self>> {
        let (Fitter { counts, allowed, runtime, .. }, size) =
            (test.fitter, test.fitted.tree.levels.len());
        let is_plain = test.small.is_graph()
            && allowed.is_empty()
            && groups.iter().all(|own| own.0.len() == size);
        let Some(JunctionTree { blocks, .. }) =
            test.small.class().junction_tree().filter(|_| is_plain)
        else {
            return Ok(None);
        };
        let margins = counts.margins(&block::scopes(&blocks), runtime)?;
        let small = Small::Fixed(fit_margins(&blocks, &margins, runtime)?.log_likelihood);
        let synthesizer =
            Synthesizer::new(undivided(&groups[0]), &blocks, &margins, Sharing::Shuffled);
        Ok(Some(Self { test, synthesizer, groups, small }))
    }

    /// Draws from the smaller fit. `tested` are the margins that only the larger model fits.
    pub fn bootstrap(
        test: &'a Comparison,
        rows: Option<&IncompleteRows>,
        groups: &'a [Group],
        tested: Vec<Group>,
    ) -> Result<Self> {
        let Network { tree, conditionals } = test.fitted;
        let synthesizer = match rows {
            Some(rows) => keeping_patterns(test, rows, groups)?,
            None => Synthesizer::new(
                undivided(&groups[0]),
                &tree.blocks,
                conditionals,
                Sharing::Multinomial,
            ),
        };
        let centre = sum_over_cells(test.fitted, &tested, mean_deviance, test.fitter.runtime)?;
        Ok(Self { test, synthesizer, groups, small: Small::Refitted(tested, centre) })
    }

    pub fn reference(&self, effort: calibration::Effort) -> Result<Reference> {
        let Comparison { fitter: Fitter { runtime, .. }, fitted, large, statistic, df, .. } =
            *self.test;
        let mut reference = effort.simulate(self, statistic, runtime)?;
        let (Reference::Simulated(draws), Small::Refitted(..), None, [(_, cases)]) =
            (&mut reference, &self.small, large, self.groups)
        else {
            return Ok(reference);
        };
        let parameters = fitted.tree.positive_cells(&fitted.marginals()?)? - df;
        if parameters > CROWDED * cases && draws.len() >= MANY_DRAWS {
            let seed = Seed(!(100.0 * statistic).round().to_bits());
            let drifts =
                draw_all(&Drift(self), 0..(draws.len() / 2).max(MANY_DRAWS), seed, runtime)?;
            let drift = drifts.iter().sum::<f64>() / drifts.len().max(1) as f64;
            draws.iter_mut().for_each(|draw| *draw -= drift);
        }
        Ok(reference)
    }

    /// G², and the smaller model's fit if that is made anew.
    fn draw_from(
        &self,
        synthesizer: &Synthesizer,
        stream: &mut Stream,
        runtime: &Runtime,
    ) -> Result<(f64, Option<Network>)> {
        let Comparison { fitter: Fitter { allowed, .. }, fitted, small, large, .. } = *self.test;
        let levels = &fitted.tree.levels;
        let mut data = synthesizer.draw(levels, stream);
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
            Small::Fixed(smaller) => Ok((2.0 * (larger - smaller), None)),
            Small::Refitted(tested, centre) => {
                let fit = fitter.fit(small)?.fit;
                let own = Network::new(&fit.blocks, fit.estimates, levels, runtime)?;
                let shift = centre - sum_over_cells(&own, tested, mean_deviance, runtime)?;
                Ok((2.0 * (larger - fit.log_likelihood) + shift, Some(own)))
            }
        }
    }
}

/// One row that holds all the cases of complete data.
fn undivided((all, cases): &Group) -> Synthetic {
    Synthetic::new(all.len(), &Shape::alone(&[]), [(0, 0, *cases)].into_iter())
}

/// Draws that keep each row's pattern, and its levels of some complete variables. Those must
/// lie in a margin that the model fits, and are the ones that predict the patterns best, by
/// AIC.
fn keeping_patterns(
    test: &Comparison,
    rows: &IncompleteRows,
    groups: &[Group],
) -> Result<Synthesizer> {
    let (IncompleteRows { cases, patterns, .. }, tree) = (rows, &test.fitted.tree);
    let group_of = |p: usize| groups.binary_search_by(|own| own.0.cmp(&patterns.observed(p))).ok();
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
        let gain =
            |(&(_, place), &n): (&(usize, u32), &f64)| n * (n / totals[place as usize]).ln() - 1.0;
        Ok((counts.iter().map(gain).sum::<f64>(), shape, counts))
    };
    let fitted: Vec<VarSet> = match test.small {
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
    let start = counts.into_iter().map(|((group, place), n)| (group, place, n));
    let cliques = [vec![given.variables.clone()], tree.cliques()].concat();
    let rooted = JunctionTree::new(tree.levels.len(), &cliques).expect("a subset adds no cycle");
    let blocks = &rooted.blocks[1..];
    let tables =
        tree.margins(&test.fitted.marginals()?, &block::scopes(blocks), test.fitter.runtime)?;
    let start = Synthetic::new(tree.levels.len(), &given, start);
    Ok(Synthesizer::new(start, blocks, &tables, Sharing::Multinomial))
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
        drawing + small + large.map_or_else(|| saturated_work(self.groups, &tree.levels), fit)
    }

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<f64> {
        Ok(self.draw_from(&self.synthesizer, stream, runtime)?.0)
    }
}

/// How much G² changes from a draw to a second one from that draw's fit. With many parameters for
/// the cases, it has changed as much from the data to the first (Davidson and MacKinnon 2007).
struct Drift<'a>(&'a Simulation<'a>);

impl NullDistribution for Drift<'_> {
    type Statistic = f64;

    fn work(&self) -> f64 {
        2.0 * self.0.work()
    }

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<f64> {
        let Simulation { synthesizer, groups, .. } = self.0;
        let (first, Some(Network { tree, conditionals })) =
            self.0.draw_from(synthesizer, stream, runtime)?
        else {
            return Ok(0.0);
        };
        let again = Synthesizer::new(
            undivided(&groups[0]),
            &tree.blocks,
            &conditionals,
            Sharing::Multinomial,
        );
        Ok(self.0.draw_from(&again, stream, runtime)?.0 - first)
    }
}
