//! For engines whose Vulkan types are not those of vksort's [`ash`]: another version of it, vulkano, or other bindings.
//!
//! These two functions load vksort's own function tables for your instance and device. Every other handle crosses as a
//! `u64` through [`Handle::from_raw`], and flags as a `u32` through `as_raw`. `examples/raw_handles` is a whole program.

use crate::error::{Error, Result, invalid};
use ash::vk::{self, Handle};
use std::ffi::CStr;

/// Borrows the `VkInstance` that has this value. `load` is `vkGetInstanceProcAddr` for it.
///
/// # Safety
/// The instance is valid, and `load` returns its function of the given name, or `None`.
pub unsafe fn load_instance(
    instance: u64,
    mut load: impl FnMut(&CStr) -> Option<unsafe extern "system" fn()>,
) -> Result<ash::Instance> {
    if instance == 0 {
        return invalid("the instance is a null handle");
    }
    // ash replaces a function that does not load with one that panics, which would abort the process.
    for name in [c"vkGetDeviceProcAddr", c"vkGetPhysicalDeviceProperties2"] {
        if load(name).is_none() {
            let cause = format!("get_instance_proc_addr does not load {name:?}: vksort needs a Vulkan 1.1 instance");
            return Err(Error::Unsupported(cause));
        }
    }
    let address = |name: &CStr| load(name).map_or(std::ptr::null(), |function| function as *const _);
    // SAFETY: by the caller's obligations.
    Ok(unsafe { ash::Instance::load_with(address, vk::Instance::from_raw(instance)) })
}

/// Borrows the `VkDevice` that has this value.
///
/// # Safety
/// The device is valid, and was created from `instance`.
pub unsafe fn load_device(instance: &ash::Instance, device: u64) -> Result<ash::Device> {
    if device == 0 {
        return invalid("the device is a null handle");
    }
    // SAFETY: by the caller's obligations.
    Ok(unsafe { ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(device)) })
}

#[test]
fn a_null_instance_or_a_loader_without_functions_is_an_error() {
    // SAFETY: no function is loaded, so the handle is never used.
    let cause = |instance| unsafe { load_instance(instance, |_| None) }.err().unwrap().to_string();
    assert_eq!(cause(0), "the instance is a null handle");
    assert!(cause(1).contains("vkGetDeviceProcAddr"));
}
