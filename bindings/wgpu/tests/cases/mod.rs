//! Runs the oracle's cases on a wgpu device. Nothing here blocks, so the tests in a browser include it too.
//! The parent module names the version of the crate `api`.

mod sorts;
mod steps;

use super::api::{self, wgpu};
use anyhow::{Context as _, Result};
pub use sorts::{check_shapes, sorts};
use std::collections::BTreeMap;
pub use steps::check_steps;
use vksort::oracle::case::{Case, Role};
use vksort::oracle::images::{self, Images, Place, Placement};
use vksort::oracle::runs::ends_start;
use vksort::{Count, Layout};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

pub const PLACEMENTS: [Placement; 4] = [Placement::Crowded, Placement::Packed, Placement::Aligned, Placement::Exact];

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub sorter: api::Sorter,
}

impl Gpu {
    /// It has no usage for being copied to, which a sort must not need.
    pub fn upload(&self, contents: &[u8]) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> vksort::Result<()>) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder)?;
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    pub async fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let (size, usage) = (buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        if size == 0 {
            return Ok(Vec::new());
        }
        let copy =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, size);
            Ok(())
        })?;
        let (sender, mapped) = futures_channel::oneshot::channel();
        copy.map_async(wgpu::MapMode::Read, .., |outcome| _ = sender.send(outcome));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.await??;
        Ok(bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..)?))
    }
}

/// Sorts a case, in a placement that its seed and its count choose. Any word that differs from the reference is an error.
pub async fn check(gpu: &Gpu, case: &Case) -> Result<()> {
    let prepared = gpu.sorter.prepare_async(&case.desc).await.with_context(|| case.to_string())?;
    let turn = case.seed.wrapping_add(case.count.keys().into()) % PLACEMENTS.len() as u64;
    check_prepared(gpu, &prepared, case, case.count, PLACEMENTS[turn as usize]).await
}

pub async fn check_prepared(
    gpu: &Gpu,
    prepared: &api::Prepared,
    case: &Case,
    count: Count,
    placement: Placement,
) -> Result<()> {
    let run = async {
        let mut images = Images::new(placement, case.seed);
        let places = images.add_case(case);
        let stage = Stage::new(gpu, images);
        gpu.submit(|encoder| prepared.record_with(encoder, &stage.buffers(case, &places), count))?;
        let found = stage.read(gpu).await?;
        images::compare(case, &places, &found)?;
        images::check_guards(places.values(), found)
    };
    run.await.with_context(|| format!("{case}\n  placement {placement:?}"))
}

/// Buffers, each with the number of halves that its image has.
struct Stage(Vec<(wgpu::Buffer, usize)>);

impl Stage {
    fn new(gpu: &Gpu, images: Images) -> Self {
        Self(images.halves.iter().map(|halves| (gpu.upload(bytemuck::cast_slice(halves)), halves.len())).collect())
    }

    fn slice(&self, place: &Place) -> wgpu::BufferSlice<'_> {
        self.0[place.buffer].0.slice(2 * place.halves.start as u64..2 * place.halves.end as u64)
    }

    fn buffers(&self, case: &Case, places: &BTreeMap<Role, Place>) -> api::Buffers<'_> {
        places.iter().fold(api::Buffers::new(self.slice(&places[&Role::Keys])), |buffers, (role, place)| {
            let slice = self.slice(place);
            match (role, case.desc.layout()) {
                (Role::Keys, _) => buffers,
                (Role::Values, _) => buffers.with_values(slice),
                (Role::KeysOut, _) => buffers.with_keys_out(slice),
                (Role::ValuesOut, _) => buffers.with_values_out(slice),
                (Role::Indices, _) => buffers.with_indices(slice),
                (Role::Count, _) => buffers.with_count(slice),
                (Role::ChunkCounts, _) => buffers.with_chunk_counts(slice),
                (Role::SegmentBounds, Layout::Segments(segments)) if segments.stride().is_some() => {
                    let ends = slice.slice(slice.size().min(4 * ends_start(segments) as u64)..);
                    buffers.with_segment_ranges(slice, ends)
                }
                (Role::SegmentBounds, _) => buffers.with_segment_offsets(slice),
                (Role::SegmentCount, _) => buffers.with_segment_count(slice),
            }
        })
    }

    async fn read(&self, gpu: &Gpu) -> Result<Vec<Vec<u16>>> {
        let mut images = Vec::new();
        for (buffer, halves) in &self.0 {
            images.push(gpu.read(buffer).await?[..*halves].to_vec());
        }
        Ok(images)
    }
}
