//! The kernels and dispatches of the steps.
#![forbid(unsafe_code)]

use super::description::{Kind, StepDesc};
use crate::error::{Result, check_limit};
use crate::plan::{Bindings, Dispatch, Kernel, LOOP_LIMIT, Pass, Plan, Profile, Region, Resource, Schedule};
use crate::policy::{Policy, Tile};
use crate::shader::Module;
use crate::shader::abi::*;
use crate::shader::shared_memory::shared_bytes;
use crate::{Count, CountSource};
use std::ffi::CStr;

/// With this many invocations, every kernel fits 16 KiB of shared memory.
const LARGEST_GROUP: u32 = 256;
/// Loads of up to 16 bytes that each invocation has in flight.
const ITEMS: u32 = 4;
const FEWEST_GROUP_SEGMENTS: u32 = 32;
/// Few segments are spread over this many workgroups, so that the whole device reads their keys.
const OFFSET_GROUPS: u32 = 1024;
/// With a count on the GPU, workgroups take up to this many tiles in turn, so that a small count leaves few idle.
const MOST_TURNS: u32 = 32;

#[derive(Clone, Copy)]
struct Step {
    desc: StepDesc,
    profile: Profile,
    tile: Tile,
    /// Up to this many workgroups may be idle at little cost.
    cheap_groups: u32,
}

/// `desc` has been checked.
pub(super) fn plan(desc: &StepDesc, profile: &Profile, policy: &Policy) -> Result<Plan> {
    let group = LARGEST_GROUP.min(1 << profile.max_invocations.ilog2());
    let step = Step {
        desc: *desc,
        profile: *profile,
        tile: Tile { group, items: ITEMS },
        cheap_groups: policy.unsized_groups,
    };
    let (passes, scratch_bytes) = (step.passes(), step.scratch_bytes());
    for Pass { kernel, .. } in &passes {
        let shared = shared_bytes(kernel.module, profile.native_subgroups, &kernel.constants);
        check_limit(
            "bytes of shared memory",
            shared.into(),
            "maxComputeSharedMemorySize",
            profile.shared_bytes.into(),
        )?;
    }
    profile.check_groups(step.groups(desc.capacity()))?;
    if desc.kind == Kind::PrefixSum {
        let most_tiles = u64::from(profile.most_looped_scans(group)) * u64::from(step.most_strips());
        check_limit("elements", desc.capacity().into(), LOOP_LIMIT, most_tiles * u64::from(step.sum_tile_words()))?;
    }
    Ok(Plan {
        max_dispatches: passes.len() as u32,
        passes,
        scratch_bytes,
        uses_indirect: false,
        schedule: Box::new(step),
    })
}

impl Step {
    /// `sum_tiles.glsl` divides a prefix sum in the same way.
    fn sum_tile_words(&self) -> u32 {
        4 * self.tile.slots()
    }

    fn sum_tiles(&self, count: u32) -> u32 {
        count.div_ceil(self.sum_tile_words()).max(1)
    }

    fn most_strips(&self) -> u32 {
        self.tile.slots()
    }

    /// A prefix sum of one tile needs no reduction.
    fn reduces(&self, count: u32) -> bool {
        self.desc.kind == Kind::PrefixSum && self.sum_tiles(count) > 1
    }

    fn scratch_bytes(&self) -> u64 {
        let capacity = self.desc.capacity();
        if self.reduces(capacity) { 4 * u64::from(self.most_strips() + self.sum_tiles(capacity)) } else { 0 }
    }

