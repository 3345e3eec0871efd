//! The optional device features that vksort can use.

/// What the caller **enabled** on its device. Vulkan has no query for that. None of it is required.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Features {
    /// `subgroupSizeControl`, from Vulkan 1.3 or `VK_EXT_subgroup_size_control`. Pins the subgroup width.
    pub subgroup_size_control: bool,
    /// `computeFullSubgroups`, from the same place.
    pub compute_full_subgroups: bool,
    /// `shaderBufferFloat32AtomicAdd`, from `VK_EXT_shader_atomic_float`. Only validation uses it.
    pub float_atomic_add: bool,
    /// `VK_KHR_push_descriptor`. Allows [`Prepared::record_with`](crate::Prepared::record_with).
    pub push_descriptors: bool,
    /// `VK_EXT_debug_utils`, on the instance. Names objects and labels phases for debuggers.
    pub debug_utils: bool,
    /// `vulkanMemoryModel`. vksort does not use it, but it then needs the device scope as well.
    pub vulkan_memory_model: bool,
    /// `vulkanMemoryModelDeviceScope`.
    pub vulkan_memory_model_device_scope: bool,
}
