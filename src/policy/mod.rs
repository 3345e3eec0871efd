//! Every number that suits one family of devices better than another. No legal value changes a result.
#![forbid(unsafe_code)]

mod families;
mod fit;

pub(crate) use families::Family;

use std::ops::RangeInclusive;

/// What a workgroup holds: `items` keys in the registers of each of `group` invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub group: u32,
    pub items: u32,
}

impl Tile {
    pub const fn slots(self) -> u32 {
        self.group * self.items
    }

    /// The most buckets that a partition with this tile can tell apart. Their thresholds must fit its cells.
    pub const fn most_buckets(self) -> u32 {
        1 << (self.slots() * 2 / 5).ilog2()
    }
}

/// The values that a setting may have on any device.
#[derive(Clone, Debug)]
pub(crate) struct Legal {
    pub range: RangeInclusive<u32>,
    pub only_powers_of_two: bool,
}

pub(crate) const fn any(range: RangeInclusive<u32>) -> Legal {
    Legal { range, only_powers_of_two: false }
}

pub(crate) const fn powers(range: RangeInclusive<u32>) -> Legal {
    Legal { range, only_powers_of_two: true }
}

/// One number of a policy, by name.
pub(crate) struct Field {
    pub name: &'static str,
    pub legal: Legal,
    pub place: fn(&mut Policy) -> &mut u32,
}

macro_rules! policy {
    (
        tiles { $($(#[$tile_doc:meta])* $tile:ident: $items:expr,)* }
        numbers { $($(#[$doc:meta])* $number:ident: $legal:expr,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct Policy {
            $($(#[$tile_doc])* pub $tile: Tile,)*
            $($(#[$doc])* pub $number: u32,)*
        }

        pub(crate) const FIELDS: &[Field] = &[
            $(
                Field {
                    name: concat!(stringify!($tile), ".group"),
                    legal: powers(64..=1024),
                    place: |policy| &mut policy.$tile.group,
                },
                Field {
                    name: concat!(stringify!($tile), ".items"),
                    legal: $items,
                    place: |policy| &mut policy.$tile.items,
                },
            )*
            $(Field { name: stringify!($number), legal: $legal, place: |policy| &mut policy.$number },)*
        ];

        impl Policy {
            fn tiles(&mut self) -> impl Iterator<Item = (&'static str, &mut Tile)> {
                [$((stringify!($tile), &mut self.$tile)),*].into_iter()
            }
        }
    };
}

policy! {
    tiles {
        /// Sorts the longest run that stays on chip.
        largest: powers(2..=16),
        /// Sorts a whole buffer that fits it. Few items keep that one workgroup's time short.
        lone: powers(2..=16),

        // The tiles of a split may also have an odd number of items, which takes less shared memory.
        /// Groups keys by bucket.
        partition: any(2..=16),
        /// Sorts the usual buckets.
        finish: any(2..=16),
        /// Sorts the buckets that are too long for `finish`. It also partitions the largest buffers that take one level.
        long_finish: any(2..=16),
        /// With `graded_tiles`, it both partitions and finishes a whole buffer of few keys.
        small_split: any(2..=16),
        /// These two take the next larger buffers.
        medium_partition: any(2..=16),
        medium_finish: any(2..=16),
        /// Holds the samples of a whole buffer that one dispatch ranks. More of them take a second dispatch.
        draw: powers(2..=8),
        /// Sorts the sample of one of many nodes.
        sample: powers(2..=16),

        /// Groups keys by digit. Many items share the cost of its counters, and make the stretches that it writes long.
        radix: any(2..=31),
        /// Keeps the first k of a slice of up to 32 such tiles, for a k of up to three quarters of one.
        filter: powers(2..=16),
        /// Selects a larger k, with as many histogram bins as it has slots. It also lists segments.
        select: powers(2..=16),
    }
    numbers {
        /// The subgroup width to ask for, where the device offers a choice.
        lanes: powers(4..=128),
        /// The width to emulate in shared memory. One that the hardware runs in step keeps ranks in order.
        fallback_lanes: powers(4..=128),
        /// The smallest workgroup that keeps the device busy.
        min_group: powers(64..=256),
        /// 1 gives runs on chip and splits a choice of tiles by size. 0 compiles only the largest.
        graded_tiles: any(0..=1),

        /// Runs up to this length share a tile and go through the network, as do chunks of nearly twice that.
        longest_short_run: powers(16..=512),
        /// The network's most items for bare 32-bit keys in chunks, for other chunks, and for segments.
        bare_chunk_items: powers(4..=16),
        chunk_items: powers(4..=16),
        segment_items: powers(4..=16),
        /// 1 gives runs that fill at most three quarters of their slots a network with that share of the items.
        three_quarter_tiles: any(0..=1),
        /// The network shuffles across this many bits of the invocation index, and transposes beyond.
        shuffle_bits: any(0..=7),
        /// How many of the network's merges across invocations may be straight code.
        written_merges: any(0..=6),
        /// 1 has multiply-adds do some of the network's comparing.
        multiplies: any(0..=1),
        /// Bins give way to counting if they need more merge phases than this for each of its passes.
        merge_phases_per_pass: any(1..=16),
        /// The most bits of one counting pass on chip.
        digit_bits: any(4..=11),

        /// A sort of segments up to both of these sizes does not list them by length first.
        direct_keys: any(0..=1 << 22),
        direct_segments: any(0..=1 << 15),

        /// The most buckets of one of many nodes.
        fanout: powers(8..=1024),
        /// The most buckets of a whole buffer that takes one level, as far as the partition's tile can tell them apart.
        wide_fanout: powers(8..=4096),
        /// Up to this many keys, scratch has room to merge a bucket that is too long for any tile without another dispatch.
        merge_room_keys: any(0..=1 << 21),
        /// How full buckets make the `finish` tile on average, in percent. Those that overflow go to `long_finish`.
        fill: any(25..=100),
        /// Samples for each bucket of a whole buffer, or up to twice as many if it has few buckets. Other nodes take
        /// two or three times as many, if they fit `sample`.
        samples_per_bucket: any(1..=256),

        /// Whole buffers that are compared by at most this many bits take the radix sort.
        radix_bits: any(0..=64),
        radix_digit_bits: any(2..=10),
        /// Up to this many tiles, the radix sort's scatter adds up their counts itself, which saves a dispatch.
        unscanned_tiles: any(0..=128),

        /// Up to this many idle workgroups cost less than a barrier for indirect arguments.
        idle_groups: any(0..=65_535),
        /// Up to this many idle workgroups cost less than a dispatch to size the grid.
        unsized_groups: any(0..=65_535),
        /// Workgroups of the `long_finish` tile that the device runs at once.
        overflow_groups: any(1..=65_535),
        /// The most keys that an invocation holds for the top-k of short rows. Below 8, those rows are sorted.
        short_top_items: powers(4..=16),
        /// Enough workgroups for a filter to fill the device.
        filter_groups: any(1..=65_535),
        /// The same for a selection. Each pays for a histogram.
        select_groups: any(256..=65_535),
    }
}
