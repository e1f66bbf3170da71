//! The test that values are missing completely at random (Little 1988).

use super::conditional::Conditional;
use super::root::Root;
use super::Normal;
use crate::data::Sample;
use crate::infer::influence::{Influence, Visitor};
use crate::linalg::{select, Cholesky, Matrix, Vector};
use crate::{memory, Block, Result, Runtime};

/// Σ n (ȳ − μ)ᵀ Σ⁻¹ (ȳ − μ) over the patterns, each on the variables that it observes, and the
/// degrees of freedom. `normal` is the unrestricted estimate.
pub fn little_statistic(
    normal: &Normal,
    blocks: &[Block],
    sample: &Sample,
    runtime: &Runtime,
) -> Result<(f64, f64)> {
    let concentration =
        Root::of(normal, blocks, &sample.shift, runtime)?.full_concentration(blocks, normal);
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

/// Values whose totals have the statistic as the sum of their squares: each pattern's whitened
/// deviations. They end with the whitened scores of the means, which estimating those takes away.
pub struct PatternScores<'a> {
    normal: &'a Normal,
    sample: &'a Sample<'a>,
    /// For each pattern, its first value, and the matrix that takes its deviations to its own values
    /// and then to the last ones.
    parts: Vec<(usize, Matrix)>,
    size: usize,
}

impl<'a> PatternScores<'a> {
    pub fn new(normal: &'a Normal, sample: &'a Sample<'a>, runtime: &Runtime) -> Result<Self> {
        let (patterns, size) = (&sample.patterns, sample.size());
        memory::afford::<f64>(3 * patterns.count() * size * size)?;
        let (mut information, mut roots) = (Matrix::zeros(size, size), Vec::new());
        for pattern in 0..patterns.count() {
            let observed = patterns.observed(pattern);
            let own = select(&normal.covariance, &observed, &observed);
            let mut root = Matrix::identity(size, size).select_columns(&observed);
            Cholesky::regularized(own, runtime)?.whiten_rows(&mut root, runtime)?;
            information.gemm(patterns.weights[pattern], &root, &root.transpose(), 1.0);
            roots.push((root.select_rows(&observed), root));
        }
        let factor = Cholesky::regularized(information, runtime)?;
        let (mut parts, mut first) = (Vec::new(), 0);
        for ((own, root), weight) in roots.into_iter().zip(&patterns.weights) {
            let (count, mut of_means) = (own.nrows(), &own * root.transpose());
            factor.whiten_rows(&mut of_means, runtime)?;
            let mut both = (own / weight.sqrt()).resize_horizontally(count + size, 0.0);
            both.columns_mut(count, size).copy_from(&of_means);
            parts.push((first, both.transpose()));
            first += count;
        }
        Ok(Self { normal, sample, parts, size: first + size })
    }
}

impl Influence for PatternScores<'_> {
    fn size(&self) -> usize {
        self.size
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let (Sample { cases, patterns, .. }, mut values) = (self.sample, vec![0.0; self.size]);
        for (i, row) in rows.iter().map(|&row| row as usize).enumerate() {
            let (first, matrix) = &self.parts[patterns.of_row[row] as usize];
            let deviations =
                cases.columns.iter().zip(&self.normal.mean).map(|(x, m)| x.value(row) - m);
            let found = matrix * Vector::from_vec(deviations.filter(|x| !x.is_nan()).collect());
            let (own, of_means) = found.as_slice().split_at(matrix.ncols());
            values[*first..][..own.len()].copy_from_slice(own);
            values[self.size - of_means.len()..].copy_from_slice(of_means);
            visitor(i, &values);
            values[*first..][..own.len()].fill(0.0);
        }
    }
}
