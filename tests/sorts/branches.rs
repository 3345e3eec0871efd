//! Branches that the data or the device chooses. The kernels' trace shows that each ran, and the result is checked.

#[allow(dead_code, reason = "only the trace's constants are needed")]
#[path = "../../src/shader/abi.rs"]
mod abi;

use crate::common::oracle::case::Case;
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::stage::Stage;
use crate::common::{context_with, expect_right, placement};
use crate::shapes::{keys, pairs, uniform, wide_pairs, with_keys, with_offsets};
use anyhow::{Context as _, Result};
use fastrand::Rng;
use std::sync::OnceLock;
use vksort::headless::Context;
use vksort::{Destination, Layout, Payload, SortDesc};

/// Tiles, and the lengths at which a split of them changes its ways.
struct Scale {
    small_tiles: u32,
    tile: u32,
    one_level: u32,
    two_levels: u32,
    /// Poor samples leave a node with more tiles than the last kernel can gather from.
    oversized_node: u32,
    usual: OnceLock<Context>,
    unlucky: OnceLock<Context>,
}

static SMALL: Scale = Scale::new(1, [256, 1500, 7000, 20_000]);
static FULL: Scale = Scale::new(0, [8192, 100_000, 2_000_000, 10_000_000]);

impl Scale {
    const fn new(small_tiles: u32, [tile, one_level, two_levels, oversized_node]: [u32; 4]) -> Self {
        Self {
            small_tiles,
            tile,
            one_level,
            two_levels,
            oversized_node,
            usual: OnceLock::new(),
            unlucky: OnceLock::new(),
        }
    }

    fn usual(&self) -> &Context {
        self.usual.get_or_init(|| context_with(&[("small_tiles", self.small_tiles), ("trace", 1)]))
    }

    /// Every fallback is forced. Whole buffers go to the radix sort here, so the split needs a chunk.
    fn unlucky(&self) -> &Context {
        let forced = ["trace", "distrust_atomic_rank", "sample_poorly", "force_radix"].map(|name| (name, 1));
        self.unlucky.get_or_init(|| context_with(&[&forced[..], &[("small_tiles", self.small_tiles)]].concat()))
    }
}

/// Checks a case and returns the branches that it took.
fn trace(context: &Context, case: &Case) -> u32 {
    let mut branches = [0];
    let mut run = || -> Result<()> {
        let stage = Stage::new(context, case, placement(case))?;
        let scratch = context.upload(&vec![0x0101_0101u32; stage.scratch().size() as usize / 4])?;
        scratch.write(abi::TRACE_WORD as usize, &branches)?;
        // SAFETY: the ranges are of this device, and outlive the submission.
        unsafe {
            let buffers = stage.buffers(case).with_scratch(scratch.range());
            let bound = context.sorter().prepare(&case.desc)?.bind(&buffers)?;
            context.submit(|commands| bound.record(commands, case.count))?;
        }
        scratch.read_into(abi::TRACE_WORD as usize, &mut branches)?;
        stage.compare(case)
    };
    expect_right(context, run().with_context(|| case.to_string()));
    branches[0]
}

/// Splitters are random, so a case gets several tries.
#[track_caller]
fn assert_reaches(context: &Context, case: &Case, branch: u32) {
    assert!((0..40).any(|_| trace(context, case) & branch == branch), "never took the branches {branch:#b}: {case}");
}

fn shapes(length: u32) -> [SortDesc; 3] {
    [keys(length), pairs(length), wide_pairs(length)]
}

fn one_chunk(desc: SortDesc) -> SortDesc {
    desc.with_layout(Layout::Chunks(desc.capacity()))
}

/// Random keys, of which all but one in 50 differ only in their low bits.
fn cluster_with_outliers(desc: SortDesc, low_bits: u32) -> Case {
    let (mut rng, width) = (Rng::with_seed(low_bits.into()), desc.key_type().bits());
    let key = |position| match position % 50 {
        0 => rng.u64(..) >> (64 - width),
        _ => 1 << (width - 1) | rng.u64(..1 << low_bits),
    };
    with_keys(desc, (0..desc.capacity()).map(key))
}

fn even_keys_take_bins_and_no_fallback(scale: &Scale) {
    let fallbacks = abi::TRACE_MERGE_SORT | abi::TRACE_UNSPLIT | abi::TRACE_RADIX | abi::TRACE_GATHERED_SPLIT;
    for desc in shapes(scale.one_level) {
        let branches = trace(scale.usual(), &uniform(desc));
        assert_eq!(branches & (abi::TRACE_BINS | fallbacks), abi::TRACE_BINS, "{desc:?}");
    }
}

fn crowded_bins_are_merge_sorted(scale: &Scale) {
    for desc in shapes(scale.one_level) {
        assert_reaches(scale.usual(), &cluster_with_outliers(desc, 4), abi::TRACE_MERGE_SORT);
    }
}

fn short_chains_of_shared_prefixes_are_repaired(scale: &Scale) {
    for chain in [2, 3, 5] {
        let mut rng = Rng::with_seed(chain);
        let prefixes: Vec<_> = (0..u64::from(scale.one_level) / chain).map(|_| rng.u64(..) << 8).collect();
        let mut keys: Vec<_> = prefixes.repeat(chain as usize).into_iter().map(|key| key | rng.u64(..4)).collect();
        rng.shuffle(&mut keys);
        assert_reaches(scale.usual(), &with_keys(wide_pairs(0), keys), abi::TRACE_TIE_REPAIR);
    }
}

