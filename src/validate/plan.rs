//! The validator's kernels and dispatches.
#![forbid(unsafe_code)]

use super::sides::{Moment, Side, checks_selection, sides};
use crate::description::key::key_params;
use crate::description::{Count, CountSource, Layout, Payload, Segments, SortDesc};
use crate::error::Result;
use crate::limits::Limits;
use crate::plan::{Bindings, Builder, Dispatches, Needs, Part, PassId, Plan, Planner, Resource, Role};
use crate::policy::{Policy, Tile};
use crate::shader::Module;
use crate::shader::abi::*;

/// Every device allows workgroups of this size.
const GROUP_SIZE: u32 = 128;

#[derive(Clone, Copy)]
enum Phase {
    Setup,
    Sweep(Side),
    ShortSegments(Side),
    SegmentTiles(Side),
    Boundaries,
}

struct Check {
    desc: SortDesc,
    moment: Moment,
    phases: Vec<(Phase, PassId)>,
}

/// Both moments have the same passes and scratch.
pub(super) fn plan(
    desc: &SortDesc,
    limits: &Limits,
    policy: &Policy,
    float_atomics: bool,
    moment: Moment,
) -> Result<Plan> {
    desc.check()?;
    let needs = Needs::of_sort(desc);
    let mut builder = Builder::new(limits, policy, needs)?;
    let mut phases = vec![Phase::Setup];
    for side in sides(desc) {
        phases.push(Phase::Sweep(side));
        if segments(desc).is_some() {
            phases.extend([Phase::ShortSegments(side), Phase::SegmentTiles(side)]);
        }
    }
    if checks_selection(desc) && desc.payload() != Payload::Indices {
        phases.push(Phase::Boundaries);
    }
    let with_pass = |phase| Ok((phase, pass(&mut builder, desc, phase, float_atomics)?));
    let check = Check { desc: *desc, moment, phases: phases.into_iter().map(with_pass).collect::<Result<_>>()? };
    let dispatches = builder.measure(|list| check.list(desc.capacity().into(), &needs, list))?.as_slice().len();
    Ok(builder.finish("sort", dispatches, check))
}

fn segments(desc: &SortDesc) -> Option<Segments> {
    match desc.layout() {
        Layout::Segments(segments) if segments.capacity() > 0 => Some(segments),
        _ => None,
    }
}

fn has_gpu_segment_count(desc: &SortDesc) -> bool {
    segments(desc).is_some_and(|segments| segments.count_source() == CountSource::Gpu)
}

fn pass(builder: &mut Builder, desc: &SortDesc, phase: Phase, float_atomics: bool) -> Result<PassId> {
    let either = |with_floats, without| if float_atomics { with_floats } else { without };
    let (name, module) = match phase {
        Phase::Setup => (c"validate setup", Module::CheckSetup),
        Phase::Sweep(_) => (c"validate sweep", either(Module::CheckSweepFloat, Module::CheckSweep)),
        Phase::ShortSegments(_) => (c"validate segments", either(Module::CheckSegmentsFloat, Module::CheckSegments)),
        Phase::SegmentTiles(_) => (c"validate tiles", either(Module::CheckTilesFloat, Module::CheckTiles)),
        Phase::Boundaries => (c"validate top-k boundaries", Module::CheckBoundaries),
    };
    let mut constants = builder.plain_constants(Tile { group: GROUP_SIZE, items: 1 });
    let bind = Bindings::default().at(BINDING_WORK, Part::Work);
    // Every binding needs a buffer, so another stands in for one that the kernel will not read.
    let bind = match phase {
        Phase::Setup => {
            let or_work = |is_read, role: Role| if is_read { Resource::Range(role) } else { Part::Work.into() };
            bind.at(BINDING_COUNT_BUFFER, or_work(desc.count_source() == CountSource::Gpu, Role::Count))
                .at(BINDING_SEGMENT_COUNT, or_work(has_gpu_segment_count(desc), Role::SegmentCount))
        }
        Phase::Sweep(side) | Phase::ShortSegments(side) | Phase::SegmentTiles(side) => {
            (constants.key_words, constants.sort_words) = (desc.key_words(), desc.key_type().words());
            constants.half_keys = (desc.key_bytes() == 2).into();
            let bind = bind.at(BINDING_KEYS_IN, side.keys).at(BINDING_VALUES_IN, side.values);
            match (phase, desc.layout()) {
                (Phase::ShortSegments(_) | Phase::SegmentTiles(_), Layout::Segments(segments)) => {
                    let [begins, ends] = Role::of_bounds(segments);
                    bind.at(BINDING_BOUNDS, begins).at(BINDING_SEGMENT_ENDS, ends)
                }
                (_, Layout::CountedChunks(_)) => bind.at(BINDING_BOUNDS, Role::ChunkCounts),
                _ => bind.at(BINDING_BOUNDS, Role::Keys),
            }
        }
        Phase::Boundaries => bind,
    };
    builder.pass(name, module, constants, bind)
}

