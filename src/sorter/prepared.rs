//! A sort whose pipelines are compiled.

use super::attachment::Attachment;
use super::needs::Needs;
use super::program::Program;
use super::recorder::{Queries, Recorder};
use crate::error::{Error, Result, check_limit, invalid};
use crate::plan::{Plan, Schedule};
use crate::sort::shapes::Shapes;
use crate::{Bound, Buffers, Count, Layout, ScratchRequirements, SortDesc, Sorter};
use ash::vk;
use std::fmt;
use std::sync::Arc;

/// A sort that is ready for any count up to its capacity. Clones are cheap, and any thread may use them.
#[derive(Clone)]
pub struct Prepared(Arc<Shared>);

struct Shared {
    desc: SortDesc,
    needs: Needs,
    program: Program,
    /// Plans each recording, if that chooses the shape. The program then has the passes of every shape.
    shapes: Option<Shapes>,
}

impl Prepared {
    pub(crate) fn new(sorter: &Sorter, desc: SortDesc, plan: Plan, needs: Needs) -> Result<Self> {
        Self::with_shapes(sorter, desc, plan, needs, None)
    }

    pub(super) fn with_shapes(
        sorter: &Sorter,
        desc: SortDesc,
        plan: Plan,
        needs: Needs,
        shapes: Option<Shapes>,
    ) -> Result<Self> {
        Ok(Self(Arc::new(Shared { desc, needs, program: Program::compile(sorter, plan)?, shapes })))
    }

    /// The description that was prepared.
    pub fn desc(&self) -> &SortDesc {
        &self.0.desc
    }

    /// The scratch range that serves every count, and every shape.
    pub fn scratch(&self) -> ScratchRequirements {
        ScratchRequirements::of(&self.program().plan)
    }

    /// The scratch range that one recording needs. It allocates nothing.
    ///
    /// Only after [`Sorter::prepare_shapes`] can that be less than [`scratch`](Self::scratch).
    pub fn scratch_for(&self, count: impl Into<Count>) -> Result<ScratchRequirements> {
        let (count, plan) = (count.into(), &self.program().plan);
        let Some(shapes) = &self.0.shapes else { return check_count(self.desc(), count).map(|()| self.scratch()) };
        let shape = shapes.plan(count, &plan.passes)?;
        Ok(ScratchRequirements { size: shape.scratch_bytes, uses_indirect: shape.uses_indirect })
    }

    /// Checks the ranges and makes descriptors for them. Bind once for each frame in flight that has its own ranges.
    ///
    /// A range that is missing, unexpected, short or misaligned is an error, and so is a written range that
    /// overlaps another.
    ///
    /// # Safety
    /// - Every range lies within a live buffer of the sorter's device, with memory bound and storage usage.
    /// - The scratch buffer has [`ScratchRequirements::usage`].
    /// - A written range shares no memory with a range in another buffer. That overlap cannot be checked.
    pub unsafe fn bind(&self, buffers: &Buffers) -> Result<Bound> {
        // SAFETY: the caller's obligations are the same.
        Ok(Bound::new(self.clone(), unsafe { self.attach(buffers) }?))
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
        if !self.program().sorter.features().push_descriptors {
            let cause = "record_with needs VK_KHR_push_descriptor: enable it, or use bind and record";
            return Err(Error::Unsupported(cause.into()));
        }
        // SAFETY: the caller's obligations are the same. Pushed descriptors do not depend on the attachment later.
        unsafe { self.record(&self.attach(buffers)?, commands, count.into(), None) }.map(drop)
    }

    /// The most queries that [`Bound::record_timed`] writes, for any count.
    pub fn max_timestamps(&self) -> u32 {
        self.program().plan.max_dispatches + 1
    }

    /// The names of the phases that `count` records, in order. None for a count beyond the capacity.
    ///
    /// They follow the algorithms, and are not a stable interface.
    pub fn phases(&self, count: impl Into<Count>) -> Vec<&'static str> {
        let (count, program, mut names) = (count.into(), self.program(), Vec::new());
        let name = |pass: usize| program.plan.passes[pass].name.to_str().unwrap_or_default();
        _ = self.with_schedule(None, count, |schedule| {
            schedule.dispatches(count, 0, &mut |dispatch| names.push(name(dispatch.pass)));
        });
        names
    }

    pub(super) fn program(&self) -> &Program {
        &self.0.program
    }

    /// Checks a count, against the ranges too if they are given, and lends its schedule. Allocates nothing.
    pub(super) fn with_schedule<T>(
        &self,
        attachment: Option<&Attachment>,
        count: Count,
        work: impl FnOnce(&dyn Schedule) -> T,
    ) -> Result<T> {
        let Some(shapes) = &self.0.shapes else {
            return check_count(self.desc(), count).map(|()| work(self.program().schedule()));
        };
        let shape = shapes.plan(count, &self.program().plan.passes)?;
        if let Some(attachment) = attachment {
            attachment.needs().check_covers(&Needs::of_sort(&shape.desc).with_scratch(shape.scratch_bytes))?;
        }
        Ok(work(&shape))
    }

    /// # Safety
    /// As for `bind`.
    unsafe fn attach(&self, buffers: &Buffers) -> Result<Attachment> {
        let program = self.program();
        let attach = if self.0.shapes.is_some() { Attachment::up_to } else { Attachment::new };
        // SAFETY: the caller's obligations are the same.
        unsafe { attach(&program.sorter, &program.plan.passes, self.0.needs, buffers) }
    }

    /// Returns the number of dispatches.
    ///
    /// # Safety
    /// As for [`Bound::record_timed`]. `attachment` came from `attach`.
    pub(super) unsafe fn record(
        &self,
        attachment: &Attachment,
        commands: vk::CommandBuffer,
        count: Count,
        queries: Option<Queries>,
    ) -> Result<u32> {
        // SAFETY: the count is checked first, and the rest is the caller's obligation.
        self.with_schedule(Some(attachment), count, |schedule| unsafe {
            Recorder::new(self.program(), attachment, commands).record_schedule(schedule, count, queries)
        })
    }
}

pub(crate) fn check_count(desc: &SortDesc, count: Count) -> Result<()> {
    if count.has_shape() {
        return invalid("the count gives rows or a top-k, which only a sort from prepare_shapes takes");
    }
    check_limit("keys", count.keys().into(), "the sort's capacity", desc.capacity().into())?;
    match (count.segments(), desc.layout()) {
        (Some(count), Layout::Segments(segments)) => {
            check_limit("segments", count.into(), "the sort's segment capacity", segments.capacity().into())
        }
        (Some(_), _) => invalid("a number of segments was given, but this sort has no segments"),
        (None, _) => Ok(()),
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Prepared").field(self.desc()).finish()
    }
}
