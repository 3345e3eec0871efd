//! The ways to the first k keys, and the repairs of a wrong limit.

use super::{Scale, Settings, assert_branches, assert_reaches, dispatches, shapes, trace};
use crate::common::check_on;
use crate::common::oracle::case::Case;
use crate::common::oracle::internals::{TRACE_FIRST_DEAL, TRACE_LIMIT_LIFTED, TRACE_LIMIT_LOWERED};
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::patterns::Pattern;
use crate::shapes::{pairs, uniform, with_keys};
use vksort::{Destination, KeyType, Layout, Order, Payload, SortDesc};

const REPAIRS: u32 = TRACE_LIMIT_LIFTED | TRACE_LIMIT_LOWERED;
/// Four bits, of which a kernel with 16 keys in a hand may set three.
const DEALS: u32 = 0b1111 * TRACE_FIRST_DEAL;
/// Rows count as short only if they fit the largest tile.
const SHUFFLED: Settings = &[("largest.items", 8)];
const UNSHUFFLED: Settings = &[("largest.items", 8), ("sample_poorly", 1)];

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

/// How many of six runs take one of the branches. Each has other samples, and gives `case` its number.
fn runs_that_take(scale: &Scale, settings: Settings, branches: u32, case: impl Fn(u64) -> Case) -> usize {
    let takes =
        |&seed: &u32| trace(scale.tuned(&[settings, &[("seed", seed)]].concat()), &case(seed.into())) & branches != 0;
    (0..6).filter(takes).count()
}

fn no_pattern_makes_the_filter_read_a_row_again_often(scale: &Scale) {
    for pattern in Pattern::few() {
        let row = |seed| Case::new(top(pairs(4 * scale.tile), 5), Distribution::Pattern(pattern), seed);
        assert!(runs_that_take(scale, &[("filter_groups", 1)], REPAIRS, row) <= 2, "{pattern:?}");
    }
}

/// One more deal takes a little over twice the time of random keys, and two might take more than three times.
fn no_pattern_makes_a_short_row_be_dealt_twice_more_often(scale: &Scale) {
    const LATER_DEALS: u32 = DEALS - TRACE_FIRST_DEAL;
    for desc in [top(pairs(256), 8), top(pairs(512), 16)] {
        let row = |pattern| move |seed| Case::new(desc, Distribution::Pattern(pattern), seed);
        assert_eq!(runs_that_take(scale, SHUFFLED, TRACE_FIRST_DEAL, row(Pattern::Channels(16))), 6);
        for pattern in Pattern::few() {
            assert!(runs_that_take(scale, SHUFFLED, LATER_DEALS, row(pattern)) <= 2, "{pattern:?}: {desc:?}");
        }
    }
    let hostile = |_| with_keys(top(pairs(512), 16), row_that_is_dealt(3));
    assert!(runs_that_take(scale, SHUFFLED, LATER_DEALS, hostile) <= 2);
}

/// A row of 16 keys for each of 32 sharers. If nothing shuffles it, its top 16 overflow the list `deals` times.
///
/// The 15 least keys lie so that each deal gives them to 15 different sharers. All other keys in those
/// hands are made less than any in the other hands, so they all reach the limit.
fn row_that_is_dealt(deals: u64) -> Vec<u64> {
    const SHARERS: usize = 32;
    let least = (0..15).map(|rank| rank * (SHARERS + 1));
    let mut keys: Vec<u64> = (0..16 * SHARERS as u64).map(|position| 9000 + position).collect();
    let mut laid_out: Vec<_> = (0..keys.len()).map(Some).collect();
    for deal in 1..=deals {
        let hand_of = |least: usize| {
            let sharer = laid_out.iter().position(|position| *position == Some(least)).unwrap() % SHARERS;
            laid_out[sharer..].iter().copied().step_by(SHARERS)
        };
        let mut winners: Vec<_> = least.clone().flat_map(hand_of).collect();
        // They rise in the order of the next deal, so that only the next turn of this loop can crowd that one.
        winners.iter().flatten().zip(9000 - 1000 * deal..).for_each(|(&position, key)| keys[position] = key);
        // The 16th hand is dealt again too, and its keys stay as they are.
        winners.resize(laid_out.len() / 2, None);
        laid_out = winners;
    }
    least.for_each(|position| keys[position] = position as u64);
    keys
}

fn each_deal_of_a_short_row_is_reached_and_three_suffice(scale: &Scale) {
    let context = scale.tuned(UNSHUFFLED);
    for deals in 0..=3 {
        let taken = ((1 << deals) - 1) * TRACE_FIRST_DEAL;
        for desc in shapes(0) {
            let case = with_keys(top(desc.with_layout(Layout::Chunks(512)), 16), row_that_is_dealt(deals));
            assert_branches(context, &case, taken, DEALS - taken);
        }
    }
}

/// Seven of a row's 16 sharers hold all its small keys, so that 113 reach the limit where the list holds 25.
fn dealing_again_keeps_ties_and_short_last_rows_right(scale: &Scale) {
    let context = scale.tuned(SHUFFLED);
    let key = |position: u64| if position % 16 < 7 { position * 7 % 40 } else { 100 + position % 16 };
    for (desc, keys) in shapes(0).into_iter().zip([1000, 773, 900]) {
        let case = with_keys(top(desc.with_layout(Layout::Chunks(256)), 8), (0..keys).map(key));
        assert_reaches(context, &case, TRACE_FIRST_DEAL);
    }
}

at_both_scales! {
    ordinary_rows_are_read_once,
    a_wrong_limit_is_repaired,
    length_and_k_choose_the_algorithm,
    no_pattern_makes_the_filter_read_a_row_again_often,
    no_pattern_makes_a_short_row_be_dealt_twice_more_often,
    each_deal_of_a_short_row_is_reached_and_three_suffice,
    dealing_again_keeps_ties_and_short_last_rows_right,
}
