//! The counts of a recording, and what a zero among them means.

use crate::result::invalid;
use vksort::{Count, CountSource, Layout, Result, SortDesc};

/// As a `segment_count`: the sort's `segment_capacity`. It suits a sort without segments too.
pub const VKSORT_ALL_SEGMENTS: u32 = u32::MAX;

/// A recorded count only bounds one on the GPU, so there 0 stands for no bound but the capacity.
pub fn or_capacity(count: u32, source: CountSource, capacity: u32) -> u32 {
    if count == 0 && source == CountSource::Gpu { capacity } else { count }
}

pub fn count_of(desc: &SortDesc, keys: u32, segments: u32) -> Result<Count> {
    let keys = or_capacity(keys, desc.count_source(), desc.capacity());
    match (desc.layout(), segments) {
        (_, VKSORT_ALL_SEGMENTS) => Ok(Count::new(keys)),
        // Taking all segments instead would sort by stale offsets if the caller does have none.
        (Layout::Segments(layout), 0) if layout.count_source() == CountSource::Host && keys > 0 => Err(invalid(
            "segment_count is 0, so no key would be sorted: give their number or VKSORT_ALL_SEGMENTS, \
             and leave out a sort that has none",
        )),
        (Layout::Segments(layout), _) => {
            Ok(Count::new(keys).with_segments(or_capacity(segments, layout.count_source(), layout.capacity())))
        }
        (_, 0) => Ok(Count::new(keys)),
        _ => Ok(Count::new(keys).with_segments(segments)),
    }
}
