//! The algorithms for chunks, chosen by their length and k. Planning one allocates nothing but its passes.

use super::builder::Builder;
use super::chunk::OnChip;
use super::job::Job;
use super::long_chunks::SplitChunks;
use super::top_k::{Filter, Select, ShortRows, greatest_k, orders_rows_on_chip};
use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Schedule};

/// Defines a choice of schedules that needs no box.
macro_rules! one_of {
    ($(#[$doc:meta])* $name:ident { $($variant:ident($schedule:ty),)* }) => {
        $(#[$doc])*
        #[allow(clippy::large_enum_variant, reason = "a box would allocate while recording")]
        pub(super) enum $name { $($variant($schedule),)* }

        impl Schedule for $name {
            fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
                match self { $(Self::$variant(schedule) => schedule.dispatches(count, seed, emit),)* }
            }

            fn most_dispatches(&self, capacity: u32) -> u32 {
                match self { $(Self::$variant(schedule) => schedule.most_dispatches(capacity),)* }
            }
        }
    };
}

one_of! {
    /// Sorts every key of each chunk.
    Sorted {
        OnChip(OnChip),
        Split(SplitChunks),
    }
}

one_of! {
    /// The same, or top-k.
    Rows {
        Sorted(Sorted),
        Short(ShortRows),
        Filter(Filter),
        Select(Select),
    }
}

impl Sorted {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        if job.chunk_length <= builder.policy.largest.slots() {
            return OnChip::new(builder, job, None).map(Self::OnChip);
        }
        SplitChunks::new(builder, job).map(Self::Split)
    }
}

impl Rows {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        if job.output_length < job.chunk_length {
            return Self::top_k(builder, job);
        }
        Sorted::new(builder, job).map(Self::Sorted)
    }

    pub fn top_k(builder: &mut Builder, job: &Job) -> Result<Self> {
        if let Some(short) = ShortRows::new(builder, job)? {
            Ok(Self::Short(short))
        } else if orders_rows_on_chip(builder, job) {
            Filter::new(builder, job).map(Self::Filter)
        } else if job.chunk_length <= builder.policy.largest.slots() {
            Sorted::new(builder, job).map(Self::Sorted)
        } else if job.output_length <= greatest_k(&builder.policy) {
            Filter::new(builder, job).map(Self::Filter)
        } else {
            Select::new(builder, job).map(Self::Select)
        }
    }
}
