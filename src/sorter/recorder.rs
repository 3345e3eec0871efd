//! Replays a list of dispatches into a command buffer.

use super::attachment::Attachment;
use crate::context::device::Device;
use crate::context::pipelines::{PUSH_WORDS, Pipeline};
use crate::plan::{Dispatch, Dispatches, Grid, Plan, Wait};
use crate::shader::abi::BINDING_COUNT;
use ash::vk;
use std::sync::Arc;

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
pub(super) struct Recorder<'a> {
    pub device: &'a Device,
    pub plan: &'a Plan,
    /// One for each of the plan's passes.
    pub pipelines: &'a [Arc<Pipeline>],
    pub attachment: &'a Attachment,
    pub commands: vk::CommandBuffer,
}

impl Recorder<'_> {
    /// # Safety
    /// The obligations of [`Bound::record`](crate::Bound::record) hold, and `Program::list` has made `list` for this
    /// attachment. `queries` are reset, and one more than the dispatches.
    pub unsafe fn record(&self, list: &Dispatches, queries: Option<Queries>) {
        let timestamp = |index: u32| {
            if let Some(Queries { pool, first }) = queries {
                let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
                // SAFETY: the queries are the caller's obligation.
                unsafe { self.device.raw().cmd_write_timestamp(self.commands, stage, pool, first + index) }
            }
        };
        let mut bound_pipeline = vk::Pipeline::null();
        timestamp(0);
        for ((wait, dispatch), recorded) in list.with_waits().zip(1..) {
            // SAFETY: the caller's obligations.
            unsafe {
                record_wait(self.device, self.commands, wait);
                self.record_dispatch(dispatch, &mut bound_pipeline);
            }
            timestamp(recorded);
        }
    }

    pub fn pipeline(&self, dispatch: &Dispatch) -> vk::Pipeline {
        self.pipelines[dispatch.pass].pipeline.handle()
    }

    /// # Safety
    /// `dispatch` is from a list as `record` takes it, and follows the barrier that it needs.
    /// `bound_pipeline` is null, or is bound.
    pub unsafe fn record_dispatch(&self, dispatch: &Dispatch, bound_pipeline: &mut vk::Pipeline) {
        let pipeline = self.pipeline(dispatch);
        // SAFETY: the command buffer is recording, the pipeline is alive, and the label is closed.
        unsafe {
            self.device.debug.begin_label(self.commands, self.plan.passes[dispatch.pass].name);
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
        let layout = self.pipelines[dispatch.pass].layout.pipeline.handle();
        let descriptors =
            self.attachment.descriptors(self.device, self.plan, &self.plan.passes[dispatch.pass].bindings);
        let mut push = [0; PUSH_WORDS];
        let (first_word, params) = push.split_at_mut(BINDING_COUNT as usize);
        first_word.copy_from_slice(&descriptors.first_word);
        first_word.iter_mut().zip(dispatch.skipped_words).for_each(|(word, skipped)| *word += skipped);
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
            Grid::Direct(groups) => {
                let [x, y, z] = self.device.limits.grid(groups);
                // SAFETY: everything is bound, and planners keep grids within the device's limits.
                unsafe { self.device.raw().cmd_dispatch(self.commands, x, y, z) }
            }
            Grid::Indirect(part, word) | Grid::Settled(part, word) => {
                let part = self.attachment.ranges.locate(self.plan, part.into()).expect("the list has reserved it");
                let offset = part.offset + 4 * u64::from(word);
                // SAFETY: as above. An earlier dispatch wrote the arguments, and scratch has indirect usage.
                unsafe { self.device.raw().cmd_dispatch_indirect(self.commands, part.buffer, offset) }
            }
        }
    }
}
