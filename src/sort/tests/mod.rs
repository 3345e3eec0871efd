//! Plans for devices and policies that no software driver has. Nothing here runs a kernel.

mod families;
mod illegal_rows;
#[cfg(feature = "oracle")]
mod random_rows;
mod scratch;
#[cfg(feature = "oracle")]
mod shapes;

use crate::error::Result;
use crate::plan::{Grid, Plan, Profile, Resource};
use crate::policy::{Family, Policy};
use crate::shader::shared_memory::shared_bytes;
use crate::{Count, CountSource, Destination, KeyType, Layout, Payload, Segments, SortDesc, Tuning};

const H100: Profile = Profile {
    lanes: 32,
    native_subgroups: true,
    shuffles: true,
    max_invocations: 1024,
    invocation_limit: "maxComputeWorkGroupInvocations",
    shared_bytes: 48 << 10,
    max_groups: 65535,
    max_storage_buffers: 1 << 20,
    max_binding_bytes: u32::MAX as u64,
    has_loop_budget: false,
};

/// Every size of shared memory and of workgroup, with native and emulated subgroups of every width.
fn devices() -> Vec<Profile> {
    let mut devices = Vec::new();
    for shared_bytes in [16 << 10, 32 << 10, 48 << 10] {
        for max_invocations in [128, 256, 512, 1024] {
            for lanes in [4, 8, 16, 32, 64, 128] {
                for (native_subgroups, shuffles) in [(true, true), (false, true), (false, false)] {
                    devices.push(Profile { lanes, native_subgroups, shuffles, max_invocations, shared_bytes, ..H100 });
                }
            }
        }
    }
    devices
}

#[derive(Clone, Copy, Debug)]
struct Planner {
    device: Profile,
    policy: Policy,
}

impl Planner {
    fn of(family: Family, device: Profile) -> Self {
        let policy = Tuning::default().policy(family, &device);
        Self { device, policy: policy.unwrap_or_else(|error| panic!("{family:?} on {device:?}: {error}")) }
    }

    fn plan(&self, desc: &SortDesc) -> Result<Plan> {
        super::plan(desc, &self.device, &self.policy, &Tuning::default())
    }

    /// Every pipeline fits the device, and every binding lies in scratch.
    fn check_passes(&self, desc: &SortDesc, plan: &Plan) {
        for pass in &plan.passes {
            let constants = &pass.kernel.constants;
            let fits = shared_bytes(pass.kernel.module, self.device.native_subgroups, constants)
                <= self.device.shared_bytes
                && (self.device.lanes..=self.device.max_invocations).contains(&constants.group_size);
            let lies_in_scratch = |resource: &Resource| match resource {
                Resource::Scratch(region) => region.bytes > 0 && region.offset + region.bytes <= plan.scratch_bytes,
                _ => true,
            };
            assert!(fits && pass.bindings.iter().flatten().all(lies_in_scratch), "{pass:?} of {desc:?} for {self:?}");
        }
    }

    /// The dispatches keep what the plan promises: their number, and the usage of scratch.
    fn check_dispatches(&self, desc: &SortDesc, plan: &Plan, count: u32) {
        let mut dispatches = 0;
        plan.schedule.dispatches(Count::new(count), 0, &mut |dispatch| {
            dispatches += 1;
            let is_right = match dispatch.grid {
                Grid::Direct(sides) => sides.iter().all(|&side| side <= self.device.max_groups),
                Grid::Indirect(at) | Grid::Settled(at) => plan.uses_indirect && at + 12 <= plan.scratch_bytes,
            };
            assert!(is_right, "{dispatch:?} for {count} keys of {desc:?} for {self:?}");
        });
        assert!(dispatches <= plan.max_dispatches, "{dispatches} dispatches for {count} keys of {desc:?} for {self:?}");
    }
}

/// The narrowest and the widest elements, and the usual pair.
const ELEMENTS: [SortDesc; 3] = [
    SortDesc::new(0, KeyType::U32),
    SortDesc::new(0, KeyType::U32).with_payload(Payload::Values32),
    SortDesc::new(0, KeyType::U64).with_payload(Payload::Values64),
];

/// A sort for each algorithm beyond the chip.
fn long_sorts(desc: SortDesc) -> [SortDesc; 8] {
    let top = desc.with_destination(Destination::Output);
    [
        desc,
        desc.with_count_source(CountSource::Gpu),
        desc.with_bits(0..7).with_count_source(CountSource::Gpu),
        desc.with_layout(Layout::Chunks(9000)),
        desc.with_layout(Layout::CountedChunks(1 << 20)),
        desc.with_layout(Layout::Segments(Segments::offsets(5000))),
        top.with_top_k(desc.capacity().min(5)),
        top.with_top_k(desc.capacity().min(10_000)).with_layout(Layout::Chunks(100_000)),
    ]
}

/// Chunks that fill their slots, and three quarters of them.
fn chunk_lengths() -> impl Iterator<Item = u32> {
    (1..=13).flat_map(|exponent| [1 << exponent, 3 << exponent >> 2])
}

/// From `first` to below `end`, each larger than the last by a share of 1 / `step`.
fn growing(first: u32, end: u32, step: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(first), move |count| Some(count + count / step + 1))
        .take_while(move |&count| count < end)
}
