//! The table of shader variants. `build.rs` compiles it.

/// One GLSL entry file with one set of macros.
#[allow(dead_code, reason = "build.rs and the library read different fields")]
pub struct Source {
    pub name: &'static str,
    /// From `glsl/kernels/`.
    pub path: &'static str,
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: &'static [&'static str],
    /// Whether a second variant is built with `VKS_NATIVE_SUBGROUPS`.
    pub uses_subgroups: bool,
}

impl Source {
    #[allow(dead_code, reason = "used by build.rs")]
    pub fn file_name(&self, native: bool) -> String {
        let suffix = if native && self.uses_subgroups { ".native" } else { "" };
        format!("{}{suffix}.spv", self.name)
    }
}

macro_rules! modules {
    ($($name:ident: $path:literal $defines:tt subgroups $subgroups:literal,)*) => {
        /// A shader module.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Module { $($name),* }

        pub const SOURCES: &[Source] = &[$(Source {
            name: stringify!($name),
            path: $path,
            defines: &$defines,
            uses_subgroups: $subgroups,
        }),*];
    };
}

modules! {
    CheckSetup: "validate/setup.comp" [] subgroups false,
    CheckSweep: "validate/sweep.comp" [] subgroups false,
    CheckSweepFloat: "validate/sweep.comp" ["FLOAT_ATOMICS"] subgroups false,
    CheckSegments: "validate/short_segments.comp" [] subgroups true,
    CheckSegmentsFloat: "validate/short_segments.comp" ["FLOAT_ATOMICS"] subgroups true,
    CheckTiles: "validate/segment_tiles.comp" [] subgroups false,
    CheckTilesFloat: "validate/segment_tiles.comp" ["FLOAT_ATOMICS"] subgroups false,
    CheckBoundaries: "validate/boundaries.comp" [] subgroups false,
    StepOffsets: "step/offsets.comp" [] subgroups true,
    StepSumReduce: "step/sum_reduce.comp" [] subgroups true,
    StepSumScan: "step/sum_scan.comp" [] subgroups true,
    StepGather: "step/gather.comp" [] subgroups false,
    StepGatherHalves: "step/gather_halves.comp" [] subgroups false,
    StepInvert: "step/invert.comp" [] subgroups false,
    WidthProbe: "probe/width.comp" [] subgroups true,
    Clear: "common/clear.comp" [] subgroups false,
    SizeGrid: "common/size_grid.comp" [] subgroups false,
    BareChunks: "chunk/bare.comp" ["HOST_COUNTS", "NO_SCRATCH"] subgroups true,
    // A literal lets shaderc unroll the loops, which takes a driver far longer.
    BareChunksOf16Items: "chunk/bare.comp" ["HOST_COUNTS", "NO_SCRATCH", "VKS_ITEMS=16u"] subgroups true,
    BareChunksCounted: "chunk/bare.comp" ["NO_SCRATCH"] subgroups true,
    BareChunksCountedInPlace: "chunk/bare.comp" ["NO_SCRATCH", "IN_PLACE"] subgroups true,
    ShortChunks: "chunk/short.comp" ["MANY_RUNS", "HOST_COUNTS", "NO_SCRATCH"] subgroups true,
    ShortChunksCounted: "chunk/short.comp" ["MANY_RUNS", "NO_SCRATCH"] subgroups true,
    ShortChunksCountedInPlace: "chunk/short.comp" ["MANY_RUNS", "NO_SCRATCH", "IN_PLACE"] subgroups true,
    LongChunks: "chunk/long.comp" ["HOST_COUNTS", "NO_SCRATCH"] subgroups true,
    LongChunksCounted: "chunk/long.comp" ["NO_SCRATCH"] subgroups true,
    LongChunksCountedInPlace: "chunk/long.comp" ["NO_SCRATCH", "IN_PLACE"] subgroups true,
    SegmentBin: "segment/bin.comp" [] subgroups true,
    ShortSegments: "segment/short.comp" ["MANY_RUNS", "MAYBE_IN_PLACE"] subgroups true,
    LongSegments: "segment/long.comp" ["MAYBE_IN_PLACE"] subgroups true,
    DirectShortSegments: "segment/direct.comp" ["MANY_RUNS", "NO_SCRATCH", "MAYBE_IN_PLACE"] subgroups true,
    DirectLongSegments: "segment/direct.comp" ["NO_SCRATCH", "MAYBE_IN_PLACE"] subgroups true,
    SegmentQueueLong: "segment/queue_long.comp" [] subgroups false,
    SegmentTakeFirst: "segment/take_first.comp" ["NO_SCRATCH"] subgroups false,
    SplitSample: "split/sample.comp" [] subgroups true,
    SplitDraw: "split/draw.comp" [] subgroups false,
    SplitChoose: "split/choose.comp" [] subgroups false,
    SplitPartition: "split/partition.comp" [] subgroups true,
    SplitFinishShort: "split/finish_short.comp" ["COHERENT_OUTPUT"] subgroups true,
    SplitFinishLong: "split/finish_long.comp" ["COHERENT_OUTPUT"] subgroups true,
    SplitMerge: "split/merge.comp" ["COHERENT_OUTPUT"] subgroups true,
    RadixCount: "radix/count.comp" [] subgroups true,
    RadixScan: "radix/scan.comp" [] subgroups true,
    RadixScatter: "radix/scatter.comp" [] subgroups true,
    TopOfShortRows: "top_k/short.comp" ["HOST_COUNTS", "NO_SCRATCH"] subgroups false,
    TopOfShortRowsCounted: "top_k/short.comp" ["NO_SCRATCH"] subgroups false,
    TopOfShortRowsTraced: "top_k/short.comp" [] subgroups false,
    TopFilter: "top_k/filter.comp" [] subgroups true,
    SelectNarrow: "top_k/narrow.comp" [] subgroups true,
    SelectCompact: "top_k/compact.comp" [] subgroups true,
    BenchCopy: "bench/copy.comp" [] subgroups false,
    BenchBaseline: "bench/baseline.comp" [] subgroups true,
    BenchBlockOf4Items: "bench/block.comp" ["VKS_GROUP_SIZE=256", "VKS_ITEMS=4"] subgroups true,
    BenchBlockOf8Items: "bench/block.comp" ["VKS_GROUP_SIZE=128", "VKS_ITEMS=8"] subgroups true,
    BenchBlockOf16Items: "bench/block.comp" ["VKS_GROUP_SIZE=64", "VKS_ITEMS=16"] subgroups true,
}
