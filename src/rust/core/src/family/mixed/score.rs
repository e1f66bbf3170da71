//! What the search needs of mixed data: a table's score, plus that of the scatter within its cells.

use super::within_cells;
use crate::data::counts::Scratch;
use crate::data::{Cases, CellMoments, Codes, Factor, Levels, Variable};
use crate::family::categorical::CountScore;
use crate::family::gaussian::ScatterScore;
use crate::search::Score;
use crate::structure::Pair;
use crate::{Result, Runtime};

pub struct CellScore<'a> {
    cases: Cases<'a, Variable<'a>>,
    discrete: CountScore<'a>,
    continuous: ScatterScore<'a>,
}

impl<'a> CellScore<'a> {
    /// Rows with a positive weight must be complete.
    pub fn new(cases: Cases<'a, Variable<'a>>, runtime: &Runtime) -> Result<Self> {
        let (weights, rows, none) =
            (cases.weights, cases.rows, Factor { codes: Codes::Narrow(&[]), levels: 0 });
        let columns = cases.columns.iter().map(|column| column.factor().unwrap_or(none)).collect();
        let discrete = CountScore::new(Cases { columns, weights, rows }, 1.0, runtime)?;
        let columns = cases.columns.iter().filter_map(Variable::numeric).collect();
        let levels = discrete.levels().clone();
        let continuous = ScatterScore::new(&Cases { columns, weights, rows }, levels, runtime)?;
        Ok(Self { cases, discrete, continuous })
    }

    /// The score of the one kind of variable that a set has, unless it has both.
    fn of_one_kind(&self, set: &[usize]) -> Option<&dyn Score> {
        match self.levels().extent(set).1 as usize {
            0 => Some(&self.discrete),
            continuous => (continuous == set.len()).then_some(&self.continuous),
        }
    }
}

impl Score for CellScore<'_> {
    fn levels(&self) -> &Levels {
        self.discrete.levels()
    }

    fn cases(&self) -> f64 {
        self.discrete.cases()
    }

    fn of_set(&self, set: &[usize], scratch: &mut Scratch, runtime: &Runtime) -> Result<f64> {
        if let Some(score) = self.of_one_kind(set) {
            return score.of_set(set, scratch, runtime);
        } else if self.discrete.is_too_large(set) {
            return Ok(f64::NAN);
        }
        let CellMoments { counts, continuous, within, .. } =
            CellMoments::of(&self.cases, set, runtime)?;
        let normal =
            self.continuous.of_scatter(&continuous, within, counts.positive_cells(), runtime);
        let normal = normal.map_err(|error| within_cells(error, &counts.shape.variables))?;
        Ok(normal + self.discrete.of_counts(&counts.cells))
    }

    fn work(&self, set: &[usize]) -> f64 {
        self.of_one_kind(set).unwrap_or(&self.discrete).work(set)
    }

    fn inflation(&self, pair: Pair, given: &[usize]) -> f64 {
        self.discrete.inflation(pair, given) * self.continuous.inflation(pair, given)
    }

    fn most_statistic(&self, pair: Pair) -> f64 {
        self.discrete.most_statistic(pair)
    }
}
