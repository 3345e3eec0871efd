//! Sorts among a program's own commands, frame after frame.

use super::{Gpu, PLAIN, Setup, api, block_on, device, expect_right, gpu, wgpu};
use crate::cases::{PLACEMENTS, check_prepared};
use vksort::oracle::case::Case;
use vksort::oracle::keys::Distribution;
use vksort::{CountSource, KeyType, Payload, SortDesc};
use wgpu::BufferUsages;

const CAPACITY: u32 = 20_000;
const PAIRS: SortDesc = SortDesc::new(CAPACITY, KeyType::U32).with_payload(Payload::Values32);

fn new_buffer(gpu: &Gpu, words: u32, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (4 * u64::from(words), usage | BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn upload(gpu: &Gpu, words: impl Iterator<Item = u32>) -> wgpu::Buffer {
    gpu.upload(bytemuck::cast_slice(&words.collect::<Vec<_>>()))
}

fn read(gpu: &Gpu, buffer: &wgpu::Buffer) -> Vec<u32> {
    block_on(gpu.read(buffer)).unwrap()
}

#[test]
fn buffers_of_any_size_take_no_new_pipeline_and_once_grown_no_new_scratch() {
    let gpu = gpu(Setup::Default, &[]);
    let prepared = gpu.sorter.prepare(&PAIRS.with_capacity(1 << 24)).unwrap();
    let pipelines = gpu.sorter.pipeline_count();
    assert_eq!(gpu.sorter.scratch_bytes(), 0);
    let sort = |len: u32| {
        let case = Case::new(PAIRS.with_capacity(len), Distribution::Uniform, len.into());
        expect_right(check_prepared(&gpu, &prepared, &case, len.into(), PLACEMENTS[3]));
        gpu.sorter.scratch_bytes()
    };
    let sizes = [1, 3000, 9000, CAPACITY].map(sort);
    assert!(sizes.is_sorted() && sizes[1] < sizes[3], "{sizes:?}");
    assert!(sizes[3] < 3 * 8 * u64::from(CAPACITY), "scratch follows the count, not the capacity: {sizes:?}");
    assert_eq!([19_999, 0, 7, 12_345, CAPACITY + 500].map(sort), [sizes[3]; 5]);
    assert_eq!(gpu.sorter.pipeline_count(), pipelines);
}

#[test]
fn the_count_of_an_indirect_draw_is_read_between_the_callers_own_commands() {
    let gpu = &*PLAIN;
    let desc = SortDesc::new(CAPACITY, KeyType::F32).with_payload(Payload::Indices).with_count_source(CountSource::Gpu);
    let falling = upload(gpu, (0..CAPACITY).rev());
    let counts = upload(gpu, [5000, 17].into_iter());
    let depths = new_buffer(gpu, CAPACITY, BufferUsages::COPY_DST);
    let order = new_buffer(gpu, CAPACITY, BufferUsages::VERTEX);
    let draw = new_buffer(gpu, 4, BufferUsages::INDIRECT | BufferUsages::COPY_DST);
    let firsts = new_buffer(gpu, 2, BufferUsages::COPY_DST);
    let buffers = api::Buffers::new(depths.slice(..)).with_indices(order.slice(..)).with_count(draw.slice(4..8));
    let bound = gpu.sorter.prepare(&desc).unwrap().bind(&buffers).unwrap();
    let frames = |encoder: &mut wgpu::CommandEncoder| {
        [0, 4].into_iter().try_for_each(|offset| {
            encoder.copy_buffer_to_buffer(&falling, 0, &depths, 0, None);
            encoder.copy_buffer_to_buffer(&counts, offset, &draw, 4, 4);
            bound.record(encoder, CAPACITY)?;
            encoder.copy_buffer_to_buffer(&order, 0, &firsts, offset, 4);
            Ok(())
        })
    };
    gpu.submit(frames).unwrap();
    assert_eq!(read(gpu, &firsts), [4999, 16]);
    assert_eq!(read(gpu, &draw), [0, 17, 0, 0]);
    assert!(read(gpu, &order)[5000..].iter().all(|&word| word == 0), "what no sort wrote is as wgpu zeroed it");
}

#[test]
fn recordings_outlive_their_sorter_and_run_in_any_order() {
    let gpu = &*PLAIN;
    let prepared = api::Sorter::new(&gpu.device).unwrap().prepare(&PAIRS).unwrap();
    // The second makes scratch grow while the first holds the old buffers.
    let [(small, early), (large, late)] = [3000, CAPACITY].map(|len| {
        let (keys, values) = (upload(gpu, (0..len).rev()), upload(gpu, 0..len));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        prepared
            .record_with(&mut encoder, &api::Buffers::new(keys.slice(..)).with_values(values.slice(..)), len)
            .unwrap();
        (values, encoder.finish())
    });
    drop(prepared);
    gpu.queue.submit([late]);
    gpu.queue.submit([early]);
    assert!(read(gpu, &small).into_iter().eq((0..3000).rev()));
    assert!(read(gpu, &large).into_iter().eq((0..CAPACITY).rev()));
}

#[test]
fn slices_that_share_a_buffer_at_aligned_offsets_are_not_copied() {
    let scratch_with_values_at = |first: u32| {
        let gpu = gpu(Setup::Default, &[]);
        let both = upload(&gpu, (0..100).rev().chain(100..first).chain(0..100));
        let buffers = api::Buffers::new(both.slice(..400)).with_values(both.slice(4 * u64::from(first)..));
        let prepared = gpu.sorter.prepare(&PAIRS.with_capacity(100)).unwrap();
        gpu.submit(|encoder| prepared.record_with(encoder, &buffers, 100)).unwrap();
        assert!(read(&gpu, &both).into_iter().eq((0..first).chain((0..100).rev())));
        gpu.sorter.scratch_bytes()
    };
    assert_eq!(scratch_with_values_at(128), 0);
    assert!(scratch_with_values_at(100) >= 400);
}

#[test]
fn timestamps_are_written_around_a_sort_even_of_nothing() {
    let (device, queue) = device(wgpu::Features::TIMESTAMP_QUERY, wgpu::Limits::default());
    let gpu = Gpu { sorter: api::Sorter::new(&device).unwrap(), device, queue };
    let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 4 };
    let (query_set, times) =
        (&gpu.device.create_query_set(&descriptor), new_buffer(&gpu, 8, BufferUsages::QUERY_RESOLVE));
    let (keys, values) = (upload(&gpu, (0..100).rev()), upload(&gpu, 0..100));
    let prepared = gpu.sorter.prepare(&PAIRS.with_capacity(100)).unwrap();
    let bound = prepared.bind(&api::Buffers::new(keys.slice(..)).with_values(values.slice(..))).unwrap();
    let record = |encoder: &mut wgpu::CommandEncoder| {
        for (count, first) in [(100, 0), (0, 2)] {
            let (beginning_of_pass_write_index, end_of_pass_write_index) = (Some(first), Some(first + 1));
            let writes =
                wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index };
            bound.record_timed(encoder, count, writes)?;
        }
        encoder.resolve_query_set(query_set, 0..4, &times, 0);
        Ok(())
    };
    gpu.submit(record).unwrap();
    let times: Vec<u64> = block_on(gpu.read(&times)).unwrap();
    assert!(0 < times[0] && times[0] < times[1] && times[1] <= times[3] && times[2] > 0, "{times:?}");
}
