//! Random inputs, and versions by brute force that share no code with the core.

use closedform_core::data::{Cases, Codes, Factor, Numeric, Shape, Table};
use closedform_core::linalg::{Matrix, Vector};
use closedform_core::random::{Seed, Stream};
use closedform_core::structure::GeneratingClass;
use closedform_core::{Runtime, VarSet};
use rand::seq::SliceRandom;
use rand::Rng;
use rand_distr::StandardNormal;
use std::f64::consts::TAU;

/// Runs `property` with `count` streams of random numbers.
pub fn trials(count: usize, mut property: impl FnMut(&mut Stream, &Runtime)) {
    let runtime = Runtime::detached(2);
    (0..count).for_each(|trial| property(&mut Seed(12).stream(trial), &runtime));
}

#[track_caller]
pub fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        let agree =
            a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= tolerance * (1.0 + b.abs());
        assert!(
            agree && a.is_finite() == b.is_finite(),
            "{a} is not {b}, in\n{found:?}\n{expected:?}"
        );
    }
}

pub fn subsets(size: usize) -> impl Iterator<Item = VarSet> {
    (0..1_usize << size).map(move |mask| (0..size).filter(|v| mask >> v & 1 == 1).collect())
}

pub fn is_subset(small: &[usize], large: &[usize]) -> bool {
    small.iter().all(|v| large.contains(v))
}

pub fn random_set(size: usize, share: f64, random: &mut Stream) -> VarSet {
    (0..size).filter(|_| random.random_bool(share)).collect()
}

/// Each variable is in some generator.
pub fn random_class(size: usize, random: &mut Stream) -> GeneratingClass {
    let mut terms: Vec<VarSet> = (0..size).map(|v| vec![v]).collect();
    terms.extend((0..size + 1).map(|_| random_set(size, 0.33, random)).filter(|set| set.len() < 4));
    GeneratingClass::new(size, terms)
}

/// Each new variable joins part of an earlier clique.
pub fn random_decomposable(size: usize, random: &mut Stream) -> GeneratingClass {
    let mut order: Vec<usize> = (0..size).collect();
    order.shuffle(random);
    let mut cliques: Vec<VarSet> = vec![Vec::new()];
    for variable in order {
        let mut clique = cliques[random.random_range(0..cliques.len())].clone();
        clique.retain(|_| random.random_bool(0.85));
        clique.push(variable);
        clique.sort_unstable();
        cliques.push(clique);
    }
    cliques.shuffle(random);
    GeneratingClass::new(size, cliques)
}

pub fn joins(sets: &[VarSet], a: usize, b: usize) -> bool {
    a != b && sets.iter().any(|set| set.contains(&a) && set.contains(&b))
}

pub fn is_complete(sets: &[VarSet], set: &[usize]) -> bool {
    set.iter().all(|&a| set.iter().all(|&b| a == b || joins(sets, a, b)))
}

pub fn cliques(size: usize, sets: &[VarSet]) -> Vec<VarSet> {
    let all: Vec<VarSet> = subsets(size).filter(|set| is_complete(sets, set)).collect();
    let is_maximal = |a: &&VarSet| !all.iter().any(|b| b.len() > a.len() && is_subset(a, b));
    let mut maximal: Vec<VarSet> = all.iter().filter(is_maximal).cloned().collect();
    maximal.sort();
    maximal
}

/// By taking away simplicial vertices.
pub fn is_chordal(size: usize, sets: &[VarSet]) -> bool {
    let mut left: VarSet = (0..size).collect();
    while let Some(place) = left.iter().position(|&v| {
        is_complete(sets, &left.iter().copied().filter(|&w| joins(sets, v, w)).collect::<VarSet>())
    }) {
        left.remove(place);
    }
    left.is_empty()
}

/// The edges of a graph, with that of one pair added or deleted.
pub fn toggled(size: usize, sets: &[VarSet], pair: (usize, usize)) -> Vec<VarSet> {
    let pairs = (0..size).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs.filter(|&(a, b)| joins(sets, a, b) != ((a, b) == pair)).map(|(a, b)| vec![a, b]).collect()
}

/// The levels of every cell of a table, with the first variable varying fastest.
pub fn all_cells(levels: &[usize]) -> Vec<Vec<usize>> {
    let digits = |mut cell: usize| {
        let digit = |count: &usize| {
            let level = cell % count;
            cell /= count;
            level
        };
        levels.iter().map(digit).collect()
    };
    (0..levels.iter().product()).map(digits).collect()
}

/// The place of a cell in the margin over `set`.
pub fn place(levels: &[usize], cell: &[usize], set: &[usize]) -> usize {
    set.iter().rev().fold(0, |place, &v| place * levels[v] + cell[v])
}

pub fn margin(levels: &[usize], table: &[f64], set: &[usize]) -> Vec<f64> {
    let mut sums = vec![0.0; set.iter().map(|&v| levels[v]).product()];
    all_cells(levels).iter().zip(table).for_each(|(cell, x)| sums[place(levels, cell, set)] += x);
    sums
}

