//! Top-k of segments: they are sorted into scratch, and the first k of each are copied out.

use super::bounds::Bounds;
use crate::description::MAX_CAPACITY;
use crate::error::{Result, check_limit};
use crate::plan::{Builder, Dispatches, Part, PassId};
use crate::shader::{Module, abi};
use crate::sort::job::{Job, KEPT, Pair};

#[derive(Clone, Copy)]
pub(super) struct FirstK {
    bounds: Bounds,
    pass: PassId,
    group: u32,
}

/// The sort that comes first. It keeps all that the caller wants of every key.
pub(super) fn sorting(job: &Job) -> Job {
    let sorted = job.pair(KEPT);
    let output = if job.has(abi::SKIPS_KEYS) { Pair { keys: sorted.values, ..sorted } } else { sorted };
    Job { output, output_length: job.capacity, ..*job }
}

impl FirstK {
    pub fn new(builder: &mut Builder, job: &Job, bounds: Bounds) -> Result<Self> {
        let entries = u64::from(bounds.0.capacity()) * u64::from(job.output_length);
        check_limit("top-k entries", entries, "MAX_CAPACITY", MAX_CAPACITY.into())?;
        let tile = builder.untiled();
        let bind = bounds.bind(job, abi::BINDING_SEGMENT_COUNT_FOR_WORK).input(sorting(job).output).output(job.output);
        let pass = builder.pass(c"take first", Module::SegmentTakeFirst, builder.constants(job, tile), bind)?;
        Ok(Self { bounds, pass, group: tile.group })
    }
}

pub(super) fn take_first(class: &FirstK, job: &Job, count: u32, list: &mut Dispatches) {
    match job.has(abi::SKIPS_KEYS) {
        true => list.scratch.reserve(Part::KeptValues, u64::from(count) * u64::from(job.value_words)),
        false => job.reserve_pair(KEPT, count, list),
    }
    let params = class.bounds.params(job);
    let groups = (params.segments * job.output_length).div_ceil(class.group);
    list.then(class.pass, groups, class.bounds.range(job, count), &params.words());
}
