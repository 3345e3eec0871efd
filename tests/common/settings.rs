//! The `VKSORT_TEST_*` environment variables. A value that makes no sense fails the test.

use std::env;
use vksort::headless::{Context, ContextOptions, DeviceChoice, ValidationLayer};
use vksort::{SubgroupChoice, Tuning};

fn text(name: &str) -> Option<String> {
    env::var(format!("VKSORT_TEST_{name}")).ok().filter(|value| !value.is_empty())
}

/// The first choice is the default.
fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> T {
    let Some(value) = text(name) else { return choices[0].1 };
    let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
    let found = choices.iter().find(|choice| choice.0 == value);
    found.unwrap_or_else(|| panic!("VKSORT_TEST_{name} is {value}, not one of {names:?}")).1
}

pub fn number(name: &str, default: u64) -> u64 {
    text(name).map_or(default, |value| value.parse().unwrap_or_else(|error| panic!("VKSORT_TEST_{name}: {error}")))
}

pub fn layer() -> ValidationLayer {
    use ValidationLayer::{GpuAssisted, Off, Synchronization};
    choice("LAYER", &[("synchronization", Synchronization), ("gpu-assisted", GpuAssisted), ("off", Off)])
}

pub fn options(more_tuning: &[(&str, u32)]) -> ContextOptions {
    use SubgroupChoice::{Auto, Native, SharedMemory};
    ContextOptions::default()
        .with_device(text("DEVICE").map_or(DeviceChoice::Best, DeviceChoice::Name))
        .with_subgroups(choice("SUBGROUPS", &[("auto", Auto), ("native", Native), ("shared", SharedMemory)]))
        .with_bare_device(choice("FEATURES", &[("recommended", false), ("none", true)]))
        .with_validation_layer(layer())
        .with_tuning(tuning(more_tuning))
}

fn tuning(more: &[(&str, u32)]) -> Tuning {
    let list = text("TUNING").unwrap_or_default();
    let settings = list.split_terminator(',').map(|setting| {
        let parsed = setting.split_once('=').and_then(|(name, value)| Some((name, value.parse().ok()?)));
        parsed.unwrap_or_else(|| panic!("VKSORT_TEST_TUNING holds {setting}, which is not NAME=NUMBER"))
    });
    let mut tuning = Tuning::default();
    // With fixed samples, a failure repeats and a test takes the same branches each time.
    let samples = [("seed", number("SEED", 0) as u32)];
    for (name, value) in samples.into_iter().chain(settings).chain(more.iter().copied()) {
        tuning.set(name, value).unwrap_or_else(|error| panic!("{error}"));
    }
    tuning
}

/// Fails if a driver ignored its settings, so that a row of the matrix would only repeat another.
pub fn assert_expected_path(context: &Context) {
    let Some(expected) = text("EXPECT") else { return };
    let path = context.sorter().subgroup_path();
    let found = format!("{}:{}", if path.is_native() { "native" } else { "shared" }, path.lanes());
    assert!(found == expected || found.starts_with(&format!("{expected}:")), "expected {expected}, but got {path:?}");
}

/// The command that runs the current test again on the same device.
pub fn replay_command() -> String {
    let matters = |name: &str| ["VKSORT_TEST_", "VK_", "LP_"].iter().any(|prefix| name.starts_with(prefix));
    let variables = env::vars().filter(|(name, _)| matters(name)).map(|(name, value)| format!("{name}='{value}' "));
    let (binary, thread) = (env::args().next().unwrap_or_default(), std::thread::current());
    format!("{}{binary} --include-ignored --exact {}", variables.collect::<String>(), thread.name().unwrap_or(""))
}
