//! A prepared sort with its buffer ranges.

use super::attachment::Attachment;
use super::recorder::Queries;
use crate::error::invalid;
use crate::{Buffers, Count, Prepared, Result};
use ash::vk;
use std::fmt;

/// A sort that is ready to record, any number of times and from any thread.
///
/// It owns the descriptors and keeps the pipelines alive, so keep it until the work that it recorded has finished.
pub struct Bound {
    pub(super) attachment: Attachment,
    pub(super) prepared: Prepared,
}

impl Bound {
    pub(super) fn new(prepared: Prepared, attachment: Attachment) -> Self {
        Self { attachment, prepared }
    }

    /// Records a sort of `count` keys. With a count on the GPU, `count` is its upper bound.
    ///
    /// It compiles and allocates nothing, and adds no barrier before its first dispatch or after its last.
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
        unsafe { self.prepared.record(&self.attachment, commands, count.into(), None) }.map(drop)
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
        Ok(unsafe { self.prepared.record(&self.attachment, commands, count.into(), Some(queries)) }? + 1)
    }

    /// Swaps the ranges without allocating. After an error the old ones are still bound.
    ///
    /// # Safety
    /// As for [`Prepared::bind`]. No command buffer that `self` recorded into is pending, or is submitted again.
    pub unsafe fn rebind(&mut self, buffers: &Buffers) -> Result<()> {
        let program = self.prepared.program();
        // SAFETY: the attachment was made for these passes, and the rest is the caller's obligation.
        unsafe { self.attachment.replace(program.sorter.device(), &program.plan.passes, buffers) }
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Bound").field(self.prepared.desc()).finish()
    }
}
