use vksort::ash::{Device, vk};

/// Sorts what a compute pass wrote, for a vertex shader to read.
unsafe fn record(device: &Device, commands: vk::CommandBuffer, sort: &vksort::Bound, count: u32) -> vksort::Result<()> {
    let barrier = |from_stages, from_access, to_stages, to_access| unsafe {
        let memory = vk::MemoryBarrier::default().src_access_mask(from_access).dst_access_mask(to_access);
        device.cmd_pipeline_barrier(commands, from_stages, to_stages, Default::default(), &[memory], &[], &[]);
    };
    barrier(vk::PipelineStageFlags::COMPUTE_SHADER, vk::AccessFlags::SHADER_WRITE, vksort::STAGES, vksort::ACCESS);
    unsafe { sort.record(commands, count) }?;
    barrier(vksort::STAGES, vksort::ACCESS, vk::PipelineStageFlags::VERTEX_SHADER, vk::AccessFlags::SHADER_READ);
    Ok(())
}
