//! Which of the caller's ranges some work takes, and how much of each.

use super::scratch::SCRATCH_ALIGNMENT;
use crate::description::{CountSource, Destination, Layout, Payload, Segments, SortDesc};

macro_rules! roles {
    ($($role:ident: $name:literal,)*) => {
        /// What a caller's range is for.
        #[doc(hidden)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Role { $($role,)* }

        #[doc(hidden)]
        impl Role {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$role),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

roles! {
    Keys: "keys", Values: "values", KeysOut: "output keys", ValuesOut: "output values", Indices: "indices",
    Count: "count", ChunkCounts: "chunk counts", SegmentOffsets: "segment offsets", SegmentBegins: "segment begins",
    SegmentEnds: "segment ends", SegmentCount: "segment count",
    Input: "input", Output: "output", Total: "total", Scratch: "scratch",
}

impl Role {
    /// The ranges in which segments begin and end.
    pub(crate) fn of_bounds(segments: Segments) -> [Self; 2] {
        if segments.stride().is_some() { [Self::SegmentBegins, Self::SegmentEnds] } else { [Self::SegmentOffsets; 2] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Need {
    pub bytes: u64,
    /// The range's offset must be a multiple of this.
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

    /// The same needs, each cut to the whole elements within `most(role)` bytes.
    pub fn cut_to(mut self, most: impl Fn(Role) -> u64) -> Self {
        for (role, need) in Role::ALL.into_iter().zip(&mut self.0) {
            // The size of an element is a power of two.
            need.iter_mut().for_each(|need| need.bytes = need.bytes.min(most(role)) & !(need.element_bytes - 1));
        }
        self
    }

    pub fn get(&self, role: Role) -> Option<Need> {
        self.0[role as usize]
    }

    pub fn bytes(&self, role: Role) -> u64 {
        self.get(role).map_or(0, |need| need.bytes)
    }
}
