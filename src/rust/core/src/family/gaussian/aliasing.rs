//! Effects that the data do not identify because predictors are collinear, or constant, in the rows
//! that observe a variable: a group in which it is always missing, for one.

use super::least_squares::try_factor;
use super::Normal;
use crate::data::{Moments, Sample};
use crate::linalg::{select, Dependent, Matrix, Vector};
use crate::structure::Lattice;
use crate::{block, sets, Block, Result, Runtime, VarSet};

/// A linear function of other variables that is 0 wherever `variable` is observed. Adding any
/// multiple of it to the variable leaves the likelihood as it is.
#[derive(Clone, Debug)]
pub struct Alias {
    pub variable: usize,
    /// One for each variable of the data.
    pub slopes: Vector,
    /// Where the function is 0: its slopes times the variables sum to this.
    pub level: f64,
}

impl Alias {
    /// The mean of the function under `normal`, and its covariance with each variable.
    pub fn moments(&self, normal: &Normal) -> (f64, Vector) {
        (self.slopes.dot(&normal.mean) - self.level, &normal.covariance * &self.slopes)
    }

    /// Adds the function to the variable, about `size` times the variable's standard deviation.
    pub fn shear(&self, normal: &mut Normal, size: f64) {
        let (v, (mean, mut with)) = (self.variable, self.moments(normal));
        let variance = with.dot(&self.slopes);
        let step = size * (normal.covariance[(v, v)] / (variance + mean * mean)).sqrt();
        with[v] += step * variance / 2.0;
        normal.mean[v] += step * mean;
        normal.covariance.column_mut(v).axpy(step, &with, 1.0);
        normal.covariance.row_mut(v).iter_mut().zip(&with).for_each(|(own, x)| *own += step * x);
    }
}

/// The aliases among the first `most` variables, in the scope that `blocks` give each variable.
pub fn find(
    blocks: &[Block],
    most: usize,
    sample: &Sample,
    runtime: &Runtime,
) -> Result<Vec<Alias>> {
    let (patterns, mut aliases) = (&sample.patterns, Vec::new());
    if most == 0 {
        return Ok(aliases);
    }
    let mut scope_of = vec![0; sample.size()];
    for (number, block) in blocks.iter().enumerate() {
        block.variables.iter().for_each(|&v| scope_of[v] = number);
    }
    let mut generated = Lattice::generated_by(patterns.size, patterns.bit_sets(), runtime)?.blocks;
    generated.retain(|own| own.parents.first().is_some_and(|&first| first < most));
    if generated.is_empty() || is_settled(&generated, sample, runtime)? {
        return Ok(aliases);
    }
    let scopes = block::scopes(blocks);
    for (own, moments) in generated.iter().zip(sample.block_moments(&generated, runtime)?) {
        let usable = sets::intersection(&own.parents, &scopes[scope_of[own.variables[0]]]);
        let usable: VarSet = usable.into_iter().filter(|&v| v < most).collect();
        for function in pin_dependent(&mut moments.clone(), &usable, runtime)? {
            let mut slopes = Vector::zeros(sample.size());
            usable.iter().zip(function.iter().skip(1)).for_each(|(&v, &slope)| slopes[v] = slope);
            let level = slopes.dot(&Vector::from_column_slice(&sample.shift)) - function[0];
            let alias = |&variable: &usize| Alias { variable, slopes: slopes.clone(), level };
            aliases.extend(own.variables.iter().map(alias));
        }
    }
    Ok(aliases)
}

/// Whether the parents of all `blocks` vary freely even in the complete rows, which is the usual
/// case and takes one pass.
fn is_settled(blocks: &[Block], sample: &Sample, runtime: &Runtime) -> Result<bool> {
    let parents = sets::collect(blocks.iter().flat_map(|block| block.parents.iter().copied()));
    let all = Block::new(sets::collect(0..sample.size()), Vec::new());
    Ok(try_factor(&sample.block_moments(&[all], runtime)?[0], &parents, runtime)?.is_ok())
}

/// Adds to the sum of squares of each of `predictors` that depends on earlier ones. That holds its
/// coefficients at 0 and changes no residual. Returns each dependence, as the coefficients of the
/// constant and the first predictors.
pub fn pin_dependent(
    moments: &mut Moments,
    predictors: &[usize],
    runtime: &Runtime,
) -> Result<Vec<Matrix>> {
    let (places, mut functions) = (moments.places(predictors), Vec::new());
    while let Err(Dependent(column @ 1..)) = try_factor(moments, predictors, runtime)? {
        let Ok(earlier) = try_factor(moments, &predictors[..column - 1], runtime)? else { break };
        let own = places[column];
        let slopes = earlier.solve(select(&moments.products, &places[..column], &[own]));
        functions.push((-slopes).insert_row(column, 1.0));
        moments.products[(own, own)] = 2.0 * moments.products[(own, own)] + moments.weight();
    }
    Ok(functions)
}
