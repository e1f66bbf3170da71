//! The distribution to which a test's statistic is referred: χ² where that is accurate, and
//! otherwise its cumulants or draws from it.

use crate::limits::REPLICATES;
use crate::random::{Seed, Stream};
use crate::runtime::chunks;
use crate::{Result, Runtime};

/// χ² stands if the statistic's mean exceeds its df by less than this many standard deviations,
/// which keeps a 5% test under about 5.8%.
const NEGLIGIBLE: f64 = 0.06;

/// The work, in about nanoseconds, of a first look, of a closer one, and at most.
const FIRST_WORK: f64 = 4e6;
const CLOSER_WORK: f64 = 6e7;
const MOST_WORK: f64 = 4e9;
/// More tests than this, made at once, share the work of this many.
const FULL_TESTS: f64 = 20.0;
const FEWEST_DRAWS: f64 = 30.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Reference<Statistic = f64> {
    ChiSquared,
    /// The mean, the variance and the third cumulant.
    Cumulants([f64; 3]),
    Simulated(Vec<Statistic>),
    TooSlow,
    /// A draw would need a table that is too large to build.
    TooLarge,
    /// No table can be drawn with margins that are not whole numbers.
    Fractional,
}

pub fn chi_squared_cumulants(df: f64) -> [f64; 3] {
    [df, 2.0 * df, 8.0 * df]
}

pub fn sample_cumulants(draws: &[f64]) -> [f64; 3] {
    let n = draws.len() as f64;
    let mean = draws.iter().sum::<f64>() / n;
    let sum = |power: i32| draws.iter().map(|x| (x - mean).powi(power)).sum::<f64>();
    [mean, sum(2) / (n - 1.0), sum(3) * n / ((n - 1.0) * (n - 2.0))]
}

/// Whether an `excess` of the statistic's mean over `df` leaves χ² accurate.
pub fn is_negligible(excess: f64, df: f64) -> bool {
    excess.abs() <= NEGLIGIBLE * (2.0 * df).sqrt()
}

/// About what a cell with this `expected` count adds to the excess of G² (Williams 1976). It grows
/// without bound as the count falls, so sparse cells never cancel fuller ones.
pub fn cell_excess(expected: f64) -> f64 {
    if expected > 0.0 {
        (1.0 + expected.recip()) / (6.0 * expected)
    } else {
        0.0
    }
}

/// A test's statistic when its hypothesis holds.
pub trait NullDistribution: Sync {
    type Statistic: Copy + Send + Into<f64>;

    /// The work of one draw, in about nanoseconds. It is a count and never a timing, so that a
    /// p-value does not depend on the machine.
    fn work(&self) -> f64;

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<Self::Statistic>;
}

/// How much to simulate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// Exactly this many draws, however long they take and even where χ² is accurate.
    pub replicates: Option<usize>,
    /// The number of tests that are made at once.
    pub tests: usize,
}

impl Effort {
    pub fn is_automatic(&self) -> bool {
        self.replicates.is_none()
    }

    /// A few draws, and more if those leave the verdict on `observed` in doubt.
    pub fn simulate<N: NullDistribution>(
        &self,
        null: &N,
        observed: f64,
        runtime: &Runtime,
    ) -> Result<Reference<N::Statistic>> {
        // The statistic seeds its own draws. So a p-value is repeatable and leaves the caller's
        // generator alone, yet its error differs from one data set to the next.
        let seed = Seed((100.0 * observed).round().to_bits());
        if let Some(replicates) = self.replicates {
            REPLICATES.check(replicates as f64, &[])?;
            return draw_all(null, 0..replicates, seed, runtime).map(Reference::Simulated);
        }
        let (work, share) = (null.work(), (FULL_TESTS / self.tests as f64).min(1.0));
        if FEWEST_DRAWS * work > MOST_WORK {
            return Ok(Reference::TooSlow);
        }
        let first = (share * FIRST_WORK / work).clamp(FEWEST_DRAWS, 1999.0) as usize;
        let mut draws = draw_all(null, 0..first, seed, runtime)?;
        let values: Vec<f64> = draws.iter().map(|&draw| draw.into()).collect();
        let [mean, variance, _] = sample_cumulants(&values);
        let distance = (observed - mean) / variance.sqrt();
        let near = if first < 500 { 0.4 } else { 1.0 };
        if !(distance < near || distance > 6.0 && variance > 1e-9) {
            let all = (share * CLOSER_WORK / work).clamp(199.0, 3999.0).min(MOST_WORK / work);
            draws.extend(draw_all(null, first..first.max(all as usize), seed, runtime)?);
        }
        Ok(Reference::Simulated(draws))
    }
}

/// The draws with these `numbers`. Simulated data that have no estimate are left out, as the
/// observed data had one.
pub fn draw_all<N: NullDistribution>(
    null: &N,
    numbers: std::ops::Range<usize>,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<N::Statistic>> {
    let (work, last) = (null.work(), numbers.end);
    let total = work * numbers.len() as f64;
    let batches = chunks(numbers, (2e5 / work).min(250.0) as usize);
    let batches = runtime.map(batches, total, |batch| {
        runtime.progress(|| format!("Simulated data set {} of {last}", batch.start + 1))?;
        let mut stream = seed.stream(batch.start);
        let draws = batch.map(|_| null.draw(&mut stream, runtime));
        draws.filter(|draw| !draw.as_ref().is_err_and(|error| error.is_no_mle())).collect()
    })?;
    Ok(batches.into_iter().flat_map(|batch: Vec<_>| batch).collect())
}
