//! Culls, sorts and draws the splats. Only the GPU knows how many are in view, so the sort and the draw both read
//! their count from the indirect-draw buffer.

use crate::camera::Camera;
use crate::resources::{SplatKernel, bind_group, buffer, quad_pipeline, shader};
use anyhow::{Result, ensure};
use std::ops::Range;
use vksort_wgpu::v31::{Bound, Buffers, Sorter};
use vksort_wgpu::vksort::{CountSource, KeyType, Order, Payload, SortDesc};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

const TYPES: &str = include_str!("shaders/splat.wgsl");
const SPLAT_BYTES: u64 = 64;
const SPRITE_BYTES: u64 = 32;
/// The sky alone has thousands.
const FEWEST_SPLATS: u32 = 20_000;
/// Where the arguments of an indirect draw hold the number of instances.
const INSTANCE_COUNT: Range<u64> = 4..8;

pub struct Splats {
    count: u32,
    camera: Buffer,
    ids: Buffer,
    draw_arguments: Buffer,
    cull: SplatKernel,
    sort: Bound,
    draw_pipeline: wgpu::RenderPipeline,
    sprites: wgpu::BindGroup,
}

impl Splats {
    pub async fn new(device: &Device, queue: &Queue, format: wgpu::TextureFormat, count: u32) -> Result<Self> {
        let splats = make_scene(device, queue, count)?;
        let list = |label, bytes, usage| buffer(device, label, bytes * u64::from(count), BufferUsages::STORAGE | usage);
        let sprites = list("sprites", SPRITE_BYTES, BufferUsages::empty());
        let depths = list("depths", 4, BufferUsages::empty());
        let ids = list("ids", 4, BufferUsages::VERTEX);
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        let draw_arguments = buffer(device, "draw arguments", 16, usage);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let camera = buffer(device, "camera", size_of::<Camera>() as u64, usage);

        let far_to_near = SortDesc::new(count, KeyType::F32)
            .with_order(Order::Descending)
            .with_payload(Payload::Values32)
            .with_count_source(CountSource::Gpu);
        let buffers =
            Buffers::new(depths.slice(..)).with_values(ids.slice(..)).with_count(draw_arguments.slice(INSTANCE_COUNT));
        let sort = Sorter::new(device)?.prepare_async(&far_to_near).await?.bind(&buffers)?;

        let module = shader(device, "cull", &[TYPES, include_str!("shaders/cull.wgsl")]);
        let cull = SplatKernel::new(device, &module, &[&camera, &splats, &sprites, &depths, &ids, &draw_arguments]);
        let module = shader(device, "draw", &[TYPES, include_str!("shaders/draw.wgsl")]);
        let id_layout = wgpu::VertexBufferLayout {
            array_stride: 4,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Uint32],
        };
        let draw_pipeline = quad_pipeline(device, &module, format, &[Some(id_layout)]);
        let sprites = bind_group(device, &draw_pipeline.get_bind_group_layout(0), [sprites.as_entire_binding()]);
        Ok(Self { count, camera, ids, draw_arguments, cull, sort, draw_pipeline, sprites })
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn count_in_view(&self) -> wgpu::BufferSlice<'_> {
        self.draw_arguments.slice(INSTANCE_COUNT)
    }

    pub fn cull(&self, queue: &Queue, encoder: &mut CommandEncoder, camera: &Camera) {
        let no_quads = wgpu::util::DrawIndirectArgs { vertex_count: 4, ..Default::default() };
        queue.write_buffer(&self.draw_arguments, 0, no_quads.as_bytes());
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(camera));
        self.cull.record(encoder, self.count);
    }

    /// The count given here is only the most that the count on the GPU can be.
    pub fn sort(&self, encoder: &mut CommandEncoder, timer: Option<wgpu::ComputePassTimestampWrites>) -> Result<()> {
        match timer {
            Some(timestamps) => self.sort.record_timed(encoder, self.count, timestamps)?,
            None => self.sort.record(encoder, self.count)?,
        }
        Ok(())
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.draw_pipeline);
        pass.set_bind_group(0, &self.sprites, &[]);
        pass.set_vertex_buffer(0, self.ids.slice(..));
        pass.draw_indirect(&self.draw_arguments, 0);
    }
}

fn make_scene(device: &Device, queue: &Queue, count: u32) -> Result<Buffer> {
    let limits = device.limits();
    let most_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    let most = (most_bytes / SPLAT_BYTES).min(SplatKernel::most_splats(&limits).into());
    ensure!(
        (FEWEST_SPLATS.into()..=most).contains(&count.into()),
        "{count} splats were asked for, but on this device the scene takes {FEWEST_SPLATS} to {most}"
    );

    let splats = buffer(device, "splats", SPLAT_BYTES * u64::from(count), BufferUsages::STORAGE);
    let module =
        shader(device, "scene", &[TYPES, include_str!("shaders/noise.wgsl"), include_str!("shaders/scene.wgsl")]);
    let mut encoder = device.create_command_encoder(&Default::default());
    SplatKernel::new(device, &module, &[&splats]).record(&mut encoder, count);
    queue.submit([encoder.finish()]);
    Ok(splats)
}
