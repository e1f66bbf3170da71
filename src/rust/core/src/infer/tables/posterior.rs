//! Exact propagation of one row's evidence on a junction tree (Lauritzen and Spiegelhalter 1988).
//!
//! Only the cells that agree with the row are visited, so a clique costs the product of the
//! levels of the variables that the row lacks in it.

use super::scaled::Scaled;
use super::CliqueTree;
use crate::data::{Projection, Shape, Table};
use crate::limits::{self, MODEL_CELLS};
use crate::random::Stream;
use crate::{sets, Result};
use rand::Rng;
use std::ops::Range;

/// What a row says about one clique.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub place: u32,
    /// The cell that has the observed levels, and the first level of whatever is missing.
    pub base: u32,
    /// One bit for each missing axis.
    pub missing: u32,
}

/// A variable of a clique that has two levels or more. A table has fewer than 32 of them.
#[derive(Clone, Copy)]
pub struct Axis {
    pub variable: usize,
    pub levels: u32,
    pub stride: u32,
}

impl Axis {
    pub fn all(shape: &Shape) -> Vec<Self> {
        let sizes = shape.levels.iter().zip(shape.strides());
        let axes = shape.variables.iter().zip(sizes).map(|(&variable, (&levels, stride))| Self {
            variable,
            levels: levels as u32,
            stride: stride as u32,
        });
        axes.filter(|axis| axis.levels > 1).collect()
    }

    #[inline]
    pub fn level(&self, cell: u32) -> u32 {
        cell / self.stride % self.levels
    }
}

struct Node {
    axes: Vec<Axis>,
    /// One bit for each axis in the separator.
    shared: u32,
    above: usize,
    /// The separator's cell for each cell of this clique, and of the clique above.
    from_own: Vec<u32>,
    from_above: Vec<u32>,
}

/// The index maps of a tree, which serve any tables on it.
pub struct Propagation {
    nodes: Vec<Node>,
    holders: Vec<Vec<usize>>,
    widest_separator: usize,
}

impl Propagation {
    pub fn new(tree: &CliqueTree) -> Result<Self> {
        let linked =
            |place: usize| tree.above[place].filter(|_| !tree.blocks[place].parents.is_empty());
        let cells_above =
            (0..tree.shapes.len()).filter_map(linked).map(|at| tree.shapes[at].cells());
        let mapped = cells_above.sum::<usize>() + tree.cells();
        MODEL_CELLS.check(mapped as f64, &[])?;
        limits::afford::<u32>(mapped + 8 * tree.cells())?;
        let mut holders = vec![Vec::new(); tree.levels.len()];
        let (mut nodes, mut widest_separator) = (Vec::new(), 1);
        for (place, shape) in tree.shapes.iter().enumerate() {
            let (axes, separator) = (Axis::all(shape), tree.separator(place));
            axes.iter().for_each(|axis| holders[axis.variable].push(place));
            widest_separator = widest_separator.max(separator.cells());
            let map = |shape: &Shape| -> Vec<u32> {
                Projection::new(shape, &separator).places().map(|cell| cell as u32).collect()
            };
            let is_shared = |&i: &usize| sets::contains(&separator.variables, axes[i].variable);
            nodes.push(Node {
                shared: (0..axes.len()).filter(is_shared).map(|i| 1 << i).sum(),
                above: tree.above[place].unwrap_or(0),
                from_own: linked(place).map_or(Vec::new(), |_| map(shape)),
                from_above: linked(place).map_or(Vec::new(), |at| map(&tree.shapes[at])),
                axes,
            });
        }
        Ok(Self { nodes, holders, widest_separator })
    }

    pub fn axes(&self, place: usize) -> &[Axis] {
        &self.nodes[place].axes
    }

