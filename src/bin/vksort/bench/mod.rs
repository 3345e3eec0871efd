//! `vksort bench`: times each case on the GPU and checks its result on the CPU.

pub mod arena;
pub mod case;
pub mod catalog;
pub mod check;
mod export;
pub mod input;
mod mapped;
mod pacer;
mod patterns;
mod registers;
mod report;
mod row_cases;
mod rows;
mod steps;
pub mod subject;
pub mod timer;
mod validation;
mod yardstick;

use crate::device::{self, DeviceArgs, Variant};
use anyhow::{Context as _, Result, ensure};
use arena::Arena;
use case::{Case, Method};
use clap::Args;
use pacer::Pacer;
use patterns::{Breadth, Ratios};
use rayon::prelude::*;
use regex_lite::Regex;
use registers::Registers;
use report::Report;
use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;
use subject::Subject;
use timer::{Timer, Timing};
use vksort::headless::Context;
use vksort::workbench::with_pipeline_statistics;
use vksort::{BitonicSort, Layout, Segments, Sorter, Validator};

#[derive(Args)]
pub struct BenchArgs {
    /// Print comma-separated values
    #[arg(long)]
    csv: bool,

    /// Run only the cases whose "case/keys/parameter" matches
    #[arg(long, value_name = "REGEX", overrides_with = "filter")]
    filter: Option<Regex>,

    /// Time to spend repeating each case
    #[arg(long, default_value = "0.3", value_parser = crate::parse_seconds)]
    seconds: Duration,

    /// Shrink larger cases to this many keys
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_keys: Option<u32>,

    /// Add the .npy files in this folder: as keys, or as segment offsets if the name contains "offsets"
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Run the sweep over chunk and segment lengths instead of the usual cases
    #[arg(long, conflicts_with = "data")]
    sweep: bool,

    /// Run the sweep over the count of a whole buffer instead of the usual cases
    #[arg(long, conflicts_with_all = ["data", "sweep"])]
    sweep_counts: bool,

    /// Run the batches, and the sweep over shapes chosen when recording, instead of the usual cases
    #[arg(long, conflicts_with_all = ["data", "sweep", "sweep_counts"])]
    shapes: bool,

    /// Run every kind of sort on patterns of keys instead of the usual cases, and report any that take over three
    /// times as long as random keys
    #[arg(long, value_name = "BREADTH", conflicts_with_all = ["data", "sweep", "sweep_counts", "shapes", "export"])]
    patterns: Option<Breadth>,

    /// Add a column with the time of each dispatch, from further runs
    #[arg(long)]
    phases: bool,

    /// List the registers of each sort's pipelines, and report any hot one that fits fewer workgroups than its policy
    /// intends. The driver needs VK_KHR_pipeline_executable_properties
    #[arg(long)]
    registers: bool,

    /// Add columns for compile time, the host time of record and rebind, and scratch bytes
    #[arg(long)]
    costs: bool,

    /// With --costs, compile on all cores beforehand as other runs do, and leave the compile times out
    #[arg(long, requires = "costs")]
    compile_ahead: bool,

    /// Run on the graphics queue, which is the default
    #[arg(long)]
    graphics_queue: bool,

    /// Run on a queue for compute alone, if the device has one
    #[arg(long, conflicts_with = "graphics_queue")]
    compute_queue: bool,

    /// List the selected cases, and run nothing
    #[arg(long)]
    list: bool,

    /// Write the selected cases and their inputs to this folder for other programs, and run nothing
    #[arg(long, value_name = "DIR", conflicts_with = "list")]
    export: Option<PathBuf>,
}

impl BenchArgs {
    fn times_compiling(&self) -> bool {
        self.costs && !self.compile_ahead
    }

    /// How long to repeat a case. Random keys get longer, as every pattern of their kind is judged by them.
    fn span(&self, case: &Case) -> Duration {
        self.seconds.saturating_mul(if patterns::is_random(case) { 8 } else { 1 })
    }
}

