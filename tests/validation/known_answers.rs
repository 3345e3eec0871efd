//! Wrong results whose reports are known exactly.

use crate::common::oracle::case::{Case, FIRST_VALUE, Role};
use crate::common::oracle::keys::Distribution;
use crate::judge::judge;
use vksort::{Destination, KeyType, Layout, Payload, Report, Segments, SortDesc};

fn case(desc: SortDesc, keys: impl IntoIterator<Item = u64>) -> Case {
    let keys: Vec<_> = keys.into_iter().collect();
    let mut case = Case::new(desc.with_capacity(keys.len() as u32), Distribution::Uniform, 0);
    case.set_keys(&keys);
    case
}

fn judge_claim(case: &Case, claim: &[(Role, &[u32])], expect: impl Fn(&Report) -> bool) {
    let mut result = case.arrays.clone();
    result.extend(claim.iter().map(|&(role, words)| (role, words.to_vec())));
    judge(case, &result, expect);
}

const KEYS: SortDesc = SortDesc::new(0, KeyType::U32);

/// Many workgroups add to the float counter at once. Every partial sum is exact in an `f32`.
#[test]
fn a_reversed_buffer_has_exact_counters() {
    for layout in [Layout::Whole, Layout::Segments(Segments::offsets(1))] {
        let mut case = case(KEYS.with_layout(layout), (0..200_000).rev().map(|key| key * 3));
        case.arrays.entry(Role::SegmentBounds).and_modify(|offsets| *offsets = vec![0, 200_000]);
        judge_claim(&case, &[], |report| {
            (report.inversions(), report.first_bad_index(), report.disorder()) == (199_999, Some(1), 599_997.0)
                && report.checksum_before() == report.checksum_after()
                && report.to_string() == "keys out of order: 199999; first bad index: 1"
        });
    }
}

#[test]
fn disorder_of_wide_keys_borrows_from_the_high_word() {
    let case = case(SortDesc::new(0, KeyType::U64), [0, 1 << 40, 1 << 32, (1 << 32) - (1 << 20)]);
    let steps_down = ((1u64 << 40) - (1 << 32) + (1 << 20)) as f32;
    judge_claim(&case, &[], |report| (report.inversions(), report.disorder()) == (2, steps_down));
}

#[test]
fn disorder_of_narrow_keys_counts_their_own_steps() {
    let case = case(SortDesc::new(0, KeyType::I16), [7, 2, 0xFFFF]);
    judge_claim(&case, &[], |report| (report.inversions(), report.disorder()) == (2, 8.0));
}

#[test]
fn sorting_across_the_ends_of_runs_is_a_fault() {
    for layout in [Layout::Chunks(2), Layout::Segments(Segments::offsets(2))] {
        let mut case = case(KEYS.with_layout(layout), [4, 1, 3, 2]);
        case.arrays.entry(Role::SegmentBounds).and_modify(|offsets| *offsets = vec![0, 2, 4]);
        judge_claim(&case, &[(Role::Keys, &[1, 4, 2, 3])], Report::is_ok);
        judge_claim(&case, &[(Role::Keys, &[1, 2, 3, 4])], |report| {
            !report.is_ok() && report.inversions() == 0 && report.checksum_before() != report.checksum_after()
        });
    }
}

/// A sum or an XOR of the keys themselves would miss these.
#[test]
fn changes_that_cancel_in_a_plain_checksum() {
    let case = case(KEYS, [1, 4, 6, 6]);
    for keys in [[2, 3, 6, 6], [1, 4, 7, 7], [1, 4, 6 | 1 << 31, 6 | 1 << 31]] {
        judge_claim(&case, &[(Role::Keys, &keys)], |report| !report.is_ok() && report.inversions() == 0);
    }
}

#[test]
fn top_k_must_keep_the_first_keys() {
    let top = KEYS.with_destination(Destination::Output).with_top_k(3);
    let case = case(top, [5, 1, 9, 3, 7, 3]);
    judge_claim(&case, &[(Role::KeysOut, &[1, 3, 3])], Report::is_ok);
    for keys in [[1, 3, 5], [3, 3, 5], [1, 1, 3], [3, 3, 3], [1, 3, 4], [0, 1, 3]] {
        judge_claim(&case, &[(Role::KeysOut, &keys)], |report| !report.is_ok() && report.inversions() == 0);
    }
}

#[test]
fn top_k_may_not_repeat_its_last_key() {
    let case = case(KEYS.with_destination(Destination::Output).with_top_k(3), [5, 1, 9, 3]);
    judge_claim(&case, &[(Role::KeysOut, &[1, 3, 3])], |report| report.to_string().contains("not from the input: 1"));
}

/// Ties are counted in shared memory, but for the later of a workgroup's rows if those are very short.
#[test]
fn top_k_counts_the_ties_of_each_row_apart() {
    for length in [4, 100, 3000] {
        let rows = KEYS.with_layout(Layout::Chunks(length)).with_destination(Destination::Output).with_top_k(2);
        let claim = vec![7; 2 * 6000 / length as usize];
        judge_claim(&case(rows, (0..6000).map(|_| 7)), &[(Role::KeysOut, &claim)], Report::is_ok);
        // The last row has one 7, and all the others have ties to spare.
        let case = case(rows, (0..6000).map(|at| if at > 6000 - length { 9 } else { 7 }));
        judge_claim(&case, &[(Role::KeysOut, &claim)], |report| report.to_string().contains("not from the input: 1"));
    }
}

#[test]
fn top_k_with_indices_must_keep_the_first_of_equal_keys() {
    let top = KEYS.with_payload(Payload::Indices).with_destination(Destination::PayloadOnly).with_top_k(2);
    let case = case(top, [1, 1, 0, 1]);
    judge_claim(&case, &[(Role::Indices, &[2, 0])], Report::is_ok);
    for indices in [[2, 1], [2, 3], [0, 1]] {
        judge_claim(&case, &[(Role::Indices, &indices)], |report| !report.is_ok() && report.inversions() == 0);
    }
}

#[test]
fn top_k_that_keeps_every_tie_must_keep_their_values() {
    let top = KEYS.with_payload(Payload::Values32).with_destination(Destination::Output).with_top_k(2);
    let case = case(top, [4, 9, 4]);
    for (second_value, is_right) in [(FIRST_VALUE + 2, true), (FIRST_VALUE + 1, false), (FIRST_VALUE, false)] {
        let claim = [(Role::KeysOut, &[4, 4][..]), (Role::ValuesOut, &[FIRST_VALUE, second_value])];
        judge_claim(&case, &claim, |report| report.is_ok() == is_right);
    }
}

#[test]
fn overlapping_segments_stay_within_the_scratch_range() {
    let mut case = case(KEYS.with_layout(Layout::Segments(Segments::ranges(1000, 2))), (0..2000).rev());
    case.arrays.insert(Role::SegmentBounds, [0, u32::MAX].repeat(1000));
    judge_claim(&case, &[], |report| report.first_bad_index() == Some(1));
}
