//! A plan with its pipelines: the one implementation of prepare, bind and record, for sorts, steps and checks alike.

use super::attachment::Attachment;
use super::buffers::Buffers;
use super::compiler::Compiler;
use super::ranges::list_within;
use super::recorder::{Queries, Recorder};
use crate::context::device::Device;
use crate::context::pipelines::Pipeline;
use crate::description::Count;
use crate::error::{Error, Result};
use crate::plan::{Dispatches, Plan, SCRATCH_ALIGNMENT};
use ash::vk;
use std::fmt;
use std::sync::Arc;

pub(crate) struct Program {
    pub plan: Plan,
    /// One for each pass.
    pipelines: Vec<Arc<Pipeline>>,
    compiler: Arc<Compiler>,
}

impl Program {
    pub fn prepare(compiler: &Arc<Compiler>, plan: Plan) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { pipelines: compiler.compile_all(&plan.passes)?, plan, compiler: compiler.clone() }))
    }

    pub fn device(&self) -> &Device {
        &self.compiler.device
    }

    /// # Safety
    /// As for [`Prepared::bind`](crate::Prepared::bind).
    pub unsafe fn bind(&self, buffers: &Buffers) -> Result<Attachment> {
        // SAFETY: the caller's obligations are the same.
        unsafe { Attachment::new(&self.compiler, &self.plan, buffers) }
    }

    /// # Safety
    /// As for [`Bound::rebind`](crate::Bound::rebind). `attachment` came from `bind`.
    pub unsafe fn rebind(&self, attachment: &mut Attachment, buffers: &Buffers) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe { attachment.replace(self.device(), &self.plan, buffers) }
    }

    /// As [`list_within`], for the attachment's ranges.
    pub fn list(&self, attachment: Option<&Attachment>, count: Count, seed: u32, list: &mut Dispatches) -> Result<u64> {
        let ranges = attachment.map(|attachment| &attachment.ranges);
        list_within(&self.plan, &self.device().limits, ranges, count, seed, list)
    }

    pub(super) fn recorder<'a>(&'a self, attachment: &'a Attachment, commands: vk::CommandBuffer) -> Recorder<'a> {
        Recorder { device: self.device(), plan: &self.plan, pipelines: &self.pipelines, attachment, commands }
    }

    /// Returns the number of dispatches.
    ///
    /// # Safety
    /// As for [`Bound::record_timed`](crate::Bound::record_timed). `attachment` was bound for passes with the bindings
    /// of this program's, and for the same scratch.
    pub unsafe fn record(
        &self,
        attachment: &Attachment,
        commands: vk::CommandBuffer,
        count: Count,
        queries: Option<Queries>,
    ) -> Result<u32> {
        let mut list = Dispatches::new();
        self.list(Some(attachment), count, self.compiler.next_seed(), &mut list)?;
        // SAFETY: the list was checked against the ranges, and the rest is the caller's obligation.
        unsafe { self.recorder(attachment, commands).record(&list, queries) };
        Ok(list.as_slice().len() as u32)
    }

    /// # Safety
    /// As for [`Prepared::record_with`](crate::Prepared::record_with).
    pub unsafe fn record_with(&self, commands: vk::CommandBuffer, buffers: &Buffers, count: Count) -> Result<()> {
        if self.device().push_descriptors.is_none() {
            let cause = "record_with needs VK_KHR_push_descriptor: enable it, or use bind and record";
            return Err(Error::Unsupported(cause.into()));
        }
        // SAFETY: the caller's obligations are the same. Pushed descriptors do not depend on the attachment later.
        unsafe { self.record(&self.bind(buffers)?, commands, count, None) }.map(drop)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.plan.passes.iter().map(|pass| pass.name)).finish()
    }
}

/// What a scratch range must provide. It may hold garbage, and sorts that do not run at once may share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScratchRequirements {
    pub(super) size: u64,
    pub(super) uses_indirect: bool,
}

impl ScratchRequirements {
    pub(crate) fn of(plan: &Plan) -> Self {
        Self { size: plan.scratch.total(), uses_indirect: plan.uses_indirect }
    }

    /// The size in bytes. If it is 0, no scratch range needs to be bound.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// What the range's offset must be a multiple of.
    pub fn alignment(&self) -> u64 {
        SCRATCH_ALIGNMENT
    }

    /// The usage that the buffer must be created with: storage, and indirect where the GPU sizes a dispatch.
    /// Only a sort whose counts or offsets come from the GPU can need that.
    pub fn usage(&self) -> vk::BufferUsageFlags {
        use vk::BufferUsageFlags as Usage;
        if self.uses_indirect { Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER } else { Usage::STORAGE_BUFFER }
    }
}
