//! The front with Falcor's arguments and rules.

use crate::buffers::VksortRange;
use crate::device::non_null;
use crate::pointers::{create, destroy, required};
use crate::result::{VksortResult, guard};
use crate::sorter::VksortSorter;
use crate::vulkan::VkCommandBuffer;
use std::mem::MaybeUninit;
use vksort::{BitonicData, BitonicSort};

/// The group size that Falcor uses when none is given. A `group_size` of 0 stands for it.
pub const VKSORT_BITONIC_DEFAULT_GROUP_SIZE: u32 = 256;
/// cbindgen:ignore
const _: () = assert!(VKSORT_BITONIC_DEFAULT_GROUP_SIZE == BitonicSort::DEFAULT_GROUP_SIZE);

fn or_default(group_size: u32) -> u32 {
    if group_size == 0 { VKSORT_BITONIC_DEFAULT_GROUP_SIZE } else { group_size }
}

/// A range of u32 keys, bound once for every chunk and group size.
pub struct VksortBitonicData {
    sort: BitonicSort,
    data: BitonicData,
}

/// Checks a range of keys and makes its descriptors. Compiles nothing.
///
/// # Safety
/// The range lies within a buffer that has memory bound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_bitonic_bind(
    sorter: Option<&VksortSorter>,
    keys: VksortRange,
    data: Option<&mut MaybeUninit<*mut VksortBitonicData>>,
) -> VksortResult {
    create(data, || {
        let sort = BitonicSort::new(&required(sorter, "sorter")?.sorter);
        // SAFETY: by the caller's obligation.
        Ok(VksortBitonicData { data: unsafe { sort.bind(keys.into()) }?, sort })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vksort_bitonic_data_destroy(data: Option<Box<VksortBitonicData>>) {
    destroy(data);
}

/// Compiles the pipeline for these sizes now, so that `vksort_bitonic_execute` will not.
#[unsafe(no_mangle)]
pub extern "C" fn vksort_bitonic_warm_up(
    sorter: Option<&VksortSorter>,
    chunk_size: u32,
    group_size: u32,
) -> VksortResult {
    guard(|| BitonicSort::new(&required(sorter, "sorter")?.sorter).warm_up(chunk_size, or_default(group_size)))
}

/// Records an ascending sort of each chunk among the first `total_size` keys, in place.
/// `group_size` is a power of two up to 1,024, and `chunk_size` a power of two up to `group_size`.
///
/// # Safety
/// As for `vksort_record`, with `data` as the object to keep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_bitonic_execute(
    data: Option<&VksortBitonicData>,
    commands: VkCommandBuffer,
    total_size: u32,
    chunk_size: u32,
    group_size: u32,
) -> VksortResult {
    guard(|| {
        let VksortBitonicData { sort, data } = required(data, "data")?;
        // SAFETY: by the caller's obligations.
        unsafe { sort.execute(non_null(commands, "commands")?, data, total_size, chunk_size, or_default(group_size)) }
    })
}
