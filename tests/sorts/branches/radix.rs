//! The ways of the radix sort.

use super::{Scale, UNORDERED_ATOMICS, assert_reaches, dispatches, shapes};
use crate::common::oracle::internals::{TRACE_RADIX, TRACE_SETTLED_RANKS};
use crate::shapes::{pairs, uniform};
use vksort::{Destination, Payload};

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
    few_bits_take_it_and_any_can,
    ranks_from_unordered_atomics_are_settled,
}
