//! Draws cases from a fit, block by block.

use crate::data::{Projection, Table};
use crate::limits::RESULT_VALUES;
use crate::network::Axis;
use crate::random::{Seed, Stream};
use crate::runtime::row_chunks;
use crate::{memory, Block, Result, Runtime};
use rand::Rng;

const CHUNK_ROWS: usize = 4096;

/// A column of codes, counted from 1, for each of `size` variables.
pub fn simulate(
    blocks: &[Block],
    conditionals: &[Table],
    size: usize,
    rows: usize,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<i32>>> {
    RESULT_VALUES.check(rows as f64 * size as f64, &[])?;
    memory::afford::<i32>(2 * rows * size)?;
    let samplers: Vec<Sampler> =
        blocks.iter().zip(conditionals).map(|(b, t)| Sampler::new(b, t)).collect::<Result<_>>()?;
    let mut columns = vec![vec![1; rows]; size];
    let chunks = row_chunks(columns.iter_mut().map(Vec::as_mut_slice), CHUNK_ROWS);
    runtime.map(
        chunks.into_iter().enumerate(),
        8.0 * (rows * size) as f64,
        |(task, mut chunk)| {
            let mut stream = seed.stream(task);
            samplers.iter().for_each(|sampler| sampler.draw(&mut chunk, &mut stream));
            Ok(())
        },
    )?;
    Ok(columns)
}

struct Sampler {
    own: Vec<Axis>,
    parents: Vec<Axis>,
    outcomes: usize,
    /// For each cell of the parents, the running sums of the outcomes' probabilities.
    cumulative: Vec<f64>,
}

impl Sampler {
    fn new(block: &Block, conditional: &Table) -> Result<Self> {
        let shape = &conditional.shape;
        let (own, parents) = (shape.restrict(&block.variables), shape.restrict(&block.parents));
        let outcomes = own.cells();
        let mut cumulative = memory::filled(0.0, shape.cells())?;
        let (to_own, to_parents) = (Projection::new(shape, &own), Projection::new(shape, &parents));
        for ((outcome, given), &p) in
            to_own.places().zip(to_parents.places()).zip(&conditional.cells)
        {
            cumulative[given * outcomes + outcome] = p;
        }
        for sums in cumulative.chunks_mut(outcomes) {
            (1..outcomes).for_each(|i| sums[i] += sums[i - 1]);
        }
        Ok(Self { own: Axis::all(&own), parents: Axis::all(&parents), outcomes, cumulative })
    }

    fn draw(&self, columns: &mut [&mut [i32]], stream: &mut Stream) {
        let mut cells = vec![0_u32; columns[0].len()];
        for axis in &self.parents {
            let codes = columns[axis.variable].iter();
            cells
                .iter_mut()
                .zip(codes)
                .for_each(|(c, &code)| *c += (code - 1) as u32 * axis.stride);
        }
        for cell in &mut cells {
            let sums = &self.cumulative[*cell as usize * self.outcomes..][..self.outcomes];
            let point = stream.random::<f64>() * sums[self.outcomes - 1];
            *cell = sums[..self.outcomes - 1].partition_point(|&sum| sum <= point) as u32;
        }
        for axis in &self.own {
            let codes = columns[axis.variable].iter_mut();
            codes.zip(&cells).for_each(|(code, &cell)| *code = axis.level(cell) as i32 + 1);
        }
    }
}
