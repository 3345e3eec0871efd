//! Every number that suits one family of devices better than another. No legal value changes a result.
#![forbid(unsafe_code)]

mod families;
mod fit;

pub(crate) use families::Family;

use std::ops::RangeInclusive;

/// The least slots of a partition's tile for each bucket: its classifier must fit the tile's cells.
pub(crate) const SLOTS_PER_BUCKET: u32 = 4;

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
        tiles { $($(#[$tile_doc:meta])* $tile:ident,)* }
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
                    legal: powers(2..=16),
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
        /// Sorts the longest run that stays on chip, and the longest buckets.
        largest,
        /// Sorts a whole buffer that fits it. Few items keep that one workgroup's time short.
        lone,
        /// Sorts the usual buckets of a large split.
        finish,
        /// Sorts a node's sample.
        sample,
        /// Sorts the sample of a whole buffer if it fits, or else one list of it.
        sample_list,
        partition,
        /// Partitions by up to `wide_fanout` splitters, and buffers too long for two levels of `partition`.
        wide_partition,
        radix,
        /// Keeps the first k of a slice of up to 32 such tiles, for a k of up to three quarters of one.
        filter,
        /// Selects a larger k, with as many histogram bins as it has slots. It also lists segments.
        select,
    }
    numbers {
        /// The subgroup width to ask for, where the device offers a choice.
        lanes: powers(4..=128),
        /// The width to emulate in shared memory. One that the hardware runs in step keeps ranks in order.
        fallback_lanes: powers(4..=128),
        /// The smallest workgroup that keeps the device busy.
        min_group: powers(64..=256),
        /// 1 gives runs on chip a choice of up to four tiles. 0 compiles only the largest.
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

        /// The most buckets of a node.
        fanout: powers(8..=1024),
        /// The same where one level can then split a whole buffer. No more than `fanout` turns that off.
        /// The `partition` tile takes up to a quarter of its slots in buckets, and `wide_partition` takes more.
        wide_fanout: powers(8..=4096),
        /// Up to this many keys, dispatches cost more than idle invocations: one level fills `largest` tiles by half.
        few_keys: any(0..=1 << 24),
        /// Up to this many keys, scratch has room to merge a long bucket without another dispatch.
        merge_room_keys: any(0..=1 << 21),
        /// How full buckets make the `finish` tile on average, in percent. Those that overflow cost a second kernel.
        fill: any(25..=100),
        /// The same up to `roomy_keys`, where any overflow at all costs more than emptier tiles do.
        roomy_fill: any(25..=100),
        roomy_keys: any(0..=1 << 30),
        /// The same for a wide level, which has fewer samples. Out of buckets, it may go up to `roomy_fill`.
        wide_fill: any(25..=100),
        /// Samples for each bucket, as far as the `sample` tile holds them.
        samples_per_bucket: any(1..=256),
        /// The same for a wide level, whose sample has up to `most_sample_lists` tiles.
        wide_samples_per_bucket: any(1..=256),
        most_sample_lists: any(1..=32),
        /// A sample of up to this many keys is rather cut to one tile than given a dispatch to join its lists.
        single_list_samples: any(0..=1 << 20),

        /// Whole buffers that are compared by at most this many bits take the radix sort.
        radix_bits: any(0..=64),
        radix_digit_bits: any(2..=10),
        /// Up to this many tiles, the radix sort's scatter adds up their counts itself, which saves a dispatch.
        unscanned_tiles: any(0..=128),

        /// Up to this many idle workgroups cost less than a barrier for indirect arguments.
        idle_groups: any(0..=65_535),
        /// Up to this many idle workgroups cost less than a dispatch to size the grid.
        unsized_groups: any(0..=65_535),
        /// Workgroups that share the rare long buckets.
        overflow_groups: any(1..=65_535),
        /// The most keys that an invocation holds for the top-k of short rows. Below 8, those rows are sorted.
        short_top_items: powers(4..=16),
        /// Enough workgroups for a filter to fill the device.
        filter_groups: any(1..=65_535),
        /// The same for a selection. Each pays for a histogram.
        select_groups: any(256..=65_535),
    }
}
