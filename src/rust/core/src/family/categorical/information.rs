//! The covariance of a fit's log-linear coefficients, and the leverage of its cells.
//!
//! With design row x, the information of complete data is n E[x xᵀ]. Each incomplete row loses
//! the covariance of x given what it observes (Louis 1982). One row of either matrix takes one
//! propagation, given the levels of that coefficient, so the full table is not needed.

use super::e_step::{Component, EStep};
use super::full_table::fitted_table;
use super::incomplete_rows::IncompleteRows;
use crate::data::table::ratio;
use crate::data::{Counts, Table};
use crate::infer::covariance::Covariance;
use crate::limits::COVARIANCE_SIDE;
use crate::linalg::{select, Cholesky, Matrix};
use crate::loglinear::coefficients::{Estimability, LogLinear};
use crate::loglinear::design::Design;
use crate::loglinear::terms::Term;
use crate::network::{Beliefs, CliqueTree, Propagation, Site};
use crate::{memory, Cause, Result, Runtime};

/// A direction that keeps less than this share of the complete data's information is flat.
const FLAT: f64 = 1e-7;
/// The most coefficients among which flat directions are sought.
const MOST_FLAT_SIDE: usize = 1500;

/// The inverse of the observed information about a log-linear model's coefficients.
pub struct LogLinearCovariance<'a> {
    pub model: &'a LogLinear,
    pub counts: &'a Counts<'a>,
    /// Whether the model is that of its tree, and the data are complete.
    pub has_closed_form: bool,
}

impl Covariance for LogLinearCovariance<'_> {
    fn matrix(&self, runtime: &Runtime) -> Result<Matrix> {
        let (mut inverse, estimable) = generalized_inverse(self.model, self.counts, runtime)?;
        for column in (0..estimable.len()).filter(|&column| !estimable[column]) {
            inverse.column_mut(column).fill(f64::NAN);
            inverse.row_mut(column).fill(f64::NAN);
        }
        Ok(inverse)
    }

    fn variances(&self, runtime: &Runtime) -> Result<Vec<f64>> {
        match self.has_closed_form && self.model.is_positive() {
            true => self.model.decomposable_variances(),
            false => Ok(self.matrix(runtime)?.diagonal().data.into()),
        }
    }
}

/// The coefficients, with NaN for those in which incomplete rows leave the likelihood flat.
pub fn identified_coefficients(
    model: &LogLinear,
    counts: &Counts,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let (_, estimable) = generalized_inverse(model, counts, runtime)?;
    let values = model.coefficients(runtime)?.into_iter().zip(estimable);
    Ok(values
        .map(|(value, known)| if known || value.is_infinite() { value } else { f64::NAN })
        .collect())
}

pub(super) fn generalized_inverse(
    model: &LogLinear,
    counts: &Counts,
    runtime: &Runtime,
) -> Result<(Matrix, Vec<bool>)> {
    let side = model.terms.columns();
    COVARIANCE_SIDE.check(side as f64, &[])?;
    memory::afford::<f64>(5 * side * side)?;
    let Estimability { mut estimable, redundant } = model.estimability(runtime)?;
    let kept: Vec<usize> = (0..side).filter(|&column| !redundant[column]).collect();
    let components = components(model, counts, runtime)?;
    let full = Louis::new(model, &components)?.information(runtime)?;
    let information = select(&full, &kept, &kept);
    // The intercept's row holds each column's mean, which for 0 and 1 is also its mean square.
    let scales: Vec<f64> = kept.iter().map(|&column| full[(0, column)]).collect();
    let tolerance = if components.is_empty() { 1e-14 } else { FLAT };
    let floors: Vec<f64> = scales.iter().map(|scale| scale * tolerance).collect();
    let inverse = match Cholesky::new(information, &floors, runtime)? {
        Ok(factor) => factor.inverse(runtime)?,
        Err(_) if kept.len() <= MOST_FLAT_SIDE => {
            let (inverse, flat) = pseudo_inverse(select(&full, &kept, &kept), &scales, tolerance);
            flat.into_iter().for_each(|i| estimable[kept[i]] = false);
            inverse
        }
        Err(dependent) => {
            let term = model.terms.list.iter().find(|t| t.columns.contains(&kept[dependent.0]));
            return Err(Cause::FlatLikelihood.of(term.map_or(Vec::new(), |t| t.variables.clone())));
        }
    };
    let mut padded = Matrix::zeros(side, side);
    for (j, &column) in kept.iter().enumerate() {
        kept.iter().enumerate().for_each(|(i, &row)| padded[(row, column)] = inverse[(i, j)]);
    }
    Ok((padded, estimable))
}

/// The observed information and, if rows are incomplete, that which complete ones would have.
pub(super) fn information(
    model: &LogLinear,
    counts: &Counts,
    runtime: &Runtime,
) -> Result<(Matrix, Option<Matrix>)> {
    let components = components(model, counts, runtime)?;
    let complete = (!components.is_empty()).then(|| Louis::new(model, &[])?.information(runtime));
    Ok((Louis::new(model, &components)?.information(runtime)?, complete.transpose()?))
}

fn components(model: &LogLinear, counts: &Counts, runtime: &Runtime) -> Result<Vec<Component>> {
    Ok(match IncompleteRows::find(counts, &[], runtime)? {
        Some(rows) => EStep::new(&model.network.tree, &rows, runtime)?.components,
        None => Vec::new(),
    })
}

