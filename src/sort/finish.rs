//! The end of a split: sorts each bucket on chip, and merges the pieces of those that are too long.

use super::builder::{Bind, Builder, queue_grid};
use super::geometry::{Geometry, Tree};
use super::job::{Job, Pair};
use super::levels::Levels;
use crate::error::Result;
use crate::plan::{Dispatch, Grid, Profile, Region, Resource, SCRATCH_ALIGNMENT};
use crate::shader::Module;
use crate::shader::abi::{self, Constants, KeyParams, MergeParams, RangeParams};

/// The buffers that a split moves its keys between. The last level writes the spare copy.
#[derive(Clone, Copy)]
pub(super) struct Copies {
    pub output: Pair,
    pub spare: Pair,
    /// The end of the spare copy, which counts up to `most_merged_at_once` do not reach.
    merge_room: Pair,
    most_merged_at_once: u32,
}

impl Copies {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        let most_bound = (builder.profile.max_binding_bytes / job.widest_bytes() / 2).min(u32::MAX.into()) as u32;
        let aligned_keys = SCRATCH_ALIGNMENT as u32 / job.key_bytes.min(4);
        let room = job.capacity.next_multiple_of(aligned_keys).min(builder.policy.merge_room_keys).min(most_bound);
        let room = room / aligned_keys * aligned_keys;
        let spare = builder.spare_pair(job, job.capacity.max(2 * room))?;
        let second_half = |resource, element_bytes: u32| match (resource, u64::from(room) * u64::from(element_bytes)) {
            (Resource::Scratch(region), bytes @ 1..) => {
                Resource::Scratch(Region { offset: region.offset + bytes, bytes })
            }
            _ => resource,
        };
        let merge_room = Pair {
            keys: second_half(spare.keys, job.key_bytes),
            values: second_half(spare.values, 4 * job.value_words),
        };
        Ok(Self {
            output: builder.full_output(job, job.capacity.into())?,
            spare,
            merge_room,
            most_merged_at_once: room,
        })
    }
}

pub(super) struct Finish {
    key: KeyParams,
    profile: Profile,
    work: Region,
    overflow_groups: u32,
    largest_slots: u32,
    most_merged_at_once: u32,
    short: Option<usize>,
    long: usize,
    merge: Option<usize>,
}

impl Finish {
    /// `trees` are all kinds that the split may have.
    pub fn new(
        builder: &mut Builder,
        job: &Job,
        work: Region,
        geometry: &Geometry,
        copies: Copies,
        trees: &[Tree],
    ) -> Result<Self> {
        let Copies { output, spare, merge_room, most_merged_at_once } = copies;
        let largest = builder.policy.largest;
        let spreads_pieces = trees.iter().any(|tree| tree.spreads_pieces);
        builder.uses_indirect |= spreads_pieces;
        let mut pass = |name, module, tile, bind| {
            builder.pass(name, module, Constants { finish_tile: largest.slots(), ..builder.constants(job, tile) }, bind)
        };
        let bind = Bind::default().work(work).settled(work).output(output);
        let merging_in =
            |room: Pair| bind.at(abi::BINDING_MERGE_KEYS, room.keys).at(abi::BINDING_MERGE_VALUES, room.values);
        let short = trees.iter().any(|tree| tree.finishes_short);
        let short =
            short.then(|| pass(c"finish short", Module::SplitFinishShort, geometry.finish_short, bind.input(spare)));
        let long = pass(c"finish", Module::SplitFinish, largest, merging_in(merge_room).input(spare))?;
        let merge = spreads_pieces || job.capacity > most_merged_at_once;
        let merge = merge.then(|| pass(c"merge", Module::SplitMerge, largest, merging_in(spare)));
        Ok(Self {
            key: job.key,
            profile: builder.profile,
            work,
            overflow_groups: builder.policy.overflow_groups,
            largest_slots: largest.slots(),
            most_merged_at_once,
            short: short.transpose()?,
            long,
            merge: merge.transpose()?,
        })
    }

    /// Each pass doubles the pieces' length, and an even number ends in the output.
    fn merge_passes(&self, keys: u32) -> u32 {
        keys.div_ceil(self.largest_slots).next_power_of_two().ilog2().next_multiple_of(2)
    }

    pub fn most_dispatches(&self, capacity: u32) -> u32 {
        2 + if self.profile.has_loop_budget { self.merge_passes(capacity) } else { 1 }
    }

    /// Workgroups for a queue that is mostly empty. Each takes several entries if it is not.
    fn overflow_grid(&self, tree: &Tree, queue: u32, most_entries: u32) -> Grid {
        match (tree.spreads_pieces, self.profile.has_loop_budget) {
            (true, _) => queue_grid(self.work, queue),
            (false, true) => self.profile.grid(most_entries.div_ceil(2)),
            (false, false) => self.profile.grid(most_entries.min(self.overflow_groups)),
        }
    }

    /// `buckets` has a workgroup for each of the last level's.
    pub fn emit(&self, levels: &Levels, range: RangeParams, mut buckets: Grid, emit: &mut dyn FnMut(Dispatch)) {
        let tree = &levels.tree;
        let merge = self.merge.filter(|_| tree.spreads_pieces || range.count > self.most_merged_at_once);
        let flag = |is_set: bool, flag| if is_set { flag } else { 0 };
        let flags = flag(tree.spreads_pieces, abi::SPREADS_PIECES) | flag(merge.is_none(), abi::HAS_MERGE_ROOM);
        let passes = self.merge_passes(range.chunk_length.min(range.count));
        let mut range = RangeParams { flags: range.flags | flags, ..range };
        let mut run = |pass, grid, params: &[u32]| {
            emit(Dispatch::new(pass, grid, &self.key, &range, &[params]));
            // Only the first kernel takes the node's own buckets.
            range.flags &= !abi::KNOWN_NODE;
        };
        if let Some((pass, params)) = self.short.zip(levels.finish_short) {
            run(pass, buckets, &params.words());
            buckets = self.overflow_grid(tree, params.bucket_queue, levels.long_buckets);
        }
        run(self.long, buckets, &levels.finish.words());

        let Some(pass) = merge else { return };
        let (queue, entries) = (levels.finish.bucket_queue, levels.finish.buckets);
        let at_once = if tree.spreads_pieces { 1 } else { passes };
        for first_pass in (0..passes).step_by(at_once.max(1) as usize) {
            let params = MergeParams { queue, entries, first_pass, end_pass: first_pass + at_once };
            run(pass, self.overflow_grid(tree, queue, levels.merges), &params.words());
        }
    }
}
