//! The first k keys of each row: which algorithm takes which length and k.

mod filter;
mod radix_select;
mod short;

use super::builder::Builder;
use super::job::{Job, Pair};
use crate::error::Result;
use crate::plan::{Resource, Schedule};
use crate::shader::abi;

pub(super) fn schedule(builder: &mut Builder, job: &Job) -> Result<Box<dyn Schedule>> {
    if let Some(short) = short::ShortRows::new(builder, job)? {
        Ok(Box::new(short))
    } else if job.chunk_length <= builder.policy.largest.slots() {
        super::schedule_chunks(builder, job)
    } else if job.output_length <= filter::greatest_k(&builder.policy) {
        Ok(Box::new(filter::Filter::new(builder, job)?))
    } else {
        Ok(Box::new(radix_select::Select::new(builder, job)?))
    }
}

/// What is left to do once each row's `length` best keys are in `selected`, and their numbers in `counts`.
fn remaining_job(job: &Job, selected: Pair, counts: Resource, length: u32) -> Job {
    Job {
        capacity: job.chunks(job.capacity) * length,
        chunk_length: length,
        input: selected,
        count: None,
        chunk_counts: Some(counts),
        flags: job.flags & !abi::GENERATES_INDICES,
        ..*job
    }
}
