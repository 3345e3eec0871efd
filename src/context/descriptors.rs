//! Storage buffer descriptors, in sets or pushed.

use super::device::Device;
use super::owned::Owned;
use crate::error::{Result, failed};
use crate::shader::abi::BINDING_COUNT;
use ash::vk;

const BINDINGS: usize = BINDING_COUNT as usize;

/// The buffers of one pass, by binding number. Unused numbers have a null buffer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Descriptors {
    pub buffers: [vk::DescriptorBufferInfo; BINDINGS],
    /// Words from the start of each binding to the start of its range.
    pub first_word: [u32; BINDINGS],
}

impl Descriptors {
    /// Calls `apply` with the writes that fill `set`. Allocates nothing.
    pub fn with_writes(&self, set: vk::DescriptorSet, apply: impl FnOnce(&[vk::WriteDescriptorSet<'_>])) {
        let mut writes = [vk::WriteDescriptorSet::default(); BINDINGS];
        let mut used = 0;
        for (number, buffer) in (0..).zip(&self.buffers).filter(|(_, info)| info.buffer != vk::Buffer::null()) {
            writes[used] = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(number)
                .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
                .buffer_info(std::slice::from_ref(buffer));
            used += 1;
        }
        apply(&writes[..used]);
    }
}

/// Descriptor sets in a pool of their own.
pub(crate) struct DescriptorSets {
    pub sets: Vec<vk::DescriptorSet>,
    _pool: Owned<vk::DescriptorPool>,
}

impl DescriptorSets {
    /// # Safety
    /// `layouts` is not empty, and holds live layouts of `device` that are not for push descriptors.
    pub unsafe fn allocate(device: &Device, layouts: &[vk::DescriptorSetLayout]) -> Result<Self> {
        let count = layouts.len() as u32;
        let sizes = [vk::DescriptorPoolSize {
            ty: vk::DescriptorType::STORAGE_BUFFER,
            descriptor_count: count * BINDING_COUNT,
        }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        // SAFETY: the device is alive, and the counts are not 0.
        let pool = Owned::create(&device.parent, |raw, host| unsafe { raw.create_descriptor_pool(&info, host) })?;
        let pool = device.debug.name(pool, "descriptor pool")?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.handle()).set_layouts(layouts);
        // SAFETY: the pool is new, and the layouts are the caller's obligation.
        let sets = unsafe { device.raw().allocate_descriptor_sets(&info) };
        Ok(Self { sets: sets.map_err(failed("vkAllocateDescriptorSets"))?, _pool: pool })
    }
}
