//! The child process that runs on one driver. It prints one event a line, so that a crash loses nothing.

use crate::device::Device;
use crate::formula::Formula;
use crate::header;
use crate::intercept::{self, Recipe, Request};
use crate::options::{FeatureSet, Options};
use crate::shipped::Shipped;
use crate::sorts::Subject;
use crate::undefined::check_constants;
use anyhow::{Error, Result};
use ash::vk::{self, Handle};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;
use vksort::{BufferRange, DeviceDesc, SortDesc, Sorter, Tuning, Validator, WidthProbe};

/// A compiler that takes this long for one pipeline is stopped by `SIGXCPU`.
const HANG_SECONDS: u64 = 60;
const MOST_TRIES: u32 = 4;
/// Of a key or a value. Capacities are cut to what one binding holds of them.
const WIDEST_PART_BYTES: u64 = 8;

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Which device, driver and subgroup path a set of features led to.
    Device(String),
    /// The library would not prepare a sort.
    Refused(String),
    Started(Pipeline),
    Finished(Result<Measurement, String>),
}

#[derive(Serialize, Deserialize)]
pub struct Pipeline {
    pub name: String,
    pub module: String,
    /// The first sort that needs it, and that sort's subgroup path.
    pub sort: String,
    pub path: String,
    pub constants: Vec<u32>,
    pub spill_budget: u64,
    /// As the library's planner works it out.
    pub shared_bytes: u32,
    pub shared_limit: u32,
}

