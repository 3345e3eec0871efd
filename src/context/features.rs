//! The optional device features that vksort can use.

use super::capabilities::Capabilities;
use crate::error::Result;
use ash::{ext, khr, vk};
use std::ffi::CStr;

/// What the caller **enabled** on its device. Vulkan has no query for that. None of it is required.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Features {
    /// `subgroupSizeControl`, from Vulkan 1.3 or `VK_EXT_subgroup_size_control`. Pins the subgroup width.
    pub subgroup_size_control: bool,
    /// `computeFullSubgroups`, from the same place.
    pub compute_full_subgroups: bool,
    /// `shaderBufferFloat32AtomicAdd`, from `VK_EXT_shader_atomic_float`. Only validation uses it.
    pub float_atomic_add: bool,
    /// `VK_KHR_push_descriptor`. Allows [`Prepared::record_with`](crate::Prepared::record_with).
    pub push_descriptors: bool,
    /// `VK_EXT_debug_utils`, on the instance. Names objects and labels phases for debuggers.
    pub debug_utils: bool,
    /// `vulkanMemoryModel`. vksort does not use it, but it then needs the device scope as well.
    pub vulkan_memory_model: bool,
    /// `vulkanMemoryModelDeviceScope`.
    pub vulkan_memory_model_device_scope: bool,
}

/// What is worth enabling on a device, as plain data to merge into your own device creation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recommendation {
    features: Features,
    extensions: Vec<&'static CStr>,
}

impl Recommendation {
    /// The features to enable, and then to pass to [`DeviceDesc::with_features`](crate::DeviceDesc::with_features).
    pub fn features(&self) -> Features {
        self.features
    }

    /// The device extensions that those features need.
    pub fn extensions(&self) -> &[&'static CStr] {
        &self.extensions
    }
}

/// Tells which features and extensions are worth enabling, before the device exists.
///
/// # Safety
/// `physical_device` belongs to `instance`, which is alive and was created for `api_version`.
pub unsafe fn recommend(
    instance: &ash::Instance,
    physical_device: vk::PhysicalDevice,
    api_version: u32,
) -> Result<Recommendation> {
    // SAFETY: the caller's obligations are the same.
    let capabilities = unsafe { Capabilities::query(instance, physical_device, api_version) }?;
    let features = capabilities.supported_features();
    let size_control = features.subgroup_size_control || features.compute_full_subgroups;
    let extensions = [
        (size_control && capabilities.api_version() < vk::API_VERSION_1_3, ext::subgroup_size_control::NAME),
        (features.float_atomic_add, ext::shader_atomic_float::NAME),
        (features.push_descriptors, khr::push_descriptor::NAME),
    ];
    let extensions = extensions.into_iter().filter_map(|(needed, name)| needed.then_some(name)).collect();
    Ok(Recommendation { features, extensions })
}
