//! Each family's policy, fitted to any device.

use super::{ELEMENTS, H100, Planner, chunk_lengths, devices, growing, long_sorts};
use crate::limits::Limits;
use crate::plan::Dispatches;
use crate::policy::Family;
use crate::{Layout, SortDesc};
use rayon::prelude::*;

#[test]
fn every_sort_fits_every_device() {
    devices().into_par_iter().enumerate().for_each(|(number, device)| {
        for (family, turn) in Family::ALL.into_iter().zip(number / 3..) {
            // The elements take turns, as they hardly change what a kernel needs of the device.
            let (planner, desc) = (Planner::of(family, device), ELEMENTS[turn % 3].with_capacity(3 << 20));
            let chunks = chunk_lengths().map(|length| desc.with_layout(Layout::Chunks(length)));
            for desc in chunks.chain(long_sorts(desc)).chain([desc.with_capacity(100)]) {
                let plan = planner.plan(&desc).unwrap_or_else(|error| panic!("{error}: {desc:?} for {planner:?}"));
                planner.check_passes(&desc, &plan);
            }
        }
    });
}

/// `Prepared::max_timestamps`, `scratch_for` and `ScratchRequirements::usage` rest on this.
#[test]
fn what_a_plan_promises_holds_for_every_count() {
    Family::ALL.into_par_iter().for_each(|family| {
        for (has_loop_budget, largest) in [(false, 1 << 27), (true, 1 << 22)] {
            let planner = Planner::of(family, Limits { has_loop_budget, ..H100 });
            let descs = growing(200, largest, 1).zip(ELEMENTS.iter().cycle());
            for desc in descs.flat_map(|(capacity, element)| long_sorts(SortDesc::with_capacity(*element, capacity))) {
                let plan = planner.plan(&desc).unwrap_or_else(|error| panic!("{error}: {desc:?} for {planner:?}"));
                let counts = growing(0, desc.capacity(), 8).chain([desc.capacity()]);
                let scratch: Vec<_> = counts.map(|count| planner.check_dispatches(&desc, &plan, count)).collect();
                assert!(scratch.is_sorted(), "a smaller count needs more scratch: {scratch:?}, {desc:?}, {family:?}");
            }
        }
    });
}

/// These are the counts of `docs/algorithm.md`, and the full-size test of one level relies on them.
#[test]
fn an_h100_splits_14_million_keys_once_and_pairs_twice_beyond() {
    let planner = Planner::of(Family::Nvidia, H100);
    let phases = |desc: SortDesc, count: u32| {
        let (plan, mut list) = (planner.plan(&desc.with_capacity(count)).unwrap(), Dispatches::new());
        plan.planner.list(count.into(), &plan.needs, &mut list);
        let named = |name| list.as_slice().iter().filter(|it| plan.passes[it.pass].name == name).count();
        [c"draw", c"choose", c"split"].map(named)
    };
    for element in ELEMENTS {
        assert_eq!([100_000, 14_000_000].map(|count| phases(element, count)), [[1, 0, 1], [1, 1, 1]], "{element:?}");
    }
    assert_eq!(ELEMENTS.map(|element| phases(element, 1 << 24)[2]), [1, 2, 2]);
}
