//! The ways to finish the buckets of a split.

use super::{Scale, assert_branches, assert_reaches, dispatches, shapes, trace};
use crate::common::oracle::case::Case;
use crate::common::oracle::internals::{
    TRACE_DROPPED_POSITIONS, TRACE_LATER_ROUND, TRACE_LATER_WINDOW, TRACE_LONG_BUCKET, TRACE_MERGE,
    TRACE_SPREAD_PIECES, TRACE_STRAY_BITS, TRACE_THIRD_ROUND, TRACE_TIE_REPAIR,
};
use crate::common::oracle::keys::Distribution;
use crate::shapes::{pairs, uniform, wide_pairs, with_keys, with_offsets};
use fastrand::Rng;
use vksort::ash::vk;
use vksort::headless::Context;
use vksort::{Destination, FloatOrder, KeyType, Layout, Order, Payload, SortDesc};

/// The first count has both kernels run side by side on any driver.
fn long_buckets_pass_to_the_long_tile(scale: &Scale) {
    for desc in shapes(scale.merged_in_one_dispatch.1).into_iter().chain([pairs(scale.deep)]) {
        assert_reaches(scale.tuned(&[("fill", 100)]), &uniform(desc), TRACE_LONG_BUCKET);
    }
}

/// Keys are made anew from their words, unless one has a bit that the words lack.
fn one_stray_bit_outside_the_range_is_kept(scale: &Scale) {
    let (desc, rng) = (pairs(0).with_bits(4..22), &mut Rng::with_seed(0));
    let mut keys: Vec<_> = (0..scale.few).map(|_| rng.u64(..1 << 18) << 4).collect();
    assert_branches(scale.usual(), &with_keys(desc, keys.clone()), 0, TRACE_STRAY_BITS);
    for stray in [1 << 3, 1 << 22] {
        keys[77] ^= stray;
        assert_reaches(scale.usual(), &with_keys(desc, keys.clone()), TRACE_STRAY_BITS);
        keys[77] ^= stray;
    }
}

/// The bits that differ lie in the low word, across both, in the high word, up to the sign, or in two fields.
fn wide_keys_alone_are_their_own_words(scale: &Scale) {
    let rng = &mut Rng::with_seed(0);
    let fields = [0xFFFF_FFFF, 0x3FFF_FFFF << 1, 0x3FFF_FFFF << 20, 0xFFFF << 36, !0 << 34, 0x3FF << 32 | 0x3FF];
    for (key_type, order) in [(KeyType::U64, Order::Ascending), (KeyType::F64, Order::Descending)] {
        let desc = SortDesc::new(0, key_type).with_order(order);
        for (differing, others) in fields.into_iter().flat_map(|it| [(it, 0), (it, !it)]) {
            let keys = Vec::from_iter((0..scale.few).map(|_| rng.u64(..) & differing | others));
            assert_reaches(scale.usual(), &with_keys(desc, keys), TRACE_DROPPED_POSITIONS);
        }
    }
}

fn wide_keys_keep_their_positions_if_equal_words_can_be_told_apart(scale: &Scale) {
    let (ranged, rng) = (SortDesc::new(0, KeyType::I64).with_bits(20..44), &mut Rng::with_seed(0));
    let mut keys = |others: u64| Vec::from_iter((0..scale.few).map(|_| rng.u64(..) & (0x81 << 28 | others)));
    assert_branches(scale.usual(), &with_keys(ranged, keys(0)), TRACE_DROPPED_POSITIONS, TRACE_STRAY_BITS);
    for stray in [1 << 19, 1 << 44] {
        assert_branches(scale.usual(), &with_keys(ranged, keys(stray)), TRACE_STRAY_BITS, TRACE_DROPPED_POSITIONS);
    }
    let numpy = SortDesc::new(0, KeyType::F64).with_float_order(FloatOrder::NumPy);
    assert_branches(scale.usual(), &with_keys(numpy, keys(1 << 63)), 0, TRACE_DROPPED_POSITIONS);
}

