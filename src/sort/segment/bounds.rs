//! How the kernels of `segments.glsl` get at the caller's bounds and elements.

use crate::description::{CountSource, Segments};
use crate::plan::{Bindings, Role};
use crate::shader::abi::{self, Constants, RangeParams, SegmentParams};
use crate::sort::job::{Job, Pair};

#[derive(Clone, Copy)]
pub(super) struct Bounds(pub Segments);

impl Bounds {
    /// `count_binding` takes the number of segments. The ends stand in for a count that the job lacks.
    pub fn bind(self, job: &Job, count_binding: u32) -> Bindings {
        let [begins, ends] = Role::of_bounds(self.0);
        let count = if self.0.count_source() == CountSource::Gpu { Role::SegmentCount } else { ends };
        let bind = Bindings::default().at(abi::BINDING_COUNT_BUFFER, job.count.unwrap_or(ends.into()));
        bind.at(abi::BINDING_BOUNDS, begins).at(abi::BINDING_SEGMENT_ENDS, ends).at(count_binding, count)
    }

    /// Adds the elements, for a module with `MAYBE_IN_PLACE`. In place, the begins stand in for the input.
    pub fn with_elements(self, job: &Job, bind: Bindings, constants: Constants) -> (Constants, Bindings) {
        let begins = Role::of_bounds(self.0)[0].into();
        let input = if job.is_in_place() { Pair { keys: begins, values: begins } } else { job.input };
        (Constants { reads_output: job.is_in_place().into(), ..constants }, bind.input(input).output(job.output))
    }

    pub fn params(self, job: &Job) -> SegmentParams {
        SegmentParams { segments: job.segments.unwrap_or(0), stride: self.0.stride().unwrap_or(1) }
    }

    pub fn range(self, job: &Job, count: u32) -> RangeParams {
        let mut range = job.range(count);
        range.flags |= abi::READS_SEGMENTS
            | abi::flag(self.0.count_source() == CountSource::Gpu, abi::READS_SEGMENT_COUNT)
            | abi::flag(self.0.stride().is_none(), abi::SHARES_OFFSETS)
            | abi::flag(!job.is_in_place(), abi::COPIES_INPUT);
        range
    }
}
