//! Few segments of few keys: two dispatches side by side find the short and the long ones themselves.

use super::bounds::Bounds;
use crate::description::Segments;
use crate::error::Result;
use crate::limits::Limits;
use crate::plan::{Builder, Dispatches, Part, PassId};
use crate::policy::Policy;
use crate::shader::Module;
use crate::shader::abi::{self, DIRECT_SEGMENTS_PER_GROUP, DirectParams, SegmentParams};
use crate::sort::helpers::queue_grid;
use crate::sort::job::Job;
use crate::sort::split::{Overflow, SegmentQueue, Split, longest_in_one_level};

/// The queue of segments comes first in the work range, then the split's records, then the queue's entries.
pub(super) const FIRST_SPLIT_WORD: u32 = abi::FIRST_QUEUE + abi::QUEUE_WORDS;

/// Whether the sort is small enough. A split of its long segments then has one level, and needs only one queue.
pub(super) fn suits(builder: &Builder, job: &Job, segments: Segments) -> bool {
    let Policy { direct_keys, direct_segments, largest, .. } = builder.policy;
    job.capacity <= direct_keys
        && u64::from(job.capacity) <= longest_in_one_level(builder, job).max(largest.slots().into())
        && segments.capacity() <= direct_segments
        && builder.limits.max_storage_buffers >= abi::BINDING_COUNT
}

/// A kernel for a range of lengths.
struct LengthClass {
    pass: PassId,
    shortest: u32,
    longest: u32,
    /// Enough workgroups to fill the device.
    busy_groups: u32,
}

pub(super) struct Direct {
    limits: Limits,
    bounds: Bounds,
    lengths: Vec<LengthClass>,
    /// For segments that do not fit on chip: the pass that queues them, and their split.
    long: Option<(PassId, Split)>,
    entries: u32,
}

impl Direct {
    pub fn new(builder: &mut Builder, job: &Job, bounds: Bounds, overflow: &Overflow, keys: u32) -> Result<Self> {
        let Policy { largest, longest_short_run, idle_groups, overflow_groups, .. } = builder.policy;
        let bind = bounds.bind(job, abi::BINDING_SEGMENT_COUNT_FOR_WORK);
        let constants = builder.network_constants(job, builder.tiles().short_segments(), longest_short_run);
        let (constants, bind) = bounds.with_elements(job, bind, constants);
        let pass = builder.pass(c"sort short segments", Module::DirectShortSegments, constants, bind)?;
        let mut lengths = vec![LengthClass { pass, shortest: 1, longest: longest_short_run, busy_groups: idle_groups }];
        if keys > longest_short_run {
            let (constants, bind) = bounds.with_elements(job, bind, builder.constants(job, largest));
            let pass = builder.pass(c"sort long segments", Module::DirectLongSegments, constants, bind)?;
            let (shortest, longest) = (longest_short_run + 1, largest.slots());
            lengths.push(LengthClass { pass, shortest, longest, busy_groups: overflow_groups });
        }
        let mut long = None;
        if let Some(split) = overflow.split(builder, job, Part::Work.into(), keys)? {
            let bind = bounds.bind(job, abi::BINDING_SEGMENT_COUNT).work(Part::Work);
            let constants = builder.plain_constants(largest);
            long = Some((builder.pass(c"queue long segments", Module::SegmentQueueLong, constants, bind)?, split));
        }
        Ok(Self { limits: builder.limits, bounds, lengths, long, entries: overflow.end_word })
    }
}

pub(super) fn sort_directly(class: &Direct, job: &Job, count: u32, list: &mut Dispatches) {
    let (range, SegmentParams { segments, stride }) = (class.bounds.range(job, count), class.bounds.params(job));
    let base = DirectParams { segments, stride, ..DirectParams::default() };
    for &LengthClass { pass, shortest, longest, busy_groups } in class.lengths.iter().filter(|it| it.shortest <= count)
    {
        let useful = segments.min(count / shortest).min(busy_groups).max(segments.div_ceil(DIRECT_SEGMENTS_PER_GROUP));
        let groups = class.limits.looping_groups(segments, 1, useful);
        list.beside(pass, groups, range, &DirectParams { shortest, longest, ..base }.words());
    }
    let Some((queue_long, split)) = &class.long else { return };
    let (levels, on_chip, entries) = (split.levels(job, count, FIRST_SPLIT_WORD), split.on_chip(), class.entries);
    list.scratch.reserve(Part::Work, entries + 2 * (count / on_chip));
    let params = DirectParams { shortest: on_chip + 1, entries, queues_end: levels.queues_end, ..base };
    list.beside(*queue_long, 1, range, &params.words());
    let queue = SegmentQueue { header: abi::FIRST_QUEUE, entries, grid: queue_grid(abi::FIRST_QUEUE) };
    split.list(job, &levels, range, Some([queue; 2]), list);
}
