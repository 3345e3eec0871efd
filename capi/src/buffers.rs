//! The buffer ranges of a sort.

use crate::pointers::{Growable, growable};
use crate::vulkan::{VkBuffer, VkDeviceSize};
use vksort::{BufferRange, Buffers, Result};

/// Some bytes of a buffer that has storage usage. All zero means no range.
/// The offset needs only the alignment of an element. The size is the real one, not `VK_WHOLE_SIZE`.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct VksortRange {
    pub buffer: VkBuffer,
    pub offset: VkDeviceSize,
    pub size: VkDeviceSize,
}

impl From<VksortRange> for BufferRange {
    fn from(range: VksortRange) -> Self {
        Self::new(range.buffer, range.offset, range.size)
    }
}

/// The ranges of one sort: exactly those that its description calls for.
/// They need only hold what is recorded. Recording refuses one that is too short, or scratch that is missing.
#[repr(C)]
pub struct VksortBuffers {
    pub struct_size: u32,
    pub keys: VksortRange,
    pub values: VksortRange,
    pub keys_out: VksortRange,
    pub values_out: VksortRange,
    pub indices: VksortRange,
    pub count: VksortRange,
    pub chunk_counts: VksortRange,
    pub segment_offsets: VksortRange,
    pub segment_begins: VksortRange,
    pub segment_ends: VksortRange,
    pub segment_count: VksortRange,
    /// As `vksort_scratch` asks. It may hold garbage.
    pub scratch: VksortRange,
}
growable!(VksortBuffers ends with scratch: VksortRange);

/// # Safety
/// `buffers` is null, or has `struct_size` bytes.
pub unsafe fn read_buffers(buffers: *const VksortBuffers) -> Result<Buffers> {
    // SAFETY: by the caller's obligation.
    let given = unsafe { VksortBuffers::read(buffers) }?;
    let none = VksortRange::default();
    let mut buffers = Buffers::new(given.keys.into());
    for (range, with) in [
        (given.values, Buffers::with_values as fn(_, _) -> _),
        (given.keys_out, Buffers::with_keys_out),
        (given.values_out, Buffers::with_values_out),
        (given.indices, Buffers::with_indices),
        (given.count, Buffers::with_count),
        (given.chunk_counts, Buffers::with_chunk_counts),
        (given.segment_offsets, Buffers::with_segment_offsets),
        (given.segment_count, Buffers::with_segment_count),
        (given.scratch, Buffers::with_scratch),
    ] {
        if range != none {
            buffers = with(buffers, range.into());
        }
    }
    if given.segment_begins != none || given.segment_ends != none {
        buffers = buffers.with_segment_ranges(given.segment_begins.into(), given.segment_ends.into());
    }
    Ok(buffers)
}
