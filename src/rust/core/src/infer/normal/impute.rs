//! Proper imputations: each has its own draw of the parameters from their posterior.
//!
//! Where the likelihood factors, that draw is exact. Otherwise it ends a chain of monotone data
//! augmentation (Schafer 1997, section 6.5) that starts at the estimate.

use super::predict::{Rows, Wanted};
use super::root_of;
use crate::data::{Cases, Numeric, Sample};
use crate::fit::normal::climb::Climb;
use crate::fit::normal::completion::augment;
use crate::fit::normal::root::Root;
use crate::fit::normal::{gaps_of, Model, Normal};
use crate::random::{Seed, Stream};
use crate::{memory, Result, Runtime};

/// `copies` sets of values for the gaps in `cases`, each counted down the columns.
pub fn impute(
    model: &Model,
    normal: &Normal,
    sample: &Sample,
    cases: &Cases<Numeric>,
    copies: usize,
    seed: Seed,
    runtime: &Runtime,
) -> Result<Vec<Vec<f64>>> {
    // The caller stacks the copies, and should learn now if it cannot.
    memory::afford::<f64>(2 * copies * cases.values() as usize)?;
    let blocks = &model.blocks;
    let rows = Rows::new(cases, &sample.shift, runtime)?;
    let fill = |draw: &(dyn Fn(&mut Stream) -> Result<Root> + Sync)| {
        runtime.map(0..copies, 10.0 * cases.values() * copies as f64, |copy| {
            runtime.progress(|| format!("Imputation {} of {copies}", copy + 1))?;
            let mut stream = seed.stream(copy);
            let precision = draw(&mut stream)?.full_precision(blocks);
            Ok(rows.fill(&precision, Wanted::Draws(&mut stream), runtime)?.values)
        })
    };
    let Some(gaps) = gaps_of(blocks, sample, runtime)? else {
        let moments = sample.block_moments(blocks, runtime)?;
        return fill(&|stream| model.draw(&moments, stream, runtime));
    };
    let climb = Climb::new(model, sample, &gaps, runtime)?;
    let estimate = root_of(normal, blocks, &sample.shift, runtime)?;
    // A chain from the mode lacks a share ρ^(2 steps) of the posterior variance: here under e⁻⁶.
    let steps =
        (3.0 * climb.slowness(&estimate, &sample.patterns.companions(), runtime)?).ceil() as usize;
    fill(&|stream| {
        (0..steps).try_fold(estimate.clone(), |root, _| {
            runtime.check()?;
            let moments = augment(blocks, &gaps, &root, stream);
            model.draw(&moments, stream, runtime).map_err(|error| climb.explain(error))
        })
    })
}
