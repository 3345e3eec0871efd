//! Times the two recordings of a `Validator`, without the sort between them.

use super::case::Case;
use super::subject::{Costs, Subject};
use super::{Bench, Measurement};
use anyhow::{Result, ensure};
use std::time::{Duration, Instant};
use vksort::{Report, Sorter, Validator};

impl Bench<'_> {
    /// The case sorts into output ranges, so that one run leaves both its input and its result in place.
    pub(super) fn measure_validation(&mut self, case: &Case, sorter: &Sorter) -> Result<Measurement> {
        let desc = self.arena.load(case)?;
        let (sort, _) = Subject::new(self.context, sorter, case, &desc, &mut self.arena)?;
        self.timer.time(&self.arena, &sort, Duration::ZERO)?;

        let start = Instant::now();
        let validator = Validator::new(sorter, &desc)?;
        let costs = Costs { compile: start.elapsed(), scratch_bytes: validator.scratch().size(), ..Costs::default() };
        let scratch = self.context.buffer::<u32>(costs.scratch_bytes as usize / 4)?;
        // SAFETY: the ranges are distinct storage buffers of the sorter's device.
        let check = unsafe { validator.bind(&self.arena.buffers(0)?, scratch.range()) }?;
        // SAFETY: the timer places barriers around this, and waits for it.
        let record = |commands| unsafe {
            check.record_before(commands, case.keys)?;
            self.timer.barrier(commands, vksort::STAGES, vksort::ACCESS);
            check.record_after(commands, case.keys)
        };
        let timing = self.pacer.paused(|| self.timer.time_commands(&|_, _| {}, &record, self.args.span(case)))?;

        let mut words = [0; Report::WORDS];
        scratch.read_into(0, &mut words)?;
        let report = Report::from_words(words);
        ensure!(report.is_ok(), "WRONG RESULT: {report}");
        Ok(Measurement::new(timing, costs))
    }
}
