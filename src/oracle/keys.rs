//! Distributions of keys. A key is its bits, in the low end of a `u64`.

use super::applications::Application;
use super::draw::{self, KeySource, exponential, normal, pick, zipf};
use super::patterns::Pattern;
use crate::KeyType;
use fastrand::Rng;
use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    Uniform,
    /// 2 to 16 values.
    FewDistinct,
    AllEqual,
    Sorted,
    Reversed,
    /// Each key is up to a thousandth of the array away from its place, or 8 places if that is more.
    NearlySorted,
    /// Two narrow clusters, and a few keys far from both.
    Clusters,
    /// Keys that differ only in their low bits.
    SharedPrefix,
    /// Keys that differ only in their high bits.
    SharedSuffix,
    /// The AND of this many random words.
    And(u32),
    /// Every magnitude equally often, so that small keys repeat.
    LogUniform,
    /// One value for half of the keys.
    HeavyValue,
    /// A short pattern repeated, which defeats sampling at a fixed step.
    Periodic,
    /// Numbers of both signs near 0.
    NearZero,
    /// NaNs of both signs, infinities, zeros and subnormals. As integers, the ends of the range.
    Specials,
    /// Keys that tie with padding: the first or last of the order, or all ones, among random keys.
    Extremes,
    /// Aimed at this library's buckets. The keys of each crowd together at every scale, so that bins by value
    /// overflow, and they vary in all their bits, so that no counting pass can be left out.
    CrowdedBuckets,
    /// Tight clusters with very uneven gaps, so that each cluster falls in one bin of its bucket.
    RaggedClusters,
    Normal,
    /// Normal numbers that were rounded to bfloat16, so that many tie.
    RoundedNormal,
    /// Negative infinity, but for normal numbers in one of this many places.
    Masked(u32),
    /// Rows of this length, each rising evenly from -4 to 4.
    RisingRows(u32),
    Exponential,
    /// Most between 1 and 8.
    LogNormal,
    Distinct16,
    Low20Bits,
    /// Key k has a probability near 1/k.
    Zipf,
    /// The low 20 bits, and one key at the top of the range.
    Outlier,
    /// 20 random bits at each end of the range.
    TwoClusters,
    /// With another key type than the application's, the same bits, or as many as fit.
    Application(Application),
    Pattern(Pattern),
}

const LOW_20_BITS: u64 = (1 << 20) - 1;

impl Distribution {
    /// The kinds that tests try on every shape of sort.
    pub const BASIC: [Self; 17] = [
        Self::Uniform,
        Self::FewDistinct,
        Self::AllEqual,
        Self::Sorted,
        Self::Reversed,
        Self::NearlySorted,
        Self::Clusters,
        Self::SharedPrefix,
        Self::SharedSuffix,
        Self::And(3),
        Self::LogUniform,
        Self::HeavyValue,
        Self::Periodic,
        Self::NearZero,
        Self::Specials,
        Self::Extremes,
        Self::CrowdedBuckets,
    ];

    pub fn all() -> Vec<Self> {
        use Distribution::*;
        let numbers = [Normal, RoundedNormal, Masked(2), Masked(100), RisingRows(1000), Exponential, LogNormal, Zipf];
        let patterns = [RaggedClusters, Distinct16, Low20Bits, Outlier, TwoClusters, And(2), And(5)];
        [&Self::BASIC[..], &numbers, &patterns, &super::applications::Application::ALL.map(Application)].concat()
    }

    pub fn keys(self, key_type: KeyType, len: usize, rng: &mut Rng) -> Vec<u64> {
        let mut keys = vec![0; len];
        self.fill(key_type, rng.u64(..), &mut keys, |_, key| key);
        keys
    }

    /// Draws one key for each slot, on all cores. `store` makes a slot's contents from its position and its key.
    pub fn fill<T: Send>(self, key_type: KeyType, seed: u64, slots: &mut [T], store: impl Fn(u64, u64) -> T + Sync) {
        let (source, ones) = (self.source(key_type, slots.len().max(1) as u64, seed), all_ones(key_type));
        draw::fill(slots, seed, |position, rng| store(position, source(position, rng) & ones));
    }