fn long_chains_are_sorted_by_whole_keys(scale: &Scale) {
    for (desc, low_bits) in [(pairs(scale.one_level), 5), (wide_pairs(scale.one_level), 30)] {
        let case = cluster_with_outliers(desc, low_bits);
        assert_reaches(scale.usual(), &case, abi::TRACE_MERGE_SORT);
        let short_segments: Vec<_> = (0..=scale.one_level).step_by(60).collect();
        assert_reaches(scale.usual(), &with_offsets(case, &short_segments), abi::TRACE_DIGIT_BY_DIGIT);
    }
}

/// Keys of all ones are the hard case: no threshold lies above them.
fn equal_keys_divide_by_tile(scale: &Scale) {
    for desc in shapes(scale.two_levels) {
        for key in [0, 77, u64::MAX >> (64 - desc.key_type().bits())] {
            let keys = std::iter::repeat_n(key, scale.two_levels as usize);
            let case = with_keys(desc, keys);
            let stays_on_chip = |_| trace(scale.usual(), &case) & abi::TRACE_MERGE == 0;
            assert!((0..40).any(stays_on_chip), "equal keys always overflowed their bucket: {case}");

            let mut rng = Rng::with_seed(key);
            let keys = (0..scale.two_levels).map(|_| if rng.bool() { key } else { rng.u32(..).into() });
            trace(scale.usual(), &with_keys(desc, keys));
        }
    }
}

fn later_levels_gather_their_input(scale: &Scale) {
    for desc in shapes(scale.two_levels) {
        assert_reaches(scale.usual(), &uniform(desc), abi::TRACE_GATHERED_SPLIT);
    }
}

fn long_buckets_pass_to_the_large_tile(scale: &Scale) {
    // With fewer keys, buckets have room to spare.
    for desc in shapes(scale.oversized_node) {
        assert_reaches(scale.usual(), &uniform(desc), abi::TRACE_LONG_BUCKET);
    }
}

fn distrusted_atomics_rank_by_the_network(scale: &Scale) {
    for desc in [pairs(scale.one_level), wide_pairs(scale.one_level)] {
        for desc in [desc, one_chunk(desc)] {
            assert_reaches(scale.unlucky(), &Case::new(desc, Distribution::LogUniform, 1), abi::TRACE_EXACT_RANK);
        }
    }
}

fn overflowing_buckets_are_merged(scale: &Scale) {
    let only_indices = pairs(scale.one_level).with_payload(Payload::Indices).with_destination(Destination::PayloadOnly);
    for desc in shapes(scale.one_level).into_iter().chain([only_indices]) {
        for distribution in [Distribution::Uniform, Distribution::FewDistinct, Distribution::Reversed] {
            assert_reaches(scale.unlucky(), &Case::new(one_chunk(desc), distribution, 1), abi::TRACE_MERGE);
        }
    }
    let length = scale.two_levels;
    let segments = with_offsets(uniform(pairs(length)), &[3, length / 8, length / 4, length - 1]);
    assert_reaches(scale.unlucky(), &segments, abi::TRACE_MERGE);
}

fn few_keys_are_merged_without_another_dispatch(scale: &Scale) {
    for desc in shapes(scale.two_levels).map(one_chunk) {
        let prepared = scale.unlucky().sorter().prepare(&desc).unwrap();
        for (count, has_dispatch) in [(scale.one_level, false), (scale.two_levels, true)] {
            assert_eq!(prepared.phases(count).contains(&"merge"), has_dispatch, "{count} keys");
            let case = Case { count: count.into(), ..uniform(desc) };
            assert_reaches(scale.unlucky(), &case, abi::TRACE_MERGE);
        }
    }
}

/// Rows just past whole tiles fill the split's table the most, while the list that follows it is in use.
fn many_rows_overflow_at_once(scale: &Scale) {
    for length in [2 * scale.tile + 1, 4 * scale.tile + 1] {
        let rows = pairs(length * 60).with_layout(Layout::Chunks(length));
        assert_reaches(scale.unlucky(), &uniform(rows), abi::TRACE_MERGE);
    }
}

fn an_oversized_node_stays_unsplit(scale: &Scale) {
    for desc in [keys(scale.oversized_node), pairs(scale.oversized_node)] {
        let case = Case::new(one_chunk(desc), Distribution::LogUniform, 1);
        assert_reaches(scale.unlucky(), &case, abi::TRACE_UNSPLIT | abi::TRACE_MERGE);
    }
}

fn the_radix_sort_takes_few_bits_or_any_when_forced(scale: &Scale) {
    assert_reaches(scale.usual(), &uniform(pairs(scale.one_level).with_bits(3..9)), abi::TRACE_RADIX);
    for desc in shapes(scale.two_levels) {
        assert_reaches(scale.unlucky(), &uniform(desc), abi::TRACE_RADIX);
    }
}

macro_rules! at_both_scales {
    ($($check:ident,)*) => {
        mod small_tiles {$(
            #[test]
            fn $check() {
                super::$check(&super::SMALL);
            }
        )*}

        mod full_size {$(
            #[test]
            #[ignore = "needs a GPU"]
            fn $check() {
                super::$check(&super::FULL);
            }
        )*}
    };
}

at_both_scales! {
    even_keys_take_bins_and_no_fallback,
    crowded_bins_are_merge_sorted,
    short_chains_of_shared_prefixes_are_repaired,
    long_chains_are_sorted_by_whole_keys,
    equal_keys_divide_by_tile,
    later_levels_gather_their_input,
    long_buckets_pass_to_the_large_tile,
    distrusted_atomics_rank_by_the_network,
    overflowing_buckets_are_merged,
    few_keys_are_merged_without_another_dispatch,
    many_rows_overflow_at_once,
    an_oversized_node_stays_unsplit,
    the_radix_sort_takes_few_bits_or_any_when_forced,
}
