//! Draws one variable at a time.

use super::{cell, Distribution, MixedEstimate};
use crate::data::Table;
use crate::infer::simulate::Sampler;
use crate::random::Stream;
use rand::Rng;
use rand_distr::StandardNormal;

impl Sampler for Distribution {
    type Value = f64;
    const CHUNK_ROWS: usize = 1024;

    fn draw(&self, columns: &mut [&mut [f64]], _: usize, stream: &mut Stream) {
        let mut case = vec![0.0; columns.len()];
        for row in 0..columns[0].len() {
            for (v, estimate) in self.blocks.iter().map(|b| b.variables[0]).zip(&self.estimates) {
                case[v] = match estimate {
                    MixedEstimate::Discrete(table) => self.draw_level(v, table, &mut case, stream),
                    MixedEstimate::Continuous(regression) => {
                        let noise: f64 = stream.sample(StandardNormal);
                        regression.mean(&case) + regression.variance.sqrt() * noise
                    }
                };
                columns[v][row] = if self.levels[v] > 0 { case[v] + 1.0 } else { case[v] };
            }
        }
    }
}

impl Distribution {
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
