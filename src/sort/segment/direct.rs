//! Few segments of few keys: two dispatches side by side find the short and the long ones themselves.

use super::{Bounds, Overflow, extent};
use crate::error::Result;
use crate::plan::{Dispatch, Profile, Region, Schedule};
use crate::policy::Policy;
use crate::shader::Module;
use crate::shader::abi::{self, DIRECT_SEGMENTS_PER_GROUP, DirectParams};
use crate::sort::builder::{Builder, queue_grid};
use crate::sort::geometry::Geometry;
use crate::sort::job::Job;
use crate::sort::levels::Levels;
use crate::sort::split::{SegmentQueue, Split};
use crate::{Count, Segments};

/// The queue of segments comes first in the work range, then the split's records, then the queue's entries.
const FIRST_SPLIT_WORD: u32 = abi::FIRST_QUEUE + abi::QUEUE_WORDS;

/// Its split has one level, so that one queue serves.
pub(super) fn suits(builder: &Builder, job: &Job, segments: Segments) -> bool {
    let Policy { direct_keys, direct_segments, few_keys, largest, .. } = builder.policy;
    job.capacity <= direct_keys.min(few_keys.max(largest.slots()))
        && segments.capacity() <= direct_segments
        && builder.profile.max_storage_buffers >= abi::BINDING_COUNT
}

/// A kernel for a range of lengths.
struct Class {
    pass: usize,
    shortest: u32,
    longest: u32,
    /// More would only wait for a place on the device.
    busy_groups: u32,
}

struct Queued {
    pass: usize,
    work: Region,
    entries: u32,
    geometry: Geometry,
    split: Split,
}

pub(super) struct Direct {
    job: Job,
    profile: Profile,
    bounds: Bounds,
    classes: Vec<Class>,
    queued: Option<Queued>,
}

impl Queued {
    fn new(builder: &mut Builder, job: &Job, bounds: Bounds) -> Result<Option<Self>> {
        let Overflow { geometry, extent, end_word: entries } = Overflow::new(builder, job, bounds, FIRST_SPLIT_WORD);
        let Some(extent) = extent else { return Ok(None) };
        let work = builder.region((entries + 2 * (job.capacity / geometry.on_chip())).into())?;
        let bind = bounds.bind(job, abi::BINDING_SEGMENT_COUNT).work(work);
        let constants = builder.plain_constants(builder.policy.largest);
        let pass = builder.pass(c"queue long segments", Module::SegmentQueueLong, constants, bind)?;
        builder.uses_indirect = true;
        Ok(Some(Self { pass, work, entries, geometry, split: Split::new(builder, job, work, &geometry, extent)? }))
    }
}

impl Direct {
    pub fn new(builder: &mut Builder, job: &Job, bounds: Bounds) -> Result<Self> {
        let Policy { largest, longest_short_run, idle_groups, overflow_groups, .. } = builder.policy;
        let bind = bounds.bind(job, abi::BINDING_SEGMENT_COUNT_FOR_WORK).input(job.input).output(job.output);
        let constants = builder.network_constants(job, builder.tiles.short_segments(), longest_short_run);
        let pass = builder.pass(c"sort short segments", Module::DirectShortSegments, constants, bind)?;
        let mut classes = vec![Class { pass, shortest: 1, longest: longest_short_run, busy_groups: idle_groups }];
        if job.capacity > longest_short_run {
            let constants = builder.constants(job, largest);
            let pass = builder.pass(c"sort long segments", Module::DirectLongSegments, constants, bind)?;
            let busy_groups = overflow_groups;
            classes.push(Class { pass, shortest: longest_short_run + 1, longest: largest.slots(), busy_groups });
        }
        builder.profile.check_groups(bounds.0.capacity())?;
        Ok(Self { job: *job, profile: builder.profile, bounds, classes, queued: Queued::new(builder, job, bounds)? })
    }

    fn groups(&self, class: &Class, keys: u32, segments: u32) -> u32 {
        let useful = segments.min(keys / class.shortest).min(class.busy_groups);
        // Each sort in a workgroup's loop would spend of a software driver's budget.
        if self.profile.has_loop_budget { segments } else { useful.max(segments.div_ceil(DIRECT_SEGMENTS_PER_GROUP)) }
    }
}

impl Schedule for Direct {
    fn most_dispatches(&self, _capacity: u32) -> u32 {
        self.classes.len() as u32 + self.queued.as_ref().map_or(0, |queued| 1 + queued.split.most_dispatches())
    }

    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let (range, bounds) = (self.bounds.range(&self.job, count), self.bounds.params(count));
        if bounds.segments == 0 {
            return;
        }
        let base = DirectParams { segments: bounds.segments, stride: bounds.stride, ..DirectParams::default() };
        let mut independent_of = 0;
        let mut run_beside = |pass, groups, params: DirectParams| {
            let dispatch = Dispatch::new(pass, self.profile.grid(groups), &self.job.key, &range, &[&params.words()]);
            emit(Dispatch { independent_of, ..dispatch });
            independent_of += 1;
        };
        for class @ &Class { pass, shortest, longest, .. } in
            self.classes.iter().filter(|it| it.shortest <= range.count)
        {
            let groups = self.groups(class, range.count, bounds.segments);
            run_beside(pass, groups, DirectParams { shortest, longest, ..base });
        }
        let Some(queued) = self.queued.as_ref().filter(|queued| range.count > queued.geometry.on_chip()) else {
            return;
        };
        let levels = Levels::new(&queued.geometry, extent(range.count, bounds.segments), FIRST_SPLIT_WORD);
        let (shortest, entries) = (queued.geometry.on_chip() + 1, queued.entries);
        run_beside(queued.pass, 1, DirectParams { shortest, entries, queues_end: levels.queues_end, ..base });
        let queue = SegmentQueue { header: abi::FIRST_QUEUE, entries, grid: queue_grid(queued.work, abi::FIRST_QUEUE) };
        queued.split.emit(&levels, range, Some([queue; 2]), seed, emit);
    }
}
