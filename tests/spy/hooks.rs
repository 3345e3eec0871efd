//! The functions that stand in for Vulkan's. Each passes its arguments on unchanged, unless it is to fail.
#![allow(non_snake_case, reason = "they have Vulkan's names")]

use super::{Call, count_object, log, next_failure};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::{LazyLock, Mutex, OnceLock};
use vksort::ash::vk::{self, Handle};
use vksort::ash::{Entry, StaticFn};

type Function = unsafe extern "system" fn();
/// A pointer that the hook does not look through.
type Opaque = *const c_void;
type Callbacks = *const vk::AllocationCallbacks<'static>;

// SAFETY: the library is the system's Vulkan loader, and is never unloaded.
static LOADER: LazyLock<Entry> = LazyLock::new(|| unsafe { Entry::load() }.expect("no Vulkan loader"));
/// What `vkGetInstanceProcAddr` gave. Those functions dispatch by their first argument, so they serve every device.
static REAL: Mutex<BTreeMap<&str, Function>> = Mutex::new(BTreeMap::new());
static REAL_DEVICE_LOOKUP: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();

pub fn entry() -> Entry {
    // SAFETY: the lookup returns the loader's functions, or hooks with the same signatures.
    unsafe { Entry::from_static_fn(StaticFn { get_instance_proc_addr: instance_lookup }) }
}

unsafe extern "system" fn instance_lookup(instance: vk::Instance, name: *const c_char) -> Option<Function> {
    // SAFETY: the arguments are those of `vkGetInstanceProcAddr`, and the name tells a function's signature.
    unsafe {
        let (real, name) = (LOADER.get_instance_proc_addr(instance, name)?, CStr::from_ptr(name));
        if name == c"vkGetDeviceProcAddr" {
            REAL_DEVICE_LOOKUP.get_or_init(|| transmute::<Function, vk::PFN_vkGetDeviceProcAddr>(real));
            return Some(transmute::<vk::PFN_vkGetDeviceProcAddr, Function>(device_lookup));
        }
        let Some((name, hook)) = hook(name) else { return Some(real) };
        REAL.lock().unwrap().insert(name, real);
        Some(hook)
    }
}

unsafe extern "system" fn device_lookup(device: vk::Device, name: *const c_char) -> Option<Function> {
    // SAFETY: the arguments are those of `vkGetDeviceProcAddr`.
    let (real, name) = unsafe { (REAL_DEVICE_LOOKUP.get()?(device, name)?, CStr::from_ptr(name)) };
    Some(hook(name).map_or(real, |(_, hook)| hook))
}

/// Device functions are asked of the device only, so their instance-level twins are fetched here.
fn learn_device_functions(instance: vk::Instance) {
    for name in FALLIBLE.iter().chain(INFALLIBLE) {
        // SAFETY: the instance is alive, and the name ends in a 0.
        unsafe { instance_lookup(instance, format!("{name}\0").as_ptr().cast()) };
    }
}

unsafe fn created<T: Handle + Copy>(name: &'static str, callbacks: Callbacks, out: *mut T) -> Call {
    // SAFETY: the call succeeded, so it wrote its handle.
    let object = unsafe { *out }.as_raw();
    count_object(name, object, 1);
    // SAFETY: the callbacks are null or valid.
    Call { object, callbacks: unsafe { callbacks.as_ref() }.map(|them| them.p_user_data as usize), ..Call::default() }
}

unsafe fn destroyed(create_call: &'static str, callbacks: Callbacks, object: impl Handle) -> Call {
    let object = object.as_raw();
    count_object(create_call, object, -1);
    // SAFETY: the callbacks are null or valid.
    Call { object, callbacks: unsafe { callbacks.as_ref() }.map(|them| them.p_user_data as usize), ..Call::default() }
}

fn with_text(object: u64, text: Option<&CStr>) -> Call {
    Call { object, text: text.unwrap_or_default().to_string_lossy().into_owned(), ..Call::default() }
}

macro_rules! call_real {
    ($name:ident($($argument:ident: $type:ty),*) -> $result:ty) => {{
        let real = REAL.lock().unwrap()[stringify!($name)];
        transmute::<Function, unsafe extern "system" fn($($type),*) -> $result>(real)($($argument),*)
    }};
}

