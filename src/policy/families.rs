//! One policy for each family of devices.

use super::{Policy, Tile};

const fn tile(group: u32, items: u32) -> Tile {
    Tile { group, items }
}

/// Measured on an H100's graphics queue, where a multiprocessor has 48 KiB of shared memory for all its workgroups.
const NVIDIA: Policy = Policy {
    // The most that 48 KiB hold.
    largest: tile(1024, 8),
    // 1,024 pairs take 10 us, and 12 in the largest tile.
    lone: tile(512, 4),
    // Two workgroups fit, and hide each other's waits. With 9 items, 6 million depths take 8% longer.
    partition: tile(512, 11),
    finish: tile(512, 11),
    long_finish: tile(1024, 11),
    // 16,384 pairs take a fifth longer with 5 items.
    small_split: tile(512, 3),
    // Three workgroups fit.
    medium_partition: tile(512, 5),
    medium_finish: tile(1024, 7),
    // Ranking twice as many takes as long as a second dispatch.
    draw: tile(512, 4),
    // The most whose indices fit beside it. 1,024 x 4 is no faster.
    sample: tile(512, 8),
    // 10 million pairs by 13 bits take a tenth longer with 512 x 5, and three tenths with 512 x 11.
    radix: tile(256, 21),
    // Two workgroups fit. 256 rows of 128,256 take 13% longer with 1,024 invocations.
    filter: tile(512, 8),
    // 11 bits a pass.
    select: tile(256, 8),

    // The only width.
    lanes: 32,
    fallback_lanes: 32,
    // A multiprocessor takes too few workgroups for smaller ones to fill it.
    min_group: 128,
    // A short run leaves most of a large tile idle.
    graded_tiles: 1,

    // Bins are faster beyond.
    longest_short_run: 512,
    // 2^26 keys in chunks of 256 take 273 us with 8 items, 209 with 16 and 231 with 32.
    bare_chunk_items: 16,
    // 2^24 pairs in chunks of 1,024 take 156 us with 8 items, and 141 with 16.
    chunk_items: 16,
    // 2^24 keys in segments of 8 take 68 us, and 102 with 16 items.
    segment_items: 8,
    // A run a little over a power of two would leave half of the next tile idle.
    three_quarter_tiles: 1,
    // Chunks of 512 take 8% longer with 1 bit, and 2% with 2.
    shuffle_bits: 3,
    // Each takes half the time of the loop.
    written_merges: 6,
    // Multiply-adds run beside comparisons, at the same rate.
    multiplies: 1,
    // With 4, 2 million Morton codes take 6% less time, and larger sorts up to 1% more.
    merge_phases_per_pass: 5,
    // Two passes then take the 22 bits in which the keys of a bucket often differ.
    digit_bits: 11,

    // 83,883 pairs in 2,003 segments take 20 us, and 36 with a list. The limits themselves are not measured.
    direct_keys: 1 << 18,
    direct_segments: 1 << 14,

    // Tables of two bytes for each tile and bucket then stay near 2% of the keys.
    fanout: 256,
    // One level then reaches 2^24 keys.
    wide_fanout: 4096,
    // The most that the bound on scratch allows.
    merge_room_keys: 1 << 21,
    // About one bucket in twenty-five overflows with 16 samples, and one in a hundred with 32. 60% and 76% take as long.
    fill: 68,
    // With 4,096 buckets, more would often overflow what `choose.comp` keeps of an interval.
    samples_per_bucket: 16,

    // Up to two digits, it makes fewer passes over the keys than a split.
    radix_bits: 16,
    // Its table then stays near 3% of 32-bit pairs.
    radix_digit_bits: 8,
    // 250,000 pairs take 27 us by 16 bits, and 32 with the scan. 450,000 still gain 14%.
    unscanned_tiles: 112,

    // A barrier for arguments takes 3 us more than another.
    idle_groups: 512,
    // A dispatch and its barrier take 5 us.
    unsized_groups: 1024,
    // One for each multiprocessor.
    overflow_groups: 132,
    // 65,536 rows of 256 take 10% longer with 8.
    short_top_items: 16,
    // Two for each multiprocessor.
    filter_groups: 264,
    // Eight for each multiprocessor.
    select_groups: 1024,
};

// No policy below has been timed. Their reasons come from the compilers' statistics (`make compilers`). A field that
// a policy does not name has NVIDIA's value.

const GENERIC: Policy = Policy {
    // Unmeasured: most GPUs are said to multiply integers at a quarter of the rate at which they compare.
    multiplies: 0,
    // Unmeasured: less code for a compiler that nobody has tried.
    bare_chunk_items: 8,
    written_merges: 3,
    // With 16, pairs take 6 s to compile on AMD.
    chunk_items: 8,
    // With 21 items, Intel's compiler spills, and AMD's takes over 100 registers.
    radix: tile(512, 8),
    ..NVIDIA
};

