//! The slices of wgpu buffers that a caller hands to a sort or a step.

use super::wgpu::BufferSlice;
use vksort::replay::Role;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slices<'a>([Option<BufferSlice<'a>>; Role::ALL.len()]);

impl<'a> Slices<'a> {
    const NONE: Self = Self([None; Role::ALL.len()]);

    fn with(mut self, role: Role, slice: BufferSlice<'a>) -> Self {
        self.0[role as usize] = Some(slice);
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (Role, BufferSlice<'a>)> {
        Role::ALL.into_iter().zip(self.0).filter_map(|(role, slice)| Some((role, slice?)))
    }
}

/// The slices of one sort: exactly those that its description calls for, as in [`vksort::Buffers`], without scratch.
///
/// Their buffers need only `STORAGE` usage, and their offsets only the alignment of an element. They may share a buffer.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Buffers<'a>(pub(super) Slices<'a>);

impl<'a> Buffers<'a> {
    /// The keys, or records, to sort.
    pub fn new(keys: BufferSlice<'a>) -> Self {
        Self(Slices::NONE.with(Role::Keys, keys))
    }

    /// One value for each key.
    pub fn with_values(self, values: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::Values, values))
    }

    /// Where the keys go, if the sort has an output.
    pub fn with_keys_out(self, keys: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::KeysOut, keys))
    }

    /// Where the values go, unless the sort is in place.
    pub fn with_values_out(self, values: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::ValuesOut, values))
    }

    /// Where the indices go.
    pub fn with_indices(self, indices: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::Indices, indices))
    }

    /// The `u32` number of keys, if it comes from the GPU. The instance count of an indirect draw is bytes `4..8`.
    pub fn with_count(self, count: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::Count, count))
    }

    /// One `u32` for each counted chunk.
    pub fn with_chunk_counts(self, counts: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::ChunkCounts, counts))
    }

    /// The offsets of the segments.
    pub fn with_segment_offsets(self, offsets: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::SegmentOffsets, offsets))
    }

    /// The `u32` number of segments, if it comes from the GPU.
    pub fn with_segment_count(self, count: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::SegmentCount, count))
    }

    /// The begins and ends of the segments. The two may overlap.
    pub fn with_segment_ranges(self, begins: BufferSlice<'a>, ends: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::SegmentBegins, begins).with(Role::SegmentEnds, ends))
    }
}

/// The slices of one step: exactly those that its description calls for, as in [`vksort::StepBuffers`], without scratch.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct StepBuffers<'a>(pub(super) Slices<'a>);

impl<'a> StepBuffers<'a> {
    /// The sorted keys, the words to sum, the rows to gather from, or the permutation.
    pub fn new(input: BufferSlice<'a>) -> Self {
        Self(Slices::NONE.with(Role::Input, input))
    }

    /// Where the result goes, unless the step is in place.
    pub fn with_output(self, output: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::Output, output))
    }

    /// The `u32` indices of a gather.
    pub fn with_indices(self, indices: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::Indices, indices))
    }

    /// Where a prefix sum writes its `u32` total. A later sort or step can take this slice as its count.
    pub fn with_total(self, total: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::Total, total))
    }

    /// The `u32` count, if it comes from the GPU.
    pub fn with_count(self, count: BufferSlice<'a>) -> Self {
        Self(self.0.with(Role::Count, count))
    }
}
