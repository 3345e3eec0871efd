//! A device on the process's only driver. Its objects live until the process ends.

use crate::intercept::{self, Request};
use anyhow::{Context, Result};
use ash::{ext, khr, vk};
use std::collections::BTreeMap;
use std::io::Cursor;
use vksort::{DeviceDesc, Features};

const API_VERSION: u32 = vk::API_VERSION_1_3;

pub struct Device {
    pub raw: ash::Device,
    physical: vk::PhysicalDevice,
    pub features: Features,
    executables: khr::pipeline_executable_properties::Device,
    hooked: (ash::Instance, ash::Device),
    pub driver_info: String,
}

impl Device {
    /// With the features that the library recommends, or with none of them.
    pub fn new(entry: &ash::Entry, recommended: bool) -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(API_VERSION);
        let extensions = [ext::debug_utils::NAME.as_ptr()];
        let info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        // SAFETY: each handle comes from the call before, and the loader has the extension.
        let (instance, physical, recommendation) = unsafe {
            let instance = entry.create_instance(&info, None).context("vkCreateInstance")?;
            let physical = *instance.enumerate_physical_devices()?.first().context("the driver has no device")?;
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            instance.get_physical_device_properties2(physical, &mut properties);
            let recommendation = vksort::recommend(&instance, physical, API_VERSION)?;
            (instance, physical, recommendation)
        };

        let (mut features, mut extensions) = (Features::default(), vec![khr::pipeline_executable_properties::NAME]);
        if recommended {
            features = recommendation.features();
            extensions.extend(recommendation.extensions());
        }
        features.debug_utils = true;
        let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let mut statistics =
            vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlFeatures::default()
            .subgroup_size_control(features.subgroup_size_control)
            .compute_full_subgroups(features.compute_full_subgroups);
        let mut atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default()
            .shader_buffer_float32_atomic_add(features.float_atomic_add);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        let info = info.push_next(&mut statistics).push_next(&mut sizes).push_next(&mut atomics);
        // SAFETY: the device belongs to the instance, and the driver refuses what it lacks.
        let raw = unsafe { instance.create_device(physical, &info, None) }.context("vkCreateDevice")?;
        Ok(Self {
            executables: khr::pipeline_executable_properties::Device::new(&instance, &raw),
            hooked: intercept::hooked(entry, &instance, &raw),
            driver_info: driver.driver_info_as_c_str()?.to_string_lossy().into(),
            raw,
            physical,
            features,
        })
    }

    /// Whatever is prepared through this description ends up in `intercept::take_requests`.
    pub fn desc(&self) -> DeviceDesc<'_> {
        DeviceDesc::new(&self.hooked.0, self.physical, &self.hooked.1, API_VERSION).with_features(self.features)
    }

    /// Compiles a pipeline that was requested of this device, and returns the driver's counts by their names.
    pub fn compile(&self, Request { recipe, layout, .. }: &Request) -> Result<BTreeMap<String, u64>> {
        let code = ash::util::read_spv(&mut Cursor::new(&recipe.spirv))?;
        // SAFETY: the code is what the library gave for this device.
        let module =
            unsafe { self.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None) }?;

        let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: id * 4, size: 4 };
        let entries: Vec<_> = (0..recipe.constants.len() as u32).map(entry).collect();
        let values: Vec<_> = recipe.constants.iter().flat_map(|value| value.to_ne_bytes()).collect();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let mut width = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .flags(recipe.flags)
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main")
            .specialization_info(&constants);
        if let Some(lanes) = recipe.pinned_lanes {
            width.required_subgroup_size = lanes;
            stage = stage.push_next(&mut width);
        }
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
        let info = info.flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
        // SAFETY: this is the library's own call, with a flag whose feature is enabled.
        let created = unsafe { self.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let pipeline = created.map_err(|(_, result)| result).context("the driver refused it")?[0];
        // SAFETY: the device has the feature, and the pipeline captured its statistics.
        Ok(unsafe { vksort::pipeline_statistics(&self.executables, pipeline) }?)
    }
}
