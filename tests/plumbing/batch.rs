//! What a batch records, and what it refuses.

use crate::common::{self, expect_right};
use crate::fixture::{Data, MANY_PASSES, ONE_PASS, named, test};
use crate::recording::without_allocating;
use crate::spy::{Call, watch};
use anyhow::Result;
use vksort::headless::Context;
use vksort::{Bound, Destination, Error, Layout, Payload, SortDesc};

fn bind_all(context: &Context, descs: &[SortDesc]) -> Result<(Vec<Data>, Vec<Bound>)> {
    let data = descs.iter().zip(0..).map(|(&desc, seed)| Data::new(context, desc, seed)).collect::<Result<Vec<_>>>()?;
    let bounds = data.iter().map(|data| data.bind(context.sorter())).collect::<vksort::Result<_>>()?;
    Ok((data, bounds))
}

/// Runs a batch, and returns its outcome and its calls.
fn run(context: &Context, sorts: &[(&Bound, u32)]) -> (vksort::Result<()>, Vec<Call>) {
    let mut watched = None;
    // SAFETY: the bindings and their data outlive the submission.
    unsafe {
        let record = |commands| {
            watched = Some(watch(|| context.sorter().record_batch(commands, sorts.iter().copied())));
            Ok(())
        };
        context.submit(record).unwrap();
    }
    watched.unwrap()
}

#[track_caller]
fn expect_refusal(context: &Context, sorts: &[(&Bound, u32)], words: &[&str]) {
    let (outcome, calls) = run(context, sorts);
    let Err(Error::InvalidArgument(cause)) = outcome else { panic!("{outcome:?}") };
    assert!(words.iter().all(|word| cause.contains(word)), "{cause}");
    assert!(calls.is_empty(), "{calls:?}");
}

#[test]
fn a_batch_has_the_barriers_of_its_longest_sort_and_binds_a_pipeline_once_a_stage() {
    test(|context| {
        let (data, bounds) = bind_all(context, &[MANY_PASSES, ONE_PASS].repeat(5))?;
        let sorts: Vec<_> = bounds.iter().zip(&data).map(|(bound, data)| (bound, data.case.desc.capacity())).collect();
        let tally = |sorts| {
            let (outcome, calls) = run(context, sorts);
            outcome.unwrap();
            let steps = calls.iter().filter(|call| !call.name.contains("Label"));
            let steps: Vec<_> = steps.map(|call| call.name).collect();
            assert!(![steps.first(), steps.last()].contains(&Some(&"vkCmdPipelineBarrier")), "{steps:?}");
            ["vkCmdPipelineBarrier", "vkCmdBindPipeline", "vkCmdDispatch"].map(|name| named(&calls, name).len())
        };
        let all = tally(&sorts);
        data.iter().try_for_each(Data::expect_sorted)?;
        let [barriers, binds, dispatches] = tally(&sorts[..1]);
        assert!(barriers > 0);
        assert_eq!(all, [barriers, binds + 1, 5 * (dispatches + 1)]);
        assert_eq!(tally(&[]), [0; 3]);
        Ok(())
    });
}

/// The spy allocates, so this has a context without it.
#[test]
fn a_batch_allocates_nothing() {
    let context = common::shared_context(&[("family", 7)]);
    let (data, bounds) = bind_all(context, &[MANY_PASSES, ONE_PASS].repeat(100)).unwrap();
    let sorts = bounds.iter().zip(&data).map(|(bound, data)| (bound, data.case.count));
    // SAFETY: the bindings and the data outlive the submission.
    unsafe { context.submit(|commands| without_allocating(|| context.sorter().record_batch(commands, sorts))) }
        .unwrap();
    expect_right(context, data.iter().try_for_each(Data::expect_sorted));
}

#[test]
fn a_fault_of_any_sort_is_named_before_the_first_command() {
    test(|context| {
        let (data, bounds) = bind_all(context, &[MANY_PASSES; 3])?;
        let [first, second, third] = [0, 1, 2].map(|index| (&bounds[index], 300));
        expect_refusal(context, &[first, second, (third.0, 301)], &["sort 2 of the batch", "301", "capacity is 300"]);
        expect_refusal(context, &[first, second, first], &["of sort 0 and", "of sort 2 overlap"]);

        let buffers = data[2].buffers().with_scratch(data[1].stage.scratch());
        // SAFETY: the ranges lie within the stages' buffers.
        let sharing = unsafe { context.sorter().prepare(&MANY_PASSES)?.bind(&buffers) }?;
        expect_refusal(context, &[first, second, (&sharing, 300)], &["the scratch range", "of sort 1", "of sort 2"]);

        let elsewhere = common::shared_context(&[("family", 7)]);
        let (_data, foreign) = bind_all(elsewhere, &[ONE_PASS])?;
        expect_refusal(context, &[first, (&foreign[0], 8)], &["sort 1 of the batch", "another device"]);
        Ok(())
    });
}

#[test]
fn sorts_may_read_the_same_keys_unless_one_writes_them() {
    test(|context| {
        let argsort = ONE_PASS.with_payload(Payload::Indices).with_destination(Destination::PayloadOnly);
        let keys = context.upload(&[7u32, 6, 5, 4, 3, 2, 1, 0])?;
        let orders = [context.upload(&[0u32; 8])?, context.upload(&[0u32; 8])?];
        let buffers = vksort::Buffers::new(keys.range());
        // SAFETY: the ranges are of this device.
        let bind = |desc, buffers| unsafe { context.sorter().prepare(&desc)?.bind(&buffers) };
        let whole = bind(argsort, buffers.with_indices(orders[0].range()))?;
        let halves = bind(argsort.with_layout(Layout::Chunks(4)), buffers.with_indices(orders[1].range()))?;
        expect_refusal(context, &[(&whole, 8), (&bind(ONE_PASS, buffers)?, 8)], &["the keys range", "overlap"]);
        run(context, &[(&whole, 8), (&halves, 8)]).0?;
        assert_eq!([orders[0].read()?, orders[1].read()?], [[7, 6, 5, 4, 3, 2, 1, 0], [3, 2, 1, 0, 3, 2, 1, 0]]);
        Ok(())
    });
}
