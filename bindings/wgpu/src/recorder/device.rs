//! What a wgpu device offers the planners, and what is worth requesting for it.

use super::wgpu::{self, AdapterInfo, Backend, Features, Limits};
use crate::variant::INDIRECT_COST;
use crate::wgsl::{EXTRA_SHARED_BYTES, PUSH_BINDING};
use vksort::replay::{DeviceFacts, PUSH_WORDS, check_limit};
use vksort::{Error, Result};

const APPLE: u32 = 0x106B;
const GOOGLE: u32 = 0x1AE0;
const NVIDIA: u32 = 0x10DE;
/// No tile has more invocations, or more shared memory.
const MOST_INVOCATIONS: u32 = 1024;
const MOST_SHARED_BYTES: u32 = 64 << 10;
/// Kernels load up to this many bytes at once. Bindings start at a multiple of it.
pub(super) const VECTOR_BYTES: u64 = 16;

/// What to request of a device for the fastest sorts. Sorts are right without any of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recommendation {
    /// `SUBGROUP`, if the adapter has it at a width that is certain.
    pub features: Features,
    /// wgpu's defaults as far as the adapter has them, with its largest workgroups and buffers.
    pub limits: Limits,
}

/// What is worth requesting of this adapter. Join it with your own needs by `|` and `Limits::or_better_values_from`.
pub fn recommend(adapter: &wgpu::Adapter) -> Recommendation {
    let (most, has_subgroups) = (adapter.limits(), subgroup_width(&adapter.get_info(), adapter.features()).is_ok());
    let limits = Limits {
        max_compute_invocations_per_workgroup: MOST_INVOCATIONS,
        max_compute_workgroup_size_x: MOST_INVOCATIONS,
        max_compute_workgroup_storage_size: MOST_SHARED_BYTES,
        max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
        max_buffer_size: most.max_buffer_size,
        ..Limits::default()
    };
    let features = if has_subgroups { Features::SUBGROUP } else { Features::empty() };
    Recommendation { features, limits: limits.or_worse_values_from(&most) }
}

pub(super) fn facts(info: &AdapterInfo, features: Features, limits: &Limits) -> Result<DeviceFacts> {
    if limits.max_compute_invocations_per_workgroup == 0 {
        let cause = "the device has no compute shaders, or was requested with limits that allow none, as WebGL's do";
        return Err(Error::Unsupported(cause.into()));
    }
    for (name, least, limit) in [
        ("max_compute_invocations_per_workgroup", 128, limits.max_compute_invocations_per_workgroup),
        ("max_compute_workgroup_size_x", 128, limits.max_compute_workgroup_size_x),
        ("max_compute_workgroup_storage_size", 16_352, limits.max_compute_workgroup_storage_size),
        ("max_compute_workgroups_per_dimension", 4096, limits.max_compute_workgroups_per_dimension),
        ("max_storage_buffers_per_shader_stage", 2, limits.max_storage_buffers_per_shader_stage),
        ("max_uniform_buffers_per_shader_stage", 1, limits.max_uniform_buffers_per_shader_stage),
        ("max_bind_groups", 1, limits.max_bind_groups),
        ("max_bindings_per_bind_group", PUSH_BINDING + 1, limits.max_bindings_per_bind_group),
    ] {
        check_limit("any sort", least.into(), name, limit.into())?;
    }
    let uniform_bytes = limits.max_uniform_buffer_binding_size;
    check_limit("any sort", 4 * PUSH_WORDS as u64, "max_uniform_buffer_binding_size", uniform_bytes)?;
    Ok(DeviceFacts {
        vendor_id: vendor_id(info),
        is_software: info.device_type == wgpu::DeviceType::Cpu,
        subgroup_width: subgroup_width(info, features),
        max_invocations: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
        shared_bytes: limits.max_compute_workgroup_storage_size - EXTRA_SHARED_BYTES,
        max_groups: limits.max_compute_workgroups_per_dimension,
        max_binding_bytes: binding_limit(limits).1,
        indirect_cost: INDIRECT_COST,
    })
}

