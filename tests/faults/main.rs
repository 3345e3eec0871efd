//! Fails each Vulkan call that can fail, in turn, with both kinds of out-of-memory and with a lost device.

#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod common;
#[path = "../spy/mod.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod spy;

use common::{expect_right, settings};
use spy::Fault;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use vksort::ash::vk;
use vksort::headless::{Context, ContextOptions, Slices, ValidationLayer};
use vksort::{BitonicSort, Buffers, Error, KeyType, Layout, Payload, Result, SortDesc, Sorter, Validator};

const RESULTS: [vk::Result; 3] =
    [vk::Result::ERROR_OUT_OF_HOST_MEMORY, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, vk::Result::ERROR_DEVICE_LOST];

fn options() -> ContextOptions {
    spy::spied(settings::options(&[("family", 7)]))
}

/// Runs `work` with its first call failing, then its second, and so on until it succeeds.
/// After `reset`, it must make the same calls each time. Returns the names of those that failed.
fn fail_each_call(results: &[vk::Result], reset: impl Fn(), work: impl Fn() -> Result<()>) -> BTreeSet<&'static str> {
    let mut failed = BTreeSet::new();
    for &result in results {
        for after in 0.. {
            reset();
            match spy::inject(Fault { after, result }, &work) {
                (Ok(()), None) => break,
                (Err(error), Some(call)) if names_the_fault(&error, call, result) => _ = failed.insert(call),
                (outcome, call) => panic!("{result:?} from call {after}, {call:?}, gave {outcome:?}"),
            }
        }
    }
    failed
}

fn names_the_fault(error: &Error, failed_call: &str, returned: vk::Result) -> bool {
    match *error {
        Error::Vulkan { call, result, .. } => (call, result) == (failed_call, returned),
        // gpu-allocator makes these two calls, and turns most of their results into text.
        Error::Allocator(_) => ["vkAllocateMemory", "vkMapMemory"].contains(&failed_call),
        _ => false,
    }
}

#[track_caller]
fn assert_reached(failed: &BTreeSet<&str>, calls: &[&str]) {
    assert!(calls.iter().all(|call| failed.contains(call)), "not all of {calls:?} are among {failed:?}");
}

/// Drops the context, which must take the thread's last Vulkan object with it.
#[track_caller]
fn assert_no_leak(context: Context) {
    expect_right(&context, Ok(()));
    assert_ne!(spy::unbalanced_objects(), []);
    drop(context);
    assert_eq!(spy::unbalanced_objects(), []);
}

fn open_and_close(options: &ContextOptions) -> Result<()> {
    let outcome = Context::with_options(options).map(drop);
    assert_eq!(spy::unbalanced_objects(), [], "after {outcome:?}");
    outcome
}

#[test]
fn opening_a_bare_device() {
    let options = options().with_bare_device(true).with_validation_layer(ValidationLayer::Off);
    let failed = fail_each_call(&RESULTS, || (), || open_and_close(&options));
    // The width probe makes every kind of call. The other three follow a failed wait, or need the layer.
    let missed: Vec<_> = spy::FALLIBLE.iter().filter(|call| !failed.contains(*call)).collect();
    assert_eq!(missed, [&"vkCreateDebugUtilsMessengerEXT", &"vkSetDebugUtilsObjectNameEXT", &"vkQueueWaitIdle"]);
}

#[test]
fn opening_a_device_under_the_validation_layer() {
    let options = options().with_validation_layer(ValidationLayer::Synchronization);
    let failed = fail_each_call(&RESULTS[..1], || (), || open_and_close(&options));
    assert_reached(&failed, &["vkCreateDebugUtilsMessengerEXT", "vkSetDebugUtilsObjectNameEXT"]);
}

