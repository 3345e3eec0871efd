//! The buffer ranges that a caller hands to a sort.
#![forbid(unsafe_code)]

use crate::plan::Role;
use ash::vk;

/// Some bytes of a buffer that has storage-buffer usage.
///
/// The offset needs only the alignment of an element, 2, 4 or 8 bytes, not the device's.
/// Kernels reach 2-byte elements by whole words, so their range must include the rest of its last word: three `u16`
/// keys at offset 0 take 8 bytes. The two spare bytes keep their value, and may belong to another range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferRange {
    pub(crate) buffer: vk::Buffer,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    /// The buffer is known to end with a whole word, wherever this range ends.
    pub(crate) is_in_whole_words: bool,
}

impl BufferRange {
    /// `size` bytes from byte `offset`. `vk::WHOLE_SIZE` is refused when binding, since it cannot be checked.
    pub const fn new(buffer: vk::Buffer, offset: u64, size: u64) -> Self {
        Self { buffer, offset, size, is_in_whole_words: false }
    }

    /// Where the range starts, in bytes.
    pub const fn offset(&self) -> u64 {
        self.offset
    }

    /// The length in bytes.
    pub const fn size(&self) -> u64 {
        self.size
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        let end = |range: Self| range.offset.saturating_add(range.size);
        self.buffer == other.buffer && self.offset.max(other.offset) < end(self).min(end(other))
    }
}

/// The ranges of one sort: exactly those that its [`SortDesc`](crate::SortDesc) calls for.
///
/// A range need only hold what is recorded, and `record` refuses a count that it does not hold. It may also be longer
/// than the capacity needs; the rest is neither read nor written. One that would hold nothing may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Buffers([Option<BufferRange>; Role::ALL.len()]);

impl Buffers {
    pub(crate) const NONE: Self = Self([None; Role::ALL.len()]);

    /// The keys, or records, to sort.
    pub const fn new(keys: BufferRange) -> Self {
        Self::NONE.with(Role::Keys, keys)
    }

    /// One value for each key, with [`Payload::Values32`](crate::Payload) or `Values64`.
    pub const fn with_values(self, values: BufferRange) -> Self {
        self.with(Role::Values, values)
    }

    /// Where the keys go, with [`Destination::Output`](crate::Destination).
    pub const fn with_keys_out(self, keys: BufferRange) -> Self {
        self.with(Role::KeysOut, keys)
    }

    /// Where the values go, unless the sort is in place.
    pub const fn with_values_out(self, values: BufferRange) -> Self {
        self.with(Role::ValuesOut, values)
    }

    /// Where the indices go, with [`Payload::Indices`](crate::Payload).
    pub const fn with_indices(self, indices: BufferRange) -> Self {
        self.with(Role::Indices, indices)
    }

    /// The `u32` number of keys, with [`CountSource::Gpu`](crate::CountSource).
    pub const fn with_count(self, count: BufferRange) -> Self {
        self.with(Role::Count, count)
    }

    /// One `u32` for each chunk, with [`Layout::CountedChunks`](crate::Layout).
    pub const fn with_chunk_counts(self, counts: BufferRange) -> Self {
        self.with(Role::ChunkCounts, counts)
    }

    /// The offsets of [`Segments::offsets`](crate::Segments::offsets).
    pub const fn with_segment_offsets(self, offsets: BufferRange) -> Self {
        self.with(Role::SegmentOffsets, offsets)
    }

    /// The begins and ends of [`Segments::ranges`](crate::Segments::ranges). The two may overlap.
    pub const fn with_segment_ranges(self, begins: BufferRange, ends: BufferRange) -> Self {
        self.with(Role::SegmentBegins, begins).with(Role::SegmentEnds, ends)
    }

    /// The `u32` number of segments, if it comes from the GPU.
    pub const fn with_segment_count(self, count: BufferRange) -> Self {
        self.with(Role::SegmentCount, count)
    }

    /// Working memory, as [`Sorter::scratch`](crate::Sorter::scratch) asks. A sort that needs none ignores it.
    pub const fn with_scratch(self, scratch: BufferRange) -> Self {
        self.with(Role::Scratch, scratch)
    }

    pub(crate) const fn with(mut self, role: Role, range: BufferRange) -> Self {
        self.0[role as usize] = Some(range);
        self
    }

    pub(crate) fn get(&self, role: Role) -> Option<BufferRange> {
        self.0[role as usize]
    }
}
