//! Loops over short rows, four numbers at a time. They are inlined into callers that are compiled
//! for each instruction set, and give the same bits on all of them.

pub type Lane = [f64; 4];

/// The least length that holds `length` numbers in whole lanes.
pub fn padded(length: usize) -> usize {
    length.next_multiple_of(4)
}

#[inline(always)]
pub fn lanes(values: &[f64]) -> &[Lane] {
    bytemuck::cast_slice(values)
}

/// sum + a b, lane by lane.
#[inline(always)]
pub fn multiply_add(sum: Lane, a: Lane, b: Lane) -> Lane {
    [sum[0] + a[0] * b[0], sum[1] + a[1] * b[1], sum[2] + a[2] * b[2], sum[3] + a[3] * b[3]]
}

#[inline(always)]
pub fn total(lane: Lane) -> f64 {
    // Otherwise the compiler narrows the loop that made the lane, to suit this sum.
    let lane = std::hint::black_box(lane);
    (lane[0] + lane[2]) + (lane[1] + lane[3])
}

#[inline(always)]
pub fn multiply(a: Lane, b: Lane) -> Lane {
    [a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]]
}

/// The inner product of two padded rows.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sum = [0.0; 4];
    for (&a, &b) in lanes(a).iter().zip(lanes(b)) {
        sum = multiply_add(sum, a, b);
    }
    total(sum)
}

/// Adds `factor` times one padded row to another.
#[inline(always)]
pub fn add_multiple(sums: &mut [f64], factor: f64, row: &[f64]) {
    add_lanes(bytemuck::cast_slice_mut(sums), [factor; 4], lanes(row));
}

#[inline(always)]
pub fn add_lanes(sums: &mut [Lane], factor: Lane, row: &[Lane]) {
    for (sum, &lane) in sums.iter_mut().zip(row) {
        *sum = multiply_add(*sum, factor, lane);
        // Rows are a few lanes long, so the compiler must not vectorize this loop again.
        std::hint::black_box(());
    }
}

/// Replaces a positive semidefinite matrix, in padded rows of `stride`, by an upper triangular R
/// with RᵀR equal to it. A dependent variable gets a row of zeros.
pub fn semidefinite_root(matrix: &mut [f64], stride: usize) {
    let side = matrix.len() / stride.max(1);
    let floors: Vec<f64> = (0..side).map(|k| 1e-14 * matrix[k * stride + k]).collect();
    for (k, floor) in floors.into_iter().enumerate() {
        let (row, later) = matrix[k * stride..].split_at_mut(stride);
        let scale = if row[k] > floor { row[k].sqrt().recip() } else { 0.0 };
        row[..k].fill(0.0);
        row.iter_mut().for_each(|entry| *entry *= scale);
        for (other, i) in later.chunks_exact_mut(stride).zip(k + 1..) {
            add_multiple(other, -row[i], row);
        }
    }
}
