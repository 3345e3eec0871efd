//! A plan: kernels, their bindings, and the dispatches for any count, as plain data with no Vulkan in it.
#![forbid(unsafe_code)]

use crate::Count;
use crate::error::{Result, check_limit};
use crate::shader::Module;
use crate::shader::abi::{BINDING_COUNT, Constants, KeyParams, PARAM_WORDS, RangeParams};
use std::ffi::CStr;

/// Alignment in bytes of the scratch range, and of each region within it.
pub(crate) const SCRATCH_ALIGNMENT: u64 = 16;

pub(crate) const LOOP_LIMIT: &str = "what a software driver's loops allow with these tiles";

/// Push constant words that a plan fills. They follow one word for each binding, which the recorder fills.
pub(crate) const PLANNED_WORDS: usize = KeyParams::WORDS + RangeParams::WORDS + PARAM_WORDS as usize;

/// What a planner may assume of the device, after tuning has lowered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Profile {
    /// Subgroup width: the device's on the native path, otherwise the emulated one.
    pub lanes: u32,
    pub native_subgroups: bool,
    /// Whether networks are to shuffle. Emulated shuffles are slow, and serve only to test other widths.
    pub shuffles: bool,
    /// The largest one-dimensional workgroup, with the cap from a pinned subgroup size applied.
    pub max_invocations: u32,
    /// What errors call the limit that sets `max_invocations`.
    pub invocation_limit: &'static str,
    pub shared_bytes: u32,
    /// The smallest of the three group count limits.
    pub max_groups: u32,
    pub max_storage_buffers: u32,
    pub max_binding_bytes: u64,
    /// A software driver. lavapipe 22 silently ends an invocation's loops after 65,535 iterations in all.
    pub has_loop_budget: bool,
}

impl Profile {
    /// Workgroups along the first and second axis: a power of two. A short first axis keeps spare workgroups few.
    pub fn grid_side(&self) -> u32 {
        1 << self.max_groups.min(4096).ilog2()
    }

    /// A grid of at least `groups` workgroups. `gridOf` in `queues.glsl` does the same on the GPU.
    pub fn grid(&self, groups: u32) -> Grid {
        let side = self.grid_side();
        let rows = groups.div_ceil(side).max(1);
        let layers = rows.div_ceil(side);
        let rows = rows.div_ceil(layers);
        Grid::Direct([groups.div_ceil(rows * layers), rows, layers])
    }

    /// How many scans by a workgroup of this size one loop may hold. An emulated scan has loops of its own.
    pub fn most_looped_scans(&self, group: u32) -> u32 {
        const HALF_THE_BUDGET: u32 = 1 << 15;
        // The loop's body may also visit each item.
        let iterations = 16 + if self.native_subgroups { 0 } else { 2 * (self.lanes + group / self.lanes) };
        if self.has_loop_budget { HALF_THE_BUDGET / iterations } else { u32::MAX }
    }

    pub fn check_groups(&self, groups: u32) -> Result<()> {
        let limit = u64::from(self.grid_side()).pow(3);
        check_limit("workgroups", groups.into(), "the grid that maxComputeWorkGroupCount allows", limit)
    }
}

/// Selects a pipeline, together with the set of bindings in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub module: Module,
    pub constants: Constants,
}

/// A part of the scratch range, bound on its own. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Region {
    pub offset: u64,
    pub bytes: u64,
}

/// What a binding refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Keys,
    KeysOut,
    Values,
    ValuesOut,
    Indices,
    Count,
    ChunkCounts,
    /// With `Segments::offsets`, all the offsets.
    SegmentBegins,
    /// Only with `Segments::ranges`.
    SegmentEnds,
    SegmentCount,
    /// These three are for the steps around a sort.
    Input,
    Output,
    Total,
    Scratch(Region),
    /// For regions that move with the shape. Each dispatch then says where they start.
    AllScratch,
}

/// The resource at each binding number. The used ones make up the descriptor set layout.
pub(crate) type Bindings = [Option<Resource>; BINDING_COUNT as usize];

pub(crate) type RegionWords = [u32; BINDING_COUNT as usize];

/// A kernel with its resources. Passes may share a kernel, or bindings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pass {
    /// Names the phase in debug labels and timings.
    pub name: &'static CStr,
    pub kernel: Kernel,
    pub bindings: Bindings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grid {
    Direct([u32; 3]),
    /// Arguments that an earlier dispatch wrote, at this byte of the scratch range.
    Indirect(u64),
    /// The same, where no dispatch from the first with such a grid on binds them. One barrier then serves all,
    /// and a barrier for arguments takes 3 us more than another.
    Settled(u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispatch {
    /// Index into `Plan::passes`.
    pub pass: usize,
    pub grid: Grid,
    pub params: [u32; PLANNED_WORDS],
    /// It depends on every earlier dispatch but this many of the latest, and may run beside those.
    pub independent_of: u32,
    /// For each binding of `Resource::AllScratch`, the word of it at which the kernel's region starts.
    pub region_words: RegionWords,
}

impl Dispatch {
    /// `parts` are the words of the kernel's own parameters, in order.
    pub fn new(pass: usize, grid: Grid, key: &KeyParams, range: &RangeParams, parts: &[&[u32]]) -> Self {
        let mut params = [0; PLANNED_WORDS];
        let (key, range) = (key.words(), range.words());
        for (index, word) in key.iter().chain(&range).chain(parts.iter().copied().flatten()).enumerate() {
            params[index] = *word;
        }
        Self { pass, grid, params, independent_of: 0, region_words: RegionWords::default() }
    }
}

/// Lists the dispatches for a count within the capacity, without allocating.
pub(crate) trait Schedule: Send + Sync {
    /// `seed` should differ between recordings. It moves samples, and never changes a result.
    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch));

    /// No count gives more dispatches than this. Most schedules have their most at the capacity.
    fn most_dispatches(&self, capacity: u32) -> u32 {
        let mut dispatches = 0;
        self.dispatches(Count::new(capacity), 0, &mut |_| dispatches += 1);
        dispatches
    }
}

pub(crate) struct Nothing;

impl Schedule for Nothing {
    fn dispatches(&self, _count: Count, _seed: u32, _emit: &mut dyn FnMut(Dispatch)) {}
}

pub(crate) struct Plan {
    /// Empty when no count has anything to do. No pass names a resource of length 0.
    pub passes: Vec<Pass>,
    pub scratch_bytes: u64,
    /// Whether any count may take indirect arguments from scratch.
    pub uses_indirect: bool,
    /// No count gives more dispatches than this.
    pub max_dispatches: u32,
    pub schedule: Box<dyn Schedule>,
}
