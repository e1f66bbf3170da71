//! Each row's missing values, given what it observes.

use crate::data::patterns::RowGroups;
use crate::data::{Cases, Numeric, Patterns};
use crate::fit::normal::conditional::{Conditional, Precision};
use crate::random::Stream;
use crate::{memory, vectorized, Result, Runtime};
use std::f64::consts::TAU;

/// Rows, grouped by pattern, and where each one's gaps come among the gaps of their columns.
pub struct Rows<'a> {
    cases: &'a Cases<'a, Numeric<'a>>,
    shift: &'a [f64],
    patterns: Patterns,
    groups: RowGroups,
    /// Each pattern, the places in z that it lacks and where its `places` begin, by size.
    gaps: Vec<(usize, Vec<usize>, usize)>,
    /// For each gap, in the order of `groups`, its place among all gaps counted down the columns.
    places: Vec<usize>,
}

/// Values for the gaps, counted down the columns.
#[derive(Default)]
pub struct Filling {
    pub values: Vec<f64>,
    pub standard_errors: Vec<f64>,
    /// Of what each row observes.
    pub log_densities: Vec<f64>,
}

pub enum Wanted<'a> {
    Means,
    LogDensities,
    Draws(&'a mut Stream),
}

impl<'a> Rows<'a> {
    pub fn new(
        cases: &'a Cases<'a, Numeric<'a>>,
        shift: &'a [f64],
        runtime: &Runtime,
    ) -> Result<Self> {
        let patterns = Patterns::of(cases, runtime)?;
        let groups = patterns.group_rows(0..cases.rows, |_| true);
        let gaps_in = |row: &u32| {
            patterns.size - patterns.observed_count(patterns.of_row[*row as usize] as usize)
        };
        let mut next = memory::filled(0, cases.rows)?;
        let mut gaps = 0;
        for row in &groups.rows {
            next[*row as usize] = gaps;
            gaps += gaps_in(row);
        }
        let mut places = memory::filled(0, gaps)?;
        let mut counted = 0..;
        for variable in 0..patterns.size {
            let lacks = |row: &usize| !patterns.observes(patterns.of_row[*row] as usize, variable);
            for (row, place) in (0..cases.rows).filter(lacks).zip(counted.by_ref()) {
                places[next[row]] = place;
                next[row] += 1;
            }
        }
        let describe = |pattern: usize| {
            let missing: Vec<usize> = patterns.missing(pattern).map(|v| v + 1).collect();
            let first = next[groups.of(pattern)[0] as usize] - missing.len();
            (pattern, missing, first)
        };
        let mut gaps: Vec<_> = (0..patterns.count()).map(describe).collect();
        gaps.sort_by_key(|(_, missing, _)| missing.len());
        Ok(Self { cases, shift, patterns, groups, gaps, places })
    }

    /// `precision` is of all the variables, about the shift.
    pub fn fill(
        &self,
        precision: &Precision,
        wanted: Wanted,
        runtime: &Runtime,
    ) -> Result<Filling> {
        let mut filling =
            Filling { values: memory::filled(0.0, self.places.len())?, ..Filling::default() };
        match wanted {
            Wanted::Means => filling.standard_errors = memory::filled(0.0, self.places.len())?,
            Wanted::LogDensities => filling.log_densities = memory::filled(0.0, self.cases.rows)?,
            Wanted::Draws(_) => (),
        }
        fill_rows(self, precision, wanted, &mut filling, runtime).map(|()| filling)
    }
}

vectorized! {
    fn fill_rows(rows: &Rows, precision: &Precision, mut wanted: Wanted, filling: &mut Filling, runtime: &Runtime) -> Result<()> {
        let Rows { cases, shift, patterns, groups, .. } = rows;
        let (mut conditional, mut z) = (Conditional::default(), vec![0.0; precision.stride]);
        let (mut deviations, mut visits): (Vec<f64>, usize) = (Vec::new(), 0);
        for (number, (pattern, missing, first)) in rows.gaps.iter().enumerate() {
            let (pattern, mut places) = (*pattern, &rows.places[*first..]);
            let upcoming = rows.gaps[number + 1..].iter().map(|(_, missing, _)| &missing[..]);
            let log_determinant = conditional.prepare(precision, missing, upcoming) + precision.log_determinant;
            let normalizer = 0.5 * (log_determinant - (patterns.size - missing.len()) as f64 * TAU.ln());
            deviations.clear();
            deviations.extend(conditional.covariance().enumerate().map(|(i, row)| row[i].sqrt()));
            if missing.is_empty() && !matches!(wanted, Wanted::LogDensities) {
                continue;
            }
            for row in groups.of(pattern).iter().map(|&row| row as usize) {
                visits += 1;
                if visits % 64 == 0 {
                    runtime.check()?;
                }
                z[0] = 1.0;
                for ((z, column), shift) in z[1..].iter_mut().zip(&cases.columns).zip(*shift) {
                    *z = column.value(row) - shift;
                }
                missing.iter().for_each(|&place| z[place] = 0.0);
                let values = match &mut wanted {
                    Wanted::Draws(stream) => conditional.draw(precision, missing, &z, stream),
                    _ => conditional.means(precision, missing, &z),
                };
                for (i, &gap) in places[..missing.len()].iter().enumerate() {
                    z[missing[i]] = values[i];
                    filling.values[gap] = values[i] + shift[missing[i] - 1];
                    if let Some(error) = filling.standard_errors.get_mut(gap) {
                        *error = deviations[i];
                    }
                }
                places = &places[missing.len()..];
                if let Some(density) = filling.log_densities.get_mut(row) {
                    *density = normalizer - 0.5 * precision.quadratic_form(&z);
                }
            }
        }
        Ok(())
    }
}
