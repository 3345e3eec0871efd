//! The caller's description of its device.

use crate::pointers::{Growable, growable, required};
use crate::result::{VksortResult, choose, guard, invalid, unknown};
use crate::vulkan::*;
use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};
use vksort::ash::{self, vk::Handle};
use vksort::{DeviceDesc, Features, Result, SubgroupChoice, Tuning, TuningProfile, WidthProbe, raw};

/// A mask of `VKSORT_FEATURE_*`. None is required.
pub type VksortFeatures = u32;
/// `subgroupSizeControl`. Pins the subgroup width.
pub const VKSORT_FEATURE_SUBGROUP_SIZE_CONTROL: VksortFeatures = 1 << 0;
/// `computeFullSubgroups`.
pub const VKSORT_FEATURE_COMPUTE_FULL_SUBGROUPS: VksortFeatures = 1 << 1;
/// `shaderBufferFloat32AtomicAdd`. Only validation uses it.
pub const VKSORT_FEATURE_FLOAT_ATOMIC_ADD: VksortFeatures = 1 << 2;
/// `VK_KHR_push_descriptor`. Allows `vksort_record_with`.
pub const VKSORT_FEATURE_PUSH_DESCRIPTORS: VksortFeatures = 1 << 3;
/// `VK_EXT_debug_utils`, on the instance. Names objects and labels phases.
pub const VKSORT_FEATURE_DEBUG_UTILS: VksortFeatures = 1 << 4;
/// `vulkanMemoryModel`. vksort does not use it, but it then needs the device scope as well.
pub const VKSORT_FEATURE_VULKAN_MEMORY_MODEL: VksortFeatures = 1 << 5;
/// `vulkanMemoryModelDeviceScope`.
pub const VKSORT_FEATURE_VULKAN_MEMORY_MODEL_DEVICE_SCOPE: VksortFeatures = 1 << 6;

/// How invocations exchange data. Both paths give the same result.
pub type VksortSubgroups = u32;
/// Native subgroup operations where their width is certain, otherwise shared memory.
pub const VKSORT_SUBGROUPS_AUTO: VksortSubgroups = 0;
/// Native subgroup operations, or an error.
pub const VKSORT_SUBGROUPS_NATIVE: VksortSubgroups = 1;
/// Shared memory.
pub const VKSORT_SUBGROUPS_SHARED_MEMORY: VksortSubgroups = 2;

/// One override for tests and measurements. The names are not a stable interface.
#[repr(C)]
pub struct VksortTuning {
    pub name: *const c_char,
    pub value: u32,
}

/// A device that vksort borrows, and how it was created.
#[repr(C)]
pub struct VksortDeviceDesc {
    pub struct_size: u32,
    /// The instance's `VkApplicationInfo::apiVersion`: at least `VK_API_VERSION_1_1`.
    pub api_version: u32,
    /// Every Vulkan function is loaded through it.
    pub get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    pub instance: VkInstance,
    pub physical_device: VkPhysicalDevice,
    pub device: VkDevice,
    /// What was ENABLED on the device, not what it supports.
    pub features: VksortFeatures,
    pub subgroups: VksortSubgroups,
    /// Optional, and copied.
    pub allocation_callbacks: *const VkAllocationCallbacks<'static>,
    /// Optional: the `VKSORT_PROBE_WORDS` words that a width probe wrote on this device.
    pub probe_result: *const u32,
    /// Optional: a list that ends with a NULL name.
    pub tunings: *const VksortTuning,
    /// Optional. Not externally synchronized, if several threads prepare sorts.
    pub pipeline_cache: VkPipelineCache,
    /// Optional, and copied: the contents of a file from `vksort tune`. Give the width probe the same.
    /// A damaged one is `VKSORT_ERROR_INVALID_ARGUMENT`, and one for another device `VKSORT_ERROR_UNSUPPORTED`.
    pub profile: *const c_void,
    /// In bytes.
    pub profile_size: usize,
}
growable!(VksortDeviceDesc ends with profile_size: usize);

/// What is worth enabling on a device.
#[repr(C)]
pub struct VksortRecommendation {
    pub struct_size: u32,
    /// Enable these, then pass them in `VksortDeviceDesc`.
    pub features: VksortFeatures,
    pub extension_count: usize,
    /// The device extensions that those features need. The strings are static.
    pub extensions: [*const c_char; 16],
}
growable!(VksortRecommendation ends with extensions: [*const c_char; 16]);

/// Tells which features and extensions are worth enabling, before the device exists.
///
/// # Safety
/// `desc` has a valid API version, loader, instance and physical device. The rest is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_recommend(
    desc: *const VksortDeviceDesc,
    recommendation: *mut VksortRecommendation,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe {
        let desc = VksortDeviceDesc::read(desc)?;
        let advice = vksort::recommend(&desc.load_instance()?, desc.physical_device, desc.api_version)?;
        let names = advice.extensions();
        let extensions = std::array::from_fn(|i| names.get(i).map_or(ptr::null(), |name| name.as_ptr()));
        let features = feature_mask(advice.features());
        VksortRecommendation { struct_size: 0, features, extension_count: names.len(), extensions }
            .write(recommendation)
    })
}

