//! The E-step, and its random twin for data augmentation.

use super::conditional::{Concentration, Conditional};
use super::incomplete_rows::{Batch, IncompleteRows, Pattern};
use super::root::{chi, Root};
use crate::data::Moments;
use crate::linalg::lanes::add_multiple;
use crate::linalg::Matrix;
use crate::random::Stream;
use crate::{vectorized, Block, Result, Runtime};
use rand::Rng;
use rand_distr::StandardNormal;
use std::f64::consts::TAU;

/// The expected moments of each block's scope, and the log-likelihood of the observed data.
pub fn expect(
    blocks: &[Block],
    incomplete: &IncompleteRows,
    root: &Root,
    runtime: &Runtime,
) -> Result<(Vec<Moments>, f64)> {
    let parts = runtime.map(&incomplete.batches, incomplete.work, |batch| {
        Ok(complete(batch, &root.concentration(blocks, &batch.blocks, &batch.closure), None))
    })?;
    let moments = add_to_known(incomplete, parts.iter().map(|(moments, _)| moments));
    let entropy: f64 = parts.iter().map(|(_, entropy)| entropy).sum();
    let log_likelihood = root.log_likelihood(blocks, &moments) + entropy;
    Ok((moments, log_likelihood))
}

/// The moments of each block's scope, with the missing values drawn.
pub fn augment(
    blocks: &[Block],
    incomplete: &IncompleteRows,
    root: &Root,
    stream: &mut Stream,
) -> Vec<Moments> {
    let draw = |batch: &Batch| {
        complete(batch, &root.concentration(blocks, &batch.blocks, &batch.closure), Some(stream)).0
    };
    add_to_known(incomplete, incomplete.batches.iter().map(draw).collect::<Vec<Moments>>().iter())
}

fn add_to_known<'a>(
    incomplete: &IncompleteRows,
    parts: impl Iterator<Item = &'a Moments>,
) -> Vec<Moments> {
    let mut moments = incomplete.known.clone();
    for (batch, part) in incomplete.batches.iter().zip(parts) {
        batch.blocks.iter().for_each(|&number| moments[number].absorb(part));
    }
    moments
}

/// Half of what the filled values add to the moments: the sum is this plus its transpose. Only
/// the rows of missing variables are ever touched.
struct HalfSums {
    stride: usize,
    entries: Vec<f64>,
}

impl HalfSums {
    #[inline(always)]
    fn row(&mut self, place: usize) -> &mut [f64] {
        &mut self.entries[place * self.stride..][..self.stride]
    }

    /// Adds the products of `values` with the observed row `z`, and half of those with each other.
    #[inline(always)]
    fn add_case(&mut self, missing: &[usize], values: &[f64], z: &mut [f64]) {
        for (&place, value) in missing.iter().zip(values) {
            z[place] = 0.5 * value;
        }
        for (&place, &value) in missing.iter().zip(values) {
            add_multiple(self.row(place), value, z);
        }
    }
}

vectorized! {
    /// What the missing values of a batch add to its moments, and their entropy. They are drawn
    /// if there is a `stream`.
    fn complete(batch: &Batch, concentration: &Concentration, mut stream: Option<&mut Stream>) -> (Moments, f64) {
        let (side, stride) = (batch.closure.len() + 1, batch.stride());
        let mut sums = HalfSums { stride, entries: vec![0.0; side * stride] };
        let (mut conditional, mut z, mut entropy) = (Conditional::default(), vec![0.0; stride], 0.0);
        let unit_entropy = 1.0 + TAU.ln();
        for (number, pattern) in batch.patterns().enumerate() {
            let missing = pattern.missing;
            let log_determinant = conditional.prepare(concentration, missing, batch.missing_after(number));
            entropy += 0.5 * pattern.weight * (log_determinant + missing.len() as f64 * unit_entropy);
            for row in pattern.rows.clone() {
                z.copy_from_slice(row);
                let values = match &mut stream {
                    None => conditional.means(concentration, missing, row),
                    Some(stream) => conditional.draw(concentration, missing, row, stream),
                };
                sums.add_case(missing, values, &mut z);
            }
            if let Some(stream) = &mut stream {
                add_wishart(&pattern, &mut conditional, stream, &mut sums);
                continue;
            }
            for (i, covariances) in conditional.covariance().enumerate() {
                let row = sums.row(missing[i]);
                for (&j, covariance) in missing[..i].iter().zip(covariances) {
                    row[j] += pattern.weight * covariance;
                }
                row[missing[i]] += 0.5 * pattern.weight * covariances[i];
            }
        }
        let entry = |i: usize, j: usize| sums.entries[i * stride + j] + sums.entries[j * stride + i];
        (Moments { variables: batch.closure.clone(), rows: 0, products: Matrix::from_fn(side, side, entry) }, entropy)
    }
}

/// The stored rows are a rotation of the pattern's cases, which leaves the other cases all zero.
/// Those add pure noise, which is drawn at once by Bartlett's decomposition.
fn add_wishart(
    pattern: &Pattern,
    conditional: &mut Conditional,
    stream: &mut Stream,
    sums: &mut HalfSums,
) {
    let df = (pattern.weight - pattern.rows.len() as f64).round();
    for k in 0..pattern.missing.len().min(df as usize) {
        let values = conditional.noise(|i| match i.cmp(&k) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => chi(df - k as f64, stream),
            std::cmp::Ordering::Greater => stream.sample(StandardNormal),
        });
        sums.add_case(pattern.missing, values, &mut vec![0.0; sums.stride]);
    }
}
