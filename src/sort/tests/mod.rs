//! Plans for devices and policies that no software driver has. Nothing here runs a kernel.

mod families;
mod illegal_policies;
#[cfg(feature = "oracle")]
mod random_policies;
mod scratch;
#[cfg(feature = "oracle")]
mod shapes;

use super::{Scope, trial};
use crate::description::{Count, CountSource, Destination, KeyType, Layout, Payload, Segments, SortDesc};
use crate::error::Result;
use crate::limits::Limits;
use crate::plan::{Dispatches, Grid, Part, Plan, Resource};
use crate::policy::{Family, Policy};
use crate::shader::shared_memory::shared_bytes;
use crate::tuning::Tuning;

const H100: Limits = Limits {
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
fn devices() -> Vec<Limits> {
    let mut devices = Vec::new();
    for shared_bytes in [16 << 10, 32 << 10, 48 << 10] {
        for max_invocations in [128, 256, 512, 1024] {
            for lanes in [4, 8, 16, 32, 64, 128] {
                for (native_subgroups, shuffles) in [(true, true), (false, true), (false, false)] {
                    devices.push(Limits { lanes, native_subgroups, shuffles, max_invocations, shared_bytes, ..H100 });
                }
            }
        }
    }
    devices
}

fn tuned(tuning: &Tuning, family: Family, device: &Limits) -> Result<Policy> {
    trial::tuned(family.policy().fitted(device), tuning, device)
}

#[derive(Clone, Copy, Debug)]
struct Planner {
    device: Limits,
    policy: Policy,
}

impl Planner {
    fn of(family: Family, device: Limits) -> Self {
        let policy = tuned(&Tuning::default(), family, &device);
        Self { device, policy: policy.unwrap_or_else(|error| panic!("{family:?} on {device:?}: {error}")) }
    }

    fn plan(&self, desc: &SortDesc) -> Result<Plan> {
        super::plan(desc, Scope::Exact, &self.device, &self.policy, &Tuning::default())
    }

    #[cfg(feature = "oracle")]
    fn plan_shapes(&self, desc: &SortDesc) -> Result<Plan> {
        super::plan(desc, Scope::AnyShape, &self.device, &self.policy, &Tuning::default())
    }

    /// Every pipeline fits the device, and no binding passes the end of its part of scratch.
    fn check_passes(&self, desc: &SortDesc, plan: &Plan) {
        for pass in &plan.passes {
            let constants = &pass.kernel.constants;
            let fits = shared_bytes(pass.kernel.module, self.device.native_subgroups, constants)
                <= self.device.shared_bytes
                && (self.device.lanes..=self.device.max_invocations).contains(&constants.group_size);
            let lies_in_scratch = |resource: &Resource| match *resource {
                Resource::ScratchStart(part, words) => 4 * u64::from(words) <= plan.scratch.bytes(part),
                _ => true,
            };
            assert!(fits && pass.bindings.0.iter().flatten().all(lies_in_scratch), "{pass:?} of {desc:?} for {self:?}");
        }
    }

    /// The dispatches keep what the plan promises: their number, and the size and usage of scratch.
    /// Returns the bytes of scratch that they use.
    fn check_dispatches(&self, desc: &SortDesc, plan: &Plan, count: impl Into<Count>) -> u64 {
        let (count, mut list) = (count.into(), Dispatches::new());
        let about = || format!("{count:?} of {desc:?} for {self:?}");
        plan.planner.list(count, &plan.planner.needs(count).unwrap(), &mut list);
        for dispatch in list.as_slice() {
            let is_right = match dispatch.grid {
                Grid::Direct(groups) => self.device.grid(groups).iter().all(|&side| side <= self.device.max_groups),
                Grid::Indirect(part, word) | Grid::Settled(part, word) => {
                    plan.uses_indirect && 4 * u64::from(word + 3) <= list.scratch.bytes(part)
                }
            };
            let mut resources = plan.passes[dispatch.pass].bindings.0.into_iter().flatten();
            let is_reserved = resources.all(|it| !matches!(it, Resource::Scratch(it) if list.scratch.bytes(it) == 0));
            assert!(is_right && is_reserved, "{dispatch:?} for {}", about());
        }
        for part in Part::ALL {
            assert!(list.scratch.bytes(part) <= plan.scratch.bytes(part), "{part:?} is too small for {}", about());
        }
        assert!(list.as_slice().len() <= plan.most_dispatches as usize, "too many dispatches for {}", about());
        let is_counted_on_host =
            desc.count_source() == CountSource::Host && matches!(desc.layout(), Layout::Whole | Layout::Chunks(_));
        assert!(!(plan.uses_indirect && is_counted_on_host), "indirect usage for {}", about());
        list.scratch.total()
    }
}

/// The narrowest and the widest elements, and the usual pair.
const ELEMENTS: [SortDesc; 3] = [
    SortDesc::new(0, KeyType::U32),
    SortDesc::new(0, KeyType::U32).with_payload(Payload::Values32),
    SortDesc::new(0, KeyType::U64).with_payload(Payload::Values64),
];

/// A sort for each algorithm beyond the chip.
fn long_sorts(desc: SortDesc) -> [SortDesc; 9] {
    let top = desc.with_destination(Destination::Output);
    [
        desc,
        desc.with_count_source(CountSource::Gpu),
        desc.with_bits(0..7).with_count_source(CountSource::Gpu),
        desc.with_bits(0..16).with_payload(Payload::Indices).with_destination(Destination::PayloadOnly),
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
