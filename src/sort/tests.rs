//! Plans for a large GPU, whose tiles no software driver can hold.

use super::plan;
use crate::plan::Profile;
use crate::{KeyType, Layout, Payload, Segments, SortDesc, Tuning};

const H100: Profile = Profile {
    lanes: 32,
    native_subgroups: true,
    max_invocations: 1024,
    shared_bytes: 48 << 10,
    max_groups: 65535,
    max_storage_buffers: 1 << 20,
    max_binding_bytes: u32::MAX as u64,
    is_cpu: false,
    has_idle_multipliers: true,
    has_spare_shared: true,
};

#[test]
fn scratch_grows_with_the_capacity_and_stays_within_its_bound() {
    for (payload, element_bytes) in [(Payload::None, 4), (Payload::Values32, 8)] {
        // Segments just too long for a tile need the most tables, and bring the least allowance.
        for segment_length in [None, Some(4096), Some(8193)] {
            let capacities = std::iter::successors(Some(1u32 << 14), |capacity| Some(capacity + capacity / 1000));
            let mut previous = 0;
            for capacity in capacities.take_while(|&capacity| capacity < 1 << 30) {
                let segments = segment_length.map(|length| capacity / length);
                let layout = segments.map_or(Layout::Whole, |count| Layout::Segments(Segments::offsets(count)));
                let desc = SortDesc::new(capacity, KeyType::U32).with_payload(payload).with_layout(layout);
                let bytes = plan(&desc, &H100, &Tuning::default()).unwrap().scratch_bytes;
                let data = u64::from(capacity) * element_bytes;
                let bound = data + data / 20 + (1 << 20) + 16 * u64::from(segments.unwrap_or(0));
                assert!((previous..=bound).contains(&bytes), "{bytes} bytes, not in {previous}..={bound}: {desc:?}");
                previous = bytes;
            }
        }
    }
}