/// The inverse within the directions that are not flat, and the columns that the flat ones move.
fn pseudo_inverse(information: Matrix, scales: &[f64], tolerance: f64) -> (Matrix, Vec<usize>) {
    let rescale = |m: Matrix| m.map_with_location(|i, j, x| x / (scales[i] * scales[j]).sqrt());
    let eigen = rescale(information).symmetric_eigen();
    let (mut root, mut moved) = (eigen.eigenvectors, vec![0.0; scales.len()]);
    for (mut vector, &value) in root.column_iter_mut().zip(&eigen.eigenvalues) {
        if value > tolerance {
            vector /= value.sqrt();
        } else {
            moved.iter_mut().zip(&vector).for_each(|(sum, x)| *sum += x * x);
            vector.fill(0.0);
        }
    }
    let flat = (0..scales.len()).filter(|&i| moved[i] > 1e-8).collect();
    (rescale(&root * root.transpose()), flat)
}

/// The observed information, a row at a time.
struct Louis<'a> {
    model: &'a LogLinear,
    propagation: Propagation,
    /// The sites of a row that observes nothing.
    everywhere: Vec<Site>,
    /// For each place, the components that hold it with its site in them.
    components_at: Vec<Vec<(&'a Component, Site)>>,
    /// For each place, the columns and corners of the terms that belong to it.
    corners: Vec<Vec<(usize, usize)>>,
}

impl<'a> Louis<'a> {
    fn new(model: &'a LogLinear, components: &'a [Component]) -> Result<Self> {
        let tree = &model.network.tree;
        let propagation = Propagation::new(tree)?;
        let mut everywhere = Vec::new();
        propagation.sites(|_| None, &mut everywhere);
        let mut components_at = vec![Vec::new(); tree.shapes.len()];
        for component in components {
            component
                .sites
                .iter()
                .for_each(|&site| components_at[site.place as usize].push((component, site)));
        }
        let mut taken = vec![false; model.terms.columns()];
        let mut corners: Vec<_> = tree.shapes.iter().map(|s| model.terms.corners(s)).collect();
        for own in &mut corners {
            own.retain(|&(column, _)| !std::mem::replace(&mut taken[column], true));
        }
        Ok(Self { model, propagation, everywhere, components_at, corners })
    }

    fn information(&self, runtime: &Runtime) -> Result<Matrix> {
        let terms = &self.model.terms;
        let columns =
            terms.list.iter().flat_map(|term| term.columns.clone().map(move |c| (term, c)));
        let work = 20.0 * (terms.columns() * self.model.network.tree.cells()) as f64;
        let rows = runtime.map(columns.collect::<Vec<_>>(), work, |(term, column)| {
            self.information_row(term, column, runtime)
        })?;
        let matrix = Matrix::from_vec(rows.len(), rows.len(), rows.concat());
        Ok((&matrix + matrix.transpose()) / 2.0)
    }

    fn information_row(&self, term: &Term, column: usize, runtime: &Runtime) -> Result<Vec<f64>> {
        let (network, levels) = (&self.model.network, self.model.terms.levels(term, column));
        let (mut sums, mut beliefs) = (network.tree.filled(0.0)?, Beliefs::new(&self.propagation));
        // Adds `weight` of the sites' log probability, times their posterior.
        let mut add = |sites: &[Site], weight: &dyn Fn(f64) -> f64| {
            let log_probability = beliefs.collect(sites, &network.conditionals).ln();
            beliefs.distribute(sites);
            beliefs.add_to(sites, weight(log_probability), &mut sums);
            log_probability
        };
        let given = |sites: &[Site]| -> Vec<Site> {
            sites.iter().map(|&site| self.propagation.observe(site, &levels)).collect()
        };
        add(&given(&self.everywhere), &|log_probability| self.model.total * log_probability.exp());
        for &(component, site) in &self.components_at[network.tree.home(&term.variables)] {
            if self.propagation.leaves_open(site, &levels) {
                runtime.check()?;
                let narrowed = given(&component.sites);
                let joint = add(&narrowed, &|_| 0.0);
                let alone =
                    add(&component.sites, &|alone| component.weight * (joint - alone).exp());
                add(&narrowed, &|_| -component.weight * (joint - alone).exp());
            }
        }
        let mut row = vec![0.0; self.model.terms.columns()];
        for (table, corners) in sums.iter_mut().zip(&self.corners) {
            self.model.along_axes(table, |baseline, other| *baseline += *other);
            corners.iter().for_each(|&(column, cell)| row[column] = table.cells[cell]);
        }
        Ok(row)
    }
}

/// The diagonal of the hat matrix of complete data, over the full table. If the model is that of
/// its tree, this has a closed form (Haberman 1974).
pub fn leverages(
    model: &LogLinear,
    is_decomposable: bool,
    counts: &Counts,
    runtime: &Runtime,
) -> Result<Table> {
    let levels = &model.network.tree.levels;
    let mut fitted = fitted_table(&model.network.conditionals, levels, model.total, runtime)?;
    let mut variances = Table::filled(fitted.shape.clone(), 0.0)?;
    if is_decomposable {
        for (margin, sign) in model.signed_margins()? {
            variances.combine(&margin, |sum, p| sum + ratio(sign, p * model.total));
        }
    } else {
        let (inverse, _) = generalized_inverse(model, counts, runtime)?;
        let tree = CliqueTree::saturated(levels)?;
        let is_positive = |_, cell: usize| fitted.cells[cell] > 0.0;
        Design::new(&tree, &model.terms)?.rows(is_positive, runtime, |_, cell, row| {
            let along =
                |&(a, _): &(usize, f64)| row.iter().map(|&(b, _)| inverse[(b, a)]).sum::<f64>();
            variances.cells[cell] = row.iter().map(along).sum();
            Ok(())
        })?;
    }
    fitted.merge(&variances, |fitted, variance| fitted * variance);
    Ok(fitted)
}
