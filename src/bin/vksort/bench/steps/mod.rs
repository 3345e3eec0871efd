//! Times the steps around a sort, each in buffers of its own.

pub mod cases;

use super::case::Case;
use super::subject::Costs;
use super::{Bench, Measurement};
use anyhow::{Context as _, Result, ensure};
use cases::{Problem, Step};
use rayon::prelude::*;
use std::time::Instant;
use vksort::ash::vk;
use vksort::headless::Buffer;
use vksort::{CountSource, Destination, Sorter, StepBuffers};

/// Fills what a step must write, so that an earlier result cannot pass for its own.
const POISON: u32 = 0xDEAD_BEEF;

impl Bench<'_> {
    pub(super) fn measure_step(&self, case: &Case, step: Step, sorter: &Sorter) -> Result<Measurement> {
        let (context, problem) = (self.context, Problem::new(case, step));
        let start = Instant::now();
        let prepared = sorter.prepare_step(&problem.desc)?;
        let costs = Costs { compile: start.elapsed(), scratch_bytes: prepared.scratch().size(), ..Costs::default() };

        let input = context.upload(&problem.input)?;
        // As for the copy, each run follows a write of its input. A gather's does not, as its peer's does not.
        let pristine = (step != Step::Gather).then(|| context.upload(&problem.input)).transpose()?;
        let in_place = step == Step::PrefixSum(Destination::InPlace);
        let output = (!in_place).then(|| context.buffer::<u32>(problem.output.len())).transpose()?;
        let indices = problem.indices.as_ref().map(|indices| context.upload(indices)).transpose()?;
        let total = problem.total.map(|_| context.buffer::<u32>(1)).transpose()?;
        let count = (case.desc.count_source() == CountSource::Gpu).then(|| context.upload(&[case.keys])).transpose()?;
        let scratch = context.buffer::<u8>(costs.scratch_bytes as usize)?;

        let mut buffers = StepBuffers::new(input.range()).with_scratch(scratch.range());
        let mut add = |buffer: &Option<Buffer<u32>>, with: fn(StepBuffers, _) -> _| {
            buffers = buffer.as_ref().map_or(buffers, |buffer| with(buffers, buffer.range()));
        };
        add(&output, StepBuffers::with_output);
        add(&indices, StepBuffers::with_indices);
        add(&total, StepBuffers::with_total);
        add(&count, StepBuffers::with_count);
        // SAFETY: the ranges are distinct storage buffers of the sorter's device.
        let bound = unsafe { prepared.bind(&buffers) }?;

        // SAFETY: the timer places barriers around this and waits for it, and no two commands touch the same buffer.
        let restore = |commands, poison: bool| unsafe {
            for written in output.iter().chain(&total).filter(|_| poison) {
                context.device().cmd_fill_buffer(commands, written.handle(), 0, vk::WHOLE_SIZE, POISON);
            }
            if let Some(pristine) = &pristine {
                let region = vk::BufferCopy::default().size(input.range().size());
                context.device().cmd_copy_buffer(commands, pristine.handle(), input.handle(), &[region]);
            }
        };
        // SAFETY: as above.
        let record = |commands| unsafe { bound.record(commands, case.keys) };
        let timing = self.pacer.paused(|| self.timer.time_commands(&restore, &record, self.args.span(case)))?;

        check("output", output.as_ref().unwrap_or(&input), &problem.output).context("WRONG RESULT")?;
        if let Some(total) = &total {
            check("total", total, problem.total.as_slice()).context("WRONG RESULT")?;
        }
        Ok(Measurement::new(timing, costs))
    }
}

fn check(name: &str, buffer: &Buffer<u32>, right: &[u32]) -> Result<()> {
    let found = buffer.read()?;
    let wrong = found.par_iter().zip(right).filter(|(found, right)| found != right).count();
    ensure!(wrong == 0, "{wrong} of {} words of the {name} are wrong", right.len());
    Ok(())
}
