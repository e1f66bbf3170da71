//! Where a row's evidence falls on a junction tree, and the index maps that carry it along.

use super::{Beliefs, CliqueTree};
use crate::data::{Projection, Shape, Table};
use crate::limits::MODEL_CELLS;
use crate::{memory, sets, Result};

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

pub(super) struct Node {
    axes: Vec<Axis>,
    /// One bit for each axis in the separator.
    shared: u32,
    above: usize,
    /// The separator's cell for each cell of this clique, and of the clique above.
    pub from_own: Vec<u32>,
    pub from_above: Vec<u32>,
}

/// The index maps of a tree, which serve any tables on it.
pub struct Propagation {
    pub(super) nodes: Vec<Node>,
    holders: Vec<Vec<usize>>,
    pub(super) widest_separator: usize,
}

impl Propagation {
    pub fn new(tree: &CliqueTree) -> Result<Self> {
        let linked =
            |place: usize| tree.above[place].filter(|_| !tree.blocks[place].parents.is_empty());
        let cells_above =
            (0..tree.shapes.len()).filter_map(linked).map(|at| tree.shapes[at].cells());
        let mapped = cells_above.sum::<usize>() + tree.cells();
        MODEL_CELLS.check(mapped as f64, &[])?;
        memory::afford::<u32>(mapped + 8 * tree.cells())?;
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
        let (mut sites, mut beliefs) = (Vec::new(), Beliefs::new(self));
        self.sites(|_| None, &mut sites);
        let possible = !beliefs.collect(&sites, potentials).is_zero();
        let table = |(i, potential): (usize, &Table)| {
            let mut table = Table::filled(potential.shape.clone(), 0.0)?;
            if possible {
                beliefs.shares(i).for_each(|(cell, share)| table.cells[cell] = share);
            }
            Ok(table)
        };
        potentials.iter().enumerate().map(table).collect()
    }
}
