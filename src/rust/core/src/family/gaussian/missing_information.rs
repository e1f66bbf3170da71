//! The observed information is the complete information less the conditional variance of the
//! complete-data score (Louis 1982).
//!
//! The score of entry a of column u is −Σ z_a (uᵀz), so all that is needed is the conditional
//! covariance of the products z_a z_c. With a row's conditional mean d and covariance C, that is
//! built from B^{cd} = Σ C_cd (d dᵀ + ½ C), to which only the rows that lack both c and d add.

use super::conditional::{Concentration, Conditional};
use super::incomplete_rows::IncompleteRows;
use super::root::RootColumn;
use crate::data::Moments;
use crate::limits::COUPLED_PARAMETERS;
use crate::linalg::{add_row_products, select, Cholesky, Dependent, Matrix, Vector};
use crate::{memory, Cause, Result, Runtime};

/// A place in z and a column's number among the coupled ones.
type Parameter = (usize, usize);

/// The information about the columns whose regressions have values filled in.
pub struct Parts {
    parameters: Vec<Parameter>,
    /// Its lower triangle.
    matrix: Matrix,
    /// The variable of each column.
    variables: Vec<usize>,
}

pub struct Coupled {
    pub parameters: Vec<Parameter>,
    pub factor: Cholesky,
}

pub fn coupled_information(
    columns: &[&RootColumn],
    moments: &[Moments],
    cases: impl Fn(usize) -> f64,
    incomplete: &IncompleteRows,
    concentration: &Concentration,
    runtime: &Runtime,
) -> Result<Parts> {
    let side = incomplete.batches[0].closure.len() + 1;
    let mut root = Matrix::zeros(side, columns.len());
    let mut users: Vec<Vec<usize>> = vec![Vec::new(); side];
    for (j, column) in columns.iter().enumerate() {
        for (&a, &entry) in column.places.iter().zip(&column.entries) {
            root[(a, j)] = entry;
            users[a].push(j);
        }
    }
    let parameters: Vec<Parameter> =
        (0..side).flat_map(|a| users[a].iter().map(move |&j| (a, j))).collect();
    COUPLED_PARAMETERS.check(parameters.len() as f64, &[])?;
    memory::afford::<f64>(4 * parameters.len().pow(2))?;
    let sums = PairSums::of(incomplete, concentration, side, runtime)?;
    let mut matrix = Matrix::zeros(parameters.len(), parameters.len());
    subtract_score_variance(&mut matrix, &sums, &root, &users, runtime)?;
    let number =
        |a: usize, j: usize| parameters.binary_search(&(a, j)).expect("the column uses the place");
    for (j, column) in columns.iter().enumerate() {
        let moments = &moments[column.block];
        let variables: Vec<usize> = column.places[1..].iter().map(|place| place - 1).collect();
        let rows: Vec<(usize, usize)> =
            column.places.iter().map(|&a| number(a, j)).zip(moments.places(&variables)).collect();
        for (&(i, a), &(k, b)) in
            rows.iter().flat_map(|first| rows.iter().map(move |second| (first, second)))
        {
            matrix[(i, k)] += moments.products[(a, b)];
        }
        let (own, last) = (rows[rows.len() - 1].0, column.entries[rows.len() - 1]);
        matrix[(own, own)] += cases(column.block) / (last * last);
    }
    let variables =
        columns.iter().map(|column| column.places[column.places.len() - 1] - 1).collect();
    Ok(Parts { parameters, matrix, variables })
}

