//! Submits sorts among other work, and keeps them alive until they are done.

use crate::Bound;
use std::mem::ManuallyDrop;

/// Work to [`submit`]: a sort from [`Bound::encode`], or a `wgpu::CommandBuffer` through `into`.
#[derive(Debug)]
#[must_use = "commands do nothing until they are submitted"]
pub struct Commands {
    buffers: Vec<wgpu::CommandBuffer>,
    sort: Option<Bound>,
}

impl Commands {
    pub(crate) fn of_sort(buffers: [wgpu::CommandBuffer; 2], sort: Bound) -> Self {
        Self { buffers: buffers.into(), sort: Some(sort) }
    }

    /// The command buffers, for an engine that calls `Queue::submit` itself. They too keep the sort alive.
    ///
    /// # Safety
    /// They are all dropped, or all given to one `Queue::submit`, in this order and with nothing between them. If
    /// that call panics, a clone of the [`Bound`] outlives the work.
    pub unsafe fn into_command_buffers(self) -> Vec<wgpu::CommandBuffer> {
        if let (Some(sort), Some(last)) = (self.sort, self.buffers.last()) {
            last.on_submitted_work_done(move || drop(sort));
        }
        self.buffers
    }
}

impl From<wgpu::CommandBuffer> for Commands {
    fn from(buffer: wgpu::CommandBuffer) -> Self {
        Self { buffers: vec![buffer], sort: None }
    }
}

/// As `Queue::submit`, for sorts among other command buffers. What the sorts use lives until they are done.
pub fn submit(queue: &wgpu::Queue, commands: impl IntoIterator<Item = Commands>) -> Option<wgpu::SubmissionIndex> {
    let (mut buffers, mut sorts) = (Vec::new(), Vec::new());
    for commands in commands {
        buffers.extend(commands.buffers);
        sorts.extend(commands.sort);
    }
    // wgpu runs the program's callbacks after the work has started. If one panics, the sorts must leak.
    let sorts = ManuallyDrop::new(sorts);
    let index = queue.submit(buffers);
    queue.on_submitted_work_done(move || drop(ManuallyDrop::into_inner(sorts)));
    index
}
