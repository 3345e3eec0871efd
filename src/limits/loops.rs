//! lavapipe 22 silently ends an invocation's loops after 65,535 iterations in all, and the result is then wrong.
//! So on software drivers no kernel may come near that budget. On any other device, nothing here sets a limit.

use super::Limits;
use crate::error::{Result, check_limit};

pub(crate) const LOOP_LIMIT: &str = "what a software driver's loops allow with these tiles";

/// What the longest loop of a kernel may spend. The other half of the budget is for the rest of the kernel.
const ITERATIONS: u32 = 1 << 15;

impl Limits {
    /// How many turns one loop may take.
    pub fn most_iterations(&self) -> u32 {
        if self.has_loop_budget { ITERATIONS } else { u32::MAX }
    }

    /// How many scans by a workgroup of this size one loop may hold.
    pub fn most_looped_scans(&self, group: u32) -> u32 {
        // The loop's body may visit each item, and an emulated scan has loops of its own.
        let iterations = 16 + if self.native_subgroups { 0 } else { 2 * (self.lanes + group / self.lanes) };
        if self.has_loop_budget { ITERATIONS / iterations } else { u32::MAX }
    }

    /// How many tiles one workgroup of this size may sort in turn, and then merge.
    pub fn most_looped_tiles(&self, group: u32) -> u32 {
        let emulates_long_loops = !self.native_subgroups && (self.lanes > 8 || group / self.lanes > 32);
        match (self.has_loop_budget, emulates_long_loops) {
            (false, _) => u32::MAX,
            (true, false) => 8,
            (true, true) => 0,
        }
    }

    /// The workgroups for a kernel that loops over its tasks: `usual`, or on a software driver enough that none takes
    /// more than `share` tasks.
    pub fn looping_groups(&self, tasks: u32, share: u32, usual: u32) -> u32 {
        if self.has_loop_budget { tasks.div_ceil(share) } else { usual }
    }

    /// Refuses work that is larger than `most`, which the caller has derived from the limits above.
    pub fn check_loops(&self, what: &'static str, needed: u32, most: u64) -> Result<()> {
        check_limit(what, needed.into(), LOOP_LIMIT, if self.has_loop_budget { most } else { u64::MAX })
    }
}
