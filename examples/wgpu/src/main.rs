//! Sorts `wgpu::Buffer`s between two wgpu compute passes, with no copy, and compares the result with a CPU sort.

use anyhow::{Result, ensure};
use vksort_wgpu::vksort::{CountSource, KeyType, Payload, SortDesc};
use vksort_wgpu::{Buffers, Sorter};
use wgpu::BufferUsages;

const CAPACITY: u32 = 50_000;
const KEY_BYTES: u64 = 4 * CAPACITY as u64;

fn main() -> Result<()> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::VULKAN;
    // Older validation layers reject the WGSL source that this flag embeds in shaders.
    descriptor.flags.remove(wgpu::InstanceFlags::DEBUG);
    let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let buffer = |size, usage| {
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    };
    let (depths, order) = (buffer(KEY_BYTES, BufferUsages::STORAGE), buffer(KEY_BYTES, BufferUsages::STORAGE));
    let count = buffer(4, BufferUsages::STORAGE | BufferUsages::COPY_DST);
    let result = buffer(2 * KEY_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let download = buffer(2 * KEY_BYTES, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let write_depths = Pass::new(&device, "write_depths", &[&depths]);
    let read_sorted = Pass::new(&device, "read_sorted", &[&depths, &order, &result]);

    let description =
        SortDesc::new(CAPACITY, KeyType::F32).with_payload(Payload::Indices).with_count_source(CountSource::Gpu);
    let prepared = Sorter::new(&device)?.prepare(&description)?;
    let buffers = Buffers::new(depths.slice(..)).with_indices(order.slice(..)).with_count(count.slice(..));
    // SAFETY: nothing destroys the buffers.
    let sort = unsafe { prepared.bind(&buffers) }?;

    for keys in [CAPACITY, 1000] {
        queue.write_buffer(&count, 0, bytemuck::bytes_of(&keys));
        let before = write_depths.encode(&device);
        let mut after = read_sorted.encode(&device);
        after.copy_buffer_to_buffer(&result, 0, &download, 0, None);
        after.map_buffer_on_submit(&download, wgpu::MapMode::Read, .., |mapped| mapped.expect("mapping the result"));
        vksort_wgpu::submit(&queue, [before.finish().into(), sort.encode(CAPACITY)?, after.finish().into()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;

        let is_right = bytemuck::cast_slice(&download.get_mapped_range(..)?).starts_with(&expected(keys));
        download.unmap();
        ensure!(is_right, "the GPU and the CPU disagree on {keys} keys");
        println!("sorted {keys} keys on {}", adapter.get_info().name);
    }
    Ok(())
}

/// The first `count` depths of `write_depths`, sorted, each with its index.
fn expected(count: u32) -> Vec<[u32; 2]> {
    let depth = |i: u32| (i.wrapping_mul(2_654_435_761) >> 20) as f32 - 2048.0;
    let mut order: Vec<u32> = (0..count).collect();
    order.sort_by(|&a, &b| depth(a).total_cmp(&depth(b)));
    order.into_iter().map(|i| [depth(i).to_bits(), i]).collect()
}

/// An ordinary wgpu compute pass.
struct Pass {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl Pass {
    fn new(device: &wgpu::Device, entry_point: &str, buffers: &[&wgpu::Buffer]) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("passes.wgsl")),
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        });
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let bind_group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Self { pipeline, bind_group }
    }

    fn encode(&self, device: &wgpu::Device) -> wgpu::CommandEncoder {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(CAPACITY.div_ceil(64), 1, 1);
        drop(pass);
        encoder
    }
}
