//! The check of a sort's result on the GPU.

mod plan;
mod report;
mod sides;

pub use report::Report;
pub(crate) use sides::Moment;

use crate::description::{Count, SortDesc};
use crate::error::{Result, invalid};
use crate::plan::{Plan, Role, naming_what_fits};
use crate::sorter::Sorter;
use crate::sorter::attachment::Attachment;
use crate::sorter::buffers::{BufferRange, Buffers};
use crate::sorter::program::{Program, ScratchRequirements};
use ash::vk;
use std::sync::Arc;

/// Checks a sort on the GPU, with one recording before it and one after. [`Report`] says what is covered.
///
/// ```no_run
/// use vksort::{Bound, BufferRange, Buffers, Report, SortDesc, Sorter, Validator, ash::vk};
///
/// # unsafe fn example(sorter: &Sorter, desc: &SortDesc, buffers: &Buffers, sort: &Bound, scratch: BufferRange,
/// #     commands: vk::CommandBuffer, barrier: impl Fn(), submit_and_read: impl Fn() -> [u32; Report::WORDS])
/// # -> vksort::Result<()> { unsafe {
/// let check = Validator::new(sorter, desc)?.bind(buffers, scratch)?;
/// check.record_before(commands, 1000)?;
/// barrier();
/// sort.record(commands, 1000)?;
/// barrier();
/// check.record_after(commands, 1000)?;
/// let report = Report::from_words(submit_and_read()); // The first words of `scratch`.
/// assert!(report.is_ok(), "{report}");
/// # Ok(()) } }
/// ```
#[derive(Clone, Debug)]
pub struct Validator {
    /// The two have the same passes and scratch.
    before: Arc<Program>,
    after: Arc<Program>,
}

/// A [`Validator`] with its ranges. Keep it until the work that it recorded has finished.
#[derive(Debug)]
pub struct BoundValidator {
    attachment: Attachment,
    validator: Validator,
}

impl Validator {
    /// Compiles the check of sorts that fit `desc`. For [`BitonicSort`](crate::BitonicSort), that is `u32` chunks.
    pub fn new(sorter: &Sorter, desc: &SortDesc) -> Result<Self> {
        let prepare = |moment| {
            let plan = naming_what_fits(desc.capacity(), |keys| Self::plan(sorter, &desc.with_capacity(keys), moment))?;
            Program::prepare(&sorter.compiler, plan)
        };
        Ok(Self { before: prepare(Moment::Before)?, after: prepare(Moment::After)? })
    }

    pub(crate) fn plan(sorter: &Sorter, desc: &SortDesc, moment: Moment) -> Result<Plan> {
        let device = sorter.device();
        plan::plan(desc, &device.limits, &device.policy, device.features.float_atomic_add, moment)
    }

    /// The validator's own scratch range. Its first [`Report::WORDS`] words receive the report.
    pub fn scratch(&self) -> ScratchRequirements {
        ScratchRequirements::of(&self.before.plan)
    }

    /// Takes the sort's ranges, which it only reads, and a scratch range apart from the sort's.
    ///
    /// # Safety
    /// As for [`Prepared::bind`](crate::Prepared::bind).
    pub unsafe fn bind(&self, buffers: &Buffers, scratch: BufferRange) -> Result<BoundValidator> {
        let used = BufferRange { size: self.scratch().size(), ..scratch };
        if scratch.size < used.size {
            return invalid(format!(
                "the scratch range is too short: it has {} bytes and needs {}",
                scratch.size, used.size
            ));
        }
        if buffers.get(Role::Scratch).is_some_and(|sorts| sorts.overlaps(used)) {
            return invalid("the validator's scratch range overlaps the sort's, which would erase its counters");
        }
        // SAFETY: the caller's obligations are the same.
        let attachment = unsafe { self.before.bind(&buffers.with_scratch(scratch)) }?;
        Ok(BoundValidator { attachment, validator: self.clone() })
    }
}

impl BoundValidator {
    /// Records the checksums of the unsorted data. `count` is the one that the sort is recorded with.
    ///
    /// # Safety
    /// As for [`Bound::record`](crate::Bound::record). That includes a barrier between this and the sort.
    pub unsafe fn record_before(&self, commands: vk::CommandBuffer, count: impl Into<Count>) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.validator.before.record(&self.attachment, commands, count.into(), None) }.map(drop)
    }

    /// Records the check of the sorted data. Without [`record_before`](Self::record_before), the report fails.
    ///
    /// # Safety
    /// As for [`Bound::record`](crate::Bound::record). That includes a barrier between the sort and this.
    pub unsafe fn record_after(&self, commands: vk::CommandBuffer, count: impl Into<Count>) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.validator.after.record(&self.attachment, commands, count.into(), None) }.map(drop)
    }
}
