//! Which ranges a sort needs, and the checks of a caller's ranges against that.
#![forbid(unsafe_code)]

use super::buffers::{BufferRange, Buffers, Role};
use crate::error::{Result, check_limit, invalid};
use crate::plan::{Plan, Profile, Resource, SCRATCH_ALIGNMENT};
use crate::{CountSource, Destination, Layout, Payload, Segments, SortDesc};
use ash::vk;
use std::fmt;

pub(crate) const BINDING_LIMIT: &str = "maxStorageBufferRange";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Need {
    pub bytes: u64,
    /// Also the alignment.
    pub element_bytes: u64,
    pub written: bool,
}

/// A need for each role that the work takes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs([Option<Need>; Role::ALL.len()]);

impl Needs {
    pub fn of_sort(desc: &SortDesc) -> Self {
        let (inputs, outputs) = (u64::from(desc.capacity()), desc.output_len());
        let value_words = desc.value_words();
        let in_place = desc.destination() == Destination::InPlace;
        let mut needs = Self::default();
        needs.add_elements(Role::Keys, inputs, desc.key_bytes(), in_place);
        if desc.destination() == Destination::Output {
            needs.add_elements(Role::KeysOut, outputs, desc.key_bytes(), true);
        }
        if desc.payload() == Payload::Indices {
            needs.add(Role::Indices, outputs, 1, true);
        } else if value_words > 0 {
            needs.add(Role::Values, inputs, value_words, in_place);
            if !in_place {
                needs.add(Role::ValuesOut, outputs, value_words, true);
            }
        }
        if desc.count_source() == CountSource::Gpu {
            needs.add(Role::Count, 1, 1, false);
        }
        match desc.layout() {
            Layout::CountedChunks(_) => {
                needs.add(Role::ChunkCounts, desc.chunk_count(desc.capacity()).into(), 1, false)
            }
            Layout::Segments(segments) => needs.add_segments(segments),
            Layout::Whole | Layout::Chunks(_) => {}
        }
        needs
    }

    fn add_segments(&mut self, segments: Segments) {
        let count = u64::from(segments.capacity());
        if let Some(stride) = segments.stride() {
            let words = count.checked_sub(1).map_or(0, |last| last * u64::from(stride) + 1);
            self.add(Role::SegmentBegins, words, 1, false);
            self.add(Role::SegmentEnds, words, 1, false);
        } else {
            self.add(Role::SegmentOffsets, if count == 0 { 0 } else { count + 1 }, 1, false);
        }
        if segments.count_source() == CountSource::Gpu {
            self.add(Role::SegmentCount, 1, 1, false);
        }
    }

    pub fn add(&mut self, role: Role, elements: u64, element_words: u32, written: bool) {
        self.add_elements(role, elements, element_words * 4, written);
    }

    pub fn add_elements(&mut self, role: Role, elements: u64, element_bytes: u32, written: bool) {
        let element_bytes = u64::from(element_bytes);
        self.0[role as usize] = Some(Need { bytes: elements.saturating_mul(element_bytes), element_bytes, written });
    }

    pub fn with_scratch(mut self, bytes: u64) -> Self {
        self.0[Role::Scratch as usize] = Some(Need { bytes, element_bytes: SCRATCH_ALIGNMENT, written: true });
        self
    }

    /// For a sort of any shape, whose needs are maxima: as much of each given range as some shape may use.
    pub fn cut_to(self, buffers: &Buffers) -> Self {
        let mut needs = if buffers.get(Role::Scratch).is_some() { self } else { self.with_scratch(0) };
        for role in Role::ALL {
            if let (Some(need), Some(range)) = (&mut needs.0[role as usize], buffers.get(role)) {
                need.bytes = need.bytes.min(range.size) / need.element_bytes * need.element_bytes;
            }
        }
        needs
    }

    /// Checks that the ranges which were bound with these needs hold what one shape needs.
    pub fn check_covers(&self, shape: &Self) -> Result<()> {
        for role in Role::ALL {
            let [bound, needed] = [self, shape].map(|needs| needs.get(role).map_or(0, |need| need.bytes));
            if bound < needed {
                let name = role.name();
                return invalid(format!(
                    "the {name} range is too short: it has {bound} bytes, and this shape needs {needed}"
                ));
            }
        }
        Ok(())
    }

