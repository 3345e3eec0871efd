//! A sort in the terms that the algorithms share: resources, element widths and chunk geometry.

use super::key::key_params;
use crate::plan::Resource;
use crate::shader::abi::{self, KeyParams, RangeParams};
use crate::{CountSource, Destination, Layout, Payload, SortDesc, Tuning, plan::Profile};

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
}

fn input_and_output(desc: &SortDesc) -> (Pair, Pair) {
    let in_place = desc.destination() == Destination::InPlace;
    let (values_in, values_out) = match desc.payload() {
        Payload::None | Payload::Record(_) => (Resource::Keys, None),
        Payload::Indices => (Resource::Keys, Some(Resource::Indices)),
        _ => (Resource::Values, Some(if in_place { Resource::Values } else { Resource::ValuesOut })),
    };
    let keys_out = match (desc.destination(), values_out) {
        (Destination::InPlace, _) => Resource::Keys,
        (Destination::PayloadOnly, Some(values)) => values,
        _ => Resource::KeysOut,
    };
    (Pair { keys: Resource::Keys, values: values_in }, Pair { keys: keys_out, values: values_out.unwrap_or(keys_out) })
}

impl Job {
    pub fn new(desc: &SortDesc, profile: &Profile, tuning: &Tuning) -> Self {
        let chunk_length = desc.chunk_length().min(desc.capacity());
        let (input, output) = input_and_output(desc);
        let flags = [
            (desc.payload() == Payload::Indices, abi::GENERATES_INDICES),
            (desc.destination() == Destination::PayloadOnly, abi::SKIPS_KEYS),
            (tuning.sample_poorly == Some(1), abi::SAMPLES_POORLY),
        ];
        Self {
            capacity: desc.capacity(),
            chunk_length,
            output_length: desc.top_k().map_or(chunk_length, |k| k.min(chunk_length)),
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
            count: (desc.count_source() == CountSource::Gpu).then_some(Resource::Count),
            chunk_counts: matches!(desc.layout(), Layout::CountedChunks(_)).then_some(Resource::ChunkCounts),
            flags: flags.iter().filter(|(set, _)| *set).map(|(_, flag)| flag).sum(),
            grid_side: profile.grid_side(),
            kernels: Kernels::Exact,
        }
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

    /// Bare 32-bit keys need no positions on chip.
    pub fn is_bare(&self) -> bool {
        !self.stable && self.key_words == 1
    }

    /// What the room for tables is measured against. Tables for less than a word would need more levels or passes.
    pub fn element_bytes(&self) -> u32 {
        (self.key_bytes + 4 * self.value_words).max(4)
    }

    /// Bytes of a key or of a value, whichever is wider. That one's binding reaches the device's limit first.
    pub fn widest_bytes(&self) -> u64 {
        self.key_bytes.max(4 * self.value_words).into()
    }

    pub fn chunks(&self, count: u32) -> u32 {
        count.div_ceil(self.chunk_length)
    }

    pub fn range(&self, count: u32) -> RangeParams {
        let flag = |resource: Option<Resource>, flag| if resource.is_some() { flag } else { 0 };
        RangeParams {
            count,
            chunks: self.chunks(count),
            chunk_length: self.chunk_length,
            output_length: self.output_length,
            flags: self.flags | flag(self.count, abi::READS_COUNT) | flag(self.chunk_counts, abi::READS_CHUNK_COUNTS),
            grid_side: self.grid_side,
        }
    }
}
