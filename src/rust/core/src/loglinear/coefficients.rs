//! The log-linear coefficients of a fit, with treatment contrasts.
//!
//! Where the fit has zeros, a coefficient may not be estimable. It is then ±∞ if every sequence
//! of coefficients that nears the fit takes it there, and NaN otherwise.

use super::cone::Cone;
use super::design::{is_positive, Design};
use super::echelon::{Echelon, SparseRow};
use super::null_space::NullSpace;
use super::terms::Terms;
use crate::data::Table;
use crate::limits::{COEFFICIENTS, DESIGN_ENTRIES};
use crate::network::{Axis, Network};
use crate::{Error, Result, Runtime};

/// A coefficient that a direction moves by more than this is not held at 0.
const SLACK: f64 = 1e-6;

/// A fit, as a log-linear model of its counts.
pub struct LogLinear {
    pub network: Network,
    pub marginals: Vec<Table>,
    pub terms: Terms,
    pub total: f64,
    allowed: Vec<Table>,
}

/// Which coefficients the fit determines.
pub struct Estimability {
    pub estimable: Vec<bool>,
    /// Columns without which the design has full rank on the cells with a positive fit.
    pub redundant: Vec<bool>,
}

impl LogLinear {
    /// Each of `allowed` is 0 at cells that are impossible.
    pub fn new(
        network: Network,
        generators: &[Vec<usize>],
        allowed: Vec<Table>,
        total: f64,
    ) -> Result<Self> {
        let marginals = network.marginals()?;
        let terms = Terms::new(generators, network.tree.levels_seen(&marginals)?)?;
        COEFFICIENTS.check(terms.columns() as f64, &[])?;
        Ok(Self { network, marginals, terms, total, allowed })
    }

    pub fn is_positive(&self) -> bool {
        is_positive(&self.marginals, &self.terms.seen)
    }

    pub fn coefficients(&self, runtime: &Runtime) -> Result<Vec<f64>> {
        let mut values = match self.is_positive() {
            true => self.contrasts(),
            false => self.on_boundary(runtime)?,
        };
        values[0] += self.total.ln();
        Ok(values)
    }

