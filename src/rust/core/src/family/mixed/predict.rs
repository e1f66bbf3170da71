//! Densities, and a response given the rest of each row.

use super::{cell, CellRegression, Distribution, MixedEstimate};
use crate::data::{Cases, Patterns, Table, Variable};
use crate::limits::UNKNOWN_CELLS;
use crate::linalg::{Cholesky, Matrix, Vector};
use crate::{memory, sets, Error, Result, Runtime, VarSet};
use std::f64::consts::TAU;

impl Distribution {
    /// A row for each case: the log density of what it observes, and then the probability of each
    /// level of a discrete `response`, or the mean and standard deviation of a continuous one.
    /// The response must be missing.
    pub fn predict(
        &self,
        cases: &Cases<Variable>,
        response: Option<usize>,
        runtime: &Runtime,
    ) -> Result<Matrix> {
        let width = 1 + response.map_or(0, |v| if self.levels[v] > 0 { self.levels[v] } else { 2 });
        memory::afford::<f64>(3 * cases.rows * width)?;
        let patterns = Patterns::of(cases, runtime)?;
        let groups = patterns.group_rows(0..cases.rows, |_| true);
        let tasks: Vec<(usize, &[u32])> = (0..patterns.count())
            .flat_map(|p| groups.of(p).chunks(4096).map(move |rows| (p, rows)))
            .collect();
        let answers =
            runtime.map(tasks.iter().copied(), 50.0 * cases.values(), |(pattern, rows)| {
                let mut query = Query::new(self, &patterns.observed(pattern), response, runtime)?;
                let mut answers = vec![0.0; rows.len() * width];
                for (&row, answer) in rows.iter().zip(answers.chunks_exact_mut(width)) {
                    query.answer(cases, row as usize, answer);
                    runtime.check()?;
                }
                Ok(answers)
            })?;
        let mut result = Matrix::zeros(cases.rows, width);
        let rows = tasks.iter().flat_map(|(_, rows)| *rows);
        for (&row, answer) in
            rows.zip(answers.iter().flat_map(|answers| answers.chunks_exact(width)))
        {
            result.row_mut(row as usize).copy_from_slice(answer);
        }
        Ok(result)
    }
}

/// One pattern. Missing discrete values are summed over. Missing continuous ones enter the
/// standardized residuals linearly, so they are integrated out by least squares.
struct Query<'a> {
    levels: &'a [usize],
    observed: VarSet,
    response: Option<usize>,
    /// The blocks of what is observed or wanted, and of their ancestors. No other matters.
    tables: Vec<&'a Table>,
    regressions: Vec<(usize, &'a CellRegression)>,
    unknown_discrete: VarSet,
    unknown_continuous: VarSet,
    /// The residuals' derivatives by the unknown values, and the least squares solution.
    design: Matrix,
    solver: Matrix,
    constant: f64,
    /// The response's place among the unknown continuous values, and its variance in any one cell.
    target: Option<(usize, f64)>,
    case: Vec<f64>,
    terms: Vec<(f64, f64)>,
}

