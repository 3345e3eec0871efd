//! Segments, whose lengths only the GPU knows: which algorithm takes them.

mod binned;
mod bounds;
mod direct;
mod first_k;

use super::job::Job;
use super::split::Overflow;
use super::table::Table;
use crate::description::Segments;
use crate::error::Result;
use crate::plan::{Builder, Dispatches};
use bounds::Bounds;
use first_k::FirstK;

/// The classes differ in how they split the segments that do not fit on chip.
pub(super) fn add_classes(
    table: &mut Table,
    builder: &mut Builder,
    job: &Job,
    segments: Segments,
    has_top_k: bool,
) -> Result<()> {
    let bounds = Bounds(segments);
    let first_k = has_top_k.then(|| FirstK::new(builder, job, bounds)).transpose()?;
    let sorting = if has_top_k { first_k::sorting(job) } else { *job };
    let is_direct = direct::suits(builder, job, segments);
    let overflow =
        Overflow::new(builder, &sorting, if is_direct { direct::FIRST_SPLIT_WORD } else { binned::FIRST_SPLIT_WORD });
    for keys in overflow.cuts() {
        if is_direct {
            let class = direct::Direct::new(builder, &sorting, bounds, &overflow, keys)?;
            add(table, builder, (job, keys), first_k, class, direct::sort_directly)?;
        } else {
            let class = binned::Binned::new(builder, &sorting, bounds, &overflow, keys)?;
            add(table, builder, (job, keys), first_k, class, binned::sort_by_length)?;
        }
    }
    Ok(())
}

/// With a top-k, the algorithm sorts into scratch, and one more dispatch follows it.
fn add<C: Send + Sync + 'static>(
    table: &mut Table,
    builder: &mut Builder,
    largest: (&Job, u32),
    first_k: Option<FirstK>,
    class: C,
    sort: fn(&C, &Job, u32, &mut Dispatches),
) -> Result<()> {
    let Some(first_k) = first_k else { return table.add(builder, largest, class, sort) };
    table.add(builder, largest, (class, sort, first_k), |(class, sort, first_k), job, count, list| {
        sort(class, &first_k::sorting(job), count, list);
        first_k::take_first(first_k, job, count, list);
    })
}