impl Parts {
    /// Pins a product lᵀ M r, given by its two images, for each direction in which the likelihood
    /// is flat. That changes the variance of nothing that is identified.
    pub fn pin(&mut self, columns: &[&RootColumn], products: &[[Vector; 2]], cases: f64) {
        let pull = |image: &Vector| -> Vec<f64> {
            let of = |column: &&RootColumn| {
                column.places.iter().zip(&column.entries).map(|(&a, u)| u * image[a]).sum()
            };
            columns.iter().map(of).collect()
        };
        let mut gradients = Matrix::zeros(self.parameters.len(), products.len());
        for (mut gradient, [l, r]) in gradients.column_iter_mut().zip(products) {
            let (left, right) = (pull(l), pull(r));
            let derivatives =
                self.parameters.iter().map(|&(a, j)| l[a] * right[j] + r[a] * left[j]);
            gradient.copy_from(&Vector::from_iterator(self.parameters.len(), derivatives));
        }
        if !products.is_empty() {
            self.matrix.gemm(cases, &gradients, &gradients.transpose(), 1.0);
        }
    }

    pub fn factor(self, runtime: &Runtime) -> Result<Coupled> {
        match Cholesky::relative(self.matrix, 1e-13, runtime)? {
            Ok(factor) => Ok(Coupled { parameters: self.parameters, factor }),
            Err(Dependent(failed)) => {
                let (place, column) = self.parameters[failed];
                let variables = place.checked_sub(1).into_iter().chain([self.variables[column]]);
                Err(Cause::FlatLikelihood.of(crate::sets::collect(variables)))
            }
        }
    }
}

/// B^{cd} for each c ≥ d, unless no row lacks both.
struct PairSums {
    side: usize,
    sums: Vec<Option<Matrix>>,
}

/// A pattern's conditional covariance, and its rows with their conditional means.
struct Completed<'a> {
    missing: &'a [usize],
    weight: f64,
    covariance: Matrix,
    rows: Vec<f64>,
}

impl PairSums {
    fn of(
        incomplete: &IncompleteRows,
        concentration: &Concentration,
        side: usize,
        runtime: &Runtime,
    ) -> Result<Self> {
        let batches = runtime.map(&incomplete.batches, incomplete.work, |batch| {
            let mut conditional = Conditional::default();
            let complete = batch.patterns().enumerate().map(|(number, pattern)| {
                let (missing, size) = (pattern.missing, pattern.missing.len());
                conditional.prepare(concentration, missing, batch.missing_after(number));
                let entries = conditional.covariance().flat_map(|row| &row[..size]).copied();
                let covariance = Matrix::from_iterator(size, size, entries);
                let mut rows: Vec<f64> = pattern.rows.flatten().copied().collect();
                for z in rows.chunks_exact_mut(concentration.stride) {
                    let values = conditional.means(concentration, missing, z);
                    missing.iter().zip(values).for_each(|(&place, &value)| z[place] = value);
                }
                Completed { missing, weight: pattern.weight, covariance, rows }
            });
            Ok(complete.collect::<Vec<Completed>>())
        })?;
        let mut lacking: Vec<Vec<(&Completed, usize)>> = vec![Vec::new(); side];
        for pattern in batches.iter().flatten() {
            pattern.missing.iter().zip(0..).for_each(|(&at, i)| lacking[at].push((pattern, i)));
        }
        let lacked = lacking.iter().filter(|patterns| !patterns.is_empty()).count();
        memory::afford::<f64>(lacked * lacked / 2 * side * side)?;
        let pairs: Vec<(usize, usize)> =
            (0..side).flat_map(|c| (0..=c).map(move |d| (c, d))).collect();
        let sums = runtime.map(pairs, incomplete.work * side as f64, |(c, d)| {
            let both = lacking[c].iter().filter_map(|&(pattern, i)| {
                Some((pattern, pattern.covariance[(i, pattern.missing.binary_search(&d).ok()?)]))
            });
            Ok(pair_sum(both, side, concentration.stride))
        })?;
        Ok(Self { side, sums })
    }

    fn get(&self, c: usize, d: usize) -> Option<&Matrix> {
        self.sums[c.max(d) * (c.max(d) + 1) / 2 + c.min(d)].as_ref()
    }

