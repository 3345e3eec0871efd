//! Measures the subgroup width, because drivers can misreport it.

use crate::capabilities::subgroups::{ProbedWidth, SubgroupPath};
use crate::context::desc::DeviceDesc;
use crate::context::device::Device;
use crate::description::Count;
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Needs, PassId, Planner, Role};
use crate::policy::Tile;
use crate::shader::Module;
use crate::shader::abi::{BINDING_WORK, PROBE_LANES, PROBE_SOUND, PROBE_VERDICT, RangeParams};
use crate::sorter::attachment::Attachment;
use crate::sorter::buffers::{BufferRange, Buffers};
use crate::sorter::compiler::Compiler;
use crate::sorter::program::Program;
use ash::vk;
use std::sync::Arc;

/// Every device allows workgroups of this size, and every subgroup width divides it.
const GROUP_SIZE: u32 = 128;

/// One tiny dispatch that checks the subgroup width that a [`Sorter`](crate::Sorter) would rely on.
///
/// Record it, run it, read its range back, and give the result to [`DeviceDesc::with_probed_width`]. A driver that
/// misreports then gets the shared-memory path, and one that cannot pin its width may get the native one.
#[derive(Debug)]
pub struct WidthProbe {
    attachment: Attachment,
    program: Arc<Program>,
}

impl WidthProbe {
    /// The number of `u32` words that the probe writes.
    pub const RESULT_WORDS: usize = 2;

    /// Compiles the probe. It will write to `result`, which starts at a multiple of 4 bytes.
    ///
    /// # Safety
    /// As for [`Sorter::new`](crate::Sorter::new). `result` lies within a live buffer of that device, with
    /// memory bound and storage usage.
    pub unsafe fn new(desc: &DeviceDesc<'_>, result: BufferRange) -> Result<Self> {
        // SAFETY: the caller's obligations are the same.
        let device =
            unsafe { Device::new(desc, |device, widths| Ok(SubgroupPath::to_probe(device, desc.features, widths))) }?;
        let mut builder = Builder::new(&device.limits, &device.policy, result_needs())?;
        let constants = builder.plain_constants(Tile { group: GROUP_SIZE, items: 1 });
        let bind = Bindings::default().at(BINDING_WORK, Role::Output);
        let probe = OneWorkgroup(builder.pass(c"width probe", Module::WidthProbe, constants, bind)?);
        let program = Program::prepare(&Compiler::new(device, Arc::default()), builder.finish("probe", 1, probe))?;
        // SAFETY: the range is the caller's obligation.
        let attachment = unsafe { program.bind(&Buffers::NONE.with(Role::Output, result)) }?;
        // A range that is too short is refused here, since `record` returns no error.
        program.list(Some(&attachment), Count::new(0), 0, &mut Dispatches::new())?;
        Ok(Self { attachment, program })
    }

    /// Records the dispatch.
    ///
    /// # Safety
    /// As for [`Bound::record`](crate::Bound::record).
    pub unsafe fn record(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.program.record(&self.attachment, commands, Count::new(0), None) }.expect("`new` has checked it");
    }

    /// Interprets the words that the dispatch wrote.
    pub fn read(result: [u32; Self::RESULT_WORDS]) -> ProbedWidth {
        ProbedWidth { lanes: result[PROBE_LANES as usize], consistent: result[PROBE_VERDICT as usize] == PROBE_SOUND }
    }
}

fn result_needs() -> Needs {
    let mut needs = Needs::default();
    needs.add(Role::Output, WidthProbe::RESULT_WORDS as u64, 1, true);
    needs
}

struct OneWorkgroup(PassId);

impl Planner for OneWorkgroup {
    fn needs(&self, _: Count) -> Result<Needs> {
        Ok(result_needs())
    }

    fn list(&self, _: Count, _: &Needs, list: &mut Dispatches) {
        list.then(self.0, 1, RangeParams::default(), &[]);
    }
}
