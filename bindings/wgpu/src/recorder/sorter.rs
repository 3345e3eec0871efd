//! The sorter of a device.

use super::device::{facts, in_wgpu_terms, is_swiftshader};
use super::pipelines::{Options, Pipelines};
use super::program::Program;
use super::scratch::Scratch;
use super::wgpu::{self, Backend};
use super::{Prepared, PreparedStep, self_test};
use crate::wgsl::Dialect;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use vksort::replay::{Planner, Work};
use vksort::{Result, SortDesc, StepDesc, SubgroupPath, Tuning};

/// Prepares sorts and steps on a wgpu device. They share its pipelines and its scratch buffers, and so do its clones.
#[derive(Clone)]
pub struct Sorter(Arc<Shared>);

/// What everything made from a sorter keeps alive.
pub(super) struct Shared {
    pub device: wgpu::Device,
    pub limits: wgpu::Limits,
    pub is_in_browser: bool,
    pub pipelines: Pipelines,
    pub next_seed: AtomicU32,
    planner: Planner,
    scratch: Mutex<Scratch>,
}

impl Shared {
    pub fn scratch(&self) -> MutexGuard<'_, Scratch> {
        self.scratch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sorter {
    /// Reads the device's features and limits. Compiles nothing.
    ///
    /// It fails on a device that has no compute shaders. [`recommend`](super::recommend) says what makes it faster.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        Self::with_tuning(device, &Tuning::default())
    }

    /// As [`new`](Self::new), with overrides for tests and measurements.
    pub fn with_tuning(device: &wgpu::Device, tuning: &Tuning) -> Result<Self> {
        Self::create(device, tuning, false)
    }

    /// A sorter with the shaders that a browser would run at this device's limits: it knows no vendor, has no
    /// subgroups, and keeps wgpu's run-time checks.
    #[doc(hidden)]
    pub fn like_a_browser(device: &wgpu::Device, tuning: &Tuning) -> Result<Self> {
        Self::create(device, tuning, true)
    }

    fn create(device: &wgpu::Device, tuning: &Tuning, is_like_a_browser: bool) -> Result<Self> {
        let (info, limits) = (device.adapter_info(), device.limits());
        let mut facts = facts(&info, device.features(), &limits)?;
        if is_like_a_browser {
            (facts.vendor_id, facts.subgroup_width) = (0, Err("a browser has no subgroups".into()));
        }
        let planner = Planner::new(facts, tuning).map_err(|error| in_wgpu_terms(error, &limits))?;
        let is_in_browser = info.backend == Backend::BrowserWebGpu;
        let proves_uniformity = !(info.backend == Backend::Vulkan && planner.path.is_native());
        let dialect = Dialect { proves_uniformity, avoids_else: is_swiftshader(&info) };
        let options = Options { is_in_browser, dialect, keeps_checks: is_in_browser || is_like_a_browser };
        Ok(Self(Arc::new(Shared {
            device: device.clone(),
            limits,
            is_in_browser,
            pipelines: Pipelines::new(device, options),
            next_seed: AtomicU32::new(RandomState::new().hash_one(0) as u32),
            planner,
            scratch: Mutex::default(),
        })))
    }

    /// Whether kernels use native subgroup operations, at which width, and why.
    pub fn subgroup_path(&self) -> &SubgroupPath {
        &self.0.planner.path
    }

    /// How many pipelines it has compiled.
    pub fn pipeline_count(&self) -> usize {
        self.0.pipelines.count()
    }

    /// The size of its scratch buffers. They grow with the counts that are recorded, and live as long as it does.
    pub fn scratch_bytes(&self) -> u64 {
        self.0.scratch().bytes()
    }

    /// Compiles the kernels for every count up to the capacity, but for those that this sorter has already.
    ///
    /// It compiles on short-lived threads. In a browser, use [`prepare_async`](Self::prepare_async).
    pub fn prepare(&self, desc: &SortDesc) -> Result<Prepared> {
        Ok(Prepared { desc: *desc, program: self.program(self.0.planner.sort(desc))? })
    }

    /// Prepares one sort for rows of any shape, as [`vksort::Sorter::prepare_shapes`] does.
    pub fn prepare_shapes(&self, desc: &SortDesc) -> Result<Prepared> {
        Ok(Prepared { desc: *desc, program: self.program(self.0.planner.shapes(desc))? })
    }

    /// Compiles the kernels of a step, unless this sorter has them already.
    pub fn prepare_step(&self, desc: &StepDesc) -> Result<PreparedStep> {
        Ok(PreparedStep { program: self.program(self.0.planner.step(desc))? })
    }

    /// As [`prepare`](Self::prepare), but in a browser it returns to the event loop between kernels, and ends once the
    /// browser has accepted them all. Elsewhere it blocks, as `prepare` does.
    pub async fn prepare_async(&self, desc: &SortDesc) -> Result<Prepared> {
        Ok(Prepared { desc: *desc, program: self.program_in_turns(self.0.planner.sort(desc)).await? })
    }

    /// The same for [`prepare_shapes`](Self::prepare_shapes).
    pub async fn prepare_shapes_async(&self, desc: &SortDesc) -> Result<Prepared> {
        Ok(Prepared { desc: *desc, program: self.program_in_turns(self.0.planner.shapes(desc)).await? })
    }

    /// The same for [`prepare_step`](Self::prepare_step).
    pub async fn prepare_step_async(&self, desc: &StepDesc) -> Result<PreparedStep> {
        Ok(PreparedStep { program: self.program_in_turns(self.0.planner.step(desc)).await? })
    }

    /// Runs a small case of each algorithm and each step on the device's queue, and compares it with the CPU's result.
    ///
    /// A wrong result is an [`Error::Unsupported`](vksort::Error) that names the case. Nearly all of its time goes into
    /// compiling. Outside a browser it blocks, and polls the device itself.
    pub async fn self_test(&self, queue: &wgpu::Queue) -> Result<()> {
        self_test::run(self, &self.0.device, queue).await
    }

    fn program(&self, work: Result<Work>) -> Result<Arc<Program>> {
        Program::prepare(&self.0, work.map_err(|error| in_wgpu_terms(error, &self.0.limits))?)
    }

    async fn program_in_turns(&self, work: Result<Work>) -> Result<Arc<Program>> {
        if let Ok(work) = &work {
            self.0.pipelines.compile_in_turns(&Program::keys(&work.passes())).await?;
        }
        self.program(work)
    }
}

impl fmt::Debug for Sorter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sorter").field("path", self.subgroup_path()).finish_non_exhaustive()
    }
}