/// After `=>` stands what to log of a call that succeeded.
macro_rules! hooks {
    (
        fallible { $($fallible:ident($($a:ident: $a_type:ty),*) $(=> $a_log:expr)?;)* }
        infallible { $($infallible:ident($($b:ident: $b_type:ty),*) $(=> $b_log:expr)?;)* }
    ) => {
        /// The calls that can be made to fail.
        pub const FALLIBLE: &[&str] = &[$(stringify!($fallible)),*];
        const INFALLIBLE: &[&str] = &[$(stringify!($infallible)),*];

        fn hook(name: &CStr) -> Option<(&'static str, Function)> {
            let addresses = [$($fallible as *const (),)* $($infallible as *const (),)*];
            let (name, address) =
                FALLIBLE.iter().chain(INFALLIBLE).zip(addresses).find(|(hook, _)| hook.as_bytes() == name.to_bytes())?;
            // SAFETY: it is a function, and its caller restores the signature.
            Some((name, unsafe { transmute::<*const (), Function>(address) }))
        }

        $(unsafe extern "system" fn $fallible($($a: $a_type),*) -> vk::Result {
            let name = stringify!($fallible);
            let failure = next_failure(name);
            // A device that is really lost runs nothing, so the wait that reports the loss must be a real one.
            if let Some(result) = failure.filter(|_| name != "vkQueueWaitIdle") {
                return result;
            }
            // SAFETY: the signature is Vulkan's, and the arguments are the caller's.
            unsafe {
                let result = call_real!($fallible($($a: $a_type),*) -> vk::Result);
                if result == vk::Result::SUCCESS {
                    log(Call { name, ..None$(.or(Some($a_log)))?.unwrap_or_default() });
                }
                failure.unwrap_or(result)
            }
        })*

        $(unsafe extern "system" fn $infallible($($b: $b_type),*) {
            // SAFETY: the signature is Vulkan's, and the arguments are the caller's.
            unsafe {
                log(Call { name: stringify!($infallible), ..None$(.or(Some($b_log)))?.unwrap_or_default() });
                call_real!($infallible($($b: $b_type),*) -> ())
            }
        })*
    };
}

