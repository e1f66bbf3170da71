//! Each row's missing values, given what it observes.

use super::conditional::{Concentration, Conditional};
use super::root::Root;
use super::Normal;
use crate::data::patterns::RowGroups;
use crate::data::{Cases, Numeric, Patterns};
use crate::random::Stream;
use crate::{memory, vectorized, Block, Result, Runtime};
use std::f64::consts::TAU;

/// Rows, grouped by pattern, and where each missing value comes among those of all the columns.
pub struct Rows<'a> {
    pub cases: &'a Cases<'a, Numeric<'a>>,
    shift: &'a [f64],
    patterns: Patterns,
    groups: RowGroups,
    /// Each pattern, the places in z that it lacks and where its `places` begin, by size.
    by_size: Vec<(usize, Vec<usize>, usize)>,
    /// For each missing value, in the order of `groups`, its place when counted down the columns.
    places: Vec<usize>,
}

/// What is found for the missing values, counted down the columns.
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

/// What is `wanted` of `cases` under `normal`, which has the independences of `blocks`.
pub fn predict(
    normal: &Normal,
    blocks: &[Block],
    cases: &Cases<Numeric>,
    wanted: Wanted,
    runtime: &Runtime,
) -> Result<Filling> {
    let mean = normal.mean.as_slice();
    let concentration = Root::of(normal, blocks, mean, runtime)?.full_concentration(blocks, normal);
    Rows::new(cases, mean, runtime)?.fill(&concentration, wanted, runtime)
}

impl<'a> Rows<'a> {
    pub fn new(
        cases: &'a Cases<'a, Numeric<'a>>,
        shift: &'a [f64],
        runtime: &Runtime,
    ) -> Result<Self> {
        let patterns = Patterns::of(cases, runtime)?;
        let groups = patterns.group_rows(0..cases.rows, |_| true);
        let missing_in = |row: &u32| {
            patterns.size - patterns.observed_count(patterns.of_row[*row as usize] as usize)
        };
        let mut next = memory::filled(0, cases.rows)?;
        let mut count = 0;
        for row in &groups.rows {
            next[*row as usize] = count;
            count += missing_in(row);
        }
        let mut places = memory::filled(0, count)?;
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
        let mut by_size: Vec<_> = (0..patterns.count()).map(describe).collect();
        by_size.sort_by_key(|(_, missing, _)| missing.len());
        Ok(Self { cases, shift, patterns, groups, by_size, places })
    }

    /// `concentration` is of all the variables, about the shift.
    pub fn fill(
        &self,
        concentration: &Concentration,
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
        fill_rows(self, concentration, wanted, &mut filling, runtime).map(|()| filling)
    }
}

vectorized! {
    fn fill_rows(rows: &Rows, concentration: &Concentration, mut wanted: Wanted, filling: &mut Filling, runtime: &Runtime) -> Result<()> {
        let Rows { cases, shift, patterns, groups, .. } = rows;
        let (mut conditional, mut z) = (Conditional::default(), vec![0.0; concentration.stride]);
        let (mut deviations, mut visits): (Vec<f64>, usize) = (Vec::new(), 0);
        for (number, (pattern, missing, first)) in rows.by_size.iter().enumerate() {
            let (pattern, mut places) = (*pattern, &rows.places[*first..]);
            let upcoming = rows.by_size[number + 1..].iter().map(|(_, missing, _)| &missing[..]);
            let log_determinant = conditional.prepare(concentration, missing, upcoming) + concentration.log_determinant;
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
                    Wanted::Draws(stream) => conditional.draw(concentration, missing, &z, stream),
                    _ => conditional.means(concentration, missing, &z),
                };
                for (i, &place) in places[..missing.len()].iter().enumerate() {
                    z[missing[i]] = values[i];
                    filling.values[place] = values[i] + shift[missing[i] - 1];
                    if let Some(error) = filling.standard_errors.get_mut(place) {
                        *error = deviations[i];
                    }
                }
                places = &places[missing.len()..];
                if let Some(density) = filling.log_densities.get_mut(row) {
                    *density = normalizer - 0.5 * concentration.quadratic_form(&z);
                }
            }
        }
        Ok(())
    }
}
