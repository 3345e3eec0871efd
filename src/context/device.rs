//! A borrowed device, with everything that is fixed for the life of a sorter.

use super::debug::DebugUtils;
use super::desc::DeviceDesc;
use super::owned::Parent;
use crate::capabilities::features::Features;
use crate::capabilities::report::Capabilities;
use crate::capabilities::subgroups::{SubgroupPath, Widths, is_cpu};
use crate::error::{Error, Result, invalid};
use crate::limits::Limits;
use crate::policy::{Family, Policy};
use crate::profile::TuningProfile;
use crate::sort::trial::tuned;
use crate::tuning::Tuning;
use ash::{ext, khr, vk};
use std::ffi::CStr;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Device {
    pub parent: Arc<Parent>,
    pub capabilities: Capabilities,
    pub features: Features,
    pub path: SubgroupPath,
    pub limits: Limits,
    pub policy: Policy,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the CLI prints it"))]
    pub origin: PolicyOrigin,
    pub tuning: Tuning,
    pub pipeline_cache: vk::PipelineCache,
    pub push_descriptors: Option<khr::push_descriptor::Device>,
    /// Set if pipelines keep their statistics.
    pub executables: Option<khr::pipeline_executable_properties::Device>,
    pub debug: DebugUtils,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the CLI prints it"))]
pub(crate) struct PolicyOrigin {
    pub family: Family,
    pub stored: Option<TuningProfile>,
    /// The policy that the family and the profile give on this device, before the tuning changes it.
    pub untuned: Policy,
}

impl Device {
    /// # Safety
    /// As for [`Sorter::new`](crate::Sorter::new).
    pub unsafe fn new(
        desc: &DeviceDesc<'_>,
        choose_path: impl FnOnce(&Capabilities, Widths) -> Result<SubgroupPath>,
    ) -> Result<Self> {
        let (instance, device, features) = (desc.instance, desc.device, desc.features);
        if desc.physical_device == vk::PhysicalDevice::null() || device.handle() == vk::Device::null() {
            return invalid("the device or the physical device is a null handle");
        }
        // SAFETY: the handles are valid, by the caller's obligation.
        let capabilities = unsafe { Capabilities::query(instance, desc.physical_device, desc.api_version) }?;
        crate::capabilities::drivers::refuse_if_faulty(&capabilities)?;
        // SAFETY: as above.
        let loads = |name: &CStr| unsafe { instance.get_device_proc_addr(device.handle(), name.as_ptr()) }.is_some();
        check_features(features, capabilities.supported_features(), loads)?;
        let tuning = &desc.tuning;
        desc.profile.iter().try_for_each(|stored| stored.check_device(&capabilities))?;
        let Policy { lanes, fallback_lanes, .. } = desc.unfitted_policy(&capabilities);
        let forced = tuning.emulated_lanes;
        let path = choose_path(&capabilities, Widths { preferred: lanes, fallback: fallback_lanes, forced })?;
        let limits = tuning.lowered(limits(&capabilities, &path, forced.is_some()));
        let (family, stored) = desc.origin(&capabilities);
        let untuned = match stored {
            Some(stored) => stored.policy(family.policy(), &limits)?,
            None => family.policy().fitted(&limits),
        };
        let executables = || khr::pipeline_executable_properties::Device::new(instance, device);
        let callbacks = desc.allocation_callbacks;
        Ok(Self {
            parent: Arc::new(Parent { device: device.clone(), callbacks, _owner: desc.owner.clone() }),
            policy: tuned(untuned, tuning, &limits)?,
            origin: PolicyOrigin { family, stored: stored.cloned(), untuned },
            limits,
            capabilities,
            features,
            path,
            tuning: tuning.clone(),
            pipeline_cache: desc.pipeline_cache,
            push_descriptors: features.push_descriptors.then(|| khr::push_descriptor::Device::new(instance, device)),
            executables: desc.pipeline_statistics.then(executables),
            debug: DebugUtils(features.debug_utils.then(|| ext::debug_utils::Device::new(instance, device))),
        })
    }

    /// Whether pipelines may be compiled on threads of our own. A caller's cache or callbacks may not allow that, and
    /// software drivers leave their compiling to the first dispatch.
    pub fn may_use_threads(&self) -> bool {
        self.pipeline_cache == vk::PipelineCache::null()
            && self.parent.callbacks.is_none()
            && !is_cpu(&self.capabilities)
    }

    pub fn raw(&self) -> &ash::Device {
        &self.parent.device
    }
}

/// Refuses features that the caller calls enabled, but that the device lacks.
/// `ash` would panic on a function that did not load.
fn check_features(enabled: Features, supported: Features, loads: impl Fn(&CStr) -> bool) -> Result<()> {
    let false_claims = [
        ("subgroupSizeControl", enabled.subgroup_size_control && !supported.subgroup_size_control),
        ("computeFullSubgroups", enabled.compute_full_subgroups && !supported.compute_full_subgroups),
        ("shaderBufferFloat32AtomicAdd", enabled.float_atomic_add && !supported.float_atomic_add),
        ("VK_KHR_push_descriptor", enabled.push_descriptors && !loads(c"vkCmdPushDescriptorSetKHR")),
        ("VK_EXT_debug_utils", enabled.debug_utils && !loads(c"vkCmdBeginDebugUtilsLabelEXT")),
    ];
    if let Some((name, _)) = false_claims.iter().find(|(_, is_false)| *is_false) {
        return invalid(format!("the features say that {name} is enabled, but the device does not have it"));
    }
    if enabled.vulkan_memory_model && !enabled.vulkan_memory_model_device_scope {
        return Err(Error::Unsupported(
            "the kernels' atomics have device scope: with vulkanMemoryModel, enable vulkanMemoryModelDeviceScope too"
                .into(),
        ));
    }
    Ok(())
}

fn limits(device: &Capabilities, path: &SubgroupPath, emulates_shuffles: bool) -> Limits {
    let pinned_subgroups = device.max_pinned_subgroups().filter(|_| path.pinned);
    let pinned_invocations = pinned_subgroups.map_or(u32::MAX, |subgroups| subgroups.saturating_mul(path.lanes()));
    Limits {
        lanes: path.lanes(),
        native_subgroups: path.is_native(),
        shuffles: path.is_native() || emulates_shuffles,
        max_invocations: device.max_invocations().min(pinned_invocations).max(1),
        invocation_limit: match device.max_invocations() {
            most if pinned_invocations < most => "maxComputeWorkgroupSubgroups times the subgroup size",
            most if most.is_power_of_two() => "maxComputeWorkGroupInvocations",
            _ => "the largest power of two within maxComputeWorkGroupInvocations",
        },
        shared_bytes: device.shared_bytes(),
        max_groups: device.max_groups(),
        max_storage_buffers: device.max_storage_buffers(),
        max_binding_bytes: device.max_binding_bytes(),
        has_loop_budget: is_cpu(device),
    }
}
