//! vksort in an engine on ash 0.37, whose types are not vksort's. Only numbers and function pointers cross over.
//!
//!     cargo run --package vksort-raw-handles-example

mod engine;

use anyhow::{Result, ensure};
use ash::vk::{self, Handle as _};
use engine::{API_VERSION, Engine};
use vksort::ash::vk::Handle;
use vksort::{BufferRange, Buffers, DeviceDesc, KeyType, SortDesc, Sorter};

const KEY_COUNT: u32 = 40_000;
const KEY_BYTES: u64 = 4 * KEY_COUNT as u64;

fn main() -> Result<()> {
    let mut expected: Vec<u32> = (0..KEY_COUNT).map(|i| i.wrapping_mul(2_654_435_761)).collect();
    let sorted = sort(&mut Engine::new()?, &expected)?;
    expected.sort();
    ensure!(sorted == expected, "the GPU and the CPU disagree");
    println!("sorted {KEY_COUNT} keys through raw handles");
    Ok(())
}

fn sort(engine: &mut Engine, input: &[u32]) -> Result<Vec<u32>> {
    // SAFETY: the engine's handles are valid and outlive vksort's objects, and `submit` waits.
    unsafe {
        let handle = engine.instance.handle();
        let load = |name: &std::ffi::CStr| engine.entry.get_instance_proc_addr(handle, name.as_ptr());
        let instance = vksort::raw::load_instance(handle.as_raw(), load)?;
        let device = vksort::raw::load_device(&instance, engine.device.handle().as_raw())?;
        let physical_device = Handle::from_raw(engine.physical_device.as_raw());
        let sorter = Sorter::new(&DeviceDesc::new(&instance, physical_device, &device, API_VERSION))?;
        let prepared = sorter.prepare(&SortDesc::new(KEY_COUNT, KeyType::U32))?;

        let needs = prepared.scratch();
        let (scratch, _) =
            engine.buffer(needs.size().max(1), vk::BufferUsageFlags::from_raw(needs.usage().as_raw()))?;
        let (keys, mapped) = engine.buffer(KEY_BYTES, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        mapped.copy_from(input.as_ptr(), KEY_COUNT as usize);
        let range = |buffer: vk::Buffer, size| BufferRange::new(Handle::from_raw(buffer.as_raw()), 0, size);
        let bound = prepared.bind(&Buffers::new(range(keys, KEY_BYTES)).with_scratch(range(scratch, needs.size())))?;

        engine.submit(|commands| {
            bound.record(Handle::from_raw(commands.as_raw()), KEY_COUNT)?;
            let stages = vk::PipelineStageFlags::from_raw(vksort::STAGES.as_raw());
            let to_host = vk::MemoryBarrier::builder()
                .src_access_mask(vk::AccessFlags::from_raw(vksort::ACCESS.as_raw()))
                .dst_access_mask(vk::AccessFlags::HOST_READ);
            let host = vk::PipelineStageFlags::HOST;
            engine.device.cmd_pipeline_barrier(commands, stages, host, Default::default(), &[*to_host], &[], &[]);
            Ok(())
        })?;
        Ok(std::slice::from_raw_parts(mapped, KEY_COUNT as usize).to_vec())
    }
}