impl<'a> Query<'a> {
    fn new(
        fit: &'a Distribution,
        observed: &[usize],
        response: Option<usize>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut matters = vec![false; fit.levels.len()];
        observed.iter().chain(&response).for_each(|&v| matters[v] = true);
        let (mut tables, mut regressions) = (Vec::new(), Vec::new());
        for (block, estimate) in fit.blocks.iter().zip(&fit.estimates).rev() {
            if matters[block.variables[0]] {
                block.parents.iter().for_each(|&v| matters[v] = true);
                match estimate {
                    MixedEstimate::Discrete(table) => tables.push(table),
                    MixedEstimate::Continuous(regression) => {
                        regressions.push((block.variables[0], regression))
                    }
                }
            }
        }
        let unknown = (0..matters.len()).filter(|&v| matters[v] && !sets::contains(observed, v));
        let (unknown_discrete, unknown_continuous): (VarSet, VarSet) =
            unknown.partition(|&v| fit.levels[v] > 0);
        let cells = unknown_discrete.iter().map(|&v| fit.levels[v] as f64).product();
        UNKNOWN_CELLS.check(cells, &unknown_discrete)?;
        let mut design = Matrix::zeros(regressions.len(), unknown_continuous.len());
        let mut constant = -0.5 * (regressions.len() - unknown_continuous.len()) as f64 * TAU.ln();
        for (i, &(own, regression)) in regressions.iter().enumerate() {
            constant -= 0.5 * regression.variance.ln();
            for (&v, slope) in
                regression.predictors.iter().zip(&regression.slopes).chain([(&own, &-1.0)])
            {
                if let Ok(j) = unknown_continuous.binary_search(&v) {
                    design[(i, j)] = -slope / regression.variance.sqrt();
                }
            }
        }
        let factor = Cholesky::relative(design.transpose() * &design, 0.0, runtime)?;
        let factor = factor.map_err(|_| Error::Malformed("a variance is not positive"))?;
        constant -= 0.5 * factor.log_determinant();
        let solver = -factor.solve(design.transpose());
        let place = response.and_then(|v| unknown_continuous.binary_search(&v).ok());
        let target = place.map(|j| (j, solver.row(j).norm_squared()));
        let (levels, observed, case) =
            (&fit.levels[..], observed.to_vec(), vec![0.0; matters.len()]);
        Ok(Self {
            levels,
            observed,
            response,
            tables,
            regressions,
            unknown_discrete,
            unknown_continuous,
            design,
            solver,
            constant,
            target,
            case,
            terms: Vec::new(),
        })
    }

    /// The log density of the case as it stands, and the response's level or mean.
    fn term(&self) -> (f64, f64) {
        let case = &self.case;
        let discrete: f64 =
            self.tables.iter().map(|table| table.cells[cell(&table.shape, case)].ln()).sum();
        if discrete == f64::NEG_INFINITY {
            return (discrete, 0.0);
        }
        let residuals = self
            .regressions
            .iter()
            .map(|&(v, regression)| (case[v] - regression.mean(case)) / regression.variance.sqrt());
        let level = self.response.map_or(0.0, |v| case[v]);
        if self.unknown_continuous.is_empty() {
            return (discrete - 0.5 * residuals.map(|r| r * r).sum::<f64>(), level);
        }
        let mut residuals = Vector::from_iterator(self.regressions.len(), residuals);
        let values = &self.solver * &residuals;
        residuals.gemv(1.0, &self.design, &values, 1.0);
        (discrete - 0.5 * residuals.norm_squared(), self.target.map_or(level, |(j, _)| values[j]))
    }

    fn answer(&mut self, cases: &Cases<Variable>, row: usize, answer: &mut [f64]) {
        for &v in &self.observed {
            self.case[v] = match cases.columns[v] {
                Variable::Discrete(factor) => factor.level(row).unwrap_or(0) as f64,
                Variable::Continuous(values) => values.value(row),
            };
        }
        self.terms.clear();
        let mut has_next = true;
        while has_next {
            self.terms.push(self.term());
            has_next = self.unknown_discrete.iter().any(|&v| {
                self.case[v] = (self.case[v] + 1.0) % self.levels[v] as f64;
                self.case[v] > 0.0
            });
        }
        let highest =
            self.terms.iter().fold(f64::NEG_INFINITY, |highest, term| highest.max(term.0));
        if highest == f64::NEG_INFINITY {
            answer.fill(f64::NAN);
            answer[0] = highest;
            return;
        }
        self.terms.iter_mut().for_each(|term| term.0 = (term.0 - highest).exp());
        let total: f64 = self.terms.iter().map(|term| term.0).sum();
        let shares = || self.terms.iter().map(|&(weight, value)| (weight / total, value));
        answer[0] = self.constant + highest + total.ln();
        if let Some((_, variance)) = self.target {
            answer[1] = shares().map(|(share, value)| share * value).sum();
            answer[2] = (variance
                + shares().map(|(share, value)| share * (value - answer[1]).powi(2)).sum::<f64>())
            .sqrt();
        } else if self.response.is_some() {
            shares().for_each(|(share, level)| answer[1 + level as usize] += share);
        }
    }
}