/// Calls `body` with the Rust form of `desc`.
///
/// # Safety
/// `desc` is null or valid, and so is every handle and pointer in it.
pub unsafe fn with_device<T>(desc: *const VksortDeviceDesc, body: impl FnOnce(&DeviceDesc) -> Result<T>) -> Result<T> {
    let subgroups = [
        (VKSORT_SUBGROUPS_AUTO, SubgroupChoice::Auto),
        (VKSORT_SUBGROUPS_NATIVE, SubgroupChoice::Native),
        (VKSORT_SUBGROUPS_SHARED_MEMORY, SubgroupChoice::SharedMemory),
    ];
    // SAFETY: by the caller's obligations.
    unsafe {
        let desc = VksortDeviceDesc::read(desc)?;
        let instance = desc.load_instance()?;
        let device = raw::load_device(&instance, non_null(desc.device, "device")?.as_raw())?;
        let mut rust = DeviceDesc::new(&instance, desc.physical_device, &device, desc.api_version)
            .with_features(features_of(desc.features)?)
            .with_pipeline_cache(desc.pipeline_cache)
            .with_tuning(read_tunings(desc.tunings)?)
            .with_subgroups(choose("subgroups", desc.subgroups, &subgroups)?);
        if let Some(callbacks) = desc.allocation_callbacks.as_ref() {
            rust = rust.with_allocation_callbacks(*callbacks);
        }
        if let Some(words) = desc.probe_result.cast::<[u32; WidthProbe::RESULT_WORDS]>().as_ref() {
            rust = rust.with_probed_width(WidthProbe::read(*words));
        }
        if !desc.profile.is_null() {
            if desc.profile_size == 0 {
                return Err(invalid("profile_size is 0, but a profile needs it"));
            }
            rust =
                rust.with_profile(TuningProfile::parse(slice::from_raw_parts(desc.profile.cast(), desc.profile_size))?);
        } else if desc.profile_size > 0 {
            return Err(invalid("profile is NULL, but profile_size is not 0"));
        }
        body(&rust)
    }
}

impl VksortDeviceDesc {
    /// # Safety
    /// The loader and the instance are null or valid.
    unsafe fn load_instance(&self) -> Result<ash::Instance> {
        if self.api_version == 0 {
            return Err(invalid("api_version is 0: set it to the apiVersion that the instance was created with"));
        }
        let get_instance_proc_addr = required(self.get_instance_proc_addr, "get_instance_proc_addr")?;
        let instance = non_null(self.instance, "instance")?;
        non_null(self.physical_device, "physical_device")?;
        // SAFETY: by the caller's obligations.
        unsafe { raw::load_instance(instance.as_raw(), |name| get_instance_proc_addr(instance, name.as_ptr())) }
    }
}

pub fn non_null<T: Handle + Copy>(handle: T, name: &str) -> Result<T> {
    if handle.is_null() { Err(invalid(format!("{name} is VK_NULL_HANDLE"))) } else { Ok(handle) }
}

/// # Safety
/// `list` is null, or ends with a null name, and the other names are C strings.
unsafe fn read_tunings(mut list: *const VksortTuning) -> Result<Tuning> {
    let mut tuning = Tuning::default();
    // SAFETY: by the caller's obligations.
    unsafe {
        while let Some(entry) = list.as_ref().filter(|entry| !entry.name.is_null()) {
            tuning.set(&CStr::from_ptr(entry.name).to_string_lossy(), entry.value)?;
            list = list.add(1);
        }
    }
    Ok(tuning)
}

fn flags(features: &mut Features) -> [(VksortFeatures, &mut bool); 7] {
    [
        (VKSORT_FEATURE_SUBGROUP_SIZE_CONTROL, &mut features.subgroup_size_control),
        (VKSORT_FEATURE_COMPUTE_FULL_SUBGROUPS, &mut features.compute_full_subgroups),
        (VKSORT_FEATURE_FLOAT_ATOMIC_ADD, &mut features.float_atomic_add),
        (VKSORT_FEATURE_PUSH_DESCRIPTORS, &mut features.push_descriptors),
        (VKSORT_FEATURE_DEBUG_UTILS, &mut features.debug_utils),
        (VKSORT_FEATURE_VULKAN_MEMORY_MODEL, &mut features.vulkan_memory_model),
        (VKSORT_FEATURE_VULKAN_MEMORY_MODEL_DEVICE_SCOPE, &mut features.vulkan_memory_model_device_scope),
    ]
}

pub fn feature_mask(mut features: Features) -> VksortFeatures {
    flags(&mut features).into_iter().map(|(bit, is_set)| bit * u32::from(*is_set)).sum()
}

fn features_of(mask: VksortFeatures) -> Result<Features> {
    let mut features = Features::default();
    for (bit, is_set) in flags(&mut features) {
        *is_set = mask & bit != 0;
    }
    if feature_mask(features) == mask { Ok(features) } else { Err(unknown("features", mask)) }
}
