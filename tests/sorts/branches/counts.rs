//! The ways that a sort takes when only the GPU knows its count, or its segments' lengths.

use super::{Scale, assert_branches, dispatches};
use crate::common::check_on;
use crate::common::oracle::case::Role;
use crate::common::oracle::internals::{TRACE_BINS, TRACE_CHOSEN_SPLITTERS, TRACE_GATHERED_SPLIT};
use crate::shapes::{offsets_of, pairs, uniform, wide_pairs, with, with_offsets, with_ranges};
use vksort::{CountSource, Destination, Layout};

/// A count that fits one tile is sorted on chip, by a kernel that leaves no trace.
fn a_count_shapes_the_root(scale: &Scale) {
    for desc in [pairs(scale.wide), wide_pairs(scale.wide)] {
        let counted = [
            (desc.with_count_source(CountSource::Gpu), Role::Count),
            (desc.with_layout(Layout::CountedChunks(scale.wide)), Role::ChunkCounts),
        ];
        for (desc, role) in counted {
            let check = |count, taken, avoided| {
                assert_branches(scale.usual(), &with(uniform(desc), role, &[count]), taken, avoided);
            };
            assert_eq!(dispatches(scale.usual(), &uniform(desc), "choose"), 1);
            check(u32::MAX, TRACE_BINS | TRACE_CHOSEN_SPLITTERS, 0);
            check(scale.wide - 1, TRACE_BINS | TRACE_CHOSEN_SPLITTERS, 0);
            check(scale.lone + 1, TRACE_BINS, TRACE_CHOSEN_SPLITTERS);
            [scale.lone, 5, 1, 0].into_iter().for_each(|count| check(count, 0, u32::MAX));
        }
    }
}

/// Without idle workgroups, every grid comes from the GPU.
fn a_deep_split_takes_any_count(scale: &Scale) {
    let desc = pairs(scale.deep).with_count_source(CountSource::Gpu);
    for context in [scale.usual(), scale.tuned(&[("idle_groups", 0)])] {
        for count in [0, 1, scale.lone, scale.lone + 1, scale.few, scale.wide, scale.deep, u32::MAX] {
            let (taken, avoided) = if count > scale.lone { (TRACE_GATHERED_SPLIT, 0) } else { (0, u32::MAX) };
            assert_branches(context, &with(uniform(desc), Role::Count, &[count]), taken, avoided);
        }
    }
}

fn few_segments_are_not_listed(scale: &Scale) {
    let tile = scale.tile;
    let short = [3, 0, 1, 17, 64, 65, 2, 40];
    let long = [&short[..], &[tile, tile + 1, 5, tile + 9, tile / 4 + 1]].concat();
    for (lengths, queues) in [(&short[..], 0), (&long, 1)] {
        let offsets = offsets_of(lengths.iter().copied());
        let desc = pairs(offsets[offsets.len() - 1]);
        for desc in [desc, desc.with_destination(Destination::Output)] {
            let case = with_offsets(uniform(desc), &offsets);
            let found = ["bin", "queue long segments"].map(|name| dispatches(scale.usual(), &case, name));
            assert_eq!(found, [0, queues]);
            check_on(scale.usual(), &case);
            let listing = scale.tuned(&[("direct_keys", 0)]);
            assert_eq!(dispatches(listing, &case, "bin"), 2);
            check_on(listing, &case);
        }
    }
    // Long segments that overlap would need more records than the split has.
    check_on(scale.usual(), &with_ranges(uniform(pairs(4 * tile)), &[[0, 4 * tile]; 40], 2));
}

at_both_scales! {
    a_count_shapes_the_root,
    a_deep_split_takes_any_count,
    few_segments_are_not_listed,
}