    /// A coefficient is a repeated difference from the baseline, and log p is a sum over cliques.
    fn contrasts(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.terms.columns()];
        for conditional in &self.network.conditionals {
            let mut table = conditional.clone();
            table.apply(f64::ln);
            self.add_corners(table, -1.0, &mut values);
        }
        values
    }

    /// The coefficients of a function of the variables of one generator.
    pub fn coefficients_of(&self, function: Table) -> Vec<f64> {
        let mut values = vec![0.0; self.terms.columns()];
        self.add_corners(function, -1.0, &mut values);
        values
    }

    /// The variances of the coefficients of a decomposable model with a positive fit to complete
    /// data: sums of reciprocal counts over cliques, less those over separators (Goodman 1970).
    pub fn decomposable_variances(&self) -> Result<Vec<f64>> {
        let mut variances = vec![0.0; self.terms.columns()];
        for (mut table, sign) in self.signed_margins()? {
            table.apply(|p| sign / (p * self.total));
            self.add_corners(table, 1.0, &mut variances);
        }
        Ok(variances)
    }

    /// The probabilities of each clique with sign 1, and of each later separator with sign −1.
    pub fn signed_margins(&self) -> Result<Vec<(Table, f64)>> {
        let mut margins: Vec<_> = self.marginals.iter().map(|table| (table.clone(), 1.0)).collect();
        for (block, marginal) in self.network.tree.blocks.iter().zip(&self.marginals).skip(1) {
            margins.push((marginal.sum_onto(&block.parents)?, -1.0));
        }
        Ok(margins)
    }

    /// Along each axis, adds `sign` times the baseline's cell to the others. Then adds each
    /// coefficient's corner to its entry of `sums`.
    fn add_corners(&self, mut table: Table, sign: f64, sums: &mut [f64]) {
        self.along_axes(&mut table, |baseline, other| *other += sign * *baseline);
        for (column, cell) in self.terms.corners(&table.shape) {
            sums[column] += table.cells[cell];
        }
    }

    /// Axis by axis, gives `change` each cell off the baseline with its cell on the baseline.
    pub fn along_axes(&self, table: &mut Table, change: impl Fn(&mut f64, &mut f64)) {
        for Axis { variable, levels, stride } in Axis::all(&table.shape) {
            let (seen, stride) = (&self.terms.seen[variable], stride as usize);
            for slab in table.cells.chunks_mut(levels as usize * stride) {
                let (low, high) = slab.split_at_mut((seen[0] + 1) * stride);
                for &level in &seen[1..] {
                    let others = &mut high[(level - seen[0] - 1) * stride..][..stride];
                    low[seen[0] * stride..].iter_mut().zip(others).for_each(|(a, b)| change(a, b));
                }
            }
        }
    }

    fn on_boundary(&self, runtime: &Runtime) -> Result<Vec<f64>> {
        let design = Design::new(&self.network.tree, &self.terms)?;
        let (equations, aliased) = self.equations(&design, runtime)?;
        let mut values = equations.solution();
        values.truncate(self.terms.columns());
        let open: Vec<usize> =
            (0..values.len()).filter(|&c| !equations.spans(&[(c, 1.0)])).collect();
        open.iter().chain(&aliased).for_each(|&column| values[column] = f64::NAN);
        match self.limits(&design, &equations, &open, runtime) {
            Ok(limits) => open.iter().zip(limits).for_each(|(&c, limit)| values[c] = limit),
            Err(Error::TooLarge { .. }) => (),
            Err(other) => return Err(other),
        }
        Ok(values)
    }

    /// The equations that the fit puts on the coefficients, and the columns that structural zeros
    /// make redundant. As in `glm()`, those are the last that could be, and are held at 0.
    fn equations(&self, design: &Design, runtime: &Runtime) -> Result<(Echelon, Vec<usize>)> {
        let target = |place: usize, cell: usize| self.network.conditionals[place].cells[cell].ln();
        let mut equations = design.equations(&self.marginals, target, runtime)?;
        let mut aliased = Vec::new();
        if !self.allowed.is_empty() {
            let possible = design.equations(&self.possible()?, |_, _| 0.0, runtime)?;
            let redundant = self.redundant(design, &possible, runtime)?;
            aliased = (0..redundant.len()).filter(|&column| redundant[column]).collect();
        }
        aliased.iter().for_each(|&column| equations.add(&[(column, 1.0)], 0.0));
        equations.refresh();
        Ok((equations, aliased))
    }

    fn possible(&self) -> Result<Vec<Table>> {
        self.network.tree.possible_cells(&self.allowed, &self.terms.seen)
    }

    /// The columns that are combinations of earlier ones: those at which a null vector ends.
    fn redundant(
        &self,
        design: &Design,
        equations: &Echelon,
        runtime: &Runtime,
    ) -> Result<Vec<bool>> {
        let columns = self.terms.columns();
        let mut null_space = Echelon::new((0..columns).collect(), 0.0);
        for free in (0..design.columns()).filter(|&column| !equations.is_pivot(column)) {
            runtime.check()?;
            let mut vector = equations.null_vector(free);
            vector.retain(|&(column, _)| column < columns);
            null_space.add(&vector, 0.0);
            DESIGN_ENTRIES.check(null_space.entries() as f64, &[])?;
        }
        Ok((0..columns).map(|column| null_space.is_pivot(column)).collect())
    }

    /// The limit of each `open` coefficient. Coefficients run off against a direction of the cone
    /// that is 0 on the cells with a positive fit, and positive on the other possible cells.
    fn limits(
        &self,
        design: &Design,
        equations: &Echelon,
        open: &[usize],
        runtime: &Runtime,
    ) -> Result<Vec<f64>> {
        if open.is_empty() {
            return Ok(Vec::new());
        }
        let space = NullSpace::new(equations, &vec![true; design.columns()], runtime)?;
        let (possible, mut rows, mut entries): (_, Vec<SparseRow>, _) =
            (self.possible()?, Vec::new(), 0);
        let vanishes = |place: usize, cell: usize| {
            possible[place].cells[cell] > 0.0 && self.marginals[place].cells[cell] == 0.0
        };
        design.rows(vanishes, runtime, |_, _, row| {
            rows.push(row.clone());
            entries += row.len();
            DESIGN_ENTRIES.check(entries as f64, &[])
        })?;
        let mut cone = Cone::new(space, rows);
        let mut moves = vec![[false; 2]; open.len()];
        for (i, &column) in open.iter().enumerate() {
            for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
                if moves[i][side] {
                    continue;
                }
                let Some(direction) = cone.furthest(&[(column, sign)], runtime)? else {
                    moves[i] = [true; 2];
                    continue;
                };
                for (moves, &column) in moves.iter_mut().zip(open) {
                    moves[0] |= direction[column] > SLACK;
                    moves[1] |= direction[column] < -SLACK;
                }
            }
        }
        let limit = |moves: [bool; 2]| match moves {
            [true, false] => f64::NEG_INFINITY,
            [false, true] => f64::INFINITY,
            _ => f64::NAN,
        };
        Ok(moves.into_iter().map(limit).collect())
    }

    pub fn estimability(&self, runtime: &Runtime) -> Result<Estimability> {
        let columns = self.terms.columns();
        if self.is_positive() {
            return Ok(Estimability {
                estimable: vec![true; columns],
                redundant: vec![false; columns],
            });
        }
        let design = Design::new(&self.network.tree, &self.terms)?;
        let (equations, aliased) = self.equations(&design, runtime)?;
        let mut estimable: Vec<bool> = (0..columns).map(|c| equations.spans(&[(c, 1.0)])).collect();
        let mut redundant = self.redundant(&design, &equations, runtime)?;
        for column in aliased {
            (estimable[column], redundant[column]) = (false, true);
        }
        Ok(Estimability { estimable, redundant })
    }
}
