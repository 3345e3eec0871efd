//! Turns any plan into commands.

use super::attachment::Attachment;
use super::buffers::Role;
use super::program::Program;
use crate::Count;
use crate::context::device::Device;
use crate::context::pipelines::PUSH_WORDS;
use crate::plan::{Dispatch, Grid, Schedule};
use crate::shader::abi::BINDING_COUNT;
use ash::vk;

/// The stages in which recorded work touches the caller's ranges, for the barriers before and after it.
pub const STAGES: vk::PipelineStageFlags = vk::PipelineStageFlags::COMPUTE_SHADER;

/// The accesses that recorded work makes to the caller's ranges, for the barriers before and after it.
pub const ACCESS: vk::AccessFlags =
    vk::AccessFlags::from_raw(vk::AccessFlags::SHADER_READ.as_raw() | vk::AccessFlags::SHADER_WRITE.as_raw());

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

/// Consecutive timestamp queries.
#[derive(Clone, Copy)]
pub(crate) struct Queries {
    pub pool: vk::QueryPool,
    pub first: u32,
}

/// The barrier that a dispatch needs before it, from the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wait {
    No,
    ForWrites,
    /// A barrier covers every earlier write, so only the one just before an indirect dispatch needs that stage.
    ForArguments,
}

/// Lists the dispatches of a schedule, each with the barrier before it.
pub(super) fn with_waits(schedule: &dyn Schedule, count: Count, seed: u32, mut emit: impl FnMut(Wait, Dispatch)) {
    let mut since_barrier = 0;
    let mut has_settled = false;
    schedule.dispatches(count, seed, &mut |dispatch| {
        let wait = match dispatch.grid {
            Grid::Indirect(_) => Wait::ForArguments,
            Grid::Settled(_) if !std::mem::replace(&mut has_settled, true) => Wait::ForArguments,
            _ if since_barrier > dispatch.independent_of => Wait::ForWrites,
            _ => Wait::No,
        };
        since_barrier = if wait == Wait::No { since_barrier + 1 } else { 1 };
        emit(wait, dispatch);
    });
}

/// # Safety
/// `commands` is of `device`, and is recording outside a render pass.
pub(super) unsafe fn record_wait(device: &Device, commands: vk::CommandBuffer, wait: Wait) {
    let (stages, access) = match wait {
        Wait::No => return,
        Wait::ForWrites => (STAGES, ACCESS),
        Wait::ForArguments => {
            (STAGES | vk::PipelineStageFlags::DRAW_INDIRECT, ACCESS | vk::AccessFlags::INDIRECT_COMMAND_READ)
        }
    };
    let memory = [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE).dst_access_mask(access)];
    let flags = vk::DependencyFlags::empty();
    // SAFETY: the caller's obligation.
    unsafe { device.raw().cmd_pipeline_barrier(commands, STAGES, stages, flags, &memory, &[], &[]) }
}

#[derive(Clone, Copy)]
pub(crate) struct Recorder<'a> {
    program: &'a Program,
    attachment: &'a Attachment,
    device: &'a Device,
    commands: vk::CommandBuffer,
}

impl<'a> Recorder<'a> {
    /// # Safety
    /// The obligations of [`Bound::record`](crate::Bound::record) hold while the recorder lives.
    /// `attachment` was made for passes with the bindings of `program`'s.
    pub unsafe fn new(program: &'a Program, attachment: &'a Attachment, commands: vk::CommandBuffer) -> Self {
        Self { program, attachment, device: program.sorter.device(), commands }
    }

