//! The parts of the scratch range. Each is bound by itself, so only each of them must fit a binding.

/// Alignment in bytes of the scratch range, and of each part within it.
pub(crate) const SCRATCH_ALIGNMENT: u64 = 16;

/// In the order in which they lie. A part that an algorithm does not reserve takes no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    /// Where kernels that only read `Work` note their branches for the tests.
    Trace,
    /// Counters, queues and tables.
    Work,
    /// How many keys top-k has kept of each row. Its rounds alternate between the two.
    Counts,
    KeptCounts,
    /// Keys and values between two dispatches.
    SpareKeys,
    SpareValues,
    /// What top-k keeps while the spare copy is in use.
    KeptKeys,
    KeptValues,
    /// Stands in for the output keys if the caller wants none.
    OutputKeys,
    /// Indirect arguments. A binding may start a little before its part, so only the last part is clear of all others.
    Grids,
}

impl Part {
    pub const ALL: [Self; 10] = {
        use Part::*;
        [Trace, Work, Counts, KeptCounts, SpareKeys, SpareValues, KeptKeys, KeptValues, OutputKeys, Grids]
    };
}

/// The bytes of each part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scratch([u64; Part::ALL.len()]);

impl Scratch {
    /// Grows a part to at least this many words. Phases that follow each other thus share it.
    pub fn reserve(&mut self, part: Part, words: impl Into<u64>) {
        self.0[part as usize] = self.bytes(part).max(4 * words.into());
    }

    pub fn include(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(bytes, other)| *bytes = other.max(*bytes));
    }

    pub fn bytes(&self, part: Part) -> u64 {
        self.0[part as usize]
    }

    pub fn offset(&self, part: Part) -> u64 {
        self.0[..part as usize].iter().map(|bytes| bytes.next_multiple_of(SCRATCH_ALIGNMENT)).sum()
    }

    pub fn total(&self) -> u64 {
        self.0.iter().map(|bytes| bytes.next_multiple_of(SCRATCH_ALIGNMENT)).sum()
    }
}