    /// The site of a row whose levels, where it observes them, are given by `level`.
    #[inline]
    pub fn site(&self, place: usize, level: impl Fn(usize) -> Option<usize>) -> Site {
        let mut site = Site { place: place as u32, base: 0, missing: 0 };
        for (i, axis) in self.nodes[place].axes.iter().enumerate() {
            match level(axis.variable) {
                Some(level) => site.base += level as u32 * axis.stride,
                None => site.missing |= 1 << i,
            }
        }
        site
    }

    /// The sites of a row in every clique.
    pub fn sites(&self, level: impl Fn(usize) -> Option<usize>, sites: &mut Vec<Site>) {
        sites.clear();
        sites.extend((0..self.nodes.len()).map(|place| self.site(place, &level)));
    }

    /// The site after any of these variables that it lacks is seen at the given level.
    pub fn observe(&self, mut site: Site, levels: &[(usize, usize)]) -> Site {
        for (i, axis) in self.axes(site.place as usize).iter().enumerate() {
            let given = levels.iter().find(|&&(variable, _)| variable == axis.variable);
            if let Some(&(_, level)) = given.filter(|_| site.missing >> i & 1 == 1) {
                site.base += level as u32 * axis.stride;
                site.missing ^= 1 << i;
            }
        }
        site
    }

    /// Whether the site lacks some of these variables, and has the given levels of the others.
    pub fn leaves_open(&self, site: Site, levels: &[(usize, usize)]) -> bool {
        let narrowed = self.observe(site, levels);
        let agrees = |axis: &Axis| {
            let given = levels.iter().find(|&&(variable, _)| variable == axis.variable);
            given.is_none_or(|&(_, level)| axis.level(narrowed.base) as usize == level)
        };
        narrowed != site && self.axes(site.place as usize).iter().all(agrees)
    }

    /// The places, in order, that hold any of `variables` as an axis.
    pub fn places_of(&self, variables: &[usize]) -> Vec<usize> {
        sets::collect(variables.iter().flat_map(|&v| &self.holders[v]).copied())
    }

    /// The place above, if the site shares a missing variable with it.
    #[inline]
    pub fn link(&self, site: Site) -> Option<usize> {
        let node = &self.nodes[site.place as usize];
        (site.missing & node.shared != 0).then_some(node.above)
    }

    /// The number of cells that agree with a site.
    pub fn width(&self, site: Site) -> usize {
        self.missing_axes(site).map(|axis| axis.levels as usize).product()
    }

    #[inline]
    pub fn missing_axes(&self, site: Site) -> impl Iterator<Item = &Axis> {
        let axes = self.nodes[site.place as usize].axes.iter().enumerate();
        axes.filter(move |(i, _)| site.missing >> i & 1 == 1).map(|(_, axis)| axis)
    }

    /// The conditional tables of the distribution proportional to the product of `potentials`.
    /// They are all 0 if that product is.
    pub fn normalize(&self, potentials: &[Table]) -> Result<Vec<Table>> {
        let (mut sites, mut posterior) = (Vec::new(), self.posterior());
        self.sites(|_| None, &mut sites);
        let possible = !posterior.collect(&sites, potentials).is_zero();
        let table = |(i, potential): (usize, &Table)| {
            let mut table = Table::filled(potential.shape.clone(), 0.0)?;
            if possible {
                posterior.shares(i).for_each(|(cell, share)| table.cells[cell] = share);
            }
            Ok(table)
        };
        potentials.iter().enumerate().map(table).collect()
    }

    pub fn posterior(&self) -> Posterior<'_> {
        Posterior {
            propagation: self,
            starts: Vec::new(),
            cells: Vec::new(),
            weights: Vec::new(),
            shares: Vec::new(),
            slots: vec![0; self.nodes.len()],
            sums: vec![Scaled::ZERO; self.widest_separator],
            masses: vec![0.0; self.widest_separator],
        }
    }
}

/// The distribution of what one row lacks. It is reused from row to row.
pub struct Posterior<'a> {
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

impl Posterior<'_> {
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
