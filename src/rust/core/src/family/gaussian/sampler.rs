//! Draws from each block's regression.

use super::root::{spread, Root};
use super::Normal;
use crate::infer::simulate::Sampler;
use crate::linalg::{Matrix, Vector};
use crate::random::Stream;
use crate::{Block, Result, Runtime};
use rand::Rng;
use rand_distr::StandardNormal;

pub struct RootSampler {
    blocks: Vec<Block>,
    mean: Vector,
    /// About the mean.
    root: Root,
    spreads: Vec<Matrix>,
}

impl RootSampler {
    pub fn new(normal: Normal, blocks: Vec<Block>, runtime: &Runtime) -> Result<Self> {
        let root = Root::of(&normal, &blocks, normal.mean.as_slice(), runtime)?;
        Ok(Self { blocks, mean: normal.mean, spreads: root.0.iter().map(spread).collect(), root })
    }
}

impl Sampler for RootSampler {
    type Value = f64;
    const CHUNK_ROWS: usize = 2048;

    fn draw(&self, columns: &mut [&mut [f64]], given: usize, stream: &mut Stream) {
        let rows = columns[0].len();
        let blocks = self.blocks.iter().zip(&self.root.0).zip(&self.spreads);
        for ((block, root), spread) in blocks.filter(|((block, _), _)| block.variables[0] >= given)
        {
            let mut parents = Matrix::repeat(rows, block.parents.len() + 1, 1.0);
            for (own, &v) in parents.as_mut_slice().chunks_mut(rows).skip(1).zip(&block.parents) {
                own.iter_mut().zip(&*columns[v]).for_each(|(own, x)| *own = x - self.mean[v]);
            }
            let noise = Matrix::from_fn(rows, spread.ncols(), |_, _| stream.sample(StandardNormal));
            let values = (noise - &parents * root.rows(0, parents.ncols())) * spread;
            for (own, &v) in values.as_slice().chunks(rows).zip(&block.variables) {
                columns[v].iter_mut().zip(own).for_each(|(x, own)| *x = own + self.mean[v]);
            }
        }
    }
}
