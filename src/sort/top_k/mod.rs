//! The first k keys of each row. `rows.rs` says which algorithm takes which length and k.

mod filter;
mod radix_select;
mod short;

use super::job::{Job, Pair};
use crate::plan::Resource;
use crate::shader::abi;

pub(super) use filter::{Filter, greatest_k, orders_rows_on_chip};
pub(super) use radix_select::Select;
pub(super) use short::ShortRows;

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
