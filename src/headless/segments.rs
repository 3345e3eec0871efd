//! Checks segment bounds that are on the host. The GPU would only clamp them.
#![forbid(unsafe_code)]

use super::slices::Slices;
use crate::Segments;
use crate::error::{Result, invalid};
use crate::plan::Role;

/// How many segments the slices hold.
pub(super) fn given_segments(segments: Segments, slices: &Slices<'_>) -> usize {
    let words = |role| slices.words(role).unwrap_or_default().len();
    match segments.stride() {
        Some(stride) => words(Role::SegmentBegins).div_ceil(stride as usize),
        None => words(Role::SegmentOffsets).saturating_sub(1),
    }
}

/// Checks the bounds that the sort will read.
pub(super) fn check_segments(segments: Segments, slices: &Slices<'_>, keys: u32) -> Result<()> {
    let words = |role| slices.words(role).unwrap_or_default();
    let Some(stride) = segments.stride() else {
        let offsets = words(Role::SegmentOffsets);
        return check_offsets(&offsets[..offsets.len().min(count_in_use(slices).saturating_add(1))], keys);
    };
    let [begins, ends] =
        [Role::SegmentBegins, Role::SegmentEnds].map(|role| words(role).len().div_ceil(stride as usize));
    if begins != ends {
        return invalid(format!("there are {begins} segment begins, but {ends} ends"));
    }
    check_ranges(bounds_in_use(segments, slices), keys)
}

/// The begin and end of each segment that the sort will read.
pub(super) fn bounds_in_use<'a>(segments: Segments, slices: &'a Slices<'_>) -> impl Iterator<Item = (u32, u32)> + 'a {
    let words = |role| slices.words(role).unwrap_or_default();
    let bounds = match segments.stride() {
        Some(_) => [words(Role::SegmentBegins), words(Role::SegmentEnds)],
        None => [0, 1].map(|first| words(Role::SegmentOffsets).get(first..).unwrap_or_default()),
    };
    let [begins, ends] = bounds.map(|words| words.iter().copied().step_by(segments.stride().unwrap_or(1) as usize));
    begins.zip(ends).take(count_in_use(slices))
}

fn count_in_use(slices: &Slices<'_>) -> usize {
    slices.words(Role::SegmentCount).map_or(usize::MAX, |count| count[0] as usize)
}

fn check_offsets(offsets: &[u32], keys: u32) -> Result<()> {
    let mut previous = 0;
    for (position, &offset) in offsets.iter().enumerate() {
        if offset < previous {
            return invalid(format!("segment offsets decrease at position {position}, from {previous} to {offset}"));
        }
        if offset > keys {
            return invalid(format!(
                "the segment offset at position {position} is {offset}, past the end of {keys} keys"
            ));
        }
        previous = offset;
    }
    Ok(())
}

fn check_ranges(ranges: impl Iterator<Item = (u32, u32)>, keys: u32) -> Result<()> {
    let mut filled = Vec::new();
    for (position, (begin, end)) in ranges.enumerate() {
        if begin > end {
            return invalid(format!("the segment at position {position} ends at {end}, before it begins at {begin}"));
        }
        if end > keys {
            return invalid(format!("the segment at position {position} ends at {end}, past the end of {keys} keys"));
        }
        if begin < end {
            filled.push((begin, end, position));
        }
    }
    filled.sort_unstable();
    match filled.windows(2).find(|pair| pair[0].1 > pair[1].0) {
        Some(pair) => invalid(format!("the segments at positions {} and {} overlap", pair[0].2, pair[1].2)),
        None => Ok(()),
    }
}
