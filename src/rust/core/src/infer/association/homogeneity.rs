//! The test that several 2 × 2 tables have one odds ratio.

use super::odds::{is_informative, mantel_haenszel, Fourfold};
use crate::infer::calibration::{cell_excess, is_negligible, Effort, NullDistribution, Reference};
use crate::limits::SIMULATED_CASES;
use crate::random::Stream;
use crate::{Result, Runtime};
use rand::Rng;

#[derive(Clone, Debug, PartialEq)]
pub struct Homogeneity {
    /// That of Breslow and Day, with the correction of Tarone (1985).
    pub statistic: f64,
    pub df: f64,
    pub reference: Reference,
}

/// Sparse tables are referred to draws with the same margins and the same sum of first cells,
/// whose distribution is free of the common ratio (Zelen 1971).
pub fn homogeneity(tables: &[Fourfold], effort: Effort, runtime: &Runtime) -> Result<Homogeneity> {
    let tables: Vec<Fourfold> = tables.iter().copied().filter(is_informative).collect();
    let ratio = mantel_haenszel(&tables);
    if tables.len() < 2 || !ratio.is_normal() {
        return Ok(Homogeneity { statistic: 0.0, df: 0.0, reference: Reference::ChiSquared });
    }
    let (statistic, df) = (breslow_day(&tables), (tables.len() - 1) as f64);
    let fitted = tables.iter().flat_map(|table| moved(table, fitted_shift(table, ratio)));
    let cells = || tables.iter().flatten();
    let reference = if is_negligible(fitted.map(cell_excess).sum(), df) {
        Reference::ChiSquared
    } else if cells().any(|count| count.fract() != 0.0) {
        Reference::Fractional
    } else if cells().any(|&count| count > SIMULATED_CASES.most) {
        Reference::TooSlow
    } else {
        effort.simulate(&CommonRatio::new(&tables, ratio, runtime)?, statistic, runtime)?
    };
    Ok(Homogeneity { statistic, df, reference })
}

/// The table with the same margins and `shift` more in its first cell.
fn moved(&[a, b, c, d]: &Fourfold, shift: f64) -> Fourfold {
    [a + shift, b - shift, c - shift, d + shift]
}

/// The shift that gives a table this odds `ratio`: the root of a quadratic.
fn fitted_shift(&[a, b, c, d]: &Fourfold, ratio: f64) -> f64 {
    let (linear, constant) = (a + d + ratio * (b + c), a * d - ratio * b * c);
    -2.0 * constant / (linear + (linear * linear - 4.0 * (1.0 - ratio) * constant).sqrt())
}

fn breslow_day(tables: &[Fourfold]) -> f64 {
    let ratio = mantel_haenszel(tables);
    let (mut squares, mut shifts, mut variances) = (0.0, 0.0, 0.0);
    for table in tables {
        let shift = fitted_shift(table, ratio);
        let variance = moved(table, shift).iter().map(|fit| fit.recip()).sum::<f64>().recip();
        squares += shift * shift / variance;
        shifts += shift;
        variances += variance;
    }
    (squares - shifts * shifts / variances).max(0.0)
}

/// The distribution of a table's shift given its margins: Fisher's noncentral hypergeometric.
struct Shifts {
    least: f64,
    /// Of `least` and each shift above it, in units of the likeliest, and their running sums.
    weights: Vec<f64>,
    cumulative: Vec<f64>,
    mean: f64,
    variance: f64,
}

