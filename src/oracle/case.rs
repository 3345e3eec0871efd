//! One sort with the contents of all its buffers.

use super::keys::Distribution;
use super::runs;
use crate::{Count, CountSource, Destination, KeyWord, Layout, Payload, SortDesc};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::fmt;

/// The value at position `i` is `FIRST_VALUE + i`, so that a generated index cannot pass for a carried value.
pub const FIRST_VALUE: u32 = 0xA000_0000;

/// What every word of an output holds before the sort.
pub const UNWRITTEN: u32 = 0xDEAD_DEAD;

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Keys,
    Values,
    KeysOut,
    ValuesOut,
    Indices,
    Count,
    ChunkCounts,
    /// Offsets, or begins and ends as `runs::ends_start` lays them out.
    SegmentBounds,
    SegmentCount,
}

/// The words of each buffer that a sort uses. A 16-bit key has a word to itself here, and is packed for the device.
pub type Arrays = BTreeMap<Role, Vec<u32>>;

#[derive(Clone)]
pub struct Case {
    pub desc: SortDesc,
    /// What `record` is given.
    pub count: Count,
    pub arrays: Arrays,
    pub distribution: Distribution,
    pub seed: u64,
}

impl Case {
    /// A sort of the whole capacity. The seed decides keys, chunk counts and segments.
    pub fn new(desc: SortDesc, distribution: Distribution, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let capacity = desc.capacity();
        let mut case = Self { desc, count: capacity.into(), arrays: Arrays::new(), distribution, seed };
        case.set_keys(&distribution.keys(desc.key_type(), capacity as usize, rng));
        case.add_payload_and_outputs();
        if desc.count_source() == CountSource::Gpu {
            case.arrays.insert(Role::Count, vec![capacity]);
        }
        match desc.layout() {
            Layout::CountedChunks(length) => {
                case.arrays.insert(Role::ChunkCounts, runs::chunk_counts(capacity, length, rng));
            }
            Layout::Segments(segments) => {
                let bounds = runs::segment_bounds(segments, capacity, rng);
                case.arrays.insert(Role::SegmentBounds, bounds);
                if segments.count_source() == CountSource::Gpu {
                    case.arrays.insert(Role::SegmentCount, vec![segments.capacity()]);
                }
            }
            _ => {}
        }
        case
    }

    /// Replaces the keys, given by their bits.
    pub fn set_keys(&mut self, keys: &[u64]) {
        let mut words = Vec::with_capacity(keys.len() * self.element_words(Role::Keys));
        for (&key, value) in keys.iter().zip(FIRST_VALUE..) {
            match self.desc.payload() {
                Payload::Record(KeyWord::First) => words.extend([key as u32, value]),
                Payload::Record(KeyWord::Second) => words.extend([value, key as u32]),
                _ if self.desc.key_type().bits() == 64 => words.extend([key as u32, (key >> 32) as u32]),
                _ => words.push(key as u32),
            }
        }
        self.arrays.insert(Role::Keys, words);
    }

    /// The bits of each key.
    pub fn keys(&self) -> Vec<u64> {
        let key = |element: &[u32]| match self.desc.payload() {
            Payload::Record(KeyWord::First) => element[0].into(),
            Payload::Record(KeyWord::Second) => element[1].into(),
            _ => element.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word)),
        };
        self.arrays[&Role::Keys].chunks(self.element_words(Role::Keys)).map(key).collect()
    }

    /// Whether the sort writes this buffer.
    pub fn writes(&self, role: Role) -> bool {
        match role {
            Role::Keys | Role::Values => self.desc.destination() == Destination::InPlace,
            _ => matches!(role, Role::KeysOut | Role::ValuesOut | Role::Indices),
        }
    }

    /// Words in one element of a buffer.
    pub fn element_words(&self, role: Role) -> usize {
        match (role, self.desc.payload()) {
            (Role::Keys | Role::KeysOut, Payload::Record(_)) | (Role::Values | Role::ValuesOut, Payload::Values64) => 2,
            (Role::Keys | Role::KeysOut, _) => self.desc.key_type().bits().div_ceil(32) as usize,
            _ => 1,
        }
    }

    /// Bytes in one element of a buffer on the device.
    pub fn element_bytes(&self, role: Role) -> usize {
        match role {
            Role::Keys | Role::KeysOut if self.desc.key_type().bits() == 16 => 2,
            _ => 4 * self.element_words(role),
        }
    }

    fn add_payload_and_outputs(&mut self) {
        let values = (FIRST_VALUE..).take(self.desc.capacity() as usize);
        match self.desc.payload() {
            Payload::Values32 => _ = self.arrays.insert(Role::Values, values.collect()),
            Payload::Values64 => _ = self.arrays.insert(Role::Values, values.flat_map(|low| [low, !low]).collect()),
            Payload::Indices => self.add_output(Role::Indices),
            _ => {}
        }
        if self.desc.destination() == Destination::Output {
            self.add_output(Role::KeysOut);
        }
        if self.desc.destination() != Destination::InPlace && self.arrays.contains_key(&Role::Values) {
            self.add_output(Role::ValuesOut);
        }
    }

    /// Follows a change of the description that changes its `output_len`.
    pub fn size_outputs(&mut self) {
        for role in [Role::KeysOut, Role::ValuesOut, Role::Indices] {
            if self.arrays.contains_key(&role) {
                self.add_output(role);
            }
        }
    }

    fn add_output(&mut self, role: Role) {
        let word = if self.element_bytes(role) == 2 { UNWRITTEN >> 16 } else { UNWRITTEN };
        self.arrays.insert(role, vec![word; self.desc.output_len() as usize * self.element_words(role)]);
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN_WORDS: usize = 16;
        writeln!(f, "{:?}", self.desc)?;
        write!(f, "  recorded with {:?}; data seed {}, {:?}", self.count, self.seed, self.distribution)?;
        for (role, words) in &self.arrays {
            let shown = &words[..words.len().min(SHOWN_WORDS)];
            match role {
                Role::Keys => write!(f, "\n  {role:?}, {} words: {shown:x?}", words.len())?,
                Role::Values | Role::KeysOut | Role::ValuesOut | Role::Indices => {}
                _ => write!(f, "\n  {role:?}, {} words: {shown:?}", words.len())?,
            }
        }
        Ok(())
    }
}
