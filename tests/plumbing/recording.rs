//! What recording may do: no allocation, no object, no barrier at either end. And push descriptors.

use crate::common::oracle::case::Role;
use crate::common::{self, expect_right};
use crate::fixture::{Data, MANY_PASSES, ONE_PASS, named, new_sorter, test};
use crate::spy::watch;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use vksort::{BitonicSort, Error, KeyType, Segments, SortDesc};

struct CountingAllocator;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's obligations are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's obligations are the same.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[track_caller]
pub fn without_allocating<T>(work: impl FnOnce() -> T) -> T {
    let before = ALLOCATIONS.get();
    let outcome = work();
    assert_eq!(ALLOCATIONS.get() - before, 0, "allocations");
    outcome
}

/// The spy allocates, so this has a context without it.
#[test]
fn record_and_rebind_allocate_nothing() -> anyhow::Result<()> {
    let context = common::context_with(&[("family", 7)]);
    for push_descriptors in [false, true] {
        let mut features = context.features();
        features.push_descriptors = push_descriptors;
        let [first, second, third] = [0, 1, 2].map(|seed| Data::new(&context, MANY_PASSES, seed).unwrap());
        let (count, [second_buffers, third_buffers]) = (MANY_PASSES.capacity(), [&second, &third].map(Data::buffers));
        // SAFETY: a false claim of push descriptors is an error. No work is pending at the rebind, and the data
        // outlives the submissions.
        unsafe {
            let prepared = new_sorter(context.device_desc().with_features(features))?.prepare(&MANY_PASSES)?;
            let mut bound = prepared.bind(&first.buffers())?;
            without_allocating(|| bound.rebind(&second_buffers))?;
            context.submit(|commands| without_allocating(|| bound.record(commands, count)))?;
            second.expect_sorted()?;
            if push_descriptors {
                context
                    .submit(|commands| without_allocating(|| prepared.record_with(commands, &third_buffers, count)))?;
                third.expect_sorted()?;
            }
        }
    }
    expect_right(&context, Ok(()));
    Ok(())
}

/// The classes of a segment sort take different segments, and the two finishes of a split take different buckets.
/// Every other dispatch needs the one before.
fn expected_steps(phases: &[&str]) -> String {
    let is_class = |phase: &str| phase.ends_with(" segments");
    let run_at_once =
        |pair: &[&str]| (is_class(pair[0]) && is_class(pair[1])) || pair == ["finish long", "finish short"];
    let later = phases.windows(2).map(|pair| if run_at_once(pair) { "D" } else { "|D" });
    ["D"].into_iter().chain(later).collect()
}

/// The classes start at once in the first sort. In the others they wait for a list, and have direct grids and then
/// indirect ones. A split follows in all.
#[test]
fn barriers_stand_only_between_dispatches_that_depend_on_each_other() {
    let sorts = [(1000, 4, "DD", false), (40_000, 4, "D|D|D|DD", false), (40_000, 2000, "D|D|D|DD", true)];
    for (keys, segments, start, has_indirect_classes) in sorts {
        let desc = MANY_PASSES.with_capacity(keys).with_layout(vksort::Layout::Segments(Segments::offsets(segments)));
        check_barriers(desc, start, has_indirect_classes);
    }
}

