//! What `--require` can ask of a device.

use clap::ValueEnum;
use vksort::ash::vk::{PhysicalDeviceType, SubgroupFeatureFlags as Operations};
use vksort::headless::Context;

#[derive(Clone, Copy, ValueEnum)]
pub enum Feature {
    /// Hardware, not a software driver
    Gpu,
    /// The library sorts with native subgroup operations
    Subgroups,
    /// Subgroup scans and reductions
    SubgroupArithmetic,
    /// Subgroup ballot and broadcast
    SubgroupBallot,
    /// Subgroup shuffle
    SubgroupShuffle,
    /// Pipelines can ask for a subgroup width
    SubgroupSizeControl,
    /// Pipelines can ask for full subgroups
    FullSubgroups,
    /// Atomic add on 32-bit floats in buffers
    FloatAtomics,
    /// VK_KHR_push_descriptor
    PushDescriptors,
    /// Timestamps on the compute queue, which `bench` and `tune` need
    Timestamps,
}

impl Feature {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// The error says what is missing and what to do.
    pub fn check(self, context: &Context) -> Result<(), String> {
        let (device, path) = (context.sorter().capabilities(), context.sorter().subgroup_path());
        let (operations, features) = (device.subgroup_operations(), device.supported_features());
        let is_present = match self {
            Self::Gpu => device.device_type() != PhysicalDeviceType::CPU,
            Self::Subgroups => path.is_native(),
            Self::SubgroupArithmetic => operations.contains(Operations::ARITHMETIC),
            Self::SubgroupBallot => operations.contains(Operations::BALLOT),
            Self::SubgroupShuffle => operations.contains(Operations::SHUFFLE),
            Self::SubgroupSizeControl => features.subgroup_size_control,
            Self::FullSubgroups => features.compute_full_subgroups,
            Self::FloatAtomics => features.float_atomic_add,
            Self::PushDescriptors => features.push_descriptors,
            Self::Timestamps => context.timestamp_period().is_some(),
        };
        if is_present {
            return Ok(());
        }
        let reason = if matches!(self, Self::Subgroups) { format!(" ({})", path.reason()) } else { String::new() };
        Err(format!(
            "{} lacks the required feature {}{reason}. Choose another with --device, or install a newer driver.",
            device.name(),
            self.name(),
        ))
    }
}
