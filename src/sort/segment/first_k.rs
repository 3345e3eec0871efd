//! Top-k of segments: they are sorted into scratch, and the first k of each are copied out.

use super::Bounds;
use crate::Count;
use crate::error::{Result, check_limit};
use crate::plan::{Dispatch, Profile, Resource, Schedule};
use crate::shader::Module;
use crate::shader::abi;
use crate::sort::builder::Builder;
use crate::sort::job::{Job, Pair};

pub(super) struct FirstK {
    job: Job,
    profile: Profile,
    bounds: Bounds,
    sort: Box<dyn Schedule>,
    take: usize,
    group: u32,
}

/// Room for all that the caller wants sorted.
fn sorted_copy(builder: &mut Builder, job: &Job) -> Result<Pair> {
    if !job.has(abi::SKIPS_KEYS) {
        return builder.spare_pair(job, job.capacity);
    }
    let values = Resource::Scratch(builder.region(u64::from(job.capacity) * u64::from(job.value_words))?);
    Ok(Pair { keys: values, values })
}

impl FirstK {
    pub fn new(builder: &mut Builder, job: &Job, bounds: Bounds) -> Result<Self> {
        let entries = u64::from(bounds.0.capacity()) * u64::from(job.output_length);
        check_limit("top-k entries", entries, "MAX_CAPACITY", crate::MAX_CAPACITY.into())?;
        let tile = builder.untiled();
        builder.profile.check_groups((entries as u32).div_ceil(tile.group))?;
        let sorted = sorted_copy(builder, job)?;
        let sort = super::schedule(builder, &Job { output: sorted, output_length: job.capacity, ..*job }, bounds.0)?;
        let bind = bounds.bind(job, abi::BINDING_SEGMENT_COUNT_FOR_WORK).input(sorted).output(job.output);
        let take = builder.pass(c"take first", Module::SegmentTakeFirst, builder.constants(job, tile), bind)?;
        Ok(Self { job: *job, profile: builder.profile, bounds, sort, take, group: tile.group })
    }
}

impl Schedule for FirstK {
    fn most_dispatches(&self, capacity: u32) -> u32 {
        self.sort.most_dispatches(capacity) + 1
    }

    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let (range, bounds) = (self.bounds.range(&self.job, count), self.bounds.params(count));
        if bounds.segments > 0 {
            self.sort.dispatches(count, seed, emit);
            let grid = self.profile.grid((bounds.segments * range.output_length).div_ceil(self.group));
            emit(Dispatch::new(self.take, grid, &self.job.key, &range, &[&bounds.words()]));
        }
    }
}
