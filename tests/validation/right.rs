//! Right results pass, and every key in them is looked at.

use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::{random, reference};
use crate::common::settings;
use crate::corrupted::{result_runs, shows_order};
use crate::judge::judge;
use vksort::{Destination, KeyType, Layout, Payload, Segments, SortDesc};

fn passes(case: &Case) {
    let keys: usize = result_runs(case).iter().map(|run| run.len()).sum();
    let keys = if shows_order(case) { keys as u32 } else { 0 };
    judge(case, &reference::expected(case).arrays, |report| {
        report.is_ok()
            && report.keys_checked() == keys
            && report.disorder() == 0.0
            && report.first_bad_index().is_none()
    });
}

#[test]
fn random_cases() {
    let first = settings::number("SEED", 0);
    (first..first + 200).for_each(|seed| passes(&random::case(seed, 5000)));
}

#[test]
fn no_keys_and_one_key() {
    for capacity in [0, 1] {
        let desc = SortDesc::new(capacity, KeyType::U32).with_payload(Payload::Indices);
        let segments = |count| desc.with_layout(Layout::Segments(Segments::offsets(count)));
        for desc in [desc, segments(0), segments(3), desc.with_destination(Destination::Output).with_top_k(0)] {
            passes(&Case::new(desc, Distribution::Uniform, 0));
        }
    }
}

/// One invocation checks a segment of up to 128 entries, and a workgroup each 16,384 entries of a longer one.
#[test]
fn segments_on_both_sides_of_each_boundary() {
    let lengths = [127, 128, 129, 0, 16_383, 16_384, 16_385, 40_000].into_iter().chain([129; 300]);
    let mut offsets = vec![7];
    lengths.for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
    let layout = Layout::Segments(Segments::offsets(offsets.len() as u32 - 1));
    let desc = SortDesc::new(offsets[offsets.len() - 1] + 7, KeyType::U32).with_layout(layout);
    let output = desc.with_destination(Destination::Output);
    let indices = output.with_payload(Payload::Indices);
    let descs = [
        desc.with_payload(Payload::Indices),
        output,
        output.with_top_k(0),
        output.with_top_k(130),
        indices.with_top_k(5),
    ];
    for desc in descs {
        let mut case = Case::new(desc, Distribution::FewDistinct, 0);
        case.arrays.insert(Role::SegmentBounds, offsets.clone());
        passes(&case);
    }
}
