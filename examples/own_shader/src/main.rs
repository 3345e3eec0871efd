//! Runs `nearest.comp`, which sorts with vksort's GLSL header, and checks its result. See `docs/shaders.md`.

use anyhow::{Result, ensure};
use std::io::Cursor;
use vksort::ash::{self, vk};
use vksort::headless::Context;

const SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/nearest.spv"));

fn main() -> Result<()> {
    // Whole coordinates give exact distances, and some equal ones.
    let points: Vec<_> = (0..500).map(|n| [(n * 37 % 101 - 50) as f32, (n * 53 % 89 - 44) as f32]).collect();
    let context = Context::new()?;
    let (input, order) = (context.upload(&points)?, context.buffer::<u32>(points.len())?);
    let sizes = [(input.handle(), size_of_val(&points[..])), (order.handle(), 4 * points.len())];
    let ranges = sizes.map(|(buffer, bytes)| vk::DescriptorBufferInfo { buffer, offset: 0, range: bytes as u64 });
    // SAFETY: both are storage buffers of the context, of those sizes.
    unsafe { run_shader(&context, &ranges)? };

    let distance = |&index: &u32| points[index as usize].iter().map(|axis| axis * axis).sum::<f32>();
    let mut expected: Vec<_> = (0..points.len() as u32).collect();
    expected.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    ensure!(order.read()? == expected, "the order is wrong");
    println!("The nearest points are {:?}.", &expected[..5]);
    Ok(())
}

/// Plain Vulkan: with emulated subgroups, the header asks nothing of the pipeline.
///
/// # Safety
/// `ranges` are storage buffer ranges of the context's device.
unsafe fn run_shader(context: &Context, ranges: &[vk::DescriptorBufferInfo; 2]) -> Result<()> {
    let (device, code) = (context.device(), ash::util::read_spv(&mut Cursor::new(SPIRV))?);
    let (storage, compute) = (vk::DescriptorType::STORAGE_BUFFER, vk::ShaderStageFlags::COMPUTE);
    let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(storage).descriptor_count(1);
    let bindings = [0, 1].map(|number| binding.binding(number).stage_flags(compute));
    let sizes = [vk::DescriptorPoolSize { ty: storage, descriptor_count: 2 }];
    // SAFETY: the layout is the shader's, and `submit` waits before anything is destroyed.
    unsafe {
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layouts = [device.create_descriptor_set_layout(&info, None)?];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        let layout = device.create_pipeline_layout(&info, None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(compute).module(module).name(c"main");
        let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
        let pipeline = device.create_compute_pipelines(vk::PipelineCache::null(), &info, None).map_err(|it| it.1)?[0];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = device.create_descriptor_pool(&info, None)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts);
        let sets = device.allocate_descriptor_sets(&info)?;
        let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).descriptor_type(storage);
        device.update_descriptor_sets(&[write.buffer_info(ranges)], &[]);

        context.submit(|commands| {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[]);
            device.cmd_dispatch(commands, 1, 1, 1);
            Ok(())
        })?;

        device.destroy_descriptor_pool(pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(set_layouts[0], None);
        device.destroy_shader_module(module, None);
    }
    Ok(())
}
