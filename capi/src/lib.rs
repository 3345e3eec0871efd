//! The C API of vksort. cbindgen turns the public items, with their comments, into `include/vksort.h`.
//!
//! The rules that every function shares are at the top of that header, from `cbindgen.toml`. Choices are integer
//! constants and not Rust enums, because C may pass any value.

mod batch;
mod bitonic;
mod buffers;
mod counts;
mod description;
mod device;
mod pointers;
mod probe;
mod result;
mod shapes;
mod sort;
mod sorter;
mod step;
mod validator;
mod version;

// Only the header uses these.
pub use bitonic::VKSORT_BITONIC_DEFAULT_GROUP_SIZE;
pub use description::VKSORT_MAX_CAPACITY;
pub use probe::VKSORT_PROBE_WORDS;
pub use validator::VKSORT_REPORT_WORDS;
pub use version::VKSORT_VERSION;

/// Vulkan's types under their C names, which cbindgen copies as written.
mod vulkan {
    pub use vksort::ash::vk::{
        AccessFlags as VkAccessFlags, AllocationCallbacks as VkAllocationCallbacks, Bool32 as VkBool32,
        Buffer as VkBuffer, BufferUsageFlags as VkBufferUsageFlags, CommandBuffer as VkCommandBuffer,
        Device as VkDevice, DeviceSize as VkDeviceSize, Instance as VkInstance, PhysicalDevice as VkPhysicalDevice,
        PipelineCache as VkPipelineCache, PipelineStageFlags as VkPipelineStageFlags, QueryPool as VkQueryPool,
        SubgroupFeatureFlags as VkSubgroupFeatureFlags,
    };

    #[allow(non_camel_case_types, reason = "Vulkan's name")]
    /// cbindgen:ignore
    pub type PFN_vkGetInstanceProcAddr = Option<vksort::ash::vk::PFN_vkGetInstanceProcAddr>;
}
