//! The buffer ranges that a caller hands to a step.
#![forbid(unsafe_code)]

use crate::plan::Role;
use crate::sorter::buffers::{BufferRange, Buffers};

/// The ranges of one step: exactly those that its [`StepDesc`](crate::StepDesc) calls for.
///
/// As for a sort, a range need only hold what is recorded, and one that would hold nothing may be left out.
/// Offsets are multiples of 4 bytes, of 8 for keys of that size, or of 2 for rows that are no multiple of 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct StepBuffers(pub(super) Buffers);

impl StepBuffers {
    /// The sorted keys, the words to sum, the rows to gather from, or the permutation.
    pub const fn new(input: BufferRange) -> Self {
        Self(Buffers::NONE.with(Role::Input, input))
    }

    /// Where the result goes, unless the step is in place.
    pub const fn with_output(self, output: BufferRange) -> Self {
        Self(self.0.with(Role::Output, output))
    }

    /// The `u32` indices of a gather.
    pub const fn with_indices(self, indices: BufferRange) -> Self {
        Self(self.0.with_indices(indices))
    }

    /// Where a prefix sum writes its `u32` total. A later sort or step can take this range as its count.
    pub const fn with_total(self, total: BufferRange) -> Self {
        Self(self.0.with(Role::Total, total))
    }

    /// The `u32` count, with [`CountSource::Gpu`](crate::CountSource).
    pub const fn with_count(self, count: BufferRange) -> Self {
        Self(self.0.with_count(count))
    }

    /// Working memory, as [`PreparedStep::scratch`](crate::PreparedStep::scratch) asks. A step that needs none
    /// ignores it.
    pub const fn with_scratch(self, scratch: BufferRange) -> Self {
        Self(self.0.with_scratch(scratch))
    }
}
