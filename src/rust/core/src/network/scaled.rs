//! Non-negative numbers with an exponent of their own, so that long products do not underflow.
//! They are much quicker to add than logarithms.

use std::f64::consts::LN_2;
use std::ops::{AddAssign, MulAssign};

const STEP_BITS: i32 = 400;
const STEP: f64 = f64::from_bits(((1023 + STEP_BITS) as u64) << 52);

/// `value` × 2^(−400 × `depth`).
#[derive(Clone, Copy, Debug)]
pub struct Scaled {
    value: f64,
    depth: i32,
}

impl Scaled {
    pub const ZERO: Self = Self { value: 0.0, depth: 0 };
    pub const ONE: Self = Self { value: 1.0, depth: 0 };

    #[inline]
    pub fn new(value: f64) -> Self {
        Self { value, depth: 0 }.rescaled()
    }

    #[inline]
    fn rescaled(mut self) -> Self {
        while self.value < 1.0 / STEP && self.value > 0.0 {
            self = Self { value: self.value * STEP, depth: self.depth + 1 };
        }
        if self.value > STEP {
            self = Self { value: self.value / STEP, depth: self.depth - 1 };
        }
        self
    }

    pub fn is_zero(self) -> bool {
        self.value == 0.0
    }

    pub fn ln(self) -> f64 {
        self.value.ln() - f64::from(self.depth) * f64::from(STEP_BITS) * LN_2
    }

    /// This number's share of a sum, with 0/0 = 0.
    #[inline]
    pub fn share_of(self, sum: Self) -> f64 {
        if self.is_zero() {
            return 0.0;
        }
        self.at_depth(sum.depth) / sum.value
    }

    #[inline]
    fn at_depth(self, depth: i32) -> f64 {
        match depth - self.depth {
            0 => self.value,
            steps => self.value * STEP.powi(steps),
        }
    }
}

impl MulAssign for Scaled {
    #[inline]
    fn mul_assign(&mut self, other: Self) {
        *self =
            Self { value: self.value * other.value, depth: self.depth + other.depth }.rescaled();
    }
}

impl AddAssign for Scaled {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        if self.depth == other.depth {
            self.value += other.value;
        } else if self.is_zero() {
            *self = other;
        } else if !other.is_zero() {
            let depth = self.depth.min(other.depth);
            *self = Self { value: self.at_depth(depth) + other.at_depth(depth), depth };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_products_keep_their_ratio() {
        let (mut small, mut large) = (Scaled::ONE, Scaled::new(3.0));
        for _ in 0..5000 {
            small *= Scaled::new(0.1);
            large *= Scaled::new(0.1);
        }
        assert!((small.ln() - 5000.0 * 0.1_f64.ln()).abs() < 1e-8);
        large += small;
        assert!((small.share_of(large) - 0.25).abs() < 1e-12);
    }

    #[test]
    fn numbers_at_different_depths_add_up() {
        let (below, mut sum) = (Scaled::new(0.5 / STEP), Scaled::new(1.5 / STEP));
        sum += below;
        assert_eq!(below.share_of(sum), 0.25);
    }
}
