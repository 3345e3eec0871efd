//! Tries a policy on a sort of each shape. Only the planners know the tiles that they derive from it.

use crate::error::{Error, Result};
use crate::plan::Profile;
use crate::policy::Policy;
use crate::{Destination, KeyType, Layout, Payload, Segments, SortDesc, Tuning};

/// Enough for a split's wide partitions, and for two levels.
const CAPACITIES: [u32; 2] = [3 << 20, 1 << 26];

/// Fails if any sort would need a kernel that does not fit the device's shared memory.
pub(crate) fn check_kernels(policy: &Policy, device: &Profile) -> Result<()> {
    // These limits refuse a sort for its size or its shape, under any policy.
    let device = Profile {
        max_groups: u32::MAX,
        max_storage_buffers: u32::MAX,
        max_binding_bytes: u64::MAX,
        has_loop_budget: false,
        ..*device
    };
    for (what, desc) in shapes(policy) {
        let plan = super::plan(&desc, &device, policy, &Tuning::default());
        if let Err(Error::LimitExceeded {
            limit_name: limit_name @ "maxComputeSharedMemorySize", needed, limit, ..
        }) = plan
        {
            return Err(Error::LimitExceeded { what, limit_name, needed, limit });
        }
    }
    Ok(())
}

fn shapes(policy: &Policy) -> Vec<(&'static str, SortDesc)> {
    let of = |key_type, payload| SortDesc::new(CAPACITIES[0], key_type).with_payload(payload);
    let mut shapes = Vec::new();
    for desc in
        [of(KeyType::U32, Payload::None), of(KeyType::U32, Payload::Values32), of(KeyType::U64, Payload::Values64)]
    {
        // Chunks that fill their slots, nearly do, and fill three quarters.
        let slots = (1..=policy.largest.slots().ilog2() + 1).map(|bits| 1u32 << bits);
        for length in slots.flat_map(|slots| [slots, slots - 1, slots * 3 / 4]) {
            shapes.push(("the tile for chunks (min_group and the items)", desc.with_layout(Layout::Chunks(length))));
        }
        let segments = desc.with_layout(Layout::Segments(Segments::offsets(1000)));
        shapes.push(("the tile for segments (min_group and the items)", segments));
        shapes.push(("the radix sort's tile", desc.with_bits(0..policy.radix_bits.min(policy.radix_digit_bits))));
        shapes.push(("the tile for top-k", desc.with_destination(Destination::Output).with_top_k(5)));
        shapes.extend(CAPACITIES.map(|keys| ("the tiles for a whole buffer", desc.with_capacity(keys))));
    }
    shapes
}