impl Check {
    fn segment_count(&self, count: Count) -> u32 {
        segments(&self.desc).map_or(0, |segments| count.segments().unwrap_or(segments.capacity()))
    }

    /// Each long segment has one tile that may not be full.
    fn max_tiles(&self, count: Count) -> u32 {
        match self.segment_count(count).min(count.keys() / CHECK_SHORT_ENTRIES) {
            0 => 0,
            long_segments => long_segments + count.keys() / CHECK_TILE_ENTRIES,
        }
    }

    fn runs(&self, count: Count) -> u32 {
        match self.desc.layout() {
            Layout::Segments(_) => self.segment_count(count),
            _ => self.desc.chunk_count(count.keys()),
        }
    }

    fn cells(&self, side: Side, count: Count) -> u32 {
        side.cells(&self.desc, count.keys(), self.runs(count))
    }

    fn boundaries(&self, count: Count) -> u32 {
        if checks_selection(&self.desc) { self.runs(count) } else { 0 }
    }

    fn cleared_words(&self, count: Count) -> u64 {
        u64::from(CHECK_TABLE) + u64::from(self.boundaries(count)) * u64::from(CHECK_BOUNDARY_WORDS)
    }

    fn groups(&self, phase: Phase, count: Count) -> u32 {
        match phase {
            Phase::Setup => self.cleared_words(count).div_ceil(GROUP_SIZE.into()) as u32,
            Phase::Sweep(side) => self.cells(side, count).div_ceil(CHECK_SWEEP_CELLS),
            Phase::ShortSegments(_) => self.segment_count(count).div_ceil(GROUP_SIZE),
            Phase::SegmentTiles(_) => self.max_tiles(count),
            Phase::Boundaries => self.boundaries(count).div_ceil(GROUP_SIZE),
        }
    }

    fn setup(&self, count: Count) -> CheckSetup {
        let (first_word, mark_word) = match self.moment {
            Moment::Before => (0, CHECK_MARK_BEFORE),
            // Top-k sums its inputs only once it knows the outputs.
            Moment::After if self.desc.top_k().is_some() => (CHECK_CONTENT_BEFORE, CHECK_MARK_AFTER),
            Moment::After => (CHECK_MARK_AFTER, CHECK_MARK_AFTER),
        };
        CheckSetup {
            first_word,
            end_word: self.cleared_words(count) as u32,
            mark_word,
            keys: count.keys(),
            keys_on_gpu: (self.desc.count_source() == CountSource::Gpu).into(),
            segments: self.segment_count(count),
            segments_on_gpu: has_gpu_segment_count(&self.desc).into(),
        }
    }

    fn side(&self, side: Side, count: Count) -> CheckSide {
        let stride = segments(&self.desc).and_then(|segments| segments.stride());
        CheckSide {
            cells: self.cells(side, count),
            bounds_stride: stride.unwrap_or(1),
            ends_shift: stride.is_none().into(),
            max_tiles: self.max_tiles(count),
            ..side.params(&self.desc, self.moment)
        }
    }
}

impl Planner for Check {
    fn needs(&self, count: Count) -> Result<Needs> {
        Ok(Needs::of_sort(&self.desc.of_count(count)?))
    }

    fn list(&self, count: Count, _: &Needs, list: &mut Dispatches) {
        let tile_words = u64::from(self.max_tiles(count)) * u64::from(CHECK_TILE_WORDS);
        list.scratch.reserve(Part::Work, self.cleared_words(count) + tile_words);
        list.key = key_params(&self.desc);
        let range = RangeParams { chunks: self.boundaries(count), ..RangeParams::default() };
        for &(phase, pass) in &self.phases {
            let groups = self.groups(phase, count);
            let params: &[u32] = match phase {
                _ if groups == 0 => continue,
                Phase::Setup => &self.setup(count).words(),
                Phase::Sweep(side) | Phase::ShortSegments(side) | Phase::SegmentTiles(side) => {
                    &self.side(side, count).words()
                }
                Phase::Boundaries if self.moment == Moment::After => &[],
                Phase::Boundaries => continue,
            };
            list.then(pass, groups, range, params);
        }
    }
}
