//! From the description of a sort to its plan.
//!
//! An algorithm is a class, which holds the passes for some sizes, and one function that lists the dispatches for a
//! class and a count. `classes.rs` fills a table with the classes up to the capacity, and a recording looks its own up.
#![forbid(unsafe_code)]

mod chunk;
mod classes;
mod constants;
mod helpers;
mod job;
mod radix;
mod segment;
mod shared_tiles;
mod split;
mod table;
#[cfg(test)]
mod tests;
mod tiles;
mod top_k;
pub(crate) mod trial;

use crate::description::{Count, Layout, SortDesc};
use crate::error::{Result, invalid};
use crate::limits::Limits;
use crate::plan::{Builder, Dispatches, Needs, Plan, Planner};
use crate::policy::Policy;
use crate::tuning::Tuning;
use job::{Job, Kernels};
use table::Table;

/// Which recordings a plan serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Every count of the description.
    Exact,
    /// Rows of any number, length and k up to those of the description.
    AnyShape,
    /// As `Exact`, for chunks that fit on chip, in one pass with workgroups of about this size.
    Bitonic { group_size: u32 },
}

struct Sort {
    desc: SortDesc,
    scope: Scope,
    job: Job,
    /// The classes that keep fewer keys than a run has, and those that keep all.
    tables: [Table; 2],
}

/// Plans a sort, or names what rules it out.
pub(crate) fn plan(desc: &SortDesc, scope: Scope, limits: &Limits, policy: &Policy, tuning: &Tuning) -> Result<Plan> {
    desc.check()?;
    let (mut job, policy, mut widest) = (Job::new(desc, limits, tuning), *policy, *desc);
    if scope == Scope::AnyShape {
        if !matches!(desc.layout(), Layout::Chunks(_) | Layout::CountedChunks(_)) {
            return invalid("a sort of any shape needs a layout of chunks, whose length is that of the longest row");
        }
        job.kernels = if desc.top_k().is_some() { Kernels::SharedWithTopK } else { Kernels::Shared };
        // Rows of one key have the most chunk counts, and the longest output.
        widest = desc.of_shape(Count::rows(desc.capacity(), 1))?;
    }
    let mut builder = Builder::new(limits, &policy, Needs::of_sort(&widest))?;
    let mut tables = [Table::default(), Table::default()];
    let table = &mut tables[usize::from(job.keeps_all())];
    match (scope, desc.layout()) {
        (Scope::AnyShape, _) => classes::add_shapes(&mut tables, &mut builder, &job)?,
        _ if job.changes_nothing() => {}
        (Scope::Bitonic { group_size }, _) => chunk::add_class(table, &mut builder, &job, Some(group_size))?,
        (_, Layout::Segments(segments)) => {
            segment::add_classes(table, &mut builder, &job, segments, desc.top_k().is_some())?;
        }
        (_, Layout::Whole) if job.keeps_all() => classes::add_whole(table, &mut builder, &job)?,
        _ => classes::add_rows(table, &mut builder, &job)?,
    }
    let most_dispatches = tables[0].most_dispatches().max(tables[1].most_dispatches());
    Ok(builder.finish("sort", most_dispatches, Sort { desc: *desc, scope, job, tables }))
}

impl Planner for Sort {
    fn needs(&self, count: Count) -> Result<Needs> {
        let exact = if self.scope == Scope::AnyShape { self.desc.of_shape(count) } else { self.desc.of_count(count) };
        Ok(Needs::of_sort(&exact?))
    }

    fn list(&self, count: Count, _: &Needs, list: &mut Dispatches) {
        let most = &self.job;
        let job = match count.shape() {
            Some((_, length, k)) => most.with_shape(count.keys(), length, k.unwrap_or(most.output_length).min(length)),
            None => Job { segments: count.segments().or(most.segments), ..*most },
        };
        // No algorithm has to handle a count of 0.
        if count.keys() > 0 && !job.changes_nothing() {
            list.key = job.key;
            self.tables[usize::from(job.keeps_all())].list(&job, count.keys(), list);
        }
    }
}
