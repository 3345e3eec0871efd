//! The sorter, and what it tells about its device.

use crate::device::{VksortDeviceDesc, VksortFeatures, feature_mask, with_device};
use crate::pointers::{Growable, create, destroy, growable, required};
use crate::result::{VksortResult, c_string, guard};
use crate::vulkan::*;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use vksort::Sorter;

/// Prepares sorts on a borrowed device. It allocates no GPU memory, submits nothing and never waits.
pub struct VksortSorter {
    pub(crate) sorter: Sorter,
    device_name: CString,
    reason: CString,
}

/// The path that a sorter took, and what its device reports.
#[repr(C)]
pub struct VksortSorterInfo {
    pub struct_size: u32,
    /// Whether kernels use subgroup operations rather than shared memory.
    pub native_subgroups: VkBool32,
    /// The subgroup width: the device's, or the one emulated in shared memory.
    pub lanes: u32,
    pub supported_features: VksortFeatures,
    pub subgroup_size: u32,
    pub subgroup_operations: VkSubgroupFeatureFlags,
    pub max_invocations: u32,
    pub shared_bytes: u32,
    /// `maxStorageBufferRange`, which bounds each range.
    pub max_binding_bytes: VkDeviceSize,
    /// Why this path was taken. Valid as long as the sorter.
    pub reason: *const c_char,
    /// Valid as long as the sorter.
    pub device_name: *const c_char,
}
growable!(VksortSorterInfo ends with device_name: *const c_char);

/// Reads the device's capabilities and picks a subgroup path. Compiles nothing.
///
/// # Safety
/// The handles, the pipeline cache and the callbacks outlive the sorter and everything made from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_sorter_create(
    desc: *const VksortDeviceDesc,
    sorter: Option<&mut MaybeUninit<*mut VksortSorter>>,
) -> VksortResult {
    create(sorter, || {
        // SAFETY: by the caller's obligations.
        let sorter = unsafe { with_device(desc, |desc| Sorter::new(desc)) }?;
        let (device_name, reason) = (c_string(sorter.capabilities().name()), c_string(sorter.subgroup_path().reason()));
        Ok(VksortSorter { sorter, device_name, reason })
    })
}

/// Accepts NULL, as every destroy function does.
#[unsafe(no_mangle)]
pub extern "C" fn vksort_sorter_destroy(sorter: Option<Box<VksortSorter>>) {
    destroy(sorter);
}

/// Tells which path the sorter took, and why.
///
/// # Safety
/// `info` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_sorter_info(
    sorter: Option<&VksortSorter>,
    info: *mut VksortSorterInfo,
) -> VksortResult {
    guard(|| {
        let VksortSorter { sorter, device_name, reason } = required(sorter, "sorter")?;
        let (path, device) = (sorter.subgroup_path(), sorter.capabilities());
        let found = VksortSorterInfo {
            struct_size: 0,
            native_subgroups: path.is_native().into(),
            lanes: path.lanes(),
            supported_features: feature_mask(device.supported_features()),
            subgroup_size: device.subgroup_size(),
            subgroup_operations: device.subgroup_operations(),
            max_invocations: device.max_invocations(),
            shared_bytes: device.shared_bytes(),
            max_binding_bytes: device.max_binding_bytes(),
            reason: reason.as_ptr(),
            device_name: device_name.as_ptr(),
        };
        // SAFETY: by the caller's obligation.
        unsafe { found.write(info) }
    })
}
