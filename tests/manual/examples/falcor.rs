use vksort::{BitonicData, BitonicSort, BufferRange, Result, Sorter, ash::vk};

/// Falcor: `pSort->execute(pRenderContext, pData, totalSize, 64)`.
unsafe fn sort(sorter: &Sorter, commands: vk::CommandBuffer, keys: BufferRange, total_size: u32) -> Result<BitonicData> {
    let sort = BitonicSort::new(sorter);
    let data = unsafe { sort.bind(keys) }?; // Once for each buffer.
    unsafe { sort.execute(commands, &data, total_size, 64, BitonicSort::DEFAULT_GROUP_SIZE) }?;
    Ok(data) // Keep it until the commands have run.
}
