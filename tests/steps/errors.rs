//! A mistake on the host is an error that names its cause.

use crate::common::context;
use std::fmt::Debug;
use std::ops::Range;
use vksort::{CountSource, Destination, MAX_CAPACITY, StepBuffers, StepDesc};

#[track_caller]
pub fn refused<T: Debug>(result: vksort::Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "`{message}` does not say `{cause}`");
}

#[test]
fn bad_descriptions() {
    for (desc, cause) in [
        (StepDesc::prefix_sum(MAX_CAPACITY + 1), "MAX_CAPACITY"),
        (StepDesc::prefix_sum(8).with_destination(Destination::PayloadOnly), "a step has no payload"),
        (StepDesc::gather(8, 8, 4).with_destination(Destination::InPlace), "only a prefix sum can run in place"),
        (StepDesc::gather(8, 8, 0), "multiple of 2 bytes, not 0"),
        (StepDesc::gather(8, 8, 7), "multiple of 2 bytes, not 7"),
        (StepDesc::gather(8, u32::MAX, 4), "input: 17179869180 needed, but maxStorageBufferRange"),
        (StepDesc::gather(1 << 20, 1, 1 << 16), "output: 68719476736 needed, but maxStorageBufferRange"),
        (StepDesc::offsets(8, 2, 0..8, 8), "4 or 8 bytes, not 2"),
        (StepDesc::offsets(8, 4, 30..33, 8), "30..33 does not lie within the key's 0..32"),
        (StepDesc::offsets(8, 4, Range { start: 5, end: 4 }, 8), "5..4 does not lie within"),
        (StepDesc::offsets(8, 8, 0..33, 8), "wider than the 32 bits"),
        (StepDesc::offsets(8, 4, 0..8, u32::MAX), "segments: 4294967295 needed"),
    ] {
        refused(context().sorter().prepare_step(&desc), cause);
    }
}

#[test]
fn bad_ranges() {
    let buffer = context().buffer::<u32>(20_000).unwrap();
    let words = |range| buffer.slice(range);
    let sum = StepDesc::prefix_sum(8);
    let input = StepBuffers::new(words(0..8));
    let whole = input.with_output(words(8..16)).with_total(words(16..17));
    let long = StepBuffers::new(words(0..5000)).with_output(words(5000..10_000)).with_total(words(10_000..10_001));
    let wide = StepDesc::offsets(4, 8, 0..8, 8);
    for (desc, buffers, cause) in [
        (sum, input.with_output(words(8..16)), "the total range is missing: this step needs 4 bytes"),
        (sum, whole.with_indices(words(20..28)), "the indices range was given, but this step takes none"),
        (sum, whole.with_output(words(8..15)), "the output range is too short: it has 28 bytes and needs 32"),
        (sum, whole.with_output(words(0..8)), "the input range (bytes 0..32) and the output range (bytes 0..32)"),
        (sum, whole.with_total(words(15..16)), "and the total range (bytes 60..64) overlap"),
        (sum.with_destination(Destination::InPlace), whole, "the output range was given"),
        (sum.with_count_source(CountSource::Gpu), whole, "the count range is missing"),
        (StepDesc::prefix_sum(5000), long, "the scratch range is missing"),
        (StepDesc::gather(2, 2, 16), input.with_output(words(8..16)), "the indices range is missing"),
        (
            StepDesc::gather(2, 2, 16),
            StepBuffers::new(words(0..0)).with_output(words(8..16)).with_indices(words(16..18)),
            "the input range is too short: it has 0 bytes and needs 16",
        ),
        (wide, input.with_output(words(8..16)), "it has 32 bytes and needs 36"),
        (wide, StepBuffers::new(words(1..9)).with_output(words(9..18)), "not aligned to 8 bytes"),
    ] {
        // SAFETY: the ranges are of this device, and nothing is submitted.
        let recorded = unsafe {
            let bound = context().sorter().prepare_step(&desc).unwrap().bind(&buffers);
            bound.and_then(|bound| context().submit(|commands| bound.record(commands, desc.capacity())))
        };
        refused(recorded, cause);
    }
}

#[test]
fn a_count_past_the_capacity() {
    let buffer = context().buffer::<u32>(16).unwrap();
    let prepared = context().sorter().prepare_step(&StepDesc::inverse_permutation(8)).unwrap();
    // SAFETY: the ranges are of this device, and nothing is submitted.
    let recorded = unsafe {
        let bound = prepared.bind(&StepBuffers::new(buffer.slice(0..8)).with_output(buffer.slice(8..16))).unwrap();
        context().submit(|commands| bound.record(commands, 9))
    };
    refused(recorded, "9 needed, but the step's capacity is 8");
}
