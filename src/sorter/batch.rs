//! Many sorts that share their barriers. A stage is what one sort dispatches between two barriers.

mod overlap;

use super::Sorter;
use super::recorder::{Recorder, Wait, record_wait, with_waits};
use crate::error::{Error, invalid};
use crate::plan::Dispatch;
use crate::{Bound, Count, Result};
use ash::vk::{self, Handle};

/// This many dispatches of a stage are ordered by pipeline at a time, on the stack.
const WINDOW: usize = 128;

impl Sorter {
    /// Records many sorts that run side by side and share their barriers, so that small ones fill the device together.
    ///
    /// Any mix of descriptions may form a batch. It has as many barriers as its longest sort, and as with
    /// [`Bound::record`], none at either end. It compiles and allocates nothing.
    ///
    /// A range that one sort writes, its scratch included, must not overlap a range of another. That, and any count
    /// that `record` would refuse, is an [`Error::InvalidArgument`] that gives the sort's position, from 0.
    ///
    /// ```no_run
    /// # use vksort::{Bound, Sorter, ash::vk};
    /// # unsafe fn example(sorter: &Sorter, commands: vk::CommandBuffer, meshes: &[(Bound, u32)]) -> vksort::Result<()> {
    /// unsafe { sorter.record_batch(commands, meshes.iter().map(|(bound, triangles)| (bound, *triangles))) }
    /// # }
    /// ```
    ///
    /// # Safety
    /// - The obligations of [`Bound::record`] hold for each sort, but they need no barriers between them.
    /// - A written range shares no memory with a range in another buffer.
    /// - Every clone of the iterator gives the same items.
    pub unsafe fn record_batch<'a, C: Into<Count>>(
        &self,
        commands: vk::CommandBuffer,
        sorts: impl IntoIterator<Item = (&'a Bound, C), IntoIter: Clone>,
    ) -> Result<()> {
        let sorts = sorts.into_iter().map(|(bound, count)| (bound, count.into()));
        for (index, (bound, count)) in sorts.clone().enumerate() {
            let naming = |error| Error::InvalidArgument(format!("sort {index} of the batch: {error}"));
            self.check_member(bound, count).map_err(naming)?;
        }
        overlap::check(sorts.clone().map(|(bound, _)| bound.attachment.uses()))?;

        // Each sort lists all its dispatches again for every stage, which needs the same seed each time.
        let seed = self.next_seed();
        let mut window = Window { dispatches: [None; WINDOW], length: 0, bound_pipeline: vk::Pipeline::null() };
        for stage in 0.. {
            let mut next_wait = Wait::No;
            for (Bound { prepared, attachment }, count) in sorts.clone() {
                // SAFETY: the attachment is the program's, and the rest is the caller's obligation.
                let recorder = unsafe { Recorder::new(prepared.program(), attachment, commands) };
                let mut reached = 0;
                prepared.with_schedule(None, count, |schedule| {
                    with_waits(schedule, count, seed, |wait, dispatch| {
                        reached += u32::from(wait != Wait::No);
                        if reached == stage {
                            // SAFETY: the count was checked, and a barrier has ended the stage before.
                            unsafe { window.push(recorder, dispatch) };
                        } else if reached == stage + 1 {
                            next_wait = next_wait.max(wait);
                        }
                    });
                })?;
            }
            window.flush();
            if next_wait == Wait::No {
                break;
            }
            // SAFETY: the caller's obligations.
            unsafe { record_wait(self.device(), commands, next_wait) };
        }
        Ok(())
    }

    fn check_member(&self, Bound { prepared, attachment }: &Bound, count: Count) -> Result<()> {
        if prepared.program().sorter.device().raw().handle() != self.device().raw().handle() {
            return invalid("it was prepared on another device");
        }
        prepared.with_schedule(Some(attachment), count, |_| ())
    }
}

/// Dispatches that do not depend on each other.
struct Window<'a> {
    dispatches: [Option<(Recorder<'a>, Dispatch)>; WINDOW],
    length: usize,
    bound_pipeline: vk::Pipeline,
}

impl<'a> Window<'a> {
    /// # Safety
    /// The dispatch may be recorded now, and at any time up to the next `flush`.
    unsafe fn push(&mut self, recorder: Recorder<'a>, dispatch: Dispatch) {
        if self.length == WINDOW {
            self.flush();
        }
        self.dispatches[self.length] = Some((recorder, dispatch));
        self.length += 1;
    }

    /// Records them by pipeline, from the one that is still bound.
    fn flush(&mut self) {
        let dispatches = &mut self.dispatches[..std::mem::take(&mut self.length)];
        let bound = self.bound_pipeline.as_raw();
        dispatches.sort_unstable_by_key(|entry| {
            entry.as_ref().map(|(recorder, dispatch)| recorder.pipeline(dispatch).as_raw().wrapping_sub(bound))
        });
        for (recorder, dispatch) in dispatches.iter().flatten() {
            // SAFETY: by the obligation of `push`.
            unsafe { recorder.record_dispatch(dispatch, &mut self.bound_pipeline) };
        }
    }
}
