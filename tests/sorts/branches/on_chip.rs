//! The ways to sort one tile. The sort is of a single segment, so its trace is that of one workgroup.

use super::{Scale, UNORDERED_ATOMICS, assert_branches, assert_reaches, shapes};
use crate::common::oracle::case::Case;
use crate::common::oracle::internals::{
    TRACE_BINS as BINS, TRACE_COUNTED_LEADING_BITS, TRACE_COUNTING as COUNTING, TRACE_LATER_ROUND as LATER_ROUND,
    TRACE_LONG_CHAINS as LONG_CHAINS, TRACE_SETTLED_RANKS, TRACE_THIRD_ROUND, TRACE_TIE_REPAIR as TIE_REPAIR,
    TRACE_TOP_DIGIT,
};
use crate::shapes::{keys, pairs, wide_pairs, with_keys, with_offsets};
use fastrand::Rng;
use vksort::SortDesc;
use vksort::headless::Context;

impl Scale {
    /// Only listed segments have scratch to note their branches in.
    fn listing(&self, settings: &[(&'static str, u32)]) -> &'static Context {
        self.tuned(&[&[("direct_keys", 0)], settings].concat())
    }

    fn length(&self) -> u64 {
        u64::from(self.tile) - 6
    }

    /// Keys at even steps over `bits` bits, from the greatest down.
    fn even(&self, bits: u32) -> impl Iterator<Item = u64> {
        let step = (u64::MAX >> (64 - bits)) / self.length();
        (0..self.length()).rev().map(move |rank| rank * step)
    }

    /// Five values at even steps over `bits` bits, which repeat in turn.
    fn few_distinct(&self, bits: u32) -> Vec<u64> {
        let step = ((u64::MAX >> (64 - bits)) / 5) | 1;
        (0..self.length()).map(|position| (1 + position * 3 % 5) * (step - 2)).collect()
    }

    /// Even keys, with these in the middle of their range.
    fn crowded(&self, bits: u32, crowd: impl Iterator<Item = u64>) -> Vec<u64> {
        let mut keys: Vec<_> = self.even(bits).collect();
        keys[1..].iter_mut().zip(crowd).for_each(|(key, offset)| *key = (1 << (bits - 1)) + offset);
        keys
    }
}

fn one_segment(desc: SortDesc, keys: impl IntoIterator<Item = u64>) -> Case {
    let case = with_keys(desc, keys);
    let offsets = [0, case.desc.capacity()];
    with_offsets(case, &offsets)
}

#[track_caller]
fn assert_exactly(context: &Context, desc: SortDesc, keys: impl IntoIterator<Item = u64>, branches: u32) {
    let others = (BINS | COUNTING | TIE_REPAIR | LONG_CHAINS | LATER_ROUND) & !branches;
    assert_branches(context, &one_segment(desc, keys), branches, others);
}

fn equal_keys_stay_and_even_ones_take_bins(scale: &Scale) {
    for desc in shapes(0) {
        assert_exactly(scale.listing(&[]), desc, scale.even(8).map(|_| 7), 0);
        assert_exactly(scale.listing(&[]), desc, scale.even(18), BINS);
        assert_exactly(scale.listing(&[]), desc, scale.even(desc.key_type().bits()), BINS);
    }
}

/// Bare keys can ignore the order of ties, so each value gets a bin of its own.
fn few_bits_take_one_counting_pass(scale: &Scale) {
    for (desc, branch) in shapes(0).into_iter().zip([BINS, COUNTING, COUNTING]) {
        for shift in [0, 9, desc.key_type().bits() - 3] {
            assert_exactly(scale.listing(&[]), desc, scale.even(18).map(|key| (key % 7) << shift), branch);
        }
    }
}

/// The usual digits have so many values that subgroups take turns at their counters.
fn crowded_bins_take_several_counting_passes(scale: &Scale) {
    let crowded = scale.crowded(18, (0..200).map(|position| position % 3));
    for desc in shapes(0) {
        assert_exactly(scale.listing(&[]), desc, crowded.clone(), COUNTING);
    }
    assert_exactly(scale.listing(&[]), keys(0), scale.crowded(32, (0..200).rev()), COUNTING);
    assert_exactly(scale.listing(&[("digit_bits", 4)]), pairs(0), crowded, COUNTING);
}

/// Chains of keys that tie in their words, each in reverse order.
fn chains(scale: &Scale, bits: u32, chain: usize) -> impl Iterator<Item = u64> {
    let links = move |first: u64| (0..chain as u64).rev().map(move |link| first & !0xFF | link);
    scale.even(bits).step_by(chain).flat_map(links).take(scale.length() as usize)
}

fn short_ties_are_repaired(scale: &Scale) {
    for (desc, bits) in [(pairs(0), 32), (wide_pairs(0), 64)] {
        assert_exactly(scale.listing(&[]), desc, chains(scale, bits, 2), BINS | TIE_REPAIR);
        let one_chain = scale.crowded(bits, (0..5).rev());
        assert_exactly(scale.listing(&[]), desc, one_chain, BINS | TIE_REPAIR);
    }
}

fn long_chains_of_equal_keys_need_no_rounds(scale: &Scale) {
    for (desc, bits) in [(pairs(0), 32), (wide_pairs(0), 64)] {
        let equal = chains(scale, bits, 12).map(|key| key & !0xFF | (key >> 8) & 0xFF);
        assert_exactly(scale.listing(&[]), desc, equal, BINS | TIE_REPAIR);
    }
}

/// Many chains show at the first look. A single one shows when the repair runs out of rounds.
fn other_long_chains_take_rounds(scale: &Scale) {
    let rounds = BINS | TIE_REPAIR | COUNTING | LATER_ROUND;
    for (desc, bits) in [(pairs(0), 32), (wide_pairs(0), 64)] {
        assert_exactly(scale.listing(&[]), desc, chains(scale, bits, 12), rounds | LONG_CHAINS);
        assert_exactly(scale.listing(&[]), desc, scale.crowded(bits, (0..20).rev()), rounds);
    }
}

fn crowded_keys_of_many_bits_take_rounds(scale: &Scale) {
    for (desc, bits, third_round) in [(pairs(0), 32, 0), (wide_pairs(0), 64, TRACE_THIRD_ROUND)] {
        let crowded = scale.crowded(bits, (0..scale.length() * 4 / 5).rev());
        assert_exactly(scale.listing(&[]), desc, crowded, COUNTING | LATER_ROUND | third_round);
    }
}

/// The last key is no invocation's first item, so only the look at all items sees it share a digit with others.
fn few_distinct_keys_take_one_pass_if_their_top_digits_differ(scale: &Scale) {
    for desc in shapes(0) {
        let mut keys = scale.few_distinct(18);
        assert_reaches(scale.listing(&[]), &one_segment(desc, keys.clone()), TRACE_TOP_DIGIT);
        *keys.last_mut().unwrap() -= 1;
        assert_branches(scale.listing(&[]), &one_segment(desc, keys), COUNTING, TRACE_TOP_DIGIT);
    }
}

/// One key that belongs after a long chain escapes the guess, and is too far from its place for the repair.
fn wide_keys_whose_ties_seem_equal_are_counted_by_their_leading_bits(scale: &Scale) {
    let (mut keys, branches) = (scale.few_distinct(64), TRACE_COUNTED_LEADING_BITS | COUNTING | TIE_REPAIR);
    assert_exactly(scale.listing(&[]), wide_pairs(0), keys.clone(), branches);
    keys[40] += 1;
    assert_exactly(scale.listing(&[]), wide_pairs(0), keys, branches | LATER_ROUND);
}

fn short_segments_repair_ties_or_sort_in_rounds(scale: &Scale) {
    for (desc, bits) in [(pairs(0), 32), (wide_pairs(0), 64)] {
        for (chain, branches) in [(3, TIE_REPAIR), (30, TIE_REPAIR | LATER_ROUND)] {
            let case = with_keys(desc, (0..240).rev().map(|rank| (rank / chain % 2) << (bits - 1) | (rank % chain)));
            let offsets: Vec<_> = (0..=240).step_by(2 * chain as usize).collect();
            assert_reaches(scale.listing(&[]), &with_offsets(case, &offsets), branches);
        }
    }
}

fn ranks_from_unordered_atomics_are_settled(scale: &Scale) {
    let (context, rng) = (scale.listing(UNORDERED_ATOMICS), &mut Rng::with_seed(0));
    let ties = one_segment(pairs(0), scale.even(8).map(|_| rng.u64(..3)));
    assert_reaches(context, &ties, COUNTING | TRACE_SETTLED_RANKS);
}

at_both_scales! {
    equal_keys_stay_and_even_ones_take_bins,
    few_bits_take_one_counting_pass,
    crowded_bins_take_several_counting_passes,
    short_ties_are_repaired,
    long_chains_of_equal_keys_need_no_rounds,
    other_long_chains_take_rounds,
    crowded_keys_of_many_bits_take_rounds,
    few_distinct_keys_take_one_pass_if_their_top_digits_differ,
    wide_keys_whose_ties_seem_equal_are_counted_by_their_leading_bits,
    short_segments_repair_ties_or_sort_in_rounds,
    ranks_from_unordered_atomics_are_settled,
}
