//! Hypergeometric draws, by inversion outward from the mode (Patefield 1981).
//!
//! rand_distr's sampler takes time in proportion to the population to set up, and here every draw
//! has its own parameters.

use crate::random::Stream;
use rand::Rng;

const TABULATED: usize = 4096;

pub struct Hypergeometric {
    log_factorials: Vec<f64>,
}

impl Default for Hypergeometric {
    fn default() -> Self {
        let next = |sum: &mut f64, k: usize| {
            *sum += (k.max(1) as f64).ln();
            Some(*sum)
        };
        Self { log_factorials: (0..TABULATED).scan(0.0, next).collect() }
    }
}

impl Hypergeometric {
    fn log_factorial(&self, k: f64) -> f64 {
        let stirling =
            || (k + 0.5) * k.ln() - k + 0.5 * std::f64::consts::TAU.ln() + 1.0 / (12.0 * k);
        self.log_factorials.get(k as usize).copied().unwrap_or_else(stirling)
    }

    /// How many of `drawn` items are among the `marked` of `total`. All three are whole numbers.
    pub fn draw(&self, total: f64, marked: f64, drawn: f64, random: &mut Stream) -> f64 {
        let spare = total - marked - drawn;
        let (least, most) = ((-spare).max(0.0), marked.min(drawn));
        if least == most {
            return most;
        }
        let mode = ((drawn + 1.0) * (marked + 1.0) / (total + 2.0)).floor().clamp(least, most);
        let logs = |values: &[f64]| values.iter().map(|&k| self.log_factorial(k)).sum::<f64>();
        let peak = (logs(&[marked, total - marked, drawn, total - drawn])
            - logs(&[total, mode, marked - mode, drawn - mode, spare + mode]))
        .exp();
        // Rounding can leave the probabilities just short of 1, and the draw is then repeated.
        loop {
            let mut rest = random.random::<f64>() - peak;
            if rest < 0.0 {
                return mode;
            }
            let (mut high, mut low, mut above, mut below) = (mode, mode, peak, peak);
            while above + below > 1e-18 {
                above *= (marked - high) * (drawn - high) / ((high + 1.0) * (spare + high + 1.0));
                below *= low * (spare + low) / ((marked - low + 1.0) * (drawn - low + 1.0));
                (high, low) = (high + 1.0, low - 1.0);
                if rest < above + below {
                    return if rest < above { high } else { low };
                }
                rest -= above + below;
            }
        }
    }
}
