//! The exact test of conditional independence, by drawing tables with the observed margins.

use super::random_table::RandomTable;
use super::statistics::Discrepancy;
use super::strata::Stratum;
use crate::infer::calibration::{draw_all, is_negligible, Effort, NullDistribution, Reference};
use crate::limits::{REPLICATES, SIMULATED_CASES};
use crate::random::{Seed, Stream};
use crate::runtime::chunks;
use crate::{memory, Cause, Result, Runtime};

/// The draws that are held at once.
const ROUND: usize = 100_000;

/// The strata that have anything to test.
struct Shuffled<'a>(Vec<&'a Stratum>);

impl<'a> Shuffled<'a> {
    fn new(strata: &'a [Stratum]) -> Self {
        Self(strata.iter().filter(|stratum| stratum.df() > 0.0).collect())
    }

    fn sum(&self, of: impl Fn(&Stratum) -> f64) -> f64 {
        self.0.iter().map(|stratum| of(stratum)).sum()
    }

    fn is_fractional(&self) -> bool {
        self.0.iter().flat_map(|stratum| &stratum.cells).any(|cell| cell.2.fract() != 0.0)
    }

    fn require_size(&self) -> Result<()> {
        self.0.iter().try_for_each(|stratum| {
            SIMULATED_CASES.check(stratum.total, &[])?;
            memory::afford::<u32>(stratum.total.min(8.0 * stratum.df()) as usize)
        })
    }
}

impl NullDistribution for Shuffled<'_> {
    type Statistic = Discrepancy;

    fn work(&self) -> f64 {
        let drawing = self.sum(|own| RandomTable::work(own.total, own.df()) + own.total.sqrt());
        100.0 + drawing + self.sum(|own| 15.0 * own.cells.len() as f64)
    }

    fn draw(&self, stream: &mut Stream, _: &Runtime) -> Result<Discrepancy> {
        let (mut table, mut sums) = (RandomTable::default(), Discrepancy::default());
        for stratum in &self.0 {
            let margins = (&stratum.row_totals[..], &stratum.column_totals[..]);
            table.draw(margins, stream, |i, j, count| sums.add(count, stratum.expected(i, j)));
        }
        Ok(sums)
    }
}

/// The distribution of G² and X², summed over the strata.
pub fn reference(
    strata: &[Stratum],
    effort: Effort,
    runtime: &Runtime,
) -> Result<Reference<Discrepancy>> {
    let null = Shuffled::new(strata);
    if effort.is_automatic() && is_negligible(null.sum(Stratum::excess), null.sum(Stratum::df)) {
        return Ok(Reference::ChiSquared);
    }
    if null.is_fractional() {
        return Ok(Reference::Fractional);
    }
    if null.require_size().is_err() {
        return Ok(Reference::TooSlow);
    }
    effort.simulate(&null, null.sum(|stratum| stratum.discrepancy().deviance), runtime)
}

/// The p-values of G² and X². The observed table counts as one more replicate and ties count as
/// extreme, so the test keeps its level and a p-value is never 0.
pub fn p_values(
    strata: &[Stratum],
    replicates: usize,
    seed: Seed,
    runtime: &Runtime,
) -> Result<[f64; 2]> {
    let null = Shuffled::new(strata);
    if null.is_fractional() {
        return Err(Cause::FractionalCounts.of([]));
    }
    REPLICATES.check(replicates as f64, &[])?;
    null.require_size()?;
    let parts: [fn(&Discrepancy) -> f64; 2] = [|sums| sums.deviance, |sums| sums.pearson];
    // Tied tables sum the same terms in another order.
    let thresholds = parts.map(|of| {
        (1.0 - 1e-10) * null.sum(|own| of(&own.discrepancy())) - 1e-14 * null.sum(|own| own.total)
    });
    let mut extreme = [1, 1];
    for round in chunks(0..replicates, ROUND) {
        for sums in draw_all(&null, round, seed, runtime)? {
            (0..2).for_each(|i| extreme[i] += usize::from(parts[i](&sums) >= thresholds[i]));
        }
    }
    Ok(extreme.map(|count| count as f64 / (replicates + 1) as f64))
}