/// Each attempt has a new sorter, so that it repeats every call.
#[test]
fn compiling_and_binding() {
    let context = Context::with_options(&options().with_bare_device(true)).unwrap();
    let buffer = context.buffer::<u32>(1000).unwrap();
    let (desc, keys) = (SortDesc::new(2, KeyType::U32), Buffers::new(buffer.slice(0..2)));
    let failed = fail_each_call(
        &RESULTS,
        || (),
        || {
            // SAFETY: the description keeps the device alive, and the buffer is that device's.
            unsafe {
                let sorter = Sorter::new(&context.device_desc())?;
                BitonicSort::new(&sorter).bind(buffer.range())?;
                Validator::new(&sorter, &desc)?.bind(&keys, buffer.slice(4..1000))?;
                sorter.prepare(&desc)?.bind(&keys).map(drop)
            }
        },
    );
    assert_reached(&failed, &["vkCreatePipelineLayout", "vkCreateComputePipelines", "vkAllocateDescriptorSets"]);
    drop(buffer);
    assert_no_leak(context);
}

#[test]
fn a_headless_sort_leaves_the_slices_as_they_were() {
    const BEFORE: ([u32; 3], [u32; 3]) = ([3, 1, 2], [30, 10, 20]);
    const AFTER: ([u32; 3], [u32; 3]) = ([1, 2, 3], [10, 20, 30]);
    // With this capacity, each buffer needs an allocation of its own.
    let desc = SortDesc::new(9 << 20, KeyType::U32).with_payload(Payload::Values32).with_layout(Layout::Chunks(4));
    for is_validated in [false, true] {
        let context = Context::with_options(&options().with_bare_device(is_validated)).unwrap();
        let sort = || {
            let (mut keys, mut values) = BEFORE;
            let slices = Slices::in_place(&mut keys).with_values(&mut values);
            let outcome = match is_validated {
                true => context.run_validated(&desc, slices).map(|report| assert!(report.is_ok(), "{report}")),
                false => context.run(&desc, slices),
            };
            assert_eq!((keys, values), if outcome.is_ok() { AFTER } else { BEFORE }, "after {outcome:?}");
            outcome
        };
        // The sort between two attempts shows that the context has recovered, and refills its caches.
        let failed = fail_each_call(&RESULTS, || sort().unwrap(), sort);
        assert_reached(&failed, &["vkAllocateMemory", "vkCreateBuffer", "vkQueueSubmit", "vkWaitForFences"]);
        assert_no_leak(context);
    }
}

#[test]
fn a_fault_in_a_later_piece_leaves_the_earlier_ones_as_they_were() {
    let tight = spy::spied(settings::options(&[("family", 7), ("max_binding_bytes", 1024)]));
    let context = Context::with_options(&tight.with_bare_device(true)).unwrap();
    let desc = SortDesc::new(300, KeyType::U32).with_layout(Layout::Chunks(2));
    let sort = || {
        let mut keys = [[1u32, 0]; 150];
        let outcome = context.run(&desc, Slices::in_place(keys.as_flattened_mut()));
        assert_eq!(keys, [if outcome.is_ok() { [0, 1] } else { [1, 0] }; 150], "after {outcome:?}");
        outcome
    };
    assert_reached(&fail_each_call(&RESULTS[..1], || sort().unwrap(), sort), &["vkQueueSubmit"]);
    assert_no_leak(context);
}

/// The library names each call whose result it reports, so a new one shows in its source.
#[test]
fn the_spy_knows_every_call_that_the_library_checks() {
    let (mut paths, mut named) = (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src")], BTreeSet::new());
    while let Some(path) = paths.pop() {
        // The program is not the library, `raw` names functions only to look them up, and lavapipe has no statistics.
        if ["bin", "raw.rs", "statistics.rs"].iter().any(|name| path.ends_with(name)) {
            continue;
        }
        if path.is_file() {
            let source = fs::read_to_string(path).unwrap();
            let is_call = |text: &&str| text.starts_with("vk") && text[2..].starts_with(char::is_uppercase);
            named.extend(source.split('"').filter(is_call).filter(|name| !name.starts_with("vkCmd")).map(String::from));
        } else {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        }
    }
    // gpu-allocator makes the first, and the result of the second changes nothing.
    named.extend(["vkMapMemory", "vkQueueWaitIdle"].map(String::from));
    assert_eq!(named, spy::FALLIBLE.iter().copied().map(String::from).collect());
}