    fn source(self, key_type: KeyType, len: u64, seed: u64) -> KeySource {
        let rng = &mut Rng::with_seed(seed);
        let (width, ones) = (key_type.bits(), all_ones(key_type));
        let distinct = if self == Self::Distinct16 { 16 } else { rng.usize(2..=16) };
        let pool: Vec<_> = (0..distinct).map(|_| rng.u64(..)).collect();
        let base = pool[0];
        let low_bits = ones >> rng.u32(1..width);
        // Ordered keys each take one of `len` equal steps of the range, unless there are too few to go round.
        let step = ones / len;
        let ascending = move |position: u64, rng: &mut Rng| match step {
            0 => position * ones / len,
            _ => position * step + rng.u64(..step),
        };
        match self {
            Self::Uniform => Box::new(|_, rng| rng.u64(..)),
            Self::FewDistinct | Self::Distinct16 => Box::new(move |_, rng| pick(&pool, rng)),
            Self::AllEqual => Box::new(move |_, _| base),
            Self::Sorted => Box::new(move |at, rng| key_of_rank(key_type, ascending(at, rng))),
            Self::Reversed => Box::new(move |at, rng| key_of_rank(key_type, ones - ascending(at, rng))),
            Self::NearlySorted => {
                let drift = step.saturating_mul(8).clamp(ones / 1000, ones / 2);
                Box::new(move |at, rng| {
                    key_of_rank(key_type, ascending(at, rng).saturating_add(rng.u64(..drift)).min(ones))
                })
            }
            Self::Clusters => Box::new(move |_, rng| match rng.u32(..500) {
                0 => rng.u64(..),
                _ => pick(&pool[..2], rng).wrapping_add(rng.u64(..4000)),
            }),
            Self::SharedPrefix => Box::new(move |_, rng| base ^ (rng.u64(..) & low_bits)),
            Self::SharedSuffix => Box::new(move |_, rng| base ^ (rng.u64(..) & !low_bits)),
            Self::And(words) => Box::new(move |_, rng| (0..words).fold(ones, |key, _| key & rng.u64(..))),
            Self::LogUniform => Box::new(move |_, rng| rng.u64(..=ones) >> rng.u32(..width)),
            Self::HeavyValue => Box::new(move |_, rng| if rng.bool() { base } else { rng.u64(..) }),
            Self::Periodic => Box::new(move |at, rng| pool[at as usize % pool.len()] ^ rng.u64(..256)),
            Self::NearZero => Box::new(move |_, rng| number(key_type, (rng.f64() - rng.f64()) * 1000.0)),
            Self::Specials => {
                let specials = specials(key_type);
                Box::new(move |_, rng| pick(&specials, rng))
            }
            Self::Extremes => Box::new(move |_, rng| {
                let other = rng.u64(..);
                pick(&[0, ones, ones >> 1, !(ones >> 1), other], rng)
            }),
            Self::CrowdedBuckets => crowded_buckets(ones, len),
            Self::RaggedClusters => ragged_clusters(ones, len, rng),
            Self::Normal => Box::new(move |_, rng| number(key_type, normal(rng).into())),
            Self::RoundedNormal => Box::new(move |_, rng| number(key_type, bf16::from_f32(normal(rng)).into())),
            Self::Masked(places) => Box::new(move |_, rng| {
                number(key_type, if rng.u32(..places) == 0 { normal(rng).into() } else { f64::NEG_INFINITY })
            }),
            Self::RisingRows(length) => {
                Box::new(move |at, _| number(key_type, 8.0 * (at as f64 / f64::from(length)).fract() - 4.0))
            }
            Self::Exponential => Box::new(move |_, rng| number(key_type, exponential(rng))),
            Self::LogNormal => Box::new(move |_, rng| number(key_type, (1.0 + 0.35 * normal(rng)).exp().into())),
            Self::Low20Bits => Box::new(|_, rng| rng.u64(..=LOW_20_BITS)),
            Self::Zipf => Box::new(move |_, rng| 1 + zipf(len, rng)),
            Self::Outlier => Box::new(move |at, rng| if at == len / 3 { ones } else { rng.u64(..=LOW_20_BITS) }),
            Self::TwoClusters => Box::new(|_, rng| rng.u64(..=LOW_20_BITS) | pick(&[0, !LOW_20_BITS], rng)),
            Self::Application(application) => application.source(len, seed),
            Self::Pattern(pattern) => {
                let ranks = pattern.ranks(width, seed);
                Box::new(move |at, rng| key_of_rank(key_type, ranks(at, rng)))
            }
        }
    }
}

