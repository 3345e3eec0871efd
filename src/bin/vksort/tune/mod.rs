//! `vksort tune`: searches for the policy that is fastest on the selected device, and stores it as a profile.

mod compiler;
mod lab;
mod moves;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod workloads;

use crate::device::{self, DeviceArgs};
use crate::outputs::{Interrupts, Outputs};
use crate::progress::Progress;
use anyhow::{Context as _, Result, ensure};
use clap::Args;
use lab::GpuLab;
use regex_lite::Regex;
use search::{Ending, Search};
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Duration;
use vksort::headless::Context;
use vksort::workbench;

#[derive(Args)]
pub struct TuneArgs {
    /// Where the profile goes. It may be the file of --profile, or `-` for standard output
    #[arg(short, long, value_name = "PROFILE")]
    output: PathBuf,

    /// How long to take. An interrupt ends the search early, and keeps the best so far
    #[arg(long, default_value = "120", value_parser = crate::parse_seconds)]
    seconds: Duration,

    /// Time only the workloads whose "name/keys/parameter" matches. The others may get slower
    #[arg(long, value_name = "REGEX", overrides_with = "filter")]
    filter: Option<Regex>,

    /// Tune for a queue for compute alone, if the device has one
    #[arg(long)]
    compute_queue: bool,
}

pub fn run(device: &DeviceArgs, args: &TuneArgs) -> Result<()> {
    let options = device.options()?.with_compute_queue(args.compute_queue);
    let cases = workloads::select(args.filter.as_ref())?;
    let outputs = Outputs::new([&args.output])?;
    let context = device::open(&options)?;
    let progress = Progress::start(args.seconds)?;
    let mut lab = GpuLab::new(&context, &cases, &progress)?;

    // Until here there is nothing to keep, and a signal ends the process.
    let interrupts = Interrupts::defer()?;
    lab.stop_on(interrupts.clone());
    progress.begin_main_work();
    progress.note(format_args!("searching on {}", context.device_info().name()));
    let fields = workbench::fields();
    // A software driver takes minutes to compile a GPU's policy.
    let whole_policies = if device::is_gpu(&context) { workbench::measured_policies() } else { Vec::new() };
    let moves = moves::all(&fields, &whole_policies, &workbench::family_policies());
    let start = lab.start();
    let mut search = Search::new(&mut lab, &fields, start.clone());
    let ending = search.run(&moves);
    let Search { best, trials, changes, faults, .. } = search;

    let profile = workbench::profile_text(lab.sorter(&best.policy), &notes(&context, trials));
    let may_be_on_stdout = outputs.has_descriptor();
    outputs.write(vec![(Vec::new(), profile)])?;
    let ending = ending.context("the search failed, and the profile holds the best until then")?;
    let table = table::measure(&mut lab, &start, &best).context("the profile is written, but timing it failed")?;
    let advice = match ending {
        Ending::Exhausted => "No candidate is left to try.",
        Ending::Stopped => "With --profile and more --seconds, the search goes on from this profile.",
    };
    drop(lab);
    drop(progress);
    let summary = format!("{table}\nKept {changes} of {trials} candidates. {advice}");
    if may_be_on_stdout {
        note!("{summary}");
    } else {
        writeln!(stdout(), "{summary}")?;
    }
    ensure!(faults.is_empty(), "{}\n{FAULT_ADVICE}", faults.join("\n"));
    Ok(interrupts.check()?)
}

const FAULT_ADVICE: &str = "The profile is written without those candidates. That is a fault of the driver or of \
                            vksort. Please report it, with the output of `vksort report`.";

fn notes(context: &Context, trials: u32) -> [String; 2] {
    let sorter = context.sorter();
    let (path, driver) = (sorter.subgroup_path(), workbench::driver(sorter.capabilities()));
    let exchange = if path.is_native() { "subgroups" } else { "shared memory" };
    [
        format!("Written by vksort {}. Use it with --profile. It changes no result.", env!("CARGO_PKG_VERSION")),
        format!(
            "{trials} candidates were timed on queue family {}, with {exchange}. Driver: {driver}",
            context.queue_family()
        ),
    ]
}
