//! Which step to run, as one value.
#![forbid(unsafe_code)]

use crate::description::{CountSource, Destination, MAX_CAPACITY, check_bit_range};
use crate::error::{Result, check_limit, invalid};
use crate::plan::{Needs, Role};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Offsets { key_bytes: u32, bits: (u32, u32), segments: u32 },
    PrefixSum,
    Gather { input_rows: u32, row_bytes: u32 },
    InversePermutation,
}

/// Describes a step around a sort, for [`Sorter::prepare_step`](crate::Sorter::prepare_step).
///
/// ```
/// use vksort::{CountSource, StepDesc};
///
/// // Sorted 64-bit keys hold one of 8,160 screen tiles above a depth.
/// let tile_offsets = StepDesc::offsets(1 << 24, 8, 32..45, 8160).with_count_source(CountSource::Gpu);
/// assert_eq!(tile_offsets.capacity(), 1 << 24);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct StepDesc {
    pub(super) kind: Kind,
    capacity: u32,
    pub(super) count_source: CountSource,
    destination: Destination,
}

impl StepDesc {
    const fn new(kind: Kind, capacity: u32) -> Self {
        Self { kind, capacity, count_source: CountSource::Host, destination: Destination::Output }
    }

    /// Finds where each segment begins among at most `capacity` sorted keys or records, of 4 or 8 bytes.
    ///
    /// A key's segment is the unsigned number in its `bits`, at most 32 of them. A record's second word is bits 32
    /// to 63. The output is what [`Segments::offsets`](crate::Segments::offsets) takes: `segments + 1` words, of
    /// which word `s` is the number of keys in segments below `s`. So keys of later segments follow the last offset.
    ///
    /// If those numbers do not ascend, the offsets are unspecified, but nothing outside the ranges is touched.
    pub const fn offsets(capacity: u32, key_bytes: u32, bits: Range<u32>, segments: u32) -> Self {
        Self::new(Kind::Offsets { key_bytes, bits: (bits.start, bits.end), segments }, capacity)
    }

    /// Writes for each of at most `capacity` words the sum of those before it, and the sum of all to the
    /// [total](crate::StepBuffers::with_total).
    ///
    /// The total stops at `u32::MAX`, so that it never passes for a small count. The other sums wrap at 2^32.
    pub const fn prefix_sum(capacity: u32) -> Self {
        Self::new(Kind::PrefixSum, capacity)
    }

    /// Copies input row `indices[i]` to output row `i`, for at most `capacity` indices.
    ///
    /// `row_bytes` is a multiple of 2. The input has up to `input_rows` rows, or as many as its range holds.
    /// An index past them leaves its output row untouched.
    pub const fn gather(capacity: u32, input_rows: u32, row_bytes: u32) -> Self {
        Self::new(Kind::Gather { input_rows, row_bytes }, capacity)
    }

    /// Writes `i` to `output[input[i]]`, for at most `capacity` words.
    ///
    /// The words may be a culled list, which names only some of the `capacity` places. The others stay untouched.
    /// A word past the capacity, or past the output range, is skipped.
    /// Where one repeats, any of its positions may be written.
    pub const fn inverse_permutation(capacity: u32) -> Self {
        Self::new(Kind::InversePermutation, capacity)
    }

    /// Sets whether the count comes from the host or from a GPU buffer.
    pub const fn with_count_source(self, count_source: CountSource) -> Self {
        Self { count_source, ..self }
    }

    /// Sets where the result lands: in an output range unless set. Only a prefix sum can run in place.
    pub const fn with_destination(self, destination: Destination) -> Self {
        Self { destination, ..self }
    }

    /// The largest count that a recording may have.
    pub const fn capacity(&self) -> u32 {
        self.capacity
    }

    pub(super) fn with_capacity(self, capacity: u32) -> Self {
        Self { capacity, ..self }
    }

    pub(super) fn is_in_place(&self) -> bool {
        self.destination == Destination::InPlace
    }

    /// Checks what holds on every device.
    pub(super) fn check(&self) -> Result<()> {
        check_limit("elements", self.capacity.into(), "MAX_CAPACITY", MAX_CAPACITY.into())?;
        match (self.destination, self.kind) {
            (Destination::PayloadOnly, _) => invalid("a step has no payload: its destination is an output range"),
            (Destination::InPlace, kind) if kind != Kind::PrefixSum => {
                invalid("of the steps, only a prefix sum can run in place")
            }
            (_, Kind::Offsets { key_bytes, bits, segments }) => check_offsets(key_bytes, bits.0..bits.1, segments),
            (_, Kind::Gather { row_bytes, .. }) if row_bytes == 0 || row_bytes % 2 != 0 => {
                invalid(format!("the size of a row must be a positive multiple of 2 bytes, not {row_bytes}"))
            }
            _ => Ok(()),
        }
    }

    /// The ranges that the step takes, but for scratch.
    pub(super) fn needs(&self) -> Needs {
        let capacity = u64::from(self.capacity);
        let mut needs = Needs::default();
        // Each is a number of elements, and the bytes of one.
        let words = (capacity, 4);
        let (input, output) = match self.kind {
            Kind::Offsets { key_bytes, segments, .. } => ((capacity, key_bytes), (u64::from(segments) + 1, 4)),
            Kind::PrefixSum => {
                needs.add(Role::Total, 1, 1, true);
                (words, words)
            }
            Kind::Gather { input_rows, row_bytes } => {
                needs.add(Role::Indices, capacity, 1, false);
                let element_bytes = if row_bytes % 4 == 0 { 4 } else { 2 };
                let rows = |rows: u64| (rows * u64::from(row_bytes / element_bytes), element_bytes);
                (rows(input_rows.into()), rows(capacity))
            }
            Kind::InversePermutation => (words, words),
        };
        needs.add_elements(Role::Input, input.0, input.1, self.is_in_place());
        if !self.is_in_place() {
            needs.add_elements(Role::Output, output.0, output.1, true);
        }
        if self.count_source == CountSource::Gpu {
            needs.add(Role::Count, 1, 1, false);
        }
        needs
    }
}

fn check_offsets(key_bytes: u32, bits: Range<u32>, segments: u32) -> Result<()> {
    if !matches!(key_bytes, 4 | 8) {
        return invalid(format!("keys and records have 4 or 8 bytes, not {key_bytes}"));
    }
    check_bit_range(&bits, key_bytes * 8)?;
    if bits.len() > 32 {
        return invalid(format!("the bit range {bits:?} is wider than the 32 bits of a segment's number"));
    }
    check_limit("segments", segments.into(), "MAX_CAPACITY", MAX_CAPACITY.into())
}
