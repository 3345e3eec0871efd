//! The chunked sort that users of NVIDIA Falcor know, as a thin front on the core.

use crate::description::{KeyType, Layout, MAX_CAPACITY, SortDesc};
use crate::error::{Error, Result, check_limit, invalid};
use crate::plan::{Plan, Role};
use crate::sort::Scope;
use crate::sorter::attachment::Attachment;
use crate::sorter::buffers::{BufferRange, Buffers};
use crate::sorter::program::Program;
use crate::sorter::{BITONIC_SIZES, Sorter};
use ash::vk;
use std::ptr;

const MAX_GROUP_SIZE: u32 = 1 << (BITONIC_SIZES - 1);

/// Sorts chunks of `u32` keys in place, each ascending, with the arguments and rules of Falcor's `BitonicSort`.
///
/// ```no_run
/// use vksort::{BitonicSort, BufferRange, Sorter, ash::vk};
///
/// # unsafe fn example(sorter: &Sorter, commands: vk::CommandBuffer, keys: BufferRange) -> vksort::Result<()> {
/// let sort = BitonicSort::new(sorter);
/// let data = unsafe { sort.bind(keys) }?;
/// unsafe { sort.execute(commands, &data, 20_000, 64, BitonicSort::DEFAULT_GROUP_SIZE) }?;
/// // Keep `data` until the commands have run.
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct BitonicSort {
    sorter: Sorter,
}

/// A range of keys, bound once for every chunk and group size. It keeps the pipelines alive.
#[derive(Debug)]
pub struct BitonicData {
    attachment: Attachment,
    capacity: u32,
    sorter: Sorter,
}

impl BitonicSort {
    /// The group size that Falcor uses when none is given.
    pub const DEFAULT_GROUP_SIZE: u32 = 256;

    /// Shares the sorter's device and pipelines. Compiles nothing.
    pub fn new(sorter: &Sorter) -> Self {
        Self { sorter: sorter.clone() }
    }

    /// Checks a range of keys and makes its descriptors. Compiles nothing.
    ///
    /// # Safety
    /// The range lies within a live buffer of the sorter's device, with memory bound and storage usage.
    pub unsafe fn bind(&self, keys: BufferRange) -> Result<BitonicData> {
        if keys.size == vk::WHOLE_SIZE {
            return invalid("the keys range needs its real size, not VK_WHOLE_SIZE");
        }
        check_limit("keys", keys.size / 4, "MAX_CAPACITY", MAX_CAPACITY.into())?;
        let capacity = (keys.size / 4) as u32;
        let plan = self.plan(capacity, 2, Self::DEFAULT_GROUP_SIZE)?;
        // SAFETY: the caller's obligations are the same.
        let attachment = unsafe { Attachment::new(&self.sorter.compiler, &plan, &Buffers::new(keys)) }?;
        Ok(BitonicData { attachment, capacity, sorter: self.sorter.clone() })
    }

    /// Compiles the pipeline for these sizes now, so that [`execute`](Self::execute) will not.
    pub fn warm_up(&self, chunk_size: u32, group_size: u32) -> Result<()> {
        check_sizes(chunk_size, group_size)?;
        self.program(chunk_size, group_size).map(drop)
    }

    /// Records a sort of each chunk among the first `total_size` keys. The last chunk may be short.
    ///
    /// `group_size` is a power of two up to 1,024, and `chunk_size` a power of two up to `group_size`. Once checked,
    /// `group_size` is a hint that is fitted to the device. A `total_size` of 0 or a `chunk_size` of 1 records nothing.
    ///
    /// The first use of a pair of sizes on a sorter compiles a pipeline, unless [`warm_up`](Self::warm_up) has. After
    /// that it compiles, allocates and locks nothing, whatever the `total_size`.
    ///
    /// # Safety
    /// As for [`Bound::record`](crate::Bound::record), with `data` as the object to keep.
    pub unsafe fn execute(
        &self,
        commands: vk::CommandBuffer,
        data: &BitonicData,
        total_size: u32,
        chunk_size: u32,
        group_size: u32,
    ) -> Result<()> {
        check_sizes(chunk_size, group_size)?;
        if !ptr::eq(data.sorter.device(), self.sorter.device()) {
            return invalid("the data was bound through another sorter");
        }
        check_limit("total_size", total_size.into(), "the number of keys in the bound range", data.capacity.into())?;
        if total_size <= 1 || chunk_size == 1 {
            return Ok(());
        }
        let program = self.program(chunk_size, group_size)?;
        if u64::from(total_size) * 4 > program.plan.needs.bytes(Role::Keys) {
            // Only a plan for this size names the limit that it passes.
            self.plan(total_size, chunk_size, group_size)?;
        }
        // SAFETY: all bitonic plans have one pass with the same bindings and no scratch, and the sorter in `data` keeps
        // the pipeline. The rest is the caller's obligation.
        unsafe { program.record(&data.attachment, commands, total_size.into(), None) }.map(drop)
    }

    /// The program for these sizes and any number of keys. Only the first call on a sorter plans and compiles.
    fn program(&self, chunk_size: u32, group_size: u32) -> Result<&Program> {
        let kept = &self.sorter.bitonic_programs[chunk_size.ilog2() as usize][group_size.ilog2() as usize];
        if let Some(program) = kept.get() {
            return Ok(program);
        }
        // A capacity below one chunk would select a kernel for shorter chunks.
        let plan = |capacity: u32| self.plan(capacity.max(chunk_size), chunk_size, group_size);
        let most_bound = (self.sorter.device().limits.max_binding_bytes / 4).min(MAX_CAPACITY.into());
        let plan = match plan(most_bound as u32) {
            Err(Error::LimitExceeded { fitting_capacity: Some(capacity), .. }) => plan(capacity),
            outcome => outcome,
        };
        let program = Program::prepare(&self.sorter.compiler, plan?)?;
        Ok(kept.get_or_init(|| program))
    }

    fn plan(&self, capacity: u32, chunk_size: u32, group_size: u32) -> Result<Plan> {
        let desc = SortDesc::new(capacity, KeyType::U32).with_layout(Layout::Chunks(chunk_size));
        self.sorter.plan(&desc, Scope::Bitonic { group_size })
    }
}

fn check_sizes(chunk_size: u32, group_size: u32) -> Result<()> {
    if !group_size.is_power_of_two() || group_size > MAX_GROUP_SIZE {
        return invalid(format!("group_size must be a power of two in 1..={MAX_GROUP_SIZE}, not {group_size}"));
    }
    if !chunk_size.is_power_of_two() || chunk_size > group_size {
        return invalid(format!(
            "chunk_size must be a power of two in 1..=group_size ({group_size}), not {chunk_size}"
        ));
    }
    Ok(())
}