const AMD: Policy = Policy {
    // RADV 22.3 takes up to 2.5 s to compile the network with 6 items, and 3.6 s with 8.
    bare_chunk_items: 4,
    chunk_items: 4,
    segment_items: 4,
    three_quarter_tiles: 0,
    // With 3, it takes 40% longer still.
    written_merges: 0,
    ..GENERIC
};

const INTEL: Policy = Policy {
    // A thread's registers are shared among its lanes. With 16, pairs spill up to 100 times even with 4 items.
    lanes: 8,
    fallback_lanes: 8,
    // Iris Xe pins no more than 64 subgroups.
    largest: tile(512, 8),
    // With 11 items, the long finish spills 268 times for the widest elements.
    long_finish: tile(512, 7),
    finish: tile(256, 9),
    medium_finish: tile(512, 5),
    // With 8, pairs spill twice in chunks and 28 times in segments.
    chunk_items: 4,
    segment_items: 4,
    // With their 6 items, segments of half floats with values spill 5 times.
    three_quarter_tiles: 0,
    ..GENERIC
};

const APPLE: Policy = Policy {
    // 512 invocations get 208 registers each, so pairs spill with 8 items. 256 x 8 takes twice as long to compile.
    largest: tile(512, 4),
    // The long finish spills over twice as often with 15 items, and more still with 512 invocations.
    long_finish: tile(256, 11),
    finish: tile(256, 7),
    medium_finish: tile(512, 5),
    sample: tile(512, 4),
    // The network takes about 2 s to compile with 6 items, and 3 to 5 s with 8.
    bare_chunk_items: 4,
    chunk_items: 4,
    segment_items: 4,
    three_quarter_tiles: 0,
    ..GENERIC
};

/// Only Adreno's compiler has seen this policy.
const MOBILE: Policy = Policy {
    // Unmeasured: Mali is said to run 16 lanes in step. Adreno has 64 or 128.
    fallback_lanes: 16,
    // The most that Adreno's 32 KiB hold.
    largest: tile(512, 8),
    // With 512 invocations, the long finish spills from 7 items. With 1,024, the short one does too.
    long_finish: tile(256, 11),
    finish: tile(256, 7),
    medium_finish: tile(512, 5),
    ..GENERIC
};

/// Software drivers spend more time compiling kernels than running them, so these are few and small.
const CPU: Policy = Policy {
    // AVX2.
    fallback_lanes: 8,
    largest: tile(256, 4),
    lone: tile(256, 4),
    partition: tile(256, 4),
    finish: tile(256, 4),
    long_finish: tile(256, 5),
    draw: tile(128, 4),
    sample: tile(256, 4),
    radix: tile(256, 4),
    filter: tile(256, 4),
    select: tile(128, 2),
    graded_tiles: 0,
    bare_chunk_items: 4,
    chunk_items: 4,
    segment_items: 4,
    written_merges: 0,
    wide_fanout: 64,
    merge_room_keys: 0,
    // Its three small kernels compile in a sixth of the time of a split's.
    radix_bits: 32,
    ..GENERIC
};

/// For tests: a GPU's algorithms on tiles so small that a few thousand keys reach every boundary.
const TINY: Policy = Policy {
    largest: tile(64, 4),
    lone: tile(64, 4),
    partition: tile(64, 3),
    finish: tile(64, 3),
    long_finish: tile(64, 5),
    small_split: tile(64, 2),
    medium_partition: tile(64, 2),
    medium_finish: tile(64, 4),
    draw: tile(64, 4),
    sample: tile(64, 4),
    radix: tile(64, 4),
    filter: tile(64, 4),
    select: tile(64, 2),
    min_group: 64,
    fanout: 16,
    wide_fanout: 64,
    merge_room_keys: 2048,
    radix_bits: 8,
    unscanned_tiles: 8,
    overflow_groups: 2,
    ..CPU
};

/// Its position is its number for the tuning `family`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Generic,
    Nvidia,
    Amd,
    Intel,
    Apple,
    Mobile,
    Cpu,
    Tiny,
}

impl Family {
    pub const ALL: [Self; 8] = {
        use Family::*;
        [Generic, Nvidia, Amd, Intel, Apple, Mobile, Cpu, Tiny]
    };

    pub fn policy(self) -> Policy {
        match self {
            Self::Generic => GENERIC,
            Self::Nvidia => NVIDIA,
            Self::Amd => AMD,
            Self::Intel => INTEL,
            Self::Apple => APPLE,
            Self::Mobile => MOBILE,
            Self::Cpu => CPU,
            Self::Tiny => TINY,
        }
    }
}
