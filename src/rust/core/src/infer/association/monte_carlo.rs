//! The exact test of conditional independence, by drawing tables with the observed margins.

use super::hypergeometric::Hypergeometric;
use super::statistics::Discrepancy;
use super::strata::Stratum;
use crate::limits::{REPLICATES, SIMULATED_CASES};
use crate::random::{Seed, Stream};
use crate::runtime::chunks;
use crate::{memory, Cause, Error, Result, Runtime};
use rand::seq::SliceRandom;

/// Replicates that share a stream of random numbers.
const BATCH: usize = 250;
/// A hypergeometric draw costs about as much as shuffling this many cases.
const CASES_PER_DRAW: f64 = 2.0;

/// The p-values of G² and X². The observed table counts as one more replicate and ties count as
/// extreme, so the test keeps its level and a p-value is never 0.
pub fn p_values(
    strata: &[Stratum],
    replicates: usize,
    seed: Seed,
    runtime: &Runtime,
) -> Result<[f64; 2]> {
    if strata.iter().flat_map(|stratum| &stratum.cells).any(|cell| cell.2.fract() != 0.0) {
        return Err(Cause::FractionalCounts.of([]));
    }
    REPLICATES.check(replicates as f64, &[])?;
    let strata: Vec<&Stratum> = strata.iter().filter(|stratum| stratum.df() > 0.0).collect();
    let mut observed = Discrepancy::default();
    for stratum in &strata {
        SIMULATED_CASES.check(stratum.total, &[])?;
        memory::afford::<usize>(if is_sparse(stratum) { stratum.total as usize } else { 0 })?;
        stratum.cells.iter().for_each(|&(i, j, count)| observed.add(count, stratum.expected(i, j)));
    }
    let cases: f64 = strata.iter().map(|stratum| stratum.total).sum();
    // Tied tables sum the same terms in another order.
    let threshold = |statistic: f64| statistic - 1e-10 * statistic.abs() - 1e-14 * cases;
    let sampler = Hypergeometric::default();
    let batch = |(task, draws): (usize, std::ops::Range<usize>)| {
        let mut random = seed.stream(task);
        let mut sums = vec![Discrepancy::default(); draws.len()];
        for stratum in &strata {
            match is_sparse(stratum) {
                true => by_shuffling(stratum, &mut sums, &mut random, runtime)?,
                false => by_cells(stratum, &sampler, &mut sums, &mut random, runtime)?,
            }
        }
        let extreme = |of: fn(&Discrepancy) -> f64| {
            sums.iter().filter(|sum| of(sum) >= threshold(of(&observed))).count()
        };
        Ok::<_, Error>([extreme(|sum| sum.deviance), extreme(|sum| sum.pearson)])
    };
    let work = 50.0 * replicates as f64 * strata.iter().map(|s| s.cells.len() as f64).sum::<f64>();
    let counts = runtime.map(chunks(0..replicates, BATCH).enumerate(), work, batch)?;
    let share = |i: usize| 1 + counts.iter().map(|count| count[i]).sum::<usize>();
    Ok([0, 1].map(|i| share(i) as f64 / (replicates + 1) as f64))
}

fn is_sparse(stratum: &Stratum) -> bool {
    stratum.total < CASES_PER_DRAW * stratum.df()
}

/// Adds a random table's statistics to each of `sums`, drawing each cell given the earlier ones.
fn by_cells(
    stratum: &Stratum,
    sampler: &Hypergeometric,
    sums: &mut [Discrepancy],
    random: &mut Stream,
    runtime: &Runtime,
) -> Result<()> {
    let mut unplaced = stratum.column_totals.clone();
    for (number, sum) in sums.iter_mut().enumerate() {
        if number == 0 || stratum.total > 1e3 {
            runtime.check()?;
        }
        unplaced.copy_from_slice(&stratum.column_totals);
        let mut in_later_rows = stratum.total;
        for (row, &row_total) in stratum.row_totals.iter().enumerate() {
            let (mut pool, mut wanted) = (in_later_rows, row_total);
            for (column, left) in unplaced.iter_mut().enumerate() {
                let count = sampler.draw(pool, *left, wanted, random);
                sum.add(count, stratum.expected(row, column));
                pool -= *left;
                wanted -= count;
                *left -= count;
            }
            in_later_rows -= row_total;
        }
    }
    Ok(())
}

/// The same by dealing the cases to the rows, at a cost that does not depend on the empty cells.
fn by_shuffling(
    stratum: &Stratum,
    sums: &mut [Discrepancy],
    random: &mut Stream,
    runtime: &Runtime,
) -> Result<()> {
    let repeat = |(column, &total): (usize, &f64)| std::iter::repeat_n(column, total as usize);
    let mut deck: Vec<usize> = stratum.column_totals.iter().enumerate().flat_map(repeat).collect();
    let mut counts = vec![0.0; stratum.column_totals.len()];
    for sum in sums {
        runtime.check()?;
        deck.shuffle(random);
        let mut rest = &deck[..];
        for (row, &total) in stratum.row_totals.iter().enumerate() {
            let hand;
            (hand, rest) = rest.split_at(total as usize);
            hand.iter().for_each(|&column| counts[column] += 1.0);
            for &column in hand {
                sum.add(std::mem::take(&mut counts[column]), stratum.expected(row, column));
            }
        }
    }
    Ok(())
}
