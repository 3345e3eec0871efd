//! Recordings that are replayed, share scratch, or wait beside others: the sorter must hold no state.

use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::stage::{Placement, Stage};
use crate::common::{context, expect_right};
use crate::shapes::{LONG, keys, pairs, uniform, with, with_keys};
use anyhow::Result;
use vksort::ash::vk;
use vksort::headless::Context;
use vksort::{Bound, CountSource, Destination, Layout, Segments, SortDesc};

/// One description for each algorithm that keeps state in scratch.
fn algorithms(capacity: u32) -> [SortDesc; 4] {
    let desc = pairs(capacity);
    let top = desc.with_destination(Destination::Output).with_top_k(200);
    [desc, desc.with_bits(0..16), desc.with_layout(Layout::Segments(Segments::offsets(9))), top]
}

fn bind(context: &Context, case: &Case) -> Result<(Stage, Bound)> {
    let stage = Stage::new(context, case, Placement::Crowded)?;
    // SAFETY: the ranges are of this device, and the stage is returned with the binding.
    let bound = unsafe { context.sorter().prepare(&case.desc)?.bind(&stage.buffers(case))? };
    Ok((stage, bound))
}

/// A command buffer that can be submitted again and again. It is secondary, so that `Context::submit` can run it.
struct Recording<'a> {
    context: &'a Context,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
}

impl<'a> Recording<'a> {
    fn new(context: &'a Context, bound: &Bound, case: &Case) -> Result<Self> {
        let (device, inheritance) = (context.device(), vk::CommandBufferInheritanceInfo::default());
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(context.queue_family());
        let info = vk::CommandBufferAllocateInfo::default().level(vk::CommandBufferLevel::SECONDARY);
        // SAFETY: the pool and its command buffer are this thread's alone.
        unsafe {
            let pool = device.create_command_pool(&pool_info, None)?;
            let commands = device.allocate_command_buffers(&info.command_pool(pool).command_buffer_count(1))?[0];
            device.begin_command_buffer(
                commands,
                &vk::CommandBufferBeginInfo::default().inheritance_info(&inheritance),
            )?;
            bound.record(commands, case.count)?;
            device.end_command_buffer(commands)?;
            Ok(Self { context, pool, commands })
        }
    }

    fn submit(&self) -> vksort::Result<()> {
        // SAFETY: each test keeps the binding and its buffers while it keeps the recording.
        unsafe {
            self.context.submit(|commands| {
                self.context.device().cmd_execute_commands(commands, &[self.commands]);
                Ok(())
            })
        }
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        // SAFETY: every submission was waited for.
        unsafe { self.context.device().destroy_command_pool(self.pool, None) };
    }
}

fn test(body: impl FnOnce(&Context) -> Result<()>) {
    expect_right(context(), body(context()));
}

/// Records the first case once, and runs that recording on each case's data.
fn replay(context: &Context, cases: &[Case]) -> Result<()> {
    let (stage, bound) = bind(context, &cases[0])?;
    let recording = Recording::new(context, &bound, &cases[0])?;
    for case in cases {
        stage.refill(case)?;
        recording.submit()?;
        stage.compare(case)?;
    }
    Ok(())
}

#[test]
fn recorded_once_for_every_gpu_count() {
    let case = with_keys(keys(0).with_count_source(CountSource::Gpu), (0..8).rev());
    test(|context| replay(context, &[3, 0, 8, 9].map(|count| with(case.clone(), Role::Count, &[count]))));
}

#[test]
fn recorded_once_for_every_frame() {
    for desc in algorithms(LONG) {
        let desc = desc.with_count_source(CountSource::Gpu);
        let counts = [LONG, 3, 0, LONG + 1, 5000, 200, LONG - 1].into_iter().cycle();
        let frames = Distribution::BASIC.into_iter().zip(counts);
        let frames = frames.map(|(keys, count)| with(Case::new(desc, keys, count.into()), Role::Count, &[count]));
        test(|context| replay(context, &frames.collect::<Vec<_>>()));
    }
}

