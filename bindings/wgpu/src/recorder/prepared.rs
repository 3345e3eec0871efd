//! A sort whose pipelines are compiled, and the same with its slices.

use super::program::{Attachment, Program};
use super::{Buffers, wgpu};
use std::sync::Arc;
use vksort::{Count, Result, SortDesc};

/// A sort that is ready for any count up to its capacity. Clones are cheap.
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

    /// Checks the slices, and keeps their buffers. It creates nothing on the device.
    ///
    /// A slice that is missing, unexpected or misaligned is an error, and so is a written one that overlaps another,
    /// and a buffer that lacks `STORAGE` usage. A slice counts as used as far as the capacity could reach into it.
    pub fn bind(&self, buffers: &Buffers<'_>) -> Result<Bound> {
        Ok(Bound(Arc::new(Attachment::new(&self.program, &buffers.0)?)))
    }

    /// [`bind`](Self::bind) and [`Bound::record`] in one, for buffers that change from frame to frame.
    pub fn record_with(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffers: &Buffers<'_>,
        count: impl Into<Count>,
    ) -> Result<()> {
        self.bind(buffers)?.record(encoder, count)
    }
}

/// A sort that is ready to record, any number of times. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Bound(Arc<Attachment>);

impl Bound {
    /// Records a sort of `count` keys as one compute pass. With a count on the GPU, `count` is its upper bound.
    ///
    /// A count that the slices do not hold is an error. After any error, the encoder is as it was.
    /// It compiles nothing. Scratch grows if this count needs more than any before it.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, count: impl Into<Count>) -> Result<()> {
        self.0.record(encoder, count.into(), None)
    }

    /// As [`record`](Self::record), with timestamps around the pass. They are written even if there is nothing to sort.
    pub fn record_timed(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        count: impl Into<Count>,
        timestamps: wgpu::ComputePassTimestampWrites<'_>,
    ) -> Result<()> {
        self.0.record(encoder, count.into(), Some(timestamps))
    }
}
