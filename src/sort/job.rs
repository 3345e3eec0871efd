//! A sort in the terms that the algorithms share: resources, element widths and chunk geometry.

use crate::description::key::key_params;
use crate::description::{CountSource, Destination, Layout, Payload, SortDesc};
use crate::limits::Limits;
use crate::plan::{Dispatches, Part, Resource, Role};
use crate::shader::abi::{self, KeyParams, RangeParams, flag};
use crate::tuning::Tuning;
use std::collections::BTreeSet;

/// The parts of scratch for a copy of the keys and values, and for a second one.
pub(super) const SPARE: [Part; 2] = [Part::SpareKeys, Part::SpareValues];
pub(super) const KEPT: [Part; 2] = [Part::KeptKeys, Part::KeptValues];

/// Keys, and the values that go with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub keys: Resource,
    /// The keys again where there are no values, since every binding needs a resource.
    pub values: Resource,
}

/// Which kernels a sort chooses from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kernels {
    /// The best for its shape.
    Exact,
    /// A few that serve every shape.
    Shared,
    /// Fewer still, since top-k needs kernels of its own.
    SharedWithTopK,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Job {
    pub capacity: u32,
    /// At most the capacity.
    pub chunk_length: u32,
    /// Entries written for each chunk.
    pub output_length: u32,
    /// The same as those two in a recording. A class for many shapes is made from a job that spans them all.
    pub shortest_chunk: u32,
    pub least_output: u32,
    /// What top-k leaves has no more chunks than it had, however short they are.
    pub most_chunks: u32,
    /// The number of segments, in a sort of segments.
    pub segments: Option<u32>,
    pub key: KeyParams,
    /// The lowest bit compared, and how many are. In a kernel, a 16-bit key is the high half of a word.
    pub low_bit: u32,
    pub bit_count: u32,
    pub key_bytes: u32,
    pub key_words: u32,
    pub sort_words: u32,
    pub value_words: u32,
    /// Whether kernels keep the order of equal keys: where it can show, and for 16-bit keys, whose words have room.
    pub stable: bool,
    pub traces: bool,
    pub input: Pair,
    /// With `SKIPS_KEYS`, its keys are a stand-in that is never written.
    pub output: Pair,
    pub count: Option<Resource>,
    pub chunk_counts: Option<Resource>,
    pub flags: u32,
    pub grid_side: u32,
    pub kernels: Kernels,
    /// Whether its input is what a top-k has kept.
    pub follows_top_k: bool,
}

fn input_and_output(desc: &SortDesc) -> (Pair, Pair) {
    let in_place = desc.destination() == Destination::InPlace;
    let (values_in, values_out) = match desc.payload() {
        Payload::None | Payload::Record(_) => (Role::Keys, None),
        Payload::Indices => (Role::Keys, Some(Role::Indices)),
        _ => (Role::Values, Some(if in_place { Role::Values } else { Role::ValuesOut })),
    };
    let keys_out = match (desc.destination(), values_out) {
        (Destination::InPlace, _) => Role::Keys,
        (Destination::PayloadOnly, Some(values)) => values,
        _ => Role::KeysOut,
    };
    let pair = |keys: Role, values: Role| Pair { keys: keys.into(), values: values.into() };
    (pair(Role::Keys, values_in), pair(keys_out, values_out.unwrap_or(keys_out)))
}

/// The ranges from `least` to `most` that end at each of `cuts` in between.
fn cut_at(least: u32, most: u32, cuts: impl Iterator<Item = u32>) -> impl Iterator<Item = (u32, u32)> {
    let ends: BTreeSet<_> = cuts.chain([most]).filter(|end| (least..=most).contains(end)).collect();
    ends.into_iter().scan(least, |start, end| Some((std::mem::replace(start, end + 1), end)))
}

impl Job {
    pub fn new(desc: &SortDesc, limits: &Limits, tuning: &Tuning) -> Self {
        let chunk_length = desc.chunk_length().min(desc.capacity());
        let (input, output) = input_and_output(desc);
        let output_length = desc.top_k().map_or(chunk_length, |k| k.min(chunk_length));
        let flags = flag(desc.payload() == Payload::Indices, abi::GENERATES_INDICES)
            | flag(desc.destination() == Destination::PayloadOnly, abi::SKIPS_KEYS)
            | flag(tuning.sample_poorly == Some(1), abi::SAMPLES_POORLY);
        Self {
            capacity: desc.capacity(),
            chunk_length,
            output_length,
            shortest_chunk: chunk_length,
            least_output: output_length,
            most_chunks: u32::MAX,
            segments: if let Layout::Segments(segments) = desc.layout() { Some(segments.capacity()) } else { None },
            key: key_params(desc),
            low_bit: desc.bits().start + desc.key_type().bits() % 32,
            bit_count: desc.bits().end - desc.bits().start,
            key_bytes: desc.key_bytes(),
            key_words: desc.key_words(),
            sort_words: desc.key_type().words(),
            value_words: desc.value_words(),
            stable: desc.payload() != Payload::None
                || desc.key_bytes() == 2
                || !desc.compares_all_bits()
                || desc.uses_numpy_order(),
            traces: tuning.trace == Some(1),
            input,
            output,
            count: (desc.count_source() == CountSource::Gpu).then_some(Role::Count.into()),
            chunk_counts: matches!(desc.layout(), Layout::CountedChunks(_)).then_some(Role::ChunkCounts.into()),
            flags,
            grid_side: limits.grid_side(),
            kernels: Kernels::Exact,
            follows_top_k: false,
        }
    }

