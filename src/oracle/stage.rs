//! A case in GPU buffers, with dirty scratch and guard words, and the comparison of every word after the sort.

use super::case::{Case, Role};
use super::reference::{self, Expected};
use super::runs::ends_start;
use crate::headless::{Buffer, Context};
use crate::{BufferRange, Buffers, Layout};
use anyhow::{Context as _, Result, bail, ensure};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::ops::Range;

const GUARD: u32 = 0x6A6A_6A6A;

/// The least guard on each side of a range, and the largest offset alignment that a device may ask for.
const GUARD_WORDS: usize = 64;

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

/// Words of one buffer.
#[derive(Clone)]
struct Place {
    buffer: usize,
    words: Range<usize>,
}

pub struct Stage {
    buffers: Vec<Buffer<u32>>,
    places: BTreeMap<Role, Place>,
    scratch: Place,
}

impl Stage {
    pub fn new(context: &Context, case: &Case, placement: Placement) -> Result<Self> {
        let mut images = Images { placement, words: Vec::new(), rng: Rng::with_seed(case.seed) };
        let places =
            case.arrays.iter().map(|(&role, words)| (role, images.add(words, case.element_words(role)))).collect();
        let needs = context.sorter().scratch(&case.desc)?;
        let dirt = dirt(needs.size() as usize / 4, &mut images.rng);
        let scratch = images.add(&dirt, needs.alignment() as usize / 4);
        let buffers = images.words.iter().map(|words| context.upload(words)).collect::<Result<_, _>>()?;
        Ok(Self { buffers, places, scratch })
    }

    pub fn range(&self, role: Role) -> BufferRange {
        self.part(&self.places[&role], 0)
    }

    pub fn buffer(&self, role: Role) -> &Buffer<u32> {
        &self.buffers[self.places[&role].buffer]
    }

    pub fn scratch(&self) -> BufferRange {
        self.part(&self.scratch, 0)
    }

    /// Writes another case of the same description. Scratch keeps what the last sort left in it.
    pub fn refill(&self, case: &Case) -> Result<()> {
        for (role, place) in &self.places {
            self.buffers[place.buffer].write(place.words.start, &case.arrays[role])?;
        }
        Ok(())
    }

    fn part(&self, place: &Place, skipped_words: usize) -> BufferRange {
        let Range { start, end } = place.words;
        self.buffers[place.buffer].slice((start + skipped_words).min(end)..end)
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
        if self.scratch.words.is_empty() { buffers } else { buffers.with_scratch(self.scratch()) }
    }

    /// Checks results, inputs and guard words.
    pub fn compare(&self, case: &Case) -> Result<()> {
        let expected = reference::expected(case);
        let images = self.buffers.iter().map(Buffer::read).collect::<Result<Vec<_>, _>>()?;
        for (&role, place) in &self.places {
            compare_array(case, role, &images[place.buffer][place.words.clone()], &expected)?;
        }
        self.check_guards(images)
    }

    fn check_guards(&self, mut images: Vec<Vec<u32>>) -> Result<()> {
        let named = self.places.iter().map(|(role, place)| (format!("{role:?}"), place));
        let places: Vec<_> = named.chain([("Scratch".to_owned(), &self.scratch)]).collect();
        for (_, place) in &places {
            images[place.buffer][place.words.clone()].fill(GUARD);
        }
        for (buffer, image) in images.iter().enumerate() {
            if let Some(at) = image.iter().position(|&word| word != GUARD) {
                let ranges = places.iter().filter(|(_, place)| place.buffer == buffer);
                let ranges: Vec<_> = ranges.map(|(name, place)| format!("{name} {:?}", place.words)).collect();
                bail!("guard word {at} became {:#x}; the ranges, in words: {}", image[at], ranges.join(", "));
            }
        }
        Ok(())
    }
}

fn compare_array(case: &Case, role: Role, found: &[u32], expected: &Expected) -> Result<()> {
    let (right, size) = (&expected.arrays[&role], case.element_words(role));
    if found == right {
        return Ok(());
    }
    let skipped = if matches!(role, Role::Keys | Role::Values | Role::Indices) { expected.unspecified } else { 0 };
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
    words: Vec<Vec<u32>>,
    rng: Rng,
}

impl Images {
    fn add(&mut self, words: &[u32], alignment_words: usize) -> Place {
        if self.placement != Placement::Crowded || self.words.is_empty() {
            self.words.push(Vec::new());
        }
        let buffer = self.words.len() - 1;
        let image = &mut self.words[buffer];
        let (before, after) = match self.placement {
            Placement::Crowded => (GUARD_WORDS + self.rng.usize(..GUARD_WORDS), GUARD_WORDS),
            Placement::Aligned => (GUARD_WORDS, GUARD_WORDS),
            // Vulkan has no empty buffers.
            Placement::Exact => (0, words.is_empty().into()),
        };
        let start = (image.len() + before).next_multiple_of(alignment_words.max(1));
        image.resize(start, GUARD);
        image.extend_from_slice(words);
        image.resize(image.len() + after, GUARD);
        Place { buffer, words: start..start + words.len() }
    }
}
