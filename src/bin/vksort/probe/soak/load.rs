//! Competing work for the GPU.

use anyhow::{Context as _, Result};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use vksort::headless::Context;
use vksort::oracle::case::Case;
use vksort::oracle::keys::Distribution;
use vksort::oracle::stage::{Placement, Stage};
use vksort::{Destination, KeyType, SortDesc};

const MOST_KEYS: u32 = 1 << 22;

/// Repeats one large sort until the soak is over, and checks its last result. Returns how often it ran.
pub fn run(context: &Context, max_keys: u32, is_over: &AtomicBool) -> Result<u64> {
    let desc = SortDesc::new(MOST_KEYS.min(max_keys), KeyType::U32).with_destination(Destination::Output);
    let case = Case::new(desc, Distribution::Uniform, 0);
    let stage = Stage::new(context, &case, Placement::Aligned)?;
    // SAFETY: the ranges are this device's, and the stage outlives every submission.
    let bound = unsafe { context.sorter().prepare(&desc)?.bind(&stage.buffers(&case))? };
    let mut sorts = 0;
    while sorts == 0 || !is_over.load(Relaxed) {
        // SAFETY: as above, and `submit` waits between full barriers.
        unsafe { context.submit(|commands| bound.record(commands, case.count))? };
        sorts += 1;
    }
    stage.compare(&case).with_context(|| case.to_string())?;
    Ok(sorts)
}