/// Divides the range into equal regions, in which every magnitude of distance from the start is equally likely.
fn crowded_buckets(ones: u64, len: u64) -> KeySource {
    // Half of a bucket, so that each holds the whole of a region wherever its splitters fall.
    const KEYS_PER_REGION: u64 = 1500;
    let regions = len.div_ceil(KEYS_PER_REGION).min(ones / 2);
    let width = ones / regions;
    Box::new(move |_, rng| rng.u64(..regions) * width + (rng.u64(..width) >> rng.u32(..width.ilog2())))
}

/// Spreads clusters over the range, with gaps that vary exponentially, by a factor of up to 4,096.
fn ragged_clusters(ones: u64, len: u64, rng: &mut Rng) -> KeySource {
    const KEYS_PER_CLUSTER: u64 = 256;
    const CLUSTER_WIDTH: u64 = 32;
    let gaps: Vec<_> = (0..len.div_ceil(KEYS_PER_CLUSTER)).map(|_| 4096f64.powf(rng.f64())).collect();
    let scale = ones as f64 / gaps.iter().sum::<f64>();
    let advance = |start: &mut f64, gap: &f64| {
        *start += gap * scale;
        Some((*start as u64).min(ones - CLUSTER_WIDTH))
    };
    let starts: Vec<_> = gaps.iter().scan(0.0, advance).collect();
    Box::new(move |_, rng| pick(&starts, rng) + rng.u64(..CLUSTER_WIDTH))
}

/// The key that has `rank` keys of its type before it.
fn key_of_rank(key_type: KeyType, rank: u64) -> u64 {
    let sign = 1 << (key_type.bits() - 1);
    match key_type {
        KeyType::U16 | KeyType::U32 | KeyType::U64 => rank,
        KeyType::F16 | KeyType::Bf16 | KeyType::F32 | KeyType::F64 if rank < sign => !rank,
        _ => rank ^ sign,
    }
}

fn all_ones(key_type: KeyType) -> u64 {
    u64::MAX >> (64 - key_type.bits())
}

fn number(key_type: KeyType, value: f64) -> u64 {
    match key_type {
        KeyType::F16 => f16::from_f64(value).to_bits().into(),
        KeyType::Bf16 => bf16::from_f64(value).to_bits().into(),
        KeyType::F32 => (value as f32).to_bits().into(),
        KeyType::F64 => value.to_bits(),
        _ => value as i64 as u64,
    }
}

fn specials(key_type: KeyType) -> Vec<u64> {
    let float = match key_type {
        KeyType::U16 | KeyType::I16 => KeyType::F16,
        KeyType::U32 | KeyType::I32 => KeyType::F32,
        KeyType::U64 | KeyType::I64 => KeyType::F64,
        _ => key_type,
    };
    let largest_nan = all_ones(key_type) >> 1;
    let (one, infinity) = (number(float, 1.0), number(float, f64::INFINITY));
    // The upper half of 64-bit keys differs from 0 or infinity in its lowest bit alone, where a carry matters.
    // The shorter mantissa of 16-bit floats has 7 bits.
    let half = 1 << if key_type.bits() == 16 { 6 } else { key_type.bits() / 2 };
    let magnitudes = [
        0,
        1,
        half - 1,
        half,
        one,
        infinity - 1,
        infinity,
        infinity + 1,
        infinity + half,
        largest_nan - 1,
        largest_nan,
    ];
    magnitudes.into_iter().flat_map(|magnitude| [magnitude, magnitude | !largest_nan]).collect()
}
