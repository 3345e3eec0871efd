//! Sorts on wgpu's Vulkan back end. `tools/check-crates.sh` runs them under the validation layer, which also tells
//! of a missing barrier and of an object that is destroyed while in use.

use std::sync::LazyLock;
use vksort::{Count, CountSource, Destination, Error, KeyType, Layout, Payload, Segments, SortDesc};
use vksort_wgpu::{Bound, Buffers, Prepared, Sorter, submit};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::VULKAN;
    // Older validation layers reject the WGSL source that this flag embeds in shaders.
    descriptor.flags.remove(wgpu::InstanceFlags::DEBUG);
    pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default())).unwrap()
});
const USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    fn new() -> Self {
        Self::with_limits(wgpu::Limits::default())
    }

    fn with_limits(required_limits: wgpu::Limits) -> Self {
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(ADAPTER.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    fn prepare(&self, desc: SortDesc) -> Prepared {
        Sorter::new(&self.device).unwrap().prepare(&desc).unwrap()
    }

    fn upload(&self, words: &[u32]) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(words);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage: USAGE })
    }

    fn unwritten(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Commands that copy `buffer`, and a function that waits for the copy.
    fn download(&self, buffer: &wgpu::Buffer) -> (wgpu::CommandBuffer, impl FnOnce() -> Vec<u32> + use<'_>) {
        let copy = self.unwritten(buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
        let wait = move || {
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            bytemuck::cast_slice(&copy.get_mapped_range(..).unwrap()).to_vec()
        };
        (encoder.finish(), wait)
    }

    fn read(&self, buffer: &wgpu::Buffer) -> Vec<u32> {
        let (commands, wait) = self.download(buffer);
        self.queue.submit([commands]);
        wait()
    }

    fn sort(&self, prepared: &Prepared, buffers: Buffers<'_>, count: impl Into<Count>) {
        submit(&self.queue, [bind(prepared, buffers).unwrap().encode(count).unwrap()]);
    }
}

fn bind(prepared: &Prepared, buffers: Buffers<'_>) -> vksort::Result<Bound> {
    // SAFETY: each test keeps its device to one thread.
    unsafe { prepared.bind(&buffers) }
}

fn scrambled(count: u32, seed: u32) -> Vec<u32> {
    (0..count).map(|i| (i + seed * count).wrapping_mul(2_654_435_761)).collect()
}

fn sorted(mut keys: Vec<u32>) -> Vec<u32> {
    keys.sort();
    keys
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: vksort::Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn another_back_end_is_unsupported() {
    let (device, _queue) = wgpu::Device::noop(&Default::default());
    let cause = "vksort needs wgpu's Vulkan back end, but this device is on Noop";
    assert_eq!(Sorter::new(&device).unwrap_err(), Error::Unsupported(cause.into()));
}

#[test]
fn frames_in_flight_have_their_own_buffers_and_share_the_scratch() {
    let gpu = Gpu::new();
    let prepared = gpu.prepare(SortDesc::new(40_000, KeyType::U32));
    let frames = [0, 1, 2].map(|frame| gpu.upload(&scrambled(40_000, frame)));
    for keys in &frames {
        gpu.sort(&prepared, Buffers::new(keys.slice(..)), 40_000);
    }
    for (frame, keys) in (0..).zip(&frames) {
        assert!(gpu.read(keys) == sorted(scrambled(40_000, frame)), "frame {frame}");
    }
}

#[test]
fn one_sorter_serves_every_kind_of_slice() {
    let gpu = Gpu::new();
    let sorter = Sorter::new(&gpu.device).unwrap();
    let desc = SortDesc::new(7, KeyType::U32);
    let sorts_to = |desc: SortDesc, words: &[u32], with: for<'a> fn(Buffers<'a>, &'a wgpu::Buffer) -> Buffers<'a>| {
        let (keys, words) = (gpu.upload(&[9, 3, 1, 9, 2, 0, 8]), gpu.upload(words));
        gpu.sort(&sorter.prepare(&desc).unwrap(), with(Buffers::new(keys.slice(..)), &words), 7);
        (gpu.read(&keys), gpu.read(&words))
    };
    let (keys, _) =
        sorts_to(desc.with_count_source(CountSource::Gpu), &[3], |all, words| all.with_count(words.slice(..)));
    assert_eq!(keys, [1, 3, 9, 9, 2, 0, 8]);

    let chunks = desc.with_layout(Layout::CountedChunks(4));
    assert_eq!(sorts_to(chunks, &[2, 3], |all, words| all.with_chunk_counts(words.slice(..))).0, [3, 9, 1, 9, 0, 2, 8]);

    let offsets = desc.with_layout(Layout::Segments(Segments::offsets(3).with_count_source(CountSource::Gpu)));
    let (keys, _) = sorts_to(offsets, &[2, 0, 2, 5, 7], |all, words| {
        all.with_segment_count(words.slice(..4)).with_segment_offsets(words.slice(4..))
    });
    assert_eq!(keys, [3, 9, 1, 2, 9, 0, 8]);

    let ranges = desc.with_layout(Layout::Segments(Segments::ranges(2, 2)));
    let (keys, _) =
        sorts_to(ranges, &[1, 3, 4, 6], |all, words| all.with_segment_ranges(words.slice(..), words.slice(4..)));
    assert_eq!(keys, [9, 1, 3, 9, 0, 2, 8]);

    let pairs = desc.with_payload(Payload::Values32).with_destination(Destination::Output);
    let (_, words) = sorts_to(pairs, &Vec::from_iter(10..31), |all, words| {
        all.with_values(words.slice(..28)).with_keys_out(words.slice(28..56)).with_values_out(words.slice(56..))
    });
    assert_eq!(words[7..], [0, 1, 2, 3, 8, 9, 9, 15, 12, 14, 11, 16, 10, 13]);
}

#[test]
fn wgpu_does_not_zero_an_output_that_it_never_saw_written() {
    // The indices start at an unaligned offset, and are longer than wgpu may bind at once.
    let gpu = Gpu::with_limits(wgpu::Limits { max_storage_buffer_binding_size: 300, ..Default::default() });
    let (keys, indices) = (gpu.upload(&Vec::from_iter((0..200).rev())), gpu.unwritten(4 * 271, USAGE));
    let prepared = gpu.prepare(SortDesc::new(200, KeyType::U32).with_payload(Payload::Indices));
    let bound = bind(&prepared, Buffers::new(keys.slice(..)).with_indices(indices.slice(4 * 70..4 * 270))).unwrap();
    drop(bound.encode(200).unwrap());
    let (download, wait) = gpu.download(&indices);
    submit(&gpu.queue, [bound.encode(200).unwrap(), download.into()]);
    assert_eq!(wait(), [vec![0; 70], (0..200).rev().collect(), vec![0]].concat());
}

#[test]
fn wgpu_does_not_zero_a_key_that_fills_half_of_a_word() {
    let gpu = Gpu::new();
    let prepared = gpu.prepare(SortDesc::new(4, KeyType::U16).with_destination(Destination::Output));
    let (keys, sorted) = (gpu.upload(&[0x0001_0004, 0x0002_0003]), gpu.unwritten(16, USAGE));
    gpu.sort(&prepared, Buffers::new(keys.slice(..)).with_keys_out(sorted.slice(2..10)), 4);
    assert_eq!(gpu.read(&sorted), [0x0001_0000, 0x0003_0002, 0x0000_0004, 0]);

    let cut_short = gpu.unwritten(10, USAGE);
    let buffers = Buffers::new(keys.slice(..)).with_keys_out(cut_short.slice(2..));
    assert_fails(bind(&prepared, buffers), "the output keys buffer has 10 bytes");
}

#[test]
fn submitted_work_keeps_alive_what_it_uses() {
    for submits_itself in [false, true] {
        let gpu = Gpu::new();
        let keys = gpu.upload(&scrambled(40_000, 0));
        let prepared = gpu.prepare(SortDesc::new(40_000, KeyType::U32));
        let sort = bind(&prepared, Buffers::new(keys.slice(..))).unwrap().encode(40_000).unwrap();
        drop(prepared);
        let (download, wait) = gpu.download(&keys);
        if submits_itself {
            // SAFETY: they are submitted together and in order.
            gpu.queue.submit(unsafe { sort.into_command_buffers() }.into_iter().chain([download]));
        } else {
            submit(&gpu.queue, [sort, download.into()]);
        }
        keys.destroy();
        assert!(wait() == sorted(scrambled(40_000, 0)));
    }
}

#[test]
fn finished_work_lets_go_of_the_device() {
    let gpu = Gpu::new();
    let device = std::sync::Arc::downgrade(&gpu.device.as_core().unwrap());
    let keys = gpu.upload(&[3, 1, 2]);
    gpu.sort(&gpu.prepare(SortDesc::new(3, KeyType::U32)), Buffers::new(keys.slice(..)), 3);
    drop((keys, gpu));
    assert_eq!(device.strong_count(), 0);
}

#[test]
fn mistakes_are_errors_that_name_the_cause() {
    let gpu = Gpu::new();
    let prepared = gpu.prepare(SortDesc::new(3, KeyType::U32));
    let bind_keys = |keys: &wgpu::Buffer| bind(&prepared, Buffers::new(keys.slice(..)));
    assert_fails(bind_keys(&gpu.upload(&[1, 2])).unwrap().encode(3), "the keys range is too short");
    assert_fails(bind_keys(&gpu.unwritten(12, BufferUsages::VERTEX)), "the keys buffer lacks STORAGE usage");
    assert_fails(bind_keys(&Gpu::new().unwritten(12, USAGE)), "the keys buffer belongs to another device");

    let keys = gpu.upload(&[3, 1, 2]);
    let bound = bind_keys(&keys).unwrap();
    assert_fails(bound.encode(4), "capacity is 3");
    keys.destroy();
    assert_fails(bound.encode(3), "the keys buffer was destroyed");
    assert_fails(bind_keys(&keys), "the keys buffer was destroyed");

    let small = Gpu::with_limits(wgpu::Limits { max_buffer_size: 1 << 20, ..Default::default() });
    let large_sort = SortDesc::new(1 << 20, KeyType::U32);
    assert_fails(Sorter::new(&small.device).unwrap().prepare(&large_sort), "max_buffer_size is 1048576");
    assert_fails(Sorter::new(&Gpu::with_limits(wgpu::Limits::downlevel_webgl2_defaults()).device), "no compute pass");
}

#[test]
fn wgpu_refuses_a_sort_whose_buffer_is_destroyed_before_it_is_submitted() {
    let gpu = Gpu::new();
    let keys = gpu.upload(&[3, 1, 2]);
    let prepared = gpu.prepare(SortDesc::new(3, KeyType::U32));
    let sort = bind(&prepared, Buffers::new(keys.slice(..))).unwrap().encode(3).unwrap();
    keys.destroy();
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    submit(&gpu.queue, [sort]);
    let error = pollster::block_on(scope.pop()).unwrap().to_string();
    assert!(error.contains("destroyed"), "{error}");
}
