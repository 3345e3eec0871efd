//! What the buffers of a case hold, with guard words, and the comparison of every word after the sort.
//! Buffers are handled in halves of a word, so that a range of 16-bit keys can share a word with a guard.

use super::case::{Case, Role};
use super::reference::{self, Expected};
use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

const GUARD: u16 = 0x6A6A;

/// The least guard on each side of a range, and the largest offset alignment that a device may ask for.
const GUARD_HALVES: usize = 128;

/// Where the ranges lie in their buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// All in one buffer, at offsets with only the element's alignment.
    Crowded,
    /// Each in its own buffer, at an aligned offset.
    Aligned,
    /// Each fills its own buffer, so that GPU-assisted validation sees any access past its end.
    Exact,
    /// All in one buffer, with at most one element between them. The buffer may end inside a word.
    Packed,
}

impl Placement {
    pub fn of(case: &Case) -> Self {
        if (case.seed ^ u64::from(case.desc.capacity())).is_multiple_of(3) { Self::Aligned } else { Self::Crowded }
    }
}

/// Part of one buffer.
#[derive(Clone, Debug)]
pub struct Place {
    pub buffer: usize,
    pub halves: Range<usize>,
}

/// The contents of the buffers while ranges are being placed.
pub struct Images {
    placement: Placement,
    pub halves: Vec<Vec<u16>>,
    pub rng: Rng,
}

impl Images {
    pub fn new(placement: Placement, seed: u64) -> Self {
        Self { placement, halves: Vec::new(), rng: Rng::with_seed(seed) }
    }

    pub fn add_case(&mut self, case: &Case) -> BTreeMap<Role, Place> {
        case.arrays.keys().map(|&role| (role, self.add(&packed(case, role), case.element_bytes(role)))).collect()
    }

    pub fn add(&mut self, halves: &[u16], alignment_bytes: usize) -> Place {
        if matches!(self.placement, Placement::Aligned | Placement::Exact) || self.halves.is_empty() {
            self.halves.push(Vec::new());
        }
        let buffer = self.halves.len() - 1;
        let image = &mut self.halves[buffer];
        let (before, after) = match self.placement {
            Placement::Crowded => (GUARD_HALVES + self.rng.usize(..GUARD_HALVES), GUARD_HALVES),
            Placement::Aligned => (GUARD_HALVES, GUARD_HALVES),
            // Vulkan has no empty buffers.
            Placement::Exact => (0, halves.is_empty().into()),
            Placement::Packed => (self.rng.usize(..2), 0),
        };
        let start = (image.len() + before).next_multiple_of((alignment_bytes / 2).max(1));
        image.resize(start, GUARD);
        image.extend_from_slice(halves);
        if self.placement != Placement::Packed {
            // A buffer holds whole words.
            image.resize((image.len() + after).next_multiple_of(2), GUARD);
        }
        Place { buffer, halves: start..start + halves.len() }
    }
}

/// Checks the results and the inputs in what the buffers hold after the sort.
pub fn compare(case: &Case, places: &BTreeMap<Role, Place>, images: &[Vec<u16>]) -> Result<()> {
    let expected = reference::expected(case);
    places.iter().try_for_each(|(&role, place)| {
        compare_array(case, role, &unpacked(case, role, &images[place.buffer][place.halves.clone()]), &expected)
    })
}

/// Checks all that lies outside the places.
pub fn check_guards<'a>(places: impl Iterator<Item = &'a Place> + Clone, mut images: Vec<Vec<u16>>) -> Result<()> {
    places.clone().for_each(|place| images[place.buffer][place.halves.clone()].fill(GUARD));
    for (buffer, image) in images.iter().enumerate() {
        if let Some(at) = image.iter().position(|&half| half != GUARD) {
            let places: Vec<_> = places.collect();
            bail!("the guard at {at} of buffer {buffer} became {:#x}; the ranges: {places:?}", image[at]);
        }
    }
    Ok(())
}

/// An array as the device holds it.
pub(super) fn packed(case: &Case, role: Role) -> Cow<'_, [u16]> {
    let words = &case.arrays[&role];
    match case.element_bytes(role) {
        2 => words.iter().map(|&key| key as u16).collect(),
        _ => bytemuck::cast_slice(words).into(),
    }
}

fn unpacked(case: &Case, role: Role, halves: &[u16]) -> Vec<u32> {
    match case.element_bytes(role) {
        2 => halves.iter().map(|&key| key.into()).collect(),
        _ => bytemuck::pod_collect_to_vec(halves),
    }
}

fn compare_array(case: &Case, role: Role, found: &[u32], expected: &Expected) -> Result<()> {
    let (right, size) = (&expected.arrays[&role], case.element_words(role));
    if found == right {
        return Ok(());
    }
    let skipped = if case.writes(role) { expected.unspecified } else { 0 };
    let pairs = found.chunks(size).zip(right.chunks(size)).enumerate().skip(skipped);
    let wrong: Vec<_> = pairs.filter(|(_, (found, right))| found != right).map(|(at, _)| at).collect();
    ensure!(wrong.is_empty(), describe_difference(case, role, &wrong, [found, right, &case.arrays[&role]]));
    Ok(())
}

fn describe_difference(case: &Case, role: Role, wrong: &[usize], arrays: [&[u32]; 3]) -> String {
    let (first, last, size) = (wrong[0], wrong[wrong.len() - 1], case.element_words(role));
    let start = first.saturating_sub(2);
    let [found, right, before] = arrays.map(|words| {
        let hex = |element: &[u32]| element.iter().rev().map(|word| format!("{word:08x}")).collect::<String>();
        words.chunks(size).skip(start).take(8).map(hex).collect::<Vec<_>>().join(" ")
    });
    let runs = reference::runs(case);
    let run = match case.desc.top_k() {
        Some(k) if !matches!(role, Role::Keys | Role::Values) => Some(first / k.max(1) as usize),
        _ => runs.iter().position(|run| run.contains(&first)),
    };
    let run = run.and_then(|run| Some(format!("run {run}, of keys {:?}", runs.get(run)?)));
    format!(
        "{role:?}: {} of {} elements are wrong, from {first} (in {}) to {last}. From element {start}:\n\
         found    {found}\nexpected {right}\nbefore   {before}",
        wrong.len(),
        arrays[0].len() / size,
        run.as_deref().unwrap_or("no run"),
    )
}
