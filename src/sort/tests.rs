//! Plans for a large GPU, whose tiles no software driver can hold.

use super::geometry::{Extent, Geometry};
use super::job::Job;
use super::levels::Levels;
use super::plan;
use super::shapes::Shapes;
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

fn capacities(step: u32) -> impl Iterator<Item = u32> {
    let capacities = std::iter::successors(Some(1u32 << 14), move |capacity| Some(capacity + capacity / step));
    capacities.take_while(|&capacity| capacity < 1 << 30)
}

#[test]
fn the_work_range_serves_every_count() {
    let tuning = Tuning::default();
    for (payload, runs) in
        [Payload::None, Payload::Values32].into_iter().flat_map(|payload| [(payload, 1), (payload, 5000)])
    {
        let extent = |keys| Extent { keys, longest: keys, runs, segmented: runs > 1 };
        for capacity in capacities(7) {
            let job = Job::new(&SortDesc::new(capacity, KeyType::U32).with_payload(payload), &H100, &tuning);
            let geometry = Geometry::new(&Shapes::new(&H100, &tuning), &job, runs == 1);
            let most = Levels::most_words(&geometry, extent(capacity), 1);
            for count in capacities(200).take_while(|&count| count < capacity) {
                let words = Levels::new(&geometry, extent(count), 1).words;
                assert!(words <= most, "{count} of {capacity} keys in {runs} runs need {words} words, not {most}");
            }
        }
    }
}

#[test]
fn scratch_grows_with_the_capacity_and_stays_within_its_bound() {
    let kinds = [(Payload::None, 4, false), (Payload::None, 4, true), (Payload::Values32, 8, true)];
    for (payload, element_bytes, has_spare_shared) in kinds {
        // Segments just too long for a tile need the most tables, and bring the least allowance.
        for segment_length in [None, Some(4096), Some(8193)] {
            let mut previous = 0;
            for capacity in capacities(1000) {
                let segments = segment_length.map(|length| capacity / length);
                let layout = segments.map_or(Layout::Whole, |count| Layout::Segments(Segments::offsets(count)));
                let desc = SortDesc::new(capacity, KeyType::U32).with_payload(payload).with_layout(layout);
                let bytes =
                    plan(&desc, &Profile { has_spare_shared, ..H100 }, &Tuning::default()).unwrap().scratch_bytes;
                let data = u64::from(capacity) * element_bytes;
                let copies = if capacity <= 1 << 22 { 2 } else { 1 };
                let bound = copies * data + data / 20 + (1 << 20) + 16 * u64::from(segments.unwrap_or(0));
                assert!((previous..=bound).contains(&bytes), "{bytes} bytes, not in {previous}..={bound}: {desc:?}");
                previous = bytes;
            }
        }
    }
}
