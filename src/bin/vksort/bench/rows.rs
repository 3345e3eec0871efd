//! Records a case's rows in other ways than as one sort of exactly their shape.

use super::arena::Arena;
use super::subject::{Costs, Subject};
use anyhow::Result;
use std::time::Instant;
use vksort::ash::vk;
use vksort::headless::{Buffer, Context};
use vksort::{Bound, BufferRange, Buffers, Count, Layout, Prepared, SortDesc, Sorter};

/// What a sort of any shape is prepared for.
pub const MOST_KEYS: u32 = 1 << 24;
pub const LONGEST_ROW: u32 = 1 << 20;

/// No device asks for more, so the members' scratch bindings do not meet.
const SCRATCH_SPACING: u64 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// By `prepare_shapes`.
    AnyShape,
    /// The same, prepared for any top-k as well, which leaves fewer kernels for sorting.
    AnyShapeAndK,
    /// A sort for each row of 32-bit pairs, all in one batch.
    Together,
    /// The same sorts one after another, with no barrier between them.
    InTurn,
}

fn row_length(desc: &SortDesc) -> u32 {
    if let Layout::Chunks(length) = desc.layout() { length } else { desc.capacity() }
}

impl Way {
    pub fn prepare(self, sorter: &Sorter, desc: &SortDesc) -> vksort::Result<Prepared> {
        // A small device cannot prepare for more keys than it runs.
        let capacity = desc.capacity().max(MOST_KEYS.min((sorter.capabilities().max_binding_bytes() / 64) as u32));
        let most = desc.with_capacity(capacity).with_layout(Layout::Chunks(LONGEST_ROW));
        match self {
            Self::AnyShape => sorter.prepare_shapes(&most),
            Self::AnyShapeAndK => sorter.prepare_shapes(&most.with_top_k(LONGEST_ROW)),
            Self::Together | Self::InTurn => {
                sorter.prepare(&desc.with_capacity(row_length(desc)).with_layout(Layout::Whole))
            }
        }
    }
}

pub struct Rows {
    /// Set for a batch.
    batch_sorter: Option<Sorter>,
    sorts: Vec<(Bound, Count)>,
    _scratch: Option<Buffer<u32>>,
}

/// Binds the arena's buffers, which hold whole rows.
pub fn subject<'a>(
    context: &Context,
    sorter: &Sorter,
    way: Way,
    desc: &SortDesc,
    arena: &mut Arena,
) -> Result<(Subject<'a>, Costs)> {
    let start = Instant::now();
    let prepared = way.prepare(sorter, desc)?;
    let compile = start.elapsed();
    let (length, rows) = (row_length(desc), desc.capacity() / row_length(desc));
    let (sorts, scratch_bytes, scratch) = match way {
        Way::AnyShape | Way::AnyShapeAndK => {
            let count = Count::rows(rows, length);
            let count = desc.top_k().map_or(count, |k| count.with_top_k(k));
            let scratch_bytes = prepared.scratch_for(count)?.size();
            // SAFETY: the ranges are distinct buffers of the sorter's device, with every usage that it asks for.
            (vec![(unsafe { prepared.bind(&arena.buffers(scratch_bytes)?) }?, count)], scratch_bytes, None)
        }
        Way::Together | Way::InTurn => {
            let (row_bytes, own_scratch) =
                (4 * u64::from(length), prepared.scratch().size().next_multiple_of(SCRATCH_SPACING));
            let scratch_bytes = own_scratch * u64::from(rows);
            let scratch = context.buffer::<u32>((scratch_bytes / 4).max(1) as usize)?;
            let [keys, values] = arena.pair_buffers();
            let bind = |row: u64| {
                let part = |buffer, bytes| BufferRange::new(buffer, row * bytes, bytes);
                let buffers = Buffers::new(part(keys, row_bytes)).with_values(part(values, row_bytes));
                // SAFETY: as above, and each range lies within its buffer.
                let bound = unsafe { prepared.bind(&buffers.with_scratch(part(scratch.handle(), own_scratch))) }?;
                Ok((bound, Count::new(length)))
            };
            ((0..rows.into()).map(bind).collect::<Result<_>>()?, scratch_bytes, Some(scratch))
        }
    };
    let rows = Rows { batch_sorter: (way == Way::Together).then(|| sorter.clone()), sorts, _scratch: scratch };
    Ok((Subject::Rows(rows), Costs { compile, scratch_bytes, ..Costs::default() }))
}

impl Rows {
    /// # Safety
    /// As for `Subject::record`.
    pub unsafe fn record(&self, commands: vk::CommandBuffer) -> vksort::Result<()> {
        let mut sorts = self.sorts.iter().map(|(bound, count)| (bound, *count));
        // SAFETY: the sorts share no range, and the rest is the caller's obligation.
        unsafe {
            match &self.batch_sorter {
                Some(sorter) => sorter.record_batch(commands, sorts),
                None => sorts.try_for_each(|(bound, count)| bound.record(commands, count)),
            }
        }
    }
}
