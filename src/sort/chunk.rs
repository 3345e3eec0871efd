//! Chunks that fit on chip: one dispatch, and no scratch.

use super::builder::{Bind, Builder, SizeGrid};
use super::job::Job;
use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Profile, Schedule};
use crate::policy::Tile;
use crate::shader::Module;
use crate::shader::abi::Constants;

pub(super) struct OnChip {
    job: Job,
    profile: Profile,
    pass: usize,
    chunks_per_group: u32,
    /// With the most workgroups that go without it.
    size_grid: Option<(SizeGrid, u32)>,
}

/// The tile, and the slots for each chunk if chunks share it.
fn choose_tile(builder: &Builder, job: &Job, group_hint: Option<u32>) -> (Tile, Option<u32>) {
    let (tiles, policy, length) = (&builder.tiles, &builder.policy, job.chunk_length);
    let slots = length.next_power_of_two().max(2);
    let nearly_full = length > slots / 4 * 3;
    if group_hint.is_none() {
        if length == job.capacity && length <= policy.lone.slots() {
            return (policy.lone, None);
        }
        let is_short = length <= policy.longest_short_run << u32::from(nearly_full);
        if !is_short && let Some(tile) = tiles.long_runs().find(|tile| tile.slots() >= length) {
            return (tile, None);
        }
    }
    let mut tile = tiles.short_chunks(slots, job.is_bare());
    if let Some(hint) = group_hint {
        // More shared memory than the usual tile's would leave room for fewer workgroups.
        let most_slots = policy.largest.slots().min(policy.min_group * policy.bare_chunk_items);
        let most = (most_slots / tile.items).min(2 * policy.min_group).min(policy.largest.group);
        tile.group = tile.group.max(hint.min(most));
    }
    match tiles.three_quarter_chunks(tile, slots, job.is_bare()) {
        Some(tile) if !nearly_full => (tile, Some(slots / 4 * 3)),
        _ => (tile, Some(slots)),
    }
}

impl OnChip {
    /// `group_hint` is the workgroup size that the caller would like.
    pub fn new(builder: &mut Builder, job: &Job, group_hint: Option<u32>) -> Result<Self> {
        let (tile, chunk_size) = choose_tile(builder, job, group_hint);
        let dense = chunk_size == Some(job.chunk_length)
            && job.chunk_length.is_power_of_two()
            && job.output_length == job.chunk_length
            && job.chunk_counts.is_none();
        let constants = match chunk_size {
            Some(chunk_size) => {
                Constants { chunk_size, dense: dense.into(), ..builder.network_constants(job, tile, chunk_size) }
            }
            None => builder.constants(job, tile),
        };
        let [plain, counted, counted_in_place] = match chunk_size {
            Some(_) if dense && job.is_bare() => {
                let plain = if tile.items == 16 { Module::BareChunksOf16Items } else { Module::BareChunks };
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

        let chunks_per_group = chunk_size.map_or(1, |slots| tile.slots() / slots);
        let groups = job.chunks(job.capacity).div_ceil(chunks_per_group);
        builder.profile.check_groups(groups)?;
        let mut size_grid = None;
        if job.count.is_some() && job.capacity > job.chunk_length {
            let work = builder.region(SizeGrid::WORDS.into())?;
            if groups > builder.policy.unsized_groups {
                size_grid = Some((builder.size_grid(job, work)?, builder.policy.unsized_groups));
            }
        }
        Ok(Self { job: *job, profile: builder.profile, pass, chunks_per_group, size_grid })
    }
}

impl Schedule for OnChip {
    fn dispatches(&self, count: Count, _seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let range = self.job.range(count.keys());
        let groups = range.chunks.div_ceil(self.chunks_per_group);
        let grid = match &self.size_grid {
            Some((size_grid, most_unsized)) if groups > *most_unsized => {
                size_grid.emit(&self.job, range.count, self.chunks_per_group * range.chunk_length, emit)
            }
            _ => self.profile.grid(groups),
        };
        emit(Dispatch::new(self.pass, grid, &self.job.key, &range, &[]));
    }
}
