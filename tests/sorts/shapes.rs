//! Descriptions and cases that several areas start from.

use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::runs::pack_ranges;
use vksort::{KeyType, Layout, Payload, Segments, SortDesc};

/// Past what a software driver sorts on chip, and on the tiny tiles of `family=7`, several levels of splitting.
pub const LONG: u32 = 20_000;

pub fn keys(capacity: u32) -> SortDesc {
    SortDesc::new(capacity, KeyType::U32)
}

pub fn pairs(capacity: u32) -> SortDesc {
    keys(capacity).with_payload(Payload::Values32)
}

pub fn wide_pairs(capacity: u32) -> SortDesc {
    SortDesc::new(capacity, KeyType::U64).with_payload(Payload::Values64)
}

pub fn uniform(desc: SortDesc) -> Case {
    Case::new(desc, Distribution::Uniform, desc.capacity().into())
}

/// Keys without ties, keys with many, keys that tie with padding, and keys that nearly tie.
pub fn basic_cases(desc: SortDesc) -> [Case; 4] {
    let [even, few, extremes] =
        [(Distribution::Uniform, 0), (Distribution::FewDistinct, 1), (Distribution::Extremes, 2)]
            .map(|(distribution, number)| Case::new(desc, distribution, u64::from(desc.capacity()) * 3 + number));
    [even, few, extremes, near_ties(desc)]
}

/// Random keys, and here and there two or three in reverse order that differ only in bits the network never sees.
fn near_ties(desc: SortDesc) -> Case {
    let mut case = uniform(desc);
    let (mut keys, mut rng) = (case.keys(), fastrand::Rng::with_seed(case.seed));
    let mut at = 0;
    while at + 2 < keys.len() {
        let (prefix, chain) = (keys[at] & !3, if rng.u32(..4) == 0 { 3 } else { 2 });
        (0..chain).for_each(|link| keys[at + link] = prefix | (chain - 1 - link) as u64);
        // Some tiles get a single chain, and some get many.
        at += chain + (rng.usize(..4096) >> rng.u32(..8));
    }
    case.set_keys(&keys);
    case
}

pub fn every_distribution(desc: SortDesc) -> impl Iterator<Item = Case> {
    Distribution::BASIC.into_iter().zip(0..).map(move |(distribution, seed)| Case::new(desc, distribution, seed))
}

/// A case of exactly these keys.
pub fn with_keys(desc: SortDesc, keys: impl IntoIterator<Item = u64>) -> Case {
    let keys: Vec<_> = keys.into_iter().collect();
    let mut case = uniform(desc.with_capacity(keys.len() as u32));
    case.set_keys(&keys);
    case
}

/// Replaces counts or bounds.
pub fn with(mut case: Case, role: Role, words: &[u32]) -> Case {
    assert!(case.arrays.insert(role, words.to_vec()).is_some(), "the description has no {role:?}");
    case
}

pub fn with_offsets(case: Case, offsets: &[u32]) -> Case {
    with_segments(case, Segments::offsets(offsets.len() as u32 - 1), offsets.to_vec())
}

pub fn with_ranges(case: Case, ranges: &[[u32; 2]], stride: u32) -> Case {
    let segments = Segments::ranges(ranges.len() as u32, stride);
    with_segments(case, segments, pack_ranges(segments, ranges))
}

fn with_segments(mut case: Case, segments: Segments, bounds: Vec<u32>) -> Case {
    case.desc = case.desc.with_layout(Layout::Segments(segments));
    case.arrays.insert(Role::SegmentBounds, bounds);
    case.size_outputs();
    case
}

/// The offsets of adjacent segments.
pub fn offsets_of(lengths: impl IntoIterator<Item = u32>) -> Vec<u32> {
    lengths.into_iter().fold(vec![0], |mut offsets, length| {
        offsets.push(offsets[offsets.len() - 1] + length);
        offsets
    })
}

/// Makes tests named `keys_only`, `pairs` and `wide_pairs` that call a function with a description of that shape.
macro_rules! for_each_shape {
    ($($check:ident),*) => {$(
        mod $check {
            #[test]
            fn keys_only() {
                super::$check(crate::shapes::keys(0));
            }

            #[test]
            fn pairs() {
                super::$check(crate::shapes::pairs(0));
            }

            #[test]
            fn wide_pairs() {
                super::$check(crate::shapes::wide_pairs(0));
            }
        }
    )*};
}
pub(crate) use for_each_shape;
