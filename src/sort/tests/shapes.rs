//! What preparing for every shape promises: few pipelines, and among them all that any shape needs.

use super::{ELEMENTS, H100, Planner};
use crate::limits::Limits;
use crate::policy::Family;
use crate::{Count, CountSource, Destination, KeyType, Layout, Payload, SortDesc};
use rayon::prelude::*;
use std::collections::HashSet;

const LONGEST: u32 = 1 << 20;

fn rows(element: SortDesc, capacity: u32, longest: u32) -> SortDesc {
    element.with_capacity(capacity).with_layout(Layout::Chunks(longest))
}

fn with_top_k(desc: SortDesc, k: u32) -> SortDesc {
    desc.with_destination(Destination::Output).with_top_k(k)
}

#[test]
fn sixteen_pipelines_serve_all_rows_up_to_a_million_keys() {
    let argsort = SortDesc::new(0, KeyType::F16).with_payload(Payload::Indices);
    Family::ALL.into_par_iter().for_each(|family| {
        let planner = Planner::of(family, H100);
        for element in ELEMENTS.into_iter().chain([argsort]) {
            let sort = rows(element, 1 << 24, LONGEST);
            for desc in [sort, with_top_k(sort, LONGEST)] {
                let passes = planner.plan_shapes(&desc).unwrap().passes;
                let pipelines: HashSet<_> = passes.iter().map(|pass| (pass.kernel, pass.bindings.used())).collect();
                let kernels: Vec<_> = pipelines.iter().map(|(it, _)| (it.module, it.constants.items)).collect();
                assert!(kernels.len() <= 16, "{family:?} has {} for {desc:?}: {kernels:?}", kernels.len());
            }
        }
    });
}

/// From 1 to `most`, each number of bits as likely as another, and often at either end.
fn any_up_to(most: u32, rng: &mut fastrand::Rng) -> u32 {
    let bits = rng.u32(..=most.ilog2() + 1);
    if rng.u32(..8) == 0 { most } else { rng.u32(1 << bits >> 1..=1 << bits).clamp(1, most) }
}

fn check_random_shapes(planner: &Planner, desc: &SortDesc, rng: &mut fastrand::Rng) {
    let plan = planner.plan_shapes(desc).unwrap_or_else(|error| panic!("{error}: {desc:?} for {planner:?}"));
    planner.check_passes(desc, &plan);
    for _ in 0..500 {
        let length = any_up_to(desc.chunk_length().min(desc.capacity()), rng);
        let count = Count::rows(any_up_to(desc.capacity() / length, rng), length);
        let count = desc.top_k().map_or(count, |most| count.with_top_k(any_up_to(most.min(length), rng)));
        planner.check_dispatches(desc, &plan, count);
    }
}

#[test]
fn every_shape_finds_its_passes_and_fits_the_scratch_for_all() {
    let software = Limits { lanes: 8, shared_bytes: 32 << 10, has_loop_budget: true, ..H100 };
    let least = Limits { max_invocations: 128, shared_bytes: 16 << 10, shuffles: false, ..H100 };
    Family::ALL.into_par_iter().for_each(|family| {
        let rng = &mut fastrand::Rng::with_seed(family as u64);
        for device in [H100, software, least] {
            let planner = Planner::of(family, device);
            for turn in 0..6 {
                let (capacity, longest) = (rng.u32(1..1 << 26) >> rng.u32(..10), rng.u32(2..1 << 21) >> rng.u32(..8));
                let desc = rows(ELEMENTS[rng.usize(..3)], capacity.max(1), longest.max(1));
                let desc = match turn {
                    0 => desc,
                    1 => desc.with_layout(Layout::CountedChunks(desc.chunk_length())),
                    2 => with_top_k(desc, desc.chunk_length()).with_count_source(CountSource::Gpu),
                    _ => with_top_k(desc, any_up_to(desc.chunk_length(), rng)),
                };
                check_random_shapes(&planner, &desc, rng);
            }
        }
    });
}

/// Its filter shortens a row least, so it has the most rounds. A class for each length of each would take minutes.
#[test]
fn the_longest_rows_plan_on_a_software_driver_without_subgroups() {
    let device = Limits { lanes: 8, native_subgroups: false, shuffles: false, has_loop_budget: true, ..H100 };
    let desc = with_top_k(rows(ELEMENTS[1], 1 << 28, 1 << 28), 768);
    check_random_shapes(&Planner::of(Family::Cpu, device), &desc, &mut fastrand::Rng::with_seed(1));
}
