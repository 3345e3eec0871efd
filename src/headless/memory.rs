//! Vulkan buffers with memory from `gpu-allocator`.

use super::device::OwnedDevice;
use super::queue::Queue;
use crate::capabilities::report::device_extensions;
use crate::context::lock;
use crate::context::owned::{Owned, Parent};
use crate::error::{Error, Result, check_limit, failed};
use ash::{khr, vk};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use std::sync::{Arc, Mutex};

/// The allocator's blocks. Larger buffers get memory of their own.
pub(super) const BLOCK_BYTES: u64 = 32 << 20;

/// What buffers share with their context: memory, and a queue to copy on.
pub(super) struct Gpu {
    allocator: Mutex<Allocator>,
    limits: Limits,
    pub queue: Queue,
    /// Last, because it keeps the device alive for the allocator.
    pub parent: Arc<Parent>,
}

impl Gpu {
    /// # Safety
    /// Nothing else submits to the device's queue.
    pub unsafe fn new(device: &Arc<OwnedDevice>) -> Result<Self> {
        let parent = Arc::new(Parent { device: device.raw.clone(), callbacks: None, _owner: Some(device.clone()) });
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance.raw.clone(),
            device: device.raw.clone(),
            physical_device: device.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        });
        Ok(Self {
            allocator: Mutex::new(allocator.map_err(allocation_error)?),
            limits: Limits::query(device)?,
            // SAFETY: the device was created with this queue, and the rest is the caller's obligation.
            queue: unsafe { Queue::new(parent.clone(), device.queue_family) },
            parent,
        })
    }

    /// The largest buffer that is sure to be within the limits, even if the driver rounds its memory up to a page.
    pub fn largest_buffer(&self) -> u64 {
        const PAGE_BYTES: u64 = 64 << 10;
        self.limits.largest_heap.min(self.limits.buffer).min(self.limits.allocation / PAGE_BYTES * PAGE_BYTES)
    }
}

/// What bounds the size of one buffer, in bytes.
struct Limits {
    largest_heap: u64,
    buffer: u64,
    allocation: u64,
}

impl Limits {
    fn query(device: &OwnedDevice) -> Result<Self> {
        let (instance, physical) = (&device.instance.raw, device.physical);
        let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(u64::MAX);
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut allocations);
        // SAFETY: the physical device belongs to the instance, and the chain holds only structures that it knows.
        let memory = unsafe {
            let version =
                instance.get_physical_device_properties(physical).api_version.min(device.instance.api_version);
            let extensions = device_extensions(instance, physical)?;
            if version >= vk::API_VERSION_1_3 || extensions.contains(&khr::maintenance4::NAME.into()) {
                chain = chain.push_next(&mut buffers);
            }
            instance.get_physical_device_properties2(physical, &mut chain);
            instance.get_physical_device_memory_properties(physical)
        };
        let largest_heap = memory.memory_heaps_as_slice().iter().fold(0, |most, heap| heap.size.max(most));
        Ok(Self { largest_heap, buffer: buffers.max_buffer_size, allocation: allocations.max_memory_allocation_size })
    }
}

/// A buffer and its memory, with undefined contents.
pub(super) struct RawBuffer {
    buffer: Owned<vk::Buffer>,
    memory: Memory,
}

struct Memory {
    allocation: Allocation,
    gpu: Arc<Gpu>,
}

impl RawBuffer {
    pub fn new(gpu: &Arc<Gpu>, bytes: u64, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        check_limit("bytes in a buffer", bytes, "the largest memory heap", gpu.limits.largest_heap)?;
        // Vulkan has no empty buffers, and fills whole words only.
        let bytes = bytes.max(1).next_multiple_of(4);
        check_limit("bytes in a buffer", bytes, "maxBufferSize", gpu.limits.buffer)?;
        let usage = Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        // SAFETY: the device is alive, and the size is not 0.
        let buffer = Owned::create(&gpu.parent, |raw, host| unsafe { raw.create_buffer(&info, host) })?;
        let device = &gpu.parent.device;
        // Asking for more than `maxMemoryAllocationSize` is valid, and NVIDIA's driver grants it.
        let allocation = lock(&gpu.allocator).allocate(&AllocationCreateDesc {
            name: "vksort buffer",
            // SAFETY: the buffer is alive.
            requirements: unsafe { device.get_buffer_memory_requirements(buffer.handle()) },
            location,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        });
        let memory = Memory { allocation: allocation.map_err(allocation_error)?, gpu: gpu.clone() };
        // SAFETY: the buffer is new, and the allocation meets its requirements.
        unsafe { device.bind_buffer_memory(buffer.handle(), memory.allocation.memory(), memory.allocation.offset()) }
            .map_err(failed("vkBindBufferMemory"))?;
        Ok(Self { buffer, memory })
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.handle()
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.memory.gpu
    }

    /// The bytes of a host-visible buffer. The allocator gives such buffers coherent memory.
    pub fn mapped(&mut self) -> Result<&mut [u8]> {
        self.memory.allocation.mapped_slice_mut().ok_or_else(|| Error::Allocator("the memory is not mapped".into()))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // It fails only for an allocation that is not this allocator's.
        let _ = lock(&self.gpu.allocator).free(std::mem::take(&mut self.allocation));
    }
}

fn allocation_error(error: AllocationError) -> Error {
    match error {
        AllocationError::OutOfMemory => failed("vkAllocateMemory")(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
        other => Error::Allocator(other.to_string()),
    }
}
