//! Runs a driver's worker, and starts another after each crash.

use crate::drivers::Driver;
use crate::worker::{Event, Measurement, Pipeline};
use anyhow::{Context, Result, bail};
use std::env;

#[derive(Default)]
pub struct Outcome {
    pub devices: Vec<String>,
    pub refusals: Vec<String>,
    pub pipelines: Vec<(Pipeline, Result<Measurement, String>)>,
}

pub fn run(driver: &Driver) -> Result<Outcome> {
    let mut pipelines = Vec::new();
    loop {
        let mut worker = driver.command(&env::current_exe()?);
        worker.args(env::args_os().skip(1)).arg(format!("--work-from={}", pipelines.len()));
        worker.arg(format!("--max-cpu-seconds={}", driver.max_cpu_seconds()));
        let output = worker.output().with_context(|| format!("starting {worker:?}"))?;

        // Each worker prepares all sorts again, so only the pipelines carry over.
        let (mut devices, mut refusals, mut started) = (Vec::new(), Vec::new(), None);
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            match serde_json::from_str(line).with_context(|| format!("the worker printed: {line}"))? {
                Event::Device(device) => devices.push(device),
                Event::Refused(refusal) => refusals.push(refusal),
                Event::Started(pipeline) => started = Some(pipeline),
                Event::Finished(result) => pipelines.push((started.take().context("nothing was started")?, result)),
            }
        }
        if output.status.success() {
            return Ok(Outcome { devices, refusals, pipelines });
        }
        let ending = format!("{} {}", output.status, String::from_utf8_lossy(&output.stderr));
        let Some(pipeline) = started else { bail!("the worker ended with {}", ending.trim()) };
        pipelines.push((pipeline, Err(format!("the compiler crashed with {}", ending.trim()))));
    }
}
