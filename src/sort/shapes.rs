//! Tile shapes for a device. The times are from an H100 or H200, for 2^24 `u32` keys unless they say otherwise.

use super::job::Job;
use crate::Tuning;
use crate::plan::Profile;
use crate::shader::abi::KEYS_PER_COLUMN;

/// A workgroup's tile: `items` keys in the registers of each of `group` invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub group: u32,
    pub items: u32,
}

impl Shape {
    pub fn slots(self) -> u32 {
        self.group * self.items
    }
}

/// No kernel needs more shared memory than this for each slot of the largest tile.
const BYTES_PER_SLOT: u32 = 6;
/// With 16, half as many invocations fit into 48 KiB: partitioning takes 87 us instead of 76.
const USUAL_ITEMS: u32 = 8;
const MOST_ITEMS: u32 = 16;
/// Longer merges transpose. Chunks of 512 take 8% longer with 1 bit, and 2% with 2.
const MOST_SHUFFLE_BITS: u32 = 3;

/// The tiles and bucket sizes of the sample sort.
#[derive(Clone, Copy, Debug)]
pub(super) struct SplitShapes {
    /// For the nodes that the input holds, and for later ones.
    pub first_sample: Shape,
    pub sample: Shape,
    pub partition: Shape,
    pub finish_short: Shape,
    pub finish: Shape,
    /// Up to here one level into long buckets serves any runs, and dispatches cost more than idle invocations.
    pub most_few_keys: u32,
    /// The mean length of the buckets that `finish_short` gets.
    pub short_bucket_length: u32,
    /// Up to this many keys, those buckets are an eighth shorter.
    pub most_roomy_keys: u32,
    /// The most buckets that a node can have.
    pub max_fanout: u32,
    /// Words of a key and its value.
    element_words: u32,
}

impl SplitShapes {
    /// The mean fanout with several levels, where nodes vary in length and need some to spare.
    fn deep_fanout(&self) -> u32 {
        // The tables have two bytes for each tile and bucket, and must stay under 5% of the elements.
        (self.max_fanout * 27 / 32).min(self.partition.slots() * self.element_words * 2 / 55)
    }