hooks! {
    fallible {
        vkEnumerateInstanceVersion(out: Opaque);
        vkEnumerateInstanceExtensionProperties(layer: Opaque, count: Opaque, out: Opaque);
        vkEnumeratePhysicalDevices(instance: vk::Instance, count: Opaque, out: Opaque);
        vkEnumerateDeviceExtensionProperties(device: vk::PhysicalDevice, layer: Opaque, count: Opaque, out: Opaque);
        vkCreateInstance(info: Opaque, host: Callbacks, out: *mut vk::Instance) => {
            learn_device_functions(*out);
            created("vkCreateInstance", host, out)
        };
        vkCreateDebugUtilsMessengerEXT(
            instance: vk::Instance, info: Opaque, host: Callbacks, out: *mut vk::DebugUtilsMessengerEXT
        ) => created("vkCreateDebugUtilsMessengerEXT", host, out);
        vkCreateDevice(device: vk::PhysicalDevice, info: Opaque, host: Callbacks, out: *mut vk::Device)
            => created("vkCreateDevice", host, out);
        vkAllocateMemory(device: vk::Device, info: Opaque, host: Callbacks, out: *mut vk::DeviceMemory)
            => created("vkAllocateMemory", host, out);
        vkCreateBuffer(device: vk::Device, info: Opaque, host: Callbacks, out: *mut vk::Buffer)
            => created("vkCreateBuffer", host, out);
        vkCreateCommandPool(device: vk::Device, info: Opaque, host: Callbacks, out: *mut vk::CommandPool)
            => created("vkCreateCommandPool", host, out);
        vkCreateFence(device: vk::Device, info: Opaque, host: Callbacks, out: *mut vk::Fence)
            => created("vkCreateFence", host, out);
        vkCreateDescriptorPool(device: vk::Device, info: Opaque, host: Callbacks, out: *mut vk::DescriptorPool)
            => created("vkCreateDescriptorPool", host, out);
        vkCreateDescriptorSetLayout(
            device: vk::Device, info: Opaque, host: Callbacks, out: *mut vk::DescriptorSetLayout
        ) => created("vkCreateDescriptorSetLayout", host, out);
        vkCreatePipelineLayout(device: vk::Device, info: Opaque, host: Callbacks, out: *mut vk::PipelineLayout)
            => created("vkCreatePipelineLayout", host, out);
        vkCreateShaderModule(device: vk::Device, info: Opaque, host: Callbacks, out: *mut vk::ShaderModule)
            => created("vkCreateShaderModule", host, out);
        vkCreateComputePipelines(
            device: vk::Device, cache: vk::PipelineCache, count: u32, infos: Opaque, host: Callbacks,
            out: *mut vk::Pipeline
        ) => Call { pipeline_cache: cache, ..created("vkCreateComputePipelines", host, out) };
        vkSetDebugUtilsObjectNameEXT(device: vk::Device, info: *const vk::DebugUtilsObjectNameInfoEXT<'static>)
            => with_text((*info).object_handle, (*info).object_name_as_c_str());
        vkMapMemory(device: vk::Device, memory: vk::DeviceMemory, offset: u64, size: u64, flags: u32, out: Opaque);
        vkBindBufferMemory(device: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64);
        vkAllocateDescriptorSets(device: vk::Device, info: Opaque, out: Opaque);
        vkAllocateCommandBuffers(device: vk::Device, info: Opaque, out: Opaque);
        vkBeginCommandBuffer(commands: vk::CommandBuffer, info: Opaque);
        vkEndCommandBuffer(commands: vk::CommandBuffer);
        vkQueueSubmit(queue: vk::Queue, count: u32, submits: Opaque, fence: vk::Fence);
        vkQueueWaitIdle(queue: vk::Queue);
        vkWaitForFences(device: vk::Device, count: u32, fences: Opaque, all: vk::Bool32, timeout: u64);
        vkResetFences(device: vk::Device, count: u32, fences: Opaque);
        vkResetCommandPool(device: vk::Device, pool: vk::CommandPool, flags: u32);
    }
    infallible {
        vkDestroyInstance(it: vk::Instance, host: Callbacks) => destroyed("vkCreateInstance", host, it);
        vkDestroyDebugUtilsMessengerEXT(instance: vk::Instance, it: vk::DebugUtilsMessengerEXT, host: Callbacks)
            => destroyed("vkCreateDebugUtilsMessengerEXT", host, it);
        vkDestroyDevice(it: vk::Device, host: Callbacks) => destroyed("vkCreateDevice", host, it);
        vkFreeMemory(device: vk::Device, it: vk::DeviceMemory, host: Callbacks)
            => destroyed("vkAllocateMemory", host, it);
        vkDestroyBuffer(device: vk::Device, it: vk::Buffer, host: Callbacks) => destroyed("vkCreateBuffer", host, it);
        vkDestroyCommandPool(device: vk::Device, it: vk::CommandPool, host: Callbacks)
            => destroyed("vkCreateCommandPool", host, it);
        vkDestroyFence(device: vk::Device, it: vk::Fence, host: Callbacks) => destroyed("vkCreateFence", host, it);
        vkDestroyDescriptorPool(device: vk::Device, it: vk::DescriptorPool, host: Callbacks)
            => destroyed("vkCreateDescriptorPool", host, it);
        vkDestroyDescriptorSetLayout(device: vk::Device, it: vk::DescriptorSetLayout, host: Callbacks)
            => destroyed("vkCreateDescriptorSetLayout", host, it);
        vkDestroyPipelineLayout(device: vk::Device, it: vk::PipelineLayout, host: Callbacks)
            => destroyed("vkCreatePipelineLayout", host, it);
        vkDestroyShaderModule(device: vk::Device, it: vk::ShaderModule, host: Callbacks)
            => destroyed("vkCreateShaderModule", host, it);
        vkDestroyPipeline(device: vk::Device, it: vk::Pipeline, host: Callbacks)
            => destroyed("vkCreateComputePipelines", host, it);
        vkCmdBeginDebugUtilsLabelEXT(commands: vk::CommandBuffer, label: *const vk::DebugUtilsLabelEXT<'static>)
            => with_text(0, (*label).label_name_as_c_str());
        vkCmdEndDebugUtilsLabelEXT(commands: vk::CommandBuffer);
        vkCmdBindPipeline(commands: vk::CommandBuffer, point: vk::PipelineBindPoint, pipeline: vk::Pipeline);
        vkCmdDispatch(commands: vk::CommandBuffer, x: u32, y: u32, z: u32);
        vkCmdDispatchIndirect(commands: vk::CommandBuffer, buffer: vk::Buffer, offset: u64);
        vkCmdPipelineBarrier(
            commands: vk::CommandBuffer, before: u32, after: u32, flags: u32, memory_count: u32, memory: Opaque,
            buffer_count: u32, buffers: Opaque, image_count: u32, images: Opaque
        );
    }
}
