//! The validator's kernels and dispatches.
#![forbid(unsafe_code)]

use super::sides::{Side, checks_selection, sides};
use crate::error::{Result, check_limit};
use crate::plan::{Bindings, Dispatch, Kernel, Pass, Plan, Profile, Region, Resource, Schedule};
use crate::shader::Module;
use crate::shader::abi::*;
use crate::sort::key::key_params;
use crate::sorter::needs::BINDING_LIMIT;
use crate::{Count, CountSource, Layout, Payload, Segments, SortDesc};
use std::ffi::CStr;

/// Every device runs this many.
const GROUP_SIZE: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    Before,
    After,
}

/// What the pass at the same position does.
#[derive(Clone, Copy)]
enum Step {
    Setup,
    Sweep(Side),
    ShortSegments(Side),
    SegmentTiles(Side),
    Boundaries,
}

struct Check {
    desc: SortDesc,
    profile: Profile,
    moment: Moment,
    steps: Vec<Step>,
}

/// Both moments have the same passes and scratch.
pub(super) fn plan(desc: &SortDesc, profile: &Profile, float_atomics: bool, moment: Moment) -> Result<Plan> {
    let mut steps = vec![Step::Setup];
    for side in sides(desc) {
        steps.push(Step::Sweep(side));
        if segments(desc).is_some() {
            steps.extend([Step::ShortSegments(side), Step::SegmentTiles(side)]);
        }
    }
    if checks_selection(desc) && desc.payload() != Payload::Indices {
        steps.push(Step::Boundaries);
    }
    let check = Check { desc: *desc, profile: *profile, moment, steps };
    let most = Count::new(desc.capacity());
    let tile_words = u64::from(check.max_tiles(most)) * u64::from(CHECK_TILE_WORDS);
    let scratch_bytes = (check.cleared_words(most) + tile_words) * 4;
    check_limit("the validator's scratch", scratch_bytes, BINDING_LIMIT, profile.max_binding_bytes)?;
    check.steps.iter().try_for_each(|&step| profile.check_groups(check.groups(step, most)))?;
    let work = Resource::Scratch(Region { offset: 0, bytes: scratch_bytes });
    let passes: Vec<_> = check.steps.iter().map(|&step| pass(desc, step, work, profile.lanes, float_atomics)).collect();
    Ok(Plan {
        max_dispatches: passes.len() as u32,
        passes,
        scratch_bytes,
        uses_indirect: false,
        schedule: Box::new(check),
    })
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

fn pass(desc: &SortDesc, step: Step, work: Resource, lanes: u32, float_atomics: bool) -> Pass {
    let either = |with_floats, without| if float_atomics { with_floats } else { without };
    let (name, module): (&CStr, _) = match step {
        Step::Setup => (c"validate setup", Module::CheckSetup),
        Step::Sweep(_) => (c"validate sweep", either(Module::CheckSweepFloat, Module::CheckSweep)),
        Step::ShortSegments(_) => (c"validate segments", either(Module::CheckSegmentsFloat, Module::CheckSegments)),
        Step::SegmentTiles(_) => (c"validate tiles", either(Module::CheckTilesFloat, Module::CheckTiles)),
        Step::Boundaries => (c"validate top-k boundaries", Module::CheckBoundaries),
    };
    let mut constants = Constants { local_size: GROUP_SIZE, group_size: GROUP_SIZE, lanes, ..Constants::default() };
    let mut bindings = Bindings::default();
    let mut bind = |number: u32, resource| bindings[number as usize] = Some(resource);
    bind(BINDING_WORK, work);
    // Every binding needs a buffer, so another stands in for one that the kernel will not read.
    match step {
        Step::Setup => {
            bind(BINDING_COUNT_BUFFER, if desc.count_source() == CountSource::Gpu { Resource::Count } else { work });
            bind(BINDING_SEGMENT_COUNT, if has_gpu_segment_count(desc) { Resource::SegmentCount } else { work });
        }
        Step::Sweep(side) | Step::ShortSegments(side) | Step::SegmentTiles(side) => {
            (constants.key_words, constants.sort_words) = (desc.key_words(), desc.key_type().words());
            constants.half_keys = (desc.key_bytes() == 2).into();
            bind(BINDING_KEYS_IN, side.keys);
            bind(BINDING_VALUES_IN, side.values);
            if let Step::Sweep(_) = step {
                let is_counted = matches!(desc.layout(), Layout::CountedChunks(_));
                bind(BINDING_BOUNDS, if is_counted { Resource::ChunkCounts } else { Resource::Keys });
            } else {
                let has_ends = segments(desc).is_some_and(|segments| segments.stride().is_some());
                bind(BINDING_BOUNDS, Resource::SegmentBegins);
                bind(BINDING_SEGMENT_ENDS, if has_ends { Resource::SegmentEnds } else { Resource::SegmentBegins });
            }
        }
        Step::Boundaries => {}
    }
    Pass { name, kernel: Kernel { module, constants }, bindings }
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

    fn groups(&self, step: Step, count: Count) -> u32 {
        match step {
            Step::Setup => self.cleared_words(count).div_ceil(GROUP_SIZE.into()) as u32,
            Step::Sweep(side) => self.cells(side, count).div_ceil(CHECK_SWEEP_CELLS),
            Step::ShortSegments(_) => self.segment_count(count).div_ceil(GROUP_SIZE),
            Step::SegmentTiles(_) => self.max_tiles(count),
            Step::Boundaries => self.boundaries(count).div_ceil(GROUP_SIZE),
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

impl Schedule for Check {
    fn dispatches(&self, count: Count, _: u32, emit: &mut dyn FnMut(Dispatch)) {
        let key = key_params(&self.desc);
        let range = RangeParams { chunks: self.boundaries(count), ..RangeParams::default() };
        for (pass, &step) in self.steps.iter().enumerate() {
            let groups = self.groups(step, count);
            let mut dispatch =
                |params: &[u32]| emit(Dispatch::new(pass, self.profile.grid(groups), &key, &range, &[params]));
            match step {
                _ if groups == 0 => {}
                Step::Setup => dispatch(&self.setup(count).words()),
                Step::Sweep(side) | Step::ShortSegments(side) | Step::SegmentTiles(side) => {
                    dispatch(&self.side(side, count).words());
                }
                Step::Boundaries if self.moment == Moment::After => dispatch(&[]),
                Step::Boundaries => {}
            }
        }
    }
}
