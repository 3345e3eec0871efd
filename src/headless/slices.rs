//! The host slices of a headless sort.
#![forbid(unsafe_code)]

use crate::plan::Role;
use bytemuck::Pod;
use std::fmt;

pub(super) enum Bytes<'a> {
    Shared(&'a [u8]),
    Exclusive(&'a mut [u8]),
    Word(u32),
}

pub(super) struct Slice<'a> {
    pub bytes: Bytes<'a>,
    pub element_bytes: usize,
}

impl Slice<'_> {
    pub fn as_bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Shared(bytes) => bytes,
            Bytes::Exclusive(bytes) => bytes,
            Bytes::Word(word) => bytemuck::bytes_of(word),
        }
    }
}

/// The host's counterpart of [`Buffers`](crate::Buffers): exactly the slices that a description calls for.
///
/// The keys give the count, which is at most the capacity; the segment bounds give the number of segments.
/// Each slice has elements of the size that the description implies, or is raw bytes.
#[must_use]
pub struct Slices<'a>([Option<Slice<'a>>; Role::ALL.len()]);

impl<'a> Slices<'a> {
    /// Keys, or records, to sort in place.
    pub fn in_place<T: Pod>(keys: &'a mut [T]) -> Self {
        Self(Default::default()).exclusive(Role::Keys, keys)
    }

    /// Keys, or records, that stay as they are.
    pub fn input<T: Pod>(keys: &'a [T]) -> Self {
        Self(Default::default()).shared(Role::Keys, keys)
    }

    /// One value for each key. An in-place sort moves them.
    pub fn with_values<T: Pod>(self, values: &'a mut [T]) -> Self {
        self.exclusive(Role::Values, values)
    }

    /// One value for each key, in a sort that is not in place.
    pub fn with_input_values<T: Pod>(self, values: &'a [T]) -> Self {
        self.shared(Role::Values, values)
    }

    /// Where the keys go.
    pub fn with_keys_out<T: Pod>(self, keys: &'a mut [T]) -> Self {
        self.exclusive(Role::KeysOut, keys)
    }

    /// Where the values go.
    pub fn with_values_out<T: Pod>(self, values: &'a mut [T]) -> Self {
        self.exclusive(Role::ValuesOut, values)
    }

    /// Where the indices go.
    pub fn with_indices(self, indices: &'a mut [u32]) -> Self {
        self.exclusive(Role::Indices, indices)
    }

    /// The number of keys that the GPU is to read, with [`CountSource::Gpu`](crate::CountSource).
    pub fn with_count(self, count: u32) -> Self {
        self.with(Role::Count, Bytes::Word(count), 4)
    }

    /// One count for each chunk.
    pub fn with_chunk_counts(self, counts: &'a [u32]) -> Self {
        self.shared(Role::ChunkCounts, counts)
    }

    /// One offset more than there are segments. They must not decrease or pass the end of the keys.
    pub fn with_segment_offsets(self, offsets: &'a [u32]) -> Self {
        self.shared(Role::SegmentOffsets, offsets)
    }

    /// The begins and ends of segments, which must lie within the keys and must not overlap.
    pub fn with_segment_ranges(self, begins: &'a [u32], ends: &'a [u32]) -> Self {
        self.shared(Role::SegmentBegins, begins).shared(Role::SegmentEnds, ends)
    }

    /// The number of segments that the GPU is to read, if the description says that it comes from there.
    pub fn with_segment_count(self, count: u32) -> Self {
        self.with(Role::SegmentCount, Bytes::Word(count), 4)
    }

    fn shared<T: Pod>(self, role: Role, data: &'a [T]) -> Self {
        self.with(role, Bytes::Shared(bytemuck::cast_slice(data)), size_of::<T>())
    }

    fn exclusive<T: Pod>(self, role: Role, data: &'a mut [T]) -> Self {
        self.with(role, Bytes::Exclusive(bytemuck::cast_slice_mut(data)), size_of::<T>())
    }

    fn with(mut self, role: Role, bytes: Bytes<'a>, element_bytes: usize) -> Self {
        self.0[role as usize] = Some(Slice { bytes, element_bytes });
        self
    }

    pub(super) fn get(&self, role: Role) -> Option<&Slice<'a>> {
        self.0[role as usize].as_ref()
    }

    /// The words of a slice that was given as `u32`.
    pub(super) fn words(&self, role: Role) -> Option<&[u32]> {
        self.get(role).map(|slice| bytemuck::cast_slice(slice.as_bytes()))
    }

    /// Overwrites part of a slice that was given as mutable.
    pub(super) fn overwrite(&mut self, role: Role, first_byte: usize, data: &[u8]) {
        if let Some(Slice { bytes: Bytes::Exclusive(bytes), .. }) = &mut self.0[role as usize] {
            bytes[first_byte..][..data.len()].copy_from_slice(data);
        }
    }
}

impl fmt::Debug for Slices<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = Role::ALL.into_iter().filter_map(|role| Some((role.name(), self.get(role)?.as_bytes().len())));
        f.debug_map().entries(sizes).finish()
    }
}
