//! `vksort report`: a device's facts, the self-test and a short benchmark, as Markdown to send in.

use crate::bench::case::Case;
use crate::bench::{self, catalog};
use crate::device::{self, DeviceArgs};
use crate::probe::facts::Facts;
use crate::probe::self_test;
use crate::progress::Progress;
use crate::stopwatch::{LONGEST_SORT, Stopwatch};
use anyhow::{Result, ensure};
use clap::Args;
use std::env::consts::{ARCH, OS};
use std::io::{Write, stdout};
use std::time::Duration;
use vksort::Sorter;
use vksort::headless::Context;

/// The starts of the ids of benchmark cases. A slow device gets through only the first, so those differ the most.
const CASES: [&str; 20] = [
    "app_particles/2000/",
    "app_depths/1000000/",
    "chunks_u32/67108864/1024",
    "app_tiles/",
    "segments_uniform_u32_u32/67108864/512",
    "top_50_f32/",
    "app_tiles_and_depths/",
    "copy_u32/",
    "app_particles/50000/",
    "app_depths/3000000/",
    "app_depths/8000000/",
    "app_grid_cells/250000/",
    "app_morton_30/12000000/",
    "app_tokens/",
    "app_prices/",
    "app_edges/",
    "sort_u32/16777216/",
    "chunks_u32/67108864/64",
    "chunks_u32_u32/67108864/256",
    "segments_power_law_u32_u32/",
];
/// The buffers then take about half a GiB.
const MOST_KEYS: u32 = 1 << 24;

#[derive(Args)]
pub struct ReportArgs {
    /// About how long to take. Cases that do not get their turn are marked
    #[arg(long, default_value = "60", value_parser = crate::parse_seconds)]
    seconds: Duration,
}

/// Prints as it goes, so that a crash of the driver leaves all that came before. A failure is part of the report.
pub fn run(device: &DeviceArgs, args: &ReportArgs) -> Result<()> {
    let context = device::open(&device.options()?)?;
    let progress = Progress::start(args.seconds)?;
    let print = |text: &str| Ok(progress.aside(|| writeln!(stdout(), "{text}"))?);
    let mut facts = Facts::of_device(context.device_info(), true);
    facts.add_capabilities(&context);
    facts.add("system", format!("{OS} on {ARCH}"));
    let (version, name) = (env!("CARGO_PKG_VERSION"), context.device_info().name());
    print(&format!("# vksort {version} on {name}\n\n## Device\n\n{}\n## Self-test\n", facts.to_markdown()))?;

    progress.show("self-test");
    let mut failures = self_test::run(&context).failures;
    let verdict = if failures.is_empty() { "Passed.".into() } else { format!("FAILED:\n\n{}", fenced(&failures)) };
    print(&format!("{verdict}\n\n## Benchmark\n"))?;

    let failed_cases = match Stopwatch::new(&context) {
        Ok(stopwatch) => benchmark(&context, stopwatch, &progress, &print)?,
        Err(error) => print(&format!("Not run: {error:#}.")).map(|()| Vec::new())?,
    };
    if !failed_cases.is_empty() {
        print(&format!("\n{}", fenced(&failed_cases)))?;
    }
    failures.extend(failed_cases);
    ensure!(failures.is_empty(), "{} sorts failed. The report is complete: please send it in", failures.len());
    Ok(())
}

fn fenced(lines: &[String]) -> String {
    format!("```text\n{}\n```", lines.join("\n"))
}

fn cases() -> Vec<Case> {
    let all = catalog::standard();
    let find = |start: &&str| all.iter().find(|case| case.to_string().starts_with(start)).cloned();
    CASES.iter().filter_map(find).map(|case| case.shrunk_to(MOST_KEYS)).collect()
}

/// Returns the failures.
fn benchmark(
    context: &Context,
    mut stopwatch: Stopwatch,
    progress: &Progress,
    print: &dyn Fn(&str) -> Result<()>,
) -> Result<Vec<String>> {
    let (cases, mut failures) = (cases(), Vec::new());
    progress.show("compiling");
    bench::compile_ahead(&cases, std::slice::from_ref(context.sorter()));
    print("| Case | Keys | Parameter | Microseconds | G keys/s |\n|---|--:|--:|--:|--:|")?;
    progress.begin_main_work();
    // The other half is for making inputs and checking results.
    let span = progress.left() / 2 / cases.len() as u32;
    for (number, case) in cases.iter().enumerate() {
        progress.show(case);
        let row = |keys: u32, time: &str, rate: &str| {
            print(&format!("| {} | {keys} | {} | {time} | {rate} |", case.name, case.parameter))
        };
        if number > 0 && progress.left().is_zero() {
            row(case.keys, "out of time", "")?;
            continue;
        }
        match measure(&mut stopwatch, context.sorter(), case, span) {
            Ok((keys, time)) => row(keys, &format!("{time:.1}"), &format!("{:.3}", f64::from(keys) / time / 1e3))?,
            Err(error) => {
                row(case.keys, "FAILED", "")?;
                failures.push(format!("{case}: {error:#}"));
            }
        }
    }
    Ok(failures)
}

/// The keys that the case has on this device, and its microseconds.
fn measure(stopwatch: &mut Stopwatch, sorter: &Sorter, case: &Case, span: Duration) -> Result<(u32, f64)> {
    let case = stopwatch.fitted(case, LONGEST_SORT)?;
    stopwatch.load(&case)?;
    let microseconds = stopwatch.time(sorter, span)?;
    stopwatch.check()?;
    Ok((case.keys, microseconds))
}

#[test]
fn the_benchmark_has_every_case_of_the_report() {
    assert_eq!(cases().len(), CASES.len());
}
