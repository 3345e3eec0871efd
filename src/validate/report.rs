//! The validator's counters, and the verdict that follows from them.
#![forbid(unsafe_code)]

use crate::shader::abi::*;
use std::fmt;

/// What a [`Validator`](crate::Validator) found. `Display` words it for people.
///
/// | Check | Covers |
/// |---|---|
/// | Order | Neighbours within each chunk or segment, by the order and bit range asked for |
/// | Checksum | Every key with its value or index and its run: lost, duplicated, mispaired and strayed entries |
/// | Indices | That each lies in its run, and that equal keys have rising indices |
/// | Untouched | Inputs of a sort into output ranges, gaps, and entries past a count on the GPU |
/// | Top-k | That the entries kept are the first of the input |
///
/// With indices, that proves the stable result, but for a checksum collision. Values say nothing of where they came
/// from, so with them the order of equal keys is not checked, nor which of several equal keys top-k kept last.
/// Values written without their keys show no order at all: [`keys_checked`](Self::keys_checked) is then 0.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Report(pub(crate) [u32; Self::WORDS]);

impl Report {
    /// The number of `u32` words of a report, at the start of the validator's scratch range.
    pub const WORDS: usize = CHECK_REPORT_WORDS as usize;

    /// Interprets the words that were read back.
    pub fn from_words(words: [u32; Self::WORDS]) -> Self {
        Self(words)
    }

    /// Whether both recordings ran and found no fault. It rests on integer counters alone.
    pub fn is_ok(&self) -> bool {
        self.faults().is_empty()
    }

    /// How many keys of the result had their order checked.
    pub fn keys_checked(&self) -> u32 {
        self.word(CHECK_KEYS_CHECKED)
    }

    /// How many keys belong before their predecessor.
    pub fn inversions(&self) -> u32 {
        self.word(CHECK_INVERSIONS)
    }

    /// How many keys equal their predecessor without having a greater index.
    pub fn unstable_ties(&self) -> u32 {
        self.word(CHECK_UNSTABLE_TIES)
    }

    /// How many indices lie outside their run.
    pub fn bad_indices(&self) -> u32 {
        self.word(CHECK_BAD_INDICES)
    }

    /// The first position in the result that has an inversion, an unstable tie or a bad index.
    pub fn first_bad_index(&self) -> Option<u32> {
        Some(!self.word(CHECK_FIRST_BAD)).filter(|&index| index != u32::MAX)
    }

    /// The checksum of the entries that the result should hold. Its value is not a stable interface.
    pub fn checksum_before(&self) -> u64 {
        self.checksum(CHECK_CONTENT_BEFORE)
    }

    /// The checksum of the entries that the result holds.
    pub fn checksum_after(&self) -> u64 {
        self.checksum(CHECK_CONTENT_AFTER)
    }

    /// Whether something changed that the sort should have left alone.
    pub fn has_stray_writes(&self) -> bool {
        self.checksum(CHECK_UNTOUCHED_BEFORE) != self.checksum(CHECK_UNTOUCHED_AFTER)
    }

    /// How far out of order the keys are: the sum of the steps down at all inversions, in units of the
    /// order-preserving key. For floats, that unit is the gap between neighbouring values. The sum is approximate.
    pub fn disorder(&self) -> f32 {
        f32::from_bits(self.word(CHECK_DISORDER))
    }

    pub(crate) fn word(&self, word: u32) -> u32 {
        self.0[word as usize]
    }

    fn checksum(&self, word: u32) -> u64 {
        u64::from(self.word(word)) << 32 | u64::from(self.word(word + 1))
    }

    fn faults(&self) -> Vec<String> {
        if [CHECK_MARK_BEFORE, CHECK_MARK_AFTER].map(|word| self.word(word)) != [CHECK_MARK; 2] {
            return vec!["the check did not run both before and after the sort".into()];
        }
        let counts = [
            (self.inversions(), "keys out of order"),
            (self.unstable_ties(), "equal keys out of their input order"),
            (self.bad_indices(), "indices outside their run"),
            (self.word(CHECK_BAD_BOUNDARIES), "runs whose last entry is not from the input"),
        ];
        let counted = counts.into_iter().filter(|&(count, _)| count > 0);
        let mut faults: Vec<_> = counted.map(|(count, what)| format!("{what}: {count}")).collect();
        faults.extend(self.first_bad_index().map(|index| format!("first bad index: {index}")));
        if self.checksum_before() != self.checksum_after() {
            faults.push("the checksums differ, so entries were lost, duplicated or changed".into());
        }
        if self.has_stray_writes() {
            faults.push("data outside the sorted runs changed".into());
        }
        faults
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.faults().as_slice() {
            [] => write!(f, "no faults; {} keys checked for order", self.keys_checked()),
            faults => f.write_str(&faults.join("; ")),
        }
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Report({self})")
    }
}
