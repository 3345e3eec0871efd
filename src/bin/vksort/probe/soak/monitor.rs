//! Watches a running soak: shows its progress, samples memory and names cases that seem to hang.

use super::{Soak, memory};
use crate::probe::facts::Facts;
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::BTreeSet;
use std::time::Duration;

/// Memory is sampled at the start and after each of this many parts.
const PARTS: usize = 10;
const SUSPICIOUSLY_LONG: Duration = Duration::from_secs(60);

pub struct Monitor<'a> {
    soak: &'a Soak<'a>,
    bar: ProgressBar,
    /// The samples of the host's memory and of the device's.
    memory_mib: Vec<[Option<u64>; 2]>,
    announced: BTreeSet<u64>,
}

impl<'a> Monitor<'a> {
    pub fn new(soak: &'a Soak<'a>) -> anyhow::Result<Self> {
        let bar = ProgressBar::new(100).with_style(ProgressStyle::with_template("{bar:30} {elapsed} {msg}")?);
        let mut monitor = Self { soak, bar, memory_mib: Vec::new(), announced: BTreeSet::new() };
        monitor.sample_memory();
        Ok(monitor)
    }

    /// Prints at once what a hang or a crash would keep from the report.
    pub fn update(&mut self) {
        let (progress, tally) = (self.soak.progress(), self.soak.tally());
        self.bar.set_position((progress * 100.0) as u64);
        self.bar.set_message(format!("{} sorts", tally.sorts));
        let failed = tally.failures.iter().map(|failure| (failure.seed, "failed"));
        let slow = tally.running.values().filter(|(_, start)| start.elapsed() >= SUSPICIOUSLY_LONG);
        for (seed, news) in failed.chain(slow.map(|&(seed, _)| (seed, "has run for a minute"))) {
            if self.announced.insert(seed) {
                self.bar.suspend(|| note!("seed {seed} {news}"));
            }
        }
        drop(tally);
        if self.memory_mib.len() < PARTS && progress * PARTS as f64 >= self.memory_mib.len() as f64 {
            self.sample_memory();
        }
    }

    pub fn finish(mut self, facts: &mut Facts) {
        self.sample_memory();
        self.bar.finish_and_clear();
        facts.add("host_memory_mib", self.memory_mib.iter().map(|[host, _]| *host).collect::<Option<Vec<_>>>());
        facts.add("device_memory_mib", self.memory_mib.iter().map(|[_, device]| *device).collect::<Option<Vec<_>>>());
    }

    fn sample_memory(&mut self) {
        let sample = [memory::host_mib(), memory::device_mib(self.soak.context)];
        self.memory_mib.push(sample);
        if self.bar.is_hidden() {
            let [host, device] = sample.map(|mib| mib.map_or("unknown".into(), |mib| format!("{mib} MiB")));
            let (seconds, sorts) = (self.soak.start.elapsed().as_secs(), self.soak.tally().sorts);
            note!("{seconds} s: {sorts} sorts; memory: host {host}, device {device}");
        }
    }
}
