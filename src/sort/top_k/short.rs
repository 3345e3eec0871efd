//! A small k of short rows: one dispatch that does not sort them, and no scratch.

use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Part, PassId};
use crate::policy::Tile;
use crate::shader::Module;
use crate::shader::abi::{Constants, FEWEST_PUSHED_SHARERS, ShortRowParams};
use crate::sort::job::{Job, Kernels};

/// The lists of a larger workgroup would not fit 16 KiB.
const MOST_INVOCATIONS: u32 = 128;
/// With fewer keys for each invocation, sorting the row is as fast.
const LEAST_ITEMS: u32 = 8;
/// The kernel binds this many buffers when it reads counts from the GPU.
const MOST_BINDINGS: u32 = 6;

pub(in crate::sort) struct ShortRows {
    pass: PassId,
    /// The invocations that share a row.
    sharers: u32,
    rows_per_group: u32,
}

impl ShortRows {
    /// `None` if the rows are too long, or k too large for them.
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Option<Self>> {
        let (policy, slots) = (builder.policy, job.chunk_length.next_power_of_two());
        let sharers = (2 * job.output_length.next_power_of_two()).max(slots / policy.short_top_items);
        let tile = Tile { group: policy.min_group.min(MOST_INVOCATIONS), items: slots / sharers };
        let can_bind = !job.is_counted() || builder.limits.max_storage_buffers >= MOST_BINDINGS;
        if sharers > tile.group || tile.items < LEAST_ITEMS || slots > policy.largest.slots() || !can_bind {
            return Ok(None);
        }
        let (sharers, tile, chunk_size) = match job.kernels {
            Kernels::Exact => (sharers, tile, slots),
            _ if sharers < FEWEST_PUSHED_SHARERS => return Ok(None),
            _ => (sharers, Tile { items: policy.short_top_items, ..tile }, 0),
        };
        let bind = Bindings::default().input(job.input).output(job.output);
        let (module, bind) = match job.is_counted() {
            _ if job.traces => (Module::TopOfShortRowsTraced, bind.counts(job).work(Part::Work)),
            false => (Module::TopOfShortRows, bind),
            true => (Module::TopOfShortRowsCounted, bind.counts(job)),
        };
        let constants = Constants { chunk_size, ..builder.constants(job, tile) };
        let pass = builder.pass(c"top of short rows", module, constants, bind)?;
        Ok(Some(Self { pass, sharers, rows_per_group: tile.group / sharers }))
    }
}

pub(in crate::sort) fn top_of_short_rows(class: &ShortRows, job: &Job, count: u32, list: &mut Dispatches) {
    let (range, params) = (job.range(count), ShortRowParams { sharer_bits: class.sharers.ilog2(), seed: list.seed });
    list.scratch.reserve(Part::Work, job.traces);
    list.then(class.pass, range.chunks.div_ceil(class.rows_per_group), range, &params.words());
}