/// The full table that is the product of `factors`.
pub fn product(levels: &[usize], factors: &[Table]) -> Vec<f64> {
    let at = |cell: &Vec<usize>| {
        factors.iter().map(|own| own.cells[place(levels, cell, &own.shape.variables)]).product()
    };
    all_cells(levels).iter().map(at).collect()
}

/// Iterative proportional fitting on the full table.
pub fn ipf(
    levels: &[usize],
    counts: &[f64],
    sets: &[VarSet],
    mut fitted: Vec<f64>,
    sweeps: usize,
) -> Vec<f64> {
    let cells = all_cells(levels);
    let wanted: Vec<Vec<f64>> = sets.iter().map(|set| margin(levels, counts, set)).collect();
    for (set, wanted) in sets.iter().zip(&wanted).cycle().take(sweeps * sets.len()) {
        let now = margin(levels, &fitted, set);
        for (cell, value) in cells.iter().zip(&mut fitted).filter(|(_, value)| **value > 0.0) {
            *value *= wanted[place(levels, cell, set)] / now[place(levels, cell, set)];
        }
    }
    fitted
}

pub fn random_levels(size: usize, random: &mut Stream) -> Vec<usize> {
    (0..size).map(|_| random.random_range(2..4)).collect()
}

/// Counts, of which about the share `empty` are 0.
pub fn random_table(levels: &[usize], empty: f64, random: &mut Stream) -> Table {
    let count = |_| if random.random_bool(empty) { 0.0 } else { random.random_range(1..30) as f64 };
    let shape = Shape::alone(levels);
    Table { cells: (0..shape.cells()).map(count).collect(), shape }
}

/// Columns of codes, counted from 1, with 0 where a value is missing.
pub struct Factors {
    pub levels: Vec<usize>,
    pub codes: Vec<Vec<i32>>,
    pub weights: Option<Vec<f64>>,
}

impl Factors {
    /// Each variable tends to copy the one before it.
    pub fn random(levels: &[usize], rows: usize, missing: f64, random: &mut Stream) -> Self {
        let mut last = vec![0; rows];
        let mut column = |&count: &usize| {
            let code = |last: &mut usize| {
                let new = random.random_range(0..count);
                *last = if random.random_bool(0.4) { *last % count } else { new };
                if random.random_bool(missing) {
                    0
                } else {
                    *last as i32 + 1
                }
            };
            last.iter_mut().map(code).collect()
        };
        Self {
            levels: levels.to_vec(),
            codes: levels.iter().map(&mut column).collect(),
            weights: None,
        }
    }

    /// Half the time, gives the rows weights of 0 to 3.
    pub fn perhaps_weighted(self, random: &mut Stream) -> Self {
        Self { weights: random_weights(self.codes[0].len(), random), ..self }
    }

    pub fn cases(&self) -> Cases<'_, Factor<'_>> {
        let columns = self.codes.iter().zip(&self.levels);
        let columns = columns.map(|(codes, &levels)| Factor { codes: Codes::Wide(codes), levels });
        Cases::new(columns.collect(), self.weights.as_deref()).unwrap()
    }

    pub fn rows(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        (0..self.codes[0].len()).map(|row| (row, self.weights.as_ref().map_or(1.0, |all| all[row])))
    }

    /// The `table`, with 0 in the cells that a row cannot be in.
    pub fn agreeing(&self, row: usize, table: &[f64]) -> Vec<f64> {
        let agrees = |cell: &[usize]| {
            cell.iter().zip(&self.codes).all(|(&own, all)| [0, own as i32 + 1].contains(&all[row]))
        };
        let cells = all_cells(&self.levels);
        cells.iter().zip(table).map(|(cell, &p)| if agrees(cell) { p } else { 0.0 }).collect()
    }

    /// The expected counts under a full table of probabilities, and the log-likelihood.
    pub fn expect(&self, probabilities: &[f64]) -> (Vec<f64>, f64) {
        let (mut counts, mut log_likelihood) = (vec![0.0; probabilities.len()], 0.0);
        for (row, weight) in self.rows() {
            if weight > 0.0 && self.codes.iter().any(|codes| codes[row] > 0) {
                let own = self.agreeing(row, probabilities);
                let total: f64 = own.iter().sum();
                counts.iter_mut().zip(own).for_each(|(sum, p)| *sum += weight * p / total);
                log_likelihood += weight * total.ln();
            }
        }
        (counts, log_likelihood)
    }
}

fn random_weights(rows: usize, random: &mut Stream) -> Option<Vec<f64>> {
    random.random_bool(0.5).then(|| (0..rows).map(|_| random.random_range(0..4) as f64).collect())
}

/// Columns of numbers, with NaN where a value is missing.
pub struct Numbers {
    pub columns: Vec<Vec<f64>>,
    pub weights: Option<Vec<f64>>,
}