/// What one case cost.
struct Measurement {
    timing: Timing,
    phases: Vec<(&'static str, f64)>,
    costs: subject::Costs,
    /// The least share of its intended workgroups that a hot kernel fits.
    workgroup_share: Option<f64>,
}

impl Measurement {
    fn new(timing: Timing, costs: subject::Costs) -> Self {
        Self { timing, phases: Vec::new(), costs, workgroup_share: None }
    }
}

pub fn run(device: &DeviceArgs, args: &BenchArgs) -> Result<()> {
    let cases = select(args)?;
    if args.list {
        return Ok(cases.iter().try_for_each(|case| writeln!(std::io::stdout(), "{case}"))?);
    }
    if let Some(folder) = &args.export {
        return export::write(folder, &cases).with_context(|| format!("cannot export to {}", folder.display()));
    }

    let options = device.untuned_options().with_compute_queue(args.compute_queue);
    let context = device::open(&if args.registers { with_pipeline_statistics(options) } else { options })?;
    if args.registers {
        Registers::check_driver(context.sorter())?;
    }
    Pacer::during(&context, |pacer| run_cases(&context, pacer, device, args, &cases))
}

fn run_cases(context: &Context, pacer: &Pacer, device: &DeviceArgs, args: &BenchArgs, cases: &[Case]) -> Result<()> {
    let variants = if device.tune.is_empty() { &[Variant::default()] } else { &device.tune[..] };
    let sorters: Result<Vec<_>, _> =
        variants.iter().map(|variant| context.sorter_with_tuning(variant.tuning.clone())).collect();
    let sorters = sorters?;
    if !args.times_compiling() {
        compile_ahead(cases, &sorters);
    }
    let (arena, timer) = (Arena::new(context), Timer::new(context)?);
    let mut bench = Bench { context, pacer, args, arena, timer, registers: Registers::default() };
    let rows = cases.len() * variants.len();
    let report = Report::start(args, context.sorter(), !device.tune.is_empty(), rows)?;
    let (mut ratios, mut failures) = (Ratios::default(), 0);
    for case in cases {
        for (variant, sorter) in variants.iter().zip(&sorters) {
            report.announce(case);
            match bench.measure(case, sorter) {
                Ok(measurement) => {
                    let times_random = ratios.add(case, &variant.label, measurement.timing.gpu_microseconds);
                    report.row(case, &variant.label, &measurement, times_random)?;
                }
                Err(error) => {
                    report.failure(case, &variant.label, &error);
                    failures += 1;
                }
            }
        }
    }
    [bench.registers.summary(), ratios.summary()].concat().iter().try_for_each(|line| report.comment(line))?;
    ensure!(failures == 0, "{failures} of {rows} cases failed. If they are too large for this device, set --max-keys");
    Ok(())
}

fn select(args: &BenchArgs) -> Result<Vec<Case>> {
    let mut cases = match args.patterns {
        Some(breadth) => patterns::cases(breadth),
        _ if args.sweep => catalog::length_sweep(),
        _ if args.sweep_counts => catalog::count_sweep(),
        _ if args.shapes => row_cases::all(args.max_keys.unwrap_or(u32::MAX)),
        _ => [catalog::standard(), steps::cases::all()].concat(),
    };
    if let Some(folder) = &args.data {
        cases.extend(catalog::files(folder)?);
    }
    let max_keys = args.max_keys.unwrap_or(u32::MAX);
    let mut cases: Vec<_> = cases.into_iter().map(|case| case.shrunk_to(max_keys)).collect();
    let matches = |case: &Case| args.filter.as_ref().is_none_or(|filter| filter.is_match(&case.to_string()));
    // A pattern is judged by the random keys of its kind, so those run whatever the filter.
    let kinds: HashSet<_> = cases.iter().filter(|case| matches(case)).map(patterns::kind_of).collect();
    let is_yardstick = |case: &Case| patterns::is_random(case) && kinds.contains(&patterns::kind_of(case));
    let mut seen = HashSet::new();
    cases.retain(|case| (matches(case) || is_yardstick(case)) && seen.insert(case.to_string()));
    ensure!(!cases.is_empty(), "no case matches the filter: `vksort bench --list` shows them all");
    Ok(cases)
}

/// Compiles on all cores what the cases would compile one by one. An error shows again when its case runs.
pub fn compile_ahead(cases: &[Case], sorters: &[Sorter]) {
    // The patterns of one kind of sort need the same pipelines.
    let mut kinds = HashSet::new();
    let cases: Vec<_> = cases.iter().filter(|case| kinds.insert(patterns::kind_of(case))).collect();
    cases.par_iter().with_max_len(1).for_each(|case| {
        let segments = Layout::Segments(Segments::offsets(case.keys.div_ceil(case.parameter.max(1))));
        let desc = if case.segments.is_some() { case.desc.with_layout(segments) } else { case.desc };
        sorters.par_iter().for_each(|sorter| match case.method {
            Method::Sort => _ = sorter.prepare(&desc),
            Method::Validate => _ = (sorter.prepare(&desc), Validator::new(sorter, &desc)),
            Method::Rows(way) => _ = way.prepare(sorter, &desc),
            Method::Execute => _ = BitonicSort::new(sorter).warm_up(case.parameter, case.group_size()),
            Method::Baseline | Method::Copy | Method::Block(_) | Method::Step(_) => {}
        });
    });
}

struct Bench<'a> {
    context: &'a Context,
    pacer: &'a Pacer,
    args: &'a BenchArgs,
    arena: Arena<'a>,
    timer: Timer<'a>,
    registers: Registers,
}

impl Bench<'_> {
    fn measure(&mut self, case: &Case, sorter: &Sorter) -> Result<Measurement> {
        match case.method {
            Method::Step(step) => self.measure_step(case, step, sorter),
            Method::Validate => self.measure_validation(case, sorter),
            _ => self.measure_sort(case, sorter),
        }
    }

    fn measure_sort(&mut self, case: &Case, sorter: &Sorter) -> Result<Measurement> {
        let desc = self.arena.load(case)?;
        let (subject, costs) = Subject::new(self.context, sorter, case, &desc, &mut self.arena)?;
        let timing = self.pacer.paused(|| self.timer.time(&self.arena, &subject, self.args.span(case)))?;
        check::check(&desc, &self.arena.download()?).context("WRONG RESULT")?;
        let mut measurement = Measurement::new(timing, costs);
        if self.args.phases || self.args.registers {
            measurement.phases = self.timer.phases(&self.arena, &subject, &measurement.timing)?;
        }
        if let (true, Subject::Sort { count, .. }) = (self.args.registers, &subject) {
            measurement.workgroup_share = self.registers.add(case, sorter, (&desc, *count), &measurement.phases)?;
        }
        Ok(measurement)
    }
}
