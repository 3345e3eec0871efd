//! Overrides of the device's limits and of the planners' choices.
#![forbid(unsafe_code)]

use crate::error::{Error, Result};
use crate::plan::Profile;
use std::ops::RangeInclusive;

macro_rules! knobs {
    ($($(#[doc = $doc:literal])* $field:ident: $range:expr,)*) => {
        /// Overrides for tests and measurements. No setting changes a result.
        ///
        /// Settings go by name, because they follow the algorithms and are not a stable interface.
        ///
        /// ```
        /// let mut tuning = vksort::Tuning::default();
        /// tuning.set("max_invocations", 128)?;
        /// # Ok::<(), vksort::Error>(())
        /// ```
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Tuning { $($(#[doc = $doc])* pub(crate) $field: Option<u32>,)* }

        impl Tuning {
            const NAMES: &[&str] = &[$(stringify!($field)),*];

            fn knob(&mut self, name: &str) -> Option<(&mut Option<u32>, RangeInclusive<u32>)> {
                match name {
                    $(stringify!($field) => Some((&mut self.$field, $range)),)*
                    _ => None,
                }
            }
        }
    };
}

knobs! {
    /// Emulates subgroups of this width in shared memory.
    emulated_lanes: 4..=128,
    max_invocations: 128..=1024,
    shared_bytes: 16384..=u32::MAX,
    max_groups: 2..=u32::MAX,
    max_storage_buffers: 4..=u32::MAX,
    max_binding_bytes: 1024..=u32::MAX,
    /// 1 uses tiles so small that a few thousand keys reach every size boundary.
    small_tiles: 0..=1,
    /// 1 uses a GPU's tile shapes on a software driver.
    gpu_tiles: 0..=1,
    /// 1 splits any number of keys on the tiles meant for millions on a compute queue, and 0 never does.
    dense_tiles: 0..=1,
    /// 1 sends every whole buffer beyond one tile through the radix sort.
    force_radix: 0..=1,
    /// 1 fails the check of every rank taken from atomics, as on a device that serves lanes out of order.
    distrust_atomic_rank: 0..=1,
    /// 1 picks splitters from two samples, so that buckets overflow.
    sample_poorly: 0..=1,
    /// 1 has kernels that use scratch set a bit in its first word for each rare branch they take.
    trace: 0..=1,
}

impl Tuning {
    /// Sets one value. Limits can only be lowered. An unknown name is an error that lists the known ones.
    pub fn set(&mut self, name: &str, value: u32) -> Result<&mut Self> {
        let invalid = |cause| Err(Error::InvalidArgument(cause));
        let Some((knob, range)) = self.knob(name) else {
            return invalid(format!("no tuning is called {name}; there are: {}", Self::NAMES.join(", ")));
        };
        if !range.contains(&value) {
            return invalid(format!("tuning {name} must be in {range:?}, not {value}"));
        }
        if name.ends_with("_lanes") && !value.is_power_of_two() {
            return invalid(format!("tuning {name} must be a power of two, not {value}"));
        }
        *knob = Some(value);
        Ok(self)
    }

    /// The device as the planners are to see it.
    pub(crate) fn apply(&self, device: Profile) -> Profile {
        let lower = |limit: u32, knob: Option<u32>| knob.map_or(limit, |value| value.min(limit));
        Profile {
            lanes: self.emulated_lanes.unwrap_or(device.lanes),
            native_subgroups: device.native_subgroups && self.emulated_lanes.is_none(),
            max_invocations: lower(device.max_invocations, self.max_invocations),
            shared_bytes: lower(device.shared_bytes, self.shared_bytes),
            max_groups: lower(device.max_groups, self.max_groups),
            max_storage_buffers: lower(device.max_storage_buffers, self.max_storage_buffers),
            max_binding_bytes: device.max_binding_bytes.min(self.max_binding_bytes.map_or(u64::MAX, u64::from)),
            has_spare_shared: device.has_spare_shared,
            is_cpu: device.is_cpu && self.gpu_tiles != Some(1),
            has_idle_multipliers: device.has_idle_multipliers || self.gpu_tiles == Some(1),
        }
    }
}
