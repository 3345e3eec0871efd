//! Many sorts that share their barriers. A stage is what one sort dispatches between two barriers.

mod overlap;

use super::compiler::Compiler;
use super::prepared::Bound;
use super::recorder::{Recorder, record_wait};
use crate::description::Count;
use crate::error::{Error, Result, invalid};
use crate::plan::{Dispatch, Dispatches, Wait};
use ash::vk::{self, Handle};

/// This many dispatches of a stage are ordered by pipeline at a time, on the stack.
const WINDOW: usize = 128;

/// # Safety
/// As for [`Sorter::record_batch`](crate::Sorter::record_batch).
pub(super) unsafe fn record<'a>(
    compiler: &Compiler,
    commands: vk::CommandBuffer,
    sorts: impl Iterator<Item = (&'a Bound, Count)> + Clone,
) -> Result<()> {
    // Nothing may be allocated, so each sort lists its dispatches again for every stage, always with the same seed.
    let (seed, mut list) = (compiler.next_seed(), Dispatches::new());
    for (index, (Bound { prepared, attachment }, count)) in sorts.clone().enumerate() {
        let checked = match prepared.program.device().raw().handle() == compiler.device.raw().handle() {
            true => prepared.program.list(Some(attachment), count, seed, &mut list),
            false => invalid("it was prepared on another device"),
        };
        checked.map_err(|error| Error::InvalidArgument(format!("sort {index} of the batch: {error}")))?;
    }
    overlap::check(sorts.clone().map(|(bound, _)| bound.attachment.ranges.uses()))?;

    let mut window = Window { dispatches: [None; WINDOW], length: 0, bound_pipeline: vk::Pipeline::null() };
    for stage in 0.. {
        let mut next_wait = Wait::No;
        for (Bound { prepared, attachment }, count) in sorts.clone() {
            prepared.program.list(Some(attachment), count, seed, &mut list)?;
            let mut reached = 0;
            for (wait, dispatch) in list.with_waits() {
                reached += u32::from(wait != Wait::No);
                if reached == stage {
                    // SAFETY: the list was checked, and a barrier has ended the stage before.
                    unsafe { window.push(prepared.program.recorder(attachment, commands), *dispatch) };
                } else if reached == stage + 1 {
                    next_wait = next_wait.max(wait);
                }
            }
        }
        window.flush();
        if next_wait == Wait::No {
            break;
        }
        // SAFETY: the caller's obligations.
        unsafe { record_wait(&compiler.device, commands, next_wait) };
    }
    Ok(())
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

    /// Records the dispatches grouped by pipeline, starting with the pipeline that is still bound.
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
