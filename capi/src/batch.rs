//! Many sorts that share their barriers.

use crate::counts::{VKSORT_ALL_SEGMENTS, count_of};
use crate::device::non_null;
use crate::pointers::{Growable, growable, required};
use crate::result::{VksortResult, guard, invalid};
use crate::shapes::{VksortShape, read_shape};
use crate::sort::VksortBound;
use crate::sorter::VksortSorter;
use crate::vulkan::VkCommandBuffer;
use vksort::{Bound, Count, Result};

/// One sort of a batch. All entries of an array have the same `struct_size`.
#[repr(C)]
pub struct VksortBatchEntry {
    pub struct_size: u32,
    pub bound: *const VksortBound,
    /// As for `vksort_record`.
    pub key_count: u32,
    pub segment_count: u32,
    /// For a sort from `vksort_prepare_shapes`. `key_count` is then 0.
    pub shape: *const VksortShape,
}
growable!(VksortBatchEntry ends with shape: *const VksortShape);

/// # Safety
/// `entries` is null, or has more than `index` entries, whose pointers are null or valid for `'a`.
unsafe fn read_entry<'a>(entries: *const VksortBatchEntry, index: u32) -> Result<(&'a Bound, Count)> {
    // SAFETY: by the caller's obligations. The caller's version of the struct sets the distance between entries.
    unsafe {
        let size = VksortBatchEntry::read(entries)?.struct_size;
        let entry = VksortBatchEntry::read(entries.byte_add(index as usize * size as usize))?;
        if entry.struct_size != size {
            return Err(invalid(format!("struct_size is {}, but the first entry's is {size}", entry.struct_size)));
        }
        let VksortBound { bound, desc } = required(entry.bound.as_ref(), "bound")?;
        match (entry.shape.is_null(), entry.key_count, entry.segment_count) {
            (true, keys, segments) => Ok((bound, count_of(desc, keys, segments)?)),
            (false, 0, 0 | VKSORT_ALL_SEGMENTS) => Ok((bound, read_shape(entry.shape)?)),
            (false, ..) => Err(invalid("a shape was given, and also a key_count or a segment_count")),
        }
    }
}

/// Records many sorts, of any descriptions, that run side by side and share their barriers. It allocates nothing.
/// A range that one sort writes, its scratch included, must not overlap a range of another. A fault of any entry is
/// `VKSORT_ERROR_INVALID_ARGUMENT`, and the message gives its position.
///
/// # Safety
/// As for `vksort_record`, for each sort, but they need no barriers between them. `entries` has `entry_count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_record_batch(
    sorter: Option<&VksortSorter>,
    commands: VkCommandBuffer,
    entries: *const VksortBatchEntry,
    entry_count: u32,
) -> VksortResult {
    guard(|| {
        let (sorter, commands) = (&required(sorter, "sorter")?.sorter, non_null(commands, "commands")?);
        // SAFETY: by the caller's obligations.
        let sorts = (0..entry_count).map(|index| unsafe { read_entry(entries, index) });
        for (index, sort) in sorts.clone().enumerate() {
            _ = sort.map_err(|error| invalid(format!("sort {index} of the batch: {error}")))?;
        }
        // SAFETY: by the caller's obligations. The entries do not change during the call.
        unsafe { sorter.record_batch(commands, sorts.flatten()) }
    })
}
