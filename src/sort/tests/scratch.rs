//! The size of scratch, against `docs/performance.md`.

use super::{ELEMENTS, H100, Planner, growing};
use crate::limits::Limits;
use crate::plan::Part;
use crate::policy::Family;
use crate::{KeyType, Layout, Payload, Segments, SortDesc};
use rayon::prelude::*;
use std::collections::BTreeSet;

const SOFTWARE: Limits = Limits { lanes: 8, shared_bytes: 32 << 10, has_loop_budget: true, ..H100 };
/// Vulkan's minimum limits.
const LEAST: Limits = Limits { max_invocations: 128, shared_bytes: 16 << 10, max_binding_bytes: 1 << 27, ..H100 };

/// A class is measured at its largest count alone, which must be the one that needs the most.
#[test]
fn the_scratch_of_a_split_serves_every_count() {
    Family::ALL.into_par_iter().for_each(|family| {
        for (element, device) in
            ELEMENTS.into_iter().flat_map(|element| [H100, SOFTWARE, LEAST].map(|it| (element, it)))
        {
            let planner = Planner::of(family, device);
            for keys in growing(planner.policy.largest.slots() + 1, 1 << 30, 3) {
                let segments = Layout::Segments(Segments::offsets(5000));
                for layout in [Layout::Whole, segments, Layout::Chunks(keys.div_ceil(3))] {
                    let desc = element.with_capacity(keys).with_layout(layout);
                    let Ok(plan) = planner.plan(&desc).inspect_err(|error| assert!(keys > 1 << 20, "{error}")) else {
                        continue;
                    };
                    growing(keys / 4, keys, 50).for_each(|count| _ = planner.check_dispatches(&desc, &plan, count));
                }
            }
        }
    });
}

/// Segments just too long for a tile need the most tables, and bring the least allowance.
fn check_sizes(family: Family, device: Limits, table_percent: u64) {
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
                let bytes = planner.plan(&desc).unwrap().scratch.total();
                let data = u64::from(capacity) * u64::from(element_bytes);
                let merge_room = u64::from(capacity.min(1 << 21)) * u64::from(element_bytes);
                let tables = u64::from(capacity) * u64::from(element_bytes.max(4)) * table_percent / 100;
                let bound = data + merge_room + tables + (1 << 20) + 16 * u64::from(segments.unwrap_or(0));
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
    let usual = Limits { shared_bytes: 32 << 10, ..H100 };
    Family::ALL.into_par_iter().filter(|&family| family != Family::Tiny).for_each(|family| {
        check_sizes(family, H100, 25);
        check_sizes(family, usual, 25);
        // A software driver's tiles are small to begin with.
        check_sizes(family, LEAST, if family == Family::Cpu { 50 } else { 25 });
    });
}

#[test]
fn keys_lie_beside_their_values_while_one_binding_holds_both() {
    let (planner, most) = (Planner::of(Family::Nvidia, LEAST), LEAST.max_binding_bytes as u32 / 8);
    for (capacity, is_paired) in [(most, true), (most + 1, false)] {
        let plan = planner.plan(&ELEMENTS[1].with_capacity(capacity)).unwrap();
        assert_eq!(plan.passes.iter().any(|pass| pass.kernel.constants.paired_output == 1), is_paired);
        assert_eq!(plan.scratch.bytes(Part::SpareValues) == 0, is_paired);
    }
}
