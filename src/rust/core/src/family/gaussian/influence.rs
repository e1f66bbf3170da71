//! Influence values of a normal fit's estimates.
//!
//! The score of entry a of the root's column u is −z_a (uᵀz), plus the reciprocal of that entry if
//! it is the last. An incomplete row's is the expectation of that, given what the row observes.

use super::conditional::{Concentration, Conditional};
use super::information::DeltaMethod;
use super::quantities::{Part, Target};
use super::root::{Root, RootColumn};
use super::Estimate;
use crate::data::columns::or_zero;
use crate::data::{Cases, Numeric};
use crate::infer::influence::{Influence, Visitor};
use crate::infer::leverage::Regression;
use crate::linalg::Matrix;
use crate::{Result, Runtime};

const BATCH_ROWS: usize = 128;
/// A score that moves no estimate by this many standard errors is left out.
const NEGLIGIBLE: f64 = 1e-11;

pub struct NormalInfluence<'a> {
    cases: &'a Cases<'a, Numeric<'a>>,
    shift: &'a [f64],
    covariates: usize,
    concentration: Concentration,
    /// The root's columns, each with the entries whose scores are needed.
    columns: Vec<(&'a RootColumn, Vec<usize>)>,
    /// The same as the columns of a matrix, if rows are incomplete.
    root: Matrix,
    /// A row for each estimate, and a column for each score.
    loadings: Matrix,
}

impl<'a> NormalInfluence<'a> {
    pub fn new(delta: &'a DeltaMethod<'a>, runtime: &Runtime) -> Result<Self> {
        let Estimate { model, normal, sample } = delta.estimate;
        let (loadings, mut parameters) = delta.loadings(runtime)?;
        // With complete data most estimates depend on few of the scores.
        let all: Vec<usize> = (0..sample.size()).collect();
        let scales = normal.moments(&all, &sample.shift).products.diagonal().map(f64::sqrt);
        let mut sizes = loadings.abs();
        sizes.column_iter_mut().zip(&parameters).for_each(|(mut own, &(a, _))| own *= scales[a]);
        let floors: Vec<f64> = sizes.row_iter().map(|own| NEGLIGIBLE * own.max()).collect();
        let matters = |&i: &usize| sizes.column(i).iter().zip(&floors).any(|(x, floor)| x > floor);
        let mut kept: Vec<usize> = (0..parameters.len()).filter(matters).collect();
        kept.sort_by_key(|&i| parameters[i].1);
        parameters = kept.iter().map(|&i| parameters[i]).collect();
        let columns: Vec<(&RootColumn, Vec<usize>)> = parameters
            .chunk_by(|a, b| a.1 == b.1)
            .map(|own| (&delta.columns()[own[0].1], own.iter().map(|&(a, _)| a).collect()))
            .collect();
        let mut root = Matrix::zeros(all.len() + 1, columns.len());
        for (j, (RootColumn { places, entries, .. }, _)) in columns.iter().enumerate() {
            places.iter().zip(entries).for_each(|(&a, &entry)| root[(a, j)] = entry);
        }
        let whole = Root::of(normal, &model.blocks, &sample.shift, runtime)?;
        Ok(Self {
            cases: &sample.cases,
            shift: &sample.shift,
            covariates: model.covariates,
            concentration: whole.full_concentration(&model.blocks, normal),
            columns,
            root,
            loadings: loadings.select_columns(&kept),
        })
    }

    /// Writes minus the scores of a `completed` row over zeros.
    fn scores(&self, completed: &Completed, mut out: &mut [f64]) {
        let Completed { z, missing, conditional, .. } = completed;
        let mut spread = vec![0.0; if missing.is_empty() { 0 } else { z.len() }];
        for (j, (RootColumn { places, entries, .. }, wanted)) in self.columns.iter().enumerate() {
            let residual: f64 = places.iter().zip(entries).map(|(&a, u)| u * z[a]).sum();
            if !missing.is_empty() {
                let column = self.root.column(j);
                for (&a, row) in missing.iter().zip(conditional.covariance()) {
                    spread[a] = missing.iter().zip(row).map(|(&b, c)| c * column[b]).sum();
                }
            }
            let (own, last) = (places[places.len() - 1], entries[entries.len() - 1].recip());
            let (scores, rest) = out.split_at_mut(wanted.len());
            // In a closed form these are 0, and a tiny pivot would magnify their rounding.
            if self.concentration.root.is_none() || !missing.contains(&own) {
                for (score, &a) in scores.iter_mut().zip(wanted) {
                    *score = z[a] * residual + spread.get(a).unwrap_or(&0.0)
                        - last * f64::from(a == own);
                }
            }
            out = rest;
        }
    }
}

impl Influence for NormalInfluence<'_> {
    fn size(&self) -> usize {
        self.loadings.nrows()
    }

    fn visit(&self, rows: &[u32], visitor: Visitor) {
        let (mut completed, count) = (Completed::default(), self.loadings.ncols());
        for (batch, rows) in rows.chunks(BATCH_ROWS).enumerate() {
            let (mut scores, mut observing) = (Matrix::zeros(count, rows.len()), Vec::new());
            for (i, &row) in rows.iter().enumerate() {
                completed.read(self.cases, self.shift, &self.concentration, row as usize);
                if completed.missing.len() + self.covariates < self.shift.len() {
                    self.scores(&completed, &mut scores.as_mut_slice()[i * count..][..count]);
                    observing.push(i);
                }
            }
            let values = &self.loadings * scores;
            for i in observing {
                visitor(batch * BATCH_ROWS + i, values.column(i).as_slice());
            }
        }
    }
}

/// A row z = (1, x − shift), with its conditional means at the places that are `missing`.
#[derive(Default)]
struct Completed {
    z: Vec<f64>,
    missing: Vec<usize>,
    conditional: Conditional,
}

impl Completed {
    fn read(&mut self, cases: &Cases<Numeric>, shift: &[f64], whole: &Concentration, row: usize) {
        self.z.resize(whole.stride, 0.0);
        self.z[0] = 1.0;
        self.missing.clear();
        for ((place, column), shift) in (1..).zip(&cases.columns).zip(shift) {
            let value = column.value(row) - shift;
            self.z[place] = or_zero(value);
            self.missing.extend(value.is_nan().then_some(place));
        }
        if !self.missing.is_empty() {
            self.conditional.prepare(whole, &self.missing, std::iter::empty());
            let means = self.conditional.means(whole, &self.missing, &self.z);
            self.missing.iter().zip(means).for_each(|(&place, &mean)| self.z[place] = mean);
        }
    }
}

/// The regressions among the estimates of `targets`.
pub fn regressions<'a>(targets: &[Target], cases: &Cases<Numeric<'a>>) -> Vec<Regression<'a>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for target in targets {
        let (parents, end) = (&target.block.parents, start + target.size());
        for &variable in target.block.variables.iter().filter(|_| target.part == Part::Coefficients)
        {
            found.push(Regression {
                columns: start..start + parents.len() + 1,
                response: cases.columns[variable],
                predictors: parents.iter().map(|&v| cases.columns[v]).collect(),
            });
            start += parents.len() + 1;
        }
        start = end;
    }
    found
}
