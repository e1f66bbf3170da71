//! The posterior of a normal model. Where the likelihood factors, a draw is exact. Otherwise it
//! ends a chain of monotone data augmentation (Schafer 1997, section 6.5) from the estimate.

use super::e_step::augment;
use super::em::{explain, GaussianEm};
use super::incomplete_rows::IncompleteRows;
use super::predict::{Rows, Wanted};
use super::refinement::Refining;
use super::root::Root;
use super::{Estimate, Model, Normal};
use crate::data::{Cases, Moments, Numeric, Sample};
use crate::infer::impute::Posterior;
use crate::random::Stream;
use crate::{Result, Runtime};

pub struct DataAugmentation<'a> {
    model: &'a Model,
    normal: &'a Normal,
    sample: &'a Sample<'a>,
    /// The rows to complete.
    rows: Rows<'a>,
    method: Method,
}

enum Method {
    Exact(Vec<Moments>),
    /// With its start and its length.
    Chain(IncompleteRows, Root, usize),
}

impl<'a> DataAugmentation<'a> {
    /// `cases` are to be completed.
    pub fn new(
        Estimate { model, normal, sample }: Estimate<'a>,
        cases: &'a Cases<'a, Numeric<'a>>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let method = match IncompleteRows::find(&model.blocks, sample, runtime)? {
            None => Method::Exact(sample.block_moments(&model.blocks, runtime)?),
            Some(rows) => {
                let em = GaussianEm::new(model, sample, &rows, Some(normal), runtime)?;
                // A chain from the mode lacks a share ρ^(2 steps) of the variance: here under e⁻⁶.
                let (steps, start) = ((3.0 * em.relaxation_time()?).ceil(), em.start);
                Method::Chain(rows, start, steps as usize)
            }
        };
        Ok(Self { model, normal, sample, rows: Rows::new(cases, &sample.shift, runtime)?, method })
    }

    /// A draw given complete data. Where a block has a graph, the draw for the saturated block is
    /// projected onto it.
    fn draw_given(
        &self,
        moments: &[Moments],
        stream: &mut Stream,
        runtime: &Runtime,
    ) -> Result<Root> {
        let (model, blocks) = (self.model, &self.model.blocks);
        // Shrunken coefficients use at most half the cases, however many they are.
        let df = |number: usize, coefficients: f64| {
            let cases = model.cases(number, moments);
            let is_plain = model.family.prior.is_flat() && model.selection(number).is_none();
            cases - if is_plain { coefficients } else { coefficients.min(cases / 2.0) }
        };
        if self.normal.root.is_some() && matches!(self.method, Method::Exact(_)) {
            return Root::draw(&Refining::new(self.sample), blocks, moments, df, stream, runtime);
        }
        let adjusted = model.adjust(moments, runtime)?.0;
        let root = Root::draw(&model.family, blocks, &adjusted, df, stream, runtime)?;
        if (0..blocks.len()).all(|number| model.selection(number).is_none()) {
            return Ok(root);
        }
        let origin = vec![0.0; self.sample.size()];
        let drawn = root.distribution(blocks, runtime)?.block_moments(blocks, &origin);
        Root::matching(blocks, &model.adjust(&drawn, runtime)?.0, runtime)
    }
}

impl Posterior for DataAugmentation<'_> {
    type Parameters = Root;
    type Value = f64;

    fn values(&self) -> f64 {
        self.rows.cases.values()
    }

    fn draw(&self, stream: &mut Stream, runtime: &Runtime) -> Result<Root> {
        match &self.method {
            Method::Exact(moments) => self.draw_given(moments, stream, runtime),
            Method::Chain(rows, start, steps) => (0..*steps).try_fold(start.clone(), |root, _| {
                runtime.check()?;
                let moments = augment(&self.model.blocks, rows, &root, stream);
                self.draw_given(&moments, stream, runtime)
                    .map_err(|error| explain(error, self.sample))
            }),
        }
    }

    fn complete(&self, root: Root, stream: &mut Stream, runtime: &Runtime) -> Result<Vec<f64>> {
        let concentration = root.full_concentration(&self.model.blocks, self.normal);
        Ok(self.rows.fill(&concentration, Wanted::Draws(stream), runtime)?.values)
    }
}
