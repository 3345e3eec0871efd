//! One sort of the soak. Its seed and the size limit decide everything about it.

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use std::fmt;
use vksort::headless::Context;
use vksort::oracle::case::{Case, Role};
use vksort::oracle::random;
use vksort::oracle::stage::{self, Placement, Stage};
use vksort::{BitonicSort, KeyType, Layout, SortDesc};

pub struct Trial {
    case: Case,
    placement: Placement,
    route: Route,
}

#[derive(Clone, Copy, Debug)]
enum Route {
    Plain,
    /// Between the two recordings of a `Validator`.
    Validated,
    Bitonic {
        chunk_size: u32,
        group_size: u32,
    },
}

impl Trial {
    pub fn new(seed: u64, max_keys: u32) -> Self {
        let rng = &mut Rng::with_seed(!seed);
        // The limit is mostly low, so that many sorts fit in and a few are huge.
        let max_keys = max_keys.min(match rng.u32(..128) {
            0 => u32::MAX,
            1..16 => 1 << 18,
            _ => 1 << 14,
        });
        // One buffer for all ranges takes the fewest transfers.
        let placement = if rng.u32(..8) == 0 { Placement::Aligned } else { Placement::Crowded };
        let (case, route) = match rng.u32(..16) {
            0 => {
                let group_bits = rng.u32(..=10);
                let (chunk_size, group_size) = (1 << rng.u32(..=group_bits), 1 << group_bits);
                let desc = SortDesc::new(random::size(max_keys, rng), KeyType::U32);
                let case = random::case_of(desc.with_layout(Layout::Chunks(chunk_size)), seed);
                (case, Route::Bitonic { chunk_size, group_size })
            }
            1..4 => (random::case(seed, max_keys), Route::Validated),
            _ => (random::case(seed, max_keys), Route::Plain),
        };
        Self { case, placement, route }
    }

    pub fn keys(&self) -> u32 {
        self.case.count.keys()
    }

    /// The heading that it is counted under.
    pub fn kind(&self) -> &'static str {
        match (self.route, self.case.desc.top_k(), self.case.desc.layout()) {
            (Route::Bitonic { .. }, ..) => "bitonic",
            (_, Some(_), _) => "top_k",
            (.., Layout::Chunks(_)) => "chunks",
            (.., Layout::CountedChunks(_)) => "counted_chunks",
            (.., Layout::Segments(_)) => "segments",
            _ => "whole",
        }
    }

    /// Any word that differs from the CPU's result is an error, which describes the case.
    pub fn run(&self, context: &Context) -> Result<()> {
        match self.route {
            Route::Plain => stage::check(context, &self.case, self.placement),
            Route::Validated => self.run_validated(context).with_context(|| self.to_string()),
            Route::Bitonic { chunk_size, group_size } => {
                self.run_bitonic(context, chunk_size, group_size).with_context(|| self.to_string())
            }
        }
    }

    fn run_validated(&self, context: &Context) -> Result<()> {
        let (case, stage) = (&self.case, Stage::new(context, &self.case, self.placement)?);
        let buffers = stage.buffers(case);
        // SAFETY: the ranges are this device's, and the stage outlives the submission.
        let report = unsafe {
            let bound = context.sorter().prepare(&case.desc)?.bind(&buffers)?;
            context.submit_validated(&case.desc, &buffers, case.count, |commands| bound.record(commands, case.count))?
        };
        stage.compare(case)?;
        ensure!(report.is_ok(), "the result is right, but validation reports: {report}");
        Ok(())
    }

    fn run_bitonic(&self, context: &Context, chunk_size: u32, group_size: u32) -> Result<()> {
        let (sort, stage) = (BitonicSort::new(context.sorter()), Stage::new(context, &self.case, self.placement)?);
        // SAFETY: the range is this device's, and the stage outlives the submission.
        unsafe {
            let data = sort.bind(stage.range(Role::Keys))?;
            context.submit(|commands| sort.execute(commands, &data, self.keys(), chunk_size, group_size))?;
        }
        stage.compare(&self.case)
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  placement {:?}, {:?}", self.case, self.placement, self.route)
    }
}