    pub fn get(&self, role: Role) -> Option<Need> {
        self.0[role as usize]
    }

    /// Where a resource lies: its range, its offset in that range, and its size.
    pub fn locate(&self, resource: Resource) -> (Role, u64, u64) {
        let role = Role::of(resource, self.get(Role::SegmentOffsets).is_some());
        match resource {
            Resource::Scratch(region) => (role, region.offset, region.bytes),
            _ => (role, 0, self.get(role).map_or(0, |need| need.bytes)),
        }
    }

    /// Checks the device limits that do not depend on where the ranges lie.
    pub fn check_limits(&self, plan: &Plan, profile: &Profile) -> Result<()> {
        for pass in &plan.passes {
            let (bound, limit) = (pass.bindings.iter().flatten().count() as u64, profile.max_storage_buffers.into());
            check_limit("storage buffers in one kernel", bound, "maxPerStageDescriptorStorageBuffers", limit)?;
            for &resource in pass.bindings.iter().flatten() {
                let (role, _, bytes) = self.locate(resource);
                // A binding holds whole words.
                let bytes = bytes.checked_next_multiple_of(4).unwrap_or(bytes);
                check_limit(role.name(), bytes, BINDING_LIMIT, profile.max_binding_bytes)?;
            }
        }
        Ok(())
    }

    /// Allocates only to word an error.
    pub fn check(&self, buffers: &Buffers) -> Result<()> {
        for role in Role::ALL {
            let name = role.name();
            match (self.get(role), buffers.get(role)) {
                (None, Some(_)) => return invalid(format!("a {name} range was given, but this sort takes none")),
                (Some(need), None) if need.bytes > 0 => {
                    return invalid(format!("the {name} range is missing: this sort needs {} bytes", need.bytes));
                }
                (Some(need), Some(range)) if need.bytes > 0 => check_range(name, need, range)?,
                _ => {}
            }
        }
        self.check_overlap(buffers)
    }

    /// The part of each range that the work may touch.
    pub fn uses<'a>(&'a self, buffers: &'a Buffers) -> impl Iterator<Item = Use> + Clone + 'a {
        Role::ALL.into_iter().filter_map(|role| {
            let (need, range) = (self.get(role).filter(|need| need.bytes > 0)?, buffers.get(role)?);
            Some(Use { role, written: need.written, range: BufferRange { size: need.bytes, ..range } })
        })
    }

    fn check_overlap(&self, buffers: &Buffers) -> Result<()> {
        let mut uses = self.uses(buffers);
        while let Some(used) = uses.next() {
            let collides = |other: &Use| (used.written || other.written) && used.range.overlaps(other.range);
            if let Some(other) = uses.clone().find(collides) {
                return overlap(used, other);
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub role: Role,
    pub written: bool,
    pub range: BufferRange,
}

impl fmt::Display for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.range.offset..self.range.offset + self.range.size;
        write!(f, "the {} range (bytes {bytes:?})", self.role.name())
    }
}

pub(crate) fn overlap(one: impl fmt::Display, other: impl fmt::Display) -> Result<()> {
    invalid(format!("{one} and {other} overlap, and at least one of them is written"))
}

fn check_range(name: &str, need: Need, range: BufferRange) -> Result<()> {
    let BufferRange { buffer, offset, size, is_in_whole_words } = range;
    if buffer == vk::Buffer::null() {
        return invalid(format!("the {name} range has a null buffer"));
    }
    if size == vk::WHOLE_SIZE || offset.checked_add(size).is_none() {
        return invalid(format!("the {name} range needs its real size, not VK_WHOLE_SIZE or one that overflows"));
    }
    if size < need.bytes {
        return invalid(format!("the {name} range is too short: it has {size} bytes and needs {}", need.bytes));
    }
    if offset % need.element_bytes != 0 {
        return invalid(format!(
            "the {name} range starts at byte {offset}, not aligned to {} bytes",
            need.element_bytes
        ));
    }
    // The binding ends with a whole word, and only the range can show that the buffer holds that word.
    let with_last_word = (offset % 4 + need.bytes).next_multiple_of(4) - offset % 4;
    if size < with_last_word && !is_in_whole_words {
        return invalid(format!(
            "the {name} range ends inside a 32-bit word, and 2-byte elements are reached by whole words: \
             it has {size} bytes and needs {with_last_word}"
        ));
    }
    Ok(())
}
