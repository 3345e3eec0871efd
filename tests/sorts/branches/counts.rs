//! The ways that a sort takes when only the GPU knows its count, or its segments' lengths.

use super::{Scale, assert_branches, dispatches};
use crate::common::check_on;
use crate::common::oracle::case::Role;
use crate::common::oracle::internals::TRACE_GATHERED_SPLIT;
use crate::shapes::{offsets_of, pairs, uniform, with, with_offsets, with_ranges};
use vksort::{CountSource, Destination};

/// Only a deep split gathers.
fn a_count_takes_the_split_that_suits_it(scale: &Scale) {
    let context = scale.tuned(&[("few_keys", scale.few)]);
    let desc = pairs(scale.deep).with_count_source(CountSource::Gpu);
    for count in [0, 1, scale.tile + 1, scale.few, scale.few + 1, scale.wide, scale.deep, u32::MAX] {
        let case = with(uniform(desc), Role::Count, &[count]);
        assert_eq!(dispatches(context, &case, "route"), 2);
        let (taken, avoided) = if count > scale.few { (TRACE_GATHERED_SPLIT, 0) } else { (0, TRACE_GATHERED_SPLIT) };
        assert_branches(context, &case, taken, avoided);
    }
}

fn few_segments_are_not_listed(scale: &Scale) {
    let tile = scale.tile;
    let short = [3, 0, 1, 17, 64, 65, 2, 40];
    let long = [&short[..], &[tile, tile + 1, 5, 2 * tile + 9, tile / 4 + 1]].concat();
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
    a_count_takes_the_split_that_suits_it,
    few_segments_are_not_listed,
}
