//! The ways to split a run, and to finish its buckets.

use super::{Scale, UNORDERED_ATOMICS, assert_branches, assert_reaches, dispatches, shapes, trace};
use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::internals::{
    TRACE_BINS, TRACE_DIVIDED_TIES, TRACE_GATHERED_SPLIT, TRACE_LONG_BUCKET, TRACE_MERGE, TRACE_RADIX,
    TRACE_SAMPLE_LISTS, TRACE_SETTLED_RANKS, TRACE_UNSPLIT,
};
use crate::common::oracle::keys::Distribution;
use crate::shapes::{keys, pairs, uniform, wide_pairs, with, with_keys, with_offsets};
use fastrand::Rng;
use vksort::ash::vk;
use vksort::headless::Context;
use vksort::{CountSource, Destination, Layout, Payload};

impl Scale {
    /// Splitters come from the first two keys, so buckets overflow.
    fn unlucky(&self, settings: &[(&'static str, u32)]) -> &'static Context {
        self.tuned(&[&[("sample_poorly", 1)], settings].concat())
    }
}

fn few_even_keys_take_bins_and_no_fallback(scale: &Scale) {
    let fallbacks = TRACE_UNSPLIT | TRACE_RADIX | TRACE_GATHERED_SPLIT | TRACE_SAMPLE_LISTS | TRACE_LONG_BUCKET;
    for desc in shapes(scale.few) {
        assert_branches(scale.usual(), &uniform(desc), TRACE_BINS, fallbacks);
    }
}

/// Keys of all ones are the hard case: no threshold lies above them.
fn equal_keys_are_divided_among_buckets(scale: &Scale) {
    for (length, lists) in [(scale.few, 0), (scale.wide, TRACE_SAMPLE_LISTS)] {
        for desc in shapes(length) {
            for key in [0, 77, u64::MAX >> (64 - desc.key_type().bits())] {
                let equal = with_keys(desc, (0..length).map(|_| key));
                assert_branches(scale.usual(), &equal, TRACE_DIVIDED_TIES | lists, TRACE_MERGE);
                let mut rng = Rng::with_seed(key);
                let half = with_keys(desc, (0..length).map(|_| if rng.bool() { key } else { rng.u32(..).into() }));
                assert_reaches(scale.usual(), &half, TRACE_DIVIDED_TIES | lists);
            }
        }
    }
}

/// Tied samples must keep their order, or the splitters' positions fall and equal keys change places.
/// Bins with one value each keep the order of the atomics, so they are no way to sort a sample.
fn heavy_ties_stay_stable_with_unordered_atomics(scale: &Scale) {
    let context = scale.tuned(UNORDERED_ATOMICS);
    for length in [scale.few, scale.wide] {
        for (bits, shift) in [(5, 0), (6, 20), (7, 3), (11, 0), (32, 0)] {
            let mut rng = Rng::with_seed(bits);
            let mut sparse_key = || (0..4).fold((1 << bits) - 1, |key, _| key & rng.u64(..)) << shift;
            let case = with_keys(pairs(0), (0..length).map(|_| sparse_key()));
            assert_reaches(context, &case, TRACE_DIVIDED_TIES | TRACE_SETTLED_RANKS);
        }
    }
}

/// Only the GPU knows that the lists of samples are short, or not needed.
fn sample_lists_follow_a_count_on_the_gpu(scale: &Scale) {
    for desc in [pairs(scale.wide), wide_pairs(scale.wide)] {
        let counted = [
            (desc.with_count_source(CountSource::Gpu), Role::Count),
            (desc.with_layout(Layout::CountedChunks(scale.wide)), Role::ChunkCounts),
        ];
        for (desc, role) in counted {
            let case = uniform(desc);
            assert_eq!(dispatches(scale.usual(), &case, "choose"), 1);
            for count in [scale.wide - 1, scale.few, scale.tile + 1, 5, 1, 0] {
                let lists = if count > scale.tile { TRACE_SAMPLE_LISTS } else { 0 };
                let avoided = TRACE_MERGE | (TRACE_SAMPLE_LISTS ^ lists);
                assert_branches(scale.usual(), &with(case.clone(), role, &[count]), lists, avoided);
            }
        }
    }
}

fn one_wide_level_on_either_tile(scale: &Scale) {
    for (settings, length) in [(&[][..], scale.wide), scale.widest] {
        let context = scale.tuned(settings);
        for case in shapes(length).map(uniform) {
            assert_eq!(["split", "finish short"].map(|name| dispatches(context, &case, name)), [1, 1]);
            assert_branches(context, &case, TRACE_BINS | TRACE_SAMPLE_LISTS, TRACE_GATHERED_SPLIT | TRACE_MERGE);
        }
    }
}

fn later_levels_gather_and_long_buckets_pass_to_the_large_tile(scale: &Scale) {
    for case in shapes(scale.deep).map(uniform) {
        assert_branches(scale.usual(), &case, TRACE_GATHERED_SPLIT, TRACE_UNSPLIT);
        assert_branches(scale.tuned(&[("fill", 100)]), &case, TRACE_LONG_BUCKET, TRACE_UNSPLIT);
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
    assert_eq!(merge_overflowing_buckets(context, super::SMALL.wide), if is_software { 6 } else { 1 });
}

/// Rows just past whole tiles fill the split's table the most, while the list that follows it is in use.
fn many_runs_overflow_at_once(scale: &Scale) {
    for length in [2 * scale.tile + 1, 4 * scale.tile + 1] {
        let rows = pairs(length * 60).with_layout(Layout::Chunks(length));
        assert_reaches(scale.unlucky(&[]), &uniform(rows), TRACE_MERGE);
    }
    let length = scale.wide;
    let segments = with_offsets(uniform(pairs(length)), &[3, length / 8, length / 4, length - 1]);
    assert_reaches(scale.unlucky(&[]), &segments, TRACE_MERGE);
}

fn an_oversized_node_stays_unsplit(scale: &Scale) {
    for desc in [keys(scale.deep), pairs(scale.deep)] {
        let branches = trace(scale.unlucky(&[]), &Case::new(desc, Distribution::Reversed, 1));
        assert_eq!(branches & (TRACE_UNSPLIT | TRACE_MERGE), TRACE_UNSPLIT | TRACE_MERGE, "{desc:?}");
    }
}

at_both_scales! {
    few_even_keys_take_bins_and_no_fallback,
    equal_keys_are_divided_among_buckets,
    heavy_ties_stay_stable_with_unordered_atomics,
    sample_lists_follow_a_count_on_the_gpu,
    one_wide_level_on_either_tile,
    later_levels_gather_and_long_buckets_pass_to_the_large_tile,
    few_keys_are_merged_without_another_dispatch,
    more_keys_are_merged_in_one_dispatch,
    many_runs_overflow_at_once,
    an_oversized_node_stays_unsplit,
}
