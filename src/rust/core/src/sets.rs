//! Sets of variables, held as sorted vectors.

/// Variable numbers in increasing order, without repeats.
pub type VarSet = Vec<usize>;

/// The set of the given variables.
pub fn collect(variables: impl IntoIterator<Item = usize>) -> VarSet {
    let mut set: VarSet = variables.into_iter().collect();
    set.sort_unstable();
    set.dedup();
    set
}

pub fn contains(set: &[usize], variable: usize) -> bool {
    set.binary_search(&variable).is_ok()
}

pub fn is_subset(small: &[usize], large: &[usize]) -> bool {
    small.len() <= large.len() && small.iter().all(|&v| contains(large, v))
}

pub fn union(a: &[usize], b: &[usize]) -> VarSet {
    collect(a.iter().chain(b).copied())
}

pub fn intersection(a: &[usize], b: &[usize]) -> VarSet {
    a.iter().copied().filter(|&v| contains(b, v)).collect()
}

pub fn difference(a: &[usize], b: &[usize]) -> VarSet {
    a.iter().copied().filter(|&v| !contains(b, v)).collect()
}

/// Where each of `variables` stands in `set`, which must hold them all.
pub fn positions(variables: &[usize], set: &[usize]) -> Vec<usize> {
    let position = |v: &usize| set.binary_search(v).expect("the set holds the variable");
    variables.iter().map(position).collect()
}
