//! Prints rows as they finish, above a progress bar.

use super::case::Case;
use super::{BenchArgs, Measurement};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Write;
use vksort::Sorter;

/// The first column's width in a table.
const NAME_WIDTH: usize = 46;
const NUMBER_WIDTH: usize = 13;

pub struct Report<'a> {
    args: &'a BenchArgs,
    shows_tuning: bool,
    bar: ProgressBar,
}

impl<'a> Report<'a> {
    pub fn start(args: &'a BenchArgs, sorter: &Sorter, shows_tuning: bool, rows: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
        let bar = ProgressBar::new(rows as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let report = Self { args, shows_tuning, bar };
        let path = if sorter.subgroup_path().is_native() { "subgroups" } else { "shared memory" };
        report.comment(&format!("vksort {}, {}, {path}", env!("CARGO_PKG_VERSION"), sorter.capabilities().name()))?;
        let main = ["case", "keys", "parameter", "microseconds", "gkeys_per_s"].map(String::from);
        let costs = ["compile_ms", "record_us", "rebind_us", "scratch_bytes"].map(String::from);
        let ratios = ["times_random", "groups_fit"].map(String::from);
        report.print_cells(main, costs, ratios, "tuning", "phases_us")?;
        Ok(report)
    }

    pub fn announce(&self, case: &Case) {
        self.bar.set_message(case.to_string());
    }

    pub fn row(&self, case: &Case, tuning: &str, measurement: &Measurement, times_random: Option<f64>) -> Result<()> {
        let Measurement { timing, phases, costs, workgroup_share } = measurement;
        let time = timing.gpu_microseconds;
        let rate = f64::from(case.keys) / time / 1e3;
        let (keys, parameter) = (case.keys.to_string(), case.parameter.to_string());
        let main = [case.name.clone(), keys, parameter, format!("{time:.1}"), format!("{rate:.3}")];
        let costs = [
            if self.args.times_compiling() {
                format!("{:.1}", costs.compile.as_secs_f64() * 1e3)
            } else {
                String::new()
            },
            format!("{:.1}", timing.record_microseconds),
            costs.rebind_microseconds.map_or(String::new(), |time| format!("{time:.1}")),
            costs.scratch_bytes.to_string(),
        ];
        let phases: Vec<_> =
            phases.iter().map(|(name, time)| format!("{}={time:.1}", name.replace(' ', "_"))).collect();
        self.bar.inc(1);
        let ratios = [times_random, *workgroup_share].map(|it| it.map_or(String::new(), |ratio| format!("{ratio:.2}")));
        self.print_cells(main, costs, ratios, tuning, &phases.join(" "))
    }

    /// A line that readers of the table skip.
    pub fn comment(&self, line: &str) -> Result<()> {
        self.print(&format!("# {line}"))
    }

    pub fn failure(&self, case: &Case, tuning: &str, error: &anyhow::Error) {
        self.bar.inc(1);
        let tuning = if self.shows_tuning { format!(" ({tuning})") } else { String::new() };
        self.bar.suspend(|| note!("FAILED {case}{tuning}: {error:#}"));
    }

    fn print_cells(
        &self,
        [name, main @ ..]: [String; 5],
        costs: [String; 4],
        [times_random, groups_fit]: [String; 2],
        tuning: &str,
        phases: &str,
    ) -> Result<()> {
        let numbers = main.iter().chain(costs.iter().filter(|_| self.args.costs));
        let ratios = [self.args.patterns.map(|_| &times_random), self.args.registers.then_some(&groups_fit)];
        let numbers = numbers.chain(ratios.into_iter().flatten()).map(String::as_str);
        let texts = [self.shows_tuning.then_some(tuning), self.args.phases.then_some(phases)].into_iter().flatten();
        let line: String = if self.args.csv {
            let cells = numbers.chain(texts).map(|cell| format!(",{cell}"));
            [name].into_iter().chain(cells).collect()
        } else {
            let cells =
                numbers.map(|cell| format!(" {cell:>NUMBER_WIDTH$}")).chain(texts.map(|cell| format!("  {cell}")));
            [format!("{name:NAME_WIDTH$}")].into_iter().chain(cells).collect()
        };
        self.print(&line)
    }

    /// Standard output is flushed at each line's end, into a pipe too.
    fn print(&self, line: &str) -> Result<()> {
        Ok(self.bar.suspend(|| writeln!(std::io::stdout(), "{line}"))?)
    }
}
