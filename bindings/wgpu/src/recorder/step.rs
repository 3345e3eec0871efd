//! A step whose pipelines are compiled, and the same with its slices.

use super::program::{Attachment, Program};
use super::{StepBuffers, wgpu};
use std::sync::Arc;
use vksort::Result;

/// A step that is ready for any count up to its capacity. Clones are cheap.
#[derive(Clone, Debug)]
pub struct PreparedStep {
    pub(super) program: Arc<Program>,
}

impl PreparedStep {
    /// Checks the slices and keeps their buffers, as [`Prepared::bind`](super::Prepared::bind) does.
    pub fn bind(&self, buffers: &StepBuffers<'_>) -> Result<BoundStep> {
        Ok(BoundStep(Arc::new(Attachment::new(&self.program, &buffers.0)?)))
    }

    /// [`bind`](Self::bind) and [`BoundStep::record`] in one, for buffers that change from frame to frame.
    pub fn record_with(&self, encoder: &mut wgpu::CommandEncoder, buffers: &StepBuffers<'_>, count: u32) -> Result<()> {
        self.bind(buffers)?.record(encoder, count)
    }
}

/// A step that is ready to record, any number of times. Clones are cheap.
#[derive(Clone, Debug)]
pub struct BoundStep(Arc<Attachment>);

impl BoundStep {
    /// Records the step for `count` keys, words or indices, as [`Bound::record`](super::Bound::record) does a sort.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, count: u32) -> Result<()> {
        self.0.record(encoder, count.into(), None)
    }
}
