//! The sorter of a device, and the sorts that it prepares.

use crate::zeroing::Zeroing;
use crate::{Bound, Buffers, vulkan};
use vksort::ash::vk;
use vksort::{Error, Result, ScratchRequirements, SortDesc, SubgroupPath};

/// Prepares sorts on a wgpu device. They share its pipelines, and so do its clones.
#[derive(Clone, Debug)]
pub struct Sorter {
    // Declared first, so that it is dropped before the device.
    sorter: vksort::Sorter,
    pub(crate) zeroing: Zeroing,
    pub(crate) device: wgpu::Device,
}

impl Sorter {
    /// Fails with [`Error::Unsupported`] on a back end other than Vulkan, so that the caller can fall back.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        // SAFETY: everything made from the sorter holds a clone of `Self`, and so the device.
        let sorter = unsafe { vulkan::create_sorter(device) }?;
        let limits = device.limits();
        if limits.max_storage_buffers_per_shader_stage == 0 || limits.max_compute_invocations_per_workgroup == 0 {
            return Err(Error::Unsupported("the device was requested with limits that allow no compute pass".into()));
        }
        Ok(Self { sorter, zeroing: Zeroing::new(device), device: device.clone() })
    }

    /// Whether kernels use native subgroup operations, at which width, and why.
    pub fn subgroup_path(&self) -> &SubgroupPath {
        self.sorter.subgroup_path()
    }

    /// Compiles the pipelines that are new to this sorter, and makes the sort's scratch buffer.
    pub fn prepare(&self, desc: &SortDesc) -> Result<Prepared> {
        let scratch = self.create_scratch(self.sorter.scratch(desc)?)?;
        Ok(Prepared { prepared: self.sorter.prepare(desc)?, scratch, sorter: self.clone() })
    }

    fn create_scratch(&self, needs: ScratchRequirements) -> Result<Option<wgpu::Buffer>> {
        let (size, limit) = (needs.size(), self.device.limits().max_buffer_size);
        if size > limit {
            let cause = format!("scratch: {size} bytes needed, but the device's max_buffer_size is {limit}");
            return Err(Error::Unsupported(cause));
        }
        let mut usage = wgpu::BufferUsages::STORAGE;
        usage.set(wgpu::BufferUsages::INDIRECT, needs.usage().contains(vk::BufferUsageFlags::INDIRECT_BUFFER));
        let desc = wgpu::BufferDescriptor { label: Some("vksort scratch"), size, usage, mapped_at_creation: false };
        Ok((size > 0).then(|| self.device.create_buffer(&desc)))
    }
}

/// A sort that is ready for any count up to its capacity. All that is bound from it shares one scratch buffer.
#[derive(Clone, Debug)]
pub struct Prepared {
    // Declared first, so that it is dropped before the device.
    pub(crate) prepared: vksort::Prepared,
    pub(crate) scratch: Option<wgpu::Buffer>,
    pub(crate) sorter: Sorter,
}

impl Prepared {
    /// The description that was prepared.
    pub fn desc(&self) -> &SortDesc {
        self.prepared.desc()
    }

    /// Checks the slices and makes descriptors for them. It compiles nothing, so it may be called each frame.
    ///
    /// A slice that is missing, unexpected or misaligned is an error, and so is a written one that overlaps
    /// another, and a buffer that lacks `STORAGE` usage, is destroyed or belongs to another device.
    /// A buffer of 16-bit keys must have a size that is a multiple of 4.
    ///
    /// # Safety
    /// No other thread calls `destroy` on one of the buffers, or on the device, during this call or a
    /// [`Bound::encode`] of its result. wgpu offers no way to hold that off for several buffers. At any other time
    /// `destroy` is safe, and so is dropping them.
    pub unsafe fn bind(&self, buffers: &Buffers<'_>) -> Result<Bound> {
        // SAFETY: the caller's obligation is the same.
        unsafe { Bound::new(self, buffers) }
    }
}
