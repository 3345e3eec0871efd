//! A policy that was measured on one device, and stored.
#![forbid(unsafe_code)]

mod retired;
#[cfg(test)]
mod tests;
mod text;

use crate::capabilities::report::Capabilities;
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::policy::{FIELDS, Policy};
use crate::sort::trial::check_with_plans;
use std::collections::BTreeMap;
use std::fmt;

/// The numbers that `vksort tune` found best for one model of device. No profile changes a result.
///
/// Every later release opens a profile, and ignores the fields that it no longer has.
///
/// ```no_run
/// # unsafe fn example(device: vksort::DeviceDesc) -> Result<(), Box<dyn std::error::Error>> {
/// let profile = vksort::TuningProfile::parse(&std::fs::read("gpu.profile")?)?;
/// let sorter = unsafe { vksort::Sorter::new(&device.with_profile(profile)) }?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TuningProfile {
    device: Identity,
    /// Only fields of the policy, each within its range.
    fields: BTreeMap<&'static str, u32>,
    /// The retired fields that it holds.
    pub(crate) ignored: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Identity {
    name: String,
    vendor_id: u32,
    device_id: u32,
}

impl Identity {
    fn of(device: &Capabilities) -> Self {
        Self { name: text::as_value(device.name()), vendor_id: device.vendor_id(), device_id: device.device_id() }
    }

    /// The name or the id must match, since an update may change one of them: Mesa's device names hold LLVM's version,
    /// and MoltenVK's device ids hold the version of the operating system.
    fn is_same_model(&self, other: &Self) -> bool {
        self.vendor_id == other.vendor_id && (self.device_id == other.device_id || self.name == other.name)
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:04x}:{:04x})", self.name, self.vendor_id, self.device_id)
    }
}

impl TuningProfile {
    /// Reads the contents of a profile's file, which is UTF-8 text.
    ///
    /// Damage or an unknown field is [`Error::InvalidArgument`], and a newer format is [`Error::Unsupported`]. A
    /// profile that does not suit the device is `Unsupported` too, when the [`Sorter`](crate::Sorter) is made.
    pub fn parse(contents: &[u8]) -> Result<Self> {
        text::parse(contents)
    }

    pub(crate) fn check_device(&self, device: &Capabilities) -> Result<()> {
        let (made_for, device) = (&self.device, Identity::of(device));
        if made_for.is_same_model(&device) {
            return Ok(());
        }
        Err(Error::Unsupported(format!("the profile was made for another device: {made_for}, and this is {device}")))
    }

    pub(crate) fn applied_to(&self, policy: Policy) -> Policy {
        policy.with_fields(&self.fields)
    }

    /// The profile's own values are never adjusted. The fields that it lacks come from `base`, and are lowered as far
    /// as the profile and the device need.
    pub(crate) fn policy(&self, base: Policy, device: &Limits) -> Result<Policy> {
        let policy = self.applied_to(self.applied_to(base).fitted(device));
        let unsuited = |cause| Error::Unsupported(format!("the profile is illegal on this device: {cause}"));
        check_with_plans(policy, device).map_err(unsuited)
    }

    /// The text of a profile that holds all of `policy`. Each of `notes` becomes a comment.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the tuner writes profiles"))]
    pub(crate) fn text_of(device: &Capabilities, mut policy: Policy, notes: &[String]) -> String {
        let fields = FIELDS.iter().map(|field| (field.name, *(field.place)(&mut policy)));
        text::write(&Identity::of(device), fields, notes)
    }
}
