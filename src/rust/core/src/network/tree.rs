//! A junction tree with a table for each clique, and the passes over it.

use super::Propagation;
use crate::data::{levels::levels_seen, Counts, Shape, Table};
use crate::limits::TREE_CELLS;
use crate::structure::pieces::Split;
use crate::structure::{GeneratingClass, JunctionTree};
use crate::{block, sets, Block, Result, Runtime, VarSet};

/// A junction tree with the shapes of its tables. Parents come first.
#[derive(Clone, Debug)]
pub struct CliqueTree {
    /// The number of levels of each variable.
    pub levels: Vec<usize>,
    pub blocks: Vec<Block>,
    /// The place above each but the first. Separate components hang on empty separators.
    pub above: Vec<Option<usize>>,
    pub shapes: Vec<Shape>,
    introduced_at: Vec<usize>,
}

impl CliqueTree {
    pub fn new(tree: &JunctionTree, levels: &[usize]) -> Result<Self> {
        let mut introduced_at = vec![0; levels.len()];
        for (place, block) in tree.blocks.iter().enumerate() {
            block.variables.iter().for_each(|&v| introduced_at[v] = place);
        }
        let shapes = tree.blocks.iter().map(|block| Shape::new(&block.scope(), levels));
        let above = tree.attachments.iter().enumerate();
        Ok(Self {
            levels: levels.to_vec(),
            blocks: tree.blocks.clone(),
            above: above.map(|(place, at)| at.or(place.checked_sub(1))).collect(),
            shapes: shapes.collect::<Result<_>>()?,
            introduced_at,
        })
    }

    /// The tree of a chordal cover, unless the fill-in makes its tables too large.
    pub fn of_cover(tree: &JunctionTree, levels: &[usize]) -> Result<Self> {
        let cells = |clique: &VarSet| clique.iter().map(|&v| levels[v] as f64).product::<f64>();
        let cliques = block::scopes(&tree.blocks);
        if let Some(largest) = cliques.iter().max_by(|a, b| cells(a).total_cmp(&cells(b))) {
            TREE_CELLS.check(cliques.iter().map(cells).sum(), largest)?;
        }
        Self::new(tree, levels)
    }

    /// A tree in which some clique holds each of `sets`.
    pub fn covering(sets: Vec<VarSet>, levels: &[usize], runtime: &Runtime) -> Result<Self> {
        let class = GeneratingClass::new(levels.len(), sets);
        match class.junction_tree() {
            Some(tree) => Self::new(&tree, levels),
            None => {
                Self::of_cover(&Split::of(&class, &[], &log_levels(levels), runtime)?.tree, levels)
            }
        }
    }

    /// The tree of one clique.
    pub fn saturated(levels: &[usize]) -> Result<Self> {
        let all: VarSet = (0..levels.len()).collect();
        Self::new(&JunctionTree::new(levels.len(), &[all]).expect("one clique"), levels)
    }

    /// The first place that holds `set`, which must lie in some clique.
    pub fn home(&self, set: &[usize]) -> usize {
        set.iter().map(|&v| self.introduced_at[v]).max().unwrap_or(0)
    }

    pub fn separator(&self, place: usize) -> Shape {
        self.shapes[place].restrict(&self.blocks[place].parents)
    }

    pub fn cliques(&self) -> Vec<VarSet> {
        block::scopes(&self.blocks)
    }

    pub fn cells(&self) -> usize {
        self.shapes.iter().map(Shape::cells).sum()
    }

    pub fn filled(&self, value: f64) -> Result<Vec<Table>> {
        self.shapes.iter().map(|shape| Table::filled(shape.clone(), value)).collect()
    }