impl Shifts {
    fn new(table: &Fourfold, ratio: f64) -> Self {
        let start = fitted_shift(table, ratio).round();
        let side = |step: f64| -> Vec<f64> {
            let next = |&(shift, weight): &(f64, f64)| {
                let [a, b, c, d] = moved(table, shift);
                let factor = match step > 0.0 {
                    true => ratio * b * c / ((a + 1.0) * (d + 1.0)),
                    false => a * d / (ratio * (b + 1.0) * (c + 1.0)),
                };
                Some((shift + step, weight * factor)).filter(|next| next.1 > 1e-13)
            };
            std::iter::successors(Some((start, 1.0)), next).map(|(_, weight)| weight).collect()
        };
        let mut weights = side(-1.0);
        let least = start + 1.0 - weights.len() as f64;
        weights.reverse();
        weights.extend(&side(1.0)[1..]);
        let peak = weights.iter().copied().fold(0.0, f64::max);
        weights.iter_mut().for_each(|weight| *weight /= peak);
        let add = |sum: &mut f64, weight: &f64| {
            *sum += weight;
            Some(*sum)
        };
        let cumulative: Vec<f64> = weights.iter().scan(0.0, add).collect();
        let expect = |of: &dyn Fn(f64) -> f64| {
            let terms = weights.iter().zip(0..).map(|(w, k)| w * of(least + f64::from(k)));
            terms.sum::<f64>() / cumulative[cumulative.len() - 1]
        };
        let mean = expect(&|shift| shift);
        let variance = expect(&|shift| (shift - mean).powi(2));
        Self { least, weights, cumulative, mean, variance }
    }

    fn draw(&self, stream: &mut Stream) -> f64 {
        let point = stream.random::<f64>() * self.cumulative[self.cumulative.len() - 1];
        self.least + self.cumulative.partition_point(|&sum| sum <= point) as f64
    }

    fn weight(&self, shift: f64) -> f64 {
        let weight = self.weights.get((shift - self.least) as usize);
        weight.filter(|_| shift >= self.least).copied().unwrap_or(0.0)
    }
}

/// Shifts that sum to 0, by rejection: the widest table takes what the others leave.
struct CommonRatio<'a> {
    tables: &'a [Fourfold],
    shifts: Vec<Shifts>,
    widest: usize,
}

impl<'a> CommonRatio<'a> {
    /// Any ratio gives the right draws. Newton's method finds the one that rejects fewest.
    fn new(tables: &'a [Fourfold], mut ratio: f64, runtime: &Runtime) -> Result<Self> {
        let mut longest: f64 = 1.0;
        loop {
            runtime.check()?;
            let shifts: Vec<Shifts> = tables.iter().map(|own| Shifts::new(own, ratio)).collect();
            let mean: f64 = shifts.iter().map(|own| own.mean).sum();
            let variance: f64 = shifts.iter().map(|own| own.variance).sum();
            if mean * mean <= 0.04 * variance || longest < 1e-9 {
                let wider =
                    |&i: &usize, &j: &usize| shifts[i].variance.total_cmp(&shifts[j].variance);
                let widest = (0..shifts.len()).max_by(wider).unwrap_or(0);
                return Ok(Self { tables, shifts, widest });
            }
            ratio *= (-mean / variance).clamp(-longest, longest).exp();
            longest *= 0.97;
        }
    }
}

impl NullDistribution for CommonRatio<'_> {
    type Statistic = f64;

    fn work(&self) -> f64 {
        let variance: f64 = self.shifts.iter().map(|own| own.variance).sum();
        let tries = (variance / self.shifts[self.widest].variance).sqrt();
        self.tables.len() as f64 * (40.0 + 12.0 * tries)
    }

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<f64> {
        let mut shifts = vec![0.0; self.tables.len()];
        loop {
            runtime.check()?;
            shifts.iter_mut().zip(&self.shifts).for_each(|(own, of)| *own = of.draw(stream));
            shifts[self.widest] -= shifts.iter().sum::<f64>();
            if stream.random::<f64>() < self.shifts[self.widest].weight(shifts[self.widest]) {
                let drawn = self.tables.iter().zip(shifts).map(|(own, shift)| moved(own, shift));
                return Ok(breslow_day(&drawn.collect::<Vec<Fourfold>>()));
            }
        }
    }
}
