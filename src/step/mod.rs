//! The steps around a sort: offsets from sorted keys, prefix sum, gather and inverse permutation.

mod buffers;
mod description;
mod plan;

pub use buffers::StepBuffers;
pub use description::StepDesc;

use crate::error::{Error, Result, check_limit};
use crate::sorter::attachment::Attachment;
use crate::sorter::needs::Needs;
use crate::sorter::program::Program;
use crate::sorter::recorder::Recorder;
use crate::{Count, ScratchRequirements, Sorter};
use ash::vk;
use std::fmt;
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
#[derive(Clone)]
pub struct PreparedStep(Arc<Shared>);

struct Shared {
    desc: StepDesc,
    needs: Needs,
    program: Program,
}

/// A step with its ranges, ready to record any number of times and from any thread.
///
/// It owns the descriptors and keeps the pipelines alive, so keep it until the work that it recorded has finished.
pub struct BoundStep {
    attachment: Attachment,
    prepared: PreparedStep,
}

impl Sorter {
    /// Compiles the kernels of a step, unless this sorter has them already. Sizes select no pipeline.
    pub fn prepare_step(&self, desc: &StepDesc) -> Result<PreparedStep> {
        desc.check()?;
        let device = self.device();
        let plan = plan::plan(desc, &device.profile, &device.policy)?;
        let needs = desc.needs().with_scratch(plan.scratch_bytes);
        needs.check_limits(&plan, &device.profile)?;
        Ok(PreparedStep(Arc::new(Shared { desc: *desc, needs, program: Program::compile(self, plan)? })))
    }
}

impl PreparedStep {
    /// The scratch range that the step needs. Only a prefix sum needs any.
    pub fn scratch(&self) -> ScratchRequirements {
        ScratchRequirements::of(&self.0.program.plan)
    }

    /// Checks the ranges and makes descriptors for them, as [`Prepared::bind`](crate::Prepared::bind) does.
    ///
    /// # Safety
    /// As for [`Prepared::bind`](crate::Prepared::bind).
    pub unsafe fn bind(&self, buffers: &StepBuffers) -> Result<BoundStep> {
        // SAFETY: the caller's obligations are the same.
        Ok(BoundStep { attachment: unsafe { self.attach(buffers) }?, prepared: self.clone() })
    }

    /// Checks the ranges and records the step at once, for buffers that change each frame.
    ///
    /// It allocates nothing, and is an error unless [`Features::push_descriptors`](crate::Features) is enabled.
    ///
    /// # Safety
    /// The obligations of [`bind`](Self::bind) and [`BoundStep::record`], with `self` as the object to keep.
    pub unsafe fn record_with(&self, commands: vk::CommandBuffer, buffers: &StepBuffers, count: u32) -> Result<()> {
        if !self.0.program.sorter.features().push_descriptors {
            let cause = "record_with needs VK_KHR_push_descriptor: enable it, or use bind and record";
            return Err(Error::Unsupported(cause.into()));
        }
        // SAFETY: the caller's obligations are the same. Pushed descriptors do not depend on the attachment later.
        unsafe { self.record(&self.attach(buffers)?, commands, count) }
    }

    /// # Safety
    /// As for `bind`.
    unsafe fn attach(&self, buffers: &StepBuffers) -> Result<Attachment> {
        let Shared { needs, program, .. } = &*self.0;
        // SAFETY: the caller's obligations are the same.
        unsafe { Attachment::new(&program.sorter, &program.plan.passes, *needs, buffers.matching(needs)?) }
    }

    /// # Safety
    /// As for [`BoundStep::record`]. `attachment` came from `attach`.
    unsafe fn record(&self, attachment: &Attachment, commands: vk::CommandBuffer, count: u32) -> Result<()> {
        check_limit("elements", count.into(), "the step's capacity", self.0.desc.capacity().into())?;
        // SAFETY: the count was checked, and the rest is the caller's obligation.
        unsafe { Recorder::new(&self.0.program, attachment, commands).record(Count::new(count), None) };
        Ok(())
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
        unsafe { self.prepared.record(&self.attachment, commands, count) }
    }

    /// Swaps the ranges without allocating. After an error the old ones are still bound.
    ///
    /// # Safety
    /// As for [`Bound::rebind`](crate::Bound::rebind).
    pub unsafe fn rebind(&mut self, buffers: &StepBuffers) -> Result<()> {
        let Shared { needs, program, .. } = &*self.prepared.0;
        // SAFETY: the attachment was made for these passes, and the rest is the caller's obligation.
        unsafe { self.attachment.replace(program.sorter.device(), &program.plan.passes, buffers.matching(needs)?) }
    }
}

impl fmt::Debug for PreparedStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PreparedStep").field(&self.0.desc).finish()
    }
}

impl fmt::Debug for BoundStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BoundStep").field(&self.prepared.0.desc).finish()
    }
}
