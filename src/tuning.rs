//! Overrides of the device's limits and of its policy.
#![forbid(unsafe_code)]

use crate::error::{Result, invalid};
use crate::limits::Limits;
use crate::policy::{FIELDS, Family, Legal, Policy, any, powers};
use std::collections::BTreeMap;

macro_rules! knobs {
    ($($(#[doc = $doc:literal])* $field:ident: $legal:expr,)*) => {
        /// Overrides for tests and measurements. No setting changes a result.
        ///
        /// Settings go by name, because they follow the algorithms and are not a stable interface.
        /// `docs/tuning.md` lists them.
        ///
        /// ```
        /// let mut tuning = vksort::Tuning::default();
        /// tuning.set("max_invocations", 128)?.set("partition.items", 4)?;
        /// # Ok::<(), vksort::Error>(())
        /// ```
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Tuning {
            $($(#[doc = $doc])* pub(crate) $field: Option<u32>,)*
            /// Fields of the policy.
            fields: BTreeMap<&'static str, u32>,
        }

        const KNOBS: &[Knob] =
            &[$(Knob { name: stringify!($field), legal: $legal, place: |tuning| &mut tuning.$field }),*];
    };
}

/// A setting that is no field of the policy.
struct Knob {
    name: &'static str,
    legal: Legal,
    place: fn(&mut Tuning) -> &mut Option<u32>,
}

knobs! {
    /// Emulates subgroups of this width in shared memory.
    emulated_lanes: powers(4..=128),
    max_invocations: any(128..=1024),
    shared_bytes: any(16384..=u32::MAX),
    max_groups: any(2..=u32::MAX),
    max_storage_buffers: any(4..=u32::MAX),
    max_binding_bytes: any(1024..=u32::MAX),
    /// Takes the policy of another family of devices.
    family: any(0..=Family::ALL.len() as u32 - 1),
    /// 1 picks splitters from two keys, so that buckets overflow.
    sample_poorly: any(0..=1),
    /// Fixes the samples, which otherwise change with each recording.
    seed: any(0..=u32::MAX),
    /// 1 has kernels that use scratch note in it which rare branches they take.
    trace: any(0..=1),
}

fn check(name: &str, legal: &Legal, value: u32) -> Result<u32> {
    legal.check(name, value).or_else(|cause| invalid(format!("tuning {cause}")))
}

impl Tuning {
    /// Sets one value. Limits can only be lowered. An unknown name is an error that lists the known ones.
    ///
    /// Values that do not suit each other or the device are an error when the [`Sorter`](crate::Sorter) is made.
    pub fn set(&mut self, name: &str, value: u32) -> Result<&mut Self> {
        if let Some(knob) = KNOBS.iter().find(|knob| knob.name == name) {
            *(knob.place)(self) = Some(check(name, &knob.legal, value)?);
        } else if let Some(field) = FIELDS.iter().find(|field| field.name == name) {
            self.fields.insert(field.name, check(name, &field.legal, value)?);
        } else {
            let names: Vec<_> =
                KNOBS.iter().map(|knob| knob.name).chain(FIELDS.iter().map(|field| field.name)).collect();
            return invalid(format!("no tuning is called {name}; there are: {}", names.join(", ")));
        }
        Ok(self)
    }

    /// The device's limits as the planners are to see them.
    pub(crate) fn lowered(&self, device: Limits) -> Limits {
        let lower = |limit: u32, knob: Option<u32>| knob.map_or(limit, |value| value.min(limit));
        Limits {
            max_invocations: 1 << lower(device.max_invocations, self.max_invocations).ilog2(),
            invocation_limit: match self.max_invocations {
                Some(lowered) if lowered < device.max_invocations => "the tuning max_invocations",
                _ => device.invocation_limit,
            },
            shared_bytes: lower(device.shared_bytes, self.shared_bytes),
            max_groups: lower(device.max_groups, self.max_groups),
            max_storage_buffers: lower(device.max_storage_buffers, self.max_storage_buffers),
            max_binding_bytes: device.max_binding_bytes.min(self.max_binding_bytes.map_or(u64::MAX, u64::from)),
            ..device
        }
    }

    /// The family to start from instead of the device's own policy, if any.
    pub(crate) fn family(&self) -> Option<Family> {
        self.family.map(|number| Family::ALL[number as usize])
    }

    pub(crate) fn applied_to(&self, policy: Policy) -> Policy {
        policy.with_fields(&self.fields)
    }
}
