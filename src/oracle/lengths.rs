//! Distributions of segment lengths.

use super::draw::pick;
use fastrand::Rng;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lengths {
    Fixed(u32),
    /// Any length up to this one.
    Uniform(u32),
    /// Every magnitude up to this length equally often.
    LogUniform(u32),
    /// P(length >= x) = 1/x, up to this length: mostly tiny segments and a few huge ones, as in graphs.
    PowerLaw(u32),
    /// One segment of this length, and all others of one key.
    OneHuge {
        segment: u32,
        length: u32,
    },
}

impl Lengths {
    /// Any kind, to be stretched over this many segments.
    pub fn pick(segments: u32, rng: &mut Rng) -> Self {
        const LONGEST: u32 = 1 << 14;
        let one_huge = Self::OneHuge { segment: rng.u32(..segments.max(1)), length: segments.saturating_mul(8) };
        pick(
            &[Self::Fixed(1), Self::Uniform(LONGEST), Self::LogUniform(LONGEST), Self::PowerLaw(LONGEST), one_huge],
            rng,
        )
    }

    /// The offsets of as many segments as `keys` keys fill. The last is cut short.
    pub fn cut(self, keys: u32, rng: &mut Rng) -> Vec<u32> {
        let inner = self.offsets(rng).take_while(|&offset| offset < keys.into());
        inner.map(|offset| offset as u32).chain([keys]).collect()
    }

    /// The offsets of this many segments, with their lengths scaled so that they fill `keys`.
    pub fn stretch(self, segments: u32, keys: Range<u32>, rng: &mut Rng) -> Vec<u32> {
        let offsets: Vec<_> = self.offsets(rng).take(segments as usize + 1).collect();
        let total = u128::from(offsets[segments as usize].max(1));
        offsets.iter().map(|&offset| keys.start + (u128::from(offset) * keys.len() as u128 / total) as u32).collect()
    }

    /// Offsets from 0 on, without end.
    fn offsets(self, rng: &mut Rng) -> impl Iterator<Item = u64> {
        (0..).scan(0, move |end, segment| {
            let begin = *end;
            *end += u64::from(self.draw(segment, rng));
            Some(begin)
        })
    }

    fn draw(self, number: u32, rng: &mut Rng) -> u32 {
        match self {
            Self::Fixed(length) => length,
            Self::Uniform(longest) => rng.u32(..=longest),
            Self::LogUniform(longest) => f64::from(longest).powf(rng.f64()) as u32,
            Self::PowerLaw(longest) => (u32::MAX / rng.u32(1..)).min(longest),
            Self::OneHuge { segment, length } if segment == number => length,
            Self::OneHuge { .. } => 1,
        }
    }
}
