//! Chunks that fit on chip: one dispatch, and no scratch.

use super::builder::{Bind, Builder, SizeGrid};
use super::job::{Job, Kernels};
use super::shared_tiles;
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
    /// For a network of any length.
    run_levels: u32,
    /// With the most workgroups that go without it.
    size_grid: Option<(SizeGrid, u32)>,
}

/// How chunks share a tile.
#[derive(Clone, Copy)]
pub(super) struct Network {
    /// For each chunk: a power of two, or three times one.
    pub slots: u32,
    /// What the pipeline is compiled for.
    pub least_slots: u32,
    pub most_slots: u32,
    /// Whether chunks fill their slots and are written whole.
    pub dense: bool,
}

pub(super) fn is_dense(job: &Job) -> bool {
    let length = job.chunk_length;
    length >= 2 && length.is_power_of_two() && job.output_length == length && job.chunk_counts.is_none()
}

/// The tile, and its network if chunks share it.
fn choose_tile(builder: &Builder, job: &Job, group_hint: Option<u32>) -> (Tile, Option<Network>) {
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
    let network = |slots| Some(Network { slots, least_slots: slots, most_slots: slots, dense: is_dense(job) });
    match tiles.three_quarter_chunks(tile, slots, job.is_bare()) {
        Some(tile) if !nearly_full => (tile, network(slots / 4 * 3)),
        _ => (tile, network(slots)),
    }
}

impl OnChip {
    /// `group_hint` is the workgroup size that the caller would like.
    pub fn new(builder: &mut Builder, job: &Job, group_hint: Option<u32>) -> Result<Self> {
        let (tile, network) = match job.kernels {
            Kernels::Exact => choose_tile(builder, job, group_hint),
            Kernels::Shared | Kernels::SharedWithTopK => shared_tiles::choose(builder, job),
        };
        let constants = match network {
            Some(Network { least_slots, most_slots, dense, .. }) => Constants {
                chunk_size: least_slots,
                dense: dense.into(),
                any_length: (least_slots < most_slots).into(),
                ..builder.network_constants(job, tile, most_slots)
            },
            None => builder.constants(job, tile),
        };
        let [plain, counted, counted_in_place] = match network {
            Some(network) if network.dense && job.is_bare() => {
                let plain = if tile.items == 16 { Module::BareChunksOf16Items } else { Module::BareChunks };
                [plain, Module::BareChunksCounted, Module::BareChunksCountedInPlace]
            }
            Some(_) => [Module::ShortChunks, Module::ShortChunksCounted, Module::ShortChunksCountedInPlace],
            None => [Module::LongChunks, Module::LongChunksCounted, Module::LongChunksCountedInPlace],
        };
        let output = Bind::default().output(job.output);
        let (module, bind) = match (job.is_counted(), job.is_in_place()) {
            // Top-k ends with a counted sort in place, which this kernel can do too.
            _ if job.kernels == Kernels::SharedWithTopK && network.is_none() => {
                (counted, output.input(job.input).counts(job))
            }
            (false, _) => (plain, output.input(job.input)),
            (true, false) => (counted, output.input(job.input).counts(job)),
            (true, true) => (counted_in_place, output.counts(job)),
        };
        let pass = builder.pass(c"sort on chip", module, constants, bind)?;

        let chunks_per_group = network.map_or(1, |network| tile.slots() / network.slots);
        let run_levels = network.map_or(0, |network| network.slots.trailing_zeros());
        let groups = job.chunks(job.capacity).div_ceil(chunks_per_group);
        builder.profile.check_groups(groups)?;
        let mut size_grid = None;
        if job.count.is_some() && job.capacity > job.chunk_length {
            let work = builder.region(SizeGrid::WORDS.into())?;
            if groups > builder.policy.unsized_groups {
                size_grid = Some((builder.size_grid(job, work)?, builder.policy.unsized_groups));
            }
        }
        Ok(Self { job: *job, profile: builder.profile, pass, chunks_per_group, run_levels, size_grid })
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
        emit(Dispatch::new(self.pass, grid, &self.job.key, &range, &[&[self.run_levels]]));
    }
}
