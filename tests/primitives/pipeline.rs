//! Runs a test shader once, on the subgroup path that the library took.

use crate::common::{context, expect_right};
use scopeguard::guard;
use std::io::Cursor;
use vksort::ash::{self, vk};

/// So many of the largest cases fit the 128 MiB that every device binds.
const BATCH_GROUPS: u32 = 256;

pub struct Shader {
    pub emulated: &'static [u8],
    pub native: &'static [u8],
}

/// Returns the output, which is as long as the input and starts as `poison`. `constants` go by their ids.
pub fn dispatch(shader: &Shader, constants: &[u32], groups: u32, input: &[u32], poison: u32) -> Vec<u32> {
    let buffers = [input, &vec![poison; input.len()]].map(|words| context().upload(words).unwrap());
    let group_bytes = size_of_val(input) as u64 / u64::from(groups);
    expect_right(context(), submit(shader, constants, groups, group_bytes, buffers.each_ref().map(|it| it.handle())));
    buffers[1].read().unwrap()
}

fn submit(
    shader: &Shader,
    constants: &[u32],
    groups: u32,
    group_bytes: u64,
    buffers: [vk::Buffer; 2],
) -> anyhow::Result<()> {
    let (device, point) = (context().device(), vk::PipelineBindPoint::COMPUTE);
    let storage = vk::DescriptorType::STORAGE_BUFFER;
    let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(storage).descriptor_count(1);
    let bindings = [0, 1].map(|number| binding.binding(number).stage_flags(vk::ShaderStageFlags::COMPUTE));
    let sizes = [vk::DescriptorPoolSize { ty: storage, descriptor_count: 2 }];
    // SAFETY: the layout is that of `cases.glsl`, the buffers are alive, and each `submit` waits.
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layouts = [device.create_descriptor_set_layout(&info, None)?];
        let set_layouts = guard(set_layouts, |[it]| device.destroy_descriptor_set_layout(it, None));
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&*set_layouts);
        let layout = guard(device.create_pipeline_layout(&info, None)?, |it| device.destroy_pipeline_layout(it, None));
        let pipeline = guard(compile(shader, constants, *layout)?, |it| device.destroy_pipeline(it, None));
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = guard(device.create_descriptor_pool(&info, None)?, |it| device.destroy_descriptor_pool(it, None));
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&*set_layouts);
        let sets = device.allocate_descriptor_sets(&info)?;
        let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).descriptor_type(storage);
        for first in (0..groups).step_by(BATCH_GROUPS as usize) {
            let groups = BATCH_GROUPS.min(groups - first);
            let [offset, range] = [first, groups].map(|count| u64::from(count) * group_bytes);
            let ranges = buffers.map(|buffer| vk::DescriptorBufferInfo { buffer, offset, range });
            device.update_descriptor_sets(&[write.buffer_info(&ranges)], &[]);
            context().submit(|commands| {
                device.cmd_bind_pipeline(commands, point, *pipeline);
                device.cmd_bind_descriptor_sets(commands, point, *layout, 0, &sets, &[]);
                device.cmd_dispatch(commands, groups, 1, 1);
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn compile(shader: &Shader, constants: &[u32], layout: vk::PipelineLayout) -> anyhow::Result<vk::Pipeline> {
    let (device, sorter, features) = (context().device(), context().sorter(), context().features());
    let path = sorter.subgroup_path();
    let code = ash::util::read_spv(&mut Cursor::new(if path.is_native() { shader.native } else { shader.emulated }))?;
    let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: id * 4, size: 4 };
    let entries: Vec<_> = (0..constants.len() as u32).map(entry).collect();
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
    let mut width =
        vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(path.lanes());
    let mut stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).name(c"main");
    if path.is_native() && features.subgroup_size_control && sorter.capabilities().max_pinned_subgroups().is_some() {
        stage = stage.push_next(&mut width);
    }
    if path.is_native() && features.compute_full_subgroups {
        stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
    }
    // SAFETY: the variant suits the path, the layout is alive, and `shapes.rs` keeps within the device's limits.
    unsafe {
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
        let module = guard(module, |it| device.destroy_shader_module(it, None));
        let info =
            vk::ComputePipelineCreateInfo::default().stage(stage.module(*module).specialization_info(&constants));
        let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info.layout(layout)], None);
        Ok(made.map_err(|(_, error)| error)?[0])
    }
}
