//! A device, and the timing of runs on it by GPU timestamps.

use crate::pacer::Pacer;
use crate::sorters::Subject;
use anyhow::{Context as _, Result};
use pollster::block_on;
use std::fmt;
use std::time::{Duration, Instant};
use vksort_wgpu::v30::wgpu::util::DeviceExt;
use vksort_wgpu::v30::wgpu::{self, BufferUsages, Features};

/// Many runs share a submission, so that all but the first find the GPU as their predecessor left it.
const MOST_RUNS: u32 = 64;

#[derive(Clone, Copy)]
pub enum Setup {
    /// What vksort recommends, and what lampshade asks for.
    Native,
    /// WebGPU's default limits, with no subgroups.
    Browser,
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Native => "native",
            Self::Browser => "browser",
        })
    }
}

/// Medians of the later half of the runs.
pub struct Timing {
    pub gpu_microseconds: f64,
    pub record_microseconds: f64,
}

pub struct Gpu {
    pub setup: Setup,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    queries: wgpu::QuerySet,
    _pacer: Option<Pacer>,
}

impl Gpu {
    pub fn new(setup: Setup) -> Result<Self> {
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            flags: wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let instance = wgpu::Instance::new(descriptor.with_env());
        let adapter = block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
        let (ours, peers) =
            (vksort_wgpu::v30::recommend(&adapter), lampshade::KeyValueSoaSorter::requirements(&adapter));
        let (features, required_limits) = match setup {
            Setup::Native => (peers.features(ours.features), peers.limits(ours.limits)),
            Setup::Browser => (Features::empty(), wgpu::Limits::default()),
        };
        let required_features = features | Features::TIMESTAMP_QUERY | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS;
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).context("a device with timestamps")?;
        let ty = wgpu::QueryType::Timestamp;
        let queries = device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count: 2 * MOST_RUNS });
        let has_clocks = adapter.get_info().device_type != wgpu::DeviceType::Cpu;
        let _pacer = has_clocks.then(|| Pacer::start(device.clone(), queue.clone()));
        Ok(Self { setup, device, queue, queries, _pacer })
    }

    pub fn upload(&self, words: &[u32]) -> wgpu::Buffer {
        let (contents, usage) =
            (bytemuck::cast_slice(words), BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let copy = self.buffer(buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
        let (sender, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        // The pacer polls too, so its thread may be the one that maps the buffer.
        mapped.recv()??;
        Ok(bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..)?))
    }

    /// Repeats the subject for about `duration`, and at least once. The last run's result stays in its buffers.
    pub fn time(&self, subject: &mut Subject, duration: Duration) -> Result<Timing> {
        let (mut gpu, mut host, start, mut runs) = (Vec::new(), Vec::new(), Instant::now(), 1);
        loop {
            let (submitted, mut encoder) = (Instant::now(), self.device.create_command_encoder(&Default::default()));
            for run in 0..runs {
                subject
                    .restores
                    .iter()
                    .for_each(|[from, to]| encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size()));
                encoder.write_timestamp(&self.queries, 2 * run);
                let recording = Instant::now();
                (subject.record)(&mut encoder)?;
                host.push(recording.elapsed().as_secs_f64() * 1e6);
                encoder.write_timestamp(&self.queries, 2 * run + 1);
            }
            let ticks = self.buffer(16 * u64::from(runs), BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            encoder.resolve_query_set(&self.queries, 0..2 * runs, &ticks, 0);
            self.queue.submit([encoder.finish()]);
            let microseconds_per_tick = f64::from(self.queue.get_timestamp_period()) / 1e3;
            let interval = |[begin, end]: [u64; 2]| end.wrapping_sub(begin) as f64 * microseconds_per_tick;
            gpu.extend(self.read(&ticks)?.into_iter().map(interval));
            let Some(left) = duration.checked_sub(start.elapsed()) else { break };
            runs = ((left.div_duration_f64(submitted.elapsed()) * f64::from(runs)).ceil() as u32).clamp(1, MOST_RUNS);
        }
        Ok(Timing { gpu_microseconds: settled(gpu), record_microseconds: settled(host) })
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }
}

/// The median of the later half, by when the clocks are up.
fn settled(mut samples: Vec<f64>) -> f64 {
    let mut later = samples.split_off(samples.len() / 2);
    later.sort_by(f64::total_cmp);
    later[later.len() / 2]
}
