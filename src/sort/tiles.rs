//! The tiles for runs that fit on chip, as they follow from a policy and a run's length.

use crate::limits::Limits;
use crate::policy::{Policy, Tile};

/// The most items that the network's steps are written for.
const MOST_ITEMS: u32 = 16;
/// Merges that are written out as straight code shuffle across this many bits of the invocation index.
/// They also need more items than `LEAST_NETWORK_ITEMS`.
const WRITTEN_SHUFFLE_BITS: u32 = 3;
/// Chunks of bare keys are loaded and stored in vectors of four.
const LEAST_NETWORK_ITEMS: u32 = 4;
/// The most sizes of tile for long runs. A sort of segments has queues for no more.
const MOST_GRADES: u32 = 4;

/// How chunks share a tile.
#[derive(Clone, Copy)]
pub(super) struct Network {
    /// For each chunk: a power of two, or three times one.
    pub slots: u32,
    /// The range of `slots` that the pipeline is compiled for.
    pub least_slots: u32,
    pub most_slots: u32,
    /// Whether chunks fill their slots and are written whole.
    pub dense: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Tiles {
    policy: Policy,
    max_group: u32,
    /// Shuffles reach across this many bits of the invocation index.
    lane_bits: u32,
}

impl Tiles {
    pub fn new(policy: &Policy, limits: &Limits) -> Self {
        let lane_bits = if limits.shuffles { limits.lanes.ilog2() } else { 0 };
        Self { policy: *policy, max_group: limits.max_invocations, lane_bits }
    }

    /// The tiles for runs that take a workgroup each, from the smallest.
    pub fn long_runs(&self) -> impl Iterator<Item = Tile> {
        let Policy { largest, min_group, longest_short_run, graded_tiles, .. } = self.policy;
        let grades = if graded_tiles == 1 { (largest.slots() / longest_short_run).ilog2().min(MOST_GRADES) } else { 1 };
        (0..grades).rev().filter_map(move |halvings| {
            let group = (largest.group >> halvings).max(min_group.min(largest.group));
            let items = (largest.slots() >> halvings) / group;
            (items >= 2).then_some(Tile { group, items })
        })
    }

    /// A network tile of about `items` that holds a run of `slots`.
    fn holding(&self, slots: u32, items: u32) -> Tile {
        let group = (slots / items).max(self.policy.min_group).min(self.max_group);
        Tile { group, items: items.max(slots / group) }
    }

    /// The tile for chunks padded to `slots`, a power of two. `bare` keys are sorted without positions.
    pub fn short_chunks(&self, slots: u32, bare: bool) -> Tile {
        // More items mean fewer steps between invocations. The shortest chunks have no such steps, and gain nothing.
        let items = match bare {
            true => (slots / 4).clamp(LEAST_NETWORK_ITEMS, self.policy.bare_chunk_items),
            false => (slots / 16).max(8).min(self.policy.chunk_items),
        };
        self.holding(slots, items)
    }

    /// The tile that short segments of every length share.
    pub fn short_segments(&self) -> Tile {
        self.holding(self.policy.longest_short_run, self.policy.segment_items)
    }

    /// The tile for runs that fill three quarters of `slots`, if such a run fits in one subgroup.
    pub fn three_quarters(&self, tile: Tile, slots: u32) -> Option<Tile> {
        let items = tile.items.max(8);
        let reaches = slots >= 4 && slots <= items << self.lane_bits;
        (reaches && self.policy.three_quarter_tiles == 1).then_some(Tile { items: items / 4 * 3, ..tile })
    }

    /// The same for chunks. Every step between invocations is a shuffle here, so the longer ones take more items.
    pub fn three_quarter_chunks(&self, tile: Tile, slots: u32, bare: bool) -> Option<Tile> {
        let doubles = bare
            && (MOST_ITEMS * MOST_ITEMS..=self.policy.longest_short_run).contains(&slots)
            && tile.items == MOST_ITEMS
            && tile.slots() * 2 <= self.policy.largest.slots();
        self.three_quarters(Tile { items: tile.items << u32::from(doubles), ..tile }, slots)
    }

    /// How many steps of a merge go by shuffle.
    pub fn shuffle_bits(&self, tile: Tile) -> u32 {
        if tile.items.is_multiple_of(3) { self.lane_bits } else { self.lane_bits.min(self.policy.shuffle_bits) }
    }

    /// How many merges across invocations are straight code rather than a loop, for runs of up to `slots`.
    pub fn written_merges(&self, tile: Tile, slots: u32) -> u32 {
        let can_write = self.lane_bits >= WRITTEN_SHUFFLE_BITS && tile.items > LEAST_NETWORK_ITEMS;
        if can_write { slots.div_ceil(tile.items).ilog2().min(self.policy.written_merges) } else { 0 }
    }
}
