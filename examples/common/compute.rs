//! A set of storage buffers, and compute passes over it.

use super::owned::Owned;
use anyhow::Result;
use vksort::ash::{self, Device, vk};

const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
/// Every device has this many.
const PUSH_CONSTANT_BYTES: u32 = 128;

/// Whole buffers at bindings 0, 1, 2 and so on, for compute and vertex shaders.
pub struct Bindings<'a> {
    device: &'a Device,
    pub layout: Owned<'a, vk::PipelineLayout>,
    set: vk::DescriptorSet,
    _pool: Owned<'a, vk::DescriptorPool>,
    _set_layout: Owned<'a, vk::DescriptorSetLayout>,
}

impl<'a> Bindings<'a> {
    /// # Safety
    /// `buffers` are storage buffers of `device`, each within `maxStorageBufferRange`.
    pub unsafe fn new(device: &'a Device, buffers: &[vk::Buffer]) -> Result<Self> {
        let storage = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(STORAGE)
            .descriptor_count(1)
            .stage_flags(COMPUTE | vk::ShaderStageFlags::VERTEX);
        let bindings: Vec<_> = (0..buffers.len() as u32).map(|binding| storage.binding(binding)).collect();
        let push = [vk::PushConstantRange::default().stage_flags(COMPUTE).size(PUSH_CONSTANT_BYTES)];
        let sizes = [vk::DescriptorPoolSize { ty: STORAGE, descriptor_count: buffers.len() as u32 }];
        let whole = |&buffer| vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE };
        let ranges: Vec<_> = buffers.iter().map(whole).collect();
        // SAFETY: the pool fits the one set, and every submission is waited for.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let created = device.create_descriptor_set_layout(&info, None);
            let set_layout = Owned::new(device, created, Device::destroy_descriptor_set_layout)?;
            let set_layouts = [*set_layout];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&push);
            let created = device.create_pipeline_layout(&info, None);
            let layout = Owned::new(device, created, Device::destroy_pipeline_layout)?;

            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = Owned::new(device, device.create_descriptor_pool(&info, None), Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&set_layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(STORAGE).buffer_info(&ranges);
            device.update_descriptor_sets(&[write], &[]);
            Ok(Self { device, layout, set, _pool: pool, _set_layout: set_layout })
        }
    }

    /// # Safety
    /// `spirv` is a compute shader that uses only these bindings.
    pub unsafe fn compute_pipeline(&self, spirv: &[u8]) -> Result<Owned<'a, vk::Pipeline>> {
        let module = create_module(self.device, spirv)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage(COMPUTE, *module)).layout(*self.layout);
        // SAFETY: by the caller's promise.
        unsafe {
            let created = self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            Ok(Owned::new(self.device, only(created), Device::destroy_pipeline)?)
        }
    }

    /// # Safety
    /// `commands` is recording, and `pipeline` has this layout and suits `point`.
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        // SAFETY: by the caller's promise.
        unsafe {
            self.device.cmd_bind_pipeline(commands, point, pipeline);
            self.device.cmd_bind_descriptor_sets(commands, point, *self.layout, 0, &[self.set], &[]);
        }
    }

    /// Binds everything anew, as vksort's recordings replace it.
    ///
    /// # Safety
    /// As for `bind`, outside a render pass. With these push constants and groups, the shader stays in its buffers.
    pub unsafe fn dispatch(&self, commands: vk::CommandBuffer, pipeline: vk::Pipeline, push: &[u8], groups: u32) {
        // SAFETY: by the caller's promise.
        unsafe {
            self.bind(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            self.device.cmd_push_constants(commands, *self.layout, COMPUTE, 0, push);
            self.device.cmd_dispatch(commands, groups, 1, 1);
        }
    }
}

/// Orders compute passes, vksort's among them.
///
/// # Safety
/// `commands` is recording, outside a render pass.
pub unsafe fn compute_barrier(device: &Device, commands: vk::CommandBuffer) {
    let memory = [vk::MemoryBarrier::default().src_access_mask(vksort::ACCESS).dst_access_mask(vksort::ACCESS)];
    let flags = vk::DependencyFlags::empty();
    // SAFETY: by the caller's promise.
    unsafe { device.cmd_pipeline_barrier(commands, vksort::STAGES, vksort::STAGES, flags, &memory, &[], &[]) }
}

pub fn create_module<'a>(device: &'a Device, spirv: &[u8]) -> Result<Owned<'a, vk::ShaderModule>> {
    let code = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
    let info = vk::ShaderModuleCreateInfo::default().code(&code);
    // SAFETY: the build script compiled the code.
    Ok(unsafe { Owned::new(device, device.create_shader_module(&info, None), Device::destroy_shader_module) }?)
}

pub fn stage(stage: vk::ShaderStageFlags, module: vk::ShaderModule) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
}

pub fn only(created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> Result<vk::Pipeline, vk::Result> {
    created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
}
