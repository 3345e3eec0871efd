//! The ways of the radix sort.

use super::{Scale, UNORDERED_ATOMICS, assert_branches, assert_reaches, dispatches, shapes};
use crate::common::oracle::case::Role;
use crate::common::oracle::internals::{TRACE_PACKED_INDICES, TRACE_RADIX, TRACE_SETTLED_RANKS};
use crate::shapes::{pairs, uniform, with, with_keys};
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

/// With so many tiles, an invocation of the scan has more rows than it can hold.
#[test]
fn a_long_table_is_scanned_in_parts() {
    assert_reaches(super::SMALL.usual(), &uniform(pairs(70_000).with_bits(3..7)), TRACE_RADIX);
}

fn few_bits_take_it_and_any_can(scale: &Scale) {
    assert_reaches(scale.usual(), &uniform(pairs(scale.few).with_bits(3..9)), TRACE_RADIX);
    for desc in shapes(scale.wide) {
        assert_reaches(scale.tuned(&[("radix_bits", 64)]), &uniform(desc), TRACE_RADIX);
    }
}

fn ranks_from_unordered_atomics_are_settled(scale: &Scale) {
    let case = uniform(pairs(scale.few).with_bits(3..5));
    assert_reaches(scale.tuned(UNORDERED_ATOMICS), &case, TRACE_RADIX | TRACE_SETTLED_RANKS);
}

at_both_scales! {
    odd_and_even_passes_with_and_without_a_scan,
    indices_share_a_word_with_their_second_digit,
    few_bits_take_it_and_any_can,
    ranks_from_unordered_atomics_are_settled,
}
