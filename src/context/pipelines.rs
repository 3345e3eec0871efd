//! Compute pipelines and their layouts, each made once for a sorter.

use super::device::Device;
use super::lock;
use super::owned::Owned;
use crate::error::Result;
use crate::plan::{Bindings, Kernel, PLANNED_WORDS, Pass};
use crate::shader::abi::BINDING_COUNT;
use ash::vk;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) const PUSH_WORDS: usize = BINDING_COUNT as usize + PLANNED_WORDS;
const _: () = assert!(PUSH_WORDS * 4 <= 128, "every device has 128 bytes of push constants");

/// Which binding numbers a kernel uses.
type UsedBindings = [bool; BINDING_COUNT as usize];

pub(crate) struct Layout {
    pub pipeline: Owned<vk::PipelineLayout>,
    pub set: Owned<vk::DescriptorSetLayout>,
}

pub(crate) struct Pipeline {
    pub pipeline: Owned<vk::Pipeline>,
    pub layout: Arc<Layout>,
}

#[derive(Default)]
pub(crate) struct Pipelines {
    pipelines: Cache<(Kernel, UsedBindings), Pipeline>,
    layouts: Cache<UsedBindings, Layout>,
}

impl Pipelines {
    pub fn layout(&self, device: &Device, bindings: &Bindings) -> Result<Arc<Layout>> {
        get_or_create(&self.layouts, bindings.used(), || create_layout(device, bindings.used()))
    }

    /// A pass for each pipeline that is not ready. It does not wait for those being compiled.
    pub fn missing<'a>(&self, passes: &'a [Pass]) -> Vec<&'a Pass> {
        let (entries, mut seen) = (lock(&self.pipelines), HashSet::new());
        let is_ready = |pass| entries.get(&key(pass)).is_some_and(|entry| entry.value.get().is_some());
        passes.iter().filter(|&pass| seen.insert(key(pass)) && !is_ready(pass)).collect()
    }

    pub fn pipeline(&self, device: &Device, pass: &Pass) -> Result<Arc<Pipeline>> {
        let create = || compile(device, pass.kernel, self.layout(device, &pass.bindings)?);
        get_or_create(&self.pipelines, key(pass), create)
    }
}

fn key(pass: &Pass) -> (Kernel, UsedBindings) {
    (pass.kernel, pass.bindings.used())
}

/// Each entry has its own lock, so that a slow compilation holds up only those who need its result.
type Cache<K, V> = Mutex<HashMap<K, Arc<Entry<V>>>>;

struct Entry<V> {
    creating: Mutex<()>,
    value: OnceLock<Arc<V>>,
}

fn get_or_create<K: Eq + Hash, V>(cache: &Cache<K, V>, key: K, create: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
    let new_entry = || Arc::new(Entry { creating: Mutex::new(()), value: OnceLock::new() });
    let entry = lock(cache).entry(key).or_insert_with(new_entry).clone();
    let _creating = lock(&entry.creating);
    match entry.value.get() {
        Some(value) => Ok(value.clone()),
        None => create().map(|value| entry.value.get_or_init(|| Arc::new(value)).clone()),
    }
}

fn create_layout(device: &Device, used: UsedBindings) -> Result<Layout> {
    let binding = |number| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    let bindings: Vec<_> = (0..BINDING_COUNT).filter(|&number| used[number as usize]).map(binding).collect();
    let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    if device.push_descriptors.is_some() {
        info.flags = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
    }
    // SAFETY: the device is alive, and the flag is set only with its extension.
    let set = Owned::create(&device.parent, |raw, host| unsafe { raw.create_descriptor_set_layout(&info, host) })?;
    let set = device.debug.name(set, "set layout")?;

    let sets = [set.handle()];
    let push =
        [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::COMPUTE).size(PUSH_WORDS as u32 * 4)];
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
    // SAFETY: the set layout is alive, and every device has 128 bytes of push constants.
    let pipeline = Owned::create(&device.parent, |raw, host| unsafe { raw.create_pipeline_layout(&info, host) })?;
    Ok(Layout { pipeline: device.debug.name(pipeline, "pipeline layout")?, set })
}

fn compile(device: &Device, kernel: Kernel, layout: Arc<Layout>) -> Result<Pipeline> {
    let native = device.path.is_native() && kernel.module.uses_subgroups();
    let spirv = kernel.module.spirv(native).as_chunks().0;
    let code: Vec<u32> = spirv.iter().copied().map(u32::from_le_bytes).collect();
    let info = vk::ShaderModuleCreateInfo::default().code(&code);
    // SAFETY: the code is valid SPIR-V, and the variant needs only what the device has enabled.
    let module = Owned::create(&device.parent, |raw, host| unsafe { raw.create_shader_module(&info, host) })?;
    let module = device.debug.name(module, kernel.module.name())?;

    let values = kernel.constants.words();
    let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: id * 4, size: 4 };
    let entries: Vec<_> = (0..values.len() as u32).map(entry).collect();
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(&values));
    let mut width =
        vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(device.path.lanes());
    let mut stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(vk::ShaderStageFlags::COMPUTE)
        .module(module.handle())
        .name(c"main")
        .specialization_info(&constants);
    if native && device.path.pinned {
        stage = stage.push_next(&mut width);
    }
    if native && device.path.full {
        stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
    }
    let mut info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.pipeline.handle())];
    if device.executables.is_some() {
        info[0].flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
    }
    let pipeline = Owned::create(&device.parent, |raw, host| {
        // SAFETY: module, layout and cache are alive, and planners keep the constants within the device's limits.
        let created = unsafe { raw.create_compute_pipelines(device.pipeline_cache, &info, host) };
        created.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
    })?;
    Ok(Pipeline { pipeline: device.debug.name(pipeline, kernel)?, layout })
}
