//! The ways to split a run.

use super::{Scale, UNORDERED_ATOMICS, assert_branches, assert_reaches, dispatches, shapes};
use crate::common::oracle::case::Case;
use crate::common::oracle::internals::{
    TRACE_BINS, TRACE_CHOSEN_SPLITTERS, TRACE_FULL_INTERVAL, TRACE_GATHERED_SPLIT, TRACE_LONG_TABLE, TRACE_MERGE,
    TRACE_RADIX, TRACE_SETTLED_RANKS, TRACE_UNREACHED_SPLITTER,
};
use crate::common::oracle::keys::Distribution;
use crate::shapes::{keys, pairs, uniform, with_keys};
use fastrand::Rng;

fn one_level_ranks_few_samples_and_chooses_among_many(scale: &Scale) {
    let optional = TRACE_CHOSEN_SPLITTERS | TRACE_LONG_TABLE;
    let never = TRACE_RADIX | TRACE_GATHERED_SPLIT | TRACE_UNREACHED_SPLITTER;
    for (length, taken) in [(scale.few, 0), (scale.widest, optional)] {
        for case in shapes(length).map(uniform) {
            let found = ["draw", "choose", "split"].map(|name| dispatches(scale.usual(), &case, name));
            assert_eq!(found, [1, (taken != 0).into(), 1]);
            assert_branches(scale.usual(), &case, TRACE_BINS | taken, never | (optional ^ taken));
        }
    }
}

/// With so many samples, more fall between two pivots than a team can keep. Those that it keeps must do.
fn a_full_interval_still_gives_its_splitters(scale: &Scale) {
    let context = scale.tuned(&[("samples_per_bucket", 256)]);
    for desc in shapes(scale.widest) {
        for distribution in [Distribution::Uniform, Distribution::FewDistinct] {
            assert_reaches(context, &Case::new(desc, distribution, 1), TRACE_FULL_INTERVAL);
        }
    }
}

/// Keys of all ones are the hard case: no threshold lies above them.
fn equal_keys_are_divided_among_buckets(scale: &Scale) {
    for length in [scale.few, scale.wide] {
        for desc in shapes(length) {
            let all_ones = u64::MAX >> (64 - desc.key_type().bits());
            for (key, unreached) in [(0, 0), (77, 0), (all_ones, TRACE_UNREACHED_SPLITTER)] {
                let equal = with_keys(desc, (0..length).map(|_| key));
                assert_branches(scale.usual(), &equal, unreached, TRACE_MERGE | (TRACE_UNREACHED_SPLITTER ^ unreached));
                let mut rng = Rng::with_seed(key);
                let half = with_keys(desc, (0..length).map(|_| if rng.bool() { key } else { rng.u32(..).into() }));
                assert_reaches(scale.usual(), &half, TRACE_BINS | unreached);
            }
        }
    }
}

/// Tied samples must keep their order, or the splitters' positions fall and equal keys change places.
/// Bins with one value each keep the order of the atomics, so they are no way to sort a sample.
fn heavy_ties_stay_stable_with_unordered_atomics(scale: &Scale) {
    let context = scale.tuned(UNORDERED_ATOMICS);
    for length in [scale.few, scale.wide] {
        for (bits, shift) in [(5, 0), (6, 20), (7, 3), (11, 0), (32, 0)] {
            let mut rng = Rng::with_seed(bits);
            let mut sparse_key = || (0..4).fold((1 << bits) - 1, |key, _| key & rng.u64(..)) << shift;
            let case = with_keys(pairs(0), (0..length).map(|_| sparse_key()));
            assert_reaches(context, &case, TRACE_SETTLED_RANKS);
        }
    }
}

/// Pivots that all came from one phase of the period would leave most keys in one bucket, which only a merge can sort.
fn periodic_keys_do_not_mislead_the_pivots(scale: &Scale) {
    let length = 1 << scale.widest.ilog2();
    for period in [length / 256, length / 128, length / 64, length / 16] {
        let mut rng = Rng::with_seed(period);
        let teeth = with_keys(pairs(0), (0..length).map(|position| (position % period) << 16 | rng.u64(..1 << 16)));
        assert_branches(scale.usual(), &teeth, TRACE_CHOSEN_SPLITTERS, TRACE_MERGE);
    }
}

/// A GPU's policy has several sizes of tile for one level, and a single plan holds them all.
#[test]
fn every_grade_of_tiles_sorts_its_counts() {
    let context = super::SMALL.tuned(&[("graded_tiles", 1), ("overflow_groups", 8)]);
    for count in (300..9000).step_by(290) {
        assert_reaches(context, &Case { count: count.into(), ..uniform(pairs(9000)) }, TRACE_BINS);
    }
}

fn later_levels_gather(scale: &Scale) {
    for case in shapes(scale.deep).map(uniform) {
        assert_reaches(scale.usual(), &case, TRACE_GATHERED_SPLIT);
    }
}

/// No binding could hold the keys beside their values, so a sort that runs at all has kept them apart.
fn the_spare_copy_is_unpaired_at_the_binding_limit(scale: &Scale) {
    let counts = [(scale.wide, TRACE_BINS), (scale.deep, TRACE_GATHERED_SPLIT), (scale.wide, TRACE_MERGE)];
    for (length, branch) in counts {
        let settings = [("max_binding_bytes", 8 * length - 4), ("sample_poorly", (branch == TRACE_MERGE).into())];
        assert_reaches(scale.tuned(&settings), &uniform(pairs(length)), branch);
    }
}

/// Poor samples leave nearly all keys in one node at each level.
fn an_oversized_node_is_merged_in_the_end(scale: &Scale) {
    for desc in [keys(scale.deep), pairs(scale.deep)] {
        let case = Case::new(desc, Distribution::Reversed, 1);
        assert_reaches(scale.unlucky(&[]), &case, TRACE_GATHERED_SPLIT | TRACE_LONG_TABLE | TRACE_MERGE);
    }
}

at_both_scales! {
    one_level_ranks_few_samples_and_chooses_among_many,
    a_full_interval_still_gives_its_splitters,
    equal_keys_are_divided_among_buckets,
    heavy_ties_stay_stable_with_unordered_atomics,
    periodic_keys_do_not_mislead_the_pivots,
    later_levels_gather,
    the_spare_copy_is_unpaired_at_the_binding_limit,
    an_oversized_node_is_merged_in_the_end,
}
