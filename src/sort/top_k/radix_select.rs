//! A k too large for the filter: a radix select finds each row's k-th key, the keys up to it move to the output
//! in input order, and a sort in place finishes there.

use crate::description::MAX_CAPACITY;
use crate::error::{Result, check_limit};
use crate::plan::{Bindings, Builder, Dispatches, Part, PassId};
use crate::shader::Module;
use crate::shader::abi::{self, SelectParams};
use crate::sort::helpers::Clear;
use crate::sort::job::Job;
use crate::sort::table::Rest;

/// The histograms borrow the spare keys, which only the sort that follows needs.
const HISTOGRAMS: Part = Part::SpareKeys;

pub(in crate::sort) struct Select {
    tile_slots: u32,
    /// How many slices to aim for in all rows together. Each slice has a workgroup.
    target_slices: u32,
    clear: Clear,
    narrow: PassId,
    compact: PassId,
}

/// The sort of the selected keys. Unless counts on the GPU shorten the rows, the host knows how many those are.
fn rest_of(job: &Job) -> Job {
    let selected = job.full_output();
    let rest = job.after_top_k(selected, job.outputs(job.capacity) as u32, job.output_length);
    let chunk_counts = job.is_counted().then_some(Part::Counts.into());
    Job {
        output: selected,
        chunk_counts,
        shortest_chunk: job.least_output,
        flags: rest.flags & !abi::SKIPS_KEYS,
        ..rest
    }
}

impl Select {
    /// Also returns a job that covers every length and k of the rows that this class may leave to sort.
    pub fn new(builder: &mut Builder, job: &Job) -> Result<(Self, Job)> {
        let (tile, rows) = (builder.policy.select, job.chunks(job.capacity));
        let least_slices = job.capacity.div_ceil(tile.slots()).div_ceil(builder.limits.most_looped_scans(tile.group));
        let target_slices = builder.policy.select_groups.max(least_slices);
        let most_slices = job.chunk_length.div_ceil(tile.slots()).min(target_slices);
        check_limit("top-k entries", job.outputs(job.capacity), "MAX_CAPACITY", MAX_CAPACITY.into())?;
        builder.limits.check_groups(rows.saturating_mul(most_slices).min(rows + 2 * target_slices))?;

        let clear = Clear::new(builder, HISTOGRAMS)?;
        let bind = Bindings::default().work(HISTOGRAMS).counts(job);
        let constants = builder.key_constants(job, tile);
        let narrow = builder.pass(c"select", Module::SelectNarrow, constants, bind.keys(job.input.keys))?;
        let bind = bind.input(job.input).output(job.full_output()).at(abi::BINDING_SELECTED_COUNTS, Part::Counts);
        let compact = builder.pass(c"compact", Module::SelectCompact, builder.constants(job, tile), bind)?;
        Ok((Self { tile_slots: tile.slots(), target_slices, clear, narrow, compact }, rest_of(job)))
    }
}

pub(in crate::sort) fn select(class: &Select, job: &Job, count: u32, list: &mut Dispatches) -> Rest {
    let (mut range, tile, k) = (job.range(count), class.tile_slots, job.output_length);
    range.flags &= !abi::SKIPS_KEYS;
    let passes = job.bit_count.div_ceil(tile.ilog2()).max(1);
    let most_slices = job.chunk_length.div_ceil(tile).min(class.target_slices);
    let row_words = passes * (tile + abi::SELECT_THRESHOLD_WORDS) + 2 * most_slices;
    list.scratch.reserve(HISTOGRAMS, u64::from(range.chunks) * u64::from(row_words));
    list.scratch.reserve(Part::Counts, range.chunks);
    job.reserve_full_output(job.outputs(count) as u32, list);

    let slice_length = count.div_ceil(class.target_slices).next_multiple_of(tile);
    let slices = job.chunk_length.min(count).div_ceil(slice_length);
    let params = |pass| SelectParams { pass, passes, slices, slice_length, row_words }.words();
    class.clear.list(0, range.chunks.saturating_mul(row_words), list);
    // There is a pass for each digit, and a last one that counts the keys that each slice keeps.
    for pass in 0..=passes {
        list.then(class.narrow, range.chunks * slices, range, &params(pass));
    }
    list.then(class.compact, range.chunks * slices, range, &params(0));

    let last_row = (count - 1) % job.chunk_length + 1;
    let missing = if job.is_counted() { 0 } else { k.saturating_sub(last_row) };
    Some((rest_of(job), job.outputs(count) as u32 - missing))
}
