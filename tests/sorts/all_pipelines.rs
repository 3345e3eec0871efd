//! Every size class of every kernel, for every element. A driver can miscompile any one of them alone.

use crate::common::oracle::case::Case;
use crate::common::oracle::stage;
use crate::common::{boundaries, context, expect_right, placement};
use crate::shapes::{basic_cases, keys, offsets_of, pairs, wide_pairs, with_offsets};
use anyhow::anyhow;
use rayon::prelude::*;
use vksort::{CountSource, Destination, KeyType, KeyWord, Layout, Payload, Segments, SortDesc};

const KEYS: u32 = 40_000;

/// A partial bit range makes keys without a payload take the stable kernels.
fn elements() -> [SortDesc; 12] {
    let [narrow, wide] = [KeyType::U16, KeyType::U64].map(|key_type| SortDesc::new(0, key_type));
    [
        pairs(0),
        keys(0),
        wide,
        wide.with_payload(Payload::Values32),
        wide_pairs(0),
        keys(0).with_payload(Payload::Record(KeyWord::First)),
        keys(0).with_payload(Payload::Values64),
        keys(0).with_bits(0..31),
        wide.with_bits(0..63),
        narrow,
        narrow.with_payload(Payload::Values32),
        narrow.with_payload(Payload::Values64),
    ]
}

/// Chunks that fill their slots, that nearly do, and that fill three quarters.
fn chunks(element: SortDesc) -> impl Iterator<Item = SortDesc> {
    let lengths = (1..=13).flat_map(|exponent| [1 << exponent, (1 << exponent) - 1, 3 << exponent >> 2]);
    lengths.map(move |length| element.with_capacity(KEYS).with_layout(Layout::Chunks(length)))
}

/// With NVIDIA's policy, the whole buffers take the lone tile, and one level on tiles of several sizes.
/// The rows take the split's small tiles, and the bits the radix sort without and with a scan.
fn long_sorts(element: SortDesc) -> impl Iterator<Item = SortDesc> {
    let desc = element.with_capacity(KEYS);
    let output = desc.with_destination(Destination::Output);
    let short_rows = [(16, 1), (60, 4), (200, 8), (200, 16), (500, 3), (1000, 40), (2000, 64)];
    let tops = [(KEYS, 20), (KEYS, 200), (KEYS, 5000), (5000, 20)].into_iter().chain(short_rows);
    let tops = tops.map(move |(length, k)| output.with_layout(Layout::Chunks(length)).with_top_k(k));
    // `cases` repeats its lengths for each segment here: once goes without a list, and eight times takes one.
    let layouts = [1, 8].map(|repeats| Layout::Segments(Segments::offsets(repeats)));
    let segments = layouts.into_iter().flat_map(move |layout| [desc.with_layout(layout), output.with_layout(layout)]);
    let whole = [2000, KEYS, 1_300_000, 3_500_000, 5_600_000].map(|capacity| desc.with_capacity(capacity));
    let few_bits = [KEYS, 500_000].map(|capacity| desc.with_capacity(capacity).with_bits(3..9));
    whole.into_iter().chain(few_bits).chain([desc.with_layout(Layout::Chunks(9000))]).chain(tops).chain(segments)
}

fn cases(desc: SortDesc) -> [Case; 4] {
    let Layout::Segments(repeats) = desc.layout() else { return basic_cases(desc) };
    let offsets = offsets_of(boundaries(0..=8193).repeat(repeats.capacity() as usize));
    basic_cases(desc.with_capacity(offsets[offsets.len() - 1])).map(|case| with_offsets(case, &offsets))
}

/// Compiles on all cores, and goes on after a failure, since the set of failing pipelines points to the cause.
fn check_all(descs: impl Iterator<Item = SortDesc> + Send) {
    let check = |desc| cases(desc).iter().try_for_each(|case| stage::check(context(), case, placement(case)));
    let faults: Vec<_> = descs.par_bridge().filter_map(|desc| Some(format!("{:#}", check(desc).err()?))).collect();
    expect_right(context(), if faults.is_empty() { Ok(()) } else { Err(anyhow!(faults.join("\n\n"))) });
}

#[test]
#[ignore = "needs a GPU"]
fn counted_on_the_host() {
    check_all(elements().into_iter().flat_map(|element| long_sorts(element).chain(chunks(element))));
}

#[test]
#[ignore = "needs a GPU"]
fn counted_on_the_gpu() {
    let counted = elements().into_iter().flat_map(chunks).map(|desc| desc.with_count_source(CountSource::Gpu));
    let lone = elements().map(|element| element.with_capacity(2000).with_count_source(CountSource::Gpu));
    check_all(counted.chain(lone).flat_map(|desc| [desc, desc.with_destination(Destination::Output)]));
}
