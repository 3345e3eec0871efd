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

/// How many of six runs on a pattern take one of the branches. Each has other keys and other samples.
fn runs_that_take(scale: &Scale, settings: Settings, desc: SortDesc, pattern: Pattern, branches: u32) -> usize {
    let takes = |&seed: &u32| {
        let context = scale.tuned(&[settings, &[("seed", seed)]].concat());
        trace(context, &Case::new(desc, Distribution::Pattern(pattern), seed.into())) & branches != 0
    };
    (0..6).filter(takes).count()
}

fn no_pattern_makes_the_filter_read_a_row_again_often(scale: &Scale) {
    let row = top(pairs(4 * scale.tile), 5);
    for pattern in Pattern::few() {
        assert!(runs_that_take(scale, &[("filter_groups", 1)], row, pattern, REPAIRS) <= 2, "{pattern:?}");
    }
}

fn no_pattern_makes_short_rows_be_dealt_again_often(scale: &Scale) {
    for row in [top(pairs(256), 8), top(pairs(512), 16)] {
        assert_eq!(runs_that_take(scale, UNSHUFFLED, row, Pattern::Channels(16), DEALS), 6);
        for pattern in Pattern::few() {
            assert!(runs_that_take(scale, SHUFFLED, row, pattern, DEALS) <= 2, "{pattern:?}: {row:?}");
        }
    }
}

/// A row of 16 keys for each of 32 sharers. If nothing shuffles it, its top 16 overflow the list `deals` times.
///
/// The row starts with its 15 least keys, which each deal gives to 15 different sharers. All other keys in those
/// hands are made less than any in the other hands, so they all reach the limit.
fn row_that_is_dealt(deals: u64) -> Vec<u64> {
    const SHARERS: usize = 32;
    const LEAST: usize = 15;
    let mut keys: Vec<u64> = (0..16 * SHARERS as u64).map(|position| 9000 + position).collect();
    let mut laid_out: Vec<_> = (0..keys.len()).map(Some).collect();
    for deal in 1..=deals {
        let hand_of = |least: usize| {
            let sharer = laid_out.iter().position(|position| *position == Some(least)).unwrap() % SHARERS;
            laid_out[sharer..].iter().copied().step_by(SHARERS).cycle().skip(least).take(laid_out.len() / SHARERS)
        };
        let mut winners: Vec<_> = (0..LEAST).flat_map(hand_of).collect();
        // They rise in the order of the next deal, so that only the next turn of this loop can crowd that one.
        winners.iter().flatten().zip(9000 - 1000 * deal..).for_each(|(&position, key)| keys[position] = key);
        // The 16th hand is dealt again too, and its keys stay as they are.
        winners.resize(laid_out.len() / 2, None);
        laid_out = winners;
    }
    (0..LEAST).for_each(|position| keys[position] = position as u64);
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
    let context = scale.tuned(UNSHUFFLED);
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
    no_pattern_makes_short_rows_be_dealt_again_often,
    each_deal_of_a_short_row_is_reached_and_three_suffice,
    dealing_again_keeps_ties_and_short_last_rows_right,
}
