//! The choice between native subgroup operations and shared memory.
#![forbid(unsafe_code)]

use super::capabilities::Capabilities;
use super::drivers::picks_width_for_each_kernel;
use super::features::Features;
use crate::error::{Error, Result, invalid};
use ash::vk::{self, SubgroupFeatureFlags as Operations};

const NEEDED_OPERATIONS: Operations =
    Operations::from_raw(Operations::BASIC.as_raw() | Operations::BALLOT.as_raw() | Operations::SHUFFLE.as_raw());
/// 512-bit vectors. lavapipe can be set to report more, and still runs this many.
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
    /// To pin, where the device offers a choice.
    pub preferred: u32,
    /// To emulate, where the native path cannot be used.
    pub fallback: u32,
    /// To emulate in any case.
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

    fn emulated(lanes: u32, reason: &str) -> Self {
        Self { native: false, lanes, reason: reason.into(), pinned: false, full: false }
    }

    /// The native path if the driver's word is taken for the width.
    fn as_reported(device: &Capabilities, enabled: Features, widths: Widths) -> Result<Self, String> {
        let missing = NEEDED_OPERATIONS & !device.subgroup_operations();
        if !missing.is_empty() {
            return Err(format!("compute shaders lack the subgroup operations {missing:?}"));
        }
        let can_pin = enabled.subgroup_size_control && device.max_pinned_subgroups().is_some();
        let pinned = device.subgroup_size_range().filter(|_| can_pin);
        let lanes = pinned.map_or(device.subgroup_size(), |(least, most)| widths.preferred.max(least).min(most));
        if !(4..=128).contains(&lanes) || !lanes.is_power_of_two() {
            return Err(format!("subgroups have {lanes} lanes, and the kernels take 4 to 128"));
        }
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

    /// What would make a width that is not pinned certain, as the end of a reason.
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

pub(crate) fn is_cpu(device: &Capabilities) -> bool {
    device.device_type() == vk::PhysicalDeviceType::CPU
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTHS: Widths = Widths { preferred: 32, fallback: 32, forced: None };

    /// The native width, or `None` for shared memory. Forcing the native path must fail in just those cases.
    fn native_lanes(device: &Capabilities, enabled: Features, probed: Option<(u32, bool)>) -> Option<u32> {
        let probed = probed.map(|(lanes, consistent)| ProbedWidth { lanes, consistent });
        let choose = |choice| SubgroupPath::choose(device, enabled, choice, probed, WIDTHS);
        let path = choose(SubgroupChoice::Auto).unwrap();
        assert_eq!(choose(SubgroupChoice::Native).is_ok(), path.is_native());
        path.is_native().then_some(path.lanes())
    }

    #[test]
    fn a_width_that_varies_must_be_pinned() {
        let pinning = Features { subgroup_size_control: true, ..Features::default() };
        for (reported, range, pinned) in [(32, (8, 32), 32), (64, (32, 64), 32), (128, (64, 128), 64), (8, (4, 16), 16)]
        {
            let mut device = Capabilities::imagined(reported, Some(range));
            assert_eq!(native_lanes(&device, pinning, Some((reported, true))), None);
            device.max_pinned_subgroups = Some(16);
            assert_eq!(native_lanes(&device, Features::default(), Some((reported, true))), None);
            assert_eq!(native_lanes(&device, pinning, None), Some(pinned));
        }
    }

    #[test]
    fn an_unknown_range_needs_the_probe() {
        let device = Capabilities::imagined(32, None);
        assert_eq!(native_lanes(&device, Features::default(), None), None);
        assert_eq!(native_lanes(&device, Features::default(), Some((32, true))), Some(32));
    }

    #[test]
    fn the_probe_overrules_the_driver() {
        let device = Capabilities::imagined(32, Some((32, 32)));
        assert_eq!(native_lanes(&device, Features::default(), None), Some(32));
        assert_eq!(native_lanes(&device, Features::default(), Some((16, true))), None);
        assert_eq!(native_lanes(&device, Features::default(), Some((32, false))), None);
    }

    #[test]
    fn a_probe_proves_nothing_where_moltenvk_lets_the_width_vary() {
        let full = Features { compute_full_subgroups: true, ..Features::default() };
        let lanes = |driver_id, vendor_id, range| {
            let mut device = Capabilities::imagined(32, range);
            (device.driver_id, device.vendor_id) = (driver_id, vendor_id);
            native_lanes(&device, full, Some((32, true)))
        };
        let (moltenvk, intel, apple) = (vk::DriverId::MOLTENVK, 0x8086, 0x106B);
        assert_eq!(lanes(vk::DriverId::INTEL_OPEN_SOURCE_MESA, intel, Some((8, 32))), Some(32));
        assert_eq!(lanes(moltenvk, intel, Some((8, 32))), None);
        assert_eq!(lanes(moltenvk, intel, None), None);
        assert_eq!(lanes(moltenvk, apple, Some((4, 32))), Some(32));
    }

    #[test]
    fn moltenvks_range_of_one_width_is_believed_only_on_apples_gpus() {
        let (amd, intel, apple) = (0x1002, 0x8086, 0x106B);
        for (vendor_id, width, native) in [(amd, 32, None), (amd, 64, None), (intel, 32, None), (apple, 32, Some(32))] {
            let mut device = Capabilities::imagined(width, Some((width, width)));
            (device.driver_id, device.vendor_id) = (vk::DriverId::MOLTENVK, vendor_id);
            for probed in [None, Some((width, true))] {
                assert_eq!(native_lanes(&device, Features::default(), probed), native);
            }
        }
    }

    #[test]
    fn the_reason_names_the_feature_that_opens_the_native_path() {
        let none = Features::default();
        let reason = |device: &Capabilities, enabled| {
            SubgroupPath::choose(device, enabled, SubgroupChoice::Auto, None, WIDTHS).unwrap().reason
        };
        let mut device = Capabilities::imagined(32, Some((8, 32)));
        assert!(!reason(&device, none).contains("enable"));

        let full = Features { compute_full_subgroups: true, ..none };
        device.supported_features = Features { subgroup_size_control: true, ..full };
        assert!(reason(&device, none).contains("enable computeFullSubgroups"));
        assert_eq!(native_lanes(&device, full, Some((32, true))), Some(32));

        device.max_pinned_subgroups = Some(16);
        assert!(reason(&device, none).contains("enable subgroupSizeControl"));
        assert!(reason(&device, full).contains("enable subgroupSizeControl"));
        assert!(native_lanes(&device, Features { subgroup_size_control: true, ..none }, None).is_some());
    }

    #[test]
    fn too_few_lanes_or_operations_mean_shared_memory() {
        assert_eq!(native_lanes(&Capabilities::imagined(1, Some((1, 1))), Features::default(), None), None);
        let mut device = Capabilities::imagined(32, Some((32, 32)));
        device.subgroup_operations &= !Operations::SHUFFLE;
        assert_eq!(native_lanes(&device, Features::default(), None), None);
    }
}
