//! Influence values of log-linear coefficients, and the scores of a test between table models.
//!
//! Both are linear in a row's design vector x or, if it is incomplete, in the expectation of x
//! given what it observes.

use super::information::{generalized_inverse, information};
use crate::data::distinct::DistinctRows;
use crate::data::{Cases, Counts, Factor, Projection, Table};
use crate::infer::influence::{Influence, Lookup, Visitor};
use crate::limits::{COVARIANCE_SIDE, DESIGN_ENTRIES};
use crate::linalg::{Cholesky, Matrix, Vector};
use crate::loglinear::coefficients::LogLinear;
use crate::loglinear::design::Design;
use crate::loglinear::terms::Terms;
use crate::network::{Beliefs, CliqueTree, Network, Propagation};
use crate::structure::Structure;
use crate::{block, memory, Block, Result, Runtime, VarSet};

/// The most values that are kept for the distinct rows.
const MOST_KEPT: usize = 10_000_000;

/// `loadings` times a row's design vector, less the same of the model's mean vector.
struct DesignValues<'a> {
    model: &'a LogLinear,
    cases: &'a Cases<'a, Factor<'a>>,
    propagation: Propagation,
    /// For each cell of each clique, the columns of the terms that belong there and are 1.
    active: Vec<Vec<Vec<u32>>>,
    loadings: Matrix,
    offset: Vector,
}

fn design_values<'a>(
    model: &'a LogLinear,
    cases: &'a Cases<'a, Factor<'a>>,
    loadings: Matrix,
    runtime: &Runtime,
) -> Result<Box<dyn Influence + 'a>> {
    let (tree, columns) = (&model.network.tree, model.terms.columns());
    memory::afford::<Vec<u32>>(2 * tree.cells())?;
    let mut active: Vec<_> = tree.shapes.iter().map(|own| vec![Vec::new(); own.cells()]).collect();
    let (mut means, mut entries) = (Vector::zeros(columns), 0);
    let probability = |place: usize, cell: usize| model.marginals[place].cells[cell];
    let is_possible = |place, cell| probability(place, cell) > 0.0;
    Design::new(tree, &model.terms)?.rows(is_possible, runtime, |place, cell, row| {
        for &(column, _) in row.iter().filter(|entry| entry.0 < columns) {
            active[place][cell].push(column as u32);
            means[column] += probability(place, cell);
        }
        entries += row.len();
        DESIGN_ENTRIES.check(entries as f64, &[])
    })?;
    let (propagation, offset) = (Propagation::new(tree)?, -(&loadings * means));
    let direct = DesignValues { model, cases, propagation, active, loadings, offset };
    let (distinct, size) = (DistinctRows::of(cases, runtime)?, direct.size());
    if distinct.first.len() * size > MOST_KEPT {
        return Ok(Box::new(direct));
    }
    let work = 20.0 * (distinct.first.len() * size) as f64;
    let parts = runtime.map(distinct.first.chunks(128), work, |rows| {
        let mut values = vec![None; rows.len()];
        direct.visit(rows, &mut |i, own| values[i] = Some(own.to_vec()));
        Ok(values)
    })?;
    Ok(Box::new(Lookup { kinds: distinct.of_row, values: parts.concat(), size }))
}

impl Influence for DesignValues<'_> {
    fn size(&self) -> usize {
        self.loadings.nrows()
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let (mut sites, mut beliefs) = (Vec::new(), Beliefs::new(&self.propagation));
        let (mut design, mut values) = (vec![0.0; self.loadings.ncols()], self.offset.clone());
        for (i, &row) in rows.iter().enumerate() {
            let level = |v: usize| self.cases.columns[v].level(row as usize);
            if (0..self.cases.columns.len()).all(|v| level(v).is_none()) {
                continue;
            }
            self.propagation.sites(level, &mut sites);
            beliefs.collect(&sites, &self.model.network.conditionals);
            beliefs.distribute(&sites);
            for (place, active) in self.active.iter().enumerate() {
                for (cell, share) in beliefs.shares(place) {
                    active[cell].iter().for_each(|&column| design[column as usize] += share);
                }
            }
            values.copy_from(&self.offset);
            for (column, x) in design.iter_mut().enumerate().filter(|(_, x)| **x != 0.0) {
                values.axpy(std::mem::take(x), &self.loadings.column(column), 1.0);
            }
            visitor(i, values.as_slice());
        }
    }
}

/// The influence on a fit's coefficients, with the number of cases held fixed, and which of them
/// can be estimated.
pub fn coefficient_influence<'a>(
    model: &'a LogLinear,
    cases: &'a Cases<'a, Factor<'a>>,
    runtime: &Runtime,
) -> Result<(Box<dyn Influence + 'a>, Vec<bool>)> {
    let (inverse, estimable) = generalized_inverse(model, &Counts::Cases(cases.clone()), runtime)?;
    Ok((design_values(model, cases, inverse, runtime)?, estimable))
}

/// Two nested models, within a log-linear model that holds both, at a distribution of the larger.
pub struct NestedModels<'a> {
    ambient: LogLinear,
    small: &'a Structure,
    large: &'a Structure,
}