    /// The longest run that this many levels split into short buckets.
    pub fn reach(&self, levels: u32) -> u64 {
        let fanout = if levels == 1 { self.max_fanout } else { self.deep_fanout() };
        u64::from(self.short_bucket_length) * u64::from(fanout).pow(levels)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Shapes {
    /// The largest tile. Longer runs are split.
    pub largest: Shape,
    /// The smallest workgroup that fills the device.
    pub min_group: u32,
    /// Runs up to this length share a tile.
    pub short_max: u32,
    lanes: u32,
    /// Shuffles reach across this many bits of the invocation index.
    lane_bits: u32,
    /// Few and small kernels, where compiling them costs more than running them.
    frugal: bool,
    /// Beyond this many keys, a split takes the most items that still leave room for more workgroups.
    most_sparse_keys: u32,
}

impl Shapes {
    pub fn new(profile: &Profile, tuning: &Tuning) -> Self {
        let small_tiles = tuning.small_tiles == Some(1);
        let largest = match (small_tiles, profile.is_cpu) {
            (true, _) => Shape { group: profile.lanes.max(64), items: 4 },
            (false, true) => Shape { group: 128, items: USUAL_ITEMS },
            (false, false) => {
                let max_group = 1 << profile.max_invocations.min(1024).ilog2();
                let slots =
                    (1 << (profile.shared_bytes / BYTES_PER_SLOT).ilog2()).min(8192).min(max_group * MOST_ITEMS);
                let group = (slots / USUAL_ITEMS).min(max_group);
                Shape { group, items: slots / group }
            }
        };
        let shuffles = profile.native_subgroups || tuning.emulated_lanes.is_some();
        Self {
            largest,
            min_group: largest.group.min(128),
            short_max: (largest.slots() / 4).min(512),
            lanes: profile.lanes,
            lane_bits: if shuffles { profile.lanes.ilog2() } else { 0 },
            most_sparse_keys: match tuning.dense_tiles {
                Some(1) => 0,
                // An H100's `most_few_keys`, which itself depends on the tiles that this picks.
                None if profile.has_spare_shared => largest.slots() * 144,
                _ => u32::MAX,
            },
            frugal: small_tiles || profile.is_cpu,
        }
    }

    /// A tile no larger than the largest.
    fn tile(&self, slots: u32) -> Shape {
        let group = (slots / USUAL_ITEMS).clamp(self.min_group, self.largest.group);
        Shape { group, items: (slots / group).max(2) }
    }

    /// The same tile in as few invocations as can hold it.
    fn dense(&self, shape: Shape) -> Shape {
        let group = (shape.slots() / MOST_ITEMS).max(self.min_group);
        Shape { group, items: shape.slots() / group }
    }

    fn max_fanout(&self, partition: Shape) -> u32 {
        (partition.slots() / KEYS_PER_COLUMN).min(self.most_ranked(partition))
    }

    pub fn split(&self, job: &Job, one_run: bool) -> SplitShapes {
        let half = self.tile(self.largest.slots() / 2);
        let dense_if = |narrow: bool, shape| match narrow && job.capacity > self.most_sparse_keys {
            true => self.dense(shape),
            false => shape,
        };
        // Two workgroups of half tiles share a multiprocessor's 48 KiB, and hide each other's waits.
        let partition = dense_if(job.is_bare(), if self.frugal { self.largest } else { half });
        let mut shapes = SplitShapes {
            first_sample: half,
            sample: half,
            partition,
            // Tiles of a quarter are 10% faster, and lose that again to deeper trees and overflow.
            finish_short: dense_if(job.key_words == 1 && job.value_words <= 1, half),
            finish: self.largest,
            most_few_keys: self.largest.slots() * 9 / 16 * self.max_fanout(partition),
            // About one bucket in sixty then overflows.
            short_bucket_length: half.slots() * 3 / 4,
            // Any overflow at all adds 16 us, which below this costs more than emptier tiles do.
            most_roomy_keys: if self.frugal { 0 } else { half.slots() * 1536 },
            max_fanout: self.max_fanout(partition),
            element_words: job.element_words(),
        };
        let is_huge = one_run && u64::from(job.capacity) > shapes.reach(2);
        if is_huge && partition.items == MOST_ITEMS {
            // Tables half as large allow two levels for longer: 2^27 keys take 2,300 us instead of 2,450.
            shapes.partition = self.dense(self.largest);
        }
        if !self.frugal && one_run && job.capacity > shapes.short_bucket_length * (shapes.max_fanout * 5 / 8).pow(2) {
            // Nodes that vary less need less of the next level's spare fanout.
            shapes.first_sample = self.largest;
        } else if !self.frugal && job.capacity > job.chunk_length && job.chunk_length <= 4 * self.largest.slots() {
            // Many short chunks have few samples each, and take half as long.
            shapes.first_sample = Shape { group: self.min_group, ..half };
            // They have few buckets too, and a last tile that may be nearly empty. Pairs in chunks of 8,193 take
            // 327 us instead of 382.
            shapes.partition = Shape { group: self.min_group, ..partition };
            shapes.max_fanout = self.max_fanout(shapes.partition);
        }
        shapes
    }

    /// Ranking keeps a counter for each subgroup, and a spare, for each bucket and one more. Its user has an
    /// invocation for each bucket.
    pub fn most_ranked(&self, shape: Shape) -> u32 {
        let counters = (shape.slots() + shape.group) / ((shape.group / self.lanes) | 1);
        1 << (counters - 1).min(shape.group).ilog2()
    }

    /// How many steps of a merge go by shuffle.
    pub fn shuffle_bits(&self, shape: Shape) -> u32 {
        if shape.items.is_multiple_of(3) { self.lane_bits } else { self.lane_bits.min(MOST_SHUFFLE_BITS) }
    }

    /// How many merges across invocations to write out, for runs of up to `slots`.
    pub fn written_merges(&self, shape: Shape, slots: u32) -> u32 {
        let written = !self.frugal && self.lane_bits >= MOST_SHUFFLE_BITS && shape.items > 4;
        if written { slots.div_ceil(shape.items).ilog2().min(6) } else { 0 }
    }

    /// The longest chunk for the network, whose cost does not depend on the keys.
    pub fn network_max(&self) -> u32 {
        2 * self.short_max
    }

    /// The tiles for one run each, from the smallest.
    pub fn long_runs(&self) -> impl Iterator<Item = Shape> {
        let slots = (self.short_max.ilog2() + 1..=self.largest.slots().ilog2()).map(|bits| 1u32 << bits);
        slots.filter(|&slots| !self.frugal || slots == self.largest.slots()).map(|slots| self.tile(slots))
    }

    /// The tile for chunks padded to `slots`, a power of two. `bare` keys are sorted without positions.
    pub fn short_runs(&self, slots: u32, bare: bool) -> Shape {
        let items = match bare {
            _ if self.frugal => self.largest.items,
            // 2^26 keys in chunks of 256 take 273 us with 8 items, 209 with 16 and 231 with 32.
            true => (slots / 4).clamp(4, MOST_ITEMS),
            // Pairs in chunks of 1,024 take 156 us with 8 items, and 141 with 16.
            false => (slots / 16).clamp(USUAL_ITEMS, MOST_ITEMS),
        };
        Shape { group: self.min_group.max(slots / items), items }
    }

    /// The same tile for runs of three quarters of `slots`, if shuffles reach across one.
    pub fn three_quarters(&self, shape: Shape, slots: u32) -> Option<Shape> {
        let items = shape.items.max(USUAL_ITEMS);
        let reaches = slots >= 4 && slots <= items << self.lane_bits;
        reaches.then_some(Shape { items: items / 4 * 3, ..shape })
    }

    /// The tile for chunks of three quarters of `slots`, if shuffles reach across one.
    pub fn three_quarter_chunks(&self, shape: Shape, slots: u32, bare: bool) -> Option<Shape> {
        // Every step between invocations is a shuffle here. Chunks of 257 take 108 us with 12 items, and 99 with 24.
        let doubles = bare
            && (256..=self.short_max).contains(&slots)
            && shape.items == MOST_ITEMS
            && shape.slots() * 2 <= self.largest.slots();
        self.three_quarters(Shape { items: shape.items << u32::from(doubles), ..shape }, slots)
    }

    /// The tile that short segments of every length share. Segments of 8 take 68 us, and 102 with 16 items.
    pub fn short_segments(&self) -> Shape {
        Shape { group: self.min_group, items: self.largest.items.min(USUAL_ITEMS) }
    }

    /// The tile of a radix select, which is also its histogram: at most a quarter of the shortest row.
    pub fn select(&self) -> Shape {
        self.tile(self.largest.slots() / 4)
    }
}
