//! What a sort of any shape may do when it records, and what it refuses.

use crate::common::{self, expect_right};
use crate::fixture::{Data, ONE_PASS, new_sorter, test};
use crate::recording::without_allocating;
use crate::spy::watch;
use anyhow::Result;
use vksort::headless::Context;
use vksort::{BufferRange, Buffers, Count, Destination, KeyType, Layout, SortDesc};

const fn rows(rows: u32, length: u32, k: u32) -> SortDesc {
    let desc = SortDesc::new(rows * length, KeyType::U32).with_destination(Destination::Output);
    desc.with_layout(Layout::Chunks(length)).with_top_k(k)
}

/// One shape for each algorithm.
const SHAPES: [(u32, u32, u32); 6] =
    [(50, 5, 5), (9, 200, 8), (3, 12, 12), (3, 1000, 4), (2, 1000, 200), (4, 900, 900)];

fn data_and_counts(context: &Context) -> [(Data, Count); 6] {
    SHAPES.map(|(number, length, k)| {
        (Data::new(context, rows(number, length, k), 0).unwrap(), Count::rows(number, length).with_top_k(k))
    })
}

/// The spy allocates, so this has a context without it.
#[test]
fn any_shape_records_from_descriptor_sets_without_allocating_alone_and_in_a_batch() -> Result<()> {
    let context = common::shared_context(&[("family", 7)]);
    let mut features = context.features();
    features.push_descriptors = false;
    // SAFETY: the description claims no more than the device has enabled. No work is pending at a rebind, and the
    // data outlives the submissions.
    unsafe {
        let sorter = new_sorter(context.device_desc().with_features(features))?;
        let prepared = sorter.prepare_shapes(&rows(1000, 1000, 1000))?;
        let scratch = context.buffer::<u32>(1 << 16)?;
        let sorts = data_and_counts(context);
        let mut bound = prepared.bind(&sorts[0].0.buffers())?;
        for (data, count) in &sorts {
            let buffers = data.buffers().with_scratch(scratch.range());
            assert!(without_allocating(|| prepared.scratch_for(*count))?.size() <= prepared.scratch().size());
            without_allocating(|| bound.rebind(&buffers))?;
            context.submit(|commands| without_allocating(|| bound.record(commands, *count)))?;
            data.expect_sorted()?;
        }

        let (sorts, mut batch, mut first_word) = (data_and_counts(context), Vec::new(), 0);
        for (data, count) in &sorts {
            let words = prepared.scratch_for(*count)?.size() as usize / 4;
            let own = scratch.slice(first_word..first_word + words);
            batch.push((prepared.bind(&data.buffers().with_scratch(own))?, *count));
            first_word += words.next_multiple_of(64);
        }
        let batch = batch.iter().map(|(bound, count)| (bound, *count));
        context.submit(|commands| without_allocating(|| sorter.record_batch(commands, batch)))?;
        sorts.iter().try_for_each(|(data, _)| data.expect_sorted())?;
    }
    expect_right(context, Ok(()));
    Ok(())
}

#[test]
fn pushed_descriptors_serve_another_shape_at_each_call_without_allocating() -> Result<()> {
    let context = common::shared_context(&[("family", 7)]);
    let (prepared, sorts) = (context.sorter().prepare_shapes(&rows(1000, 200, 8))?, data_and_counts(context));
    let record = |commands| {
        sorts[..2].iter().try_for_each(|(data, count)| {
            let buffers = data.buffers();
            // SAFETY: the sorts share no range, and they and `prepared` outlive the submission.
            without_allocating(|| unsafe { prepared.record_with(commands, &buffers, *count) })
        })
    };
    // SAFETY: as above.
    unsafe { context.submit(record) }?;
    expect_right(context, sorts[..2].iter().try_for_each(|(data, _)| data.expect_sorted()));
    Ok(())
}

