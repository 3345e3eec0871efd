//! Keeps a GPU busy while the host compiles and checks. An idle one lowers its clocks, and takes seconds to recover.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;
use vksort_wgpu::v30::wgpu;

/// Enough to fill a large GPU, and so few that a timed submission hardly waits.
const GROUPS: u32 = 1024;
const BUSY_WORK: &str = "
    @group(0) @binding(0) var<storage, read_write> results: array<u32>;

    @compute @workgroup_size(256)
    fn main(@builtin(global_invocation_id) id: vec3<u32>) {
        var hash = id.x;
        for (var turn = 0u; turn < 4096u; turn++) {
            hash = (hash ^ (hash >> 15u)) * 2654435761u;
        }
        results[id.x] = hash;
    }";

/// Works until it is dropped. Its submissions share the one queue, so they run between the timed ones.
pub struct Pacer {
    is_stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Pacer {
    pub fn start(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let is_stopped = Arc::new(AtomicBool::new(false));
        let stop = is_stopped.clone();
        Self { is_stopped, thread: Some(std::thread::spawn(move || keep_busy(&device, &queue, &stop))) }
    }
}

impl Drop for Pacer {
    fn drop(&mut self) {
        self.is_stopped.store(true, Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

fn keep_busy(device: &wgpu::Device, queue: &wgpu::Queue, is_stopped: &AtomicBool) {
    let source = wgpu::ShaderSource::Wgsl(BUSY_WORK.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let (size, usage) = (4 * 256 * u64::from(GROUPS), wgpu::BufferUsages::STORAGE);
    let results = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: results.as_entire_binding() }],
    });
    while !is_stopped.load(Relaxed) {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        (0..4).for_each(|_| pass.dispatch_workgroups(GROUPS, 1, 1));
        drop(pass);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).expect("the device works");
    }
}
