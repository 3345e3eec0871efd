//! What preparing for every shape promises: few pipelines, and among them all that any shape needs.

use super::{ELEMENTS, H100, Planner};
use crate::plan::{Grid, Plan, Profile, Schedule};
use crate::policy::Family;
use crate::sort::shapes::Shapes;
use crate::{Count, CountSource, Destination, KeyType, Layout, Payload, SortDesc, Tuning};
use rayon::prelude::*;
use std::collections::HashSet;

const LONGEST: u32 = 1 << 20;

fn survey(planner: &Planner, desc: &SortDesc) -> (Shapes, Plan) {
    Shapes::new(desc, &planner.device, &planner.policy, &Tuning::default()).unwrap_or_else(|error| panic!("{error}"))
}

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
                let passes = survey(&planner, &desc).1.passes;
                let pipelines: HashSet<_> =
                    passes.iter().map(|pass| (pass.kernel, pass.bindings.map(|it| it.is_some()))).collect();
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
    let (shapes, plan) = survey(planner, desc);
    planner.check_passes(desc, &plan);
    for _ in 0..500 {
        let length = any_up_to(desc.chunk_length().min(desc.capacity()), rng);
        let count = Count::rows(any_up_to(desc.capacity() / length, rng), length);
        let count = desc.top_k().map_or(count, |most| count.with_top_k(any_up_to(most.min(length), rng)));
        let about = || format!("{count:?} of {desc:?} for {planner:?}");
        let shape = shapes.plan(count, &plan.passes).unwrap_or_else(|error| panic!("{error}: {}", about()));
        assert!(shape.scratch_bytes <= plan.scratch_bytes, "{} bytes: {}", shape.scratch_bytes, about());
        let mut dispatches = 0;
        shape.dispatches(count, 0, &mut |dispatch| {
            dispatches += 1;
            let is_direct = matches!(dispatch.grid, Grid::Direct(_));
            assert!(is_direct || (shape.uses_indirect && plan.uses_indirect), "{}", about());
        });
        assert!(dispatches <= plan.max_dispatches, "{}", about());
    }
}

#[test]
fn every_shape_finds_its_passes_and_fits_the_scratch_for_all() {
    let software = Profile { lanes: 8, shared_bytes: 32 << 10, has_loop_budget: true, ..H100 };
    let least = Profile { max_invocations: 128, shared_bytes: 16 << 10, shuffles: false, ..H100 };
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
