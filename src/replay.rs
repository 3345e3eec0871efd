//! Plans for a recorder that is not Vulkan's, made from plain numbers. `vksort-wgpu` replays them.
//!
//! It is no part of the public API, so such a recorder depends on one exact version of this crate.
#![forbid(unsafe_code)]

use crate::capabilities::drivers::family_by_vendor;
use crate::capabilities::subgroups::{SubgroupPath, Widths};
use crate::description::{Count, SortDesc};
use crate::error::Result;
pub use crate::error::check_limit;
use crate::limits::Limits;
use crate::plan::{self, Dispatches, Needs, PLANNED_WORDS, Plan, Resource, Scratch, naming_what_fits};
pub use crate::plan::{Part, Role, first_word};
use crate::policy::Policy;
use crate::shader::Module;
use crate::shader::abi::BINDING_COUNT;
use crate::sort::{self, Scope, trial::tuned};
use crate::sorter::buffers::{BufferRange, Buffers};
use crate::sorter::ranges::{Ranges, list_within};
use crate::step::{self, StepDesc};
use crate::tuning::Tuning;
use ash::vk::{self, Handle};

pub const BINDINGS: usize = BINDING_COUNT as usize;
pub const PUSH_WORDS: usize = BINDINGS + PLANNED_WORDS;

/// What a recorder knows of its device, and of itself.
pub struct DeviceFacts {
    /// The PCI id of its maker, or 0.
    pub vendor_id: u32,
    pub is_software: bool,
    /// The width at which every kernel's subgroups will run, or why there is none.
    pub subgroup_width: Result<u32, String>,
    pub max_invocations: u32,
    pub shared_bytes: u32,
    pub max_groups: u32,
    pub max_binding_bytes: u64,
    /// How many times as much an indirect dispatch costs as in Vulkan.
    pub indirect_cost: u32,
}

pub struct Planner {
    pub path: SubgroupPath,
    limits: Limits,
    policy: Policy,
    tuning: Tuning,
}

impl Planner {
    pub fn new(device: DeviceFacts, tuning: &Tuning) -> Result<Self> {
        let mut policy = tuning.family().unwrap_or(family_by_vendor(device.vendor_id, device.is_software)).policy();
        policy.idle_groups *= device.indirect_cost;
        policy.unsized_groups *= device.indirect_cost;
        let Policy { lanes, fallback_lanes, .. } = tuning.applied_to(policy);
        let widths = Widths { preferred: lanes, fallback: fallback_lanes, forced: tuning.emulated_lanes };
        let path = SubgroupPath::unpinned(device.subgroup_width, device.is_software, widths);
        let limits = tuning.lowered(Limits {
            lanes: path.lanes(),
            native_subgroups: path.is_native(),
            shuffles: path.is_native() || widths.forced.is_some(),
            max_invocations: device.max_invocations,
            invocation_limit: "maxComputeWorkGroupInvocations",
            shared_bytes: device.shared_bytes,
            max_groups: device.max_groups,
            // The recorder merges bindings, so only it can count them.
            max_storage_buffers: u32::MAX,
            max_binding_bytes: device.max_binding_bytes,
            has_loop_budget: device.is_software,
        });
        // Only SPIR-V has the wide multiplication that `multiplies` takes.
        let policy = Policy { multiplies: 0, ..tuned(policy.fitted(&limits), tuning, &limits)? };
        Ok(Self { path, limits, policy, tuning: tuning.clone() })
    }

    pub fn sort(&self, desc: &SortDesc) -> Result<Work> {
        self.sort_of(desc, Scope::Exact)
    }

    pub fn shapes(&self, desc: &SortDesc) -> Result<Work> {
        self.sort_of(desc, Scope::AnyShape)
    }

    pub fn step(&self, desc: &StepDesc) -> Result<Work> {
        Ok(self.work(step::plan(desc, &self.limits, &self.policy)?, true))
    }

    fn sort_of(&self, desc: &SortDesc, scope: Scope) -> Result<Work> {
        let plan = |keys| sort::plan(&desc.with_capacity(keys), scope, &self.limits, &self.policy, &self.tuning);
        Ok(self.work(naming_what_fits(desc.capacity(), plan)?, false))
    }

    fn work(&self, plan: Plan, reaches_whole_ranges: bool) -> Work {
        Work { plan, limits: self.limits, fixed_seed: self.tuning.seed, reaches_whole_ranges }
    }
}

/// What a binding refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Range(Role),
    Scratch(Part),
}

/// A module with values for its specialization constants, in the order of their ids.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    module: Module,
    native_subgroups: bool,
    pub constants: Vec<u32>,
}

impl Kernel {
    pub fn name(&self) -> &'static str {
        self.module.name()
    }

    pub fn spirv(&self) -> &'static [u8] {
        self.module.spirv(self.native_subgroups)
    }
}