    /// The kernel that writes the result, and then the reduction, if any count needs one.
    fn passes(&self) -> Vec<Pass> {
        let desc = &self.desc;
        // Every binding needs a buffer, so another stands in for one that is empty or that the kernel will not read.
        let (input, output) = match desc.kind {
            Kind::PrefixSum if desc.capacity() == 0 => (Resource::Total, Resource::Total),
            _ if desc.capacity() == 0 => (Resource::Output, Resource::Output),
            _ if desc.is_in_place() => (Resource::Input, Resource::Input),
            _ => (Resource::Input, Resource::Output),
        };
        let count = if desc.count_source == CountSource::Gpu { Resource::Count } else { input };
        let pass = |name, module, more: &[(u32, Resource)]| {
            self.pass(name, module, &[&[(BINDING_STEP_INPUT, input), (BINDING_COUNT_BUFFER, count)], more].concat())
        };
        let output = (BINDING_STEP_OUTPUT, output);
        match desc.kind {
            Kind::Offsets { .. } => vec![pass(c"offsets", Module::StepOffsets, &[output])],
            Kind::PrefixSum => {
                let reduces = self.reduces(desc.capacity());
                let work = Resource::Scratch(Region { offset: 0, bytes: self.scratch_bytes() });
                let settled = (BINDING_SETTLED, if reduces { work } else { input });
                let total = (BINDING_STEP_TOTAL, Resource::Total);
                let scan = pass(c"sum scan", Module::StepSumScan, &[output, total, settled]);
                let reduce =
                    reduces.then(|| pass(c"sum reduce", Module::StepSumReduce, &[(BINDING_WORK, work), total]));
                [scan].into_iter().chain(reduce).collect()
            }
            _ if desc.capacity() == 0 => Vec::new(),
            Kind::Gather { input_rows: 0, .. } => Vec::new(),
            Kind::Gather { row_bytes, .. } => {
                let module = if row_bytes % 4 == 0 { Module::StepGather } else { Module::StepGatherHalves };
                vec![pass(c"gather", module, &[output, (BINDING_STEP_INDICES, Resource::Indices)])]
            }
            Kind::InversePermutation => vec![pass(c"inverse permutation", Module::StepInvert, &[output])],
        }
    }

    fn pass(&self, name: &'static CStr, module: Module, resources: &[(u32, Resource)]) -> Pass {
        let Tile { group, items } = self.tile;
        let constants = Constants {
            local_size: group,
            group_size: group,
            lanes: self.profile.lanes,
            items,
            key_words: if let Kind::Offsets { key_bytes, .. } = self.desc.kind { key_bytes / 4 } else { 1 },
            ..Constants::default()
        };
        let mut bindings = Bindings::default();
        for &(number, resource) in resources {
            bindings[number as usize] = Some(resource);
        }
        Pass { name, kernel: Kernel { module, constants }, bindings }
    }

    fn group_segments(&self, segments: u32) -> u32 {
        (segments / OFFSET_GROUPS).next_power_of_two().clamp(FEWEST_GROUP_SEGMENTS, self.tile.slots())
    }

    /// Workgroups of the kernel that writes the result.
    fn groups(&self, count: u32) -> u32 {
        let tiles = match self.desc.kind {
            Kind::Offsets { segments, .. } => return segments / self.group_segments(segments) + 1,
            Kind::PrefixSum => self.sum_tiles(count),
            Kind::Gather { row_bytes, .. } => {
                // Ranges that are not aligned to such pieces take smaller ones, in more turns.
                let piece_bytes = 1 << row_bytes.trailing_zeros().clamp(2, 4);
                let pieces = (u64::from(count) * u64::from(row_bytes)).div_ceil(piece_bytes);
                pieces.div_ceil(self.tile.slots().into()).try_into().unwrap_or(u32::MAX)
            }
            Kind::InversePermutation => count.div_ceil(self.tile.slots()),
        };
        match self.desc.count_source {
            CountSource::Gpu => tiles.min(self.cheap_groups).max(tiles.div_ceil(MOST_TURNS)),
            CountSource::Host => tiles,
        }
    }
}

impl Schedule for Step {
    fn dispatches(&self, count: Count, _: u32, emit: &mut dyn FnMut(Dispatch)) {
        let count = count.keys();
        let flags = if self.desc.count_source == CountSource::Gpu { READS_COUNT } else { 0 };
        let range = RangeParams { count, flags, ..RangeParams::default() };
        let mut dispatch = |pass, groups, params: &[u32]| {
            if groups > 0 {
                emit(Dispatch::new(pass, self.profile.grid(groups), &KeyParams::default(), &range, &[params]));
            }
        };
        if self.reduces(count) {
            dispatch(1, self.sum_tiles(count).min(self.most_strips()), &[]);
        }
        let groups = self.groups(count);
        match self.desc.kind {
            Kind::Offsets { bits: (begin, end), segments, .. } => {
                // An empty bit range may begin past the key.
                let (shift, mask) = if begin < end { (begin, u32::MAX >> (32 - (end - begin))) } else { (0, 0) };
                let group_segments = self.group_segments(segments);
                dispatch(0, groups, &OffsetParams { segments, group_segments, shift, mask }.words());
            }
            Kind::Gather { input_rows, row_bytes } => {
                dispatch(0, groups, &GatherParams { input_rows, row_bytes }.words());
            }
            Kind::InversePermutation => dispatch(0, groups, &InverseParams { places: self.desc.capacity() }.words()),
            Kind::PrefixSum => dispatch(0, groups, &[]),
        }
    }
}
