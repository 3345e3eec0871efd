//! The choice between native subgroup operations and shared memory.
#![forbid(unsafe_code)]

use super::drivers::picks_width_for_each_kernel;
use super::features::Features;
use super::report::Capabilities;
use crate::error::{Error, Result, invalid};
use ash::vk::{self, SubgroupFeatureFlags as Operations};

const NEEDED_OPERATIONS: Operations =
    Operations::from_raw(Operations::BASIC.as_raw() | Operations::BALLOT.as_raw() | Operations::SHUFFLE.as_raw());
/// The words in a CPU's widest vector, of 512 bits. lavapipe can be set to report more lanes, but runs no more.
const WIDEST_CPU_LANES: u32 = 16;

/// How invocations are to exchange data. Both paths give the same result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SubgroupChoice {
    /// Native subgroup operations where their width is certain, otherwise shared memory.
    #[default]
    Auto,
    /// Native subgroup operations, or an error that says why they cannot be used.
    Native,
    /// Shared memory, with no subgroup operations.
    SharedMemory,
}

/// What a [`WidthProbe`](crate::WidthProbe) measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProbedWidth {
    pub(crate) lanes: u32,
    pub(crate) consistent: bool,
}

impl ProbedWidth {
    /// The fewest invocations that ran in a subgroup, or 0 if the device lacks the operations to tell.
    pub fn lanes(&self) -> u32 {
        self.lanes
    }

    /// Whether every subgroup was full, as wide as the driver reports, and exchanged data correctly.
    pub fn is_consistent(&self) -> bool {
        self.consistent
    }
}

/// The subgroup widths that the policy and the tuning ask for.
#[derive(Clone, Copy)]
pub(crate) struct Widths {
    /// The width to pin, where the device offers a choice.
    pub preferred: u32,
    /// The width to emulate, where the native path cannot be used.
    pub fallback: u32,
    /// A width to emulate even where the native path would work.
    pub forced: Option<u32>,
}

/// The path that a [`Sorter`](crate::Sorter) took, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubgroupPath {
    native: bool,
    lanes: u32,
    reason: String,
    /// Pipelines ask for exactly `lanes`.
    pub(crate) pinned: bool,
    /// Pipelines ask for full subgroups.
    pub(crate) full: bool,
}

impl SubgroupPath {
    /// Whether kernels use the device's subgroup operations rather than shared memory.
    pub fn is_native(&self) -> bool {
        self.native
    }

    /// The subgroup width: the device's, or the one emulated in shared memory.
    pub fn lanes(&self) -> u32 {
        self.lanes
    }

