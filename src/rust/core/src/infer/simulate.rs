//! New cases from a fit, drawn block by block.

use crate::random::{Seed, Stream};
use crate::runtime::row_chunks;
use crate::{memory, Result, Runtime};

pub trait Sampler: Sync {
    /// A number, or the code of a level, counted from 1.
    type Value: Copy + Default + Send + Sync;
    /// The rows that share a stream of random numbers. To change it changes what a seed gives.
    const CHUNK_ROWS: usize;

    /// Fills a column for each variable, but for the first few, which are `given`.
    fn draw(&self, columns: &mut [&mut [Self::Value]], given: usize, stream: &mut Stream);
}

/// A column of `rows` values for each of `size` variables. Any covariates are `given`, first.
pub fn simulate<S: Sampler>(
    sampler: &S,
    given: &[&[S::Value]],
    (rows, size): (usize, usize),
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<S::Value>>> {
    let values = rows.saturating_mul(size);
    memory::afford::<S::Value>(values.saturating_mul(2))?;
    let mut columns: Vec<Vec<S::Value>> = given.iter().map(|column| column.to_vec()).collect();
    columns.resize_with(size, || vec![S::Value::default(); rows]);
    let chunks = row_chunks(columns.iter_mut().map(Vec::as_mut_slice), S::CHUNK_ROWS);
    runtime.map(chunks.into_iter().enumerate(), 10.0 * values as f64, |(task, mut chunk)| {
        sampler.draw(&mut chunk, given.len(), &mut seed.stream(task));
        Ok(())
    })?;
    Ok(columns)
}
