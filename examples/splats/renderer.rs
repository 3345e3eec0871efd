//! A frame: cull, sort, draw.

use crate::scene::{Camera, Splat};
use crate::{canvas::Canvas, pipelines::Pipelines};
use anyhow::{Result, ensure};
use vksort::ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use vksort::headless::{Buffer, Context};
use vksort::{Bound, Buffers, CountSource, Destination, KeyType, Order, Payload, SortDesc};

const CULL_GROUP_SIZE: u32 = 128;
/// The word of `VkDrawIndirectCommand` that counts the visible splats.
pub const INSTANCE_COUNT: usize = 1;

pub struct Renderer<'a> {
    context: &'a Context,
    camera: Camera,
    sort: Bound,
    pipelines: Pipelines<'a>,
    canvas: Canvas<'a>,
    pub lists: Lists,
}

/// What the passes hand to each other.
pub struct Lists {
    splats: Buffer<Splat>,
    pub sprites: Buffer<[f32; 12]>,
    /// The keys of the sort.
    pub depths: Buffer<f32>,
    /// Its values.
    pub ids: Buffer<u32>,
    /// Its output: the ids from back to front.
    pub order: Buffer<u32>,
    pub draw: Buffer<u32>,
    scratch: Buffer<u8>,
}

impl<'a> Renderer<'a> {
    pub fn new(context: &'a Context, splats: &[Splat], size: vk::Extent2D) -> Result<Self> {
        let count = u32::try_from(splats.len())?;
        check_device(context, splats)?;
        let description = SortDesc::new(count, KeyType::F32)
            .with_order(Order::Descending)
            .with_payload(Payload::Values32)
            .with_destination(Destination::PayloadOnly)
            .with_count_source(CountSource::Gpu);
        let lists = Lists {
            splats: context.upload(splats)?,
            sprites: context.buffer(splats.len())?,
            depths: context.buffer(splats.len())?,
            ids: context.buffer(splats.len())?,
            order: context.buffer(splats.len())?,
            draw: context.upload(&[4, 0, 0, 0])?,
            scratch: context.buffer(context.sorter().scratch(&description)?.size().try_into()?)?,
        };
        // The sort reads its count straight from the indirect draw's arguments.
        let buffers = Buffers::new(lists.depths.range())
            .with_values(lists.ids.range())
            .with_values_out(lists.order.range())
            .with_count(lists.draw.slice(INSTANCE_COUNT..INSTANCE_COUNT + 1))
            .with_scratch(lists.scratch.range());
        // SAFETY: the ranges are buffers of this context, and live as long as the result.
        let sort = unsafe { context.sorter().prepare(&description)?.bind(&buffers) }?;

        let canvas = Canvas::new(context, size)?;
        let Lists { splats, depths, ids, draw, sprites, order, .. } = &lists;
        let bindings =
            [splats.handle(), depths.handle(), ids.handle(), draw.handle(), sprites.handle(), order.handle()];
        // SAFETY: they are in the order of the shaders' bindings.
        let pipelines = unsafe { Pipelines::new(context.device(), &canvas, bindings) }?;
        Ok(Self { context, camera: Camera::new(size, count), sort, pipelines, canvas, lists })
    }

    /// Runs a whole frame from one command buffer, and returns its pixels.
    pub fn render(&self) -> Result<Vec<[u8; 4]>> {
        let sort = (vksort::STAGES, vksort::ACCESS);
        let draw = (Stage::DRAW_INDIRECT | Stage::VERTEX_SHADER, Access::INDIRECT_COMMAND_READ | Access::SHADER_READ);
        // SAFETY: the commands use only what `self` owns, with a barrier between each pass and the next.
        unsafe {
            self.context.submit(|commands| {
                self.record_order(commands)?;
                self.barrier(commands, sort, draw);
                self.record_draw(commands);
                Ok(())
            })?;
        }
        Ok(self.canvas.pixels.read()?)
    }

