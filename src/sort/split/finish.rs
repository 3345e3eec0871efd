//! The end of a split: sorts each bucket on chip, and merges the pieces of those that are too long.

use super::geometry::{BUCKETS_PER_LONG_GROUP, Geometry, Tree};
use super::levels::{Levels, words_before_table};
use super::spare::Spare;
use super::stages::split_constants;
use crate::error::Result;
use crate::limits::Limits;
use crate::plan::{Bindings, Builder, Dispatches, Grid, Part, PassId, Resource};
use crate::policy::Tile;
use crate::shader::Module;
use crate::shader::abi::{self, Constants, FinishParams, RangeParams, flag};
use crate::sort::chunk::OnChip;
use crate::sort::helpers::queue_grid;
use crate::sort::job::{Job, Pair};

const MERGE_ROOM: [Part; 2] = [Part::MergeKeys, Part::MergeValues];

pub(super) struct Finish {
    limits: Limits,
    overflow_groups: u32,
    short_slots: u32,
    long_slots: u32,
    spare: Spare,
    /// Up to this many keys, scratch has room for `long` to merge at once.
    merge_room_keys: u32,
    short: PassId,
    long: PassId,
    merge: Option<PassId>,
    /// Takes a count on the GPU that turns out to fit one tile.
    on_chip: Option<OnChip>,
}

impl Finish {
    pub fn new(
        builder: &mut Builder,
        job: &Job,
        work: Resource,
        geometry: &Geometry,
        tree: &Tree,
        keys: u32,
    ) -> Result<Self> {
        let (policy, limits, spare) = (builder.policy, builder.limits, Spare::of(job, &builder.limits));
        let (long_tile, long_slots) = (policy.long_finish, policy.long_finish.slots());
        let mut pass = |name, module, tile, bind| {
            let constants = Constants {
                finish_tile: long_slots,
                paired_input: spare.is_paired.into(),
                spreads_pieces: tree.spreads_pieces.into(),
                ..split_constants(builder, job, builder.constants(job, tile))
            };
            builder.pass(name, module, constants, bind)
        };
        // Kernels that run side by side must not seem to write the work range.
        let written = if tree.spreads_pieces { work } else { Resource::ScratchStart(Part::Trace, 1) };
        let bind = Bindings::default().work(written).settled(work).output(job.full_output());
        let merging =
            |room: Pair| bind.at(abi::BINDING_MERGE_KEYS, room.keys).at(abi::BINDING_MERGE_VALUES, room.values);
        let short = pass(c"finish short", Module::SplitFinishShort, geometry.finish, bind.input(spare.pair))?;
        let long_bind = merging(job.pair(MERGE_ROOM)).input(spare.pair);
        let long = pass(c"finish long", Module::SplitFinishLong, long_tile, long_bind)?;
        let merge_room_keys = if tree.spreads_pieces { 0 } else { policy.merge_room_keys };
        let merge_tile = Tile { items: long_tile.items.min(4), ..long_tile };
        let merge =
            (keys > merge_room_keys).then(|| pass(c"merge", Module::SplitMerge, merge_tile, merging(spare.pair)));
        let (merge, tile) = (merge.transpose()?, policy.lone.slots());
        let on_chip = (geometry.has_root && job.is_counted())
            .then(|| OnChip::new(builder, &job.with_shape(tile, tile, tile), None))
            .transpose()?;
        let (overflow_groups, short_slots) = (policy.overflow_groups, geometry.finish.slots());
        Ok(Self {
            limits,
            overflow_groups,
            short_slots,
            long_slots,
            spare,
            merge_room_keys,
            short,
            long,
            merge,
            on_chip,
        })
    }

    /// `buckets` has a workgroup for each of the last level's.
    pub fn list(&self, job: &Job, levels: &Levels, mut range: RangeParams, buckets: Grid, list: &mut Dispatches) {
        let (count, spreads_pieces) = (range.count, levels.tree.spreads_pieces);
        self.spare.reserve(job, count, list);
        job.reserve_full_output(count, list);
        job.reserve_pair(MERGE_ROOM, count.min(self.merge_room_keys).max(1), list);
        list.scratch.reserve(Part::Trace, abi::WORK_WORD_AFTER_TRACE);
        let merge = self.merge.filter(|_| count > self.merge_room_keys);
        range.flags |= flag(merge.is_none(), abi::HAS_MERGE_ROOM);
        let last = levels.stages()[levels.stages().len() - 1].params;
        let mut params = FinishParams {
            source_queue: last.bucket_queue,
            sources: if range.flags & abi::SPLITS_ROOT != 0 { last.nodes } else { last.buckets },
            root_table: last.table + words_before_table(job, last.max_fanout),
            root_fanout: last.max_fanout,
            longest_short: self.short_slots,
            piece_queue: levels.piece_queue,
            pieces: levels.piece_entries,
            ..FinishParams::default()
        };

        let long_grid = if spreads_pieces {
            list.then(self.short, buckets, range, &params.words());
            (params.source_queue, params.sources) = (params.piece_queue, params.pieces);
            range.flags &= !abi::SPLITS_ROOT;
            let is_counted = job.is_counted() || job.segments.is_some();
            let grid = if is_counted { queue_grid(levels.piece_queue) } else { levels.pieces.into() };
            list.then(self.long, grid, range, &params.words());
            grid
        } else {
            let usual = levels.buckets.div_ceil(BUCKETS_PER_LONG_GROUP).min(self.overflow_groups);
            let grid = self.limits.looping_groups(levels.buckets, 2, usual).into();
            // Long buckets take the longest, so they start first.
            list.then(self.long, grid, range, &params.words());
            list.beside(self.short, buckets, range, &params.words());
            grid
        };
        if let Some(on_chip) = &self.on_chip {
            on_chip.list_beside(job.range(count), list);
        }
        if let Some(merge) = merge {
            params.longest_short = self.short_slots.max(self.long_slots);
            self.list_merges(merge, long_grid, (range, params), spreads_pieces, list);
        }
    }

    fn list_merges(
        &self,
        pass: PassId,
        grid: Grid,
        (range, params): (RangeParams, FinishParams),
        spreads_pieces: bool,
        list: &mut Dispatches,
    ) {
        // Each pass doubles the pieces' length, and an even number ends in the output.
        let pieces = range.chunk_length.min(range.count).div_ceil(self.long_slots);
        let passes = pieces.next_power_of_two().ilog2().next_multiple_of(2);
        let at_once = if spreads_pieces { 1 } else { passes.max(1) };
        for first_pass in (0..passes).step_by(at_once as usize) {
            let params = FinishParams { first_pass, end_pass: first_pass + at_once, ..params };
            let skipped = &mut list.then(pass, grid, range, &params.words()).skipped_words;
            skipped[abi::BINDING_MERGE_VALUES as usize] = flag(self.spare.is_paired, range.count);
        }
    }
}
