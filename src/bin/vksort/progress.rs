//! The time that a run has, shown as a bar.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::cell::Cell;
use std::fmt::Display;
use std::time::Duration;

pub struct Progress {
    bar: ProgressBar,
    pub budget: Duration,
    /// Counted from the start.
    end: Cell<Duration>,
}

impl Progress {
    pub fn start(budget: Duration) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} s {wide_msg}")?;
        let bar = ProgressBar::new(budget.as_secs()).with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Self { bar, budget, end: Cell::new(budget) })
    }

    pub fn left(&self) -> Duration {
        self.bar.set_position(self.bar.elapsed().as_secs());
        self.end.get().saturating_sub(self.bar.elapsed())
    }

    /// Leaves the main work at least half of the budget, however long a slow compiler took to get there.
    pub fn begin_main_work(&self) {
        self.end.set(self.end.get().max(self.bar.elapsed().saturating_add(self.budget / 2)));
        self.bar.set_length(self.end.get().as_secs());
    }

    /// Shows a message beside the bar, until the next one replaces it.
    pub fn show(&self, activity: impl Display) {
        self.bar.set_position(self.bar.elapsed().as_secs());
        self.bar.set_message(activity.to_string());
    }

    /// Prints a line above the bar, where it stays.
    pub fn note(&self, line: impl Display) {
        let seconds = self.bar.elapsed().as_secs();
        self.aside(|| note!("{seconds:4} s: {line}"));
    }

    /// Hides the bar while `print` runs.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}
