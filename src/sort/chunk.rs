//! Chunks that fit on chip: one dispatch, and no scratch.

use super::helpers::SizeGrid;
use super::job::{Job, Kernels};
use super::shared_tiles;
use super::table::Table;
use super::tiles::Network;
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, PassId};
use crate::policy::Tile;
use crate::shader::Module;
use crate::shader::abi::{Constants, RangeParams};

pub(super) struct OnChip {
    pass: PassId,
    chunks_per_group: u32,
    /// A pipeline that serves several lengths takes the levels of its network from the push constants.
    run_levels: u32,
    size_grid: Option<SizeGrid>,
    /// The most workgroups that go without it.
    unsized_groups: u32,
}

/// The tile, and its network if chunks share it.
fn choose_tile(builder: &Builder, job: &Job, group_hint: Option<u32>) -> (Tile, Option<Network>) {
    let (tiles, policy, length) = (builder.tiles(), &builder.policy, job.chunk_length);
    let slots = length.next_power_of_two().max(2);
    let nearly_full = length > slots / 4 * 3;
    if group_hint.is_none() {
        if job.is_one_run() && length <= policy.lone.slots() {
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
    let network = |slots| Some(Network { slots, least_slots: slots, most_slots: slots, dense: job.is_dense() });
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
        let output = Bindings::default().output(job.output);
        let (module, bind) = match (job.is_counted(), job.is_in_place()) {
            // What follows a top-k may be counted and in place. This module serves that too, which saves pipelines.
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
        let size_grid = if job.is_one_run() { None } else { SizeGrid::if_worthwhile(builder, job, groups)? };
        Ok(Self { pass, chunks_per_group, run_levels, size_grid, unsized_groups: builder.policy.unsized_groups })
    }

    /// Sorts one run if it fits the tile, beside dispatches that then have nothing to do.
    pub fn list_beside(&self, range: RangeParams, list: &mut Dispatches) {
        list.beside(self.pass, 1, range, &[]);
    }
}

pub(super) fn add_class(table: &mut Table, builder: &mut Builder, job: &Job, group_hint: Option<u32>) -> Result<()> {
    let class = OnChip::new(builder, job, group_hint)?;
    table.add(builder, (job, job.capacity), class, sort)
}

pub(super) fn sort(class: &OnChip, job: &Job, count: u32, list: &mut Dispatches) {
    let range = job.range(count);
    let groups = range.chunks.div_ceil(class.chunks_per_group);
    let grid = match class.size_grid.as_ref().filter(|_| groups > class.unsized_groups) {
        Some(size_grid) => size_grid.list(range, class.chunks_per_group * range.chunk_length, list),
        None => groups.into(),
    };
    list.then(class.pass, grid, range, &[class.run_levels]);
}
