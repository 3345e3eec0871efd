//! A scratch buffer needs no more usage than the sort asks for.

use crate::common::oracle::case::Case;
use crate::common::oracle::stage::{Placement, Stage};
use crate::common::{expect_right, shared_context};
use crate::shapes::{LONG, pairs, uniform};
use anyhow::{Context as _, Result};
use scopeguard::guard;
use vksort::ash::vk::{self, BufferUsageFlags as Usage};
use vksort::headless::Context;
use vksort::{BufferRange, CountSource, Destination, Layout, Segments};

/// The validation layer reports an indirect dispatch from a buffer without that usage.
fn sort_with_exact_usage(context: &Context, case: &Case) -> Result<Usage> {
    let (device, prepared) = (context.device(), context.sorter().prepare(&case.desc)?);
    let (needs, stage) = (prepared.scratch(), Stage::new(context, case, Placement::Aligned)?);
    assert!(needs.alignment().is_power_of_two());
    // SAFETY: the objects are of this device, and outlive the submission, which is waited for.
    unsafe {
        let info = vk::BufferCreateInfo::default().size(needs.size()).usage(needs.usage());
        let buffer = guard(device.create_buffer(&info, None)?, |buffer| device.destroy_buffer(buffer, None));
        let wanted = device.get_buffer_memory_requirements(*buffer);
        let memory_type = wanted.memory_type_bits.trailing_zeros();
        let info = vk::MemoryAllocateInfo::default().allocation_size(wanted.size).memory_type_index(memory_type);
        let memory = guard(device.allocate_memory(&info, None)?, |memory| device.free_memory(memory, None));
        device.bind_buffer_memory(*buffer, *memory, 0)?;
        let bound = prepared.bind(&stage.buffers(case).with_scratch(BufferRange::new(*buffer, 0, needs.size())))?;
        context.submit(|commands| bound.record(commands, case.count))?;
    }
    stage.compare(case).map(|()| needs.usage())
}

#[test]
fn indirect_usage_is_asked_for_only_where_counts_or_offsets_come_from_the_gpu() {
    // Even the smallest grid is indirect here, if any is.
    let context = shared_context(&[("family", 7), ("idle_groups", 0), ("unsized_groups", 0)]);
    let (desc, long) = (pairs(2000), pairs(LONG));
    let counted = desc.with_count_source(CountSource::Gpu);
    let top = long.with_destination(Destination::Output).with_top_k(20);
    for (desc, is_indirect) in [
        (desc, false),
        (desc.with_layout(Layout::Chunks(700)), false),
        (long.with_bits(0..6), false),
        (top, false),
        (long, false),
        (counted, true),
        (counted.with_bits(0..6), true),
        (counted.with_layout(Layout::Chunks(24)), true),
        (desc.with_layout(Layout::CountedChunks(700)), true),
        (desc.with_layout(Layout::Segments(Segments::offsets(5))), true),
        (top.with_top_k(700), false),
        (top.with_top_k(700).with_count_source(CountSource::Gpu), true),
    ] {
        let case = uniform(desc);
        let indirect = if is_indirect { Usage::INDIRECT_BUFFER } else { Usage::empty() };
        let usage = sort_with_exact_usage(context, &case).with_context(|| case.to_string());
        expect_right(context, usage.map(|usage| assert_eq!(usage, Usage::STORAGE_BUFFER | indirect, "{desc:?}")));
    }
}
