//! A logical device with one compute queue.

use super::instance::Instance;
use super::options::{ContextOptions, ValidationLayer};
use super::selection::{DeviceInfo, select};
use crate::capabilities::report::device_extensions;
use crate::error::{Error, Result, failed};
use crate::{DeviceDesc, Features, TuningProfile, recommend};
use ash::{khr, vk};
use std::ffi::CStr;
use std::sync::Arc;

pub(super) struct OwnedDevice {
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub features: Features,
    pub queue_family: u32,
    profile: Option<TuningProfile>,
    pipeline_statistics: bool,
    pub timestamp_period: Option<f32>,
    pub instance: Instance,
}

impl OwnedDevice {
    pub fn new(options: &ContextOptions) -> Result<Self> {
        let instance = Instance::new(options)?;
        let (physical, info) = select(&instance, &options.device)?;
        // SAFETY: the physical device came from this instance, which is alive.
        let (recommended, available, families, properties) = unsafe {
            (
                recommend(&instance.raw, physical, instance.api_version)?,
                device_extensions(&instance.raw, physical)?,
                instance.raw.get_physical_device_queue_family_properties(physical),
                instance.raw.get_physical_device_properties(physical),
            )
        };
        let compute = (0..)
            .zip(families)
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS) == options.compute_queue);
        let Some((queue_family, family)) = compute else {
            return Err(Error::Unsupported(format!("{} has no compute queue", info.name())));
        };
        let (mut features, mut extensions) = (Features::default(), Vec::new());
        if !options.bare_device {
            features = recommended.features();
            features.debug_utils = options.validation_layer != ValidationLayer::Off;
            // Under the GPU-assisted checks of layer 1.3.239, writes through pushed descriptors are silently lost.
            features.push_descriptors &= options.validation_layer != ValidationLayer::GpuAssisted;
            extensions.extend(recommended.extensions());
        }
        let has = |wanted: &CStr| available.iter().any(|name| name.as_c_str() == wanted);
        // Vulkan demands this one wherever it is listed.
        if has(khr::portability_subset::NAME) {
            extensions.push(khr::portability_subset::NAME);
        }
        let pipeline_statistics = options.pipeline_statistics && has(khr::pipeline_executable_properties::NAME);
        if pipeline_statistics {
            extensions.push(khr::pipeline_executable_properties::NAME);
        }
        // SAFETY: the device has this queue family, and supports the features and extensions.
        let raw = unsafe { create(&instance.raw, physical, queue_family, features, &extensions) }?;
        let timestamp_period = (family.timestamp_valid_bits > 0).then_some(properties.limits.timestamp_period);
        let profile = options.profile.clone();
        Ok(Self {
            raw,
            physical,
            info,
            features,
            queue_family,
            profile,
            pipeline_statistics,
            timestamp_period,
            instance,
        })
    }

    /// A description that keeps this device alive for whatever is made from it.
    pub fn desc(self: &Arc<Self>) -> DeviceDesc<'_> {
        let desc = DeviceDesc::new(&self.instance.raw, self.physical, &self.raw, self.instance.api_version);
        DeviceDesc {
            owner: Some(self.clone()),
            profile: self.profile.clone(),
            pipeline_statistics: self.pipeline_statistics,
            ..desc.with_features(self.features)
        }
    }
}

impl Drop for OwnedDevice {
    fn drop(&mut self) {
        // SAFETY: every object of the device keeps it alive, and every submission was waited for.
        unsafe { self.raw.destroy_device(None) }
    }
}

/// # Safety
/// `physical` belongs to `instance`, has the queue family, and supports the features and extensions.
unsafe fn create(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    queue_family: u32,
    features: Features,
    extensions: &[&CStr],
) -> Result<ash::Device> {
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let keeps_statistics = extensions.contains(&khr::pipeline_executable_properties::NAME);
    let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
    let mut sizes = vk::PhysicalDeviceSubgroupSizeControlFeatures::default()
        .subgroup_size_control(features.subgroup_size_control)
        .compute_full_subgroups(features.compute_full_subgroups);
    if features.subgroup_size_control || features.compute_full_subgroups {
        info = info.push_next(&mut sizes);
    }
    let mut atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default().shader_buffer_float32_atomic_add(true);
    if features.float_atomic_add {
        info = info.push_next(&mut atomics);
    }
    // Every device with the extension has this feature.
    let mut statistics =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    if keeps_statistics {
        info = info.push_next(&mut statistics);
    }
    // SAFETY: the caller's obligations are Vulkan's.
    unsafe { instance.create_device(physical, &info, None) }.map_err(failed("vkCreateDevice"))
}
