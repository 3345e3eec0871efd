//! What is worth enabling on a device that does not exist yet.

use super::features::Features;
use super::report::Capabilities;
use crate::error::Result;
use ash::{ext, khr, vk};
use std::ffi::CStr;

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