/// The name and the value of the limit on a binding. Each part of scratch is a buffer, and kernels count in 32 bits.
pub(super) fn binding_limit(limits: &Limits) -> (&'static str, u64) {
    let (name, bytes) = match limits.max_storage_buffer_binding_size {
        bytes if bytes <= limits.max_buffer_size => ("max_storage_buffer_binding_size", bytes),
        _ => ("max_buffer_size", limits.max_buffer_size),
    };
    (name, bytes.min(u32::MAX.into()) / VECTOR_BYTES * VECTOR_BYTES)
}

/// Gives the limits in a planner's error the names that they have in wgpu.
pub(super) fn in_wgpu_terms(mut error: Error, limits: &Limits) -> Error {
    if let Error::LimitExceeded { limit_name, .. } = &mut error {
        *limit_name = match *limit_name {
            "maxStorageBufferRange" => binding_limit(limits).0,
            "maxComputeSharedMemorySize" => "what max_compute_workgroup_storage_size leaves to a kernel",
            "maxComputeWorkGroupInvocations" => "max_compute_invocations_per_workgroup",
            other => other,
        };
    }
    error
}

/// A browser names no vendor, but SwiftShader is Chromium's software driver.
pub(super) fn is_swiftshader(info: &AdapterInfo) -> bool {
    info.device_type == wgpu::DeviceType::Cpu && (info.vendor == GOOGLE || info.backend == Backend::BrowserWebGpu)
}

/// Metal names no vendor, and Mesa's driver for Apple's GPUs names Mesa.
fn vendor_id(info: &AdapterInfo) -> u32 {
    if info.name.starts_with("Apple") { APPLE } else { info.vendor }
}

/// wgpu cannot pin a width, so the device must have only one, and its report must be sound.
fn subgroup_width(info: &AdapterInfo, features: Features) -> Result<u32, String> {
    let (least, most) = (info.subgroup_min_size, info.subgroup_max_size);
    match info.backend {
        _ if !features.contains(Features::SUBGROUP) => Err("the device does not have Features::SUBGROUP".into()),
        _ if least != most => Err(format!("the width varies from {least} to {most} lanes, and wgpu cannot pin it")),
        // It reports a constant for each vendor, while Metal picks the width for each kernel.
        Backend::Vulkan if info.driver.contains("MoltenVK") && info.vendor != APPLE => {
            Err("MoltenVK cannot fix the width on this GPU".into())
        }
        Backend::Vulkan => Ok(least),
        // Direct3D does not bind a driver to the range that it reports, but NVIDIA's GPUs have no other width.
        Backend::Dx12 if info.vendor == NVIDIA => Ok(least),
        backend => Err(format!("the width that the {backend:?} back end reports is not certain")),
    }
}

#[test]
fn subgroups_are_native_only_where_the_reported_width_is_sound() {
    let width = |backend, vendor, driver: &str, (least, most), features| {
        let plain = AdapterInfo::new(wgpu::DeviceType::DiscreteGpu, backend);
        let info =
            AdapterInfo { vendor, driver: driver.into(), subgroup_min_size: least, subgroup_max_size: most, ..plain };
        subgroup_width(&info, features).ok()
    };
    let (on, amd, intel) = (Features::SUBGROUP, 0x1002, 0x8086);
    assert_eq!(width(Backend::Vulkan, NVIDIA, "NVIDIA", (32, 32), on), Some(32));
    assert_eq!(width(Backend::Vulkan, NVIDIA, "NVIDIA", (32, 32), Features::empty()), None);
    assert_eq!(width(Backend::Vulkan, amd, "radv", (32, 64), on), None);
    assert_eq!(width(Backend::Vulkan, amd, "MoltenVK", (32, 32), on), None);
    assert_eq!(width(Backend::Vulkan, APPLE, "MoltenVK", (32, 32), on), Some(32));
    assert_eq!(width(Backend::Dx12, NVIDIA, "", (32, 32), on), Some(32));
    assert_eq!(width(Backend::Dx12, intel, "", (16, 16), on), None);
    assert_eq!(width(Backend::BrowserWebGpu, 0, "", (32, 32), on), None);
}
