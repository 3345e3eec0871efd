//! Checks host slices against a description.
#![forbid(unsafe_code)]

use super::segments::{check_segments, given_segments};
use super::slices::{Bytes, Slice, Slices};
use crate::error::{Result, check_limit, invalid};
use crate::plan::Role;
use crate::plan::{Need, Needs};
use crate::{Count, Layout, Segments, SortDesc};

/// Returns the count that the slices imply.
pub(super) fn check_slices(desc: &SortDesc, slices: &Slices<'_>) -> Result<Count> {
    let keys = slices.get(Role::Keys).map_or(0, |keys| keys.as_bytes().len() as u64) / u64::from(desc.key_bytes());
    let sized = desc.with_capacity(keys.try_into().unwrap_or(u32::MAX));
    let (inputs, outputs) = (Needs::of_sort(&sized), Needs::of_sort(&with_given_segments(sized, slices)));
    for role in Role::ALL {
        let needs = if matches!(role, Role::KeysOut | Role::ValuesOut | Role::Indices) { outputs } else { inputs };
        match (needs.get(role), slices.get(role)) {
            (Some(need), Some(slice)) => check_slice(role, need, slice)?,
            (Some(need), None) if need.bytes > 0 => return invalid(format!("the {} slice is missing", role.name())),
            (None, Some(_)) => return invalid(format!("a {} slice was given, but this sort takes none", role.name())),
            _ => {}
        }
    }
    check_limit("keys", keys, "the sort's capacity", desc.capacity().into())?;
    let count = Count::new(keys as u32);
    let Layout::Segments(segments) = desc.layout() else { return Ok(count) };
    check_segments(segments, slices, count.keys())?;
    let given = given_segments(segments, slices);
    check_limit("segments", given as u64, "the sort's segment capacity", segments.capacity().into())?;
    Ok(count.with_segments(given as u32))
}

/// Top-k needs room only for the segments that the slices hold.
fn with_given_segments(desc: SortDesc, slices: &Slices<'_>) -> SortDesc {
    let Layout::Segments(segments) = desc.layout() else { return desc };
    let given = given_segments(segments, slices).min(segments.capacity() as usize);
    desc.with_layout(Layout::Segments(Segments::offsets(given as u32)))
}

fn check_slice(role: Role, need: Need, slice: &Slice<'_>) -> Result<()> {
    let (name, bytes, size) = (role.name(), slice.as_bytes().len() as u64, need.element_bytes);
    if ![1, size].contains(&(slice.element_bytes as u64)) {
        return invalid(format!(
            "the {name} slice has elements of {} bytes, but this sort takes {size}",
            slice.element_bytes
        ));
    }
    if bytes % size != 0 {
        return invalid(format!(
            "the {name} slice has {bytes} bytes, which is no whole number of {size}-byte elements"
        ));
    }
    if need.written && !matches!(slice.bytes, Bytes::Exclusive(_)) {
        return invalid(format!("this sort is in place, but the {name} slice was given as an input"));
    }
    let fits = match role {
        Role::Values => bytes == need.bytes,
        // These set the number of segments.
        Role::SegmentOffsets | Role::SegmentBegins | Role::SegmentEnds => true,
        _ => bytes >= need.bytes,
    };
    if !fits {
        return invalid(format!("the {name} slice has {} elements, but needs {}", bytes / size, need.bytes / size));
    }
    Ok(())
}
