//! `vksort probe`: describes devices, and checks requirements and sorts on the selected one.

pub mod facts;
mod pipelines;
mod requirement;
pub mod self_test;
mod soak;

use crate::device::{self, DeviceArgs};
use anyhow::{Result, bail};
use clap::Args;
use facts::Facts;
use pipelines::Pipelines;
use requirement::Feature;
use serde_json::json;
use std::io::{Write, stdout};
use vksort::headless::{self, Context, DeviceInfo};
use vksort::oracle::internals::with_fixed_samples;
use vksort::workbench::with_pipeline_statistics;

#[derive(Args)]
pub struct ProbeArgs {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Fail unless the selected device has this feature
    #[arg(long, value_name = "FEATURE")]
    require: Vec<Feature>,

    /// Sort on the selected device, and compare with the CPU
    #[arg(long)]
    self_test: bool,

    /// Compile the pipelines of some usual sorts, and show their registers and spills if the driver tells them
    #[arg(long)]
    pipelines: bool,

    #[command(flatten)]
    soak: soak::SoakArgs,
}

/// What a self-test or a soak found.
pub struct Verdict {
    facts: Facts,
    pub failures: Vec<String>,
}

pub fn run(device: &DeviceArgs, args: &ProbeArgs) -> Result<()> {
    let mut options = device.options()?;
    if args.soak.is_wanted() {
        // Samples otherwise change with each recording, and a replay would take other branches.
        options = options.with_tuning(with_fixed_samples(device.first_tuning()));
    }
    if args.pipelines {
        options = with_pipeline_statistics(options);
    }
    let context = device::open(&options)?;
    let selected = context.device_info();
    let listed = if device.device.is_some() { vec![selected.clone()] } else { headless::devices()? };
    let devices: Vec<_> = listed.iter().map(|info| describe(info, &context, device)).collect();
    if !args.json {
        for (info, facts) in listed.iter().zip(&devices) {
            writeln!(stdout(), "Device {}: {}\n{facts}", info.index(), info.name())?;
        }
    }

    let mut failures: Vec<_> = args.require.iter().filter_map(|feature| feature.check(&context).err()).collect();
    let mut pipelines = None;
    match args.pipelines.then(|| Pipelines::compile(context.sorter())) {
        Some(Ok(compiled)) if args.json => pipelines = Some(compiled.to_json()),
        Some(Ok(compiled)) => writeln!(stdout(), "Pipelines on {}\n{compiled}", selected.name())?,
        Some(Err(error)) => failures.push(format!("--pipelines has nothing to show: {error:#}")),
        None => {}
    }
    let mut self_test = None;
    if args.self_test {
        let mut verdict = match args.soak.is_wanted() {
            true => soak::run(&context, &options, &args.soak)?,
            false => self_test::run(&context),
        };
        verdict.facts.add("passed", verdict.failures.is_empty());
        if !verdict.failures.is_empty() {
            failures.append(&mut verdict.failures);
            failures.push(SELF_TEST_ADVICE.into());
        }
        self_test = Some(verdict.facts);
    }

    if args.json {
        let devices: Vec<_> = devices.iter().map(Facts::to_json).collect();
        let self_test = self_test.as_ref().map(Facts::to_json);
        let all = json!({ "devices": devices, "pipelines": pipelines, "self_test": self_test, "failures": failures });
        writeln!(stdout(), "{all:#}")?;
    } else if let Some(facts) = self_test {
        write!(stdout(), "Self-test on {}\n{facts}", selected.name())?;
    }
    if !failures.is_empty() {
        bail!(failures.join("\n"));
    }
    Ok(())
}

const SELF_TEST_ADVICE: &str = "The self-test failed. Update the driver, or try --no-subgroups or another --device. \
                                Please report it, with all of this output.";

/// A device that cannot be opened is listed with the reason.
fn describe(info: &DeviceInfo, selected: &Context, device: &DeviceArgs) -> Facts {
    let is_selected = info == selected.device_info();
    let mut facts = Facts::of_device(info, is_selected);
    if is_selected {
        facts.add_capabilities(selected);
        return facts;
    }
    match Context::with_options(&device.options_for_other(info.index())) {
        Ok(context) => facts.add_capabilities(&context),
        Err(error) => facts.add("error", error.to_string()),
    }
    facts
}
