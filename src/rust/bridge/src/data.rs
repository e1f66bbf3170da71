//! The data objects of `R/data-*.R`, borrowed without a copy.

use crate::from_r::{Arg, FromR};
use crate::to_r::{each, ToR};
use closedform_core::data::{
    counts, Cases, Codes, Counts, Factor, MixedSample, Moments, Numeric, Sample, Shape, Table,
    Variable,
};
use closedform_core::error::require;
use closedform_core::linalg::Matrix;
use closedform_core::{Error, Result, Runtime};
use extendr_api::prelude::*;

impl<'a> FromR<'a> for Numeric<'a> {
    fn from_r(column: &Arg<'a>) -> Result<Self> {
        column.read().map(Numeric::Real).or_else(|_| column.read().map(Numeric::Integer))
    }
}

impl<'a> FromR<'a> for Codes<'a> {
    fn from_r(column: &Arg<'a>) -> Result<Self> {
        column.read().map(Codes::Wide).or_else(|_| column.read().map(Codes::Narrow))
    }
}

impl<'a> FromR<'a> for Cases<'a, Numeric<'a>> {
    fn from_r(data: &Arg<'a>) -> Result<Self> {
        let columns = data.get("columns")?;
        let columns = match columns.read() {
            Ok(entries) => split_matrix(entries, columns.object().ncols()),
            Err(_) => columns.read()?,
        };
        Cases::new(columns, data.field("weights")?)
    }
}

fn split_matrix(entries: Numeric, columns: usize) -> Vec<Numeric> {
    let column = |j: usize| match entries {
        Numeric::Real(x) => Numeric::Real(&x[j * (x.len() / columns)..][..x.len() / columns]),
        Numeric::Integer(x) => Numeric::Integer(&x[j * (x.len() / columns)..][..x.len() / columns]),
    };
    (0..columns).map(column).collect()
}

/// Each variable has its `levels`, or none if it is continuous.
impl<'a> FromR<'a> for Cases<'a, Variable<'a>> {
    fn from_r(data: &Arg<'a>) -> Result<Self> {
        let levels = levels(data)?;
        if levels.is_empty() {
            let Cases { columns, weights, .. } = data.read::<Cases<Numeric>>()?;
            return Cases::new(columns.into_iter().map(Variable::Continuous).collect(), weights);
        }
        let (columns, mut levels) = (data.get("columns")?, levels.into_iter());
        require(columns.object().len() == levels.len(), "columns and levels differ in number")?;
        let variable = |column: &Arg<'a>| match levels.next().unwrap_or(0) {
            0 => column.read().map(Variable::Continuous),
            levels => column.read().map(|codes| Variable::Discrete(Factor { codes, levels })),
        };
        Cases::new(columns.each(variable)?, data.field("weights")?)
    }
}

impl<'a> FromR<'a> for Cases<'a, Factor<'a>> {
    fn from_r(data: &Arg<'a>) -> Result<Self> {
        let cases = data.read::<Cases<Variable>>()?.narrow(Variable::factor);
        cases.ok_or(Error::Malformed("a variable has no levels"))
    }
}

impl<'a> FromR<'a> for MixedSample<'a> {
    fn from_r(data: &Arg<'a>) -> Result<Self> {
        let cases: Cases<Variable> = data.read()?;
        let groups = data.field::<Option<Arg>>("groups")?;
        let groups = groups.map(|list| moments(&list, cases.columns.len())).transpose()?;
        require(
            groups.as_ref().is_none_or(|all| all.len() == cases.rows),
            "a group has no moments",
        )?;
        Ok(Self { cases, groups })
    }
}

impl<'a> FromR<'a> for Counts<'a> {
    fn from_r(data: &Arg<'a>) -> Result<Self> {
        if let Some(cells) = data.field::<Option<&[f64]>>("table")? {
            let levels = levels(data)?;
            let shape = Shape::new(&(0..levels.len()).collect::<Vec<usize>>(), &levels)?;
            require(cells.len() == shape.cells(), "a table does not match its levels")?;
            return Ok(Counts::Table { shape, cells });
        }
        let Some(margins) = data.field::<Option<Arg>>("margins")? else {
            return data.read().map(Counts::Cases);
        };
        let levels = levels(data)?;
        Ok(Counts::Margins { tables: tables(&margins, &levels)?, levels })
    }
}

/// The number of levels of each variable, from a list with the element `levels`.
pub fn levels(holder: &Arg) -> Result<Vec<usize>> {
    holder.get("levels")?.each(|labels| Ok(labels.object().len()))
}

/// A list of tables, each with its `variables` in increasing order and its `cells`.
pub fn tables(list: &Arg, levels: &[usize]) -> Result<Vec<Table>> {
    list.each(|table| {
        Table::from_arranged(
            &table.get("variables")?.set(levels.len())?,
            levels,
            table.field("cells")?,
        )
    })
}

fn moments(list: &Arg, size: usize) -> Result<Vec<Moments>> {
    list.each(|part| {
        let (variables, products) =
            (part.get("variables")?.set(size)?, part.field::<Matrix>("products")?);
        let side = variables.len() + 1;
        require(products.shape() == (side, side), "moments do not match their variables")?;
        Ok(Moments { variables, rows: part.field("rows")?, products })
    })
}

/// Numeric data, from the moments of its patterns or from its columns. No pattern of more than
/// `widest` variables is reduced to its moments.
pub fn sample<'a>(data: &Arg<'a>, widest: usize, runtime: &Runtime) -> Result<Sample<'a>> {
    let Some(patterns) = data.field::<Option<Arg>>("moments")? else {
        return Sample::pooled_up_to(data.read()?, widest, runtime);
    };
    let shift: &[f64] = data.field("shift")?;
    Ok(Sample::from_moments(shift.to_vec(), moments(&patterns, shift.len())?))
}

/// The table over each set of variables, among the rows that observe that set.
pub fn count_margins(counts: Counts, sets: Arg, runtime: &Runtime) -> Result<Robj> {
    let margins = counts.margins(&sets.sets(counts.levels().len())?, runtime)?;
    Ok(each(&margins, |margin| margin.cells.to_r()))
}

pub fn are_whole(values: &[f64], runtime: &Runtime) -> Result<bool> {
    runtime.check().map(|()| counts::are_whole(values))
}
