//! Drawing by screen tiles, as compute rasterizers do. After the cull and the sort by depth, one command buffer
//!
//! 1. counts the tiles that each splat covers,
//! 2. sums those counts, which gives each splat its place in a list and the list its length,
//! 3. writes an entry of a tile and a splat to each place,
//! 4. sorts the entries by tile, stably, so that each tile's splats stay in the order of depth,
//! 5. finds the offsets at which each tile's entries begin, and
//! 6. blends each tile's splats.

use crate::canvas::BACKGROUND;
use crate::common::compute::{Bindings, compute_barrier};
use crate::renderer::{INSTANCE_COUNT, Renderer};
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use vksort::ash::vk;
use vksort::headless::Context;
use vksort::{Buffers, CountSource, Destination, KeyType, KeyWord, Payload, SortDesc, StepBuffers, StepDesc};

const COUNT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tiles_count.comp.spv"));
const LIST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tiles_list.comp.spv"));
const BLEND: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tiles_blend.comp.spv"));
/// As in `tiles.glsl`. A workgroup has an invocation for each pixel of a tile.
const TILE_SIZE: [u32; 2] = [16, 8];
const GROUP_SIZE: u32 = TILE_SIZE[0] * TILE_SIZE[1];

/// The push constants of `tiles.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    background: [f32; 4],
    image_size: [u32; 2],
    tiles: [u32; 2],
}

/// A frame's pixels. A list that turns out too short is made as long as the sum says, for a second try.
pub fn render(context: &Context, renderer: &Renderer, size: vk::Extent2D) -> Result<Vec<[u8; 4]>> {
    let mut capacity = u32::try_from(renderer.lists.order.len())?;
    loop {
        let (pixels, entries) = render_with_capacity(context, renderer, size, capacity)?;
        if entries <= capacity {
            return Ok(pixels);
        }
        capacity = entries;
    }
}

/// The pixels, and the entries that they needed. An engine would keep all that this makes from frame to frame.
fn render_with_capacity(
    context: &Context,
    renderer: &Renderer,
    size: vk::Extent2D,
    capacity: u32,
) -> Result<(Vec<[u8; 4]>, u32)> {
    let tiles = [size.width.div_ceil(TILE_SIZE[0]), size.height.div_ceil(TILE_SIZE[1])];
    let frame = Frame { background: BACKGROUND, image_size: [size.width, size.height], tiles };
    let (lists, sorter) = (&renderer.lists, context.sorter());
    let (splat_count, tile_count) = (lists.order.len() as u32, tiles[0] * tiles[1]);
    let tile_bits = 0..tile_count.next_power_of_two().ilog2();

    let sum = StepDesc::prefix_sum(splat_count).with_destination(Destination::InPlace);
    let sum = sorter.prepare_step(&sum.with_count_source(CountSource::Gpu))?;
    let sort = SortDesc::new(capacity, KeyType::U32).with_payload(Payload::Record(KeyWord::First));
    let sort = sorter.prepare(&sort.with_bits(tile_bits.clone()).with_count_source(CountSource::Gpu))?;
    let find = StepDesc::offsets(capacity, 8, tile_bits, tile_count);
    let find = sorter.prepare_step(&find.with_count_source(CountSource::Gpu))?;

    let places = context.buffer::<u32>(splat_count as usize)?;
    let total = context.buffer::<u32>(1)?;
    let entries = context.buffer::<[u32; 2]>(capacity as usize)?;
    let offsets = context.buffer::<u32>(tile_count as usize + 1)?;
    let pixels = context.buffer::<[u8; 4]>((size.width * size.height) as usize)?;
    // The sum and the sort never run at once, so they share it.
    let scratch = context.buffer::<u8>(sum.scratch().size().max(sort.scratch().size()).try_into()?)?;
    let visible = lists.draw.slice(INSTANCE_COUNT..INSTANCE_COUNT + 1);
    let (frame_buffers, own_buffers) = (
        [lists.sprites.handle(), lists.order.handle(), lists.draw.handle()],
        [places.handle(), entries.handle(), offsets.handle(), pixels.handle()],
    );

    // SAFETY: the buffers are this context's, in the order of the shaders' bindings, and outlive the submission.
    // A barrier separates each pass from the next.
    unsafe {
        let ranges = StepBuffers::new(places.range()).with_total(total.range()).with_count(visible);
        let sum = sum.bind(&ranges.with_scratch(scratch.range()))?;
        // A total past the capacity is clamped.
        let sort = sort.bind(&Buffers::new(entries.range()).with_count(total.range()).with_scratch(scratch.range()))?;
        let ranges = StepBuffers::new(entries.range()).with_output(offsets.range()).with_count(total.range());
        let find = find.bind(&ranges)?;
        let bindings = Bindings::new(context.device(), &[&frame_buffers[..], &own_buffers].concat())?;
        let [count, list, blend] = [COUNT, LIST, BLEND].map(|spirv| bindings.compute_pipeline(spirv));
        let (count, list, blend) = (count?, list?, blend?);
        context.submit(|commands| {
            let barrier = || compute_barrier(context.device(), commands);
            let dispatch = |pipeline, groups| bindings.dispatch(commands, pipeline, bytemuck::bytes_of(&frame), groups);
            renderer.record_order(commands)?;
            barrier();
            dispatch(*count, splat_count.div_ceil(GROUP_SIZE));
            barrier();
            sum.record(commands, splat_count)?;
            barrier();
            dispatch(*list, splat_count.div_ceil(GROUP_SIZE));
            barrier();
            sort.record(commands, capacity)?;
            barrier();
            find.record(commands, capacity)?;
            barrier();
            dispatch(*blend, tile_count);
            Ok(())
        })?;
    }
    Ok((pixels.read()?, total.read()?[0]))
}
