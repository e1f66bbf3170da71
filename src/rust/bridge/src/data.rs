//! The data objects of `R/data-*.R`, borrowed without a copy.

use crate::call::guarded;
use crate::convert::{count, each, elements, field, read, var_set, var_sets, FromR, ToR};
use closedform_core::data::mixed::Variable;
use closedform_core::data::{Cases, Codes, Counts, Factor, Moments, Numeric, Sample, Shape, Table};
use closedform_core::error::require;
use closedform_core::linalg::Matrix;
use closedform_core::{Result, Runtime};
use extendr_api::prelude::*;

impl FromR for Numeric<'_> {
    fn from_r(column: &Robj) -> Result<Self> {
        read(column).map(Numeric::Real).or_else(|_| read(column).map(Numeric::Integer))
    }
}

impl FromR for Codes<'_> {
    fn from_r(column: &Robj) -> Result<Self> {
        read(column).map(Codes::Wide).or_else(|_| read(column).map(Codes::Narrow))
    }
}

impl FromR for Cases<'_, Numeric<'_>> {
    fn from_r(data: &Robj) -> Result<Self> {
        let columns: Robj = field(data, "columns")?;
        let columns = match read::<Numeric>(&columns) {
            Ok(entries) => split_matrix(entries, columns.ncols()),
            Err(_) => elements(&columns, read)?,
        };
        Cases::new(columns, field(data, "weights")?)
    }
}

/// Each variable has its `levels`, or none if it is continuous.
impl FromR for Cases<'_, Variable<'_>> {
    fn from_r(data: &Robj) -> Result<Self> {
        if field::<Option<Robj>>(data, "levels")?.is_none() {
            let Cases { columns, weights, .. } = read::<Cases<Numeric>>(data)?;
            return Cases::new(columns.into_iter().map(Variable::Continuous).collect(), weights);
        }
        let (columns, levels): (Vec<Robj>, _) =
            (elements(&field(data, "columns")?, read)?, levels(data)?);
        require(columns.len() == levels.len(), "columns and levels differ in number")?;
        let variable = |(column, levels): (&Robj, usize)| match levels {
            0 => read(column).map(Variable::Continuous),
            _ => read(column).map(|codes| Variable::Discrete(Factor { codes, levels })),
        };
        Cases::new(
            columns.iter().zip(levels).map(variable).collect::<Result<_>>()?,
            field(data, "weights")?,
        )
    }
}

fn split_matrix(entries: Numeric, columns: usize) -> Vec<Numeric> {
    let column = |j: usize| match entries {
        Numeric::Real(x) => Numeric::Real(&x[j * (x.len() / columns)..][..x.len() / columns]),
        Numeric::Integer(x) => Numeric::Integer(&x[j * (x.len() / columns)..][..x.len() / columns]),
    };
    (0..columns).map(column).collect()
}

impl FromR for Counts<'_> {
    fn from_r(data: &Robj) -> Result<Self> {
        let levels = levels(data)?;
        if let Some(cells) = field::<Option<&[f64]>>(data, "table")? {
            let shape = Shape::new(&(0..levels.len()).collect::<Vec<usize>>(), &levels)?;
            require(cells.len() == shape.cells(), "a table does not match its levels")?;
            return Ok(Counts::Table { shape, cells });
        }
        if let Some(margins) = field::<Option<Robj>>(data, "margins")? {
            let margin = |margin: &Robj| {
                let variables = var_set(&field(margin, "variables")?, levels.len())?;
                table(&variables, &levels, &field(margin, "cells")?)
            };
            return Ok(Counts::Margins { tables: elements(&margins, margin)?, levels });
        }
        let codes: Vec<Codes> = elements(&field(data, "columns")?, read)?;
        require(codes.len() == levels.len(), "columns and levels differ in number")?;
        let columns = codes.into_iter().zip(levels).map(|(codes, levels)| Factor { codes, levels });
        Cases::new(columns.collect(), field(data, "weights")?).map(Counts::Cases)
    }
}

/// The number of levels of each variable, from a list with the element `levels`.
pub fn levels(holder: &Robj) -> Result<Vec<usize>> {
    elements(&field(holder, "levels")?, |labels| Ok(labels.len()))
}

pub fn table(variables: &[usize], levels: &[usize], cells: &Robj) -> Result<Table> {
    Table::new(Shape::new(variables, levels)?, read::<&[f64]>(cells)?.to_vec())
}

/// Numeric data, from its columns or from the moments of its patterns.
pub fn sample<'a>(data: &Robj, runtime: &Runtime) -> Result<Sample<'a>> {
    sample_pooled_up_to(data, usize::MAX, runtime)
}

/// The same, with no pattern of more than `widest` variables reduced to its moments.
pub fn sample_pooled_up_to<'a>(
    data: &Robj,
    widest: usize,
    runtime: &Runtime,
) -> Result<Sample<'a>> {
    let Some(patterns) = field::<Option<Robj>>(data, "moments")? else {
        return Sample::pooled_up_to(read(data)?, widest, runtime);
    };
    let shift: &[f64] = field(data, "shift")?;
    let moments = |pattern: &Robj| {
        let variables = var_set(&field(pattern, "variables")?, shift.len())?;
        let products: Matrix = field(pattern, "products")?;
        let side = variables.len() + 1;
        require(products.shape() == (side, side), "moments do not match their variables")?;
        Ok(Moments { variables, rows: count(&field(pattern, "rows")?)?, products })
    };
    Ok(Sample::from_moments(shift.to_vec(), elements(&patterns, moments)?))
}

/// The table over each set of variables, among the rows that observe that set.
#[extendr]
fn count_margins(settings: Robj, data: Robj, sets: Robj) -> Robj {
    guarded(&settings, |runtime| {
        let data: Counts = read(&data)?;
        let margins = data.margins(&var_sets(&sets, data.levels().len())?, runtime)?;
        Ok(each(&margins, |margin| margin.cells.to_r()))
    })
}

extendr_module! {
    mod data;
    fn count_margins;
}
