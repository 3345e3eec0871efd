//! Compute pipelines, each made once for a sorter.

use super::errors::{catch, cause};
use super::{copy, wgpu};
use crate::variant::Variant;
use crate::wgsl::{Dialect, ENTRY_POINT, PUSH_BINDING, Shader, Storage};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use vksort::replay::check_limit;
use vksort::{Error, Result};

pub(super) struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub storage: Vec<Storage>,
}

/// Selects a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Kernel(Variant),
    Copy,
}

impl Key {
    fn name(&self) -> &'static str {
        match self {
            Self::Kernel(variant) => variant.kernel.name(),
            Self::Copy => "Copy",
        }
    }

    fn refusal(&self, error: wgpu::Error) -> Error {
        Error::Unsupported(format!("the device did not compile the kernel {}: {}", self.name(), cause(&error)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub is_in_browser: bool,
    pub dialect: Dialect,
    /// Whether wgpu adds its bounds checks and loop counters, and zeroes shared memory.
    pub keeps_checks: bool,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    options: Options,
    ready: Mutex<HashMap<Key, Arc<Pipeline>>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, options: Options) -> Self {
        Self { device: device.clone(), options, ready: Mutex::default() }
    }

    pub fn count(&self) -> usize {
        self.ready().len()
    }

    /// A pipeline for each key. Those that are new are compiled on several cores.
    pub fn compile(&self, keys: &[Key]) -> Result<Vec<Arc<Pipeline>>> {
        #[cfg(not(target_family = "wasm"))]
        self.compile_ahead(&self.missing(keys));
        keys.iter().map(|key| self.pipeline(key)).collect()
    }

    /// In a browser, compiles the new pipelines one by one, and waits for each. The page goes on meanwhile.
    pub async fn compile_in_turns(&self, keys: &[Key]) -> Result<()> {
        for key in self.missing(keys).into_iter().filter(|_| self.options.is_in_browser) {
            // The browser answers in a later task, once it has worked through the calls within the scope.
            let (created, verdict) = {
                let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
                (self.create(key), scope.pop())
            };
            verdict.await.map_or(Ok(()), |error| Err(key.refusal(error)))?;
            self.keep(key, created?);
        }
        Ok(())
    }

    fn ready(&self) -> MutexGuard<'_, HashMap<Key, Arc<Pipeline>>> {
        self.ready.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn missing<'a>(&self, keys: &'a [Key]) -> Vec<&'a Key> {
        let ready = self.ready();
        let is_new = |&(position, key): &(usize, &Key)| !ready.contains_key(key) && !keys[..position].contains(key);
        keys.iter().enumerate().filter(is_new).map(|(_, key)| key).collect()
    }

    fn keep(&self, key: &Key, pipeline: Pipeline) -> Arc<Pipeline> {
        self.ready().entry(key.clone()).or_insert_with(|| Arc::new(pipeline)).clone()
    }

    fn pipeline(&self, key: &Key) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.ready().get(key) {
            return Ok(pipeline.clone());
        }
        let created = catch(&self.device, self.options.is_in_browser, |error| key.refusal(error), || self.create(key))?;
        Ok(self.keep(key, created))
    }

    /// A failure shows again when the caller asks for that pipeline.
    #[cfg(not(target_family = "wasm"))]
    fn compile_ahead(&self, new: &[&Key]) {
        use std::sync::atomic::{AtomicUsize, Ordering};
        use std::thread;
        /// As large as a main thread's stack, because shader compilers recurse deeply.
        const STACK_BYTES: usize = 8 << 20;

        let taken = AtomicUsize::new(0);
        let work = || {
            while let Some(key) = new.get(taken.fetch_add(1, Ordering::Relaxed)) {
                _ = self.pipeline(key);
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 0..cores.min(new.len()) {
                // If a thread cannot be started, the others take its share.
                _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            }
        });
    }

    fn create(&self, key: &Key) -> Result<Pipeline> {
        let Self { device, options, .. } = self;
        let Shader { text, storage } = match key {
            Key::Kernel(variant) => variant.translate(options.dialect),
            Key::Copy => copy::shader(),
        };
        let (buffers, limit) = (storage.len() as u64, device.limits().max_storage_buffers_per_shader_stage.into());
        check_limit("storage buffers in one kernel", buffers, "max_storage_buffers_per_shader_stage", limit)?;

        let label = format!("vksort {}", key.name());
        let label = Some(label.as_str());
        let source = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(text.into()) };
        let module = match options.keeps_checks {
            true => device.create_shader_module(source),
            // SAFETY: these are the kernels that the core runs with no checks. Their loops end, and they clamp every
            // count, offset and index that they read to the ranges that a recording has checked.
            false => unsafe { device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked()) },
        };
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries(&storage) });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &module,
            entry_point: Some(ENTRY_POINT),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: options.keeps_checks,
                ..Default::default()
            },
            cache: None,
        });
        Ok(Pipeline { pipeline, layout, storage })
    }
}

fn entries(storage: &[Storage]) -> Vec<wgpu::BindGroupLayoutEntry> {
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let of_storage = |it: &Storage| entry(it.binding, wgpu::BufferBindingType::Storage { read_only: !it.is_writable });
    storage.iter().map(of_storage).chain([entry(PUSH_BINDING, wgpu::BufferBindingType::Uniform)]).collect()
}
