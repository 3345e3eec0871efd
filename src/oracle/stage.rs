//! A case in GPU buffers, with dirty scratch and guard words, and the comparison of every word after the sort.

use super::case::{Case, Role};
pub use super::images::Placement;
use super::images::{self, Images, Place, packed};
use super::runs::ends_start;
use crate::headless::{Buffer, Context};
use crate::{BufferRange, Buffers, Layout};
use anyhow::{Context as _, Result};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::ops::Range;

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

pub struct Stage {
    buffers: Vec<Buffer<u16>>,
    places: BTreeMap<Role, Place>,
    scratch: Place,
}

impl Stage {
    pub fn new(context: &Context, case: &Case, placement: Placement) -> Result<Self> {
        let mut images = Images::new(placement, case.seed);
        let places = images.add_case(case);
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
        let found = self.buffers.iter().map(Buffer::read).collect::<Result<Vec<_>, _>>()?;
        images::compare(case, &self.places, &found)?;
        images::check_guards(self.places.values().chain([&self.scratch]), found)
    }
}

/// Garbage that passes for counts and positions as well as garbage that does not.
pub fn dirt(words: usize, rng: &mut Rng) -> Vec<u32> {
    let mask = super::draw::pick(&[u32::MAX, u32::MAX, 0xFF, 1], rng);
    let pattern: Vec<_> = (0..words.min(1021)).map(|_| rng.u32(..) & mask | 1).collect();
    let mut dirt = pattern.repeat(words.div_ceil(1021));
    dirt.truncate(words);
    dirt
}
