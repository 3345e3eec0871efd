//! Compiling ahead: for every shape at once, and asking what is left to compile.
#![forbid(unsafe_code)]

use super::Sorter;
use super::needs::Needs;
use crate::plan::Plan;
use crate::sort::shapes::Shapes;
use crate::{Layout, Prepared, Result, SortDesc};

impl Sorter {
    /// Prepares one sort for rows of any shape, which each recording gives with [`Count::rows`](crate::Count::rows).
    ///
    /// `desc` has a layout of chunks. Its capacity, its chunk length and its top-k are maxima. The ranges, scratch
    /// included, need only hold the shapes that are recorded: see [`Prepared::scratch_for`]. Each counts as used up to
    /// the capacity, and scratch as a whole, so give their real sizes.
    ///
    /// It compiles the few pipelines that serve every such shape, as [`prepare`](Self::prepare) does.
    pub fn prepare_shapes(&self, desc: &SortDesc) -> Result<Prepared> {
        let (shapes, plan, needs) = self.plan_shapes(desc)?;
        Prepared::with_shapes(self, *desc, plan, needs, Some(shapes))
    }

    /// How many pipelines [`prepare`](Self::prepare) would compile, or wait for. With 0, it returns at once.
    pub fn pipelines_to_prepare(&self, desc: &SortDesc) -> Result<usize> {
        Ok(self.pipelines().missing(&self.plan(desc)?.0.passes))
    }

    /// The same for [`prepare_shapes`](Self::prepare_shapes).
    pub fn pipelines_to_prepare_shapes(&self, desc: &SortDesc) -> Result<usize> {
        Ok(self.pipelines().missing(&self.plan_shapes(desc)?.1.passes))
    }

    fn plan_shapes(&self, desc: &SortDesc) -> Result<(Shapes, Plan, Needs)> {
        let device = self.device();
        let (shapes, plan) = Shapes::new(desc, &device.profile, &device.policy, &device.tuning)?;
        // Rows of one key have the most chunk counts, and the longest output.
        let shortest = match desc.layout() {
            Layout::CountedChunks(_) => Layout::CountedChunks(1),
            _ => Layout::Chunks(1),
        };
        let needs = Needs::of_sort(&desc.with_layout(shortest).with_top_k(1)).with_scratch(shapes.most_scratch_bytes());
        needs.check_limits(&plan, &device.profile)?;
        Ok((shapes, plan, needs))
    }
}
