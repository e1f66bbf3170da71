//! New cases, drawn one variable at a time.

use super::{cell, mean, Distribution};
use crate::data::Table;
use crate::family::mixed::Local;
use crate::random::{Seed, Stream};
use crate::runtime::pieces;
use crate::{memory, Result, Runtime};
use rand::Rng;
use rand_distr::StandardNormal;

const CHUNK_ROWS: usize = 1024;

impl Distribution {
    /// A column of values for each variable.
    pub fn simulate(&self, rows: usize, seed: Seed, runtime: &Runtime) -> Result<Vec<Vec<f64>>> {
        let size = self.levels.len();
        memory::afford::<f64>(3 * rows * size)?;
        let tasks = pieces(0..rows, CHUNK_ROWS).enumerate();
        let chunks = runtime.map(tasks, 30.0 * (rows * size) as f64, |(task, range)| {
            let (mut stream, mut cases) = (seed.stream(task), vec![0.0; range.len() * size]);
            cases.chunks_exact_mut(size).for_each(|case| self.draw(case, &mut stream));
            Ok(cases)
        })?;
        let column = |v: usize| {
            chunks.iter().flat_map(|cases| cases.iter().skip(v).step_by(size)).copied().collect()
        };
        Ok((0..size).map(column).collect())
    }

    fn draw(&self, case: &mut [f64], stream: &mut Stream) {
        for (v, local) in self.blocks.iter().map(|block| block.variables[0]).zip(&self.locals) {
            case[v] = match local {
                Local::Discrete(table) => self.draw_level(v, table, case, stream),
                Local::Continuous(regression) => {
                    let noise: f64 = stream.sample(StandardNormal);
                    mean(regression, case) + regression.variance.sqrt() * noise
                }
            };
        }
    }

    /// Rounding never leads to a level of probability 0.
    fn draw_level(&self, v: usize, table: &Table, case: &mut [f64], stream: &mut Stream) -> f64 {
        let (mut left, mut chosen) = (stream.random::<f64>(), 0.0);
        for level in (0..self.levels[v]).map(|level| level as f64) {
            case[v] = level;
            let probability = table.cells[cell(&table.shape, case)];
            if probability > 0.0 && left >= 0.0 {
                chosen = level;
            }
            left -= probability;
        }
        chosen
    }
}
