//! What tests need to know of the library's inside: the kernels' trace, and the policy's families and fields.

use super::draw::pick;
use crate::limits::Limits;
use crate::policy::{FIELDS, Family, Legal, Policy};
use crate::shader::abi;
use crate::sort::trial::check_with_plans;
use crate::{Sorter, Tuning};
use fastrand::Rng;

macro_rules! export {
    ($($name:ident,)*) => {$(pub const $name: u32 = abi::$name;)*};
}

export! {
    TRACE_BINS, TRACE_COUNTING, TRACE_UNREACHED_SPLITTER, TRACE_FIRST_DEAL,
    TRACE_GATHERED_SPLIT, TRACE_LATER_ROUND, TRACE_LIMIT_LIFTED,
    TRACE_LIMIT_LOWERED, TRACE_LONG_BUCKET, TRACE_MERGE, TRACE_RADIX, TRACE_CHOSEN_SPLITTERS, TRACE_SETTLED_RANKS,
    TRACE_TIE_REPAIR, TRACE_FULL_INTERVAL, TRACE_LONG_TABLE, TRACE_STRAY_BITS, TRACE_THIRD_ROUND, TRACE_LATER_WINDOW,
    TRACE_SPREAD_PIECES, TRACE_PACKED_INDICES, TRACE_BATCHED_TILES, TRACE_LONG_CHAINS, TRACE_TOP_DIGIT,
    TRACE_COUNTED_LEADING_BITS, TRACE_DROPPED_POSITIONS,
}

/// Values of the tuning `family`.
pub const GENERIC: u32 = Family::Generic as u32;
pub const CPU: u32 = Family::Cpu as u32;
pub const NVIDIA: u32 = Family::Nvidia as u32;
pub const TINY: u32 = Family::Tiny as u32;

/// The words of scratch in which a sort, or a filter for top-k, notes its branches. `phases` are those that it records.
pub fn trace_words(phases: &[&str]) -> Vec<usize> {
    let has_trace_part = phases.iter().any(|phase| ["bin", "finish short"].contains(phase));
    let work = has_trace_part.then_some(abi::WORK_WORD_AFTER_TRACE);
    [0].into_iter().chain(work).map(|first| (first + abi::TRACE_WORD) as usize).collect()
}

/// Makes a sort take the same samples each time, unless the tuning has chosen them already.
pub fn with_fixed_samples(mut tuning: Tuning) -> Tuning {
    tuning.seed.get_or_insert(0);
    tuning
}

/// Settings for every field of a random policy that is legal on the sorter's device.
/// Kernels with many items take long to compile, so none is drawn with more than `most_items`.
pub fn random_row(sorter: &Sorter, most_items: u32, seed: u64) -> Vec<(&'static str, u32)> {
    let (device, rng) = (sorter.device(), &mut Rng::with_seed(seed));
    let mut policy = (0..3).fold(device.policy, |policy, _| redrawn(policy, &device.limits, most_items, rng));
    // Another width would be another device.
    (policy.lanes, policy.fallback_lanes) = (device.policy.lanes, device.policy.fallback_lanes);
    FIELDS.iter().map(|field| (field.name, *(field.place)(&mut policy))).collect()
}

/// Another legal policy than this one.
///
/// # Panics
/// If it finds none. Falling back on `policy` would pass a test that had tried nothing new.
pub(crate) fn redrawn(policy: Policy, device: &Limits, most_items: u32, rng: &mut Rng) -> Policy {
    const MOST_DRAWS: u32 = 100;
    let draws = (0..MOST_DRAWS).map(|_| with_random_fields(policy, device, most_items, rng));
    let found = draws.filter(|&drawn| drawn != policy).find_map(|drawn| check_with_plans(drawn, device).ok());
    found.unwrap_or_else(|| panic!("none of {MOST_DRAWS} random policies is legal on {device:?}, from {policy:?}"))
}

/// Draws each field anew, and keeps the values that suit the other fields and the device.
fn with_random_fields(policy: Policy, device: &Limits, most_items: u32, rng: &mut Rng) -> Policy {
    let mut fields = Vec::from_iter(FIELDS);
    rng.shuffle(&mut fields);
    fields.into_iter().fold(policy, |policy, field| {
        let mut changed = policy;
        let most = if field.name.ends_with("items") { most_items } else { u32::MAX };
        *(field.place)(&mut changed) = value(&field.legal, rng).min(most);
        changed.check(device).unwrap_or(policy)
    })
}

/// Every magnitude is as likely as any other, and the ends of the range more so.
fn value(legal: &Legal, rng: &mut Rng) -> u32 {
    let (least, most) = (*legal.range.start(), *legal.range.end());
    if legal.only_powers_of_two {
        return 1 << rng.u32(least.ilog2()..=most.ilog2());
    }
    let between = least + (rng.u32(..=most - least) >> rng.u32(..=(most - least).ilog2()));
    pick(&[least, most, between, between, between], rng)
}
