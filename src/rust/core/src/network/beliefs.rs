//! Exact propagation of one row's evidence on a junction tree (Lauritzen and Spiegelhalter 1988).
//!
//! Only the cells that agree with the row are visited, so a clique costs the product of the
//! levels of the variables that the row lacks in it.

use super::scaled::Scaled;
use super::{Propagation, Site};
use crate::data::Table;
use crate::random::Stream;
use rand::Rng;
use std::ops::Range;

/// The distribution of what one row lacks. It is reused from row to row.
pub struct Beliefs<'a> {
    propagation: &'a Propagation,
    /// Where each site's entries begin in `cells`, `weights` and `shares`.
    starts: Vec<usize>,
    cells: Vec<u32>,
    weights: Vec<Scaled>,
    shares: Vec<f64>,
    /// The position among the sites of each place.
    slots: Vec<usize>,
    sums: Vec<Scaled>,
    masses: Vec<f64>,
}

impl<'a> Beliefs<'a> {
    pub fn new(propagation: &'a Propagation) -> Self {
        Self {
            propagation,
            starts: Vec::new(),
            cells: Vec::new(),
            weights: Vec::new(),
            shares: Vec::new(),
            slots: vec![0; propagation.nodes.len()],
            sums: vec![Scaled::ZERO; propagation.widest_separator],
            masses: vec![0.0; propagation.widest_separator],
        }
    }

    /// Passes messages to the root, and returns the sum over the missing variables of the product
    /// of the sites' tables. The shares are then conditional on the separators.
    ///
    /// `sites` are in the tree's order, and hold the place to which any of them is linked.
    pub fn collect(&mut self, sites: &[Site], tables: &[Table]) -> Scaled {
        self.load(sites, tables);
        let mut evidence = Scaled::ONE;
        for (i, &site) in sites.iter().enumerate().rev() {
            let own = self.entries(i);
            let Some(above) = self.propagation.link(site) else {
                let mut sum = Scaled::ZERO;
                self.weights[own.clone()].iter().for_each(|&weight| sum += weight);
                own.for_each(|j| self.shares[j] = self.weights[j].share_of(sum));
                evidence *= sum;
                continue;
            };
            let node = &self.propagation.nodes[site.place as usize];
            let upper = self.entries(self.slots[above]);
            let Self { cells, weights, shares, sums, .. } = self;
            let key = |j: usize| node.from_own[cells[j] as usize] as usize;
            own.clone().for_each(|j| sums[key(j)] = Scaled::ZERO);
            own.clone().for_each(|j| sums[key(j)] += weights[j]);
            own.for_each(|j| shares[j] = weights[j].share_of(sums[key(j)]));
            upper.for_each(|j| weights[j] *= sums[node.from_above[cells[j] as usize] as usize]);
        }
        evidence
    }

    fn load(&mut self, sites: &[Site], tables: &[Table]) {
        self.starts.clear();
        self.cells.clear();
        self.weights.clear();
        for (i, &site) in sites.iter().enumerate() {
            let start = self.cells.len();
            self.slots[site.place as usize] = i;
            self.starts.push(start);
            self.cells.push(site.base);
            for axis in self.propagation.missing_axes(site) {
                let known = self.cells.len() - start;
                for j in start..start + known * (axis.levels as usize - 1) {
                    self.cells.push(self.cells[j] + axis.stride);
                }
            }
            let table = &tables[site.place as usize].cells;
            self.weights
                .extend(self.cells[start..].iter().map(|&c| Scaled::new(table[c as usize])));
        }
        self.starts.push(self.cells.len());
        self.shares.resize(self.cells.len(), 0.0);
    }

    /// After [`Self::collect`], turns the shares into posterior probabilities.
    pub fn distribute(&mut self, sites: &[Site]) {
        for (i, &site) in sites.iter().enumerate() {
            let Some(above) = self.propagation.link(site) else { continue };
            let node = &self.propagation.nodes[site.place as usize];
            let (own, upper) = (self.entries(i), self.entries(self.slots[above]));
            let Self { cells, shares, masses, .. } = self;
            let key = |j: usize| node.from_above[cells[j] as usize] as usize;
            upper.clone().for_each(|j| masses[key(j)] = 0.0);
            upper.for_each(|j| masses[key(j)] += shares[j]);
            own.for_each(|j| shares[j] *= masses[node.from_own[cells[j] as usize] as usize]);
        }
    }

    /// After [`Self::collect`], draws a cell for each site.
    pub fn draw(&self, sites: &[Site], stream: &mut Stream, drawn: &mut Vec<u32>) {
        drawn.clear();
        for (i, &site) in sites.iter().enumerate() {
            let node = &self.propagation.nodes[site.place as usize];
            let link = self.propagation.link(site);
            let given = link.map(|above| node.from_above[drawn[self.slots[above]] as usize]);
            let (mut left, mut chosen): (f64, _) = (stream.random(), site.base as usize);
            for (cell, share) in self.shares(i) {
                if share > 0.0 && given.is_none_or(|given| node.from_own[cell] == given) {
                    (left, chosen) = (left - share, cell);
                    if left < 0.0 {
                        break;
                    }
                }
            }
            drawn.push(chosen as u32);
        }
    }

    /// The cells that agree with the `i`th site, with their shares.
    #[inline]
    pub fn shares(&self, i: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        let cells = self.cells[self.entries(i)].iter().map(|&cell| cell as usize);
        cells.zip(self.shares[self.entries(i)].iter().copied())
    }

    /// Adds `weight` times the shares to `tables`.
    pub fn add_to(&self, sites: &[Site], weight: f64, tables: &mut [Table]) {
        for (i, site) in sites.iter().enumerate() {
            let cells = &mut tables[site.place as usize].cells;
            self.shares(i).for_each(|(cell, share)| cells[cell] += weight * share);
        }
    }

    #[inline]
    fn entries(&self, i: usize) -> Range<usize> {
        self.starts[i]..self.starts[i + 1]
    }
}
