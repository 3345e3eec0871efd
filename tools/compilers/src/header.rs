//! The pipeline of `glsl/tests/header.comp`, on the subgroup path that the library took.

use crate::device::Device;
use crate::intercept::{Recipe, Request};
use ash::vk;
use vksort::Sorter;

pub const MODULE: &str = "TestHeader";
const GROUP_SIZE: u32 = 128;
const EMULATED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/emulated.spv"));
const NATIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/native.spv"));

pub fn request(device: &Device, sorter: &Sorter) -> anyhow::Result<Request> {
    let (native, lanes) = (sorter.subgroup_path().is_native(), sorter.subgroup_path().lanes());
    let can_pin = device.features.subgroup_size_control && sorter.capabilities().max_pinned_subgroups().is_some();
    let mut flags = vk::PipelineShaderStageCreateFlags::empty();
    if native && device.features.compute_full_subgroups {
        flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
    }
    let recipe = Recipe {
        spirv: if native { NATIVE } else { EMULATED }.into(),
        constants: vec![GROUP_SIZE, GROUP_SIZE, lanes],
        pinned_lanes: (native && can_pin).then_some(lanes),
        flags,
    };
    Ok(Request { name: format!("{MODULE} {GROUP_SIZE}x8"), recipe, layout: layout(&device.raw)? })
}

/// Two storage buffers.
fn layout(device: &ash::Device) -> Result<vk::PipelineLayout, vk::Result> {
    let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
    let bindings =
        [0, 1].map(|number| binding.binding(number).descriptor_count(1).stage_flags(vk::ShaderStageFlags::COMPUTE));
    // SAFETY: the device is alive, and so is the set layout, which is never destroyed.
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let sets = [device.create_descriptor_set_layout(&info, None)?];
        device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)
    }
}
