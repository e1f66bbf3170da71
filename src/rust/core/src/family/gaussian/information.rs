//! Variances from the observed information, by the delta method.
//!
//! The parameters are the entries of the root U. Since M⁻¹ = U Uᵀ but for a constant, a term
//! lᵀ dM r has the gradient −(M l)(Uᵀ M r)ᵀ − (M r)(Uᵀ M l)ᵀ. Gradients are whitened by the
//! Cholesky factor of the information, and covariances are then their inner products.

use super::e_step::expect;
use super::identification::flat_directions;
use super::incomplete_rows::IncompleteRows;
use super::least_squares::factor;
use super::missing_information::{coupled_information, Coupled};
use super::quantities::{correlation_terms, Part, Quantities, Role, Target, Term};
use super::refinement::Refining;
use super::root::{Root, RootColumn};
use super::{Alias, Estimate};
use crate::data::moments::places;
use crate::infer::covariance::Covariance;
use crate::limits::{GRADIENT_ENTRIES, MATRIX_ENTRIES};
use crate::linalg::{products_of_panels, Cholesky, Matrix, Vector};
use crate::runtime::chunks;
use crate::{memory, structure::Pair, Cause, Result, Runtime};
use std::f64::consts::FRAC_1_SQRT_2;

const PANEL: usize = 256;

/// The covariance of some targets' estimates.
pub struct DeltaMethod<'a> {
    pub(super) estimate: Estimate<'a>,
    information: Information,
    pub quantities: Quantities,
    /// The pairs whose concentration would have to be held at 0 if the data were complete.
    absent: Vec<Pair>,
}

impl<'a> DeltaMethod<'a> {
    /// From the observed information.
    pub fn new(estimate: Estimate<'a>, targets: &[Target], runtime: &Runtime) -> Result<Self> {
        let Estimate { model, normal, sample } = estimate;
        let quantities =
            Quantities::of(targets, normal, &sample.shift, &Default::default(), runtime)?;
        let zeros: Vec<Pair> = model.pairs(false).collect();
        // With complete data, the means are orthogonal to all that a graph constrains.
        let is_mean = |own: &Target| own.part == Part::Coefficients && own.block.parents.is_empty();
        let absent = if targets.iter().all(is_mean) { Vec::new() } else { zeros.clone() };
        let mut information = Information::observed(estimate, runtime)?;
        let is_complete = sample.patterns.incomplete_variables().is_empty();
        information.hold_at_zero(if is_complete { &absent } else { &zeros }, runtime)?;
        Ok(Self { estimate, information, quantities, absent })
    }

    pub fn is_complete(&self) -> bool {
        self.estimate.sample.patterns.incomplete_cases() == 0.0
    }

    /// The variances that the same cases would have given, had they been complete.
    pub fn complete_variances(&self, runtime: &Runtime) -> Result<Vec<f64>> {
        self.complete_information(runtime)?.variances(&self.quantities, runtime)
    }

    pub(super) fn columns(&self) -> &[RootColumn] {
        &self.information.columns
    }

    /// A row for each estimate: minus its gradient, times the inverse of the information. Each
    /// column is of the returned place and column of the root.
    pub(super) fn loadings(&self, runtime: &Runtime) -> Result<(Matrix, Vec<(usize, usize)>)> {
        let (own, count) = (&self.information, self.quantities.terms.len());
        memory::afford::<f64>(4 * count * own.parameters())?;
        let solved = |mut panel: Matrix| {
            own.apply_factors(&mut panel, false);
            panel
        };
        let mut loadings = Matrix::zeros(count, own.parameters());
        for (number, panel) in own.panels(&self.quantities, solved, runtime)?.iter().enumerate() {
            loadings.rows_mut(number * PANEL, panel.nrows()).copy_from(panel);
        }
        Ok((loadings, own.order()))
    }

    pub(super) fn complete_matrix(&self, runtime: &Runtime) -> Result<Matrix> {
        self.complete_information(runtime)?.matrix(&self.quantities, runtime)
    }

    /// For each residual variance, the number of complete cases that would estimate it as well.
    pub(super) fn residual_cases(&self, runtime: &Runtime) -> Result<Vec<f64>> {
        let Quantities { residuals, images, .. } = &self.quantities;
        if self.is_complete() || residuals.is_empty() {
            return Ok(vec![f64::INFINITY; residuals.len()]);
        }
        let mut logs = Quantities { images: images.clone(), ..Quantities::default() };
        residuals
            .iter()
            .for_each(|&(own, image)| logs.push(0.0, vec![(own.recip(), image, image)]));
        Ok(self
            .information
            .variances(&logs, runtime)?
            .iter()
            .map(|variance| 2.0 / variance)
            .collect())
    }

