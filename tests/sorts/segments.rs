//! Segments from offsets, and from begins and ends.

use crate::common::oracle::case::Role;
use crate::common::oracle::random;
use crate::common::{boundaries, check};
use crate::shapes::{
    LONG, basic_cases, every_distribution, for_each_shape, offsets_of, pairs, uniform, with, with_offsets, with_ranges,
};
use fastrand::Rng;
use vksort::{CountSource, Destination, Layout, Payload, Segments, SortDesc};

for_each_shape!(mixed_lengths);

/// Both sides of every bin boundary in one sort, first with short segments only.
fn mixed_lengths(shape: SortDesc) {
    for longest in [9, 257, 8193] {
        let mut lengths = boundaries(0..=longest).repeat(if longest > 257 { 1 } else { 5 });
        Rng::with_seed(1).shuffle(&mut lengths);
        check_lengths(shape, lengths);
    }
}

fn check_lengths(shape: SortDesc, lengths: impl IntoIterator<Item = u32>) {
    let offsets = offsets_of(lengths);
    for case in basic_cases(shape.with_capacity(offsets[offsets.len() - 1])) {
        check(&with_offsets(case, &offsets));
    }
}

/// A bin's list and grid are fullest when every segment has its shortest length.
#[test]
fn equal_lengths() {
    for length in boundaries(0..=4097) {
        check_lengths(pairs(0), vec![length; 3000 / length.max(2) as usize + 2]);
    }
}

#[test]
fn many_of_length_one_and_one_huge() {
    check_lengths(pairs(0), [vec![1; 3000], vec![LONG], vec![1; 3000]].concat());
}

#[test]
fn distributions() {
    let offsets = offsets_of([3, 0, 24, 5000, 1, 200, 1500, 2]);
    every_distribution(pairs(6800)).for_each(|case| check(&with_offsets(case, &offsets)));
}

#[test]
fn indices_count_from_the_start_of_the_segment() {
    check_lengths(pairs(0).with_payload(Payload::Indices), [3, 1, 0, 24, 5000, 1, 200, 1500, 2]);
}

#[test]
fn ranges_with_gaps_in_any_order() {
    let ranges = [[6000, 6003], [10, 5010], [7000, 7000], [5011, 5012], [6003, 6200], [9, 2], [5500, 5524]];
    for stride in [1, 2, 5] {
        for desc in [pairs(7001), pairs(7001).with_payload(Payload::Indices), pairs(7001).with_bits(4..12)] {
            check(&with_ranges(uniform(desc), &ranges, stride));
        }
    }
}

/// With gaps and a GPU's counts, which leave parts of the outputs untouched.
#[test]
fn output_ranges_and_top_k() {
    let mut lengths = [boundaries(0..=1025), vec![5000, 3]].concat();
    Rng::with_seed(2).shuffle(&mut lengths);
    let offsets = offsets_of(lengths);
    let with_gaps: Vec<_> = offsets.windows(2).rev().map(|pair| [pair[0] + 1, pair[1]]).collect();
    let output = pairs(offsets[offsets.len() - 1] + 3).with_destination(Destination::Output);
    for desc in [output, output.with_payload(Payload::Indices).with_destination(Destination::PayloadOnly)] {
        for desc in [0, 1, 5, 200, 3000].map(|k| desc.with_top_k(k)).into_iter().chain([desc]) {
            basic_cases(desc).into_iter().for_each(|case| check(&with_offsets(case, &offsets)));
            check(&with_ranges(uniform(desc), &with_gaps, 2));
            check(&with_offsets(uniform(desc.with_bits(0..0)), &offsets));
            let counted = Layout::Segments(Segments::offsets(9).with_count_source(CountSource::Gpu));
            let counted = desc.with_layout(counted).with_count_source(CountSource::Gpu);
            (0..3).for_each(|seed| check(&random::case_of(counted, seed)));
        }
    }
}

#[test]
fn counts_below_the_capacities() {
    for segments in [Segments::offsets(40), Segments::ranges(700, 2)] {
        for source in [CountSource::Host, CountSource::Gpu] {
            let desc = pairs(9000).with_layout(Layout::Segments(segments.with_count_source(source)));
            for seed in 0..8 {
                check(&random::case_of(desc, seed));
                check(&random::case_of(desc.with_count_source(CountSource::Gpu), seed));
            }
        }
    }
}

#[test]
fn gpu_segment_count_is_clamped() {
    let segments = Segments::offsets(6).with_count_source(CountSource::Gpu);
    let case = uniform(pairs(600).with_layout(Layout::Segments(segments)));
    let mut case = with(case, Role::SegmentBounds, &offsets_of([100; 6]));
    for recorded in [0, 4, 6] {
        case.count = case.count.with_segments(recorded);
        for count in [0, 1, 5, 6, 7, u32::MAX] {
            check(&with(case.clone(), Role::SegmentCount, &[count]));
        }
    }
}

#[test]
fn bounds_past_the_end_are_clamped() {
    for keys in [20, 5000] {
        for past in [keys + 1, 1 << 30, 1 << 31, u32::MAX] {
            let mut case = with_offsets(uniform(pairs(keys)), &[2, 7, past, past, u32::MAX]);
            check(&case);
            case.count = (keys - 3).into();
            check(&case);
            check(&with_ranges(uniform(pairs(keys)), &[[past, 3], [5, past], [past - 1, past], [past, u32::MAX]], 2));
        }
    }
}

/// The result is unspecified; the guard words, the inputs and the keys past the count are not.
#[test]
fn hostile_bounds_stay_within_the_ranges() {
    let rng = &mut Rng::with_seed(7);
    for (keys, segments) in [(20, 3), (20, 3000), (3000, 40), (3000, 3000), (LONG, 300)] {
        for longest in [4, 40, 400, LONG, u32::MAX] {
            let ranges: Vec<_> = (0..segments)
                .map(|_| rng.u32(..keys))
                .collect::<Vec<_>>()
                .into_iter()
                .map(|begin| [begin, begin.wrapping_add(rng.u32(..=longest))])
                .collect();
            let output = pairs(keys).with_destination(Destination::Output);
            for desc in [pairs(keys), pairs(keys).with_payload(Payload::Indices), output, output.with_top_k(7)] {
                check(&with_ranges(uniform(desc), &ranges, 2));
                check(&with_offsets(uniform(desc), ranges.as_flattened()));
            }
        }
    }
}
