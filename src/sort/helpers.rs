//! Two small kernels that several algorithms dispatch.

use super::job::Job;
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Grid, Part, PassId, Resource};
use crate::shader::Module;
use crate::shader::abi::{self, ClearParams, RangeParams};

/// The indirect arguments in the header of a queue in the work range.
pub(super) fn queue_grid(queue: u32) -> Grid {
    Grid::Indirect(Part::Work, queue)
}

/// Zeroes words of scratch.
pub(super) struct Clear {
    pass: PassId,
    group: u32,
}

impl Clear {
    pub fn new(builder: &mut Builder, work: impl Into<Resource>) -> Result<Self> {
        let (tile, bind) = (builder.untiled(), Bindings::default().work(work));
        Ok(Self {
            pass: builder.pass(c"clear", Module::Clear, builder.plain_constants(tile), bind)?,
            group: tile.group,
        })
    }

    pub fn list(&self, first: u32, end: u32, list: &mut Dispatches) {
        let params = ClearParams { first, size: end - first };
        list.then(self.pass, params.size.div_ceil(self.group), RangeParams::default(), &params.words());
    }
}

/// Sizes a grid by the count on the GPU, so that the cost follows that count.
pub(super) struct SizeGrid(PassId);

impl SizeGrid {
    /// It takes this many words at the start of the work range.
    pub const WORDS: u32 = abi::FIRST_QUEUE + abi::QUEUE_WORDS;

    /// `None` if the host knows the count, or if `groups`, the most for any count, cost less than this dispatch.
    pub fn if_worthwhile(builder: &mut Builder, job: &Job, groups: u32) -> Result<Option<Self>> {
        builder.limits.check_groups(groups)?;
        if job.count.is_none() || groups <= builder.policy.unsized_groups {
            return Ok(None);
        }
        let bind = Bindings::default().work(Part::Work).counts(job);
        Ok(Some(Self(builder.pass(
            c"size grid",
            Module::SizeGrid,
            builder.plain_constants(builder.untiled()),
            bind,
        )?)))
    }

    pub fn list(&self, range: RangeParams, keys_per_group: u32, list: &mut Dispatches) -> Grid {
        list.scratch.reserve(Part::Work, Self::WORDS);
        list.then(self.0, 1, RangeParams { chunk_length: keys_per_group, ..range }, &[]);
        queue_grid(abi::FIRST_QUEUE)
    }
}
