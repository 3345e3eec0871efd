//! The size of scratch, against `docs/performance.md`.

use super::{ELEMENTS, H100, Planner, growing};
use crate::plan::Profile;
use crate::policy::Family;
use crate::sort::geometry::{Extent, Geometry};
use crate::sort::job::Job;
use crate::sort::levels::Levels;
use crate::{KeyType, Layout, Payload, Segments, SortDesc, Tuning};
use rayon::prelude::*;
use std::collections::BTreeSet;

const SOFTWARE: Profile = Profile { lanes: 8, shared_bytes: 32 << 10, has_loop_budget: true, ..H100 };
/// Vulkan's minimum limits.
const LEAST: Profile = Profile { max_invocations: 128, shared_bytes: 16 << 10, max_binding_bytes: 1 << 27, ..H100 };

pub fn check_work_range(planner: &Planner, desc: &SortDesc, extent: Extent, counts: impl Iterator<Item = u32>) {
    let Planner { device, policy } = planner;
    let job = Job::new(desc, device, &Tuning::default());
    let geometry = Geometry::new(policy, device, &job, extent.runs == 1, !extent.segmented);
    let most = Levels::most_words(&geometry, extent, 1);
    // A split compiles the kernels that the trees at the turning points need.
    let levels_of = |keys| Levels::new(&geometry, extent.cut_to(keys), 1);
    let has_lists = |levels: &Levels| levels.stages()[0].params.lists > 1;
    let turning: Vec<_> = geometry.turning_points(extent).map(levels_of).collect();
    for count in counts {
        let levels @ Levels { words, tree, .. } = levels_of(count);
        let has_kernels = turning.iter().any(|it| it.tree.levels >= tree.levels)
            && turning.iter().any(|it| it.tree.finishes_short >= tree.finishes_short)
            && turning.iter().any(|it| has_lists(it) >= has_lists(&levels))
            && (tree.wide.is_none() || turning.iter().any(|it| it.tree.wide == tree.wide));
        assert!(has_kernels, "{count} of {} keys need a kernel that no turning point does: {planner:?}", extent.keys);
        let Extent { keys, runs, .. } = extent;
        assert!(words <= most, "{count} of {keys} keys in {runs} runs need {words} words, not {most}: {planner:?}");
    }
}

#[test]
fn the_work_range_serves_every_count() {
    Family::ALL.into_par_iter().for_each(|family| {
        for (element, device) in
            ELEMENTS.into_iter().flat_map(|element| [H100, SOFTWARE, LEAST].map(|it| (element, it)))
        {
            let planner = Planner::of(family, device);
            for keys in growing(planner.policy.largest.slots() + 1, 1 << 30, 3) {
                for (longest, runs, segmented) in [(keys, 1, false), (keys, 5000, true), (keys.div_ceil(3), 3, false)] {
                    let (desc, extent) = (element.with_capacity(keys), Extent { keys, longest, runs, segmented });
                    check_work_range(&planner, &desc, extent, growing(keys / 4, keys, 50));
                }
            }
        }
    });
}

/// Segments just too long for a tile need the most tables, and bring the least allowance.
fn check_sizes(family: Family, device: Profile, table_percent: u64) {
    let planner = Planner::of(family, device);
    let tile = planner.policy.largest.slots();
    let narrow = [(Payload::None, 2), (Payload::Values32, 6)]
        .map(|(payload, bytes)| (SortDesc::new(0, KeyType::U16).with_payload(payload), bytes));
    for (element, element_bytes) in ELEMENTS.into_iter().zip([4, 8, 16]).chain(narrow) {
        for (segment_length, bits) in
            [(None, 32), (None, 12), (Some(tile / 2), 32), (Some(tile + 1), 32), (Some(1 << 30), 32)]
        {
            let mut previous = 0;
            let end = (device.max_binding_bytes as u32 / element_bytes).min(1 << 30);
            // Plans change their ways just past whole tiles.
            let edges = (0..8).flat_map(|doublings| [tile << doublings, (tile << doublings) + 1]);
            for capacity in BTreeSet::from_iter(growing(tile, end, 50).chain(edges)) {
                let segments = segment_length.map(|length| (capacity / length).max(1));
                let layout = segments.map_or(Layout::Whole, |count| Layout::Segments(Segments::offsets(count)));
                let desc = element.with_capacity(capacity).with_layout(layout);
                let desc = if bits < 32 { desc.with_bits(0..bits) } else { desc };
                let bytes = planner.plan(&desc).unwrap().scratch_bytes;
                let data = u64::from(capacity) * u64::from(element_bytes);
                let copies = if capacity <= 1 << 22 { 2 } else { 1 };
                let tables = u64::from(capacity) * u64::from(element_bytes.max(4)) * table_percent / 100;
                let bound = copies * data + tables + (1 << 20) + 16 * u64::from(segments.unwrap_or(0));
                let allowed = previous..=bound;
                assert!(
                    allowed.contains(&bytes),
                    "{bytes} bytes, not in {allowed:?}: {family:?}, {desc:?}, {device:?}"
                );
                previous = bytes;
            }
        }
    }
}

#[test]
fn scratch_grows_with_the_capacity_and_stays_within_its_bound() {
    let usual = Profile { shared_bytes: 32 << 10, ..H100 };
    Family::ALL.into_par_iter().filter(|&family| family != Family::Tiny).for_each(|family| {
        // Apple's GPUs have 32 KiB, and CPUs fewer than 32 lanes.
        let has_full_tiles = !matches!(family, Family::Apple | Family::Cpu);
        check_sizes(family, H100, if has_full_tiles { 5 } else { 25 });
        check_sizes(family, usual, 25);
        check_sizes(family, LEAST, 25);
    });
}
