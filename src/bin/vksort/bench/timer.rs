//! Times runs by GPU timestamps. Many runs share a submission, because an idle GPU drops its clocks.

use super::arena::Arena;
use super::subject::Subject;
use anyhow::{Context as _, Result};
use std::time::{Duration, Instant};
use vksort::ash::vk;
use vksort::headless::Context;

const QUERIES: u32 = 1024;
/// Short enough for a display's watchdog.
const SUBMISSION: Duration = Duration::from_millis(40);
/// The most runs that `phases` makes. It stops at one submission's length.
const PHASE_RUNS: u32 = 16;

/// Records what puts the input back before a run. Before the last run of a submission it also spoils the outputs.
pub type Restore<'a> = dyn Fn(vk::CommandBuffer, bool) + 'a;

fn restoring(arena: &Arena) -> impl Fn(vk::CommandBuffer, bool) {
    // SAFETY: `Timer::submit` places barriers, and waits for the commands.
    |commands, is_last| unsafe { arena.record_restore(commands, is_last) }
}

/// Medians of the later half of the runs.
pub struct Timing {
    pub gpu_microseconds: f64,
    pub record_microseconds: f64,
}

pub struct Timer<'a> {
    context: &'a Context,
    pool: vk::QueryPool,
    microseconds_per_tick: f64,
    tick_mask: u64,
}

impl<'a> Timer<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let period = context.timestamp_period().context("this device's queue has no timestamps to measure with")?;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(QUERIES);
        // SAFETY: the handles are the context's, and `Drop` frees the pool.
        let (families, pool) = unsafe {
            let families = context.instance().get_physical_device_queue_family_properties(context.physical_device());
            (families, context.device().create_query_pool(&info, None)?)
        };
        let tick_mask = u64::MAX >> (64 - families[context.queue_family() as usize].timestamp_valid_bits);
        Ok(Self { context, pool, microseconds_per_tick: f64::from(period) / 1e3, tick_mask })
    }

    /// Repeats the subject for about `duration`. The last run's result stays in the arena.
    pub fn time(&self, arena: &Arena, subject: &Subject, duration: Duration) -> Result<Timing> {
        // SAFETY: `submit` places barriers, and waits for the commands.
        self.time_commands(&restoring(arena), &|commands| unsafe { subject.record(commands) }, duration)
    }

    /// The same for any commands. Barriers separate what the two closures record, and all of it is waited for.
    pub fn time_commands(
        &self,
        restore: &Restore<'_>,
        record: &dyn Fn(vk::CommandBuffer) -> vksort::Result<()>,
        duration: Duration,
    ) -> Result<Timing> {
        let (mut gpu, mut host) = (Vec::new(), Vec::new());
        // Some drivers compile at the first dispatch.
        self.submit(restore, 1, 0, |commands, _| record(commands))?;
        let start = Instant::now();
        let mut runs = 1;
        loop {
            let submitted = Instant::now();
            let intervals = self.submit(restore, runs, 2, |commands, query| {
                let end_of_work = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
                // SAFETY: `submit` has reset these two queries, and waits for the commands.
                unsafe {
                    self.context.device().cmd_write_timestamp(commands, end_of_work, self.pool, query);
                    self.barrier(commands, vksort::STAGES, vksort::ACCESS);
                    let recording = Instant::now();
                    record(commands)?;
                    host.push(recording.elapsed().as_secs_f64() * 1e6);
                    self.context.device().cmd_write_timestamp(commands, end_of_work, self.pool, query + 1);
                }
                Ok(())
            })?;
            gpu.extend(intervals.concat());
            let Some(left) = duration.checked_sub(start.elapsed()) else { break };
            let fitting = left.min(SUBMISSION).div_duration_f64(submitted.elapsed()) * f64::from(runs);
            runs = (fitting.ceil() as u32).clamp(1, QUERIES / 2);
        }
        Ok(Timing { gpu_microseconds: settled(gpu), record_microseconds: settled(host) })
    }

    /// The microseconds of each dispatch. Only the core has phases.
    pub fn phases(&self, arena: &Arena, subject: &Subject, timing: &Timing) -> Result<Vec<(&'static str, f64)>> {
        let Subject::Sort { prepared, bound, count } = subject else { return Ok(Vec::new()) };
        let names = prepared.phases(*count);
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let queries = names.len() as u32 + 1;
        let fitting = (SUBMISSION.as_secs_f64() * 1e6 / timing.gpu_microseconds) as u32;
        let runs = fitting.clamp(1, PHASE_RUNS).min(QUERIES / prepared.max_timestamps());
        let intervals = self.submit(&restoring(arena), runs, queries, |commands, query| {
            // SAFETY: `submit` has reset the pool, which has room for every run, and waits for the commands.
            unsafe { bound.record_timed(commands, *count, self.pool, query) }.map(drop)
        })?;
        let phase = |(index, name)| (name, settled(intervals.iter().map(|run| run[index]).collect()));
        Ok(names.into_iter().enumerate().map(phase).collect())
    }

    /// Runs `record` on a restored input `runs` times. Each writes `queries` timestamps from the query it is given.
    /// Returns the microseconds between them, for each run.
    fn submit(
        &self,
        restore: &Restore<'_>,
        runs: u32,
        queries: u32,
        mut record: impl FnMut(vk::CommandBuffer, u32) -> vksort::Result<()>,
    ) -> Result<Vec<Vec<f64>>> {
        let device = self.context.device();
        let stages = vksort::STAGES | vk::PipelineStageFlags::TRANSFER;
        let access = vksort::ACCESS | vk::AccessFlags::TRANSFER_READ | vk::AccessFlags::TRANSFER_WRITE;
        let mut ticks = vec![0u64; (runs * queries) as usize];
        // SAFETY: barriers separate every restore from every run, and `submit` waits for all of them.
        unsafe {
            self.context.submit(|commands| {
                device.cmd_reset_query_pool(commands, self.pool, 0, QUERIES);
                for run in 0..runs {
                    restore(commands, run + 1 == runs);
                    self.barrier(commands, stages, access);
                    record(commands, run * queries)?;
                    self.barrier(commands, stages, access);
                }
                Ok(())
            })?;
            if ticks.is_empty() {
                return Ok(Vec::new());
            }
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            device.get_query_pool_results(self.pool, 0, &mut ticks, flags)?;
        }
        let interval =
            |ends: &[u64]| (ends[1].wrapping_sub(ends[0]) & self.tick_mask) as f64 * self.microseconds_per_tick;
        Ok(ticks.chunks(queries as usize).map(|run| run.windows(2).map(interval).collect()).collect())
    }

    /// # Safety
    /// `commands` is recording.
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer, stages: vk::PipelineStageFlags, access: vk::AccessFlags) {
        let barrier = [vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access)];
        let none = vk::DependencyFlags::empty();
        // SAFETY: the caller's obligation.
        unsafe { self.context.device().cmd_pipeline_barrier(commands, stages, stages, none, &barrier, &[], &[]) }
    }
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        // SAFETY: every submission has been waited for.
        unsafe { self.context.device().destroy_query_pool(self.pool, None) }
    }
}

pub fn median(samples: &mut [f64]) -> f64 {
    *samples.select_nth_unstable_by(samples.len() / 2, f64::total_cmp).1
}

/// The median of the later half, by when the clocks are up.
fn settled(mut samples: Vec<f64>) -> f64 {
    let half = samples.len() / 2;
    median(&mut samples[half..])
}
