//! Ranges need only hold what is recorded, as when a renderer makes buffers of the exact size for each frame.

use crate::any_shape::sort_in_least_scratch;
use crate::common::oracle::case::Case;
use crate::common::oracle::stage::Stage;
use crate::common::{context, expect_right, placement};
use crate::shapes::{LONG, keys, pairs, uniform};
use anyhow::{Context as _, Result, ensure};
use vksort::{Buffers, Count, CountSource, Destination, KeyType, Layout, Segments, SortDesc};

#[test]
fn six_hundred_keys_sort_under_a_capacity_of_a_thousand() -> Result<()> {
    let prepared = context().sorter().prepare(&keys(1000))?;
    let data = context().upload(&Vec::from_iter((0..600u32).rev()))?;
    let scratch = context().buffer::<u8>(prepared.scratch().size() as usize)?;
    // SAFETY: the ranges are of this device, and outlive the submissions.
    unsafe {
        let bound = prepared.bind(&Buffers::new(data.range()).with_scratch(scratch.range()))?;
        let cause = context().submit(|commands| bound.record(commands, 601)).unwrap_err().to_string();
        assert_eq!(cause, "the keys range is too short: it has 2400 bytes and needs 2404");
        context().submit(|commands| bound.record(commands, 600))?;
    }
    assert!(data.read()?.into_iter().eq(0..600));
    expect_right(context(), Ok(()));
    Ok(())
}

/// One description for each algorithm, with room for `segments`.
fn algorithms(capacity: u32, segments: u32) -> [SortDesc; 10] {
    let (desc, segments) = (pairs(capacity), Layout::Segments(Segments::offsets(segments)));
    let output = desc.with_destination(Destination::Output);
    [
        desc,
        desc.with_count_source(CountSource::Gpu),
        desc.with_bits(0..6),
        desc.with_layout(Layout::Chunks(24)),
        desc.with_layout(Layout::CountedChunks(700)),
        desc.with_layout(segments),
        output.with_layout(segments).with_top_k(3),
        output.with_layout(Layout::Chunks(3000)).with_top_k(20),
        output.with_layout(Layout::Chunks(3000)).with_top_k(900),
        SortDesc::new(capacity, KeyType::U16),
    ]
}

/// Each case has ranges for its own count alone, and comes with the description to prepare.
fn cases() -> impl Iterator<Item = (SortDesc, Case)> {
    [(0, 0), (0, 2), (7, 3), (601, 5), (5000, 9)].into_iter().flat_map(|(keys, segments)| {
        algorithms(LONG, 40).into_iter().zip(algorithms(keys, segments)).map(move |(most, exact)| {
            let has_segments = matches!(exact.layout(), Layout::Segments(_));
            let count = if has_segments { Count::new(keys).with_segments(segments) } else { Count::new(keys) };
            // No description keeps more keys than it has, so a k past the count needs a case of its own.
            let exact = if has_segments && keys == 0 { exact.with_capacity(3) } else { exact };
            (most, Case { count, ..uniform(exact) })
        })
    })
}

#[test]
fn every_algorithm_runs_in_ranges_and_scratch_for_its_count_alone() {
    for (most, case) in cases() {
        let prepared = context().sorter().prepare(&most).unwrap();
        let outcome = sort_in_least_scratch(context(), &prepared, &case, case.count);
        expect_right(context(), outcome.with_context(|| case.to_string()));
    }
}

#[test]
fn a_validator_takes_the_same_ranges() {
    let validate = |most: SortDesc, case: &Case| {
        let (sorter, stage) = (context().sorter(), Stage::new(context(), case, placement(case))?);
        let prepared = sorter.prepare(&most)?;
        let scratch = context().buffer::<u8>(prepared.scratch().size() as usize)?;
        let buffers = stage.buffers(case).with_scratch(scratch.range());
        // SAFETY: the ranges are of this device, and outlive the submission.
        let report = unsafe {
            let bound = prepared.bind(&buffers)?;
            context().submit_validated(&most, &buffers, case.count, |commands| bound.record(commands, case.count))
        }?;
        ensure!(report.is_ok(), "{report}");
        stage.compare(case)
    };
    for (most, case) in cases() {
        expect_right(context(), validate(most, &case).with_context(|| case.to_string()));
    }
}
