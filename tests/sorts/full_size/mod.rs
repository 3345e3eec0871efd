//! Sizes that only a GPU sorts in reasonable time. Build these with optimization.

mod proof;

use crate::common::oracle::draw::mix;
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::{random, stage};
use crate::common::{boundaries, check, context, expect_right, placement, settings};
use crate::shapes::{basic_cases, keys, pairs, uniform, wide_pairs, with_ranges};
use proof::prove;
use rayon::prelude::*;
use vksort::{CountSource, Destination, KeyType, Layout, MAX_CAPACITY, Order, Payload, Segments, SortDesc};

/// `VKSORT_TEST_MAX_KEYS` shrinks these tests for a GPU with little memory.
fn at_most(keys: u32) -> u32 {
    settings::number("MAX_KEYS", keys.into()).min(keys.into()) as u32
}

fn prove_on(desc: SortDesc, distribution: Distribution) {
    let (key_type, len) = (desc.key_type(), at_most(desc.capacity()));
    let keys = distribution.keys(key_type, len as usize, &mut fastrand::Rng::with_seed(len.into()));
    let outcome = prove(desc.with_capacity(len), |position| keys[position]);
    expect_right(context(), outcome.map_err(|error| error.context(format!("{distribution:?}"))));
}

/// Makes one test for each description, so that they run side by side.
macro_rules! full_size_tests {
    ($($name:ident: $desc:expr, $distributions:expr;)*) => {$(
        #[test]
        #[ignore = "needs a GPU"]
        fn $name() {
            $distributions.into_iter().for_each(|distribution| prove_on($desc, distribution));
        }
    )*};
}

const MILLIONS: u32 = (1 << 23) + 12_345;
const LARGE: u32 = 1 << 27;

fn depths(capacity: u32) -> SortDesc {
    let desc = SortDesc::new(capacity, KeyType::F32).with_order(Order::Descending);
    desc.with_payload(Payload::Indices).with_count_source(CountSource::Gpu)
}

fn top(desc: SortDesc, k: u32) -> SortDesc {
    desc.with_payload(Payload::Indices).with_destination(Destination::Output).with_top_k(k)
}

fn segments(count: u32) -> Layout {
    Layout::Segments(Segments::offsets(count))
}

use Distribution::{And, Clusters, FewDistinct, LogUniform, NearZero, Reversed, Uniform};
full_size_tests! {
    millions_of_keys: keys(MILLIONS), Distribution::all();
    millions_of_depths: depths(MILLIONS), Distribution::all();
    millions_of_wide_pairs: wide_pairs(MILLIONS), Distribution::all();
    millions_by_16_bits: pairs(MILLIONS).with_bits(0..16), Distribution::BASIC;
    millions_in_long_rows: pairs(MILLIONS).with_layout(Layout::Chunks(150_000)), Distribution::BASIC;
    millions_in_segments: pairs(MILLIONS).with_layout(segments(700)), Distribution::BASIC;
    top_of_millions: top(depths(MILLIONS), 50_000), Distribution::BASIC;
    top_of_rows: top(depths(MILLIONS).with_layout(Layout::Chunks(128_256)), 50), Distribution::BASIC;
    large_keys: keys(LARGE), [Uniform, And(3), Clusters];
    large_pairs: pairs(LARGE - 1), [Uniform, LogUniform, Reversed];
    large_depths: depths(LARGE + 1), [NearZero, FewDistinct];
    large_wide_keys: SortDesc::new(LARGE, KeyType::I64), [Uniform, LogUniform];
    large_wide_pairs: wide_pairs(LARGE), [Clusters];
}

/// A missing barrier shows only now and then, so every size class sorts thousands of chunks.
#[test]
#[ignore = "needs a GPU"]
fn many_chunks_of_every_size() {
    boundaries(32..=16_384).into_par_iter().filter(|length| length % 2 == 0).for_each(|length| {
        for desc in [keys(1 << 22), pairs(1 << 22), wide_pairs(1 << 21)] {
            prove_on(desc.with_layout(Layout::Chunks(length)), Uniform);
        }
    });
}

#[test]
#[ignore = "needs a GPU"]
fn lengths_up_to_millions() {
    boundaries(16_383..=at_most(1 << 22) + 1).into_par_iter().for_each(|length| {
        check(&uniform(keys(length)));
        check(&basic_cases(pairs(length))[length as usize % 3]);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn random_sorts_up_to_millions() {
    (0..600).into_par_iter().for_each(|seed| {
        let case = random::case(seed, at_most(3 << 20));
        expect_right(context(), stage::check(context(), &case, placement(&case)));
    });
}

/// The lengths that one workgroup adds up are 0 in 32 bits.
#[test]
#[ignore = "needs a GPU"]
fn overlapping_lengths_that_wrap_within_a_workgroup() {
    check(&with_ranges(uniform(keys(1 << 24)), &[[0, 1 << 24]; 4096], 2));
}

/// Sorts as many keys as the device binds, where a byte offset only just fits 32 bits.
fn prove_at_the_limit(desc: SortDesc) {
    // SAFETY: the physical device is of this instance.
    let limits = unsafe { context().instance().get_physical_device_properties(context().physical_device()) }.limits;
    let bound_keys = limits.max_storage_buffer_range / (desc.key_type().bits() / 8);
    let desc = desc.with_capacity(at_most(bound_keys.min(MAX_CAPACITY)));
    let unused_bits = 64 - desc.key_type().bits();
    // Scratch regions are bound from rounded-down offsets, which may cost the last few keys.
    let mut candidates = (0..=256).map(|fewer| desc.with_capacity(desc.capacity() - fewer));
    let desc = candidates.find(|desc| context().sorter().scratch(desc).is_ok()).unwrap_or(desc);
    expect_right(context(), prove(desc, |position| mix(position as u64) >> unused_bits));
}

#[test]
#[ignore = "needs a GPU"]
fn binding_limit_of_whole_buffers() {
    prove_at_the_limit(keys(0).with_payload(Payload::Indices));
    prove_at_the_limit(SortDesc::new(0, KeyType::U64));
}

#[test]
#[ignore = "needs a GPU"]
fn binding_limit_of_chunks_and_segments() {
    prove_at_the_limit(keys(0).with_layout(Layout::Chunks(1000)).with_count_source(CountSource::Gpu));
    prove_at_the_limit(keys(0).with_layout(segments(3000)));
}

#[test]
#[ignore = "needs a GPU"]
fn binding_limit_of_radix_sort_and_select() {
    prove_at_the_limit(keys(0).with_bits(8..24));
    prove_at_the_limit(top(keys(0), 1000));
}
