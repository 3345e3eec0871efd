//! Collects the passes of a plan, and the most that its dispatches ask of the device.

use super::{Bindings, Dispatches, Grid, Kernel, Needs, Part, Pass, PassId, Plan, Planner, Role, Scratch};
use crate::error::{Result, check_limit};
use crate::limits::{Limits, SHARED_MEMORY_LIMIT};
use crate::policy::{Policy, Tile};
use crate::shader::Module;
use crate::shader::abi::Constants;
use crate::shader::shared_memory::shared_bytes;
use std::ffi::CStr;

pub(crate) struct Builder {
    pub limits: Limits,
    pub policy: Policy,
    /// The most of each part that has been measured so far. A planner may reserve more.
    pub scratch: Scratch,
    needs: Needs,
    passes: Vec<Pass>,
    uses_indirect: bool,
    list: Box<Dispatches>,
}

impl Builder {
    /// `needs` tells what the caller's ranges hold at full capacity. Each range must fit a binding.
    pub fn new(limits: &Limits, policy: &Policy, needs: Needs) -> Result<Self> {
        Role::ALL.into_iter().try_for_each(|role| limits.check_binding(role.name(), needs.bytes(role)))?;
        let (scratch, passes, list) = (Scratch::default(), Vec::new(), Box::new(Dispatches::new()));
        Ok(Self { limits: *limits, policy: *policy, scratch, needs, passes, uses_indirect: false, list })
    }

    /// Declares a pass, which `prepare` will compile. Declaring the same one again gives the same id.
    pub fn pass(
        &mut self,
        name: &'static CStr,
        module: Module,
        constants: Constants,
        bind: Bindings,
    ) -> Result<PassId> {
        let pass = Pass { name, kernel: Kernel { module, constants }, bindings: bind };
        if let Some(known) = self.passes.iter().position(|known| *known == pass) {
            return Ok(known);
        }
        let (buffers, limit) = (bind.0.iter().flatten().count() as u64, self.limits.max_storage_buffers.into());
        check_limit("storage buffers in one kernel", buffers, "maxPerStageDescriptorStorageBuffers", limit)?;
        let shared = shared_bytes(module, self.limits.native_subgroups, &constants);
        check_limit("bytes of shared memory", shared.into(), SHARED_MEMORY_LIMIT, self.limits.shared_bytes.into())?;
        self.passes.push(pass);
        Ok(self.passes.len() - 1)
    }

    /// Constants for a kernel that does not touch keys or values.
    pub fn plain_constants(&self, Tile { group, items }: Tile) -> Constants {
        let (lanes, rest) = (self.limits.lanes, Constants::default());
        Constants { local_size: group, group_size: group, lanes, items, key_words: 1, sort_words: 1, ..rest }
    }

    /// Takes the dispatches of the largest count that some passes serve: checks their direct grids, and notes what
    /// they use of scratch. No smaller count may use more.
    pub fn measure(&mut self, list: impl FnOnce(&mut Dispatches)) -> Result<&Dispatches> {
        self.list.restart(0);
        list(&mut self.list);
        self.scratch.include(&self.list.scratch);
        let check = |part| self.limits.check_binding("bytes in one part of scratch", self.scratch.bytes(part));
        Part::ALL.into_iter().try_for_each(check)?;
        for dispatch in self.list.as_slice() {
            match dispatch.grid {
                Grid::Direct(groups) => self.limits.check_groups(groups)?,
                Grid::Indirect(..) | Grid::Settled(..) => self.uses_indirect = true,
            }
        }
        Ok(&self.list)
    }

    pub fn finish(self, subject: &'static str, most_dispatches: usize, planner: impl Planner + 'static) -> Plan {
        let Self { passes, needs, scratch, uses_indirect, .. } = self;
        let (needs, most_dispatches) = (needs.with_scratch(scratch.total()), most_dispatches as u32);
        Plan { subject, passes, needs, scratch, uses_indirect, most_dispatches, planner: Box::new(planner) }
    }
}
