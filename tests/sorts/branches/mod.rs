//! Branches that the data or the device chooses. The kernels' trace shows that each ran, and the result is checked.

/// Makes a test of each function on tiny tiles, and one on NVIDIA's.
macro_rules! at_both_scales {
    ($($check:ident,)*) => {
        mod small_tiles {$(
            #[test]
            fn $check() {
                super::$check(&crate::branches::SMALL);
            }
        )*}

        mod full_size {$(
            #[test]
            #[ignore = "needs a GPU"]
            fn $check() {
                super::$check(&crate::branches::FULL);
            }
        )*}
    };
}

mod counts;
mod finish;
mod on_chip;
mod radix;
mod split;
mod top_k;

use crate::common::oracle::case::Case;
use crate::common::oracle::internals::{NVIDIA, TINY, trace_words};
use crate::common::oracle::stage::{Stage, dirt};
use crate::common::{expect_right, placement, shared_context};
use crate::shapes::{keys, pairs, wide_pairs};
use anyhow::{Context as _, Result};
use fastrand::Rng;
use vksort::SortDesc;
use vksort::headless::Context;

type Settings = &'static [(&'static str, u32)];

/// A family's tiles, and the lengths at which a sort with them changes its ways.
struct Scale {
    family: u32,
    /// The largest.
    tile: u32,
    /// The one for a count on the GPU that turns out to be small.
    lone: u32,
    /// One level, with samples that one dispatch ranks, a short table, and room to merge in.
    few: u32,
    /// One level, with more samples than that, and no room to merge in.
    wide: u32,
    /// The most buckets of one level, and a long table.
    widest: u32,
    /// Two levels or more.
    deep: u32,
    /// Makes one dispatch merge the long buckets of this many keys, even on a software driver.
    merged_in_one_dispatch: (Settings, u32),
}

static SMALL: Scale = Scale {
    family: TINY,
    tile: 256,
    lone: 256,
    few: 1500,
    wide: 5000,
    widest: 8900,
    deep: 20_000,
    merged_in_one_dispatch: (&[("merge_room_keys", 0)], 2000),
};

static FULL: Scale = Scale {
    family: NVIDIA,
    tile: 8192,
    lone: 2048,
    few: 100_000,
    wide: 2_200_000,
    widest: 14_000_000,
    deep: 20_000_000,
    merged_in_one_dispatch: (&[], 2_200_000),
};

/// No device runs so many lanes in step, so their atomics come out of order. Short digits send more keys to the bins.
const UNORDERED_ATOMICS: Settings = &[("emulated_lanes", 128), ("digit_bits", 4)];

impl Scale {
    fn tuned(&self, settings: &[(&'static str, u32)]) -> &'static Context {
        shared_context(&[&[("family", self.family), ("trace", 1)], settings].concat())
    }

    /// Splitters come from the first two keys, so buckets overflow.
    fn unlucky(&self, settings: &[(&'static str, u32)]) -> &'static Context {
        self.tuned(&[&[("sample_poorly", 1)], settings].concat())
    }

    fn usual(&self) -> &'static Context {
        self.tuned(&[])
    }
}

/// Checks a case and returns the branches that it took.
fn trace(context: &Context, case: &Case) -> u32 {
    let mut branches = 0;
    let mut run = || -> Result<()> {
        let (stage, prepared) = (Stage::new(context, case, placement(case))?, context.sorter().prepare(&case.desc)?);
        let words = trace_words(&prepared.phases(case.count));
        let scratch = context.upload(&dirt(stage.scratch().size() as usize / 4, &mut Rng::with_seed(case.seed)))?;
        words.iter().try_for_each(|&word| scratch.write(word, &[0]))?;
        // SAFETY: the ranges are of this device, and outlive the submission.
        unsafe {
            let buffers = stage.buffers(case).with_scratch(scratch.range());
            let bound = prepared.bind(&buffers)?;
            context.submit(|commands| bound.record(commands, case.count))?;
        }
        for word in words {
            let mut noted = [0];
            scratch.read_into(word, &mut noted)?;
            branches |= noted[0];
        }
        stage.compare(case)
    };
    expect_right(context, run().with_context(|| case.to_string()));
    branches
}

#[track_caller]
fn assert_branches(context: &Context, case: &Case, taken: u32, avoided: u32) {
    let found = trace(context, case);
    assert!(found & (taken | avoided) == taken, "took {found:#b}, not {taken:#b} and none of {avoided:#b}: {case}");
}

#[track_caller]
fn assert_reaches(context: &Context, case: &Case, branches: u32) {
    assert_branches(context, case, branches, 0);
}

/// How many dispatches of this name the case records.
fn dispatches(context: &Context, case: &Case, name: &str) -> usize {
    let phases = context.sorter().prepare(&case.desc).unwrap().phases(case.count);
    phases.iter().filter(|&&phase| phase == name).count()
}

fn shapes(length: u32) -> [SortDesc; 3] {
    [keys(length), pairs(length), wide_pairs(length)]
}
