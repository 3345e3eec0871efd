//! The subgroup width probe.

use crate::buffers::VksortRange;
use crate::device::{VksortDeviceDesc, non_null, with_device};
use crate::pointers::{create, destroy, required};
use crate::result::{VksortResult, guard};
use crate::vulkan::VkCommandBuffer;
use std::mem::MaybeUninit;
use vksort::WidthProbe;

/// The number of `uint32_t` words that a width probe writes.
pub const VKSORT_PROBE_WORDS: usize = 2;
/// cbindgen:ignore
const _: () = assert!(VKSORT_PROBE_WORDS == WidthProbe::RESULT_WORDS);

/// One tiny dispatch that checks the subgroup width, which drivers can misreport.
/// Run it, read its range back, and pass the words as `probe_result` in `VksortDeviceDesc`.
pub struct VksortProbe(WidthProbe);

/// Compiles a probe that writes to `result`, which starts at a multiple of 16 bytes.
///
/// # Safety
/// As for `vksort_sorter_create`. `result` lies within a buffer that has memory bound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_probe_create(
    desc: *const VksortDeviceDesc,
    result: VksortRange,
    probe: Option<&mut MaybeUninit<*mut VksortProbe>>,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    create(probe, || unsafe { with_device(desc, |desc| WidthProbe::new(desc, result.into())) }.map(VksortProbe))
}

#[unsafe(no_mangle)]
pub extern "C" fn vksort_probe_destroy(probe: Option<Box<VksortProbe>>) {
    destroy(probe);
}

/// Records the dispatch.
///
/// # Safety
/// As for `vksort_record`, with `probe` as the object to keep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_probe_record(probe: Option<&VksortProbe>, commands: VkCommandBuffer) -> VksortResult {
    guard(|| {
        // SAFETY: by the caller's obligations.
        unsafe { required(probe, "probe")?.0.record(non_null(commands, "commands")?) };
        Ok(())
    })
}