#[test]
fn a_sorter_tells_how_many_pipelines_it_would_compile() {
    test(|context| {
        // SAFETY: the context outlives the sorter.
        let sorter = unsafe { new_sorter(context.device_desc()) }?;
        let most = SortDesc::new(100, KeyType::U32).with_layout(Layout::Chunks(3));
        let (asked, calls) =
            watch(|| [sorter.pipelines_to_prepare(&ONE_PASS), sorter.pipelines_to_prepare_shapes(&most)]);
        assert!(calls.is_empty() && asked[0] == Ok(1), "{asked:?}, {calls:?}");
        assert!(asked[1].clone()? > 1);
        sorter.prepare(&ONE_PASS)?;
        assert_eq!(sorter.pipelines_to_prepare(&ONE_PASS), Ok(0));
        sorter.prepare_shapes(&most)?;
        assert_eq!(sorter.pipelines_to_prepare_shapes(&most), Ok(0));
        assert_eq!(sorter.pipelines_to_prepare_shapes(&most.with_capacity(50)), Ok(0));
        Ok(())
    });
}

#[test]
fn a_shape_that_does_not_fit_is_refused_before_the_first_command() {
    test(|context| {
        let sorter = context.sorter();
        let cause = sorter.prepare_shapes(&ONE_PASS).unwrap_err().to_string();
        assert!(cause.contains("layout of chunks"), "{cause}");

        let prepared = sorter.prepare_shapes(&rows(10, 300, 200))?;
        let [keys, out, scratch] = [600, 400, 4].map(|words| context.buffer::<u32>(words).unwrap());
        let buffers = Buffers::new(keys.range()).with_keys_out(out.slice(0..100)).with_scratch(scratch.range());
        // SAFETY: the ranges are of this device.
        let bind = |buffers: Buffers| unsafe { prepared.bind(&buffers) };
        let bound = bind(buffers)?;
        let exact = Data::new(context, ONE_PASS, 0)?;
        let exact = exact.bind(sorter)?;
        for (bound, count, words) in [
            (&bound, Count::new(300), "number of rows and their length"),
            (&bound, Count::rows(1, 301), "301 needed, but the sort's longest row is 300"),
            (&bound, Count::rows(11, 300), "3300 needed, but the sort's capacity is 3000"),
            (&bound, Count::rows(1 << 31, 2), "4294967296 needed"),
            (&bound, Count::rows(1, 10).with_top_k(11), "top-k of 11 is more than the 10 keys"),
            (&bound, Count::rows(1, 300).with_top_k(201), "greatest top-k is 200"),
            (&bound, Count::rows(1, 10).with_segments(1), "no segments"),
            (&bound, Count::rows(7, 100).with_top_k(1), "keys range is too short: it has 2400 bytes and needs 2800"),
            (&bound, Count::rows(6, 100).with_top_k(17), "output keys range is too short"),
            (&bound, Count::rows(1, 300).with_top_k(100), "scratch range is too short: it has 16 bytes"),
            (&exact, Count::rows(1, 8), "prepare_shapes"),
            (&exact, Count::new(8).with_top_k(1), "prepare_shapes"),
        ] {
            // SAFETY: the bindings and the buffers outlive the submission.
            let outcome = unsafe {
                context.submit(|commands| {
                    let (outcome, calls) = watch(|| bound.record(commands, count));
                    assert!(calls.is_empty(), "{count:?}: {calls:?}");
                    outcome
                })
            };
            let cause = outcome.unwrap_err().to_string();
            assert!(cause.contains(words), "{count:?}: {cause}");
        }
        for empty in [Count::rows(0, 300), Count::rows(5, 0), Count::rows(2, 300).with_top_k(0)] {
            // SAFETY: the binding and the buffers outlive the submission.
            let (outcome, calls) = watch(|| unsafe { context.submit(|commands| bound.record(commands, empty)) });
            assert!(outcome.is_ok() && calls.iter().all(|call| call.name != "vkCmdDispatch"), "{empty:?}: {outcome:?}");
        }

        for (buffers, words) in [
            (buffers.with_keys_out(keys.slice(599..600)), "overlap"),
            (buffers.with_keys_out(BufferRange::new(out.handle(), 0, u64::MAX)), "VK_WHOLE_SIZE"),
            (Buffers::new(keys.range()), "output keys range is missing"),
        ] {
            let cause = bind(buffers).unwrap_err().to_string();
            assert!(cause.contains(words), "{cause}");
        }
        Ok(())
    });
}
