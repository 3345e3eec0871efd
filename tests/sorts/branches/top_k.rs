//! The ways to the first k keys, and the repairs of a wrong limit.

use super::{Scale, assert_branches, assert_reaches, dispatches, shapes};
use crate::common::check_on;
use crate::common::oracle::case::Case;
use crate::common::oracle::internals::{TRACE_LIMIT_LIFTED, TRACE_LIMIT_LOWERED};
use crate::common::oracle::keys::Distribution;
use crate::shapes::{pairs, uniform, with_keys};
use vksort::{Destination, KeyType, Layout, Order, Payload, SortDesc};

const REPAIRS: u32 = TRACE_LIMIT_LIFTED | TRACE_LIMIT_LOWERED;

fn top(desc: SortDesc, k: u32) -> SortDesc {
    desc.with_destination(Destination::Output).with_top_k(k)
}

/// Eight rows, each of which one workgroup filters.
fn rows(scale: &Scale, k: u32) -> SortDesc {
    let scores = SortDesc::new(32 * scale.tile, KeyType::F32).with_layout(Layout::Chunks(4 * scale.tile));
    top(scores.with_order(Order::Descending).with_payload(Payload::Indices), k)
}

fn ordinary_rows_are_read_once(scale: &Scale) {
    use Distribution::*;
    let context = scale.tuned(&[("filter_groups", 1)]);
    for distribution in [Normal, RoundedNormal, Masked(2), Masked(1000), RisingRows(4 * scale.tile), AllEqual] {
        let case = Case::new(rows(scale, 5), distribution, 1);
        assert_eq!(context.sorter().prepare(&case.desc).unwrap().phases(case.count), ["filter"]);
        assert_branches(context, &case, 0, REPAIRS);
    }
}

/// The least key of a sample lets too few pass. No limit lets too many.
fn a_wrong_limit_is_repaired(scale: &Scale) {
    let context = scale.tuned(&[("filter_groups", 1), ("sample_poorly", 1)]);
    for distribution in [Distribution::Normal, Distribution::RisingRows(4 * scale.tile), Distribution::AllEqual] {
        assert_reaches(context, &Case::new(rows(scale, scale.tile / 4), distribution, 1), REPAIRS);
    }
    for desc in shapes(4 * scale.tile) {
        assert_reaches(context, &uniform(top(desc, scale.tile / 4)), REPAIRS);
    }
}

fn length_and_k_choose_the_algorithm(scale: &Scale) {
    let phases = ["top of short rows", "filter", "compact"];
    // With 4 items, no row counts as short.
    for (length, k, short_items, expected) in [
        (200, 8, 16, [1, 0, 0]),
        (scale.tile, 8, 4, [0, 1, 0]),
        (scale.tile, scale.tile / 2, 16, [0, 0, 0]),
        (scale.tile * 2, scale.tile, 16, [0, 0, 1]),
    ] {
        let (context, desc) = (scale.tuned(&[("short_top_items", short_items)]), pairs(3 * length));
        let case = uniform(top(desc.with_layout(Layout::Chunks(length)), k));
        assert_eq!(phases.map(|name| dispatches(context, &case, name)), expected, "{case}");
        check_on(context, &case);
    }
    // No slice is longer than 32 tiles, so on any device they keep more than a tile of this row.
    let case = uniform(top(pairs(200 * scale.tile), scale.tile / 4));
    assert!(dispatches(scale.usual(), &case, "filter") > 1);
    check_on(scale.usual(), &case);
}

/// Eight of a row's 16 invocations hold all its small keys, so that 113 reach the limit where the list holds 34.
fn short_rows_may_overflow_their_list(scale: &Scale) {
    let key = |position: u64| if position % 16 < 7 { position * 7 % 40 } else { 100 + position % 16 };
    for desc in shapes(0) {
        let case = with_keys(top(desc.with_layout(Layout::Chunks(256)), 8), (0..1000).map(key));
        assert_eq!(dispatches(scale.usual(), &case, "top of short rows"), 1);
        check_on(scale.usual(), &case);
    }
}

at_both_scales! {
    ordinary_rows_are_read_once,
    a_wrong_limit_is_repaired,
    length_and_k_choose_the_algorithm,
    short_rows_may_overflow_their_list,
}
