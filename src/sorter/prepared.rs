//! A sort whose pipelines are compiled, and the same with its buffer ranges.

use super::attachment::Attachment;
use super::buffers::Buffers;
use super::program::{Program, ScratchRequirements};
use super::recorder::Queries;
use crate::description::{Count, SortDesc};
use crate::error::{Result, invalid};
use crate::plan::Dispatches;
use ash::vk;
use std::sync::Arc;

/// A sort that is ready for any count up to its capacity. Clones are cheap, and any thread may use them.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub(super) desc: SortDesc,
    pub(super) program: Arc<Program>,
}

impl Prepared {
    /// The description that was prepared.
    pub fn desc(&self) -> &SortDesc {
        &self.desc
    }

    /// The scratch range that serves every count, and every shape.
    pub fn scratch(&self) -> ScratchRequirements {
        ScratchRequirements::of(&self.program.plan)
    }

    /// The scratch range that one recording needs, which is often far less. It allocates nothing.
    pub fn scratch_for(&self, count: impl Into<Count>) -> Result<ScratchRequirements> {
        let size = self.program.list(None, count.into(), 0, &mut Dispatches::new())?;
        Ok(ScratchRequirements { size, ..self.scratch() })
    }

    /// Checks the ranges and makes descriptors for them. Bind once for each frame in flight that has its own ranges.
    ///
    /// A range that is missing, unexpected or misaligned is an error, and so is a written range that
    /// overlaps another. A range counts as used as far as the capacity could reach into it.
    ///
    /// # Safety
    /// - Every range lies within a live buffer of the sorter's device, with memory bound and storage usage.
    /// - The scratch buffer has [`ScratchRequirements::usage`].
    /// - A written range shares no memory with a range in another buffer. That overlap cannot be checked.
    pub unsafe fn bind(&self, buffers: &Buffers) -> Result<Bound> {
        // SAFETY: the caller's obligations are the same.
        Ok(Bound { attachment: unsafe { self.program.bind(buffers) }?, prepared: self.clone() })
    }

    /// Checks the ranges and records a sort of them in one step, for buffers that change each frame.
    ///
    /// It allocates nothing, and is an error unless [`Features::push_descriptors`](crate::Features) is enabled.
    ///
    /// # Safety
    /// The obligations of [`bind`](Self::bind) and [`Bound::record`], with `self` as the object to keep.
    pub unsafe fn record_with(
        &self,
        commands: vk::CommandBuffer,
        buffers: &Buffers,
        count: impl Into<Count>,
    ) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.program.record_with(commands, buffers, count.into()) }
    }

    /// The most queries that [`Bound::record_timed`] writes, for any count.
    pub fn max_timestamps(&self) -> u32 {
        self.program.plan.most_dispatches + 1
    }

    /// The names of the phases that `count` records, in order. None for a count beyond the capacity.
    ///
    /// They follow the algorithms, and are not a stable interface.
    pub fn phases(&self, count: impl Into<Count>) -> Vec<&'static str> {
        let mut list = Dispatches::new();
        _ = self.program.list(None, count.into(), 0, &mut list);
        list.as_slice().iter().map(|it| self.program.plan.passes[it.pass].name.to_str().unwrap_or_default()).collect()
    }
}

/// A sort that is ready to record, any number of times and from any thread.
///
/// It owns the descriptors and keeps the pipelines alive, so keep it until the work that it recorded has finished.
#[derive(Debug)]
pub struct Bound {
    pub(super) attachment: Attachment,
    pub(super) prepared: Prepared,
}

impl Bound {
    /// Records a sort of `count` keys. With a count on the GPU, `count` is its upper bound.
    ///
    /// A count that the bound ranges do not hold is an error.
    ///
    /// It compiles, allocates and locks nothing, and adds no barrier before its first dispatch or after its last.
    /// It replaces the bound compute pipeline, compute descriptor sets and push constants, and invalidates
    /// descriptor-buffer bindings.
    ///
    /// # Safety
    /// - `commands` belongs to the sorter's device and to a queue family with compute. It is recording, outside a
    ///   render pass and conditional rendering, and no other thread uses it or its pool.
    /// - Barriers with [`STAGES`](crate::STAGES) and [`ACCESS`](crate::ACCESS) order the sort against every other
    ///   use of its ranges, the scratch range included.
    /// - `self` and the buffers stay alive, and `self` is not rebound, for as long as `commands` may run.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, count: impl Into<Count>) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.prepared.program.record(&self.attachment, commands, count.into(), None) }.map(drop)
    }

    /// As [`record`](Self::record), with one timestamp before the sort and one after each of its
    /// [`phases`](Prepared::phases). Returns how many it wrote.
    ///
    /// # Safety
    /// As for `record`. The queue family supports timestamps, and `pool` has [`Prepared::max_timestamps`]
    /// timestamp queries from `first_query` that are reset when the commands run.
    pub unsafe fn record_timed(
        &self,
        commands: vk::CommandBuffer,
        count: impl Into<Count>,
        pool: vk::QueryPool,
        first_query: u32,
    ) -> Result<u32> {
        if pool == vk::QueryPool::null() || first_query.checked_add(self.prepared.max_timestamps()).is_none() {
            return invalid("the query pool is a null handle, or the first query is out of range");
        }
        let queries = Queries { pool, first: first_query };
        // SAFETY: the caller's obligations are the same.
        Ok(unsafe { self.prepared.program.record(&self.attachment, commands, count.into(), Some(queries)) }? + 1)
    }

    /// Swaps the ranges without allocating. After an error the old ones are still bound.
    ///
    /// # Safety
    /// As for [`Prepared::bind`]. No command buffer that `self` recorded into is pending, or is submitted again.
    pub unsafe fn rebind(&mut self, buffers: &Buffers) -> Result<()> {
        // SAFETY: the attachment is the program's, and the rest is the caller's obligation.
        unsafe { self.prepared.program.rebind(&mut self.attachment, buffers) }
    }
}
