//! Chunk counts and segment bounds.

use super::draw::pick;
use super::lengths::Lengths;
use crate::Segments;
use fastrand::Rng;

/// Counts that are empty, partial, full and too large.
pub fn chunk_counts(capacity: u32, length: u32, rng: &mut Rng) -> Vec<u32> {
    let count = |_| match rng.u32(..8) {
        0 => pick(&[0, 1, length + 1, u32::MAX], rng),
        1 => length,
        _ => rng.u32(..=length),
    };
    (0..capacity.div_ceil(length)).map(count).collect()
}

/// The word at which the ends start: after all begins with a stride of 1, and otherwise between them.
pub fn ends_start(segments: Segments) -> usize {
    if segments.stride() == Some(1) { segments.capacity() as usize } else { 1 }
}

/// Lays out `[begin, end]` pairs for `Segments::ranges`.
pub fn pack_ranges(segments: Segments, ranges: &[[u32; 2]]) -> Vec<u32> {
    let (stride, ends) = (segments.stride().unwrap_or(1) as usize, ends_start(segments));
    let mut words = vec![u32::MAX / 3; ranges.len().checked_sub(1).map_or(0, |last| ends + last * stride + 1)];
    for (segment, &[begin, end]) in ranges.iter().enumerate() {
        words[segment * stride] = begin;
        words[ends + segment * stride] = end;
    }
    words
}

/// Bounds of segments that do not overlap. Ranges also have gaps, and come in any order.
pub fn segment_bounds(segments: Segments, keys: u32, rng: &mut Rng) -> Vec<u32> {
    let first = if rng.u32(..4) == 0 { rng.u32(..=keys / 8) } else { 0 };
    let offsets = Lengths::pick(segments.capacity(), rng).stretch(segments.capacity(), first..keys, rng);
    if segments.stride().is_none() {
        return offsets;
    }
    let range = |pair: &[u32]| match rng.u32(..16) {
        0 => [pair[1], pair[0]],
        1..4 => [rng.u32(pair[0]..=pair[1]), pair[1]],
        _ => [pair[0], pair[1]],
    };
    let mut ranges: Vec<_> = offsets.windows(2).map(range).collect();
    rng.shuffle(&mut ranges);
    pack_ranges(segments, &ranges)
}
