//! Runs tasks that may wait for ever, as reading or writing a pipe does.

use anyhow::{Context, Result};
use std::sync::mpsc;
use std::thread;

/// Returns the results in order, or the first error at once. The tasks that still wait then end with the process.
pub fn concurrently<T: Send + 'static>(
    tasks: impl Iterator<Item = impl FnOnce() -> Result<T> + Send + 'static>,
) -> Result<Vec<T>> {
    let (sender, receiver) = mpsc::channel();
    let mut results = Vec::new();
    for (position, task) in tasks.enumerate() {
        let sender = sender.clone();
        thread::Builder::new().spawn(move || _ = sender.send((position, task()))).context("cannot start a thread")?;
        results.push(None);
    }
    drop(sender);
    for (position, result) in receiver {
        results[position] = Some(result?);
    }
    results.into_iter().collect::<Option<_>>().context("a thread panicked")
}
