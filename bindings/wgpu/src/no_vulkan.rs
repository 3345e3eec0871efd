//! Takes the place of `vulkan.rs` where wgpu has no Vulkan back end, so that a program with a fallback still builds.

use vksort::ash::vk;

pub unsafe fn create_sorter(device: &wgpu::Device) -> vksort::Result<vksort::Sorter> {
    Err(crate::not_vulkan(device))
}

pub fn buffer_handle(_: &wgpu::Buffer) -> Option<vk::Buffer> {
    None
}

pub unsafe fn record<T>(_: &mut wgpu::CommandEncoder, _: impl FnOnce(vk::CommandBuffer) -> T) -> Option<T> {
    None
}
