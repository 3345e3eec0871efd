use vksort::{BufferRange, CountSource, Sorter, StepBuffers, StepDesc, ash::vk};

unsafe fn tile_offsets(
    sorter: &Sorter,
    commands: vk::CommandBuffer,
    [sorted_keys, key_count, offsets]: [BufferRange; 3],
) -> vksort::Result<vksort::BoundStep> {
    // 64-bit keys hold one of 8,160 screen tiles above a depth.
    let desc = StepDesc::offsets(1 << 24, 8, 32..45, 8160).with_count_source(CountSource::Gpu);
    let buffers = StepBuffers::new(sorted_keys).with_count(key_count).with_output(offsets);
    let bound = unsafe { sorter.prepare_step(&desc)?.bind(&buffers) }?;

    // Each frame, between your own barriers:
    unsafe { bound.record(commands, 1 << 24) }?;
    // Keep it until the commands have run.
    Ok(bound)
}
