//! Which algorithm takes which sizes.

use super::chunk::{self, OnChip};
use super::job::{Job, Kernels};
use super::table::Table;
use super::top_k::{filter, radix_select, short};
use super::{radix, split};
use crate::error::Result;
use crate::plan::Builder;

/// Adds the classes for a whole buffer, which differ by its count.
pub(super) fn add_whole(table: &mut Table, builder: &mut Builder, job: &Job) -> Result<()> {
    let tile = builder.policy.largest.slots().min(job.capacity);
    let short = job.with_shape(tile, tile, tile);
    let class = (OnChip::new(builder, &short, None)?, short);
    table.add(builder, (job, tile), class, |(class, short), _, count, list| chunk::sort(class, short, count, list))?;
    if job.capacity == tile {
        Ok(())
    } else if job.bit_count <= builder.policy.radix_bits {
        radix::add_classes(table, builder, job)
    } else {
        split::add_classes(table, builder, job, tile + 1)
    }
}

/// Adds the classes for rows of one range of lengths and k. A row is a chunk, or the whole buffer of a top-k.
pub(super) fn add_rows(table: &mut Table, builder: &mut Builder, job: &Job) -> Result<()> {
    let fits_on_chip = job.chunk_length <= builder.policy.largest.slots();
    // The keys that an earlier top-k has kept are so few that sorting them on chip beats selecting again.
    let selects = !job.keeps_all() && !job.follows_top_k;
    if let Some(class) = selects.then(|| short::ShortRows::new(builder, job)).transpose()?.flatten() {
        table.add(builder, (job, job.capacity), class, short::top_of_short_rows)
    } else if fits_on_chip && !(selects && filter::orders_rows_on_chip(builder, job)) {
        chunk::add_class(table, builder, job, None)
    } else if job.keeps_all() {
        split::add_classes(table, builder, job, 1)
    } else if fits_on_chip || job.output_length <= filter::greatest_k(&builder.policy) {
        let (class, rest) = filter::Filter::new(builder, job)?;
        let rest = table_of_rest(builder, rest)?;
        table.add_with_rest(builder, (job, job.capacity), rest, move |job, count, list| {
            filter::filter(&class, job, count, list)
        })
    } else {
        let (class, rest) = radix_select::Select::new(builder, job)?;
        let rest = table_of_rest(builder, Some(rest))?;
        table.add_with_rest(builder, (job, job.capacity), rest, move |job, count, list| {
            radix_select::select(&class, job, count, list)
        })
    }
}

/// The classes that sort, or select again from, the keys that a round of top-k has kept.
fn table_of_rest(builder: &mut Builder, rest: Option<Job>) -> Result<Table> {
    let (mut table, on_chip) = (Table::default(), builder.policy.largest.slots());
    let Some(rest) = rest else { return Ok(table) };
    // One class filters all rows that are still too long for a tile.
    for job in rest.by_length(powers_of_two().take_while(|&length| length <= on_chip || rest.keeps_all())) {
        add_rows(&mut table, builder, &job)?;
    }
    Ok(table)
}

fn powers_of_two() -> impl Iterator<Item = u32> {
    (0..=30).map(|bits| 1 << bits)
}

/// Rows of every shape up to the job's. Lengths and k are cut wherever the kernels for them change.
pub(super) fn add_shapes([top_k, sorts]: &mut [Table; 2], builder: &mut Builder, job: &Job) -> Result<()> {
    let (on_chip, greatest_k) = (builder.policy.largest.slots(), filter::greatest_k(&builder.policy));
    // Networks differ for runs that fill their slots, that nearly do, and that fill three quarters.
    let networks = powers_of_two().take_while(|&slots| slots <= on_chip).flat_map(|slots| [slots - 1, slots / 4 * 3]);
    let lengths: Vec<_> = powers_of_two().chain(networks).chain([filter::longest_slice(builder)]).collect();
    let longest_of_many = job.chunk_length.min(job.capacity / 2);
    for (keys, length) in [(job.chunk_length, job.chunk_length), (job.capacity, longest_of_many)] {
        let rows = Job { shortest_chunk: 1, least_output: 1, ..job.with_shape(keys, length, job.output_length) };
        for job in rows.by_length(lengths.iter().copied()) {
            if job.output_length >= job.shortest_chunk && !job.changes_nothing() {
                let length = job.output_length;
                let capacity = if job.is_one_run() { length } else { job.capacity };
                add_rows(sorts, builder, &Job { capacity, chunk_length: length, ..job })?;
            }
            let ks = powers_of_two().take_while(|_| job.chunk_length <= on_chip).chain([greatest_k]);
            for job in job.by_k(ks).filter(|job| job.kernels == Kernels::SharedWithTopK) {
                add_rows(top_k, builder, &job)?;
            }
        }
    }
    Ok(())
}
