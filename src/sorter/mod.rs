//! The core: from a plan to pipelines, descriptors and commands.

pub(crate) mod attachment;
mod batch;
pub(crate) mod bound;
pub(crate) mod buffers;
pub(crate) mod needs;
pub(crate) mod prepared;
pub(crate) mod program;
pub(crate) mod recorder;
mod shapes;

use crate::context::device::Device;
use crate::context::pipelines::Pipelines;
use crate::plan::{Plan, SCRATCH_ALIGNMENT};
use crate::{Capabilities, DeviceDesc, Features, Prepared, Result, SortDesc, SubgroupPath, sort};
use ash::vk;
use needs::Needs;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// Prepares sorts on a borrowed device. It allocates no GPU memory, submits nothing and never waits.
///
/// Clones share their pipelines, and any thread may use them. Pipelines live until the last clone, and everything
/// made from one, is dropped.
///
/// ```no_run
/// use vksort::{BufferRange, Buffers, DeviceDesc, KeyType, SortDesc, Sorter, ash::vk};
///
/// # unsafe fn example(device: &DeviceDesc, commands: vk::CommandBuffer, keys: BufferRange, scratch: BufferRange)
/// # -> vksort::Result<()> {
/// let sorter = unsafe { Sorter::new(device) }?;
/// let desc = SortDesc::new(1 << 20, KeyType::F32);
/// assert!(scratch.size() >= sorter.scratch(&desc)?.size());
/// let bound = unsafe { sorter.prepare(&desc)?.bind(&Buffers::new(keys).with_scratch(scratch)) }?;
/// unsafe { bound.record(commands, 750_000) }?;
/// // Keep `bound` until the commands have run.
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Sorter(Arc<Shared>);

struct Shared {
    pipelines: Arc<Pipelines>,
    device: Device,
    next_seed: AtomicU32,
}

impl Sorter {
    /// Reads the device's capabilities and picks a subgroup path. Compiles nothing.
    ///
    /// # Safety
    /// - The handles in `desc` are valid and belong together, and its features and API version were enabled.
    /// - They, the pipeline cache and the allocation callbacks outlive the sorter and everything made from it.
    /// - The allocation callbacks may be called from every thread that uses or drops those objects.
    pub unsafe fn new(desc: &DeviceDesc<'_>) -> Result<Self> {
        let choose = |device: &Capabilities, widths| {
            SubgroupPath::choose(device, desc.features, desc.subgroups, desc.probed_width, widths)
        };
        // SAFETY: the caller's obligations are the same.
        unsafe { Device::new(desc, choose) }.map(Self::on)
    }

    pub(crate) fn on(device: Device) -> Self {
        Self::sharing(device, Arc::default())
    }

    /// A sorter with the same pipelines and subgroup path. `policy` is legal on its device.
    #[cfg(feature = "cli")]
    pub(crate) fn with_policy(&self, policy: crate::policy::Policy) -> Self {
        Self::sharing(Device { policy, ..self.device().clone() }, self.0.pipelines.clone())
    }

    fn sharing(device: Device, pipelines: Arc<Pipelines>) -> Self {
        let next_seed = AtomicU32::new(RandomState::new().hash_one(0) as u32);
        Self(Arc::new(Shared { pipelines, device, next_seed }))
    }

    /// Whether kernels use native subgroup operations, at which width, and why.
    pub fn subgroup_path(&self) -> &SubgroupPath {
        &self.0.device.path
    }

    /// What the device reports, before any tuning.
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.device.capabilities
    }

    /// The features that the sorter was told are enabled.
    pub fn features(&self) -> Features {
        self.0.device.features
    }

    /// The scratch range that a sort needs. Compiles nothing.
    pub fn scratch(&self, desc: &SortDesc) -> Result<ScratchRequirements> {
        Ok(ScratchRequirements::of(&self.plan(desc)?.0))
    }

    /// Picks the kernels for every count up to the capacity, and compiles those that are new to this sorter.
    ///
    /// Unless the sorter has a pipeline cache or allocation callbacks, it compiles on short-lived threads.
    pub fn prepare(&self, desc: &SortDesc) -> Result<Prepared> {
        let (plan, needs) = self.plan(desc)?;
        Prepared::new(self, *desc, plan, needs)
    }

    pub(crate) fn plan(&self, desc: &SortDesc) -> Result<(Plan, Needs)> {
        let device = self.device();
        let plan = sort::plan(desc, &device.profile, &device.policy, &device.tuning)?;
        let needs = Needs::of_sort(desc).with_scratch(plan.scratch_bytes);
        needs.check_limits(&plan, &device.profile)?;
        Ok((plan, needs))
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(crate) fn pipelines(&self) -> &Pipelines {
        &self.0.pipelines
    }

    fn next_seed(&self) -> u32 {
        self.device().tuning.seed.unwrap_or_else(|| self.0.next_seed.fetch_add(1, Ordering::Relaxed))
    }
}

impl fmt::Debug for Sorter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (device, path) = (self.capabilities().name(), self.subgroup_path());
        f.debug_struct("Sorter").field("device", &device).field("path", path).finish_non_exhaustive()
    }
}

/// What a scratch range must provide. It may hold garbage, and sorts that do not run at once may share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScratchRequirements {
    size: u64,
    uses_indirect: bool,
}

impl ScratchRequirements {
    pub(crate) fn of(plan: &Plan) -> Self {
        Self { size: plan.scratch_bytes, uses_indirect: plan.uses_indirect }
    }

    /// The size in bytes. If it is 0, no scratch range needs to be bound.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// What the range's offset must be a multiple of.
    pub fn alignment(&self) -> u64 {
        SCRATCH_ALIGNMENT
    }

    /// The usage that the buffer must be created with: storage, and indirect where the GPU sizes a dispatch.
    pub fn usage(&self) -> vk::BufferUsageFlags {
        use vk::BufferUsageFlags as Usage;
        if self.uses_indirect { Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER } else { Usage::STORAGE_BUFFER }
    }
}