fn check_barriers(desc: SortDesc, start: &str, has_indirect_classes: bool) {
    test(|context| {
        let data = Data::new(context, desc, 0)?;
        let (bound, mut calls) = (data.bind(context.sorter())?, Vec::new());
        // SAFETY: the binding and the data outlive the submission.
        unsafe {
            context.submit(|commands| {
                assert!(watch(|| bound.record(commands, 0)).1.is_empty(), "a count of 0 records nothing");
                let outcome;
                (outcome, calls) = watch(|| bound.record(commands, desc.capacity()));
                outcome
            })?;
        }
        let letter = |name: &str| match name {
            "vkCmdDispatch" | "vkCmdDispatchIndirect" => "D",
            "vkCmdPipelineBarrier" => "|",
            "vkCmdBindPipeline" => "",
            label if label.contains("Label") => "",
            other => panic!("record called {other}"),
        };
        let phases = context.sorter().prepare(&desc)?.phases(desc.capacity());
        let steps: String = calls.iter().map(|call| letter(call.name)).collect();
        assert_eq!(steps, expected_steps(&phases));
        assert!(steps.starts_with(start) && phases.contains(&"split"), "{steps}");
        let first_class = named(&calls, "vkCmdDispatch")[start.matches('|').count()];
        assert_eq!(first_class.name == "vkCmdDispatchIndirect", has_indirect_classes);
        data.expect_sorted()
    });
}

#[test]
fn pushed_descriptors_serve_other_buffers_at_each_call() {
    test(|context| {
        let prepared = context.sorter().prepare(&MANY_PASSES)?;
        let sorts = [0, 1, 2].map(|seed| Data::new(context, MANY_PASSES, seed).unwrap());
        let record_all = |commands| {
            // SAFETY: the sorts share no range, and they and `prepared` outlive the submission.
            let record = |data: &Data| unsafe { prepared.record_with(commands, &data.buffers(), data.case.count) };
            let (outcome, calls) = watch(|| sorts.iter().try_for_each(record));
            assert_eq!(named(&calls, "vkCmd").len(), calls.len(), "{calls:?}");
            outcome
        };
        // SAFETY: as above.
        unsafe { context.submit(record_all) }?;
        sorts.iter().try_for_each(Data::expect_sorted)
    });
}

#[test]
fn pushing_without_the_extension_is_an_error() {
    test(|context| {
        let (mut features, data) = (context.features(), Data::new(context, ONE_PASS, 0)?);
        features.push_descriptors = false;
        // SAFETY: the description claims no more than the device has enabled, and nothing is recorded.
        let outcome = unsafe {
            let prepared = new_sorter(context.device_desc().with_features(features))?.prepare(&ONE_PASS)?;
            context.submit(|commands| prepared.record_with(commands, &data.buffers(), 8))
        };
        assert!(matches!(outcome, Err(Error::Unsupported(cause)) if cause.contains("VK_KHR_push_descriptor")));
        Ok(())
    });
}

/// The C API warms up through one `BitonicSort`, and executes through another.
#[test]
fn a_bitonic_sort_allocates_nothing_once_its_sorter_has_met_the_sizes() -> anyhow::Result<()> {
    let context = common::context_with(&[]);
    BitonicSort::new(context.sorter()).warm_up(16, 256)?;
    let sort = BitonicSort::new(context.sorter());
    for total_size in [7, 5000] {
        let desc = SortDesc::new(total_size, KeyType::U32).with_layout(vksort::Layout::Chunks(16));
        let keys = Data::new(&context, desc, 0)?;
        // SAFETY: the range is of this device, and outlives the submission.
        unsafe {
            let data = sort.bind(keys.stage.range(Role::Keys))?;
            context.submit(|commands| without_allocating(|| sort.execute(commands, &data, total_size, 16, 256)))?;
        }
        keys.expect_sorted()?;
    }
    Ok(())
}

/// The grid then limits the keys before a binding does.
#[test]
fn a_bitonic_sort_works_with_few_workgroups() -> anyhow::Result<()> {
    let context = common::context_with(&[("max_groups", 2)]);
    let sort = BitonicSort::new(context.sorter());
    let keys = Data::new(&context, SortDesc::new(2000, KeyType::U32).with_layout(vksort::Layout::Chunks(16)), 0)?;
    // SAFETY: the range is of this device, and outlives the submission.
    unsafe {
        let data = sort.bind(keys.stage.range(Role::Keys))?;
        context.submit(|commands| sort.execute(commands, &data, 2000, 16, 256))?;
    }
    keys.expect_sorted()
}
