//! From a plan to pipelines, descriptors and commands.

pub(crate) mod attachment;
mod batch;
pub(crate) mod buffers;
pub(crate) mod compiler;
pub(crate) mod prepared;
pub(crate) mod program;
pub(crate) mod ranges;
pub(crate) mod recorder;

use crate::capabilities::features::Features;
use crate::capabilities::report::Capabilities;
use crate::capabilities::subgroups::SubgroupPath;
use crate::context::desc::DeviceDesc;
use crate::context::device::Device;
use crate::context::pipelines::Pipelines;
use crate::description::{Count, SortDesc};
use crate::error::Result;
use crate::plan::{Plan, naming_what_fits};
use crate::sort::{self, Scope};
use ash::vk;
use compiler::Compiler;
use prepared::{Bound, Prepared};
use program::{Program, ScratchRequirements};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// The powers of two from 1 to 1,024.
pub(crate) const BITONIC_SIZES: usize = 11;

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
pub struct Sorter {
    pub(crate) compiler: Arc<Compiler>,
    /// Those that `BitonicSort` has used, by the logarithms of the chunk size and of the group size.
    pub(crate) bitonic_programs: Arc<[[OnceLock<Arc<Program>>; BITONIC_SIZES]; BITONIC_SIZES]>,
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
        Ok(Self::on(unsafe { Device::new(desc, choose) }?, Arc::default()))
    }

    pub(crate) fn on(device: Device, pipelines: Arc<Pipelines>) -> Self {
        Self { compiler: Compiler::new(device, pipelines), bitonic_programs: Arc::default() }
    }

    /// Whether kernels use native subgroup operations, at which width, and why.
    pub fn subgroup_path(&self) -> &SubgroupPath {
        &self.compiler.device.path
    }

    /// What the device reports, before any tuning.
    pub fn capabilities(&self) -> &Capabilities {
        &self.compiler.device.capabilities
    }

    /// The features that the sorter was told are enabled.
    pub fn features(&self) -> Features {
        self.compiler.device.features
    }

    /// The scratch range that a sort needs. Compiles nothing.
    pub fn scratch(&self, desc: &SortDesc) -> Result<ScratchRequirements> {
        Ok(ScratchRequirements::of(&self.plan(desc, Scope::Exact)?))
    }

    /// Compiles the kernels for every count up to the capacity, but for those that this sorter has already.
    ///
    /// Unless the sorter has a pipeline cache or allocation callbacks, it compiles on short-lived threads.
    pub fn prepare(&self, desc: &SortDesc) -> Result<Prepared> {
        Ok(Prepared { desc: *desc, program: Program::prepare(&self.compiler, self.plan(desc, Scope::Exact)?)? })
    }

    /// Prepares one sort for rows of any shape, which each recording gives with [`Count::rows`].
    ///
    /// `desc` has a layout of chunks. Its capacity, its chunk length and its top-k are maxima.
    /// It compiles the few pipelines that serve every such shape, as [`prepare`](Self::prepare) does.
    pub fn prepare_shapes(&self, desc: &SortDesc) -> Result<Prepared> {
        Ok(Prepared { desc: *desc, program: Program::prepare(&self.compiler, self.plan(desc, Scope::AnyShape)?)? })
    }

    /// How many pipelines [`prepare`](Self::prepare) would compile, or wait for. With 0, it returns at once.
    pub fn pipelines_to_prepare(&self, desc: &SortDesc) -> Result<usize> {
        Ok(self.compiler.pipelines.missing(&self.plan(desc, Scope::Exact)?.passes).len())
    }

    /// The same for [`prepare_shapes`](Self::prepare_shapes).
    pub fn pipelines_to_prepare_shapes(&self, desc: &SortDesc) -> Result<usize> {
        Ok(self.compiler.pipelines.missing(&self.plan(desc, Scope::AnyShape)?.passes).len())
    }

    /// Records many sorts that run side by side and share their barriers, so that small ones fill the device together.
    ///
    /// Any mix of descriptions may form a batch. It has as many barriers as its longest sort, and as with
    /// [`Bound::record`], none at either end. It compiles and allocates nothing.
    ///
    /// A range that one sort writes, its scratch included, must not overlap a range of another. That, and any count
    /// that `record` would refuse, is an [`Error::InvalidArgument`](crate::Error) that gives the sort's position in
    /// the batch, from 0.
    ///
    /// ```no_run
    /// # use vksort::{Bound, Sorter, ash::vk};
    /// # unsafe fn example(sorter: &Sorter, commands: vk::CommandBuffer, meshes: &[(Bound, u32)]) -> vksort::Result<()> {
    /// unsafe { sorter.record_batch(commands, meshes.iter().map(|(bound, triangles)| (bound, *triangles))) }
    /// # }
    /// ```
    ///
    /// # Safety
    /// - The obligations of [`Bound::record`] hold for each sort, but they need no barriers between them.
    /// - A written range shares no memory with a range in another buffer.
    /// - Every clone of the iterator gives the same items.
    pub unsafe fn record_batch<'a, C: Into<Count>>(
        &self,
        commands: vk::CommandBuffer,
        sorts: impl IntoIterator<Item = (&'a Bound, C), IntoIter: Clone>,
    ) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe {
            batch::record(&self.compiler, commands, sorts.into_iter().map(|(bound, count)| (bound, count.into())))
        }
    }

    pub(crate) fn plan(&self, desc: &SortDesc, scope: Scope) -> Result<Plan> {
        let Device { limits, policy, tuning, .. } = self.device();
        naming_what_fits(desc.capacity(), |keys| sort::plan(&desc.with_capacity(keys), scope, limits, policy, tuning))
    }

    pub(crate) fn device(&self) -> &Device {
        &self.compiler.device
    }
}

impl fmt::Debug for Sorter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (device, path) = (self.capabilities().name(), self.subgroup_path());
        f.debug_struct("Sorter").field("device", &device).field("path", path).finish_non_exhaustive()
    }
}