    /// Why this path was taken, for people to read.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    pub(crate) fn choose(
        device: &Capabilities,
        enabled: Features,
        choice: SubgroupChoice,
        probed: Option<ProbedWidth>,
        widths: Widths,
    ) -> Result<Self> {
        let native = Self::as_reported(device, enabled, widths).and_then(|path| path.confirm(device, probed));
        match (choice, widths.forced, native) {
            (SubgroupChoice::Native, Some(_), _) => invalid("native subgroups contradict the tuning emulated_lanes"),
            (_, Some(lanes), _) => Ok(Self::emulated(lanes, "the tuning sets an emulated width")),
            (SubgroupChoice::SharedMemory, ..) => Ok(Self::emulated(widths.fallback, "shared memory was asked for")),
            (_, _, Ok(path)) => Ok(path),
            (SubgroupChoice::Auto, _, Err(cause)) => Ok(Self::emulated(widths.fallback, &cause)),
            (SubgroupChoice::Native, _, Err(cause)) => {
                Err(Error::Unsupported(format!("native subgroups cannot be used on {}: {cause}", device.name())))
            }
        }
    }

    /// The path that a width probe puts to the test.
    pub(crate) fn to_probe(device: &Capabilities, enabled: Features, widths: Widths) -> Self {
        Self::as_reported(device, enabled, widths).unwrap_or_else(|cause| Self::emulated(widths.fallback, &cause))
    }

    /// The path on a device that cannot pin a width. `only_width` is the one that it has, or why that is not known.
    pub(crate) fn unpinned(only_width: Result<u32, String>, is_software: bool, widths: Widths) -> Self {
        match (widths.forced, only_width.and_then(supported_width)) {
            (Some(lanes), _) => Self::emulated(lanes, "the tuning sets an emulated width"),
            (_, Err(cause)) => Self::emulated(widths.fallback, &cause),
            (_, Ok(lanes)) if is_software && lanes > WIDEST_CPU_LANES => {
                Self::emulated(widths.fallback, &format!("a CPU driver reports {lanes} lanes, more than a CPU has"))
            }
            (_, Ok(lanes)) => Self { native: true, ..Self::emulated(lanes, &format!("the width can only be {lanes}")) },
        }
    }

    fn emulated(lanes: u32, reason: &str) -> Self {
        Self { native: false, lanes, reason: reason.into(), pinned: false, full: false }
    }

    /// The native path at the width that the driver reports, which nothing has confirmed yet.
    fn as_reported(device: &Capabilities, enabled: Features, widths: Widths) -> Result<Self, String> {
        let missing = NEEDED_OPERATIONS & !device.subgroup_operations();
        if !missing.is_empty() {
            return Err(format!("compute shaders lack the subgroup operations {missing:?}"));
        }
        let can_pin = enabled.subgroup_size_control && device.max_pinned_subgroups().is_some();
        let pinned = device.subgroup_size_range().filter(|_| can_pin);
        let lanes = pinned.map_or(device.subgroup_size(), |(least, most)| widths.preferred.max(least).min(most));
        let lanes = supported_width(lanes)?;
        let (pinned, full) = (pinned.is_some(), enabled.compute_full_subgroups);
        Ok(Self { native: true, lanes, reason: String::new(), pinned, full })
    }

    /// Accepts the reported width only with grounds to believe that every kernel will run at it.
    fn confirm(self, device: &Capabilities, probed: Option<ProbedWidth>) -> Result<Self, String> {
        let lanes = self.lanes;
        let reason = match (probed, device.subgroup_size_range()) {
            (Some(probed), _) if probed.lanes != lanes => {
                Err(format!("the driver reports {lanes} lanes, but the width probe measured {}", probed.lanes))
            }
            (Some(probed), _) if !probed.consistent => {
                Err("the width probe found subgroups that are not full or do not exchange data correctly".into())
            }
            (None, _) if is_cpu(device) && lanes > WIDEST_CPU_LANES => {
                Err(format!("a CPU driver reports {lanes} lanes, and no width probe confirms it"))
            }
            // Neither the range that such a driver reports nor the probe's width says what another kernel will get.
            _ if picks_width_for_each_kernel(device) => Err("MoltenVK cannot fix the width on this GPU".into()),
            _ if self.pinned => Ok(format!("the width is pinned to {lanes}")),
            (_, Some(range)) if range == (lanes, lanes) => Ok(format!("the width can only be {lanes}")),
            (_, Some((least, most))) if !self.full => {
                Err(format!("the width varies from {least} to {most} lanes, and is not pinned{}", self.remedy(device)))
            }
            (Some(_), _) => Ok(format!("the width probe confirmed {lanes} lanes")),
            (None, _) => Err(format!("the width is not pinned, and no width probe confirms it{}", self.remedy(device))),
        }?;
        Ok(Self { reason, ..self })
    }

    /// Advice on how the caller could make the width certain. It is appended to the reason for not using it.
    fn remedy(&self, device: &Capabilities) -> &'static str {
        let supported = device.supported_features();
        if supported.subgroup_size_control && device.max_pinned_subgroups().is_some() {
            "; enable subgroupSizeControl on the device, and state it in vksort's features"
        } else if supported.compute_full_subgroups && !self.full {
            "; enable computeFullSubgroups on the device, state it in vksort's features, and run a width probe"
        } else {
            ""
        }
    }
}

fn supported_width(lanes: u32) -> Result<u32, String> {
    if !(4..=128).contains(&lanes) || !lanes.is_power_of_two() {
        return Err(format!("subgroups have {lanes} lanes, and the kernels take 4 to 128"));
    }
    Ok(lanes)
}

pub(crate) fn is_cpu(device: &Capabilities) -> bool {
    device.device_type() == vk::PhysicalDeviceType::CPU
}

#[cfg(test)]
mod tests;
