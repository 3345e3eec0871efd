//! A case in GPU buffers, with dirty scratch and guard words, and the comparison of every word after the sort.
//! Buffers are handled in halves of a word, so that a range of 16-bit keys can share a word with a guard.

use super::case::{Case, Role};
use super::reference::{self, Expected};
use super::runs::ends_start;
use crate::headless::{Buffer, Context};
use crate::{BufferRange, Buffers, Layout};
use anyhow::{Context as _, Result, bail, ensure};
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
}

impl Placement {
    pub fn of(case: &Case) -> Self {
        if (case.seed ^ u64::from(case.desc.capacity())).is_multiple_of(3) { Self::Aligned } else { Self::Crowded }
    }
}

/// Sorts a case on the device. Any word that differs from the reference is an error.
pub fn check(context: &Context, case: &Case, placement: Placement) -> Result<()> {
    let run = || {
        let prepared = context.sorter().prepare(&case.desc)?;
        let stage = Stage::new(context, case, placement)?;
        // SAFETY: the ranges are of this device, and the stage outlives the submission, which is waited for.
        unsafe {
            let bound = prepared.bind(&stage.buffers(case))?;
            context.submit(|commands| bound.record(commands, case.count))?;
        }
        stage.compare(case)
    };
    run().with_context(|| format!("{case}\n  placement {placement:?}"))
}

/// Part of one buffer.
#[derive(Clone)]
struct Place {
    buffer: usize,
    halves: Range<usize>,
}

pub struct Stage {
    buffers: Vec<Buffer<u16>>,
    places: BTreeMap<Role, Place>,
    scratch: Place,
}

impl Stage {
    pub fn new(context: &Context, case: &Case, placement: Placement) -> Result<Self> {
        let mut images = Images { placement, halves: Vec::new(), rng: Rng::with_seed(case.seed) };
        let place = |&role| (role, images.add(&packed(case, role), case.element_bytes(role)));
        let places = case.arrays.keys().map(place).collect();
        let needs = context.sorter().scratch(&case.desc)?;
        let dirt = dirt(needs.size() as usize / 4, &mut images.rng);
        let scratch = images.add(bytemuck::cast_slice(&dirt), needs.alignment() as usize);
        let buffers = images.halves.iter().map(|halves| context.upload(halves)).collect::<Result<_, _>>()?;
        Ok(Self { buffers, places, scratch })
    }

    pub fn range(&self, role: Role) -> BufferRange {
        self.part(&self.places[&role], 0)
    }

    pub fn buffer(&self, role: Role) -> &Buffer<u16> {
        &self.buffers[self.places[&role].buffer]
    }

    pub fn scratch(&self) -> BufferRange {
        self.part(&self.scratch, 0)
    }

    /// Writes another case of the same description. Scratch keeps what the last sort left in it.
    pub fn refill(&self, case: &Case) -> Result<()> {
        for (&role, place) in &self.places {
            self.buffers[place.buffer].write(place.halves.start, &packed(case, role))?;
        }
        Ok(())
    }

    fn part(&self, place: &Place, skipped_words: usize) -> BufferRange {
        let Range { start, end } = place.halves;
        self.buffers[place.buffer].slice((start + 2 * skipped_words).min(end)..end)
    }

    pub fn buffers(&self, case: &Case) -> Buffers {
        let mut buffers = Buffers::new(self.range(Role::Keys));
        for (&role, place) in &self.places {
            let range = self.range(role);
            buffers = match (role, case.desc.layout()) {
                (Role::Keys, _) => buffers,
                (Role::Values, _) => buffers.with_values(range),
                (Role::KeysOut, _) => buffers.with_keys_out(range),
                (Role::ValuesOut, _) => buffers.with_values_out(range),
                (Role::Indices, _) => buffers.with_indices(range),
                (Role::Count, _) => buffers.with_count(range),
                (Role::ChunkCounts, _) => buffers.with_chunk_counts(range),
                (Role::SegmentBounds, Layout::Segments(segments)) if segments.stride().is_some() => {
                    buffers.with_segment_ranges(range, self.part(place, ends_start(segments)))
                }
                (Role::SegmentBounds, _) => buffers.with_segment_offsets(range),
                (Role::SegmentCount, _) => buffers.with_segment_count(range),
            };
        }
        if self.scratch.halves.is_empty() { buffers } else { buffers.with_scratch(self.scratch()) }
    }

    /// Checks results, inputs and guard words.
    pub fn compare(&self, case: &Case) -> Result<()> {
        let expected = reference::expected(case);
        let images = self.buffers.iter().map(Buffer::read).collect::<Result<Vec<_>, _>>()?;
        for (&role, place) in &self.places {
            let found = unpacked(case, role, &images[place.buffer][place.halves.clone()]);
            compare_array(case, role, &found, &expected)?;
        }
        self.check_guards(images)
    }

    fn check_guards(&self, mut images: Vec<Vec<u16>>) -> Result<()> {
        let named = self.places.iter().map(|(role, place)| (format!("{role:?}"), place));
        let places: Vec<_> = named.chain([("Scratch".to_owned(), &self.scratch)]).collect();
        for (_, place) in &places {
            images[place.buffer][place.halves.clone()].fill(GUARD);
        }
        for (buffer, image) in images.iter().enumerate() {
            if let Some(at) = image.iter().position(|&half| half != GUARD) {
                let ranges = places.iter().filter(|(_, place)| place.buffer == buffer);
                let ranges: Vec<_> = ranges.map(|(name, place)| format!("{name} {:?}", place.halves)).collect();
                bail!("the guard at {at} became {:#x}; the ranges, in halves: {}", image[at], ranges.join(", "));
            }
        }
        Ok(())
    }
}

/// An array as the device holds it.
fn packed(case: &Case, role: Role) -> Cow<'_, [u16]> {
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

/// Garbage that passes for counts and positions as well as garbage that does not.
pub fn dirt(words: usize, rng: &mut Rng) -> Vec<u32> {
    let mask = super::draw::pick(&[u32::MAX, u32::MAX, 0xFF, 1], rng);
    let pattern: Vec<_> = (0..words.min(1021)).map(|_| rng.u32(..) & mask | 1).collect();
    let mut dirt = pattern.repeat(words.div_ceil(1021));
    dirt.truncate(words);
    dirt
}

/// The contents of the buffers while ranges are being placed.
struct Images {
    placement: Placement,
    halves: Vec<Vec<u16>>,
    rng: Rng,
}

impl Images {
    fn add(&mut self, halves: &[u16], alignment_bytes: usize) -> Place {
        if self.placement != Placement::Crowded || self.halves.is_empty() {
            self.halves.push(Vec::new());
        }
        let buffer = self.halves.len() - 1;
        let image = &mut self.halves[buffer];
        let (before, after) = match self.placement {
            Placement::Crowded => (GUARD_HALVES + self.rng.usize(..GUARD_HALVES), GUARD_HALVES),
            Placement::Aligned => (GUARD_HALVES, GUARD_HALVES),
            // Vulkan has no empty buffers.
            Placement::Exact => (0, halves.is_empty().into()),
        };
        let start = (image.len() + before).next_multiple_of((alignment_bytes / 2).max(1));
        image.resize(start, GUARD);
        image.extend_from_slice(halves);
        // A buffer holds whole words.
        image.resize((image.len() + after).next_multiple_of(2), GUARD);
        Place { buffer, halves: start..start + halves.len() }
    }
}
