//! The posterior of a table's probabilities, by the Bayesian bootstrap (Rubin 1981): a draw is the
//! model refitted with random weights. These are positive, so no row becomes impossible.

use super::{Effort, Fitter};
use crate::data::{Cases, Counts, Factor, Table};
use crate::infer::impute::Posterior;
use crate::network::completion::complete_rows;
use crate::network::Network;
use crate::random::{Seed, Stream};
use crate::structure::Structure;
use crate::{Result, Runtime};
use rand::Rng;
use rand_distr::Gamma;

/// Far below the posterior's own spread.
const EFFORT: Effort = Effort::Once(1e-5);

pub struct BayesianBootstrap<'a> {
    pub structure: Structure,
    /// Each is 0 at cells that are impossible.
    pub allowed: Vec<Table>,
    pub cases: Cases<'a, Factor<'a>>,
    /// The rows to complete. One may be asked for many times.
    pub rows: Vec<usize>,
}

impl Posterior for BayesianBootstrap<'_> {
    type Parameters = Network;
    type Value = i32;

    fn values(&self) -> f64 {
        self.rows.len() as f64 * self.cases.columns.len() as f64
    }

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<Network> {
        let weight = |row: usize| match Gamma::new(self.cases.weight(row), 1.0) {
            Ok(gamma) => stream.sample::<f64, _>(gamma).max(1e-6),
            Err(_) => 0.0,
        };
        let weights: Vec<f64> = (0..self.cases.rows).map(weight).collect();
        let counts = Counts::Cases(Cases::new(self.cases.columns.clone(), Some(&weights))?);
        let fitter = Fitter { counts: &counts, allowed: &self.allowed, effort: EFFORT, runtime };
        let fit = fitter.fit(&self.structure)?.fit;
        Network::new(&fit.blocks, fit.estimates, &counts.levels(), runtime)
    }

    fn complete(
        &self,
        network: Network,
        stream: &mut Stream,
        runtime: &Runtime,
    ) -> Result<Vec<i32>> {
        let codes =
            complete_rows(&network, &self.cases, &self.rows, Seed(stream.random()), runtime)?;
        let mut drawn = Vec::new();
        for (column, codes) in self.cases.columns.iter().zip(codes) {
            let missing =
                self.rows.iter().zip(codes).filter(|(&row, _)| column.level(row).is_none());
            drawn.extend(missing.map(|(_, code)| code));
        }
        Ok(drawn)
    }
}
