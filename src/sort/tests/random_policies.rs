//! Any legal policy plans any sort, for any count.

use super::{ELEMENTS, Planner, chunk_lengths, devices, long_sorts};
use crate::limits::Limits;
use crate::oracle::draw::pick;
use crate::oracle::internals::redrawn;
use crate::policy::Family;
use crate::{Destination, Error, Layout, MAX_CAPACITY};
use fastrand::Rng;
use rayon::prelude::*;

const DEVICES: u64 = 200;
const POLICIES_FOR_EACH_DEVICE: u32 = 10;
/// Up to here, no sort reaches a limit of these devices.
const SAFE_CAPACITY: u32 = 1 << 20;

/// Every magnitude is as likely as any other.
fn up_to(most: u32, rng: &mut Rng) -> u32 {
    (rng.u32(..=most) >> rng.u32(..=most.ilog2() * 3 / 4)).max(1)
}

fn check(planner: &Planner, rng: &mut Rng) {
    let element = pick(&ELEMENTS, rng).with_capacity(up_to(MAX_CAPACITY, rng));
    let chunks = element.with_layout(Layout::Chunks(pick(&Vec::from_iter(chunk_lengths()), rng)));
    for desc in long_sorts(element).into_iter().chain([chunks]) {
        let plan = match planner.plan(&desc) {
            Ok(plan) => plan,
            Err(error @ Error::LimitExceeded { limit_name: "maxComputeSharedMemorySize", .. }) => {
                panic!("the check missed that {error}: {desc:?} for {planner:?}")
            }
            Err(Error::LimitExceeded { .. }) if desc.capacity() > SAFE_CAPACITY => continue,
            Err(error) => panic!("{error}: {desc:?} for {planner:?}"),
        };
        planner.check_passes(&desc, &plan);
        for count in (0..30).map(|_| up_to(desc.capacity(), rng)).chain([0, 1, desc.capacity()]) {
            planner.check_dispatches(&desc, &plan, count);
        }
    }
}

#[test]
fn no_legal_policy_breaks_a_plan() {
    let devices = devices();
    (0..DEVICES).into_par_iter().for_each(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let device = Limits { has_loop_budget: rng.u32(..4) == 0, ..pick(&devices, rng) };
        let mut planner = Planner::of(pick(&Family::ALL, rng), device);
        for _ in 0..POLICIES_FOR_EACH_DEVICE {
            planner.policy = redrawn(planner.policy, &device, u32::MAX, rng);
            check(&planner, rng);
        }
        if device.shared_bytes == 16 << 10 {
            let rows = pick(&ELEMENTS, rng).with_capacity(1 << 15).with_layout(Layout::Chunks(1 << 14));
            let desc = pick(&[rows, rows.with_destination(Destination::Output).with_top_k(4)], rng);
            let shapes = planner.plan_shapes(&desc);
            shapes.unwrap_or_else(|error| panic!("{error}: any shape of {desc:?} for {planner:?}"));
        }
    });
}