    /// For each covariance of two variables, the number of complete cases that would estimate their
    /// correlation as well. With complete data that is known without asking.
    pub(super) fn correlation_cases(&self, runtime: &Runtime) -> Result<Vec<Option<f64>>> {
        let Quantities { roles, terms, images, .. } = &self.quantities;
        let (mut cases, mut places) = (vec![None; roles.len()], Vec::new());
        let mut correlations = Quantities::default();
        for (i, (_, role)) in roles.iter().enumerate().filter(|_| !self.is_complete()) {
            if let (&Role::Covariance { variances, correlation: r, .. }, (_, a, b)) =
                (role, terms[i][0])
            {
                if a != b {
                    correlations.push(r, correlation_terms([a, b], variances, r));
                    places.push(i);
                }
            }
        }
        if !places.is_empty() {
            correlations.images.clone_from(images);
            let variances = self.information.variances(&correlations, runtime)?;
            for ((i, r), variance) in places.into_iter().zip(correlations.estimates).zip(variances)
            {
                cases[i] = Some((1.0 - r * r).powi(2) / variance);
            }
        }
        Ok(cases)
    }

    fn complete_information(&self, runtime: &Runtime) -> Result<Information> {
        let Estimate { model, normal, sample } = self.estimate;
        let mut moments = normal.block_moments(&model.blocks, &sample.shift);
        let cases = sample.patterns.cases() + model.family.prior.cases;
        moments.iter_mut().for_each(|moments| moments.products *= cases);
        let of_block = |i: usize, order: &[usize]| {
            let columns = normal.columns(order, &sample.shift);
            let from_root = columns.and_then(|own| Cholesky::of_columns(own * cases.sqrt()));
            from_root.map_or_else(|| factor(&moments[i], order, runtime), Ok)
        };
        let mut complete = Information::new(self.estimate, of_block, |_| false, runtime)?;
        complete.hold_at_zero(&self.absent, runtime).map(|()| complete)
    }
}

impl Covariance for DeltaMethod<'_> {
    fn matrix(&self, runtime: &Runtime) -> Result<Matrix> {
        self.information.matrix(&self.quantities, runtime)
    }

    fn variances(&self, runtime: &Runtime) -> Result<Vec<f64>> {
        self.information.variances(&self.quantities, runtime)
    }
}

struct Information {
    columns: Vec<RootColumn>,
    /// The columns whose regression has nothing filled in. Each is independent of all others.
    free: Vec<usize>,
    /// The factor of the moments of each block that has a free column.
    factors: Vec<Option<Cholesky>>,
    coupled: Option<Coupled>,
    /// The whitened gradients of the model's constraints, as orthonormal rows.
    constraints: Option<Matrix>,
}

impl Information {
    fn observed(estimate: Estimate, runtime: &Runtime) -> Result<Self> {
        let Estimate { model, normal, sample } = estimate;
        let (blocks, patterns) = (&model.blocks, &sample.patterns);
        if patterns.factor_over(blocks) {
            let moments = sample.block_moments(blocks, runtime)?;
            let moments = model.adjust(&moments, runtime)?.0;
            let of_block = |i: usize, order: &[usize]| match normal.root {
                Some(_) => Refining::new(sample).factor(&moments[i], order, runtime),
                None => factor(&moments[i], order, runtime),
            };
            return Self::new(estimate, of_block, |_| false, runtime);
        }
        let mut filled = vec![false; patterns.size + 1];
        patterns.incomplete_variables().into_iter().for_each(|v| filled[v + 1] = true);
        let root = Root::of(normal, blocks, &sample.shift, runtime)?;
        let rows = IncompleteRows::to_all(blocks, sample, runtime)?;
        let moments = expect(blocks, &rows, &root, runtime)?.0;
        // Under a graph, the Hessian of the Lagrangian has the fitted moments in place of these.
        let moments = model.adjust(&moments, runtime)?.0;
        let is_coupled = |column: &RootColumn| column.places.iter().any(|&place| filled[place]);
        let of_block = |i: usize, order: &[usize]| factor(&moments[i], order, runtime);
        let mut information = Self::new(estimate, of_block, is_coupled, runtime)?;
        let coupled: Vec<_> = information.columns.iter().filter(|&own| is_coupled(own)).collect();
        if !coupled.is_empty() {
            let (cases, whole) =
                (|i| model.cases(i, &moments), root.full_concentration(blocks, normal));
            let mut parts = coupled_information(&coupled, &moments, cases, &rows, &whole, runtime)?;
            parts.pin(&coupled, &flat_products(estimate, runtime)?, moments[0].weight());
            information.coupled = Some(parts.factor(runtime)?);
        }
        Ok(information)
    }

