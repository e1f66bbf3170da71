//! The terms of a log-linear model, with treatment contrasts over the levels that occur.

use crate::data::Shape;
use crate::limits::MODEL_TERMS;
use crate::{sets, Result, VarSet};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Term {
    /// In order of first appearance in the model. The first varies fastest over the columns.
    pub variables: Vec<usize>,
    pub columns: Range<usize>,
}

/// The intercept comes first, and then the terms by degree, as in `glm()`.
pub struct Terms {
    pub list: Vec<Term>,
    /// The levels that occur. The first of each variable is its baseline.
    pub seen: Vec<VarSet>,
    numbers: FxHashMap<VarSet, usize>,
}

impl Terms {
    /// The variables of a generator may come in any order.
    pub fn new(generators: &[Vec<usize>], seen: Vec<VarSet>) -> Result<Self> {
        let varying = |generator: &Vec<usize>| -> Vec<usize> {
            generator.iter().copied().filter(|&v| seen[v].len() > 1).collect()
        };
        let generators: Vec<Vec<usize>> = generators.iter().map(varying).collect();
        MODEL_TERMS.check(generators.iter().map(|g| (g.len() as f64).exp2()).sum(), &[])?;
        let mut appearance = vec![usize::MAX; seen.len()];
        for (i, &v) in generators.iter().flatten().enumerate() {
            appearance[v] = appearance[v].min(i);
        }
        let mut subsets: Vec<VarSet> = vec![Vec::new()];
        subsets.extend(generators.iter().flat_map(|generator| nonempty_subsets(generator)));
        subsets.sort_by_key(Vec::len);
        let (mut list, mut numbers, mut end) = (Vec::new(), FxHashMap::default(), 0);
        for mut variables in subsets {
            if *numbers.entry(variables.clone()).or_insert(list.len()) == list.len() {
                variables.sort_unstable_by_key(|&v| appearance[v]);
                let start = end;
                end += variables.iter().map(|&v| seen[v].len() - 1).product::<usize>();
                list.push(Term { variables, columns: start..end });
            }
        }
        Ok(Self { list, seen, numbers })
    }

    /// The number of coefficients, with the intercept.
    pub fn columns(&self) -> usize {
        self.list.last().map_or(0, |term| term.columns.end)
    }

    /// The columns here of a term of a smaller model.
    pub fn columns_of(&self, term: &Term) -> Range<usize> {
        self.list[self.numbers[&sets::collect(term.variables.iter().copied())]].columns.clone()
    }

    /// The variables and levels that the column of `term` stands for.
    pub fn levels(&self, term: &Term, column: usize) -> Vec<(usize, usize)> {
        let mut rest = column - term.columns.start;
        let level = |&v: &usize| {
            let contrasts = self.seen[v].len() - 1;
            let level = self.seen[v][1 + rest % contrasts];
            rest /= contrasts;
            (v, level)
        };
        term.variables.iter().map(level).collect()
    }

    /// For each coefficient whose term lies in a table of this shape, its column, and the cell
    /// that has its levels and the baselines of the other variables.
    pub fn corners(&self, shape: &Shape) -> Vec<(usize, usize)> {
        let strides = shape.strides();
        let stride = |v: usize| strides[shape.variables.partition_point(|&own| own < v)];
        let origin: usize = shape.variables.iter().map(|&v| self.seen[v][0] * stride(v)).sum();
        let varying: VarSet =
            shape.variables.iter().copied().filter(|&v| self.seen[v].len() > 1).collect();
        let inside = self.inside(&varying).into_iter();
        let columns =
            inside.flat_map(|term| term.columns.clone().map(move |column| (term, column)));
        let step = |(v, level): (usize, usize)| (level - self.seen[v][0]) * stride(v);
        let corner = |(term, column)| {
            (column, origin + self.levels(term, column).into_iter().map(step).sum::<usize>())
        };
        columns.map(corner).collect()
    }

    /// The terms within `variables`. The model is hierarchical, so they grow from one another.
    fn inside(&self, variables: &[usize]) -> Vec<&Term> {
        let mut found: Vec<VarSet> = vec![Vec::new()];
        for &variable in variables {
            let longer = found.iter().map(|set| [set.as_slice(), &[variable]].concat());
            let longer: Vec<VarSet> = longer.filter(|set| self.numbers.contains_key(set)).collect();
            found.extend(longer);
        }
        found.iter().map(|set| &self.list[self.numbers[set]]).collect()
    }
}

fn nonempty_subsets(set: &[usize]) -> impl Iterator<Item = VarSet> + '_ {
    let subset = |mask: usize| (0..set.len()).filter(move |i| mask >> i & 1 == 1).map(|i| set[i]);
    (1..1 << set.len()).map(move |mask| sets::collect(subset(mask)))
}
