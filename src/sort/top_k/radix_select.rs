//! A k too large for the filter: a radix select finds each row's k-th key, the keys up to it move to the output
//! in input order, and a sort in place finishes there.

use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Profile, Resource, Schedule};
use crate::shader::Module;
use crate::shader::abi::{self, RangeParams, SelectParams};
use crate::sort::builder::{Bind, Builder, Clear};
use crate::sort::job::Job;
use crate::sort::rows::Sorted;

pub(in crate::sort) struct Select {
    job: Job,
    profile: Profile,
    tile: u32,
    target_slices: u32,
    passes: u32,
    row_words: u32,
    clear: Clear,
    narrow: usize,
    compact: usize,
    sort: Sorted,
}

impl Select {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        let shape = builder.policy.select;
        let (tile, rows) = (shape.slots(), job.chunks(job.capacity));
        let least_slices = job.capacity.div_ceil(tile).div_ceil(builder.profile.most_looped_scans(shape.group));
        let target_slices = builder.policy.select_groups.max(least_slices);
        let passes = job.bit_count.div_ceil(tile.ilog2()).max(1);
        let most_slices = job.chunk_length.div_ceil(tile).min(target_slices);
        let row_words = passes * (tile + abi::SELECT_THRESHOLD_WORDS) + 2 * most_slices;
        let selected_keys = u64::from(rows) * u64::from(job.output_length);
        crate::error::check_limit("top-k entries", selected_keys, "MAX_CAPACITY", crate::MAX_CAPACITY.into())?;
        builder.profile.check_groups(rows.saturating_mul(most_slices).min(rows + 2 * target_slices))?;

        let selected_counts = Resource::Scratch(builder.region(rows.into())?);
        let selected = builder.full_output(job, selected_keys)?;
        let reusable = builder.scratch_cursor;
        let work = builder.region(u64::from(rows) * u64::from(row_words))?;
        let clear = builder.clear(work)?;
        builder.profile.check_groups((work.bytes / 4).div_ceil(builder.untiled().group.into()) as u32)?;
        let bind = Bind::default().work(work).counts(job);
        let constants = builder.key_constants(job, shape);
        let narrow = builder.pass(c"select", Module::SelectNarrow, constants, bind.keys(job.input.keys))?;
        let bind = bind.input(job.input).output(selected).at(abi::BINDING_SELECTED_COUNTS, selected_counts);
        let compact = builder.pass(c"compact", Module::SelectCompact, builder.constants(job, shape), bind)?;

        builder.scratch_cursor = reusable;
        let rest = super::remaining_job(job, selected, selected_counts, job.output_length);
        let in_place = Job { output: selected, flags: rest.flags & !abi::SKIPS_KEYS, ..rest };
        let sort = Sorted::new(builder, &in_place)?;
        Ok(Self {
            job: *job,
            profile: builder.profile,
            tile,
            target_slices,
            passes,
            row_words,
            clear,
            narrow,
            compact,
            sort,
        })
    }
}

impl Schedule for Select {
    fn most_dispatches(&self, capacity: u32) -> u32 {
        // A clear, a count after the last pass, and the compaction.
        self.passes + 3 + self.sort.most_dispatches(self.job.chunks(capacity) * self.job.output_length)
    }

    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let range = self.job.range(count.keys());
        let range = RangeParams { flags: range.flags & !abi::SKIPS_KEYS, ..range };
        let slice_length = range.count.div_ceil(self.target_slices).next_multiple_of(self.tile);
        let slices = range.chunk_length.min(range.count).div_ceil(slice_length);
        let grid = self.profile.grid(range.chunks * slices);
        let select = |pipeline, pass| {
            let select = SelectParams { pass, passes: self.passes, slices, slice_length, row_words: self.row_words };
            Dispatch::new(pipeline, grid, &self.job.key, &range, &[&select.words()])
        };
        emit(self.clear.dispatch(0, range.chunks * self.row_words));
        (0..=self.passes).for_each(|pass| emit(select(self.narrow, pass)));
        emit(select(self.compact, 0));
        self.sort.dispatches(Count::new(range.chunks * range.output_length), seed, emit);
    }
}
