//! The test that values are missing completely at random (Little 1988).

use super::conditional::Conditional;
use super::root::Root;
use super::Normal;
use crate::data::Sample;
use crate::{Block, Result, Runtime};

/// Σ n (ȳ − μ)ᵀ Σ⁻¹ (ȳ − μ) over the patterns, each on the variables that it observes, and the
/// degrees of freedom. `normal` is the unrestricted estimate.
pub fn little_statistic(
    normal: &Normal,
    blocks: &[Block],
    sample: &Sample,
    runtime: &Runtime,
) -> Result<(f64, f64)> {
    let concentration =
        Root::of(normal, blocks, &sample.shift, runtime)?.full_concentration(blocks);
    let (patterns, size) = (&sample.patterns, sample.size());
    let sums = sample.pooled_by_pattern();
    let (mut conditional, mut z) = (Conditional::default(), vec![0.0; concentration.stride]);
    let (mut statistic, mut means) = (0.0, 0);
    for pattern in patterns.observing() {
        runtime.check()?;
        let weight = patterns.weights[pattern];
        z.fill(0.0);
        z[0] = weight;
        for (i, v) in patterns.observed(pattern).into_iter().enumerate() {
            let deviation = |&row: &u32| {
                sample.cases.weight(row as usize)
                    * (sample.cases.columns[v].value(row as usize) - sample.shift[v])
            };
            let unpooled = || sample.unpooled.of(pattern).iter().map(deviation).sum();
            z[v + 1] = sums[pattern].map_or_else(unpooled, |moments| moments.products[(0, i + 1)]);
        }
        // The least value of the full quadratic form, over the missing means, is the marginal one.
        let missing: Vec<usize> = patterns.missing(pattern).map(|v| v + 1).collect();
        conditional.prepare(&concentration, &missing, std::iter::empty());
        let values = conditional.means(&concentration, &missing, &z);
        missing.iter().zip(values).for_each(|(&place, &value)| z[place] = value);
        statistic += concentration.quadratic_form(&z) / weight;
        means += size - missing.len();
    }
    Ok((statistic, (means - size) as f64))
}
