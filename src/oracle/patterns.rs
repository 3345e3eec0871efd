//! Keys that follow their position in a regular way, which is what finds the slow paths of a kernel.

use super::draw::{KeySource, mix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// This many random keys, repeated exactly.
    Period(u32),
    /// This many interleaved channels, each with its own offset and a little noise.
    Channels(u32),
    /// Noisy ramps of this length.
    RisingTeeth(u32),
    FallingTeeth(u32),
    /// This many equal keys in a row.
    EqualBlocks(u32),
    /// This many values, in random order.
    Values(u32),
    /// The position with its bits reversed, so that the least keys lie at a stride of every power of two.
    /// It is built against kernels that stripe a row over invocations.
    BitReversed,
    /// This many keys in a row, at most 256, that differ only in their lowest bits and fall.
    /// They share a bin, and tie on the leading bits in the order that takes most swaps to repair.
    Clumps(u32),
    /// Keys of half the width, and the greatest key once in this many. All the others then share one bin.
    Outliers(u32),
    /// Keys of four bits, and once in this many a key of each greater number of bytes.
    /// Each round of a selection by bins can then rule out only one size.
    Ladders(u32),
    /// Every digit of this many bits is a multiple of 32, so that its counters share a bank of shared memory.
    OneBank(u32),
}

impl Pattern {
    pub fn all() -> Vec<Self> {
        use Pattern::*;
        let powers = || (1..=13).map(|log| 1 << log);
        let periods = || powers().chain([3, 17, 31, 33, 100, 127, 129, 1000]);
        let mut patterns = vec![BitReversed];
        patterns.extend(periods().flat_map(|period| [Period(period), Channels(period)]));
        patterns.extend(powers().flat_map(|length| [RisingTeeth(length), FallingTeeth(length), EqualBlocks(length)]));
        patterns.extend([2, 3, 16, 256, 4096].map(Values));
        patterns.extend([2, 4, 8, 16, 64, 256].map(Clumps));
        patterns.extend([32, 256, 2048].into_iter().flat_map(|period| [Outliers(period), Ladders(period)]));
        patterns.extend([8, 9, 11].map(OneBank));
        patterns
    }

    /// Some of each kind.
    pub fn few() -> Vec<Self> {
        use Pattern::*;
        [
            &[2, 32, 512, 8192].map(Period)[..],
            &[2, 16, 33, 128, 4096].map(Channels),
            &[RisingTeeth(16), RisingTeeth(1024), FallingTeeth(128), FallingTeeth(8192)],
            &[8, 128, 2048].map(EqualBlocks),
            &[2, 16, 256].map(Values),
            &[4, 16, 64].map(Clumps),
            &[BitReversed, Outliers(256), Ladders(256), OneBank(8), OneBank(9)],
        ]
        .concat()
    }

    /// Gives each key as its rank among all keys of `width` bits.
    pub(super) fn ranks(self, width: u32, seed: u64) -> KeySource {
        let ones = u64::MAX >> (64 - width);
        let random = move |number: u64| mix(mix(seed).wrapping_add(number)) & ones;
        let within = |at: u64, period: u32| at % u64::from(period);
        let rising = move |at: u64, length: u32, noise: u64| {
            let step = (ones / u64::from(length)).max(1);
            (within(at, length) * step + noise % step).min(ones)
        };
        match self {
            Self::Period(period) => Box::new(move |at, _| random(within(at, period))),
            Self::Channels(channels) => {
                let noise = ones >> 3 >> channels.ilog2();
                Box::new(move |at, rng| random(within(at, channels)) ^ rng.u64(..=noise))
            }
            Self::RisingTeeth(length) => Box::new(move |at, rng| rising(at, length, rng.u64(..))),
            Self::FallingTeeth(length) => Box::new(move |at, rng| ones - rising(at, length, rng.u64(..))),
            Self::EqualBlocks(length) => Box::new(move |at, _| random(at / u64::from(length))),
            Self::Values(values) => Box::new(move |_, rng| random(rng.u32(..values).into())),
            Self::BitReversed => Box::new(move |at, _| at.reverse_bits() >> (64 - width)),
            Self::Clumps(length) => {
                Box::new(move |at, _| (random(at / u64::from(length)) | 0xFF) - within(at, length) % 256)
            }
            Self::Outliers(period) => {
                Box::new(move |at, rng| if within(at, period) == 0 { ones } else { rng.u64(..=ones >> (width / 2)) })
            }
            Self::Ladders(period) => Box::new(move |at, rng| match 8 * within(at, period) {
                shift if shift < width.into() => ones >> shift,
                _ => rng.u64(..16),
            }),
            Self::OneBank(digit_bits) => {
                let mask: u64 = (0..width).filter(|bit| bit % digit_bits >= 5).map(|bit| 1 << bit).sum();
                // A key with its lowest bit set keeps a tile from skipping the low bits of the first digit.
                Box::new(move |at, rng| rng.u64(..) & mask | u64::from(at % 256 == 0))
            }
        }
    }
}
