//! Repeatable random numbers.

use rand::SeedableRng;

pub type Stream = rand_pcg::Pcg64Mcg;

/// One draw from the caller's generator.
#[derive(Clone, Copy, Debug)]
pub struct Seed(pub u64);

impl Seed {
    /// The stream of one task. Tasks must be numbered without regard to threads.
    pub fn stream(self, task: usize) -> Stream {
        Stream::seed_from_u64(self.0 ^ (task as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }
}
