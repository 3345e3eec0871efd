//! The parts of the scratch range. Each is bound by itself, so only each of them must fit a binding.

/// Alignment in bytes of the scratch range, and of each part within it.
pub(crate) const SCRATCH_ALIGNMENT: u64 = 16;

/// The most alignment that a device may ask of a binding. A binding starts up to this many bytes before its range.
pub(crate) const MOST_BINDING_ALIGNMENT: u64 = 256;

/// In the order in which they lie. A part that an algorithm does not reserve takes no room.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Where kernels that only read `Work` note their branches for the tests.
    Trace,
    /// The work range: counters, queues and tables.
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
    /// Where a split merges the pieces of a bucket while others still read the spare copy.
    MergeKeys,
    MergeValues,
    /// Stands in for the output keys if the caller wants none.
    OutputKeys,
    /// Indirect arguments.
    Grids,
}

impl Part {
    pub(crate) const ALL: [Self; 12] = {
        use Part::*;
        [
            Trace,
            Work,
            Counts,
            KeptCounts,
            SpareKeys,
            SpareValues,
            KeptKeys,
            KeptValues,
            MergeKeys,
            MergeValues,
            OutputKeys,
            Grids,
        ]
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
        Self::start(self.end_of(&Part::ALL[..part as usize]), part)
    }

    pub fn total(&self) -> u64 {
        self.end_of(&Part::ALL).next_multiple_of(SCRATCH_ALIGNMENT)
    }

    /// A copy of the keys may fill a whole binding, so its binding must not have to start before it.
    /// Where it has to, a gap keeps it clear of the part before. A validation layer would otherwise report a hazard
    /// between dispatches that run side by side. The tests look for `Work` right after the trace.
    fn start(first_free: u64, part: Part) -> u64 {
        const LONGEST_LEAD_IN: u64 = MOST_BINDING_ALIGNMENT - SCRATCH_ALIGNMENT;
        if part == Part::Work || first_free == 0 {
            return first_free.next_multiple_of(SCRATCH_ALIGNMENT);
        }
        (first_free + LONGEST_LEAD_IN).next_multiple_of(MOST_BINDING_ALIGNMENT)
    }

    fn end_of(&self, parts: &[Part]) -> u64 {
        let used = parts.iter().filter(|&&part| self.bytes(part) > 0);
        used.fold(0, |end, &part| Self::start(end, part) + self.bytes(part))
    }
}

#[test]
fn no_binding_reaches_back_into_the_part_before() {
    for (words, range_start) in (1..200u32).flat_map(|words| (0..16).map(move |step| (words, 16 * step))) {
        let mut scratch = Scratch::default();
        [Part::SpareKeys, Part::MergeKeys].into_iter().for_each(|part| scratch.reserve(part, words));
        let binding_start = (range_start + scratch.offset(Part::MergeKeys)) / 256 * 256;
        assert!(binding_start >= range_start + scratch.offset(Part::SpareKeys) + scratch.bytes(Part::SpareKeys));
    }
}
