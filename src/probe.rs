//! Measures the subgroup width, because drivers can misreport it.

use crate::context::device::Device;
use crate::plan::{Bindings, Dispatch, Grid, Kernel, Pass, Plan, Region, Resource, Schedule};
use crate::shader::Module;
use crate::shader::abi::{BINDING_WORK, Constants, KeyParams, PROBE_LANES, PROBE_SOUND, PROBE_VERDICT, RangeParams};
use crate::sorter::{attachment::Attachment, needs::Needs, program::Program, recorder::Recorder};
use crate::{BufferRange, Buffers, Count, DeviceDesc, ProbedWidth, Result, Sorter, SubgroupPath};
use ash::vk;
use std::fmt;

/// Every device runs this many, and every width divides it.
const GROUP_SIZE: u32 = 128;

/// One tiny dispatch that checks the subgroup width that a [`Sorter`] would rely on.
///
/// Record it, run it, read its range back, and give the result to [`DeviceDesc::with_probed_width`]. A driver that
/// misreports then gets the shared-memory path, and one that cannot pin its width may get the native one.
pub struct WidthProbe {
    attachment: Attachment,
    program: Program,
}

impl WidthProbe {
    /// The number of `u32` words that the probe writes.
    pub const RESULT_WORDS: usize = 2;

    /// Compiles the probe. It will write to `result`, which starts at a multiple of 16 bytes.
    ///
    /// # Safety
    /// As for [`Sorter::new`]. `result` lies within a live buffer of that device, with memory bound and storage usage.
    pub unsafe fn new(desc: &DeviceDesc<'_>, result: BufferRange) -> Result<Self> {
        // SAFETY: the caller's obligations are the same.
        let device =
            unsafe { Device::new(desc, |device, widths| Ok(SubgroupPath::to_probe(device, desc.features, widths))) }?;
        let plan = plan(device.path.lanes());
        let sorter = Sorter::on(device);
        let (needs, buffers) = (Needs::default().with_scratch(plan.scratch_bytes), Buffers::NONE.with_scratch(result));
        // SAFETY: the range is the caller's obligation.
        let attachment = unsafe { Attachment::new(&sorter, &plan.passes, needs, &buffers) }?;
        Ok(Self { attachment, program: Program::compile(&sorter, plan)? })
    }

    /// Records the dispatch.
    ///
    /// # Safety
    /// As for [`Bound::record`](crate::Bound::record).
    pub unsafe fn record(&self, commands: vk::CommandBuffer) {
        // SAFETY: the plan ignores the count, and the rest is the caller's obligation.
        unsafe { Recorder::new(&self.program, &self.attachment, commands).record(Count::new(0), None) };
    }

    /// Interprets the words that the dispatch wrote.
    pub fn read(result: [u32; Self::RESULT_WORDS]) -> ProbedWidth {
        ProbedWidth { lanes: result[PROBE_LANES as usize], consistent: result[PROBE_VERDICT as usize] == PROBE_SOUND }
    }
}

impl fmt::Debug for WidthProbe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WidthProbe").finish_non_exhaustive()
    }
}

fn plan(lanes: u32) -> Plan {
    let bytes = WidthProbe::RESULT_WORDS as u64 * 4;
    let mut bindings = Bindings::default();
    bindings[BINDING_WORK as usize] = Some(Resource::Scratch(Region { offset: 0, bytes }));
    let constants = Constants { local_size: GROUP_SIZE, group_size: GROUP_SIZE, lanes, ..Constants::default() };
    let pass = Pass { name: c"width probe", kernel: Kernel { module: Module::WidthProbe, constants }, bindings };
    Plan {
        passes: vec![pass],
        scratch_bytes: bytes,
        uses_indirect: false,
        max_dispatches: 1,
        schedule: Box::new(OneWorkgroup),
    }
}

struct OneWorkgroup;

impl Schedule for OneWorkgroup {
    fn dispatches(&self, _: Count, _: u32, emit: &mut dyn FnMut(Dispatch)) {
        emit(Dispatch::new(0, Grid::Direct([1; 3]), &KeyParams::default(), &RangeParams::default(), &[]));
    }
}
