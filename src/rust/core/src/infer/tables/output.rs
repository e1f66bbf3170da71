//! Results with a row for each case.

use crate::limits::Limit;

pub const RESULT_VALUES: Limit = Limit {
    most: 1e9,
    what: "The result is too large",
    unit: "values",
    remedy: "Ask for fewer rows at a time.",
};

/// For each chunk of `size` rows, its part of every column, so that tasks can fill them in place.
pub fn row_chunks<'a, T>(
    columns: impl Iterator<Item = &'a mut [T]>,
    size: usize,
) -> Vec<Vec<&'a mut [T]>> {
    let mut chunks: Vec<Vec<&mut [T]>> = Vec::new();
    for column in columns {
        chunks.resize_with(column.len().div_ceil(size), Vec::new);
        chunks.iter_mut().zip(column.chunks_mut(size)).for_each(|(chunk, part)| chunk.push(part));
    }
    chunks
}
