//! A small k of short rows: one dispatch that does not sort them, and no scratch.

use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Profile, Schedule};
use crate::policy::Tile;
use crate::shader::Module;
use crate::shader::abi::{BINDING_WORK, Constants, FEWEST_PUSHED_SHARERS, ShortRowParams};
use crate::sort::builder::{Bind, Builder};
use crate::sort::job::{Job, Kernels};

/// The lists of a larger workgroup would not fit 16 KiB.
const MOST_INVOCATIONS: u32 = 128;
/// With fewer keys for each invocation, sorting the row is as fast.
const LEAST_ITEMS: u32 = 8;
/// With chunk counts, a GPU-side count and every range.
const MOST_BINDINGS: u32 = 6;

pub(in crate::sort) struct ShortRows {
    job: Job,
    profile: Profile,
    pass: usize,
    sharers: u32,
    rows_per_group: u32,
}

impl ShortRows {
    /// `None` if the rows are too long, or k too large for them.
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Option<Self>> {
        let (policy, slots) = (builder.policy, job.chunk_length.next_power_of_two());
        let sharers = (2 * job.output_length.next_power_of_two()).max(slots / policy.short_top_items);
        let tile = Tile { group: policy.min_group.min(MOST_INVOCATIONS), items: slots / sharers };
        let can_bind = !job.is_counted() || builder.profile.max_storage_buffers >= MOST_BINDINGS;
        if sharers > tile.group || tile.items < LEAST_ITEMS || slots > policy.largest.slots() || !can_bind {
            return Ok(None);
        }
        let (sharers, tile, chunk_size) = match job.kernels {
            Kernels::Exact => (sharers, tile, slots),
            _ if sharers < FEWEST_PUSHED_SHARERS => return Ok(None),
            _ => (sharers, Tile { items: policy.short_top_items, ..tile }, 0),
        };
        let bind = Bind::default().input(job.input).output(job.output);
        let (module, bind) = match job.is_counted() {
            _ if job.traces => {
                (Module::TopOfShortRowsTraced, bind.counts(job).at(BINDING_WORK, super::filter::trace_word(builder)?))
            }
            false => (Module::TopOfShortRows, bind),
            true => (Module::TopOfShortRowsCounted, bind.counts(job)),
        };
        let constants = Constants { chunk_size, ..builder.constants(job, tile) };
        let pass = builder.pass(c"top of short rows", module, constants, bind)?;
        let rows_per_group = tile.group / sharers;
        builder.profile.check_groups(job.chunks(job.capacity).div_ceil(rows_per_group))?;
        Ok(Some(Self { job: *job, profile: builder.profile, pass, sharers, rows_per_group }))
    }
}

impl Schedule for ShortRows {
    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let range = self.job.range(count.keys());
        let grid = self.profile.grid(range.chunks.div_ceil(self.rows_per_group));
        let params = ShortRowParams { sharer_bits: self.sharers.ilog2(), seed };
        emit(Dispatch::new(self.pass, grid, &self.job.key, &range, &[&params.words()]));
    }
}
