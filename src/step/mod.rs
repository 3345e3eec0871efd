//! The steps around a sort: offsets from sorted keys, prefix sum, gather and inverse permutation.

mod buffers;
mod description;
mod plan;

pub use buffers::StepBuffers;
pub use description::StepDesc;
pub(crate) use plan::plan;

use crate::error::Result;
use crate::sorter::Sorter;
use crate::sorter::attachment::Attachment;
use crate::sorter::program::{Program, ScratchRequirements};
use ash::vk;
use std::sync::Arc;

/// A step that is ready for any count up to its capacity. Clones are cheap, and any thread may use them.
///
/// ```no_run
/// use vksort::{BufferRange, Sorter, StepBuffers, StepDesc, ash::vk};
///
/// # unsafe fn example(sorter: &Sorter, commands: vk::CommandBuffer, [particles, order, sorted]: [BufferRange; 3])
/// # -> vksort::Result<()> {
/// let gather = sorter.prepare_step(&StepDesc::gather(100_000, 100_000, 32))?;
/// let bound = unsafe { gather.bind(&StepBuffers::new(particles).with_indices(order).with_output(sorted)) }?;
/// unsafe { bound.record(commands, 80_000) }?;
/// // Keep `bound` until the commands have run.
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct PreparedStep {
    program: Arc<Program>,
}

/// A step with its ranges, ready to record any number of times and from any thread.
///
/// It owns the descriptors and keeps the pipelines alive, so keep it until the work that it recorded has finished.
#[derive(Debug)]
pub struct BoundStep {
    attachment: Attachment,
    prepared: PreparedStep,
}

impl Sorter {
    /// Compiles the kernels of a step, unless this sorter has them already. Sizes select no pipeline.
    pub fn prepare_step(&self, desc: &StepDesc) -> Result<PreparedStep> {
        let plan = plan(desc, &self.device().limits, &self.device().policy)?;
        Ok(PreparedStep { program: Program::prepare(&self.compiler, plan)? })
    }
}

impl PreparedStep {
    /// The scratch range that the step needs. Only a prefix sum needs any.
    pub fn scratch(&self) -> ScratchRequirements {
        ScratchRequirements::of(&self.program.plan)
    }

    /// Checks the ranges and makes descriptors for them, as [`Prepared::bind`](crate::Prepared::bind) does.
    ///
    /// # Safety
    /// As for [`Prepared::bind`](crate::Prepared::bind).
    pub unsafe fn bind(&self, buffers: &StepBuffers) -> Result<BoundStep> {
        // SAFETY: the caller's obligations are the same.
        Ok(BoundStep { attachment: unsafe { self.program.bind(&buffers.0) }?, prepared: self.clone() })
    }

    /// Checks the ranges and records the step at once, for buffers that change each frame.
    ///
    /// It allocates nothing, and is an error unless [`Features::push_descriptors`](crate::Features) is enabled.
    ///
    /// # Safety
    /// The obligations of [`bind`](Self::bind) and [`BoundStep::record`], with `self` as the object to keep.
    pub unsafe fn record_with(&self, commands: vk::CommandBuffer, buffers: &StepBuffers, count: u32) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.program.record_with(commands, &buffers.0, count.into()) }
    }
}

impl BoundStep {
    /// Records the step for `count` keys, words or indices. With a count on the GPU, `count` is its upper bound.
    ///
    /// Like a sort, it compiles and allocates nothing, and adds no barrier before or after itself.
    ///
    /// # Safety
    /// As for [`Bound::record`](crate::Bound::record).
    pub unsafe fn record(&self, commands: vk::CommandBuffer, count: u32) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.prepared.program.record(&self.attachment, commands, count.into(), None) }.map(drop)
    }

    /// Swaps the ranges without allocating. After an error the old ones are still bound.
    ///
    /// # Safety
    /// As for [`Bound::rebind`](crate::Bound::rebind).
    pub unsafe fn rebind(&mut self, buffers: &StepBuffers) -> Result<()> {
        // SAFETY: the attachment is the program's, and the rest is the caller's obligation.
        unsafe { self.prepared.program.rebind(&mut self.attachment, &buffers.0) }
    }
}
