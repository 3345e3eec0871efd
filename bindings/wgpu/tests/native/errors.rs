//! Mistakes are errors that name their cause, and leave the encoder as it was.

use super::{Gpu, PLAIN, api, block_on, check_all, device, wgpu};
use api::{Buffers, Sorter, StepBuffers};
use vksort::oracle::case::Case;
use vksort::oracle::keys::Distribution;
use vksort::{Error, KeyType, Payload, SortDesc, StepDesc};
use wgpu::{BufferUsages, Features, Limits};

const PAIRS: SortDesc = SortDesc::new(100, KeyType::U32).with_payload(Payload::Values32);

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn storage(size: u64) -> wgpu::Buffer {
    buffer(&PLAIN.device, size, BufferUsages::STORAGE)
}

#[track_caller]
fn assert_names(error: Error, cause: &str) {
    assert!(error.to_string().contains(cause), "{error}");
}

/// The encoder then takes a sort that is right, and wgpu, which panics on any fault, accepts it.
#[track_caller]
fn assert_refused(desc: SortDesc, buffers: Buffers<'_>, count: u32, cause: &str) {
    let gpu = &*PLAIN;
    let (keys, values) = (gpu.upload(bytemuck::cast_slice(&[2u32, 1])), storage(8));
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    assert_names(gpu.sorter.prepare(&desc).unwrap().record_with(&mut encoder, &buffers, count).unwrap_err(), cause);
    let right = Buffers::new(keys.slice(..)).with_values(values.slice(..));
    gpu.sorter.prepare(&PAIRS).unwrap().record_with(&mut encoder, &right, 2).unwrap();
    gpu.queue.submit([encoder.finish()]);
    assert_eq!(block_on(gpu.read::<u32>(&keys)).unwrap(), [1, 2]);
}

#[test]
fn slices_that_do_not_suit_the_sort() {
    let (one, other) = (storage(1000), storage(1000));
    let keys = Buffers::new(one.slice(..));
    let both = keys.with_values(other.slice(..));
    assert_refused(PAIRS, keys, 100, "the values range is missing");
    assert_refused(PAIRS, both.with_count(other.slice(996..)), 100, "the count range was given");
    assert_refused(PAIRS, keys.with_values(other.slice(..396)), 100, "values range is too short: it has 396 bytes");
    assert_refused(PAIRS, keys.with_values(other.slice(2..)), 100, "starts at byte 2, not aligned to 4");
    assert_refused(PAIRS, keys.with_values(one.slice(396..)), 100, "overlap");
    assert_refused(PAIRS, both, 101, "the sort's capacity is 100");
    let halves = storage(6);
    assert_refused(SortDesc::new(3, KeyType::U16), Buffers::new(halves.slice(..)), 3, "ends inside a 32-bit word");
}

#[test]
fn buffers_that_wgpu_would_refuse() {
    let keys = storage(400);
    let refused = |values: &wgpu::Buffer, cause| {
        assert_refused(PAIRS, Buffers::new(keys.slice(..)).with_values(values.slice(..)), 100, cause);
    };
    refused(&buffer(&PLAIN.device, 400, BufferUsages::VERTEX), "the values buffer lacks STORAGE usage");
    let destroyed = storage(400);
    destroyed.destroy();
    refused(&destroyed, "destroyed");
    let (stranger, _queue) = device(Features::empty(), Limits::default());
    refused(&buffer(&stranger, 400, BufferUsages::STORAGE), "Device");
}

#[test]
fn a_step_checks_its_slices_too() {
    let (input, output) = (storage(400), storage(400));
    let sum = PLAIN.sorter.prepare_step(&StepDesc::prefix_sum(100)).unwrap();
    let error = sum.bind(&StepBuffers::new(input.slice(..)).with_output(output.slice(..))).unwrap_err();
    assert_names(error, "the total range is missing");
}

fn gpu_with(limits: Limits) -> Result<Gpu, Error> {
    let (device, queue) = device(Features::empty(), limits);
    Ok(Gpu { sorter: Sorter::new(&device)?, device, queue })
}

#[test]
fn devices_that_cannot_sort() {
    assert_names(gpu_with(Limits::downlevel_webgl2_defaults()).err().unwrap(), "no compute shaders");
    let narrow = Limits { max_compute_workgroup_size_x: 64, ..Limits::default() };
    assert_names(gpu_with(narrow).err().unwrap(), "128 needed, but max_compute_workgroup_size_x is 64");
}

#[test]
fn four_storage_buffers_sort_pairs_and_two_are_named_as_too_few() {
    let four = gpu_with(Limits::downlevel_defaults()).unwrap();
    check_all(&four, [Case::new(PAIRS, Distribution::Uniform, 1)]);
    // wgpu 31 raises the limit to those of the vertex and fragment stages. WebGL's limits have none there.
    let two = gpu_with(Limits {
        max_storage_buffers_per_shader_stage: 2,
        max_storage_buffer_binding_size: 1 << 20,
        max_compute_invocations_per_workgroup: 256,
        max_compute_workgroup_size_x: 256,
        max_compute_workgroup_size_y: 1,
        max_compute_workgroup_size_z: 1,
        max_compute_workgroup_storage_size: 16_384,
        max_compute_workgroups_per_dimension: 65_535,
        ..Limits::downlevel_webgl2_defaults()
    })
    .unwrap();
    assert_names(
        two.sorter.prepare(&PAIRS.with_capacity(5000)).unwrap_err(),
        "max_storage_buffers_per_shader_stage is 2",
    );
}

#[test]
fn a_capacity_past_the_limits_names_one_that_fits() {
    let error = PLAIN.sorter.prepare(&PAIRS.with_capacity(1 << 26)).unwrap_err();
    assert_names(error, "max_storage_buffer_binding_size is 134217728; a capacity of 33554432 fits");
    let small = gpu_with(Limits { max_buffer_size: 1 << 20, ..Limits::default() }).unwrap();
    assert_names(small.sorter.prepare(&PAIRS.with_capacity(1 << 20)).unwrap_err(), "max_buffer_size is 1048576");
}

#[test]
fn the_bytes_before_an_unaligned_slice_count_towards_its_binding() {
    let gpu = gpu_with(Limits { max_storage_buffer_binding_size: 1024, ..Limits::default() }).unwrap();
    let keys = buffer(&gpu.device, 2048, BufferUsages::STORAGE);
    let prepared = gpu.sorter.prepare(&SortDesc::new(256, KeyType::U32)).unwrap();
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let error = prepared.record_with(&mut encoder, &Buffers::new(keys.slice(4..)), 256).unwrap_err();
    assert_names(error, "keys: 1028 needed, but max_storage_buffer_binding_size is 1024");
}
