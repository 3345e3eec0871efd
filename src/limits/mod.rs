//! What a planner may assume of a device.
#![forbid(unsafe_code)]

pub(crate) mod loops;

use crate::error::{Result, check_limit};

pub(crate) const BINDING_LIMIT: &str = "maxStorageBufferRange";
pub(crate) const SHARED_MEMORY_LIMIT: &str = "maxComputeSharedMemorySize";

/// A device's limits, after a tuning has lowered them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// Subgroup width: the device's on the native path, otherwise the emulated one.
    pub lanes: u32,
    pub native_subgroups: bool,
    /// Whether sorting networks use subgroup shuffles. Emulated shuffles are slow, and serve only to test other widths.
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
    /// Set for software drivers. Only `loops.rs` reads it.
    pub has_loop_budget: bool,
}

impl Limits {
    /// The most workgroups along an axis of a grid: a power of two. Rounding up to short sides leaves few of them idle.
    pub fn grid_side(&self) -> u32 {
        1 << self.max_groups.min(4096).ilog2()
    }

    /// The three sides of a grid of at least `groups` workgroups. `gridOf` in `queues.glsl` does the same on the GPU.
    pub fn grid(&self, groups: u32) -> [u32; 3] {
        let side = self.grid_side();
        let lines = groups.div_ceil(side).max(1);
        let layers = lines.div_ceil(side);
        let lines = lines.div_ceil(layers);
        [groups.div_ceil(lines * layers), lines, layers]
    }

    pub fn check_groups(&self, groups: u32) -> Result<()> {
        let limit = u64::from(self.grid_side()).pow(3);
        check_limit("workgroups", groups.into(), "the grid that maxComputeWorkGroupCount allows", limit)
    }

    /// A binding holds whole words, so `bytes` is rounded up.
    pub fn check_binding(&self, what: &'static str, bytes: u64) -> Result<()> {
        check_limit(what, bytes.checked_next_multiple_of(4).unwrap_or(bytes), BINDING_LIMIT, self.max_binding_bytes)
    }
}
