//! Steps with changing ranges, and among sorts.

use crate::common::{context, expect_right};
use crate::errors::refused;
use vksort::ash::vk;
use vksort::{Buffers, CountSource, KeyType, Layout, Segments, SortDesc, StepBuffers, StepDesc};

#[test]
fn ranges_can_change() {
    let buffer = context().upload(&[1, 2, 0, 9, 9, 9, 9, 9, 9, 9, 9, 9]).unwrap();
    let into = |first| StepBuffers::new(buffer.slice(0..3)).with_output(buffer.slice(first..first + 3));
    let prepared = context().sorter().prepare_step(&StepDesc::inverse_permutation(3)).unwrap();
    // SAFETY: the ranges are of this device, and each submission is waited for.
    let at_once = unsafe {
        let mut bound = prepared.bind(&into(3)).unwrap();
        bound.rebind(&into(6)).unwrap();
        refused(bound.rebind(&into(2)), "overlap");
        context().submit(|commands| bound.record(commands, 3)).unwrap();
        context().submit(|commands| prepared.record_with(commands, &into(9), 3))
    };
    let last = if context().features().push_descriptors {
        at_once.unwrap();
        [2, 0, 1]
    } else {
        refused(at_once, "VK_KHR_push_descriptor");
        [9; 3]
    };
    assert_eq!(buffer.read().unwrap(), [[1, 2, 0], [9; 3], [2, 0, 1], last].concat());
    expect_right(context(), Ok(()));
}

/// The total counts the keys of the offsets and of a sort, and the offsets divide that sort.
#[test]
fn results_feed_a_sort_in_the_same_command_buffer() {
    let (context, sorter) = (context(), context().sorter());
    let lengths = context.upload(&[2, 0, 3]).unwrap();
    let keys = context.upload(&[0x07, 0x03, 0x29, 0x21, 0x25, 0x20, 0x00, 0x00]).unwrap();
    let [sums, total, offsets] = [3, 1, 4].map(|len| context.buffer::<u32>(len).unwrap());
    let sum = sorter.prepare_step(&StepDesc::prefix_sum(3)).unwrap();
    let find = sorter.prepare_step(&StepDesc::offsets(8, 4, 4..8, 3).with_count_source(CountSource::Gpu)).unwrap();
    let segments = SortDesc::new(8, KeyType::U32).with_layout(Layout::Segments(Segments::offsets(3)));
    let sort = sorter.prepare(&segments.with_count_source(CountSource::Gpu)).unwrap();
    let scratch = context.buffer::<u8>(sort.scratch().size() as usize).unwrap();
    // SAFETY: the ranges are of this device, barriers separate the three recordings, and they are waited for.
    let outcome = unsafe {
        let sum = sum.bind(&StepBuffers::new(lengths.range()).with_output(sums.range()).with_total(total.range()));
        let find = find.bind(&StepBuffers::new(keys.range()).with_output(offsets.range()).with_count(total.range()));
        let ranges = Buffers::new(keys.range()).with_segment_offsets(offsets.range()).with_count(total.range());
        let (sum, find, sort) =
            (sum.unwrap(), find.unwrap(), sort.bind(&ranges.with_scratch(scratch.range())).unwrap());
        context.submit(|commands| {
            let memory = [vk::MemoryBarrier::default().src_access_mask(vksort::ACCESS).dst_access_mask(vksort::ACCESS)];
            let (stages, flags) = (vksort::STAGES, vk::DependencyFlags::empty());
            let barrier = || context.device().cmd_pipeline_barrier(commands, stages, stages, flags, &memory, &[], &[]);
            sum.record(commands, 3)?;
            barrier();
            find.record(commands, 8)?;
            barrier();
            sort.record(commands, 8)
        })
    };
    expect_right(context, outcome.map_err(Into::into));
    assert_eq!(offsets.read().unwrap(), [0, 2, 2, 5]);
    assert_eq!(keys.read().unwrap(), [0x03, 0x07, 0x21, 0x25, 0x29, 0x20, 0x00, 0x00]);
}
