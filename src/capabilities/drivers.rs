//! What no limit or feature tells of a device: the faults of its driver, and the family that it belongs to.
#![forbid(unsafe_code)]

use super::report::Capabilities;
use crate::error::{Error, Result};
use crate::policy::Family;
use ash::vk::{self, DriverId};

/// MoltenVK's `driverVersion` is decimal, with two digits each for the minor version and the patch.
const FIRST_SOUND_MOLTENVK: u32 = 1_03_00;
const APPLE_VENDOR_ID: u32 = 0x106B;

/// Refuses a driver that is known to compile the kernels wrongly.
pub(crate) fn refuse_if_faulty(device: &Capabilities) -> Result<()> {
    let version = device.driver_version();
    if device.driver_id == DriverId::MOLTENVK && version < FIRST_SOUND_MOLTENVK {
        let [needed, found] = [FIRST_SOUND_MOLTENVK, version].map(moltenvk_version);
        return Err(Error::Unsupported(format!(
            "vksort needs MoltenVK {needed} or newer: {found} ignores specialization constants in the lengths of arrays"
        )));
    }
    Ok(())
}

fn moltenvk_version(version: u32) -> String {
    format!("{}.{}.{}", version / 10_000, version / 100 % 100, version % 100)
}

/// MoltenVK accepts a request for full subgroups, but Metal still picks the width. The range of widths that MoltenVK
/// reports is a constant for each vendor: from release 1.4.2 it is 32 to 32 even on AMD GPUs that only run 64 lanes.
/// Apple's own GPUs always run 32.
pub(crate) fn picks_width_for_each_kernel(device: &Capabilities) -> bool {
    device.driver_id == DriverId::MOLTENVK && device.vendor_id() != APPLE_VENDOR_ID
}

/// The family whose policy suits the device.
pub(crate) fn family_of(device: &Capabilities) -> Family {
    /// Mesa's driver for Apple GPUs gives Mesa as the vendor.
    const HONEYKRISP: DriverId = DriverId::from_raw(26);
    let vendor_id = if device.driver_id == HONEYKRISP { APPLE_VENDOR_ID } else { device.vendor_id() };
    family_by_vendor(vendor_id, device.device_type() == vk::PhysicalDeviceType::CPU)
}

pub(crate) fn family_by_vendor(vendor_id: u32, is_software: bool) -> Family {
    match vendor_id {
        _ if is_software => Family::Cpu,
        0x10DE => Family::Nvidia,
        0x1002 => Family::Amd,
        0x8086 => Family::Intel,
        APPLE_VENDOR_ID => Family::Apple,
        // Imagination, Arm, Samsung, Broadcom and Qualcomm.
        0x1010 | 0x13B5 | 0x144D | 0x14E4 | 0x5143 => Family::Mobile,
        _ => Family::Generic,
    }
}