    /// `factor` gives that of a block's moments, from its number and its order.
    fn new(
        Estimate { model, normal, sample }: Estimate,
        factor: impl Fn(usize, &[usize]) -> Result<Cholesky>,
        is_coupled: impl Fn(&RootColumn) -> bool,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (blocks, shift) = (&model.blocks, &sample.shift);
        let all: Vec<usize> = (0..shift.len()).collect();
        let mut columns: Vec<RootColumn> = Vec::new();
        for (block, entries) in Root::of(normal, blocks, shift, runtime)?.0.iter().enumerate() {
            let places = places(&blocks[block].order(), &all);
            for (column, length) in entries.column_iter().zip(blocks[block].parents.len() + 2..) {
                let entries = column.as_slice()[..length].to_vec();
                columns.push(RootColumn { block, places: places[..length].to_vec(), entries });
            }
        }
        let free: Vec<usize> = (0..columns.len()).filter(|&j| !is_coupled(&columns[j])).collect();
        let mut factors: Vec<Option<Cholesky>> = blocks.iter().map(|_| None).collect();
        for block in free.iter().map(|&j| columns[j].block) {
            if factors[block].is_none() {
                factors[block] = Some(factor(block, &blocks[block].order())?);
            }
        }
        Ok(Self { columns, free, factors, coupled: None, constraints: None })
    }

    /// Holds the concentration of each pair at 0. That is the term lᵀ dM r whose images M l and
    /// M r pick out the pair.
    fn hold_at_zero(&mut self, pairs: &[Pair], runtime: &Runtime) -> Result<()> {
        if pairs.is_empty() {
            return Ok(());
        }
        let picks = Matrix::identity(self.columns.len() + 1, self.columns.len() + 1);
        let images = picks.column_iter().map(|pick| pick.clone_owned()).collect();
        let mut zeros = Quantities { images, ..Quantities::default() };
        pairs.iter().for_each(|&(a, b)| zeros.push(0.0, vec![(1.0, a + 1, b + 1)]));
        let mut gradients = self.whitened(&zeros, &self.pulls(&zeros)?, 0..pairs.len()).transpose();
        let factor = Cholesky::relative(gradients.transpose() * &gradients, 1e-12, runtime)?;
        let factor = factor
            .map_err(|failed| Cause::FlatLikelihood.of([pairs[failed.0].0, pairs[failed.0].1]))?;
        factor.whiten_rows(&mut gradients, runtime)?;
        self.constraints = Some(gradients.transpose());
        Ok(())
    }

    fn matrix(&self, quantities: &Quantities, runtime: &Runtime) -> Result<Matrix> {
        let count = quantities.terms.len();
        MATRIX_ENTRIES.check((count as f64).powi(2), &[])?;
        memory::afford::<f64>(count * (3 * count + self.parameters()))?;
        products_of_panels(&self.panels(quantities, |panel| panel.transpose(), runtime)?, runtime)
    }

    fn variances(&self, quantities: &Quantities, runtime: &Runtime) -> Result<Vec<f64>> {
        let squares = |panel: Matrix| panel.component_mul(&panel).column_sum().as_slice().to_vec();
        Ok(self.panels(quantities, squares, runtime)?.concat())
    }

    fn parameters(&self) -> usize {
        self.columns.iter().map(|column| column.places.len()).sum()
    }

    fn panels<T: Send>(
        &self,
        quantities: &Quantities,
        reduce: impl Fn(Matrix) -> T + Sync,
        runtime: &Runtime,
    ) -> Result<Vec<T>> {
        let (count, pulls) = (quantities.terms.len(), self.pulls(quantities)?);
        runtime.map(chunks(0..count, PANEL), 20.0 * (count * self.parameters()) as f64, |range| {
            runtime.progress(|| format!("Standard error {} of {count}", range.start + 1))?;
            let mut panel = self.whitened(quantities, &pulls, range);
            if let Some(constraints) = &self.constraints {
                panel -= (constraints * panel.transpose()).transpose() * constraints;
            }
            Ok(reduce(panel))
        })
    }

