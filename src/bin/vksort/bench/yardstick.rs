//! Pipelines for the kernels in `glsl/kernels/bench/`, which the sorts are compared with.

use anyhow::{Result, ensure};
use std::io::Cursor;
use vksort::ash::{self, vk};
use vksort::headless::Context;

/// The fewest groups that a device may allow on one axis.
const MAX_GROUPS: u32 = 65535;

pub struct YardstickDesc {
    pub spirv: &'static [u8],
    pub chunk_size: u32,
    pub keys_per_invocation: u32,
    /// For a kernel that is built for one size.
    pub group_size: Option<u32>,
    /// For a kernel that needs full subgroups of the sorter's width.
    pub lanes: Option<u32>,
    pub key_count: u32,
    /// The source and the target, each bound from its start.
    pub buffers: [vk::Buffer; 2],
}

pub struct Yardstick<'a> {
    device: &'a ash::Device,
    key_count: u32,
    groups: u32,
    module: vk::ShaderModule,
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
}

impl<'a> Yardstick<'a> {
    /// # Safety
    /// The buffers are storage buffers of at least `key_count` words, and outlive the result.
    pub unsafe fn new(context: &'a Context, desc: &YardstickDesc) -> Result<Self> {
        // SAFETY: the physical device belongs to the instance.
        let limits = unsafe { context.instance().get_physical_device_properties(context.physical_device()) }.limits;
        let max_group = limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]);
        let group_size = desc.group_size.unwrap_or(desc.chunk_size.max(max_group.min(256)));
        ensure!(group_size <= max_group, "needs {group_size} invocations in a workgroup; the limit is {max_group}");
        let (bytes, max_bytes) = (u64::from(desc.key_count) * 4, limits.max_storage_buffer_range);
        ensure!(bytes <= max_bytes.into(), "needs a binding of {bytes} bytes; maxStorageBufferRange is {max_bytes}");
        let mut kernel = Self {
            device: context.device(),
            key_count: desc.key_count,
            groups: desc.key_count.div_ceil(group_size * desc.keys_per_invocation),
            module: Default::default(),
            set_layout: Default::default(),
            layout: Default::default(),
            pipeline: Default::default(),
            pool: Default::default(),
            set: Default::default(),
        };
        kernel.compile(context, desc, [group_size, desc.chunk_size])?;
        // SAFETY: the caller vouches for the buffers, and the size is within the limit.
        unsafe { kernel.bind(desc.buffers, bytes)? };
        Ok(kernel)
    }

    fn compile(&mut self, context: &Context, desc: &YardstickDesc, constants: [u32; 2]) -> Result<()> {
        let compute = vk::ShaderStageFlags::COMPUTE;
        let code = ash::util::read_spv(&mut Cursor::new(desc.spirv))?;
        let bindings = [0, 1].map(|binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
                .descriptor_count(1)
                .stage_flags(compute)
        });
        let entries = [0, 1].map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 });
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&constants));
        let push = [vk::PushConstantRange { stage_flags: compute, offset: 0, size: 4 }];
        let (device, features) = (self.device, context.features());
        let can_pin =
            features.subgroup_size_control && context.sorter().capabilities().max_pinned_subgroups().is_some();
        let mut width = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default().stage(compute).name(c"main");
        if let Some(lanes) = desc.lanes.filter(|_| can_pin) {
            width.required_subgroup_size = lanes;
            stage = stage.push_next(&mut width);
        }
        if desc.lanes.is_some() && features.compute_full_subgroups {
            stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
        }
        // SAFETY: the layouts are those of `yardstick.glsl`, and `Drop` frees whatever was made.
        unsafe {
            self.module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.set_layout = device.create_descriptor_set_layout(&info, None)?;
            let sets = [self.set_layout];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
            self.layout = device.create_pipeline_layout(&info, None)?;
            let stage = stage.module(self.module);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage.specialization_info(&constants));
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info.layout(self.layout)], None);
            self.pipeline = made.map_err(|(_, error)| error)?[0];
        }
        Ok(())
    }

    /// # Safety
    /// The buffers are storage buffers of at least `bytes`, which the device can bind.
    unsafe fn bind(&mut self, buffers: [vk::Buffer; 2], bytes: u64) -> Result<()> {
        let storage = vk::DescriptorType::STORAGE_BUFFER;
        let sizes = [vk::DescriptorPoolSize { ty: storage, descriptor_count: 2 }];
        let ranges = buffers.map(|buffer| vk::DescriptorBufferInfo { buffer, offset: 0, range: bytes });
        let layouts = [self.set_layout];
        // SAFETY: the pool fits the one set, whose two bindings are alike, so that one write covers both.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            self.pool = self.device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pool).set_layouts(&layouts);
            self.set = self.device.allocate_descriptor_sets(&info)?[0];
            let write = vk::WriteDescriptorSet::default().dst_set(self.set).descriptor_type(storage);
            self.device.update_descriptor_sets(&[write.buffer_info(&ranges)], &[]);
        }
        Ok(())
    }

    /// # Safety
    /// `commands` is recording, and completes before this is dropped.
    pub unsafe fn record(&self, commands: vk::CommandBuffer) {
        let (device, point) = (self.device, vk::PipelineBindPoint::COMPUTE);
        let rows = self.groups.div_ceil(MAX_GROUPS);
        // SAFETY: the caller's obligations; the kernels skip what lies past the count.
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.pipeline);
            device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[self.set], &[]);
            let count = self.key_count.to_ne_bytes();
            device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::COMPUTE, 0, &count);
            device.cmd_dispatch(commands, self.groups.div_ceil(rows), rows, 1);
        }
    }
}

impl Drop for Yardstick<'_> {
    fn drop(&mut self) {
        // SAFETY: recorded commands have completed, and null handles are allowed.
        unsafe {
            self.device.destroy_descriptor_pool(self.pool, None);
            self.device.destroy_pipeline(self.pipeline, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_descriptor_set_layout(self.set_layout, None);
            self.device.destroy_shader_module(self.module, None);
        }
    }
}
