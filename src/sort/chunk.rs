//! Chunks that fit on chip: one dispatch, and no scratch.

use super::builder::{Bind, Builder, SizeGrid};
use super::job::Job;
use super::shapes::{Shape, Shapes};
use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Profile, Schedule};
use crate::shader::Module;
use crate::shader::abi::Constants;

/// Up to this many idle workgroups cost less than a dispatch to size the grid.
const MOST_UNSIZED_GROUPS: u32 = 1024;

pub(super) struct OnChip {
    job: Job,
    profile: Profile,
    pass: usize,
    chunks_per_group: u32,
    size_grid: Option<SizeGrid>,
}

/// The tile, and the slots for each chunk if chunks share it.
fn choose_tile(shapes: &Shapes, job: &Job, group_hint: Option<u32>) -> (Shape, Option<u32>) {
    let length = job.chunk_length;
    let slots = length.next_power_of_two().max(2);
    let nearly_full = length > slots / 4 * 3;
    let shares = length <= shapes.short_max || (nearly_full && length <= shapes.network_max()) || group_hint.is_some();
    if !shares && let Some(shape) = shapes.long_runs().find(|shape| shape.slots() >= length) {
        return (shape, None);
    }
    let mut shape = shapes.short_runs(slots, job.is_bare());
    if let Some(hint) = group_hint {
        shape.group = hint.min(shapes.largest.slots() / shape.items).min(2 * shapes.min_group).max(shape.group);
        shape.group = shape.group.min(shapes.largest.group);
    }
    match shapes.three_quarter_chunks(shape, slots, job.is_bare()) {
        Some(shape) if !nearly_full => (shape, Some(slots / 4 * 3)),
        _ => (shape, Some(slots)),
    }
}

impl OnChip {
    /// `group_hint` is the workgroup size that the caller would like.
    pub fn new(builder: &mut Builder, job: &Job, group_hint: Option<u32>) -> Result<Self> {
        let (shape, chunk_size) = choose_tile(&builder.shapes, job, group_hint);
        let dense = chunk_size == Some(job.chunk_length)
            && job.chunk_length.is_power_of_two()
            && job.output_length == job.chunk_length
            && job.chunk_counts.is_none();
        let constants = Constants {
            chunk_size: chunk_size.unwrap_or(0),
            dense: dense.into(),
            multiplies: builder.profile.has_idle_multipliers.into(),
            written_merges: chunk_size.map_or(0, |slots| builder.shapes.written_merges(shape, slots)),
            ..builder.constants(job, shape)
        };
        let [plain, counted, counted_in_place] = match chunk_size {
            Some(_) if dense && job.is_bare() => {
                let plain = if shape.items == 16 { Module::BareChunksOf16Items } else { Module::BareChunks };
                [plain, Module::BareChunksCounted, Module::BareChunksCountedInPlace]
            }
            Some(_) => [Module::ShortChunks, Module::ShortChunksCounted, Module::ShortChunksCountedInPlace],
            None => [Module::LongChunks, Module::LongChunksCounted, Module::LongChunksCountedInPlace],
        };
        let output = Bind::default().output(job.output);
        let (module, bind) = match (job.is_counted(), job.is_in_place()) {
            (false, _) => (plain, output.input(job.input)),
            (true, false) => (counted, output.input(job.input).counts(job)),
            (true, true) => (counted_in_place, output.counts(job)),
        };
        let pass = builder.pass(c"sort on chip", module, constants, bind)?;

        let chunks_per_group = chunk_size.map_or(1, |slots| shape.slots() / slots);
        let groups = job.chunks(job.capacity).div_ceil(chunks_per_group);
        builder.profile.check_groups(groups)?;
        let mut size_grid = None;
        if job.count.is_some() && job.capacity > job.chunk_length {
            let work = builder.region(SizeGrid::WORDS.into())?;
            size_grid = (groups > MOST_UNSIZED_GROUPS).then(|| builder.size_grid(job, work)).transpose()?;
        }
        Ok(Self { job: *job, profile: builder.profile, pass, chunks_per_group, size_grid })
    }
}

impl Schedule for OnChip {
    fn dispatches(&self, count: Count, _seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let range = self.job.range(count.keys());
        let groups = range.chunks.div_ceil(self.chunks_per_group);
        let grid = match &self.size_grid {
            Some(size_grid) if groups > MOST_UNSIZED_GROUPS => {
                size_grid.emit(&self.job, range.count, self.chunks_per_group * range.chunk_length, emit)
            }
            _ => self.profile.grid(groups),
        };
        emit(Dispatch::new(self.pass, grid, &self.job.key, &[&range.words()]));
    }
}
