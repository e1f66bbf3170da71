//! The odds ratio of one or several 2 × 2 tables.

/// Counts a, b, c, d, whose odds ratio is ad / bc.
pub type Fourfold = [f64; 4];

/// A confidence level, as the probability in each tail and the normal quantile that leaves it.
#[derive(Clone, Copy, Debug)]
pub struct Confidence {
    pub tail: f64,
    pub quantile: f64,
}

/// All three are NaN where the tables say nothing of the ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OddsRatio {
    pub estimate: f64,
    pub lower: f64,
    pub upper: f64,
}

/// Whether no row or column is empty.
pub fn is_informative(&[a, b, c, d]: &Fourfold) -> bool {
    (a > 0.0 && d > 0.0) || (b > 0.0 && c > 0.0)
}

/// The common ratio of Mantel and Haenszel (1959).
pub fn mantel_haenszel(tables: &[Fourfold]) -> f64 {
    let (mut above, mut below) = (0.0, 0.0);
    for [a, b, c, d] in tables.iter().filter(|table| is_informative(table)) {
        let n = a + b + c + d;
        (above, below) = (above + a * (d / n), below + b * (c / n));
    }
    above / below
}

/// That ratio, with the interval of Robins, Breslow and Greenland
/// (1986). For one table these are ad / bc and Woolf's interval. An estimate of 0 or ∞ has no such
/// interval, and gets the exact conditional one.
pub fn common_ratio(tables: &[Fourfold], confidence: Confidence) -> OddsRatio {
    let informative = || tables.iter().copied().filter(is_informative);
    let (mut above, mut below, mut terms) = (0.0, 0.0, [0.0; 3]);
    for [a, b, c, d] in informative() {
        let n = a + b + c + d;
        let (r, s, p, q) = (a * (d / n), b * (c / n), (a + d) / n, (b + c) / n);
        above += r;
        below += s;
        terms = [terms[0] + p * r, terms[1] + p * s + q * r, terms[2] + q * s];
    }
    let estimate = mantel_haenszel(tables);
    let (lower, upper) = if estimate == 0.0 {
        (0.0, limit_above_zero(informative().collect(), confidence.tail))
    } else if estimate == f64::INFINITY {
        let swapped = informative().map(|[a, b, c, d]| [b, a, d, c]).collect();
        (1.0 / limit_above_zero(swapped, confidence.tail), estimate)
    } else {
        let variance =
            terms[0] / above / above + terms[1] / above / below + terms[2] / below / below;
        let factor = (confidence.quantile * (variance / 2.0).sqrt()).exp();
        (estimate / factor, estimate * factor)
    };
    OddsRatio { estimate, lower, upper }
}

/// The ratio at which `tables`, each with ad = 0, have probability `tail` given their margins.
fn limit_above_zero(tables: Vec<Fourfold>, tail: f64) -> f64 {
    // The total probability of the tables with these margins, in units of the observed one's.
    let mass = |&[a, b, c, d]: &Fourfold, ratio: f64| {
        let (mut sum, mut term, mut k) = (1.0, 1.0, 0.0);
        while k < b.min(c) && term > 1e-17 && sum * tail < 1.0 {
            term *= ratio * (b - k) / (a + k + 1.0) * (c - k) / (d + k + 1.0);
            sum += term;
            k += 1.0;
        }
        sum
    };
    let (mut low, mut high): (f64, f64) = (-200.0, 200.0);
    while high - low > 1e-10 {
        let middle = (low + high) / 2.0;
        let ratio = middle.exp();
        match tables.iter().map(|table| mass(table, ratio)).product::<f64>() * tail < 1.0 {
            true => low = middle,
            false => high = middle,
        }
    }
    low.exp()
}
