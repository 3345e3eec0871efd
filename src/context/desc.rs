//! The caller's description of its device.

use super::owned::Owner;
use crate::capabilities::drivers::family_of;
use crate::capabilities::features::Features;
use crate::capabilities::report::Capabilities;
use crate::capabilities::subgroups::{ProbedWidth, SubgroupChoice};
use crate::policy::{Family, Policy};
use crate::profile::TuningProfile;
use crate::tuning::Tuning;
use ash::vk;
use std::fmt;

/// A device that vksort borrows, and how it was created.
#[derive(Clone)]
#[must_use]
pub struct DeviceDesc<'a> {
    pub(crate) instance: &'a ash::Instance,
    pub(crate) physical_device: vk::PhysicalDevice,
    pub(crate) device: &'a ash::Device,
    pub(crate) api_version: u32,
    pub(crate) features: Features,
    pub(crate) pipeline_cache: vk::PipelineCache,
    pub(crate) allocation_callbacks: Option<vk::AllocationCallbacks<'static>>,
    pub(crate) subgroups: SubgroupChoice,
    pub(crate) probed_width: Option<ProbedWidth>,
    pub(crate) tuning: Tuning,
    pub(crate) profile: Option<TuningProfile>,
    /// `pipelineExecutableInfo` is enabled, and pipelines are to keep their statistics.
    pub(crate) pipeline_statistics: bool,
    pub(crate) owner: Option<Owner>,
}

impl<'a> DeviceDesc<'a> {
    /// A device with nothing optional enabled. `api_version` is the instance's `VkApplicationInfo::apiVersion`.
    pub fn new(
        instance: &'a ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &'a ash::Device,
        api_version: u32,
    ) -> Self {
        Self {
            instance,
            physical_device,
            device,
            api_version,
            features: Features::default(),
            pipeline_cache: vk::PipelineCache::null(),
            allocation_callbacks: None,
            subgroups: SubgroupChoice::Auto,
            probed_width: None,
            tuning: Tuning::default(),
            profile: None,
            pipeline_statistics: false,
            owner: None,
        }
    }

    /// States which optional features the device was created with.
    pub fn with_features(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// Compiles every pipeline through this cache. If several threads prepare sorts, it must not have been created
    /// as externally synchronized.
    pub fn with_pipeline_cache(self, pipeline_cache: vk::PipelineCache) -> Self {
        Self { pipeline_cache, ..self }
    }

    /// Creates and destroys every Vulkan object with these callbacks.
    pub fn with_allocation_callbacks(self, callbacks: vk::AllocationCallbacks<'static>) -> Self {
        Self { allocation_callbacks: Some(callbacks), ..self }
    }

    /// Forces native subgroup operations, or shared memory.
    pub fn with_subgroups(self, subgroups: SubgroupChoice) -> Self {
        Self { subgroups, ..self }
    }

    /// Passes on what a [`WidthProbe`](crate::WidthProbe) measured on this device with these features.
    pub fn with_probed_width(self, width: ProbedWidth) -> Self {
        Self { probed_width: Some(width), ..self }
    }

    /// Overrides limits and algorithm choices, for tests and measurements.
    pub fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// Takes the numbers that `vksort tune` measured on this model of device. Give the width probe the same profile.
    pub fn with_profile(self, profile: TuningProfile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// The family and the profile that the policy starts from. If the tuning names a family, the profile is ignored.
    pub(crate) fn origin(&self, device: &Capabilities) -> (Family, Option<&TuningProfile>) {
        self.tuning.family().map_or((family_of(device), self.profile.as_ref()), |family| (family, None))
    }

    /// The policy before it is fitted to the device. Fitting needs the subgroup width, which this policy picks.
    pub(crate) fn unfitted_policy(&self, device: &Capabilities) -> Policy {
        let (family, profile) = self.origin(device);
        self.tuning.applied_to(profile.map_or(family.policy(), |profile| profile.applied_to(family.policy())))
    }
}

impl fmt::Debug for DeviceDesc<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceDesc")
            .field("device", &self.device.handle())
            .field("features", &self.features)
            .field("subgroups", &self.subgroups)
            .finish_non_exhaustive()
    }
}
