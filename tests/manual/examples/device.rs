use vksort::ash::{Device, Instance, vk};
use vksort::{DeviceDesc, Features, Sorter};

/// `instance` was created for Vulkan 1.3.
unsafe fn create_device(
    instance: &Instance,
    gpu: vk::PhysicalDevice,
    queues: &[vk::DeviceQueueCreateInfo],
) -> Result<(Device, Sorter), Box<dyn std::error::Error>> {
    let recommended = unsafe { vksort::recommend(instance, gpu, vk::API_VERSION_1_3) }?;
    let mut enabled = Features::default();
    enabled.subgroup_size_control = recommended.features().subgroup_size_control;
    enabled.compute_full_subgroups = recommended.features().compute_full_subgroups;

    let extensions: Vec<_> = recommended.extensions().iter().map(|name| name.as_ptr()).collect();
    let mut info = vk::DeviceCreateInfo::default().queue_create_infos(queues).enabled_extension_names(&extensions);
    let mut widths = vk::PhysicalDeviceSubgroupSizeControlFeatures::default()
        .subgroup_size_control(enabled.subgroup_size_control)
        .compute_full_subgroups(enabled.compute_full_subgroups);
    if enabled != Features::default() {
        info = info.push_next(&mut widths);
    }
    let device = unsafe { instance.create_device(gpu, &info, None) }?;
    let desc = DeviceDesc::new(instance, gpu, &device, vk::API_VERSION_1_3).with_features(enabled);
    let sorter = unsafe { Sorter::new(&desc) }?;
    Ok((device, sorter))
}
