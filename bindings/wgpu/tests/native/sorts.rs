//! The sorts' own cases, on the device's own tiles and on those of other families.

use super::{Gpu, PLAIN, Setup, block_on, check_all, expect_right, gpu};
use crate::cases::{check_shapes, check_steps, sorts};
use std::sync::LazyLock;
use vksort::oracle::case::Case;
use vksort::oracle::internals::{GENERIC, NVIDIA, TINY};
use vksort::oracle::keys::Distribution;
use vksort::oracle::random;
use vksort::{CountSource, KeyType, Payload, SortDesc};

/// With no idle workgroups allowed, every grid that the GPU can size is indirect.
const TINY_AND_INDIRECT: [(&str, u32); 3] = [("family", TINY), ("idle_groups", 0), ("unsized_groups", 0)];

static TINY_WITH_SUBGROUPS: LazyLock<Gpu> = LazyLock::new(|| gpu(Setup::Recommended, &TINY_AND_INDIRECT));

fn pairs(len: u32) -> SortDesc {
    SortDesc::new(len, KeyType::U32).with_payload(Payload::Values32)
}

#[test]
fn every_kind_of_sort_at_the_default_limits() {
    assert!(!PLAIN.sorter.subgroup_path().is_native());
    check_all(&PLAIN, sorts());
}

#[test]
fn every_kind_of_sort_with_subgroups_on_tiny_tiles() {
    let path = TINY_WITH_SUBGROUPS.sorter.subgroup_path();
    assert!(path.is_native(), "this test needs a device with one subgroup width, such as lavapipe: {}", path.reason());
    check_all(&TINY_WITH_SUBGROUPS, sorts());
}

#[test]
fn every_distribution_splits() {
    let distributions = Distribution::all().into_iter().zip(0..);
    check_all(&TINY_WITH_SUBGROUPS, distributions.map(|(keys, seed)| Case::new(pairs(20_000), keys, seed)));
}

#[test]
fn buckets_that_overflow_are_merged() {
    let gpu = gpu(Setup::Browser, &[&TINY_AND_INDIRECT[..], &[("sample_poorly", 1)]].concat());
    let cases = [1500, 5000, 20_000]
        .map(|count: u32| Case { count: count.into(), ..Case::new(pairs(20_000), Distribution::Reversed, 1) });
    check_all(&gpu, cases);
}

#[test]
fn random_sorts() {
    check_all(&TINY_WITH_SUBGROUPS, (0..12).map(|seed| random::case(seed, 6000)));
}

#[test]
fn the_tiles_of_gpus_sort_depths() {
    let desc = SortDesc::new(100_000, KeyType::F32).with_payload(Payload::Indices).with_count_source(CountSource::Gpu);
    for (setup, family) in [(Setup::Browser, GENERIC), (Setup::Recommended, NVIDIA)] {
        let cases = [Case::new(desc, Distribution::Normal, 1), random::case_of(desc, 2)];
        check_all(&gpu(setup, &[("family", family)]), cases);
    }
}

#[test]
fn one_prepare_serves_every_shape() {
    expect_right(check_shapes(&TINY_WITH_SUBGROUPS));
}

#[test]
fn every_step() {
    expect_right(check_steps(&PLAIN));
    expect_right(check_steps(&TINY_WITH_SUBGROUPS));
}

#[test]
fn the_self_test_passes() {
    block_on(PLAIN.sorter.self_test(&PLAIN.queue)).unwrap();
}
