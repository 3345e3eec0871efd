//! The kernels and dispatches of the steps.
#![forbid(unsafe_code)]

use super::description::{Kind, StepDesc};
use crate::description::{Count, CountSource};
use crate::error::{Result, check_limit};
use crate::limits::Limits;
use crate::plan::{Bindings, Builder, Dispatches, Needs, Part, PassId, Plan, Planner, Role, naming_what_fits};
use crate::policy::{Policy, Tile};
use crate::shader::Module;
use crate::shader::abi::*;

/// With this many invocations, every kernel fits 16 KiB of shared memory.
const LARGEST_GROUP: u32 = 256;
/// Loads of up to 16 bytes that each invocation has in flight.
const ITEMS: u32 = 4;
const FEWEST_GROUP_SEGMENTS: u32 = 32;
/// Even a small number of segments is spread over this many workgroups, so that the whole device reads their keys.
const OFFSET_GROUPS: u32 = 1024;
/// With a count on the GPU, workgroups take up to this many tiles in turn, so that a small count leaves few idle.
const MOST_TURNS: u32 = 32;

struct Step {
    desc: StepDesc,
    tile: Tile,
    /// Up to this many workgroups may be idle at little cost.
    cheap_groups: u32,
    /// The pass that writes the result, and the one that a prefix sum of several tiles needs before it.
    pass: PassId,
    reduce: Option<PassId>,
}

pub(crate) fn plan(desc: &StepDesc, limits: &Limits, policy: &Policy) -> Result<Plan> {
    naming_what_fits(desc.capacity(), |capacity| plan_exactly(&desc.with_capacity(capacity), limits, policy))
}

fn plan_exactly(desc: &StepDesc, limits: &Limits, policy: &Policy) -> Result<Plan> {
    desc.check()?;
    let (capacity, needs) = (desc.capacity(), desc.needs());
    let mut builder = Builder::new(limits, policy, needs)?;
    let tile = Tile { group: LARGEST_GROUP.min(limits.max_invocations), items: ITEMS };
    let key_words = if let Kind::Offsets { key_bytes, .. } = desc.kind { key_bytes / 4 } else { 1 };
    let constants = Constants { key_words, ..builder.plain_constants(tile) };

    // Every binding needs a buffer, so the input stands in for a count that the step lacks.
    let count = if desc.count_source == CountSource::Gpu { Role::Count } else { Role::Input };
    let reading = Bindings::default().at(BINDING_STEP_INPUT, Role::Input).at(BINDING_COUNT_BUFFER, count);
    let bind = reading.at(BINDING_STEP_OUTPUT, if desc.is_in_place() { Role::Input } else { Role::Output });
    let (name, module, bind) = match desc.kind {
        Kind::Offsets { .. } => (c"offsets", Module::StepOffsets, bind),
        Kind::PrefixSum => {
            (c"sum scan", Module::StepSumScan, bind.at(BINDING_STEP_TOTAL, Role::Total).at(BINDING_SETTLED, Part::Work))
        }
        Kind::Gather { row_bytes, .. } => {
            let module = if row_bytes % 4 == 0 { Module::StepGather } else { Module::StepGatherHalves };
            (c"gather", module, bind.at(BINDING_STEP_INDICES, Role::Indices))
        }
        Kind::InversePermutation => (c"inverse permutation", Module::StepInvert, bind),
    };
    let pass = builder.pass(name, module, constants, bind)?;
    let mut step = Step { desc: *desc, tile, cheap_groups: policy.unsized_groups, pass, reduce: None };
    if desc.kind == Kind::PrefixSum && step.sum_tiles(capacity) > 1 {
        let most_tiles = u64::from(limits.most_looped_scans(tile.group)) * u64::from(step.most_strips());
        limits.check_loops("elements", capacity, most_tiles * u64::from(step.sum_tile_words()))?;
        let bind = reading.at(BINDING_STEP_TOTAL, Role::Total).at(BINDING_WORK, Part::Work);
        step.reduce = Some(builder.pass(c"sum reduce", Module::StepSumReduce, constants, bind)?);
    }
    let dispatches = builder.measure(|list| step.list(capacity.into(), &needs, list))?.as_slice().len();
    Ok(builder.finish("step", dispatches, step))
}

impl Step {
    /// `sum_tiles.glsl` divides a prefix sum in the same way.
    fn sum_tile_words(&self) -> u32 {
        4 * self.tile.slots()
    }

    fn sum_tiles(&self, count: u32) -> u32 {
        count.div_ceil(self.sum_tile_words()).max(1)
    }

    /// A strip is the consecutive tiles that one workgroup adds up. The scan reads all their sums as one tile.
    fn most_strips(&self) -> u32 {
        self.tile.slots()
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

impl Planner for Step {
    fn needs(&self, count: Count) -> Result<Needs> {
        check_limit("elements", count.keys().into(), "the step's capacity", self.desc.capacity().into())?;
        let needs = self.desc.with_capacity(count.keys()).needs();
        let Kind::Gather { row_bytes, .. } = self.desc.kind else { return Ok(needs) };
        // A gather reads from as many rows as its input holds. With none, it would succeed and write nothing.
        let least_input = if count.keys() > 0 { row_bytes.into() } else { 0 };
        Ok(needs.cut_to(|role| if role == Role::Input { least_input } else { u64::MAX }))
    }

    fn list(&self, count: Count, bound: &Needs, list: &mut Dispatches) {
        let (count, flags) = (count.keys(), flag(self.desc.count_source == CountSource::Gpu, READS_COUNT));
        let (range, groups) = (RangeParams { count, flags, ..RangeParams::default() }, self.groups(count));
        if let Some(reduce) = self.reduce.filter(|_| self.sum_tiles(count) > 1) {
            list.scratch.reserve(Part::Work, self.most_strips() + self.sum_tiles(count));
            list.then(reduce, self.sum_tiles(count).min(self.most_strips()), range, &[]);
        }
        // An index past the bound range is skipped, like one past the description's limit.
        let elements = |role, bytes: u32| (bound.bytes(role) / u64::from(bytes)) as u32;
        let params: &[u32] = match self.desc.kind {
            _ if groups == 0 => return,
            Kind::Offsets { bits: (begin, end), segments, .. } => {
                // An empty bit range may begin past the key.
                let (shift, mask) = if begin < end { (begin, u32::MAX >> (32 - (end - begin))) } else { (0, 0) };
                &OffsetParams { segments, group_segments: self.group_segments(segments), shift, mask }.words()
            }
            Kind::Gather { row_bytes, .. } => match elements(Role::Input, row_bytes) {
                0 => return,
                input_rows => &GatherParams { input_rows, row_bytes }.words(),
            },
            Kind::InversePermutation => &InverseParams { places: elements(Role::Output, 4) }.words(),
            Kind::PrefixSum => &[],
        };
        list.then(self.pass, groups, range, params);
    }
}
