//! The device under test, and checks of sorts on it. `docs/testing.md` lists the settings.

pub mod settings;

pub use vksort::oracle;

use oracle::case::Case;
use oracle::stage::{self, Placement};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};
use vksort::headless::{Context, ValidationLayer};

/// The process's shared context, so that each pipeline compiles once.
pub fn context() -> &'static Context {
    shared_context(&[])
}

/// The same for each further tuning.
pub fn shared_context(tuning: &[(&'static str, u32)]) -> &'static Context {
    type Contexts = BTreeMap<Vec<(&'static str, u32)>, &'static Context>;
    static CONTEXTS: Mutex<Contexts> = Mutex::new(BTreeMap::new());
    let mut contexts = CONTEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    contexts.entry(tuning.to_vec()).or_insert_with(|| Box::leak(Box::new(context_with(tuning))))
}

/// A context of its own, with more tuning than the environment gives.
pub fn context_with(tuning: &[(&str, u32)]) -> Context {
    let context = Context::with_options(&settings::options(tuning)).unwrap_or_else(|error| {
        panic!("no device to test on: {error}\n`make setup` installs a driver and the validation layer")
    });
    if tuning.iter().all(|&(name, _)| name != "emulated_lanes") {
        settings::assert_expected_path(&context);
    }
    context
}

#[track_caller]
pub fn check(case: &Case) {
    check_on(context(), case);
}

/// Fails on any wrong word and on any message from the validation layer.
#[track_caller]
pub fn check_on(context: &Context, case: &Case) {
    expect_right(context, stage::check(context, case, placement(case)));
}

pub fn placement(case: &Case) -> Placement {
    if settings::layer() == ValidationLayer::GpuAssisted { Placement::Exact } else { Placement::of(case) }
}

#[track_caller]
pub fn expect_right(context: &Context, outcome: anyhow::Result<()>) {
    let mut faults: Vec<_> = outcome.err().iter().flat_map(anyhow::Error::chain).map(ToString::to_string).collect();
    faults.extend(context.take_messages().into_iter().take(3).map(|message| format!("validation layer: {message}")));
    assert!(faults.is_empty(), "{}\nreplay: {}", faults.join("\n"), settings::replay_command());
}

/// Ascending lengths on both sides of each power of two, and of 1.5 times each.
pub fn boundaries(within: RangeInclusive<u32>) -> Vec<u32> {
    let edges = (0..30).flat_map(|exponent| [1 << exponent, 3 << exponent]);
    let mut lengths: Vec<_> = edges.flat_map(|edge: u32| [edge - 1, edge, edge + 1]).collect();
    lengths.retain(|length| within.contains(length));
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}
