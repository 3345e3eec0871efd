//! What every device of the matrix runs: each algorithm and each pair of options, on one kind of element.
//! The kind selects the pipelines, whose compilation is most of a software driver's time.

use crate::common::oracle::case::Case;
use crate::common::oracle::keys::Distribution;
use crate::common::{boundaries, check, check_on, shared_context};
use crate::shapes::{LONG, basic_cases, every_distribution, keys, offsets_of, pairs, uniform, with_keys, with_offsets};
use vksort::{Destination, KeyType, KeyWord, Layout, Payload, SortDesc};

fn chunks(shape: SortDesc) {
    for length in [24, 200] {
        let desc = shape.with_capacity(1001).with_layout(Layout::Chunks(length));
        every_distribution(desc).chain(basic_cases(desc)).for_each(|case| check(&case));
    }
}

fn whole(shape: SortDesc) {
    every_distribution(shape.with_capacity(9000)).for_each(|case| check(&case));
}

fn long_chunks(shape: SortDesc) {
    check(&uniform(shape.with_capacity(LONG).with_layout(Layout::Chunks(8193))));
}

fn radix_sort(shape: SortDesc) {
    basic_cases(shape.with_capacity(LONG).with_bits(3..9)).iter().for_each(check);
}

fn segments(shape: SortDesc) {
    let offsets = offsets_of([boundaries(0..=257), vec![700, 9000], vec![3; 300]].concat());
    for case in basic_cases(shape.with_capacity(offsets[offsets.len() - 1])) {
        check(&with_offsets(case, &offsets));
    }
}

fn top_k(shape: SortDesc) {
    let desc = shape.with_capacity(LONG).with_destination(Destination::Output).with_top_k(20);
    basic_cases(desc.with_layout(Layout::Chunks(8193))).iter().for_each(check);
    basic_cases(desc.with_capacity(1000).with_layout(Layout::Chunks(200)).with_top_k(5)).iter().for_each(check);
}

fn fallbacks(shape: SortDesc) {
    let unlucky = shared_context(&[("sample_poorly", 1)]);
    for distribution in [Distribution::Reversed, Distribution::FewDistinct, Distribution::Clusters] {
        for length in [2000, 9000] {
            check_on(unlucky, &Case::new(shape.with_capacity(length), distribution, 1));
        }
    }
}

/// Ties that span more than 32 lanes, and scans over more subgroups than there are lanes.
fn lanes(shape: SortDesc) {
    for desc in [shape, shape.with_bits(0..6)] {
        for length in [257, 1025, 8193] {
            check(&with_keys(desc, (0..length).map(|position| position % 3)));
        }
        check(&with_keys(desc, (0..9216).rev().map(|position| position % 256)));
    }
    check(&with_keys(shape, [7; 65]));
    check(&with_keys(shape, (0..256).rev()));
}

/// Bare keys in full chunks have a path of their own, and it is the one that `BitonicSort` takes.
#[test]
fn bare_chunks() {
    for length in [4, 64] {
        every_distribution(keys(5000).with_layout(Layout::Chunks(length))).for_each(|case| check(&case));
    }
}

/// With `whole`, every algorithm once. It is for large tiles and instrumented shaders, which are slow to compile.
fn other_algorithms_once(shape: SortDesc) {
    long_chunks(shape);
    radix_sort(pairs(0));
    top_k(shape);
    basic_cases(pairs(5000).with_layout(Layout::Chunks(64))).iter().for_each(check);
    let offsets = offsets_of(boundaries(0..=65));
    check(&with_offsets(uniform(shape.with_capacity(offsets[offsets.len() - 1])), &offsets));
}

macro_rules! with_few_pipelines {
    ($($kind:ident: $shape:expr;)*) => {$(
        mod $kind {
            use super::*;

            #[test]
            fn whole_buffer() {
                whole($shape);
            }

            #[test]
            fn other_algorithms() {
                other_algorithms_once($shape);
            }
        }
    )*};
}

with_few_pipelines! {
    few_pipelines_for_keys: keys(0);
    few_pipelines_for_pairs: pairs(0);
}

macro_rules! for_each_kind {
    ($($kind:ident: $key_type:ident, $payload:expr;)*) => {$(
        mod $kind {
            use super::*;

            fn shape() -> SortDesc {
                SortDesc::new(0, KeyType::$key_type).with_payload($payload)
            }

            #[test]
            fn whole_buffer() {
                whole(shape());
            }

            #[test]
            fn other_algorithms() {
                for check in [chunks, long_chunks, radix_sort, segments, top_k, fallbacks, lanes] {
                    check(shape());
                }
            }

            #[test]
            fn every_pair_of_options() {
                crate::options::check_every_pair(shape());
            }
        }
    )*};
}

for_each_kind! {
    key16: U16, Payload::None;
    key16_value32: U16, Payload::Values32;
    key16_value64: U16, Payload::Values64;
    key32: U32, Payload::None;
    key32_value32: U32, Payload::Values32;
    key32_value64: U32, Payload::Values64;
    record: U32, Payload::Record(KeyWord::Second);
    key64: U64, Payload::None;
    key64_value32: U64, Payload::Values32;
    key64_value64: U64, Payload::Values64;
}
