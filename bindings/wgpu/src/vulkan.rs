//! The raw Vulkan handles behind wgpu's objects.

use vksort::ash::vk;
use vksort::{DeviceDesc, Features, Result};
use wgpu::hal::api::Vulkan;

/// # Safety
/// `device` outlives the sorter and everything made from it.
pub unsafe fn create_sorter(device: &wgpu::Device) -> Result<vksort::Sorter> {
    // SAFETY: the handles are only borrowed.
    let hal = unsafe { device.as_hal::<Vulkan>() }.ok_or_else(|| crate::not_vulkan(device))?;
    let (instance, physical) = (hal.shared_instance(), hal.raw_physical_device());
    // SAFETY: wgpu's handles are valid.
    let properties = unsafe { instance.raw_instance().get_physical_device_properties(physical) };
    let api_version = properties.api_version.min(instance.instance_api_version());

    let mut features = Features::default();
    features.subgroup_size_control = api_version >= vk::API_VERSION_1_3
        || hal.enabled_device_extensions().contains(&vk::EXT_SUBGROUP_SIZE_CONTROL_NAME);
    features.debug_utils = instance.extensions().contains(&vk::EXT_DEBUG_UTILS_NAME);
    let desc = DeviceDesc::new(instance.raw_instance(), physical, hal.raw_device(), api_version);
    // SAFETY: wgpu enables these features, and the caller keeps the device alive.
    unsafe { vksort::Sorter::new(&desc.with_features(features)) }
}

/// `None` for a buffer that was destroyed, or that wgpu failed to create.
pub fn buffer_handle(buffer: &wgpu::Buffer) -> Option<vk::Buffer> {
    // SAFETY: the handle is only borrowed.
    unsafe { buffer.as_hal::<Vulkan>().map(|hal| hal.raw_handle()) }
}

/// Calls `record` with the encoder's command buffer, which is recording. `None` if the device is lost.
///
/// # Safety
/// `record` leaves it recording.
pub unsafe fn record<T>(encoder: &mut wgpu::CommandEncoder, record: impl FnOnce(vk::CommandBuffer) -> T) -> Option<T> {
    // SAFETY: by the caller's obligation.
    unsafe { encoder.as_hal_mut::<Vulkan, _, _>(|hal| hal.map(|hal| record(hal.raw_handle()))) }
}
