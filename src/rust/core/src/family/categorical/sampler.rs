//! Draws from each block's table, by inversion.

use crate::data::{Projection, Table};
use crate::infer::simulate::Sampler;
use crate::network::Axis;
use crate::random::Stream;
use crate::{memory, Block, Result};
use rand::Rng;

pub struct TableSampler(Vec<BlockSampler>);

impl TableSampler {
    pub fn new(blocks: &[Block], conditionals: &[Table]) -> Result<Self> {
        let samplers = blocks.iter().zip(conditionals).map(|(b, t)| BlockSampler::new(b, t));
        samplers.collect::<Result<_>>().map(Self)
    }
}

impl Sampler for TableSampler {
    type Value = i32;
    const CHUNK_ROWS: usize = 4096;

    fn draw(&self, columns: &mut [&mut [i32]], _: usize, stream: &mut Stream) {
        // A variable with one level is no axis, and is never drawn.
        columns.iter_mut().for_each(|column| column.fill(1));
        self.0.iter().for_each(|block| block.draw(columns, stream));
    }
}

struct BlockSampler {
    own: Vec<Axis>,
    parents: Vec<Axis>,
    outcomes: usize,
    /// For each cell of the parents, the running sums of the outcomes' probabilities.
    cumulative: Vec<f64>,
}

impl BlockSampler {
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