    /// Σ Cov(z_a z_c, z_b z_d) for all c and d, less the term B^{cd}_{ab}.
    fn product_covariances(&self, a: usize, b: usize) -> Matrix {
        let mut result =
            self.get(a, b).cloned().unwrap_or_else(|| Matrix::zeros(self.side, self.side));
        for other in 0..self.side {
            if let Some(sum) = self.get(a, other) {
                result.column_mut(other).axpy(1.0, &sum.column(b), 1.0);
            }
            if let Some(sum) = self.get(other, b) {
                result.row_mut(other).iter_mut().zip(&sum.column(a)).for_each(|(w, x)| *w += x);
            }
        }
        result
    }
}

/// B^{cd}, from each pattern that lacks both with its C_cd.
fn pair_sum<'a>(
    patterns: impl Iterator<Item = (&'a Completed<'a>, f64)>,
    side: usize,
    stride: usize,
) -> Option<Matrix> {
    let mut sum: Option<Matrix> = None;
    // Rows scaled by √|C_cd|, apart by its sign, make the sum two matrix products.
    let mut scaled: [Vec<f64>; 2] = [Vec::new(), Vec::new()];
    for (pattern, covariance) in patterns {
        let sum = sum.get_or_insert_with(|| Matrix::zeros(side, side));
        let (root, half) = (covariance.abs().sqrt(), 0.5 * pattern.weight * covariance);
        scaled[usize::from(covariance < 0.0)].extend(pattern.rows.iter().map(|x| root * x));
        for (&b, entries) in pattern.missing.iter().zip(pattern.covariance.column_iter()) {
            let column = &mut sum.as_mut_slice()[b * side..][..side];
            pattern
                .missing
                .iter()
                .zip(entries.as_slice())
                .for_each(|(&a, x)| column[a] += half * x);
        }
    }
    let mut sum = -sum?;
    add_row_products(&scaled[1], stride, &mut sum);
    sum.neg_mut();
    add_row_products(&scaled[0], stride, &mut sum);
    Some(sum)
}

/// Parameters are sorted by place, so each pair of places a ≥ b is one tile, Uᵀ W U.
fn subtract_score_variance(
    matrix: &mut Matrix,
    sums: &PairSums,
    root: &Matrix,
    users: &[Vec<usize>],
    runtime: &Runtime,
) -> Result<()> {
    let (side, count) = (sums.side, matrix.nrows());
    let used: Vec<Matrix> = users
        .iter()
        .map(|columns| select(root, &(0..side).collect::<Vec<usize>>(), columns))
        .collect();
    let transposed: Vec<Matrix> = used.iter().map(Matrix::transpose).collect();
    let mut rest = matrix.as_mut_slice();
    let mut strips: Vec<&mut [f64]> = Vec::new();
    for columns in users {
        let (strip, later) = rest.split_at_mut(columns.len() * count);
        strips.push(strip);
        rest = later;
    }
    let work = (count * count * side) as f64 / 8.0;
    runtime.map(strips.into_iter().enumerate(), work, |(b, strip)| {
        runtime.progress(|| format!("Information: variable {b} of {}", side - 1))?;
        let mut strip = nalgebra::DMatrixViewMut::from_slice(strip, count, users[b].len());
        let mut tiles: Vec<Matrix> = (b..side).map(|a| sums.product_covariances(a, b)).collect();
        // The last term is read a column at a time, as single entries would each miss the cache.
        for (c, d) in (0..side).flat_map(|d| (0..side).map(move |c| (c, d))) {
            if let Some(column) = sums.get(c, d).map(|sum| sum.column(b)) {
                tiles.iter_mut().zip(&column.as_slice()[b..]).for_each(|(w, x)| w[(c, d)] += x);
            }
        }
        let mut start: usize = users[..b].iter().map(Vec::len).sum();
        for (tile, a) in tiles.iter().zip(b..) {
            let left = &transposed[a] * tile;
            strip.rows_mut(start, users[a].len()).gemm(-1.0, &left, &used[b], 1.0);
            start += users[a].len();
        }
        Ok(())
    })?;
    Ok(())
}
