//! The ways of the radix sort.

use super::{Scale, UNORDERED_ATOMICS, assert_branches, assert_reaches, dispatches, shapes};
use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::internals::{TRACE_BATCHED_TILES, TRACE_PACKED_INDICES, TRACE_RADIX, TRACE_SETTLED_RANKS};
use crate::shapes::{pairs, uniform, with, with_keys};
use vksort::workbench::dispatched_pipelines;
use vksort::{CountSource, Destination, FloatOrder, KeyType, Order, Payload, SortDesc};

/// In place, an odd number of passes needs a copy first.
fn odd_and_even_passes_with_and_without_a_scan(scale: &Scale) {
    for (length, scans) in [(scale.few, 0), (scale.wide, 1)] {
        for (bits, passes) in [(3..7, 1), (3..12, 2)] {
            let context = scale.tuned(&[("radix_bits", 64)]);
            let desc = pairs(length).with_bits(bits);
            let indices = desc.with_payload(Payload::Indices);
            let outputs =
                [desc.with_destination(Destination::Output), indices.with_destination(Destination::PayloadOnly)];
            for case in [desc, indices].into_iter().chain(outputs).map(uniform) {
                assert_eq!(["scatter", "scan"].map(|name| dispatches(context, &case, name)), [passes, scans * passes]);
                assert_reaches(context, &case, TRACE_RADIX);
            }
        }
    }
}

/// Two digits, and only the order is wanted. On tiny tiles a digit has at most 5 bits.
fn indices_share_a_word_with_their_second_digit(scale: &Scale) {
    let context = scale.tuned(&[("radix_bits", 16)]);
    for (key_type, bits) in [(KeyType::F32, 22..32), (KeyType::U16, 3..12), (KeyType::I64, 27..37)] {
        let desc = SortDesc::new(scale.wide, key_type).with_bits(bits).with_payload(Payload::Indices);
        assert_branches(context, &uniform(desc), TRACE_RADIX, TRACE_PACKED_INDICES);
        let desc = desc.with_destination(Destination::PayloadOnly);
        assert_reaches(context, &uniform(desc), TRACE_PACKED_INDICES);
        let counted = uniform(desc.with_order(Order::Descending).with_count_source(CountSource::Gpu));
        for count in [scale.wide - 1, scale.few, 1] {
            assert_reaches(context, &with(counted.clone(), Role::Count, &[count]), TRACE_PACKED_INDICES);
        }
    }
}

/// Floats in NumPy's order have no bit range, so both digits need 8 bits.
#[test]
fn packed_indices_follow_numpy_s_order() {
    let context = super::SMALL.tuned(&[("radix_bits", 16), ("radix.group", 256), ("radix.items", 8)]);
    let desc = SortDesc::new(9000, KeyType::F16).with_float_order(FloatOrder::NumPy).with_payload(Payload::Indices);
    for order in [Order::Ascending, Order::Descending] {
        let desc = desc.with_order(order).with_destination(Destination::PayloadOnly);
        let every_eighth_key = with_keys(desc, (0..9000).map(|position| position * 40_504 % 65_536));
        assert_reaches(context, &every_eighth_key, TRACE_PACKED_INDICES);
    }
}

/// Once there are more tiles than the scan has invocations. The last batch is short, and so is its last tile.
fn one_workgroup_counts_several_tiles(scale: &Scale) {
    let context = scale.tuned(&[("radix_bits", 16)]);
    assert_branches(context, &uniform(pairs(scale.wide).with_bits(3..7)), TRACE_RADIX, TRACE_BATCHED_TILES);
    let half_keys = SortDesc::new(scale.deep + 1, KeyType::U16).with_bits(3..12);
    for desc in [pairs(scale.deep + 1).with_bits(3..7), half_keys] {
        assert_reaches(context, &uniform(desc), TRACE_BATCHED_TILES);
    }
}

/// As long as the half tiles need no scan.
#[test]
fn few_keys_take_half_a_tile() {
    let context = super::SMALL.tuned(&[("graded_tiles", 1), ("radix.items", 15)]);
    for (count, tile) in [(8 * 64 * 8, "64x8"), (8 * 64 * 8 + 1, "64x15")] {
        let case = Case { count: count.into(), ..uniform(pairs(5000).with_bits(3..7)) };
        let pipelines = dispatched_pipelines(context.sorter(), &case.desc, count).unwrap();
        assert_eq!(pipelines.last().unwrap().0.name(), format!("RadixScatter {tile}"));
        assert_reaches(context, &case, TRACE_RADIX);
    }
}

fn few_bits_take_it_and_any_can(scale: &Scale) {
    assert_reaches(scale.usual(), &uniform(pairs(scale.few).with_bits(3..9)), TRACE_RADIX);
    for desc in shapes(scale.wide) {
        assert_reaches(scale.tuned(&[("radix_bits", 64)]), &uniform(desc), TRACE_RADIX);
    }
}

fn ranks_from_unordered_atomics_are_settled(scale: &Scale) {
    for key_type in [KeyType::U32, KeyType::U16] {
        let case = uniform(SortDesc::new(scale.few, key_type).with_payload(Payload::Values32).with_bits(3..5));
        assert_reaches(scale.tuned(UNORDERED_ATOMICS), &case, TRACE_RADIX | TRACE_SETTLED_RANKS);
    }
}

at_both_scales! {
    odd_and_even_passes_with_and_without_a_scan,
    indices_share_a_word_with_their_second_digit,
    one_workgroup_counts_several_tiles,
    few_bits_take_it_and_any_can,
    ranks_from_unordered_atomics_are_settled,
}