    /// A table for each clique, whose product is that of `factors`.
    pub fn gather<'t>(&self, factors: impl IntoIterator<Item = &'t Table>) -> Result<Vec<Table>> {
        let mut tables = self.filled(1.0)?;
        for factor in factors {
            tables[self.home(&factor.shape.variables)].combine(factor, |own, other| own * other);
        }
        Ok(tables)
    }

    /// The margin over `set` of tables that agree where they overlap.
    pub fn margin(&self, tables: &[Table], set: &[usize]) -> Result<Table> {
        tables[self.home(set)].sum_onto(set)
    }

    /// The margin over each of `sets`, with few passes over any one table.
    pub fn margins(
        &self,
        tables: &[Table],
        sets: &[VarSet],
        runtime: &Runtime,
    ) -> Result<Vec<Table>> {
        let mut homed: Vec<Vec<usize>> = vec![Vec::new(); tables.len()];
        sets.iter().enumerate().for_each(|(i, set)| homed[self.home(set)].push(i));
        let mut margins: Vec<Option<Table>> = vec![None; sets.len()];
        for (table, numbers) in tables.iter().zip(homed) {
            let Shape { variables, levels } = &table.shape;
            let local: Vec<VarSet> =
                numbers.iter().map(|&i| sets::positions(&sets[i], variables)).collect();
            let shape = Shape::alone(levels);
            let sums = Counts::Table { shape, cells: &table.cells }.margins(&local, runtime)?;
            for (i, sum) in numbers.into_iter().zip(sums) {
                margins[i] =
                    Some(Table { shape: table.shape.restrict(&sets[i]), cells: sum.cells });
            }
        }
        Ok(margins.into_iter().flatten().collect())
    }

    pub fn conditionals(&self, margins: &[Table]) -> Result<Vec<Table>> {
        margins.iter().zip(&self.blocks).map(|(t, block)| t.conditional(&block.parents)).collect()
    }

    /// The probabilities of each clique, by one pass from the root.
    pub fn marginals(&self, mut conditionals: Vec<Table>) -> Result<Vec<Table>> {
        for (place, above) in self.above.iter().enumerate() {
            let parents = &self.blocks[place].parents;
            if let Some(above) = above.filter(|_| !parents.is_empty()) {
                let message = conditionals[above].sum_onto(parents)?;
                conditionals[place].combine(&message, |own, given| own * given);
            }
        }
        Ok(conditionals)
    }

    /// The probabilities of each clique under the distribution proportional to the product of
    /// `potentials`. They are all 0 if that product is.
    pub fn calibrate(&self, potentials: &[Table]) -> Result<Vec<Table>> {
        self.marginals(Propagation::new(self)?.normalize(potentials)?)
    }

    /// The levels of each variable that have a positive margin.
    pub fn levels_seen(&self, margins: &[Table]) -> Result<Vec<VarSet>> {
        levels_seen(&self.blocks, margins)
    }

    /// The number of cells of the full table at which every clique's table is positive.
    pub fn positive_cells(&self, tables: &[Table]) -> Result<f64> {
        let mut ways = tables.to_vec();
        ways.iter_mut().for_each(|table| table.apply(|cell| f64::from(cell > 0.0)));
        for (place, above) in self.above.iter().enumerate().rev() {
            if let Some(above) = *above {
                let message = ways[place].sum_onto(&self.blocks[place].parents)?;
                // A count may have overflowed, and 0 × ∞ must be 0.
                ways[above].combine(&message, |a, b| if a.min(b) == 0.0 { 0.0 } else { a * b });
            }
        }
        Ok(ways[0].total())
    }

    /// Tables that are positive at the cells of each clique that extend to a possible cell: one
    /// whose levels are all `seen`, and at which none of `allowed` is 0.
    pub fn possible_cells(&self, allowed: &[Table], seen: &[VarSet]) -> Result<Vec<Table>> {
        let mut occurring = Vec::new();
        for (variable, levels) in seen.iter().enumerate() {
            let mut table = Table::filled(Shape::new(&[variable], &self.levels)?, 0.0)?;
            levels.iter().for_each(|&level| table.cells[level] = 1.0);
            occurring.push(table);
        }
        self.calibrate(&self.gather(allowed.iter().chain(&occurring))?)
    }
}

/// The rank of a design on its positive cells: one more than the number of free conditional
/// probabilities that are positive.
pub fn design_rank(blocks: &[Block], margins: &[Table]) -> Result<f64> {
    let mut rank = 1;
    for (block, margin) in blocks.iter().zip(margins) {
        rank += margin.positive_cells() - margin.sum_onto(&block.parents)?.positive_cells();
    }
    Ok(rank as f64)
}

/// The weights under which a chordal cover has small tables.
pub fn log_levels(levels: &[usize]) -> Vec<f64> {
    levels.iter().map(|&levels| (levels as f64).ln()).collect()
}