    /// Records the cull and the sort, which leave the visible splats in `order`.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and completes while `self` lives.
    pub unsafe fn record_order(&self, commands: vk::CommandBuffer) -> vksort::Result<()> {
        // SAFETY: by the caller's promise, with a barrier between the two passes.
        unsafe {
            self.record_cull(commands);
            self.barrier(commands, (Stage::COMPUTE_SHADER, Access::SHADER_WRITE), (vksort::STAGES, vksort::ACCESS));
            // The host never learns the count: it passes the upper bound.
            self.sort.record(commands, self.camera.splat_count)
        }
    }

    /// Draws the last frame's splats again, in the given order.
    #[cfg(test)]
    pub fn redraw(&mut self, order: &[u32]) -> Result<Vec<[u8; 4]>> {
        self.lists.order.write(0, order)?;
        // SAFETY: the commands use only what `self` owns.
        unsafe {
            self.context.submit(|commands| {
                self.record_draw(commands);
                Ok(())
            })?;
        }
        Ok(self.canvas.pixels.read()?)
    }

    /// How many splats the last frame drew.
    pub fn visible(&self) -> Result<usize> {
        Ok(self.lists.draw.read()?[INSTANCE_COUNT] as usize)
    }

    /// # Safety
    /// `commands` is recording, outside a render pass.
    unsafe fn record_cull(&self, commands: vk::CommandBuffer) {
        let (device, camera) = (self.context.device(), bytemuck::bytes_of(&self.camera));
        let groups = self.camera.splat_count.div_ceil(CULL_GROUP_SIZE);
        let append = (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE);
        // SAFETY: the shader writes one entry for each splat at most, counted from zero.
        unsafe {
            device.cmd_fill_buffer(commands, self.lists.draw.handle(), 4 * INSTANCE_COUNT as u64, 4, 0);
            self.barrier(commands, (Stage::TRANSFER, Access::TRANSFER_WRITE), append);
            self.pipelines.bindings.dispatch(commands, *self.pipelines.cull, camera, groups);
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, and `order` holds the ids of the visible splats.
    unsafe fn record_draw(&self, commands: vk::CommandBuffer) {
        // SAFETY: by the caller's promise; `check_device` found a graphics queue.
        unsafe {
            self.canvas.record(commands, || {
                self.pipelines.bindings.bind(commands, vk::PipelineBindPoint::GRAPHICS, *self.pipelines.draw);
                self.context.device().cmd_draw_indirect(commands, self.lists.draw.handle(), 0, 1, 0);
            });
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass.
    unsafe fn barrier(&self, commands: vk::CommandBuffer, from: (Stage, Access), to: (Stage, Access)) {
        let memory = [vk::MemoryBarrier::default().src_access_mask(from.1).dst_access_mask(to.1)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: by the caller's promise.
        unsafe { self.context.device().cmd_pipeline_barrier(commands, from.0, to.0, flags, &memory, &[], &[]) }
    }
}

fn check_device(context: &Context, splats: &[Splat]) -> Result<()> {
    let (instance, physical) = (context.instance(), context.physical_device());
    // SAFETY: the context's handles are valid.
    let (families, properties) = unsafe {
        (
            instance.get_physical_device_queue_family_properties(physical),
            instance.get_physical_device_properties(physical),
        )
    };
    let can_draw = families[context.queue_family() as usize].queue_flags.contains(vk::QueueFlags::GRAPHICS);
    ensure!(can_draw, "the device has no graphics queue");
    let most_bound = properties.limits.max_storage_buffer_range / size_of::<Splat>() as u32;
    let most = most_bound.min(properties.limits.max_compute_work_group_count[0].saturating_mul(CULL_GROUP_SIZE));
    ensure!(splats.len() <= most as usize, "{} splats are more than the {most} that the device takes", splats.len());
    Ok(())
}