impl Numbers {
    /// An autoregression across the columns, each of which has its own offset and scale.
    pub fn random(size: usize, rows: usize, missing: f64, random: &mut Stream) -> Self {
        let mut last = vec![0.0; rows];
        let column = |v: usize| {
            let value = |last: &mut f64| {
                *last = 0.6 * *last + random.sample::<f64, _>(StandardNormal);
                if random.random_bool(missing) {
                    f64::NAN
                } else {
                    (1.0 + v as f64) * (*last + 2.0)
                }
            };
            last.iter_mut().map(value).collect()
        };
        Self { columns: (0..size).map(column).collect(), weights: None }
    }

    pub fn perhaps_weighted(self, random: &mut Stream) -> Self {
        Self { weights: random_weights(self.columns[0].len(), random), ..self }
    }

    pub fn cases(&self) -> Cases<'_, Numeric<'_>> {
        let columns = self.columns.iter().map(|column| Numeric::Real(column));
        Cases::new(columns.collect(), self.weights.as_deref()).unwrap()
    }

    /// Each row's values and weight.
    pub fn rows(&self) -> impl Iterator<Item = (Vector, f64)> + '_ {
        (0..self.columns[0].len()).map(|row| {
            let values = Vector::from_fn(self.columns.len(), |v, _| self.columns[v][row]);
            (values, self.weights.as_ref().map_or(1.0, |all| all[row]))
        })
    }

    pub fn log_likelihood(&self, mean: &Vector, covariance: &Matrix) -> f64 {
        self.rows().map(|(x, weight)| weight * log_density(&x, mean, covariance)).sum()
    }

    /// The mean and covariance after one step of plain EM, and the number of cases.
    pub fn em_step(&self, mean: &Vector, covariance: &Matrix) -> (Vector, Matrix, f64) {
        let (mut sums, mut products, mut cases) = (mean * 0.0, covariance * 0.0, 0.0);
        for (x, weight) in self.rows().filter(|(x, _)| !observed(x).is_empty()) {
            let (filled, spread) = conditional(&x, mean, covariance);
            products += (&filled * filled.transpose() + spread) * weight;
            sums += filled * weight;
            cases += weight;
        }
        let mean = sums / cases;
        let covariance = products / cases - &mean * mean.transpose();
        (mean, covariance, cases)
    }
}

pub fn observed(x: &Vector) -> VarSet {
    (0..x.len()).filter(|&v| !x[v].is_nan()).collect()
}

pub fn inverse(matrix: Matrix) -> Matrix {
    matrix.try_inverse().unwrap()
}

/// Of what `x` observes.
pub fn log_density(x: &Vector, mean: &Vector, covariance: &Matrix) -> f64 {
    let seen = observed(x);
    let (own, deviation) =
        (covariance.select_rows(&seen).select_columns(&seen), (x - mean).select_rows(&seen));
    let normalizer = seen.len() as f64 * TAU.ln() + own.determinant().ln();
    -0.5 * (normalizer + deviation.dot(&(inverse(own) * &deviation)))
}

/// The mean and covariance given what `x` observes.
pub fn conditional(x: &Vector, mean: &Vector, covariance: &Matrix) -> (Vector, Matrix) {
    let seen = observed(x);
    let slopes = covariance.select_columns(&seen)
        * inverse(covariance.select_rows(&seen).select_columns(&seen));
    (
        mean + &slopes * (x - mean).select_rows(&seen),
        covariance - slopes * covariance.select_rows(&seen),
    )
}

/// The inverse of minus the Hessian of `log_likelihood`, by central differences.
pub fn inverse_information(
    at: &[f64],
    step: f64,
    log_likelihood: impl Fn(&[f64]) -> f64,
) -> Matrix {
    let moved = |i: usize, j: usize, a: f64, b: f64| {
        let mut point = at.to_vec();
        point[i] += a * step;
        point[j] += b * step;
        a * b * log_likelihood(&point)
    };
    let mut information = Matrix::zeros(at.len(), at.len());
    for (i, j) in (0..at.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
        information[(i, j)] =
            -corners.iter().map(|&(a, b)| moved(i, j, a, b)).sum::<f64>() / (2.0 * step).powi(2);
    }
    information.fill_upper_triangle_with_lower_triangle();
    inverse(information)
}

/// Fails unless the `counts` of draws are within about five standard errors of `probabilities`.
#[track_caller]
pub fn assert_drawn_from(counts: &[f64], probabilities: &[f64]) {
    let draws: f64 = counts.iter().sum();
    for (count, p) in counts.iter().zip(probabilities) {
        let allowed =
            5.0 * (draws * p * (1.0 - p)).max(0.0).sqrt() + if *p > 0.0 { 2.0 } else { 0.0 };
        assert!((count - draws * p).abs() <= allowed, "{count} of {draws} draws at {p}");
    }
}
