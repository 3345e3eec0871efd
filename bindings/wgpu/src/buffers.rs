//! The slices of wgpu buffers that a caller hands to a sort.

use vksort::{BufferRange, Result};
use wgpu::BufferSlice;

/// The slices of one sort: exactly those that its description calls for, as in [`vksort::Buffers`], without scratch.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Buffers<'a> {
    keys: BufferSlice<'a>,
    values: Option<BufferSlice<'a>>,
    keys_out: Option<BufferSlice<'a>>,
    values_out: Option<BufferSlice<'a>>,
    indices: Option<BufferSlice<'a>>,
    count: Option<BufferSlice<'a>>,
    chunk_counts: Option<BufferSlice<'a>>,
    segment_offsets: Option<BufferSlice<'a>>,
    segment_count: Option<BufferSlice<'a>>,
    segment_ranges: Option<[BufferSlice<'a>; 2]>,
}

impl<'a> Buffers<'a> {
    /// The keys, or records, to sort.
    pub fn new(keys: BufferSlice<'a>) -> Self {
        Self {
            keys,
            values: None,
            keys_out: None,
            values_out: None,
            indices: None,
            count: None,
            chunk_counts: None,
            segment_offsets: None,
            segment_count: None,
            segment_ranges: None,
        }
    }

    /// One value for each key.
    pub fn with_values(self, values: BufferSlice<'a>) -> Self {
        Self { values: Some(values), ..self }
    }

    /// Where the keys go, if the sort has an output.
    pub fn with_keys_out(self, keys: BufferSlice<'a>) -> Self {
        Self { keys_out: Some(keys), ..self }
    }

    /// Where the values go, unless the sort is in place.
    pub fn with_values_out(self, values: BufferSlice<'a>) -> Self {
        Self { values_out: Some(values), ..self }
    }

    /// Where the indices go.
    pub fn with_indices(self, indices: BufferSlice<'a>) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// The `u32` number of keys, if it comes from the GPU.
    pub fn with_count(self, count: BufferSlice<'a>) -> Self {
        Self { count: Some(count), ..self }
    }

    /// One `u32` for each counted chunk.
    pub fn with_chunk_counts(self, counts: BufferSlice<'a>) -> Self {
        Self { chunk_counts: Some(counts), ..self }
    }

    /// The offsets of the segments.
    pub fn with_segment_offsets(self, offsets: BufferSlice<'a>) -> Self {
        Self { segment_offsets: Some(offsets), ..self }
    }

    /// The `u32` number of segments, if it comes from the GPU.
    pub fn with_segment_count(self, count: BufferSlice<'a>) -> Self {
        Self { segment_count: Some(count), ..self }
    }

    /// The begins and ends of the segments. The two may overlap.
    pub fn with_segment_ranges(self, begins: BufferSlice<'a>, ends: BufferSlice<'a>) -> Self {
        Self { segment_ranges: Some([begins, ends]), ..self }
    }

    /// The slices that hold keys, each with its name.
    pub(crate) fn keys(&self) -> impl Iterator<Item = (&'static str, BufferSlice<'a>)> {
        [("keys", self.keys)].into_iter().chain(self.keys_out.map(|slice| ("output keys", slice)))
    }

    /// The same in vksort's terms. `range_of` is called for each slice, with its name.
    pub(crate) fn to_ranges(
        self,
        mut range_of: impl FnMut(&'static str, BufferSlice<'a>) -> Result<BufferRange>,
    ) -> Result<vksort::Buffers> {
        type With = fn(vksort::Buffers, BufferRange) -> vksort::Buffers;
        let optional: [(_, _, With); 8] = [
            ("values", self.values, vksort::Buffers::with_values),
            ("output keys", self.keys_out, vksort::Buffers::with_keys_out),
            ("output values", self.values_out, vksort::Buffers::with_values_out),
            ("indices", self.indices, vksort::Buffers::with_indices),
            ("count", self.count, vksort::Buffers::with_count),
            ("chunk counts", self.chunk_counts, vksort::Buffers::with_chunk_counts),
            ("segment offsets", self.segment_offsets, vksort::Buffers::with_segment_offsets),
            ("segment count", self.segment_count, vksort::Buffers::with_segment_count),
        ];
        let mut ranges = vksort::Buffers::new(range_of("keys", self.keys)?);
        for (name, slice, with) in optional {
            if let Some(slice) = slice {
                ranges = with(ranges, range_of(name, slice)?);
            }
        }
        if let Some([begins, ends]) = self.segment_ranges {
            ranges = ranges.with_segment_ranges(range_of("segment begins", begins)?, range_of("segment ends", ends)?);
        }
        Ok(ranges)
    }
}
