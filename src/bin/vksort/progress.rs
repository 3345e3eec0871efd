//! The time that a run has, shown as a bar.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::time::Duration;

pub struct Progress {
    bar: ProgressBar,
    pub budget: Duration,
}

impl Progress {
    pub fn start(budget: Duration) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} s {wide_msg}")?;
        let bar = ProgressBar::new(budget.as_secs()).with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Self { bar, budget })
    }

    pub fn left(&self) -> Duration {
        self.bar.set_position(self.bar.elapsed().as_secs());
        self.budget.saturating_sub(self.bar.elapsed())
    }

    /// Beside the bar, until the next.
    pub fn show(&self, activity: impl Display) {
        self.bar.set_position(self.bar.elapsed().as_secs());
        self.bar.set_message(activity.to_string());
    }

    /// Above the bar, for good.
    pub fn note(&self, line: impl Display) {
        let seconds = self.bar.elapsed().as_secs();
        self.aside(|| note!("{seconds:4} s: {line}"));
    }

    /// Hides the bar while `print` runs.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}
