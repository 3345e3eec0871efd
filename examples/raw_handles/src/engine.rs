//! Stands in for the engine. It knows nothing of vksort.

use anyhow::{Context, Result};
use ash::vk;

pub const API_VERSION: u32 = vk::API_VERSION_1_1;

pub struct Engine {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    buffers: Vec<vk::Buffer>,
    memories: Vec<vk::DeviceMemory>,
}

impl Engine {
    pub fn new() -> Result<Self> {
        // SAFETY: each object is made from valid ones.
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::builder().api_version(API_VERSION);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::builder().application_info(&application), None)?;
            let physical_device = *instance.enumerate_physical_devices()?.first().context("no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical_device);
            let computes = |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::COMPUTE);
            let family = families.iter().position(computes).context("no compute queue")? as u32;
            let queues = [*vk::DeviceQueueCreateInfo::builder().queue_family_index(family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::builder().queue_create_infos(&queues);
            let device = instance.create_device(physical_device, &info, None)?;
            let queue = device.get_device_queue(family, 0);
            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::builder().queue_family_index(family), None)?;
            Ok(Self { entry, instance, physical_device, device, queue, pool, buffers: vec![], memories: vec![] })
        }
    }

    /// A buffer and its mapped memory, which live as long as the engine.
    pub fn buffer(&mut self, size: u64, usage: vk::BufferUsageFlags) -> Result<(vk::Buffer, *mut u32)> {
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory is of a type and size that the buffer asks for.
        unsafe {
            let buffer = self.device.create_buffer(&vk::BufferCreateInfo::builder().size(size).usage(usage), None)?;
            self.buffers.push(buffer);
            let needs = self.device.get_buffer_memory_requirements(buffer);
            let types = self.instance.get_physical_device_memory_properties(self.physical_device).memory_types;
            let fits =
                |&i: &u32| needs.memory_type_bits >> i & 1 == 1 && types[i as usize].property_flags.contains(visible);
            let index = (0..u32::BITS).find(fits).context("no suitable memory type")?;
            let info = vk::MemoryAllocateInfo::builder().allocation_size(needs.size).memory_type_index(index);
            let memory = self.device.allocate_memory(&info, None)?;
            self.memories.push(memory);
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            Ok((buffer, self.device.map_memory(memory, 0, size, Default::default())?.cast()))
        }
    }

    /// Records one command buffer, runs it and waits.
    ///
    /// # Safety
    /// `record` records valid commands.
    pub unsafe fn submit(&self, record: impl FnOnce(vk::CommandBuffer) -> Result<()>) -> Result<()> {
        // SAFETY: by the caller's obligation.
        unsafe {
            let info = vk::CommandBufferAllocateInfo::builder().command_pool(self.pool).command_buffer_count(1);
            let commands = self.device.allocate_command_buffers(&info)?;
            self.device.begin_command_buffer(commands[0], &Default::default())?;
            record(commands[0])?;
            self.device.end_command_buffer(commands[0])?;
            let submits = [*vk::SubmitInfo::builder().command_buffers(&commands)];
            self.device.queue_submit(self.queue, &submits, vk::Fence::null())?;
            Ok(self.device.queue_wait_idle(self.queue)?)
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: `submit` has waited.
        unsafe {
            self.buffers.iter().for_each(|&buffer| self.device.destroy_buffer(buffer, None));
            self.memories.iter().for_each(|&memory| self.device.free_memory(memory, None));
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