    /// Returns the number of dispatches. Allocates nothing.
    ///
    /// # Safety
    /// `count` is within the plan's capacity. `queries` are reset, and one more than the dispatches.
    pub unsafe fn record(&self, count: Count, queries: Option<Queries>) -> u32 {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.record_schedule(self.program.schedule(), count, queries) }
    }

    /// # Safety
    /// As for `record`. For `count`, `schedule` dispatches the program's passes within the attachment's ranges.
    pub unsafe fn record_schedule(&self, schedule: &dyn Schedule, count: Count, queries: Option<Queries>) -> u32 {
        let timestamp = |index: u32| {
            if let Some(Queries { pool, first }) = queries {
                let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
                // SAFETY: the queries are the caller's obligation.
                unsafe { self.device.raw().cmd_write_timestamp(self.commands, stage, pool, first + index) }
            }
        };
        let mut recorded = 0;
        let mut bound_pipeline = vk::Pipeline::null();
        timestamp(0);
        with_waits(schedule, count, self.program.sorter.next_seed(), |wait, dispatch| {
            // SAFETY: the obligations of `new`, and the caller's.
            unsafe {
                record_wait(self.device, self.commands, wait);
                self.record_dispatch(&dispatch, &mut bound_pipeline);
            }
            recorded += 1;
            timestamp(recorded);
        });
        recorded
    }

    pub(super) fn pipeline(&self, dispatch: &Dispatch) -> vk::Pipeline {
        self.program.pipelines[dispatch.pass].pipeline.handle()
    }

    /// # Safety
    /// `dispatch` is from a schedule as `record_schedule` takes it, and follows the barrier that it needs.
    /// `bound_pipeline` is null, or is bound.
    pub(super) unsafe fn record_dispatch(&self, dispatch: &Dispatch, bound_pipeline: &mut vk::Pipeline) {
        let pipeline = self.pipeline(dispatch);
        // SAFETY: the command buffer is recording, the program keeps the pipeline alive, and the label is closed.
        unsafe {
            self.device.debug.begin_label(self.commands, self.program.plan.passes[dispatch.pass].name);
            if std::mem::replace(bound_pipeline, pipeline) != pipeline {
                self.device.raw().cmd_bind_pipeline(self.commands, COMPUTE, pipeline);
            }
            self.bind(dispatch);
            self.launch(dispatch.grid);
            self.device.debug.end_label(self.commands);
        }
    }

    fn bind(&self, dispatch: &Dispatch) {
        let (raw, commands) = (self.device.raw(), self.commands);
        let layout = self.program.pipelines[dispatch.pass].layout.pipeline.handle();
        let descriptors = self.attachment.descriptors(self.device, &self.program.plan.passes[dispatch.pass].bindings);
        let mut push = [0; PUSH_WORDS];
        let (first_word, params) = push.split_at_mut(BINDING_COUNT as usize);
        first_word.copy_from_slice(&descriptors.first_word);
        first_word.iter_mut().zip(dispatch.region_words).for_each(|(word, region)| *word += region);
        params.copy_from_slice(&dispatch.params);
        // SAFETY: the command buffer is recording, and the checked descriptors match the pipeline's layout.
        unsafe {
            if let Some(set) = self.attachment.set(dispatch.pass) {
                raw.cmd_bind_descriptor_sets(commands, COMPUTE, layout, 0, &[set], &[]);
            } else if let Some(extension) = &self.device.push_descriptors {
                descriptors.with_writes(vk::DescriptorSet::null(), |writes| {
                    extension.cmd_push_descriptor_set(commands, COMPUTE, layout, 0, writes);
                });
            }
            raw.cmd_push_constants(commands, layout, vk::ShaderStageFlags::COMPUTE, 0, bytemuck::cast_slice(&push));
        }
    }

    fn launch(&self, grid: Grid) {
        match grid {
            // SAFETY: everything is bound, and planners keep grids within the device's limits.
            Grid::Direct([x, y, z]) => unsafe { self.device.raw().cmd_dispatch(self.commands, x, y, z) },
            Grid::Indirect(offset) | Grid::Settled(offset) => {
                let (buffer, offset) = self.attachment.address(Role::Scratch, offset);
                // SAFETY: as above. An earlier dispatch wrote the arguments, and scratch has indirect usage.
                unsafe { self.device.raw().cmd_dispatch_indirect(self.commands, buffer, offset) }
            }
        }
    }
}
