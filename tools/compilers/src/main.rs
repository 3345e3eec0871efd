//! Compiles vksort's kernels with the drivers of GPUs that are not there. See `docs/compilers.md`.

mod device;
mod drivers;
#[path = "../../../src/shader/shared_memory/formula.rs"]
mod formula;
mod header;
mod intercept;
mod metal;
mod options;
mod report;
mod shipped;
mod sorts;
mod supervisor;
#[path = "../../../src/shader/shared_memory/tests/undefined.rs"]
mod undefined;
mod worker;

use anyhow::{Result, ensure};
use clap::Parser;
use drivers::DRIVERS;
use options::{METAL, Options};
use rayon::prelude::*;
use report::Report;
use shipped::Shipped;
use std::process::ExitCode;

fn main() -> ExitCode {
    let options = Options::parse();
    let result = match options.work_from {
        Some(skip) => worker::run(&options, skip),
        None => check(&options),
    };
    result.inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn check(options: &Options) -> Result<()> {
    // A mistake in these should show once, not in every worker.
    options.sorts()?;
    options.tuning()?;

    let shipped = Shipped::read()?;
    let names = DRIVERS.iter().map(|driver| driver.name).chain([METAL]).filter(|name| options.wants_compiler(name));
    let mut reports: Vec<_> = names.par_bridge().map(|name| (name, compile(name, options, &shipped))).collect();
    reports.sort_by_key(|(name, _)| *name);

    println!("\n== Summary");
    let mut faults = Vec::new();
    for (name, report) in &reports {
        println!("{name:13} {}", report.summary);
        faults.extend(report.faults.iter().map(|fault| format!("{name}: {fault}")));
    }
    if options.is_whole_run() {
        let reached: Vec<_> = reports.iter().flat_map(|(_, report)| &report.modules).map(String::as_str).collect();
        let advice = "no driver compiled it: add a sort that needs it to tools/compilers/src/sorts.rs";
        faults.extend(shipped.unreached(&reached).iter().map(|module| format!("{module}: {advice}")));
    }
    ensure!(faults.is_empty(), "\nFAILED:\n{}", faults.join("\n"));
    Ok(())
}

/// Prints the table as soon as it is complete.
fn compile(name: &str, options: &Options, shipped: &Shipped) -> Report {
    let report = match DRIVERS.iter().find(|driver| driver.name == name) {
        Some(driver) => supervisor::run(driver).map(|outcome| Report::new(driver, outcome, options.verbose)),
        None => metal::translate(shipped, options),
    };
    let report = report.unwrap_or_else(|error| Report { faults: vec![format!("{error:#}")], ..Report::default() });
    if !report.table.is_empty() {
        println!("\n== {name}\n{}", report.table.join("\n"));
    }
    report
}