/// The scores of what the larger model adds, less their regression on those of the smaller.
pub struct EfficientScores<'a> {
    pub influence: Box<dyn Influence + 'a>,
    /// Their covariance in a simple random sample of complete cases from the distribution.
    pub information: Matrix,
    /// The same for each score before that regression, which is the scale of its rounding errors.
    pub scales: Vector,
}

impl<'a> NestedModels<'a> {
    /// The distribution is the product of `conditionals`, and there are `cases` in all.
    pub fn new(
        [small, large]: [&'a Structure; 2],
        conditionals: &[Table],
        (levels, cases): (&[usize], f64),
        runtime: &Runtime,
    ) -> Result<Self> {
        let sets = [generators(small), generators(large)].concat();
        let scopes = conditionals.iter().map(|table| table.shape.variables.clone());
        let tree = CliqueTree::covering(scopes.chain(sets.clone()).collect(), levels, runtime)?;
        let conditionals = Propagation::new(&tree)?.normalize(&tree.gather(conditionals)?)?;
        let ambient = LogLinear::new(Network { tree, conditionals }, &sets, Vec::new(), cases)?;
        COVARIANCE_SIDE.check(ambient.terms.columns() as f64, &[])?;
        Ok(Self { ambient, small, large })
    }

    pub fn scores<'s>(
        &'s self,
        cases: &'s Cases<'s, Factor<'s>>,
        runtime: &Runtime,
    ) -> Result<EfficientScores<'s>> {
        let side = self.ambient.terms.columns();
        memory::afford::<f64>(8 * side * side)?;
        let counts = Counts::Cases(cases.clone());
        let (mut observed, complete) = information(&self.ambient, &counts, runtime)?;
        // Where the likelihood is flat, EM stops with a curvature of either sign.
        complete.iter().for_each(|complete| observed += complete * 1e-6);
        let basis = self.tangents(self.small)?;
        // With I the information and B the basis, `pulls` is I B L⁻ᵀ, where L Lᵀ = Bᵀ I B.
        let regression = |information: &Matrix| -> Result<(Matrix, Cholesky)> {
            let mut pulls = information * &basis;
            let factor = Cholesky::regularized(basis.transpose() * &pulls, runtime)?;
            factor.whiten_rows(&mut pulls, runtime).map(|()| (pulls, factor))
        };
        let ((mut pulls, factor), mut whitened) = (regression(&observed)?, basis.clone());
        factor.whiten_rows(&mut whitened, runtime)?;
        let mut loadings = Matrix::identity(side, side) - &pulls * whitened.transpose();
        if let Some(complete) = &complete {
            pulls = regression(complete)?.0;
        }
        let mut information = complete.unwrap_or(observed);
        let mut scales = information.diagonal();
        information.gemm(-1.0, &pulls, &pulls.transpose(), 1.0);
        if let Structure::Lattice(_) = self.large {
            let tangents = self.tangents(self.large)?.transpose();
            information = &tangents * information * tangents.transpose();
            scales = tangents.component_mul(&tangents) * scales;
            loadings = tangents * loadings;
        }
        let influence = design_values(&self.ambient, cases, loadings, runtime)?;
        Ok(EfficientScores { influence, information, scales })
    }

    /// The directions in which a model lets the coefficients move, as columns.
    fn tangents(&self, model: &Structure) -> Result<Matrix> {
        let terms = &self.ambient.terms;
        let unit = |column: usize| Vector::from_fn(terms.columns(), |i, _| f64::from(i == column));
        let mut directions = vec![unit(0)];
        match model {
            Structure::Graph(class) => {
                let own = Terms::new(&class.generators, terms.seen.clone())?;
                let columns = own.list[1..].iter().flat_map(|term| terms.columns_of(term));
                directions.extend(columns.map(unit));
            }
            Structure::Lattice(lattice) => {
                for block in &lattice.blocks {
                    directions.extend(self.block_tangents(block)?);
                }
            }
        }
        Ok(Matrix::from_columns(&directions))
    }

    /// The score of a cell's probability given its parents is its indicator, less that probability
    /// times the indicator of the parents' cell.
    fn block_tangents(&self, block: &Block) -> Result<Vec<Vector>> {
        let margin = self.ambient.network.tree.margin(&self.ambient.marginals, &block.scope())?;
        let (probabilities, shape) = (margin.conditional(&block.parents)?.cells, &margin.shape);
        let given: Vec<usize> =
            Projection::new(shape, &shape.restrict(&block.parents)).places().collect();
        let tangent = |cell: usize| {
            let score = |other: usize| {
                f64::from(other == cell)
                    - probabilities[cell] * f64::from(given[other] == given[cell])
            };
            let table = Table::new(shape.clone(), (0..given.len()).map(score).collect())?;
            Ok(Vector::from_vec(self.ambient.coefficients_of(table)))
        };
        let is_free = |&cell: &usize| probabilities[cell] > 0.0 && probabilities[cell] < 1.0;
        (0..given.len()).filter(is_free).map(tangent).collect()
    }
}

fn generators(model: &Structure) -> Vec<VarSet> {
    match model {
        Structure::Graph(class) => class.generators.clone(),
        Structure::Lattice(lattice) => block::scopes(&lattice.blocks),
    }
}
