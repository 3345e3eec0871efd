//! The sweep of `--patterns`: every kind of sort on regular and hostile keys, each compared with random keys.

use super::case::{Case, Method};
use super::catalog::type_name;
use super::steps::cases::{GRID_CELLS, SCREEN_TILES, Step};
use clap::ValueEnum;
use regex_lite::Regex;
use std::collections::BTreeMap;
use vksort::KeyType::{Bf16, F32, U16, U32, U64};
use vksort::oracle::keys::Distribution;
use vksort::oracle::lengths::Lengths;
use vksort::oracle::patterns;
use vksort::{CountSource, Destination, Order, Payload};

/// No pattern may take longer than this many times the time of random keys.
const MOST_TIMES_RANDOM: f64 = 3.0;
/// The summary names no more of a kind's misses. The table has them all.
const MOST_NAMED: usize = 4;
/// A case's name is its kind of sort, this, and its pattern.
const SEPARATOR: char = ':';
const RANDOM: &str = "uniform";

/// Enough that the fixed cost of a dispatch hides no slow kernel. A top-k costs less a key, so it needs more.
const SORTED_KEYS: u32 = 1 << 22;
const SELECTED_KEYS: u32 = 1 << 24;
const STEP_KEYS: u32 = 1 << 21;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Breadth {
    /// Some patterns of each kind, and no sort of more than 2^22 keys but top-k
    Quick,
    /// Every pattern
    All,
}

/// Random keys come first. Neighbours share their input, so that it is made once.
pub fn cases(breadth: Breadth) -> Vec<Case> {
    let mut kinds = [runs(), whole_buffers(breadth), top_k(), validation(), steps()].concat();
    kinds.sort_by_key(|kind| (kind.keys, type_name(kind.desc.key_type())));
    let word_start = Regex::new(r"([a-z])\(?([A-Z0-9])").expect("a valid expression");
    let with_keys = |distribution| {
        let words = match distribution {
            Distribution::Pattern(pattern) => format!("{pattern:?}"),
            _ => format!("{distribution:?}"),
        };
        let pattern = word_start.replace_all(words.trim_end_matches(')'), "${1}_$2").to_lowercase();
        let named = move |kind: &Case| Case { name: format!("{}{SEPARATOR}{pattern}", kind.name), ..kind.clone() };
        kinds.iter().map(move |kind| named(kind).of(distribution))
    };
    distributions(breadth).into_iter().flat_map(with_keys).collect()
}

fn distributions(breadth: Breadth) -> Vec<Distribution> {
    use Distribution::*;
    let mut distributions = vec![Uniform, AllEqual, Sorted, Reversed, And(3), CrowdedBuckets, RaggedClusters];
    let mut patterns = patterns::Pattern::few();
    if breadth == Breadth::All {
        distributions.extend([NearlySorted, And(2), And(5), LogUniform, HeavyValue, Clusters, TwoClusters, Extremes]);
        patterns = patterns::Pattern::all();
    }
    distributions.into_iter().chain(patterns.into_iter().map(Pattern)).collect()
}

fn kind(name: &str, keys: u32, key_type: vksort::KeyType) -> Case {
    Case::new(format!("{name}_{}", type_name(key_type)), keys, key_type)
}

fn pairs(case: Case) -> Case {
    let [_, pairs] = case.and_with_values();
    pairs
}

fn runs() -> Vec<Case> {
    let chunks = |key_type, length| kind("chunks", SORTED_KEYS, key_type).in_chunks(length);
    let segments = |length, lengths| kind("segments", SORTED_KEYS, U32).in_segments(length, lengths);
    let mut kinds = Vec::from([256, 4096].map(|length| chunks(U32, length)));
    kinds.extend([32, 1024, 2048, 8192, 65_536].map(|length| pairs(chunks(U32, length))));
    kinds.extend([256, 4096].map(|length| pairs(chunks(U64, length))));
    kinds.extend([512, 8192].map(|longest| pairs(segments(longest, Lengths::Uniform(longest)))));
    kinds.push(pairs(segments(1 << 20, Lengths::PowerLaw(1 << 20))));
    kinds
}

fn whole_buffers(breadth: Breadth) -> Vec<Case> {
    let mut kinds = Vec::from([2000, 1 << 14, 1 << 20, SORTED_KEYS].map(|keys| pairs(kind("sort", keys, U32))));
    kinds.extend([U32, U16].map(|key_type| kind("sort", SORTED_KEYS, key_type)));
    kinds.extend(
        [(1 << 20, U64), (SORTED_KEYS, U64), (SORTED_KEYS, U16)]
            .map(|(keys, key_type)| pairs(kind("sort", keys, key_type))),
    );
    let culled = Case { parameter: SORTED_KEYS, ..pairs(kind("gpu_count", 1 << 20, U32)) };
    kinds.push(culled.with_desc(|desc| desc.with_capacity(SORTED_KEYS).with_count_source(CountSource::Gpu)));
    kinds.extend((breadth == Breadth::All).then(|| pairs(kind("sort", 1 << 24, U32))));
    kinds
}

fn top(k: u32, length: u32, keys: u32, key_type: vksort::KeyType) -> Case {
    kind(&format!("top_{k}"), keys, key_type)
        .in_chunks(length)
        .with_desc(|desc| desc.with_payload(Payload::Indices).with_destination(Destination::Output).with_top_k(k))
}