impl Pipeline {
    /// The long finish is the longest kernel, since it holds a merge beside its sort.
    pub fn cpu_budget(&self, usual_seconds: f64) -> f64 {
        usual_seconds * if self.module == "SplitFinishLong" { 2.0 } else { 1.0 }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub statistics: BTreeMap<String, u64>,
    pub cpu_seconds: f64,
}

/// Leaves out the first `skip` pipelines, which an earlier worker has met.
pub fn run(options: &Options, skip: usize) -> Result<()> {
    limit(Resource::Core, 0)?;
    // SAFETY: the library is the Vulkan loader.
    let entry = unsafe { ash::Entry::load() }?;
    let mut queue = Queue { shipped: Shipped::read()?, seen: HashSet::new(), skip };
    for &features in &options.features {
        let new_device = || Device::new(&entry, features == FeatureSet::Recommended);
        let device = new_device()?;
        let desc = device.desc().with_tuning(options.tuning()?);
        // SAFETY: the device is as described, and is never destroyed.
        let sorter = unsafe { Sorter::new(&desc) }?;
        let (name, path) = (sorter.capabilities().name(), path_name(&sorter));
        let reason = sorter.subgroup_path().reason();
        emit(&Event::Device(format!("{name}, {}, features {features}: {path}, as {reason}", device.driver_info)))?;

        for sort in options.sorts()? {
            if let Err(error) = prepare(sort.subject, &device, &sorter, &desc) {
                emit(&Event::Refused(format!("{}, features {features}: {error}", sort.name)))?;
            }
            for request in intercept::take_requests() {
                if options.wants_pipeline(&request.name) && queue.is_due(&request.recipe, &sorter) {
                    let pipeline = Pipeline {
                        name: request.name.clone(),
                        module: match sort.subject {
                            Subject::Header => header::MODULE.into(),
                            _ => queue.shipped.name_of(&request.recipe.spirv)?.into(),
                        },
                        sort: sort.name.clone(),
                        path: path.clone(),
                        constants: request.recipe.constants.clone(),
                        spill_budget: sort.spill_budget,
                        shared_bytes: shared_bytes(&request.recipe)?,
                        shared_limit: sorter.capabilities().shared_bytes(),
                    };
                    let cpu_budget = pipeline.cpu_budget(options.max_cpu_seconds);
                    emit(&Event::Started(pipeline))?;
                    let measurement = measure_least(&device, new_device, &request, cpu_budget);
                    emit(&Event::Finished(measurement.map_err(|error| format!("{error:#}"))))?;
                }
            }
        }
    }
    Ok(())
}

struct Queue {
    shipped: Shipped,
    seen: HashSet<Recipe>,
    skip: usize,
}

impl Queue {
    fn is_due(&mut self, recipe: &Recipe, sorter: &Sorter) -> bool {
        let mut recipe = recipe.clone();
        // With only one width, pinning it changes no code.
        if sorter.capabilities().subgroup_size_range().is_some_and(|(least, most)| least == most) {
            (recipe.pinned_lanes, recipe.flags) = Default::default();
        }
        self.seen.insert(recipe) && self.seen.len() > self.skip
    }
}

fn prepare(subject: Subject, device: &Device, sorter: &Sorter, desc: &DeviceDesc<'_>) -> Result<()> {
    let most_keys = sorter.capabilities().max_binding_bytes() / WIDEST_PART_BYTES;
    let fitted = |sort: SortDesc| sort.with_capacity(u64::from(sort.capacity()).min(most_keys) as u32);
    match subject {
        Subject::Sort(sort) => sorter.prepare(&fitted(sort)).map(drop)?,
        Subject::Tuned(sort, name, value) => {
            let mut tuning = Tuning::default();
            tuning.set(name, value)?;
            // SAFETY: as for the sorter.
            unsafe { Sorter::new(&device.desc().with_tuning(tuning)) }?.prepare(&fitted(sort)).map(drop)?
        }
        Subject::Step(step) => sorter.prepare_step(&step).map(drop)?,
        Subject::Validator(sort) => Validator::new(sorter, &fitted(sort)).map(drop)?,
        Subject::Header => header::request(device, sorter).map(intercept::add_request)?,
        Subject::WidthProbe => {
            let result = BufferRange::new(vk::Buffer::from_raw(1), 0, 256);
            // SAFETY: as for the sorter. The hooks keep the made-up buffer from the driver.
            unsafe { WidthProbe::new(desc, result) }.map(drop)?
        }
    }
    Ok(())
}

fn path_name(sorter: &Sorter) -> String {
    let path = sorter.subgroup_path();
    format!("{}:{}", if path.is_native() { "native" } else { "shared" }, path.lanes())
}

fn shared_bytes(recipe: &Recipe) -> Result<u32> {
    Ok(Formula::parse(&recipe.spirv).map_err(Error::msg)?.bytes(&recipe.constants))
}

/// A busy machine adds up to 60% to a compile's CPU time, so one that is over budget gets more tries.
/// Each is on a new device, since a device remembers what it has compiled.
fn measure_least(
    device: &Device,
    new_device: impl Fn() -> Result<Device>,
    request: &Request,
    max_cpu_seconds: f64,
) -> Result<Measurement> {
    check_constants(&request.recipe.spirv, &request.recipe.constants).map_err(Error::msg)?;
    let mut least = measure(device, request)?;
    for _ in 1..MOST_TRIES {
        if least.cpu_seconds <= max_cpu_seconds {
            break;
        }
        least.cpu_seconds = least.cpu_seconds.min(measure(&new_device()?, request)?.cpu_seconds);
    }
    Ok(least)
}

fn measure(device: &Device, request: &Request) -> Result<Measurement> {
    let cpu_time = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime));
    let start = cpu_time()?;
    limit(Resource::Cpu, start.as_secs() + HANG_SECONDS)?;
    let statistics = device.compile(request)?;
    Ok(Measurement { statistics, cpu_seconds: (cpu_time()? - start).as_secs_f64() })
}

fn limit(resource: Resource, value: u64) -> Result<()> {
    Ok(setrlimit(resource, Rlimit { current: Some(value), ..getrlimit(resource) })?)
}

fn emit(event: &Event) -> Result<()> {
    println!("{}", serde_json::to_string(event)?);
    Ok(())
}
