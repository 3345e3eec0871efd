//! Times vksort through wgpu beside lampshade, on the same device and keys, and checks every result.

mod cases;
mod gpu;
mod pacer;
mod sorters;

use anyhow::{Context as _, Result};
use cases::Case;
use clap::Parser;
use gpu::{Gpu, Setup};
use sorters::Subject;
use std::time::{Duration, Instant};
use vksort::Tuning;
use vksort_wgpu::v30::Sorter;

/// Times vksort through wgpu beside lampshade, and prints CSV.
///
/// Without --native or --browser it runs both, untuned. `ready_ms` runs from a new sorter to the end of its first sort,
/// so turn the driver's shader cache off. WGPU_BACKEND and WGPU_ADAPTER_NAME choose the device.
#[derive(Parser)]
struct Options {
    /// Run with the features and limits that vksort recommends, and this tuning: "" or "NAME=VALUE,...". May be repeated.
    #[arg(long, value_name = "TUNING")]
    native: Vec<String>,
    /// The same at WebGPU's default limits, with the shaders and the run-time checks that a browser has.
    #[arg(long, value_name = "TUNING")]
    browser: Vec<String>,
    /// Leave lampshade out.
    #[arg(long)]
    no_peer: bool,
    /// Leave out the cases with more keys.
    #[arg(long, default_value_t = u32::MAX)]
    max_keys: u32,
    /// The time for each case.
    #[arg(long, default_value_t = 0.15)]
    seconds: f64,
}

fn parse_tuning(text: &str) -> Result<Tuning> {
    let mut tuning = Tuning::default();
    for setting in text.split(',').filter(|setting| !setting.is_empty()) {
        let (name, value) = setting.split_once('=').with_context(|| format!("{setting:?} is not NAME=VALUE"))?;
        tuning.set(name, value.parse().with_context(|| format!("the value of {name}"))?)?;
    }
    Ok(tuning)
}

fn main() -> Result<()> {
    let mut options = Options::parse();
    if options.native.is_empty() && options.browser.is_empty() {
        (options.native, options.browser) = (vec![String::new()], vec![String::new()]);
    }
    options.native.iter().chain(&options.browser).try_for_each(|text| parse_tuning(text).map(drop))?;
    let (cases, duration) = (cases::up_to(options.max_keys), Duration::try_from_secs_f64(options.seconds)?);
    let mut failures = 0;
    println!("case,keys,parameter,microseconds,record_us,ready_ms");
    for (setup, tunings) in [(Setup::Native, &options.native), (Setup::Browser, &options.browser)] {
        if tunings.is_empty() {
            continue;
        }
        let gpu = Gpu::new(setup)?;
        let mut report = |outcome: Result<()>| failures += outcome.map_err(|it| eprintln!("{it:#}")).is_err() as u32;
        for text in tunings {
            let name = format!("{setup}:vksort {}", text.replace(',', " "));
            report(run_vksort(&gpu, name.trim(), &parse_tuning(text)?, &cases, duration));
        }
        if !options.no_peer {
            let pairs = || cases.iter().filter(|case| case.suits_lampshade());
            let name = format!("{setup}:lampshade");
            report(run(&gpu, &format!("{name} arrays"), pairs(), duration, |it| sorters::lampshade_arrays(&gpu, it)));
            report(run(&gpu, &format!("{name} records"), pairs(), duration, |it| sorters::lampshade_records(&gpu, it)));
        }
    }
    anyhow::ensure!(failures == 0, "{failures} of the sorters failed");
    Ok(())
}

fn run_vksort(gpu: &Gpu, name: &str, tuning: &Tuning, cases: &[Case], duration: Duration) -> Result<()> {
    let sorter = match gpu.setup {
        Setup::Native => Sorter::with_tuning(&gpu.device, tuning),
        Setup::Browser => Sorter::like_a_browser(&gpu.device, tuning),
    };
    let sorter = &sorter.context(name.to_owned())?;
    println!("# {name} on {}: {}", gpu.device.adapter_info().name, sorter.subgroup_path().reason());
    let (first, rest) = cases.split_first().context("no case has so few keys")?;
    run(gpu, name, [first], duration, |case| sorters::vksort(gpu, sorter, case))?;
    // Only the first case's compile time counts, so the others compile at once. A failure shows again below.
    std::thread::scope(|scope| rest.iter().for_each(|case| _ = scope.spawn(|| sorter.prepare(&case.desc))));
    run(gpu, name, rest, duration, |case| sorters::vksort(gpu, sorter, case))
}

fn run<'a>(
    gpu: &Gpu,
    name: &str,
    cases: impl IntoIterator<Item = &'a Case>,
    duration: Duration,
    create: impl Fn(&Case) -> Result<Subject>,
) -> Result<()> {
    for case in cases {
        let label = format!("{name}:{},{},{}", case.name, case.keys.len(), case.parameter());
        let measure = || -> Result<()> {
            let start = Instant::now();
            let mut subject = create(case)?;
            gpu.time(&mut subject, Duration::ZERO)?;
            let ready = if case.is_first { start.elapsed().as_millis().to_string() } else { String::new() };
            let timing = gpu.time(&mut subject, duration)?;
            subject.check(gpu, case)?;
            println!("{label},{:.1},{:.1},{ready}", timing.gpu_microseconds, timing.record_microseconds);
            Ok(())
        };
        measure().context(label.clone())?;
    }
    Ok(())
}