    /// Uᵀ M l for each image M l, as the columns of a matrix.
    fn pulls(&self, quantities: &Quantities) -> Result<Matrix> {
        GRADIENT_ENTRIES.check(quantities.terms.len() as f64 * self.parameters() as f64, &[])?;
        memory::afford::<f64>(2 * quantities.terms.len().min(PANEL) * self.parameters())?;
        Ok(Matrix::from_fn(self.columns.len(), quantities.images.len(), |j, image| {
            let RootColumn { places, entries, .. } = &self.columns[j];
            places.iter().zip(entries).map(|(&a, entry)| entry * quantities.images[image][a]).sum()
        }))
    }

    /// A row for each quantity in `range`: its whitened gradient.
    fn whitened(
        &self,
        quantities: &Quantities,
        pulls: &Matrix,
        range: std::ops::Range<usize>,
    ) -> Matrix {
        let terms = &quantities.terms[range];
        let images = &quantities.images;
        let parameters = self.order();
        let mut panel = Matrix::from_fn(terms.len(), parameters.len(), |quantity, parameter| {
            let (a, j) = parameters[parameter];
            let derivative = |&(weight, l, r): &Term| {
                weight * (images[l][a] * pulls[(j, r)] + images[r][a] * pulls[(j, l)])
            };
            terms[quantity].iter().map(derivative).sum()
        });
        self.apply_factors(&mut panel, true);
        panel
    }

    /// The place and column of each parameter, the coupled ones first.
    fn order(&self) -> Vec<(usize, usize)> {
        let coupled = self.coupled.as_ref().map_or(&[][..], |coupled| &coupled.parameters);
        let numbers: Vec<usize> =
            (0..self.columns.len()).filter(|j| self.free.binary_search(j).is_err()).collect();
        let free =
            self.free.iter().flat_map(|&j| self.columns[j].places.iter().map(move |&a| (a, j)));
        coupled.iter().map(|&(a, k)| (a, numbers[k])).chain(free).collect()
    }

    /// Whitens the rows of `panel`, or finishes solving with the information.
    fn apply_factors(&self, panel: &mut Matrix, whiten: bool) {
        let apply = if whiten { Cholesky::whiten_leading } else { Cholesky::finish_solving };
        let mut start = 0;
        if let Some(Coupled { factor, parameters }) = &self.coupled {
            apply(factor, panel.columns_mut(0, parameters.len()));
            start = parameters.len();
        }
        for column in self.free.iter().map(|&j| &self.columns[j]) {
            let length = column.places.len();
            let factor = self.factors[column.block].as_ref().expect("a free column has a factor");
            // At the estimate, the information is the moments with their last pivot doubled.
            let last = start + length - 1;
            panel.column_mut(last).scale_mut(if whiten { 1.0 } else { FRAC_1_SQRT_2 });
            apply(factor, panel.columns_mut(start, length));
            panel.column_mut(last).scale_mut(if whiten { FRAC_1_SQRT_2 } else { 1.0 });
            start += length;
        }
    }
}

/// For each direction in which the likelihood is flat, the images M l and M r of a product lᵀ M r
/// that changes along it, with l and r standardized.
fn flat_products(
    Estimate { model, normal, sample }: Estimate,
    runtime: &Runtime,
) -> Result<Vec<[Vector; 2]>> {
    let all = normal.moments(&(0..sample.size()).collect::<Vec<usize>>(), &sample.shift).products;
    let image = |v: usize| all.column(v + 1) / all[(v + 1, v + 1)].sqrt();
    let of_alias = |alias: &Alias| {
        let constant = alias.slopes.dot(&Vector::from_column_slice(&sample.shift)) - alias.level;
        let function = alias.slopes.clone().insert_row(0, constant);
        let own = &all * &function;
        [&own / own.dot(&function).sqrt(), image(alias.variable)]
    };
    let observed_with = sample.patterns.observed_with();
    let pairs = flat_directions(model, normal, &observed_with, runtime)?;
    let of_pairs = pairs.into_iter().map(|(v, w)| [image(v), image(w)]);
    // A graph's missing edges are held at 0 later, and until then nothing holds one that is unseen.
    let pick = |v: usize| {
        Vector::from_fn(all.nrows(), |i, _| {
            f64::from(i == v + 1) * normal.covariance[(v, v)].sqrt()
        })
    };
    let unseen = model.pairs(false).filter(|&(v, w)| !observed_with[v].contains(w));
    let of_edges = unseen.map(|(v, w)| [pick(v), pick(w)]);
    Ok(of_pairs.chain(of_edges).chain(model.aliases.iter().map(of_alias)).collect())
}
