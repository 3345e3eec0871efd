//! What a physical device reports about itself.

use super::features::Features;
use crate::error::{Error, Result, failed};
use ash::{ext, khr, vk};
use std::ffi::{CStr, CString};

macro_rules! capabilities {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        /// What a device supports, as its driver reports it. Supported is not enabled: see [`Features`].
        #[derive(Clone, Debug)]
        pub struct Capabilities {
            pub(super) name: String,
            /// 0 where the driver does not tell.
            pub(crate) driver_id: vk::DriverId,
            /// The driver's name and version as it words them. Empty if it does not tell.
            #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the CLI prints it"))]
            pub(crate) driver: String,
            $(pub(super) $field: $type,)*
        }

        impl Capabilities {
            $($(#[$doc])* pub fn $field(&self) -> $type { self.$field })*
        }
    };
}

capabilities! {
    /// Discrete, integrated, CPU and so on.
    device_type: vk::PhysicalDeviceType,
    /// `vendorID`: the PCI id of the device's maker, where it has one.
    vendor_id: u32,
    /// `deviceID`: its maker's number for the model.
    device_id: u32,
    /// The lower of the device's Vulkan version and the instance's.
    api_version: u32,
    /// The driver's version, in its vendor's encoding.
    driver_version: u32,
    /// The default subgroup width.
    subgroup_size: u32,
    /// The least and greatest subgroup width, if the device tells.
    subgroup_size_range: Option<(u32, u32)>,
    /// The subgroup operations of compute shaders.
    subgroup_operations: vk::SubgroupFeatureFlags,
    /// The most subgroups in a workgroup of pinned width, if compute shaders can pin it.
    max_pinned_subgroups: Option<u32>,
    /// The device features that vksort could use if they were enabled.
    supported_features: Features,
    /// The largest one-dimensional workgroup.
    max_invocations: u32,
    /// `maxComputeSharedMemorySize`.
    shared_bytes: u32,
    /// The smallest of the three `maxComputeWorkGroupCount` limits.
    max_groups: u32,
    /// `maxPerStageDescriptorStorageBuffers`.
    max_storage_buffers: u32,
    /// `maxStorageBufferRange`.
    max_binding_bytes: u64,
    /// `minStorageBufferOffsetAlignment`. Ranges given to vksort need only their element's alignment.
    offset_alignment: u64,
}

impl Capabilities {
    /// The device's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// # Safety
    /// `physical_device` belongs to `instance`, which is alive and was created for `api_version`.
    pub(crate) unsafe fn query(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        api_version: u32,
    ) -> Result<Self> {
        // SAFETY: the handles are valid, by the caller's obligation.
        let properties = unsafe { instance.get_physical_device_properties(physical_device) };
        let (name, api_version) = (device_name(&properties), api_version.min(properties.api_version));
        if api_version < vk::API_VERSION_1_1 {
            return Err(Error::Unsupported(format!("vksort needs Vulkan 1.1, but {name} or its instance has 1.0")));
        }
        // SAFETY: as above.
        let extensions = unsafe { device_extensions(instance, physical_device) }?;
        let has = |name: &CStr| extensions.iter().any(|extension| extension.as_c_str() == name);
        let has_size_control = api_version >= vk::API_VERSION_1_3 || has(ext::subgroup_size_control::NAME);

        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut size_features = vk::PhysicalDeviceSubgroupSizeControlFeatures::default();
        let mut atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut property_chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        let mut feature_chain = vk::PhysicalDeviceFeatures2::default();
        if has_size_control {
            property_chain = property_chain.push_next(&mut sizes);
            feature_chain = feature_chain.push_next(&mut size_features);
        }
        if api_version >= vk::API_VERSION_1_2 || has(khr::driver_properties::NAME) {
            property_chain = property_chain.push_next(&mut driver);
        }
        if has(ext::shader_atomic_float::NAME) {
            feature_chain = feature_chain.push_next(&mut atomics);
        }
        // SAFETY: both calls are in Vulkan 1.1, and the chains hold only structures that the device knows.
        unsafe {
            instance.get_physical_device_properties2(physical_device, &mut property_chain);
            instance.get_physical_device_features2(physical_device, &mut feature_chain);
        }

        let limits = properties.limits;
        let in_compute = |stages: vk::ShaderStageFlags| stages.contains(vk::ShaderStageFlags::COMPUTE);
        let driver_words = [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()];
        Ok(Self {
            name,
            driver: driver_words.map(|words| words.unwrap_or_default().to_string_lossy()).join(" ").trim().into(),
            driver_id: driver.driver_id,
            device_type: properties.device_type,
            vendor_id: properties.vendor_id,
            device_id: properties.device_id,
            api_version,
            driver_version: properties.driver_version,
            subgroup_size: subgroups.subgroup_size,
            subgroup_size_range: has_size_control.then_some((sizes.min_subgroup_size, sizes.max_subgroup_size)),
            subgroup_operations: match in_compute(subgroups.supported_stages) {
                true => subgroups.supported_operations,
                false => vk::SubgroupFeatureFlags::empty(),
            },
            max_pinned_subgroups: in_compute(sizes.required_subgroup_size_stages)
                .then_some(sizes.max_compute_workgroup_subgroups),
            supported_features: Features {
                subgroup_size_control: size_features.subgroup_size_control == vk::TRUE,
                compute_full_subgroups: size_features.compute_full_subgroups == vk::TRUE,
                float_atomic_add: atomics.shader_buffer_float32_atomic_add == vk::TRUE,
                push_descriptors: has(khr::push_descriptor::NAME),
                ..Features::default()
            },
            max_invocations: limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]),
            shared_bytes: limits.max_compute_shared_memory_size,
            max_groups: limits.max_compute_work_group_count.into_iter().fold(u32::MAX, u32::min),
            max_storage_buffers: limits.max_per_stage_descriptor_storage_buffers,
            max_binding_bytes: limits.max_storage_buffer_range.into(),
            offset_alignment: limits.min_storage_buffer_offset_alignment,
        })
    }
}

pub(crate) fn device_name(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn extension_names(extensions: &[vk::ExtensionProperties]) -> Vec<CString> {
    extensions.iter().filter_map(|extension| Some(extension.extension_name_as_c_str().ok()?.to_owned())).collect()
}

/// # Safety
/// `physical_device` belongs to `instance`, which is alive.
pub(crate) unsafe fn device_extensions(
    instance: &ash::Instance,
    physical_device: vk::PhysicalDevice,
) -> Result<Vec<CString>> {
    // SAFETY: the caller's obligations are the same.
    let extensions = unsafe { instance.enumerate_device_extension_properties(physical_device) };
    Ok(extension_names(&extensions.map_err(failed("vkEnumerateDeviceExtensionProperties"))?))
}
