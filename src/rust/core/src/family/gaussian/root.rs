//! A normal distribution as the triangular root of its concentration matrix.
//!
//! Each variable has a column u over z = (1, parents, its block up to itself), and the uᵀz are
//! independent standard normals. Any such columns with a positive last entry are a distribution
//! of the model, so they are what EM extrapolates and what the information is taken about.

use super::conditional::Concentration;
use super::{Gaussian, LeastSquares, Normal, Regression};
use crate::data::moments::places;
use crate::data::Moments;
use crate::fit::{estimate_blocks, Family};
use crate::linalg::Matrix;
use crate::random::Stream;
use crate::{Block, Result, Runtime};
use rand::Rng;
use rand_distr::{ChiSquared, StandardNormal};
use std::f64::consts::TAU;

/// The columns of each block, with rows for the constant and then for [`Block::order`].
#[derive(Clone, Debug)]
pub struct Root(pub Vec<Matrix>);

/// One variable's column, in the places of z = (1, x).
pub struct RootColumn {
    pub block: usize,
    pub places: Vec<usize>,
    pub entries: Vec<f64>,
}

impl Root {
    /// The root of `normal`, about `shift`.
    pub fn of(normal: &Normal, blocks: &[Block], shift: &[f64], runtime: &Runtime) -> Result<Self> {
        if normal.root.is_none() {
            return Self::matching(blocks, &normal.block_moments(blocks, shift), runtime);
        }
        let of_block = |block| normal.least_squares(block, shift, runtime).map(Matrix::from);
        blocks.iter().map(of_block).collect::<Result<_>>().map(Self)
    }

    /// The distribution that has these moments in each block's scope.
    pub fn matching(blocks: &[Block], moments: &[Moments], runtime: &Runtime) -> Result<Self> {
        estimate_blocks(&Gaussian::default(), blocks, moments, runtime).map(Self)
    }

    /// A draw from the posterior, with the prior 1/σ² for each variable's regression. `df` gives
    /// the residual degrees of freedom from a block's number and a count of coefficients.
    pub fn draw(
        family: &impl Family<Statistic = Moments, Estimate = LeastSquares>,
        blocks: &[Block],
        moments: &[Moments],
        df: impl Fn(usize, f64) -> f64,
        stream: &mut Stream,
        runtime: &Runtime,
    ) -> Result<Self> {
        let draw_block = |number: usize| {
            let entry = |row: usize, own: usize| match row == own {
                true => chi(df(number, own as f64), stream),
                false => stream.sample(StandardNormal),
            };
            Ok(family.estimate(&blocks[number], &moments[number], runtime)?.solve(entry))
        };
        (0..blocks.len()).map(draw_block).collect::<Result<_>>().map(Self)
    }

    /// The mean and covariance.
    pub fn distribution(&self, blocks: &[Block], runtime: &Runtime) -> Result<Normal> {
        let regressions: Vec<Regression> = self.0.iter().map(regression).collect();
        Normal::from_regressions(blocks, &regressions, runtime)
    }

    /// A matrix R with R Rᵀ equal to the covariance: each variable in terms of the uᵀz.
    pub fn covariance_root(&self, blocks: &[Block]) -> Matrix {
        let size = crate::block::size(blocks);
        let mut root = Matrix::zeros(size, size);
        for (columns, Block { variables, parents }) in self.0.iter().zip(blocks) {
            let slopes = regression(columns).coefficients.remove_row(0);
            let (inherited, spread) = (slopes.tr_mul(&root.select_rows(parents)), spread(columns));
            for (j, &v) in variables.iter().enumerate() {
                root.set_row(v, &inherited.row(j));
                variables.iter().enumerate().for_each(|(i, &w)| root[(v, w)] = spread[(i, j)]);
            }
        }
        root
    }

    /// The log-likelihood of complete data with these moments.
    pub fn log_likelihood(&self, blocks: &[Block], moments: &[Moments]) -> f64 {
        let of_block = |((columns, block), moments): ((&Matrix, &Block), &Moments)| {
            let normalizer = log_pivots(columns) - 0.5 * columns.ncols() as f64 * TAU.ln();
            moments.weight() * normalizer
                - 0.5 * sums_of_squares(columns, block, moments).sum::<f64>()
        };
        self.0.iter().zip(blocks).zip(moments).map(of_block).sum()
    }

    /// The quadratic form of the distribution of `set`, which is the union of the `chosen` blocks
    /// and holds their parents.
    pub fn concentration(
        &self,
        blocks: &[Block],
        chosen: &[usize],
        set: &[usize],
    ) -> Concentration {
        let mut concentration = Concentration::zero(set.len() + 1);
        for &number in chosen {
            let columns = &self.0[number];
            concentration
                .add(&places(&blocks[number].order(), set), &(columns * columns.transpose()));
            concentration.log_determinant += 2.0 * log_pivots(columns);
        }
        concentration
    }

    /// The quadratic form of the whole distribution, which is that of `normal` or near it.
    pub fn full_concentration(&self, blocks: &[Block], normal: &Normal) -> Concentration {
        let all = |count: usize| (0..count).collect::<Vec<usize>>();
        let variables = all(crate::block::size(blocks));
        let mut concentration = self.concentration(blocks, &all(blocks.len()), &variables);
        if normal.root.is_some() {
            let mut whole = Matrix::zeros(variables.len(), variables.len() + 1);
            for (columns, block) in self.0.iter().zip(blocks) {
                let places = places(&block.order(), &variables);
                for (column, &v) in columns.column_iter().zip(&block.variables) {
                    places.iter().zip(&column).for_each(|(&a, &entry)| whole[(v, a)] = entry);
                }
            }
            concentration.root = Some(whole);
        }
        concentration
    }
}

/// The inverse of the columns' rows for the block itself, which turns standard normal rows into
/// residuals.
pub fn spread(columns: &Matrix) -> Matrix {
    let mut inverse = Matrix::identity(columns.ncols(), columns.ncols());
    columns
        .rows_range(columns.nrows() - columns.ncols()..)
        .solve_upper_triangular_unchecked_mut(&mut inverse);
    inverse
}

fn regression(columns: &Matrix) -> Regression {
    let spread = spread(columns);
    let coefficients = -columns.rows_range(..columns.nrows() - columns.ncols()) * &spread;
    Regression { coefficients, covariance: spread.transpose() * spread }
}

/// The root of a χ² draw, on at least one degree of freedom.
pub fn chi(df: f64, stream: &mut Stream) -> f64 {
    stream.sample(ChiSquared::new(df.max(1.0)).expect("the df is positive")).sqrt()
}

/// The entry of each column for its own variable: one over a residual standard deviation.
pub fn pivots(columns: &Matrix) -> impl Iterator<Item = f64> + '_ {
    (0..columns.ncols()).map(|j| columns[(columns.nrows() - columns.ncols() + j, j)])
}

pub fn log_pivots(columns: &Matrix) -> f64 {
    pivots(columns).map(f64::ln).sum()
}

/// Σ (uᵀz)² over the data, for each column u.
pub fn sums_of_squares(
    columns: &Matrix,
    block: &Block,
    moments: &Moments,
) -> impl Iterator<Item = f64> {
    let mut sorted = columns.clone();
    for (row, place) in moments.places(&block.order()).into_iter().enumerate() {
        sorted.set_row(place, &columns.row(row));
    }
    let pulled = &moments.products * &sorted;
    (0..sorted.ncols()).map(move |j| sorted.column(j).dot(&pulled.column(j)))
}
