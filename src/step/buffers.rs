//! The buffer ranges that a caller hands to a step.
#![forbid(unsafe_code)]

use crate::error::{Result, invalid};
use crate::sorter::buffers::Role;
use crate::sorter::needs::Needs;
use crate::{BufferRange, Buffers};

/// The ranges of one step: exactly those that its [`StepDesc`](crate::StepDesc) calls for.
///
/// A range may be longer than the capacity needs; the rest is neither read nor written. One that would hold
/// nothing may be left out. Offsets are multiples of 4 bytes, of 8 for keys of that size, or of 2 for rows that are no
/// multiple of 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct StepBuffers(Buffers);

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

    /// The ranges, if none is missing or unexpected. The checks that they share with a sort's come after this.
    pub(super) fn matching(&self, needs: &Needs) -> Result<&Buffers> {
        for role in Role::ALL {
            let name = role.name();
            match (needs.get(role), self.0.get(role)) {
                (None, Some(_)) => return invalid(format!("the {name} range was given, but this step takes none")),
                (Some(need), None) if need.bytes > 0 => {
                    return invalid(format!("the {name} range is missing: this step needs {} bytes", need.bytes));
                }
                _ => {}
            }
        }
        Ok(&self.0)
    }
}
