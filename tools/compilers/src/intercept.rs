//! Stands between the library and the driver, and notes the pipelines that it asks for instead of compiling them.

use ash::vk::{self, Handle};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Mutex, OnceLock};
use std::{mem, ptr, slice};

type Callbacks = *const vk::AllocationCallbacks<'static>;

/// All that decides a pipeline's code.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Recipe {
    pub spirv: Vec<u8>,
    /// By their ids.
    pub constants: Vec<u32>,
    pub pinned_lanes: Option<u32>,
    pub flags: vk::PipelineShaderStageCreateFlags,
}

pub struct Request {
    pub name: String,
    pub recipe: Recipe,
    /// The driver's own. It is never destroyed.
    pub layout: vk::PipelineLayout,
}

/// A made-up handle is one more than an index into these.
static MODULES: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
static REQUESTS: Mutex<Vec<Request>> = Mutex::new(Vec::new());
static REAL_LOOKUP: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();

/// For a pipeline that is not the library's.
pub fn add_request(request: Request) {
    REQUESTS.lock().unwrap().push(request);
}

/// The pipelines that were asked for since the last call, in an order that the library's threads cannot change.
pub fn take_requests() -> Vec<Request> {
    let mut requests = mem::take(&mut *REQUESTS.lock().unwrap());
    requests.sort_by(|a, b| (&a.name, &a.recipe).cmp(&(&b.name, &b.recipe)));
    requests
}

/// The instance and the device as the library is to see them.
pub fn hooked(entry: &ash::Entry, instance: &ash::Instance, device: &ash::Device) -> (ash::Instance, ash::Device) {
    REAL_LOOKUP.get_or_init(|| instance.fp_v1_0().get_device_proc_addr);
    // SAFETY: the handles are alive, and each name gets the loader's function or a hook with its signature.
    unsafe {
        let load = |name: &CStr| match name.to_bytes() {
            b"vkGetDeviceProcAddr" => lookup as *const c_void,
            _ => entry.get_instance_proc_addr(instance.handle(), name.as_ptr()).map_or(ptr::null(), |real| real as _),
        };
        let instance = ash::Instance::load_with(load, instance.handle());
        let device = ash::Device::load(instance.fp_v1_0(), device.handle());
        (instance, device)
    }
}

unsafe extern "system" fn lookup(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the arguments are those of `vkGetDeviceProcAddr`, and each hook has the signature of its name.
    unsafe {
        let hook = match CStr::from_ptr(name).to_bytes() {
            b"vkCreateShaderModule" => create_module as *const c_void,
            b"vkCreateComputePipelines" => create_pipelines as _,
            b"vkSetDebugUtilsObjectNameEXT" => name_object as _,
            b"vkDestroyShaderModule" | b"vkDestroyPipeline" => keep as _,
            b"vkDestroyPipelineLayout" | b"vkDestroyDescriptorSetLayout" => keep as _,
            // The width probe is given a made-up buffer.
            b"vkUpdateDescriptorSets" => skip_update as _,
            _ => return REAL_LOOKUP.get()?(device, name),
        };
        mem::transmute::<*const c_void, vk::PFN_vkVoidFunction>(hook)
    }
}

extern "system" fn keep(_: vk::Device, _: u64, _: Callbacks) {}

extern "system" fn skip_update(_: vk::Device, _: u32, _: *const c_void, _: u32, _: *const c_void) {}

unsafe extern "system" fn create_module(
    _: vk::Device,
    info: &vk::ShaderModuleCreateInfo<'_>,
    _: Callbacks,
    module: *mut vk::ShaderModule,
) -> vk::Result {
    let mut modules = MODULES.lock().unwrap();
    // SAFETY: the library's arguments are valid.
    unsafe {
        modules.push(slice::from_raw_parts(info.p_code.cast(), info.code_size).to_vec());
        module.write(Handle::from_raw(modules.len() as u64));
    }
    vk::Result::SUCCESS
}

unsafe extern "system" fn create_pipelines(
    _: vk::Device,
    _: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    _: Callbacks,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    let mut requests = REQUESTS.lock().unwrap();
    for index in 0..count as usize {
        // SAFETY: the library's arguments are valid.
        unsafe {
            let info = &*infos.add(index);
            requests.push(Request { name: String::new(), recipe: recipe(&info.stage), layout: info.layout });
            pipelines.add(index).write(Handle::from_raw(requests.len() as u64));
        }
    }
    vk::Result::SUCCESS
}

/// # Safety
/// `stage` is valid, has specialization constants, and names a module that `create_module` made.
unsafe fn recipe(stage: &vk::PipelineShaderStageCreateInfo<'_>) -> Recipe {
    // SAFETY: the caller's obligation. The type of what is chained is checked before its other fields are read.
    unsafe {
        let info = &*stage.p_specialization_info;
        let entries = slice::from_raw_parts(info.p_map_entries, info.map_entry_count as usize);
        let value = |entry: &vk::SpecializationMapEntry| info.p_data.add(entry.offset as usize).cast::<u32>().read();
        let constants: BTreeMap<_, _> = entries.iter().map(|entry| (entry.constant_id, value(entry))).collect();
        assert!(constants.keys().copied().eq(0..info.map_entry_count), "the constants' ids have gaps");
        let pinned_lanes = stage.p_next.cast::<vk::BaseInStructure<'_>>().as_ref().map(|next| {
            assert_eq!(next.s_type, vk::StructureType::PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
            (*stage.p_next.cast::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'_>>()).required_subgroup_size
        });
        let spirv = MODULES.lock().unwrap()[stage.module.as_raw() as usize - 1].clone();
        Recipe { spirv, constants: constants.into_values().collect(), pinned_lanes, flags: stage.flags }
    }
}

unsafe extern "system" fn name_object(_: vk::Device, info: &vk::DebugUtilsObjectNameInfoEXT<'_>) -> vk::Result {
    if info.object_type == vk::ObjectType::PIPELINE {
        // SAFETY: the library's arguments are valid.
        let name = unsafe { CStr::from_ptr(info.p_object_name) }.to_string_lossy();
        REQUESTS.lock().unwrap()[info.object_handle as usize - 1].name = name.trim_start_matches("vksort ").into();
    }
    vk::Result::SUCCESS
}
