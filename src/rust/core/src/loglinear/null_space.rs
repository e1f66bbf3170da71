//! A basis of the solutions of homogeneous equations.

use super::echelon::{dot, Echelon, SparseRow};
use crate::limits::{DESIGN_ENTRIES, FREE_DIRECTIONS};
use crate::{Result, Runtime};

pub struct NullSpace {
    /// For each column, its entries in the basis.
    basis: Vec<SparseRow>,
    pub dimension: usize,
}

impl NullSpace {
    /// The solutions in which, of the free columns, only the `movable` ones are not 0.
    pub fn new(equations: &Echelon, movable: &[bool], runtime: &Runtime) -> Result<Self> {
        let is_free = |&column: &usize| movable[column] && !equations.is_pivot(column);
        let free: Vec<usize> = (0..movable.len()).filter(is_free).collect();
        FREE_DIRECTIONS.check(free.len() as f64, &[])?;
        let (mut basis, mut entries) = (vec![SparseRow::new(); movable.len()], 0);
        for (unknown, &column) in free.iter().enumerate() {
            runtime.check()?;
            let vector = equations.null_vector(column);
            entries += vector.len();
            DESIGN_ENTRIES.check(entries as f64, &[])?;
            vector.into_iter().for_each(|(column, value)| basis[column].push((unknown, value)));
        }
        Ok(Self { basis, dimension: free.len() })
    }

    /// The length of a solution.
    pub fn columns(&self) -> usize {
        self.basis.len()
    }

    /// A row's products with the vectors of the basis.
    pub fn reduce(&self, row: &[(usize, f64)]) -> Vec<f64> {
        let mut dense = vec![0.0; self.dimension];
        for &(column, value) in row {
            self.basis[column].iter().for_each(|&(unknown, x)| dense[unknown] += value * x);
        }
        dense
    }

    /// The solution with these coordinates.
    pub fn expand(&self, point: &[f64]) -> Vec<f64> {
        self.basis.iter().map(|entries| dot(entries, point)).collect()
    }
}
