//! From a description to a plan: which algorithm takes which sort.
#![forbid(unsafe_code)]

mod builder;
mod chunk;
pub(crate) mod description;
mod finish;
mod geometry;
mod job;
pub(crate) mod key;
mod levels;
pub(crate) mod options;
mod radix;
mod rows;
mod segment;
pub(crate) mod shapes;
mod shared_tiles;
mod split;
#[cfg(test)]
mod tests;
mod tiles;
mod top_k;
pub(crate) mod trial;

use crate::error::{Result, check_limit};
use crate::plan::{Dispatch, Nothing, Plan, Profile, Schedule};
use crate::policy::Policy;
use crate::shader::abi::GENERATES_INDICES;
use crate::{Count, Layout, SortDesc, Tuning};
use builder::Builder;
use chunk::OnChip;
use job::Job;

/// Plans a sort, or names what rules it out.
pub(crate) fn plan(desc: &SortDesc, profile: &Profile, policy: &Policy, tuning: &Tuning) -> Result<Plan> {
    build(desc, Builder::new(*profile, *policy), tuning, |builder, job| match desc.layout() {
        Layout::Segments(segments) if desc.top_k().is_some() => segment::schedule_top_k(builder, job, segments),
        Layout::Segments(segments) => segment::schedule(builder, job, segments),
        _ if desc.top_k().is_some() => Ok(Box::new(rows::Rows::top_k(builder, job)?)),
        _ if job.chunk_length <= policy.largest.slots() => schedule_chunks(builder, job),
        Layout::Whole => schedule_whole(builder, job),
        _ => schedule_chunks(builder, job),
    })
}

/// Plans an in-place sort of `u32` chunks in workgroups of about `group_size`.
/// For every chunk and group size it has at most one pass, with the same bindings.
pub(crate) fn plan_bitonic(
    desc: &SortDesc,
    group_size: u32,
    profile: &Profile,
    policy: &Policy,
    tuning: &Tuning,
) -> Result<Plan> {
    let builder = Builder::new(*profile, *policy);
    build(desc, builder, tuning, |builder, job| Ok(Box::new(OnChip::new(builder, job, Some(group_size))?)))
}

fn schedule_chunks(builder: &mut Builder, job: &Job) -> Result<Box<dyn Schedule>> {
    Ok(Box::new(rows::Sorted::new(builder, job)?))
}

fn schedule_whole(builder: &mut Builder, job: &Job) -> Result<Box<dyn Schedule>> {
    let by_radix = job.bit_count <= builder.policy.radix_bits;
    let long = if by_radix { Box::new(radix::Radix::new(builder, job)?) } else { schedule_chunks(builder, job)? };
    let tile = builder.policy.largest.slots();
    let short = OnChip::new(builder, &Job { capacity: tile, chunk_length: tile, output_length: tile, ..*job }, None)?;
    Ok(Box::new(ByCount { most_short: tile, short: Box::new(short), long }))
}

/// Picks one of two schedules when recording.
struct ByCount {
    most_short: u32,
    short: Box<dyn Schedule>,
    long: Box<dyn Schedule>,
}

impl Schedule for ByCount {
    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let schedule = if count.keys() <= self.most_short { &self.short } else { &self.long };
        schedule.dispatches(count, seed, emit);
    }

    fn most_dispatches(&self, capacity: u32) -> u32 {
        self.long.most_dispatches(capacity)
    }
}

fn changes_nothing(desc: &SortDesc, job: &Job) -> bool {
    let no_segments = matches!(desc.layout(), Layout::Segments(segments) if segments.capacity() == 0);
    let keeps_order = job.chunk_length == 1 || job.bit_count == 0;
    job.output_length == 0 || no_segments || (keeps_order && job.is_in_place() && !job.has(GENERATES_INDICES))
}

fn build(
    desc: &SortDesc,
    mut builder: Builder,
    tuning: &Tuning,
    schedule: impl FnOnce(&mut Builder, &Job) -> Result<Box<dyn Schedule>>,
) -> Result<Plan> {
    desc.check()?;
    let profile = builder.profile;
    let job = Job::new(desc, &profile, tuning);
    let binding_bytes = u64::from(job.capacity) * job.widest_bytes();
    check_limit("bytes in one binding", binding_bytes, "maxStorageBufferRange", profile.max_binding_bytes)?;
    if changes_nothing(desc, &job) {
        return Ok(Plan {
            passes: Vec::new(),
            scratch_bytes: 0,
            uses_indirect: false,
            max_dispatches: 0,
            schedule: Box::new(Nothing),
        });
    }
    // No algorithm then has to handle a count of 0.
    let schedule = ByCount { most_short: 0, short: Box::new(Nothing), long: schedule(&mut builder, &job)? };
    let max_dispatches = schedule.most_dispatches(job.capacity);
    Ok(Plan {
        passes: builder.passes,
        scratch_bytes: builder.scratch_bytes,
        uses_indirect: builder.uses_indirect,
        max_dispatches,
        schedule: Box::new(schedule),
    })
}
