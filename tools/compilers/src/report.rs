//! Holds a driver's pipelines to their budgets, and lays out its table.

use crate::drivers::{Driver, Vendor};
use crate::sorts::WIDE_SPILL_BUDGET;
use crate::supervisor::Outcome;
use crate::worker::{Measurement, Pipeline};

/// Drivers may report shared memory in whole blocks of this size.
const SHARED_BLOCK_BYTES: u32 = 1024;

/// The long finish keeps the state of three loops beside its tile. It takes only a few buckets in a hundred, so its
/// spills cost less than smaller tiles for all of them would.
fn spill_budget(pipeline: &Pipeline) -> u64 {
    if pipeline.module == "SplitFinishLong" { WIDE_SPILL_BUDGET } else { pipeline.spill_budget }
}

#[derive(Default)]
pub struct Report {
    pub table: Vec<String>,
    pub summary: String,
    pub faults: Vec<String>,
    pub modules: Vec<String>,
}

#[derive(Default)]
struct Figures {
    registers: u64,
    spills: u64,
    private_bytes: Option<u64>,
    shared_bytes: u32,
    reported_shared_bytes: Option<u64>,
    cpu_seconds: f64,
}

impl Report {
    pub fn new(driver: &Driver, outcome: Outcome, verbose: bool) -> Self {
        let mut report = Self { table: outcome.devices, faults: outcome.refusals, ..Self::default() };
        let headings = ["registers", "spills", "private", "shared", "CPU s"].map(String::from);
        report.table.push(row(["pipeline", "first sort", "path"], headings));
        let mut all = Vec::new();
        for (pipeline, measurement) in &outcome.pipelines {
            let Pipeline { name, sort, path, constants, .. } = pipeline;
            let figures = measurement.as_ref().map_err(String::clone);
            let figures = figures.and_then(|measurement| Figures::new(&driver.vendor, pipeline, measurement));
            let (faults, cells) = match &figures {
                Ok(figures) => (
                    figures.faults(
                        spill_budget(pipeline),
                        pipeline.shared_limit,
                        pipeline.cpu_budget(driver.max_cpu_seconds()),
                    ),
                    figures.cells(),
                ),
                Err(fault) => (vec![fault.clone()], Default::default()),
            };
            let verdict = if faults.is_empty() { "" } else { "  FAILED" };
            report.table.push(row([name, sort, path], cells) + verdict);
            if verbose {
                let statistics = measurement.as_ref().map(|measurement| &measurement.statistics);
                report.table.push(format!("    constants {constants:?}\n    {:?}", statistics.ok()));
            }
            report.faults.extend(faults.iter().map(|fault| format!("{name} of {sort} on {path}: {fault}")));
            report.modules.push(pipeline.module.clone());
            all.extend(figures);
        }
        if outcome.pipelines.is_empty() {
            report.faults.push("no pipeline was compiled".into());
        }
        report.summary = summary(&all);
        report
    }
}

fn row([name, sort, path]: [&str; 3], [registers, spills, private, shared, seconds]: [String; 5]) -> String {
    format!("{name:34} {sort:32} {path:10} {registers:>9} {spills:>6} {private:>7} {shared:>6} {seconds:>6}")
}

fn summary(all: &[Figures]) -> String {
    let most = |figure: fn(&Figures) -> f64| all.iter().map(figure).fold(0.0, f64::max);
    format!(
        "{:3} pipelines in {:3.0} CPU s; at most {:3} registers, {:4} spills, {:5} shared bytes, {:.1} CPU s",
        all.len(),
        all.iter().map(|figures| figures.cpu_seconds).sum::<f64>(),
        most(|figures| figures.registers as f64),
        most(|figures| figures.spills as f64),
        most(|figures| figures.shared_bytes.into()),
        most(|figures| figures.cpu_seconds),
    )
}

impl Figures {
    fn new(vendor: &Vendor, pipeline: &Pipeline, measurement: &Measurement) -> Result<Self, String> {
        let statistic = |name: &str| {
            measurement.statistics.get(name).copied().ok_or_else(|| format!("the driver has no statistic \"{name}\""))
        };
        Ok(Self {
            registers: statistic(vendor.registers)?,
            spills: statistic(vendor.spills)?,
            private_bytes: vendor.private_bytes.map(statistic).transpose()?,
            shared_bytes: pipeline.shared_bytes,
            reported_shared_bytes: vendor.shared_bytes.map(statistic).transpose()?,
            cpu_seconds: measurement.cpu_seconds,
        })
    }

    fn cells(&self) -> [String; 5] {
        let Self { registers, spills, shared_bytes, cpu_seconds, .. } = self;
        let private = self.private_bytes.map_or("-".into(), |bytes| bytes.to_string());
        [registers.to_string(), spills.to_string(), private, shared_bytes.to_string(), format!("{cpu_seconds:.2}")]
    }

    fn faults(&self, spill_budget: u64, shared_limit: u32, max_cpu_seconds: f64) -> Vec<String> {
        let &Self { spills, shared_bytes, cpu_seconds, .. } = self;
        // A driver may take less, since it drops the arrays that a pipeline does not use.
        let reported = self.reported_shared_bytes.unwrap_or(0);
        let is_underestimated = reported > u64::from(shared_bytes).next_multiple_of(SHARED_BLOCK_BYTES.into());
        let checks = [
            (spills > spill_budget, format!("{spills} spills, and the budget is {spill_budget}")),
            (shared_bytes > shared_limit, format!("{shared_bytes} shared bytes, and the limit is {shared_limit}")),
            (is_underestimated, format!("the planner counts {shared_bytes} shared bytes, and the driver {reported}")),
            (cpu_seconds > max_cpu_seconds, format!("{cpu_seconds:.1} CPU s, and the budget is {max_cpu_seconds}")),
        ];
        checks.into_iter().filter_map(|(failed, fault)| failed.then_some(fault)).collect()
    }
}

#[test]
fn each_budget_holds_at_its_limit_and_fails_past_it() {
    let faults = |(spills, shared_bytes, reported, cpu_seconds)| {
        let reported_shared_bytes = Some(reported);
        let figures = Figures { spills, shared_bytes, reported_shared_bytes, cpu_seconds, ..Figures::default() };
        figures.faults(64, 32768, 3.0).len()
    };
    assert_eq!([(64, 32768, 32768, 3.0), (0, 100, 1024, 0.0)].map(faults), [0; 2]);
    assert_eq!([(65, 0, 0, 0.0), (0, 32772, 0, 0.0), (0, 100, 1028, 0.0), (0, 0, 0, 3.1)].map(faults), [1; 4]);
}