pub struct Pass {
    pub kernel: Kernel,
    pub sources: [Option<Source>; BINDINGS],
}

/// One of the caller's ranges.
pub struct Slice {
    pub role: Role,
    /// Any number that is the same for the slices of one buffer, and for no others.
    pub buffer: u32,
    pub offset: u64,
    pub size: u64,
    pub buffer_size: u64,
}

/// Slices that suit some work.
pub struct Checked(Ranges);

/// A planned sort or step.
pub struct Work {
    plan: Plan,
    limits: Limits,
    fixed_seed: Option<u32>,
    /// A step follows indices, which may point anywhere in a range, whatever the count.
    reaches_whole_ranges: bool,
}

impl Work {
    pub fn passes(&self) -> Vec<Pass> {
        let source = |resource| match resource {
            Resource::Range(role) => Source::Range(role),
            Resource::Scratch(part) | Resource::ScratchStart(part, _) => Source::Scratch(part),
        };
        let pass = |&plan::Pass { kernel: plan::Kernel { module, constants }, bindings, .. }| Pass {
            kernel: Kernel {
                module,
                native_subgroups: self.limits.native_subgroups,
                constants: constants.words().into(),
            },
            sources: bindings.0.map(|resource| resource.map(source)),
        };
        self.plan.passes.iter().map(pass).collect()
    }

    /// The most bytes that any count uses.
    pub fn most_bytes(&self, source: Source) -> u64 {
        bytes(&self.plan.needs, &self.plan.scratch, source)
    }

    pub fn writes(&self, role: Role) -> bool {
        self.plan.needs.get(role).is_some_and(|need| need.written)
    }

    /// Makes the checks of [`Prepared::bind`](crate::Prepared::bind). Scratch is the recorder's own affair.
    pub fn check(&self, slices: impl IntoIterator<Item = Slice>) -> Result<Checked> {
        let scratch = BufferRange::new(vk::Buffer::from_raw(u64::MAX), 0, self.plan.scratch.total());
        let buffers = slices.into_iter().fold(Buffers::NONE.with_scratch(scratch), |buffers, slice| {
            let range = BufferRange::new(vk::Buffer::from_raw(u64::from(slice.buffer) + 1), slice.offset, slice.size);
            let is_in_whole_words = (slice.offset + slice.size).next_multiple_of(4) <= slice.buffer_size;
            buffers.with(slice.role, BufferRange { is_in_whole_words, ..range })
        });
        Ranges::new(&self.plan, &self.limits, &buffers).map(Checked)
    }

    /// Makes the checks of [`Bound::record`](crate::Bound::record). `seed` should differ between recordings.
    pub fn list(&self, Checked(ranges): &Checked, count: Count, seed: u32) -> Result<Listing> {
        let mut list = Dispatches::new();
        list_within(&self.plan, &self.limits, Some(ranges), count, self.fixed_seed.unwrap_or(seed), &mut list)?;
        let dispatch = |planned: &plan::Dispatch| {
            let mut push = [0; PUSH_WORDS];
            push[..BINDINGS].copy_from_slice(&planned.skipped_words);
            push[BINDINGS..].copy_from_slice(&planned.params);
            let grid = match planned.grid {
                plan::Grid::Direct(groups) => Grid::Direct(self.limits.grid(groups)),
                plan::Grid::Indirect(part, word) | plan::Grid::Settled(part, word) => Grid::Indirect(part, word),
            };
            Dispatch { pass: planned.pass, grid, push }
        };
        let needs = if self.reaches_whole_ranges { ranges.held } else { self.plan.planner.needs(count)? };
        Ok(Listing { dispatches: list.as_slice().iter().map(dispatch).collect(), needs, scratch: list.scratch })
    }
}

/// The dispatches of one recording. Each may wait for all before it.
pub struct Listing {
    pub dispatches: Vec<Dispatch>,
    needs: Needs,
    scratch: Scratch,
}

impl Listing {
    /// How far the dispatches may reach into a source.
    pub fn bytes(&self, source: Source) -> u64 {
        bytes(&self.needs, &self.scratch, source)
    }
}

fn bytes(needs: &Needs, scratch: &Scratch, source: Source) -> u64 {
    match source {
        Source::Range(role) => needs.bytes(role),
        Source::Scratch(part) => scratch.bytes(part),
    }
}

pub struct Dispatch {
    /// A position in [`Work::passes`].
    pub pass: usize,
    pub grid: Grid,
    /// The push constants, if each source starts where its binding does. Otherwise, add [`first_word`] to the word
    /// with the binding's number.
    pub push: [u32; PUSH_WORDS],
}

#[derive(Clone, Copy)]
pub enum Grid {
    Direct([u32; 3]),
    /// The arguments are at this word of a part of scratch.
    Indirect(Part, u32),
}