#[test]
fn one_scratch_for_every_count() {
    for desc in algorithms(2560) {
        test(|context| {
            let (stage, bound) = bind(context, &uniform(desc))?;
            for (count, seed) in [2304, 2560, 1, 0, 2560].into_iter().zip(0..) {
                let case = Case { count: count.into(), ..Case::new(desc, Distribution::Uniform, seed) };
                stage.refill(&case)?;
                // SAFETY: the stage outlives the submission.
                unsafe { context.submit(|commands| bound.record(commands, count))? };
                stage.compare(&case)?;
            }
            Ok(())
        });
    }
}

fn three_cases(desc: SortDesc) -> [Case; 3] {
    [5000, 1, 4000]
        .map(|count: u32| Case { count: count.into(), ..Case::new(desc, Distribution::Uniform, count.into()) })
}

#[test]
fn three_command_buffers_before_any_submit() {
    for cases in algorithms(5000).map(three_cases) {
        test(|context| {
            let sorts = cases.iter().map(|case| bind(context, case)).collect::<Result<Vec<_>>>()?;
            let recordings = sorts.iter().zip(&cases).map(|((_, bound), case)| Recording::new(context, bound, case));
            recordings.collect::<Result<Vec<_>>>()?.iter().rev().try_for_each(Recording::submit)?;
            sorts.iter().zip(&cases).try_for_each(|((stage, _), case)| stage.compare(case))
        });
    }
}

#[test]
fn many_sorts_in_one_command_buffer() {
    let cases = algorithms(5000).map(three_cases).concat();
    test(|context| {
        let sorts = cases.iter().map(|case| bind(context, case)).collect::<Result<Vec<_>>>()?;
        // SAFETY: the sorts share no range, and their stages outlive the submission.
        unsafe {
            context.submit(|commands| {
                sorts.iter().zip(&cases).try_for_each(|((_, bound), case)| bound.record(commands, case.count))
            })?;
        }
        sorts.iter().zip(&cases).try_for_each(|((stage, _), case)| stage.compare(case))
    });
}

/// The public stages and accesses must be all that a caller needs between two sorts that share scratch.
#[test]
fn two_sorts_share_scratch_across_the_public_barrier() {
    for desc in algorithms(5000) {
        test(|context| {
            let [first, _, second] = three_cases(desc);
            let (stage, bound) = bind(context, &first)?;
            let other = Stage::new(context, &second, Placement::Aligned)?;
            let buffers = other.buffers(&second).with_scratch(stage.scratch());
            let barrier = vk::MemoryBarrier::default().src_access_mask(vksort::ACCESS).dst_access_mask(vksort::ACCESS);
            let (stages, flags) = (vksort::STAGES, vk::DependencyFlags::empty());
            // SAFETY: the barrier orders the uses of scratch, and both stages outlive the submission.
            unsafe {
                let other_bound = context.sorter().prepare(&desc)?.bind(&buffers)?;
                context.submit(|commands| {
                    bound.record(commands, first.count)?;
                    context.device().cmd_pipeline_barrier(commands, stages, stages, flags, &[barrier], &[], &[]);
                    other_bound.record(commands, second.count)
                })?;
            }
            stage.compare(&first).and(other.compare(&second))
        });
    }
}

#[test]
fn rebinding_moves_every_range() {
    for desc in algorithms(5000) {
        test(|context| {
            let [first, _, second] = three_cases(desc);
            let (stage, mut bound) = bind(context, &first)?;
            let other = Stage::new(context, &second, Placement::Crowded)?;
            // SAFETY: no work is pending on the old ranges, and the new stage outlives the submission.
            unsafe {
                bound.rebind(&other.buffers(&second))?;
                context.submit(|commands| bound.record(commands, second.count))?;
            }
            stage.compare(&Case { count: 0.into(), ..first }).and(other.compare(&second))
        });
    }
}
