//! Turns any plan into commands.

use super::attachment::Attachment;
use super::buffers::Role;
use super::program::Program;
use crate::Count;
use crate::context::device::Device;
use crate::context::pipelines::PUSH_WORDS;
use crate::plan::{Dispatch, Grid};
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
        let timestamp = |index: u32| {
            if let Some(Queries { pool, first }) = queries {
                let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
                // SAFETY: the queries are the caller's obligation.
                unsafe { self.device.raw().cmd_write_timestamp(self.commands, stage, pool, first + index) }
            }
        };
        let mut recorded = 0;
        let mut since_barrier = 0;
        let mut has_settled = false;
        timestamp(0);
        self.program.for_each_dispatch(count, |dispatch| {
            let needs_arguments = match dispatch.grid {
                Grid::Direct(_) => false,
                Grid::Indirect(_) => true,
                Grid::Settled(_) => !std::mem::replace(&mut has_settled, true),
            };
            if since_barrier > dispatch.independent_of || needs_arguments {
                self.wait_for_earlier_dispatches(needs_arguments);
                since_barrier = 0;
            }
            // SAFETY: the command buffer is recording, and the label ends two lines on.
            unsafe { self.device.debug.begin_label(self.commands, self.program.plan.passes[dispatch.pass].name) };
            self.bind(&dispatch);
            self.launch(dispatch.grid);
            // SAFETY: the label above is open.
            unsafe { self.device.debug.end_label(self.commands) };
            recorded += 1;
            since_barrier += 1;
            timestamp(recorded);
        });
        recorded
    }

    /// A barrier covers every earlier write, so only the one just before an indirect dispatch needs that stage.
    fn wait_for_earlier_dispatches(&self, needs_arguments: bool) {
        let (stages, access) = match needs_arguments {
            false => (STAGES, ACCESS),
            true => (STAGES | vk::PipelineStageFlags::DRAW_INDIRECT, ACCESS | vk::AccessFlags::INDIRECT_COMMAND_READ),
        };
        let memory =
            [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE).dst_access_mask(access)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the command buffer is recording outside a render pass, by the obligation of `new`.
        unsafe { self.device.raw().cmd_pipeline_barrier(self.commands, STAGES, stages, flags, &memory, &[], &[]) }
    }

    fn bind(&self, dispatch: &Dispatch) {
        let (raw, commands) = (self.device.raw(), self.commands);
        let pipeline = &self.program.pipelines[dispatch.pass];
        let layout = pipeline.layout.pipeline.handle();
        let descriptors = self.attachment.descriptors(self.device, &self.program.plan.passes[dispatch.pass].bindings);
        let mut push = [0; PUSH_WORDS];
        let (first_word, params) = push.split_at_mut(BINDING_COUNT as usize);
        first_word.copy_from_slice(&descriptors.first_word);
        params.copy_from_slice(&dispatch.params);
        // SAFETY: the command buffer is recording, and the checked descriptors match the pipeline's layout.
        unsafe {
            raw.cmd_bind_pipeline(commands, COMPUTE, pipeline.pipeline.handle());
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
