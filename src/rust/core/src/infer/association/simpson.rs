//! Odds ratios before and after summing over strata.

use super::homogeneity::{homogeneity, Homogeneity};
use super::odds::{common_ratio, Confidence, Fourfold, OddsRatio};
use crate::infer::calibration::Effort;
use crate::{Result, Runtime};

/// One level of the response and one of the exposure, against the reference level of each.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub marginal: OddsRatio,
    pub common: OddsRatio,
    /// One for each stratum that has cases.
    pub conditional: Vec<OddsRatio>,
    pub homogeneity: Homogeneity,
}

/// A table of response by exposure by stratum.
pub struct Stratified<'a> {
    pub levels: [usize; 2],
    pub cells: &'a [f64],
}

impl Stratified<'_> {
    /// The number and cells of each stratum that has cases.
    pub fn strata(&self) -> impl Iterator<Item = (usize, &[f64])> {
        let strata = self.cells.chunks_exact(self.levels[0] * self.levels[1]).enumerate();
        strata.filter(|(_, cells)| cells.iter().any(|&count| count > 0.0))
    }

    /// Compares each pair of `compared` levels, those of the response varying fastest, with the
    /// `reference` pair.
    pub fn compare(
        &self,
        reference: [usize; 2],
        compared: [&[usize]; 2],
        confidence: Confidence,
        runtime: &Runtime,
    ) -> Result<Vec<Comparison>> {
        let strata: Vec<&[f64]> = self.strata().map(|(_, cells)| cells).collect();
        let pairs: Vec<[usize; 2]> =
            compared[1].iter().flat_map(|&j| compared[0].iter().map(move |&i| [i, j])).collect();
        let effort = Effort { replicates: None, tests: pairs.len() };
        runtime.map(pairs, 20.0 * self.cells.len() as f64, |levels| {
            let ([i, j], [k, l]) = (reference, levels);
            let places = [(i, j), (k, j), (i, l), (k, l)].map(|(r, e)| r + e * self.levels[0]);
            let tables: Vec<Fourfold> =
                strata.iter().map(|cells| places.map(|p| cells[p])).collect();
            let summed = [0, 1, 2, 3].map(|cell| tables.iter().map(|table| table[cell]).sum());
            let common = common_ratio(&tables, confidence);
            let within =
                |&table: &Fourfold| runtime.check().map(|()| common_ratio(&[table], confidence));
            Ok(Comparison {
                marginal: common_ratio(&[summed], confidence),
                common,
                conditional: tables.iter().map(within).collect::<Result<_>>()?,
                homogeneity: homogeneity(&tables, effort, runtime)?,
            })
        })
    }
}
