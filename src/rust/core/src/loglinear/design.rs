//! The design of a log-linear model, with a row for each cell of each clique and not of the table.
//!
//! A term belongs to the first clique that holds it. A sum of functions of the cliques is 0 (or
//! not negative) on a set of cells exactly when, after functions of the separators are moved
//! between neighbours, each is so on its own clique. So the design has a further column, a *link*,
//! for each cell of each separator, and its size follows the tree width.

use super::echelon::{Echelon, SparseRow};
use super::terms::Terms;
use crate::data::{Projection, Shape, Table};
use crate::limits::{DESIGN_ENTRIES, DESIGN_WORK};
use crate::network::{Axis, CliqueTree};
use crate::{Result, Runtime};

/// A term's first column, and for each of its variables the axis and the step between columns.
struct Placed {
    first: usize,
    mask: u32,
    steps: Vec<(usize, usize)>,
}

pub struct Design<'a> {
    pub tree: &'a CliqueTree,
    pub terms: &'a Terms,
    placed: Vec<Vec<Placed>>,
    below: Vec<Vec<usize>>,
    /// The first link of each place.
    links: Vec<usize>,
    priorities: Vec<usize>,
}

impl<'a> Design<'a> {
    pub fn new(tree: &'a CliqueTree, terms: &'a Terms) -> Result<Self> {
        let axes: Vec<Vec<Axis>> = tree.shapes.iter().map(Axis::all).collect();
        let mut placed: Vec<Vec<Placed>> = tree.shapes.iter().map(|_| Vec::new()).collect();
        // Eliminating from the leaves keeps the fill-in inside each clique.
        let mut priorities = Vec::with_capacity(terms.columns());
        for term in &terms.list {
            let (home, mut step) = (tree.home(&term.variables), 1);
            let locate = |&v: &usize| {
                let axis = axes[home].partition_point(|axis| axis.variable < v);
                let next = step * (terms.seen[v].len() - 1);
                (axis, std::mem::replace(&mut step, next))
            };
            let steps: Vec<(usize, usize)> = term.variables.iter().map(locate).collect();
            let mask = steps.iter().map(|&(axis, _)| 1 << axis).sum();
            placed[home].push(Placed { first: term.columns.start, mask, steps });
            priorities.resize(term.columns.end, 2 * home + 1);
        }
        let work = |(shape, own): (&Shape, &Vec<Placed>)| shape.cells() as f64 * own.len() as f64;
        DESIGN_WORK.check(tree.shapes.iter().zip(&placed).map(work).sum(), &[])?;
        let (mut below, mut links) = (vec![Vec::new(); placed.len()], Vec::new());
        for (place, above) in tree.above.iter().enumerate() {
            links.push(priorities.len());
            if let Some(above) = *above {
                below[above].push(place);
                priorities.resize(priorities.len() + tree.separator(place).cells(), 2 * place);
            }
        }
        Ok(Self { tree, terms, placed, below, links, priorities })
    }

    /// The coefficients, and then the links.
    pub fn columns(&self) -> usize {
        self.priorities.len()
    }

    /// Gives `visit` the place, cell and row of each `wanted` cell whose levels all occur, from
    /// the leaves up.
    pub fn rows(
        &self,
        wanted: impl Fn(usize, usize) -> bool,
        runtime: &Runtime,
        mut visit: impl FnMut(usize, usize, &SparseRow) -> Result<()>,
    ) -> Result<()> {
        let mut row = SparseRow::new();
        for (place, shape) in self.tree.shapes.iter().enumerate().rev() {
            let axes = Axis::all(shape);
            let own_link = self.tree.above[place].map(|_| (place, -1.0));
            let neighbours = self.below[place].iter().map(|&child| (child, 1.0)).chain(own_link);
            let link = |(at, sign): (usize, f64)| {
                (self.links[at], Projection::new(shape, &self.tree.separator(at)), sign)
            };
            let links: Vec<(usize, Projection, f64)> = neighbours.map(link).collect();
            let mut contrasts = vec![0; axes.len()];
            for cell in (0..shape.cells()).filter(|&cell| wanted(place, cell)) {
                runtime.check()?;
                let Some(raised) = self.contrasts(&axes, cell, &mut contrasts) else { continue };
                let active = self.placed[place].iter().filter(|term| term.mask & !raised == 0);
                row.clear();
                row.extend(active.map(|term| {
                    let steps = term.steps.iter().map(|&(axis, step)| (contrasts[axis] - 1) * step);
                    (term.first + steps.sum::<usize>(), 1.0)
                }));
                row.extend(links.iter().map(|(first, to, sign)| (first + to.place(cell), *sign)));
                visit(place, cell, &row)?;
            }
        }
        Ok(())
    }

    /// Numbers the cell's levels among those that occur, and marks the axes off their baseline.
    fn contrasts(&self, axes: &[Axis], cell: usize, contrasts: &mut [usize]) -> Option<u32> {
        let mut raised = 0;
        for (i, axis) in axes.iter().enumerate() {
            let level = axis.level(cell as u32) as usize;
            contrasts[i] = self.terms.seen[axis.variable].binary_search(&level).ok()?;
            raised |= u32::from(contrasts[i] > 0) << i;
        }
        Some(raised)
    }

    /// The equations that set each row with a positive cell in `support` to `target` of it.
    pub fn equations(
        &self,
        support: &[Table],
        target: impl Fn(usize, usize) -> f64,
        runtime: &Runtime,
    ) -> Result<Echelon> {
        let mut echelon = self.no_equations();
        let positive = |place: usize, cell: usize| support[place].cells[cell] > 0.0;
        self.rows(positive, runtime, |place, cell, row| {
            echelon.add(row, target(place, cell));
            DESIGN_ENTRIES.check(echelon.entries() as f64, &[])
        })?;
        Ok(echelon)
    }

    pub fn no_equations(&self) -> Echelon {
        Echelon::new(self.priorities.clone(), 0.25)
    }

    /// The rank of the full table's design, on the cells where the consistent `marginals` are all
    /// positive.
    pub fn rank(&self, marginals: &[Table], runtime: &Runtime) -> Result<usize> {
        let mut links = 0;
        for (block, marginal) in self.tree.blocks.iter().zip(marginals).skip(1) {
            links += marginal.sum_onto(&block.parents)?.positive_cells();
        }
        Ok(self.equations(marginals, |_, _| 0.0, runtime)?.rank() - links)
    }
}

/// Whether every cell over the levels `seen` is positive.
pub fn is_positive(marginals: &[Table], seen: &[Vec<usize>]) -> bool {
    marginals.iter().all(|table| {
        table.positive_cells() == table.shape.variables.iter().map(|&v| seen[v].len()).product()
    })
}
