//! 16-bit keys, wherever two that belong to different owners share a word.

use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::reference;
use crate::common::oracle::stage::{self, Placement};
use crate::common::{boundaries, check, context, expect_right};
use crate::shapes::{LONG, basic_cases, every_distribution, offsets_of, uniform, with, with_offsets, with_ranges};
use vksort::{BufferRange, Buffers, CountSource, Destination, KeyType, Layout, Payload, SortDesc};

/// One kind of element, since each has pipelines of its own.
fn pairs(capacity: u32) -> SortDesc {
    SortDesc::new(capacity, KeyType::U16).with_payload(Payload::Values32)
}

#[test]
fn odd_and_even_lengths() {
    for length in boundaries(0..=LONG) {
        basic_cases(pairs(length)).iter().for_each(check);
    }
}

#[test]
fn buffers_that_end_with_their_last_word() {
    for length in [1, 201, 5001] {
        let case = uniform(pairs(length).with_destination(Destination::Output));
        expect_right(context(), stage::check(context(), &case, Placement::Exact));
    }
}

/// Odd and even numbers of radix passes.
#[test]
fn bit_ranges() {
    for bits in [0..0, 16..16, 0..1, 15..16, 0..8, 3..12, 0..15, 1..16] {
        for length in [201, 5001] {
            check(&uniform(pairs(length).with_bits(bits.clone())));
        }
    }
}

#[test]
fn chunks_of_odd_length() {
    for length in [1, 3, 23, 199, 2501] {
        let desc = pairs(length * 7 + length / 2).with_layout(Layout::Chunks(length));
        let output = desc.with_destination(Destination::Output);
        let counted = desc.with_layout(Layout::CountedChunks(length));
        for desc in [desc, counted, output, output.with_top_k(length.min(5))] {
            basic_cases(desc).iter().for_each(check);
        }
    }
}

#[test]
fn segments_of_odd_length_and_gaps_of_one_key() {
    let offsets = offsets_of([1, 1, 3, 0, 2, 23, 2501, 1, 199, 701, 7, 7, 8]);
    let with_gaps: Vec<_> = offsets.windows(2).map(|pair| [pair[0] + 1, pair[1]]).collect();
    let desc = pairs(offsets[offsets.len() - 1]);
    let output = desc.with_destination(Destination::Output);
    for case in every_distribution(desc).chain([output, output.with_top_k(5)].into_iter().flat_map(basic_cases)) {
        check(&with_offsets(case.clone(), &offsets));
        check(&with_ranges(case, &with_gaps, 2));
    }
}

#[test]
fn a_count_that_ends_within_a_word() {
    for count in [1, 199, 4999] {
        check(&with(uniform(pairs(5000).with_count_source(CountSource::Gpu)), Role::Count, &[count]));
    }
}

/// One buffer holds an input, its output, another output and its input, with nothing between them.
#[test]
fn ranges_may_share_a_word_but_not_a_key() {
    const LENGTH: usize = 201;
    let desc = SortDesc::new(LENGTH as u32, KeyType::U16).with_destination(Destination::Output);
    let cases = [1, 2].map(|seed| Case::new(desc, Distribution::Uniform, seed));
    let [first, second] = cases.each_ref().map(|case| reference::expected(case).arrays);
    let halves = |parts: [&[u32]; 4]| parts.concat().into_iter().map(|key| key as u16).collect::<Vec<_>>();
    let unwritten = &cases[0].arrays[&Role::KeysOut];
    let buffer = context().upload(&halves([&first[&Role::Keys], unwritten, unwritten, &second[&Role::Keys]])).unwrap();
    let part = |number: usize| buffer.slice(number * LENGTH..(number + 1) * LENGTH);
    let prepared = context().sorter().prepare(&desc).unwrap();
    for (input, output) in [(0, 1), (3, 2)] {
        // SAFETY: the buffer is of this device, and outlives the submission.
        unsafe {
            let bound = prepared.bind(&Buffers::new(part(input)).with_keys_out(part(output))).unwrap();
            context().submit(|commands| bound.record(commands, LENGTH as u32)).unwrap();
        }
    }
    let right = halves([&first[&Role::Keys], &first[&Role::KeysOut], &second[&Role::KeysOut], &second[&Role::Keys]]);
    assert_eq!(buffer.read().unwrap(), right);
    expect_right(context(), Ok(()));

    let size = 2 * LENGTH as u64;
    for (offset, size, cause) in
        [(size - 2, size + 2, "overlap"), (size + 1, size, "2 bytes"), (size, size - 4, "short")]
    {
        let buffers = Buffers::new(part(0)).with_keys_out(BufferRange::new(buffer.handle(), offset, size));
        // SAFETY: the ranges lie within the buffer, and nothing is submitted.
        let recorded = unsafe {
            prepared.bind(&buffers).and_then(|bound| context().submit(|commands| bound.record(commands, LENGTH as u32)))
        };
        let error = recorded.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// A buffer of 6 bytes would get a descriptor of 8.
#[test]
fn a_range_must_hold_its_last_word() {
    let buffer = context().upload(&[3u16, 1, 2, 0]).unwrap();
    let prepared = context().sorter().prepare(&SortDesc::new(3, KeyType::U16)).unwrap();
    // SAFETY: the ranges lie within the buffer, which outlives the submissions.
    let sort = |offset, size| unsafe {
        let bound = prepared.bind(&Buffers::new(BufferRange::new(buffer.handle(), offset, size)))?;
        context().submit(|commands| bound.record(commands, 3))?;
        buffer.read()
    };
    let error = sort(0, 6).unwrap_err().to_string();
    assert!(error.contains("ends inside a 32-bit word") && error.contains("has 6 bytes and needs 8"), "{error}");
    assert_eq!(sort(0, 8).unwrap(), [1, 2, 3, 0]);
    assert_eq!(sort(2, 6).unwrap(), [1, 0, 2, 3]);
    expect_right(context(), Ok(()));
}
