//! Tries a policy on a sort of each kind. Only the planners know the tiles that they derive from it.

use super::top_k::filter::greatest_k;
use super::{Scope, plan};
use crate::description::{Destination, KeyType, Layout, Payload, Segments, SortDesc};
use crate::error::{Error, Result, check_limit};
use crate::limits::{Limits, SHARED_MEMORY_LIMIT};
use crate::policy::Policy;
use crate::tuning::Tuning;

/// Enough for a split of one level, and for one of several.
const CAPACITIES: [u32; 2] = [3 << 20, 1 << 26];
const CHUNKS: &str = "the tile for chunks (min_group and the items)";
const SEGMENTS: &str = "the tile for segments (min_group and the items)";

/// Applies a tuning to a policy that suits the device. The tuning's values are checked, and never adjusted.
pub(crate) fn tuned(untuned: Policy, tuning: &Tuning, device: &Limits) -> Result<Policy> {
    let policy = tuning.applied_to(untuned);
    if policy == untuned { policy.check(device) } else { check_with_plans(policy, device) }
}

/// Checks a policy, and that no sort would need a kernel that does not fit the device's shared memory.
/// That takes about a hundred plans, so a family's own policy, which tests have checked, skips it.
pub(crate) fn check_with_plans(policy: Policy, device: &Limits) -> Result<Policy> {
    let policy = &policy.check(device)?;
    // These limits refuse a sort for its size or its shape, whatever the policy, so they are lifted here.
    let device = Limits {
        max_groups: u32::MAX,
        max_storage_buffers: u32::MAX,
        max_binding_bytes: u64::MAX,
        has_loop_budget: false,
        ..*device
    };
    let tuning = Tuning::default();
    for (key_type, payload) in [(KeyType::U32, Payload::None), (KeyType::U64, Payload::Values64)] {
        let element = SortDesc::new(CAPACITIES[0], key_type).with_payload(payload);
        for (what, desc) in sorts(policy, element) {
            fits(what, plan(&desc, Scope::Exact, &device, policy, &tuning))?;
        }
        // Sorts of any shape have networks of their own, for rows up to this length.
        let longest = 2 * policy.longest_short_run;
        let any_shape = element.with_capacity(2 * longest).with_layout(Layout::Chunks(longest));
        fits(CHUNKS, plan(&any_shape, Scope::AnyShape, &device, policy, &tuning))?;
    }
    Ok(*policy)
}

fn fits<T>(what: &'static str, plan: Result<T>) -> Result<()> {
    match plan {
        Err(Error::LimitExceeded { limit_name: SHARED_MEMORY_LIMIT, needed, limit, .. }) => {
            check_limit(what, needed, SHARED_MEMORY_LIMIT, limit)
        }
        _ => Ok(()),
    }
}

fn sorts(policy: &Policy, element: SortDesc) -> Vec<(&'static str, SortDesc)> {
    // Chunks that fill their slots, nearly do, and fill three quarters.
    let slots = (1..=policy.largest.slots().ilog2() + 1).map(|bits| 1u32 << bits);
    let lengths = slots.flat_map(|slots| [slots, slots - 1, slots * 3 / 4]);
    let mut sorts: Vec<_> = lengths.map(|length| (CHUNKS, element.with_layout(Layout::Chunks(length)))).collect();
    // Listed by length, and few enough to go without a list.
    for (keys, segments) in [(CAPACITIES[0], 1 << 16), (policy.direct_keys.min(policy.largest.slots()), 1)] {
        sorts.push((SEGMENTS, element.with_capacity(keys).with_layout(Layout::Segments(Segments::offsets(segments)))));
    }
    let top = element.with_destination(Destination::Output);
    sorts.extend([1, greatest_k(policy), greatest_k(policy) + 1].map(|k| ("the tile for top-k", top.with_top_k(k))));
    sorts.push(("the radix sort's tile", element.with_bits(0..policy.radix_bits.min(policy.radix_digit_bits))));
    sorts.extend(CAPACITIES.map(|keys| ("the tiles for a whole buffer", element.with_capacity(keys))));
    sorts
}
