//! New cases, drawn block by block.

use crate::fit::normal::root::{spread, Root};
use crate::linalg::Matrix;
use crate::random::Seed;
use crate::runtime::pieces;
use crate::{block, memory, Block, Result, Runtime};
use rand::Rng;
use rand_distr::StandardNormal;

const CHUNK_ROWS: usize = 2048;

/// A column of draws for each variable. `given` has a row for each case, and a column for each
/// covariate, if there are any. `root` is about `shift`.
pub fn simulate(
    blocks: &[Block],
    root: &Root,
    shift: &[f64],
    given: &Matrix,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<f64>>> {
    let (rows, size) = (given.nrows(), block::size(blocks));
    memory::afford::<f64>(3 * rows * size)?;
    let spreads: Vec<Matrix> = root.0.iter().map(spread).collect();
    let chunks = runtime.map(
        pieces(0..rows, CHUNK_ROWS).enumerate(),
        10.0 * (rows * size) as f64,
        |(task, range)| {
            let mut stream = seed.stream(task);
            let mut cases = Matrix::zeros(range.len(), size);
            for (v, column) in given.rows_range(range).column_iter().enumerate() {
                cases.set_column(v, &column.add_scalar(-shift[v]));
            }
            for ((block, columns), spread) in
                blocks.iter().zip(&root.0).zip(&spreads).skip(usize::from(given.ncols() > 0))
            {
                let (parents, own) = (block.parents.len() + 1, block.variables.len());
                let mut values =
                    Matrix::from_fn(cases.nrows(), own, |_, _| stream.sample(StandardNormal));
                values -= cases.select_columns(&block.parents).insert_column(0, 1.0)
                    * columns.rows(0, parents);
                let values = values * spread;
                block
                    .variables
                    .iter()
                    .zip(values.column_iter())
                    .for_each(|(&v, column)| cases.set_column(v, &column));
            }
            Ok(cases)
        },
    )?;
    let column = |v: usize| {
        let mut values = Vec::with_capacity(rows);
        chunks.iter().for_each(|chunk| {
            values.extend(chunk.column(v).as_slice().iter().map(|x| x + shift[v]))
        });
        values
    };
    Ok((0..size).map(column).collect())
}
