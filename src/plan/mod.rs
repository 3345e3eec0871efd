//! What planners hand to a recorder: passes to compile, ranges to bind, and a flat list of dispatches for any count.
//! Nothing here names a Vulkan object, so any recorder can replay it.
#![forbid(unsafe_code)]

mod builder;
mod dispatches;
mod needs;
mod pass;
mod scratch;

pub(crate) use builder::Builder;
pub(crate) use dispatches::{Dispatch, Dispatches, Grid, PLANNED_WORDS, Wait};
#[cfg(feature = "headless")]
pub(crate) use needs::Need;
pub(crate) use needs::Needs;
pub use needs::Role;
pub use pass::first_word;
pub(crate) use pass::{Bindings, Kernel, Pass, PassId, Resource};
pub use scratch::Part;
pub(crate) use scratch::{MOST_BINDING_ALIGNMENT, SCRATCH_ALIGNMENT, Scratch};

use crate::description::Count;
use crate::error::{Error, Result};
use std::panic::{RefUnwindSafe, UnwindSafe};

/// A sort, a step or a check, ready for any count. Neither method locks, and only an error message allocates.
pub(crate) trait Planner: Send + Sync {
    /// What the caller's ranges must hold for this count, or an error if the count is not allowed.
    fn needs(&self, count: Count) -> Result<Needs>;

    /// Lists the dispatches for a count that `needs` accepts. `bound` is what the caller's ranges do hold.
    fn list(&self, count: Count, bound: &Needs, list: &mut Dispatches);
}

pub(crate) struct Plan {
    /// What error messages call the work, such as "sort" or "step".
    pub subject: &'static str,
    pub passes: Vec<Pass>,
    /// The most that any count needs of each range, and of each part of scratch.
    pub needs: Needs,
    pub scratch: Scratch,
    /// Whether any count takes indirect arguments from scratch.
    pub uses_indirect: bool,
    /// No count gives more dispatches than this.
    pub most_dispatches: u32,
    pub planner: Box<dyn Planner>,
}

// A plan never changes once it is made, so no panic can leave it half changed.
impl UnwindSafe for Plan {}
impl RefUnwindSafe for Plan {}

/// Plans for `capacity`. A refusal at a limit also names the largest capacity that `plan` accepts.
pub(crate) fn naming_what_fits(capacity: u32, plan: impl Fn(u32) -> Result<Plan>) -> Result<Plan> {
    let mut outcome = plan(capacity);
    if let Err(Error::LimitExceeded { fitting_capacity, .. }) = &mut outcome {
        let fits = |capacity| Ok(!matches!(plan(capacity), Err(Error::LimitExceeded { .. })));
        *fitting_capacity = Some(largest(capacity, fits)?).filter(|&it| it > 0 && plan(it).is_ok());
    }
    outcome
}

/// Bisects for the largest number up to `most` that fits, or else 0.
pub(crate) fn largest(most: u32, fits: impl Fn(u32) -> Result<bool>) -> Result<u32> {
    let (mut good, mut bad, mut trial) = (0, most, most);
    while trial > good {
        *(if fits(trial)? { &mut good } else { &mut bad }) = trial;
        trial = good.midpoint(bad);
    }
    Ok(good)
}