    /// The same kind of sort for runs of one length and one k.
    pub fn with_shape(&self, capacity: u32, length: u32, k: u32) -> Self {
        Self { capacity, chunk_length: length, shortest_chunk: length, output_length: k, least_output: k, ..*self }
    }

    /// What is left to do once the `length` best keys of each run are in `kept`.
    pub fn after_top_k(&self, kept: Pair, capacity: u32, length: u32) -> Self {
        let (flags, least_output) = (self.flags & !abi::GENERATES_INDICES, self.least_output);
        let shaped =
            Self { most_chunks: self.chunks(self.capacity), ..self.with_shape(capacity, length, self.output_length) };
        Self { input: kept, count: None, chunk_counts: None, flags, least_output, follows_top_k: true, ..shaped }
    }

    /// Divides the lengths that the job spans among jobs that end at the cuts.
    pub fn by_length(self, cuts: impl Iterator<Item = u32>) -> impl Iterator<Item = Self> {
        cut_at(self.shortest_chunk, self.chunk_length, cuts).map(move |(shortest_chunk, chunk_length)| Self {
            capacity: if self.is_one_run() { chunk_length } else { self.capacity },
            output_length: self.output_length.min(chunk_length),
            shortest_chunk,
            chunk_length,
            ..self
        })
    }

    /// The same for each k that is less than the longest run.
    pub fn by_k(self, cuts: impl Iterator<Item = u32>) -> impl Iterator<Item = Self> {
        let ks = cut_at(self.least_output, self.output_length.min(self.chunk_length - 1), cuts);
        ks.map(move |(least_output, output_length)| Self { least_output, output_length, ..self })
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// Whether only the GPU knows how many keys there are.
    pub fn is_counted(&self) -> bool {
        self.count.is_some() || self.chunk_counts.is_some()
    }

    pub fn is_in_place(&self) -> bool {
        self.input.keys == self.output.keys
    }

    pub fn is_one_run(&self) -> bool {
        self.chunk_length >= self.capacity
    }

    pub fn keeps_all(&self) -> bool {
        self.output_length == self.chunk_length
    }

    /// Whether chunks fill a power of two of slots, and are written whole.
    pub fn is_dense(&self) -> bool {
        self.chunk_length >= 2 && self.chunk_length.is_power_of_two() && self.keeps_all() && self.chunk_counts.is_none()
    }

    pub fn changes_nothing(&self) -> bool {
        let keeps_order = self.chunk_length == 1 || self.bit_count == 0;
        let only_reorders = self.is_in_place() && !self.has(abi::GENERATES_INDICES);
        self.output_length == 0 || self.segments == Some(0) || (keeps_order && only_reorders)
    }

    pub fn has_total_order(&self) -> bool {
        self.key.flags & abi::KEY_NUMPY_ORDER == 0
    }

    /// Bare 32-bit keys need no positions on chip.
    pub fn is_bare(&self) -> bool {
        !self.stable && self.key_words == 1
    }

    /// The most chunks among this many keys.
    pub fn chunks(&self, count: u32) -> u32 {
        if self.is_one_run() { 1 } else { count.div_ceil(self.shortest_chunk).min(self.most_chunks) }
    }

    /// The most entries of the output that they reach. Only the last chunk of an exact sort can be shorter than k.
    pub fn outputs(&self, count: u32) -> u64 {
        let entries = u64::from(self.chunks(count)) * u64::from(self.output_length);
        if self.kernels == Kernels::Exact { entries } else { entries.min(count.into()) }
    }

    /// Keys and values in these parts of scratch.
    pub fn pair(&self, [keys, values]: [Part; 2]) -> Pair {
        Pair { keys: keys.into(), values: if self.value_words == 0 { keys } else { values }.into() }
    }

    pub fn reserve_pair(&self, [keys, values]: [Part; 2], length: u32, list: &mut Dispatches) {
        list.scratch.reserve(keys, (u64::from(length) * u64::from(self.key_bytes)).div_ceil(4));
        list.scratch.reserve(values, u64::from(length) * u64::from(self.value_words));
    }

    /// The output, with a place for the keys even where the caller wants none.
    pub fn full_output(&self) -> Pair {
        Pair { keys: if self.has(abi::SKIPS_KEYS) { Part::OutputKeys.into() } else { self.output.keys }, ..self.output }
    }

    pub fn reserve_full_output(&self, length: u32, list: &mut Dispatches) {
        if self.has(abi::SKIPS_KEYS) {
            list.scratch.reserve(Part::OutputKeys, (u64::from(length) * u64::from(self.key_bytes)).div_ceil(4));
        }
    }

    pub fn range(&self, count: u32) -> RangeParams {
        RangeParams {
            count,
            chunks: self.chunks(count),
            chunk_length: self.chunk_length,
            output_length: self.output_length,
            flags: self.flags
                | flag(self.count.is_some(), abi::READS_COUNT)
                | flag(self.chunk_counts.is_some(), abi::READS_CHUNK_COUNTS),
            grid_side: self.grid_side,
        }
    }
}