/// Clusters of keys that differ in their last bits only. A bucket that spans two of them has long ties in its words.
fn parked_keys_and_values_come_back_for_more_rounds(scale: &Scale) {
    let rng = &mut Rng::with_seed(0);
    for (desc, third_round) in [(pairs(0), 0), (wide_pairs(0), TRACE_THIRD_ROUND)] {
        let bits = desc.key_type().bits();
        let mut clustered = |_| rng.u64(..4) << (bits - 2) | rng.u64(..2) << (bits / 2 - 1) | rng.u64(..64);
        let case = with_keys(desc, Vec::from_iter((0..scale.few).map(&mut clustered)));
        assert_reaches(scale.usual(), &case, TRACE_LATER_ROUND | third_round);

        // Each key ties with one other on all bits that the words hold.
        let twins = (0..scale.few / 2).map(|_| rng.u64(..) >> (64 - bits)).flat_map(|key| [key | 1, key & !1]);
        assert_reaches(scale.usual(), &with_keys(desc, Vec::from_iter(twins)), TRACE_TIE_REPAIR);
    }
}

/// Returns the number of dispatches that merge.
fn merge_overflowing_buckets(context: &Context, length: u32) -> usize {
    let only_indices = pairs(length).with_payload(Payload::Indices).with_destination(Destination::PayloadOnly);
    for desc in shapes(length).into_iter().chain([only_indices]) {
        for distribution in [Distribution::Uniform, Distribution::FewDistinct, Distribution::Reversed] {
            assert_reaches(context, &Case::new(desc, distribution, 1), TRACE_MERGE);
        }
    }
    dispatches(context, &uniform(pairs(length)), "merge")
}

fn few_keys_are_merged_without_another_dispatch(scale: &Scale) {
    assert_eq!(merge_overflowing_buckets(scale.unlucky(&[]), scale.few), 0);
    let below_capacity = Case { count: scale.few.into(), ..uniform(pairs(scale.wide)) };
    assert_eq!(dispatches(scale.unlucky(&[]), &below_capacity, "merge"), 0);
    assert_reaches(scale.unlucky(&[]), &below_capacity, TRACE_MERGE);
}

fn more_keys_are_merged_in_one_dispatch(scale: &Scale) {
    let (settings, length) = scale.merged_in_one_dispatch;
    assert_eq!(merge_overflowing_buckets(scale.unlucky(settings), length), 1);
}

#[test]
fn a_software_driver_spreads_long_merges_over_dispatches() {
    let context = super::SMALL.unlucky(&[]);
    let is_software = context.sorter().capabilities().device_type() == vk::PhysicalDeviceType::CPU;
    assert_eq!(merge_overflowing_buckets(context, super::SMALL.wide), if is_software { 4 } else { 1 });
    let spread = trace(context, &uniform(pairs(super::SMALL.wide))) & TRACE_SPREAD_PIECES != 0;
    assert_eq!(spread, is_software);
}

/// Rows just past whole tiles fill the split's table the most, while the list that follows it is in use.
fn many_runs_overflow_at_once(scale: &Scale) {
    for length in [2 * scale.tile + 1, 4 * scale.tile + 1] {
        let rows = pairs(length * 500).with_layout(Layout::Chunks(length));
        assert_reaches(scale.unlucky(&[]), &uniform(rows), TRACE_LONG_BUCKET | TRACE_LATER_WINDOW);
    }
    let length = scale.wide;
    let segments = with_offsets(uniform(pairs(length)), &[3, length / 8, length / 4, length - 1]);
    assert_reaches(scale.unlucky(&[]), &segments, TRACE_MERGE);
}

at_both_scales! {
    long_buckets_pass_to_the_long_tile,
    one_stray_bit_outside_the_range_is_kept,
    wide_keys_alone_are_their_own_words,
    wide_keys_keep_their_positions_if_equal_words_can_be_told_apart,
    parked_keys_and_values_come_back_for_more_rounds,
    few_keys_are_merged_without_another_dispatch,
    more_keys_are_merged_in_one_dispatch,
    many_runs_overflow_at_once,
}
