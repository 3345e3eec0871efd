//! The end of a split: sorts each bucket on chip, and merges the pieces of those that are too long.

use super::geometry::{Geometry, Tree};
use super::levels::Levels;
use crate::error::Result;
use crate::limits::Limits;
use crate::plan::{Bindings, Builder, Dispatches, Grid, PassId, Resource, SCRATCH_ALIGNMENT};
use crate::shader::Module;
use crate::shader::abi::{self, Constants, MergeParams, RangeParams, flag};
use crate::sort::helpers::queue_grid;
use crate::sort::job::{Job, SPARE};

pub(super) struct Finish {
    limits: Limits,
    overflow_groups: u32,
    largest_slots: u32,
    /// Up to this many keys, the spare copy has room for as many again, in which `long` merges at once.
    most_merged_at_once: u32,
    short: Option<PassId>,
    long: PassId,
    merge: Option<PassId>,
}

/// The merge room starts at a multiple of this many keys.
fn aligned_keys(job: &Job) -> u32 {
    SCRATCH_ALIGNMENT as u32 / job.key_bytes.min(4)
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
        let (policy, limits, spare) = (builder.policy, builder.limits, job.pair(SPARE));
        let most_bound = (limits.max_binding_bytes / job.widest_bytes() / 2).min(policy.merge_room_keys.into()) as u32;
        let most_merged_at_once = most_bound / aligned_keys(job) * aligned_keys(job);
        let largest_slots = policy.largest.slots();
        let mut pass = |name, module, tile, bind| {
            builder.pass(name, module, Constants { finish_tile: largest_slots, ..builder.constants(job, tile) }, bind)
        };
        let bind = Bindings::default().work(work).settled(work).output(job.full_output());
        let merging = bind.at(abi::BINDING_MERGE_KEYS, spare.keys).at(abi::BINDING_MERGE_VALUES, spare.values);
        let short = tree
            .finishes_short
            .then(|| pass(c"finish short", Module::SplitFinishShort, geometry.finish_short, bind.input(spare)));
        let long = pass(c"finish", Module::SplitFinish, policy.largest, merging.input(spare))?;
        let merge = tree.spreads_pieces || keys > most_merged_at_once;
        let merge = merge.then(|| pass(c"merge", Module::SplitMerge, policy.largest, merging));
        let (short, merge, overflow_groups) = (short.transpose()?, merge.transpose()?, policy.overflow_groups);
        Ok(Self { limits, overflow_groups, largest_slots, most_merged_at_once, short, long, merge })
    }

    /// The pass that has a workgroup for each bucket.
    pub fn first_pass(&self) -> PassId {
        self.short.unwrap_or(self.long)
    }

    /// Workgroups for a queue that is mostly empty. Each takes several entries if it is not.
    fn overflow_grid(&self, tree: &Tree, range: RangeParams, queue: u32, most_entries: u32) -> Grid {
        let is_counted = range.flags & (abi::READS_COUNT | abi::READS_CHUNK_COUNTS | abi::READS_SEGMENTS) != 0;
        match (tree.spreads_pieces, is_counted) {
            (true, true) => queue_grid(queue),
            (true, false) => most_entries.into(),
            (false, _) => self.limits.looping_groups(most_entries, 2, most_entries.min(self.overflow_groups)).into(),
        }
    }

    /// `buckets` has a workgroup for each of the last level's.
    pub fn list(&self, job: &Job, levels: &Levels, mut range: RangeParams, mut buckets: Grid, list: &mut Dispatches) {
        let (tree, count) = (&levels.tree, range.count);
        let room = count.next_multiple_of(aligned_keys(job)).min(self.most_merged_at_once);
        job.reserve_pair(SPARE, count.max(2 * room), list);
        job.reserve_full_output(count, list);
        let merge = self.merge.filter(|_| tree.spreads_pieces || count > room);
        range.flags |= flag(tree.spreads_pieces, abi::SPREADS_PIECES) | flag(merge.is_none(), abi::HAS_MERGE_ROOM);
        if let Some((pass, params)) = self.short.zip(levels.finish_short) {
            list.then(pass, buckets, range, &params.words());
            // Only the first kernel takes the node's own buckets.
            range.flags &= !abi::KNOWN_NODE;
            buckets = self.overflow_grid(tree, range, params.bucket_queue, levels.long_buckets);
        }
        let skipped = &mut list.then(self.long, buckets, range, &levels.finish.words()).skipped_words;
        skipped[abi::BINDING_MERGE_KEYS as usize] = room * job.key_bytes / 4;
        skipped[abi::BINDING_MERGE_VALUES as usize] = room * job.value_words;
        range.flags &= !abi::KNOWN_NODE;

        let Some(pass) = merge else { return };
        // Each pass doubles the pieces' length, and an even number ends in the output.
        let pieces = range.chunk_length.min(count).div_ceil(self.largest_slots);
        let passes = pieces.next_power_of_two().ilog2().next_multiple_of(2);
        let (queue, entries) = (levels.finish.bucket_queue, levels.finish.buckets);
        let at_once = if tree.spreads_pieces { 1 } else { passes };
        for first_pass in (0..passes).step_by(at_once.max(1) as usize) {
            let params = MergeParams { queue, entries, first_pass, end_pass: first_pass + at_once };
            list.then(pass, self.overflow_grid(tree, range, queue, levels.merges), range, &params.words());
        }
    }
}