fn top_k() -> Vec<Case> {
    let short_rows = [(8, 256), (16, 512), (32, 1024), (64, 2048), (4, 2048)];
    let long_rows = [(50, 4096), (50, 131_072), (2051, 65_536), (1000, SELECTED_KEYS), (10_000, 1 << 20)];
    let mut kinds: Vec<_> =
        short_rows.into_iter().chain(long_rows).map(|(k, length)| top(k, length, SELECTED_KEYS, U32)).collect();
    kinds.extend([(8, 256, U64), (50, 8192, U64)].map(|(k, length, key_type)| top(k, length, SORTED_KEYS, key_type)));
    kinds.extend([(64, 2048, F32), (50, 131_072, Bf16)].map(|(k, length, key_type)| {
        top(k, length, SELECTED_KEYS, key_type).with_desc(|desc| desc.with_order(Order::Descending))
    }));
    kinds
}

/// Only a top-k without indices makes the validator count the keys that tie with the last one kept.
fn validation() -> Vec<Case> {
    let sort = kind("sort", SORTED_KEYS, U32).with_desc(|desc| desc.with_destination(Destination::Output));
    let keys_alone = |length| top(8, length, SORTED_KEYS, U32).with_desc(|desc| desc.with_payload(Payload::None));
    let validated = |case: Case| Case { name: format!("validate_{}", case.name), ..case }.by(Method::Validate);
    [sort, keys_alone(256), keys_alone(SORTED_KEYS)].map(validated).into()
}

fn steps() -> Vec<Case> {
    let offsets = Step::Offsets { spacing: 1 };
    let steps = [
        ("offsets", SCREEN_TILES, offsets),
        ("offsets", GRID_CELLS, offsets),
        ("sum", 0, Step::PrefixSum(Destination::Output)),
        ("gather", 4, Step::Gather),
        ("inverse", 0, Step::InversePermutation),
    ];
    let case = |(name, parameter, step)| {
        Case { parameter, ..kind(&format!("step_{name}"), STEP_KEYS, U32) }.by(Method::Step(step))
    };
    steps.map(case).into()
}

/// What a case shares with the other patterns of its kind of sort.
pub fn kind_of(case: &Case) -> String {
    format!("{}/{}/{}", case.name.split(SEPARATOR).next().unwrap_or_default(), case.keys, case.parameter)
}

fn pattern_of(case: &Case) -> &str {
    case.name.split_once(SEPARATOR).map_or("", |(_, pattern)| pattern)
}

pub fn is_random(case: &Case) -> bool {
    pattern_of(case) == RANDOM
}

/// The patterns of one kind of sort, as multiples of its time for random keys.
struct Kind {
    random_microseconds: f64,
    ratios: Vec<(f64, String)>,
}

/// By kind of sort and tuning.
#[derive(Default)]
pub struct Ratios(BTreeMap<String, Kind>);

impl Ratios {
    /// Returns the case's time as a multiple of the time for random keys, unless those failed.
    pub fn add(&mut self, case: &Case, tuning: &str, microseconds: f64) -> Option<f64> {
        let name = format!("{} {tuning}", kind_of(case)).trim_end().to_owned();
        if is_random(case) {
            // A coarse clock may show no time at all.
            self.0.insert(name.clone(), Kind { random_microseconds: microseconds.max(0.01), ratios: Vec::new() });
        }
        let kind = self.0.get_mut(&name)?;
        let ratio = microseconds / kind.random_microseconds;
        kind.ratios.push((ratio, pattern_of(case).to_owned()));
        Some(ratio)
    }

    /// A line for each kind of sort, with its number of misses and its slowest patterns.
    pub fn summary(self) -> Vec<String> {
        let line = |(name, Kind { random_microseconds, mut ratios }): (String, Kind)| {
            ratios.sort_by(|a, b| b.0.total_cmp(&a.0));
            let misses = ratios.iter().take_while(|(ratio, _)| *ratio > MOST_TIMES_RANDOM).count();
            let shown =
                ratios[..misses.clamp(1, MOST_NAMED)].iter().map(|(ratio, pattern)| format!("{pattern} {ratio:.2}"));
            let verdict = if misses > 0 { format!("MISS in {misses} of {}", ratios.len()) } else { "ok".into() };
            format!(
                "{name}: {verdict}, random {random_microseconds:.1} us, times that: {}",
                shown.collect::<Vec<_>>().join(", ")
            )
        };
        self.0.into_iter().map(line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_over_three_times_random_is_a_miss() {
        let mut ratios = Ratios::default();
        let mut add = |name, keys, time| ratios.add(&Case::new(name, keys, U32), "", time);
        assert_eq!(add("sort:period_2", 5, 1.0), None);
        for (name, keys, time) in [("sort:uniform", 8, 10.0), ("sort:uniform", 9, 20.0), ("sort:period_2", 8, 31.0)] {
            add(name, keys, time);
        }
        assert_eq!(add("sort:period_2", 9, 60.0), Some(3.0));
        assert_eq!(
            ratios.summary(),
            [
                "sort/8/0: MISS in 1 of 2, random 10.0 us, times that: period_2 3.10",
                "sort/9/0: ok, random 20.0 us, times that: period_2 3.00"
            ]
        );
    }

    #[test]
    fn each_kind_starts_with_random_keys_and_has_each_pattern_once() {
        let mut seen = BTreeMap::<_, Vec<_>>::new();
        for case in cases(Breadth::All) {
            let (patterns, pattern) = (seen.entry(kind_of(&case)).or_default(), pattern_of(&case).to_owned());
            assert!(patterns.is_empty() == is_random(&case) && !patterns.contains(&pattern), "{case}");
            patterns.push(pattern);
        }
        assert!(seen["top_64_f32/16777216/2048"].contains(&"channels_128".to_owned()));
    }
}
