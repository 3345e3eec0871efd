//! Long rows, read once: each workgroup keeps the first k keys of a slice, and those are the next, shorter row.

use crate::description::MAX_CAPACITY;
use crate::error::{Result, check_limit};
use crate::plan::{Bindings, Builder, Dispatches, Part, PassId, Resource};
use crate::policy::Policy;
use crate::shader::Module;
use crate::shader::abi::{self, FilterParams};
use crate::sort::job::{Job, KEPT, Kernels, SPARE};
use crate::sort::table::Rest;

/// The kernel marks each key of a slice with one bit, and has a 32-bit word for each slot of its tile.
const MOST_TILES_PER_SLICE: u32 = 32;
/// The marks start at an aligned vector of keys, so up to this many may lie before the slice.
const MOST_VECTOR_KEYS: u32 = 8;
/// The kernel keeps the keys up to a limit, and lowers the limit when they overflow its tile. At worst, that takes
/// this many scans for each tile of a slice.
const MOST_SCANS_PER_TILE: u32 = 128;

/// The greatest k that the filter takes. Cutting a full tile down to k keys must free a quarter of it.
pub(in crate::sort) fn greatest_k(policy: &Policy) -> u32 {
    (policy.filter.slots() / 4 * 3).min(policy.largest.slots())
}

fn greatest_ordered_k(policy: &Policy) -> u32 {
    policy.filter.group / abi::INVOCATIONS_PER_ORDERED_KEY
}

pub(in crate::sort) fn longest_slice(builder: &Builder) -> u32 {
    let tile = builder.policy.filter;
    let tiles = builder.limits.most_looped_scans(tile.group) / MOST_SCANS_PER_TILE;
    tiles.clamp(2, MOST_TILES_PER_SLICE) * tile.slots() - MOST_VECTOR_KEYS
}

/// Whether rows that could be sorted on chip are better filtered.
pub(in crate::sort) fn orders_rows_on_chip(builder: &Builder, job: &Job) -> bool {
    let policy = &builder.policy;
    let lengths = policy.filter.slots() / 2 + 1..=policy.largest.slots().min(longest_slice(builder));
    lengths.contains(&job.chunk_length)
        && job.output_length <= greatest_ordered_k(policy)
        && builder.limits.max_storage_buffers >= abi::BINDING_COUNT
}

pub(in crate::sort) struct Filter {
    policy: Policy,
    longest_slice: u32,
    /// For whole rows and a small k: it puts the keys in order itself, and writes the result.
    orders: PassId,
    /// Keeps the keys in scratch for a later sort. It is `None` for rows that fit on chip, which may use no scratch.
    keeps: Option<PassId>,
}

/// Where a round keeps its keys, and their number for each row. It must not be where the round before kept them.
fn kept_parts(job: &Job) -> ([Part; 2], Part) {
    if job.input == job.pair(SPARE) { (KEPT, Part::KeptCounts) } else { (SPARE, Part::Counts) }
}

/// What is left to do once each row's `length` best keys have been kept.
fn rest_of(job: &Job, capacity: u32, length: u32) -> Job {
    let (kept, counts) = kept_parts(job);
    Job { chunk_counts: Some(counts.into()), ..job.after_top_k(job.pair(kept), capacity, length) }
}

impl Filter {
    /// Also returns a job that covers every length and k of the rows that this class may leave to sort.
    pub fn new(builder: &mut Builder, job: &Job) -> Result<(Self, Option<Job>)> {
        let (policy, longest_slice) = (builder.policy, longest_slice(builder));
        let (constants, (kept, counts)) = (builder.constants(job, policy.filter), kept_parts(job));
        let is_on_chip = orders_rows_on_chip(builder, job);
        let mut pass = |output, trace: Resource, counts: Resource| {
            let bind = Bindings::default().input(job.input).output(output).counts(job).work(trace);
            builder.pass(c"filter", Module::TopFilter, constants, bind.at(abi::BINDING_SELECTED_COUNTS, counts))
        };
        if is_on_chip {
            // The output stands in for what the kernel will not write.
            let orders =
                pass(job.output, if job.traces { Part::Work.into() } else { job.output.keys }, job.output.keys)?;
            return Ok((Self { policy, longest_slice, orders, keeps: None }, None));
        }
        let orders = pass(job.output, Part::Work.into(), counts.into())?;
        let keeps = Some(pass(job.pair(kept), Part::Work.into(), counts.into())?);
        let class = Self { policy, longest_slice, orders, keeps };

        let (rows, k) = (job.chunks(job.capacity), job.output_length);
        let most_kept = class.most_kept(job, rows);
        check_limit("top-k entries", most_kept, "MAX_CAPACITY", MAX_CAPACITY.into())?;
        let [fewest, useful] = class.slice_bounds(job, job.least_output);
        builder.limits.check_groups((rows * fewest).max(rows.saturating_mul(useful).min(policy.filter_groups)))?;
        if job.kernels == Kernels::Exact {
            let slices = class.slices(job);
            let rest = class.keeps(job, slices).map(|_| rest_of(job, rows * slices * k, slices * k));
            return Ok((class, rest));
        }
        // The fewest rows have the most slices.
        let fewest_rows = rows.min(2);
        let longest = class.most_kept(job, fewest_rows) as u32 / fewest_rows;
        Ok((class, Some(Job { shortest_chunk: job.least_output, ..rest_of(job, most_kept as u32, longest) })))
    }

    /// The fewest slices that a row needs, and the most that are useful: more slices fill the device, as long as one
    /// small tile can sort what they keep.
    fn slice_bounds(&self, job: &Job, k: u32) -> [u32; 2] {
        let useful = job.chunk_length.div_ceil(self.policy.filter.slots()).min(self.policy.lone.slots() / k);
        [job.chunk_length.div_ceil(self.longest_slice), useful]
    }

    fn slices(&self, job: &Job) -> u32 {
        let [fewest, useful] = self.slice_bounds(job, job.output_length);
        fewest.max(useful.min(self.policy.filter_groups / job.chunks(job.capacity)))
    }

    fn keeps(&self, job: &Job, slices: u32) -> Option<PassId> {
        self.keeps.filter(|_| slices > 1 || job.output_length > greatest_ordered_k(&self.policy))
    }

    /// A bound on the keys that the slices keep. It never falls with more rows, longer ones, or a greater k.
    fn most_kept(&self, job: &Job, rows: u32) -> u64 {
        let Policy { filter, lone, filter_groups, .. } = self.policy;
        let [fewest, tiles] = [self.longest_slice, filter.slots()].map(|length| job.chunk_length.div_ceil(length));
        let [rows, k, fewest, tiles] = [rows, job.output_length, fewest, tiles].map(u64::from);
        let useful = rows * (tiles * k).min(lone.slots().into());
        (rows * fewest * k).max(useful.min(u64::from(filter_groups) * k))
    }
}

/// One round. The number of slices follows from the capacity, so that every count leaves rows of one length.
pub(in crate::sort) fn filter(class: &Filter, job: &Job, count: u32, list: &mut Dispatches) -> Rest {
    let (mut range, k) = (job.range(count), job.output_length);
    let slices = if class.keeps.is_some() { class.slices(job) } else { 1 };
    // Every round notes its branches in the first word of the work range.
    list.scratch.reserve(Part::Work, job.traces || class.keeps.is_some());
    if class.keeps.is_some() {
        let (kept, counts) = kept_parts(job);
        list.scratch.reserve(counts, range.chunks);
        job.reserve_pair(kept, class.most_kept(job, range.chunks) as u32, list);
    }
    let keeps = class.keeps(job, slices);
    range.flags = if keeps.is_some() { range.flags & !abi::SKIPS_KEYS } else { range.flags | abi::ORDERS_OUTPUT };
    let params = FilterParams { slices, seed: list.seed };
    list.then(keeps.unwrap_or(class.orders), range.chunks * slices, range, &params.words());
    list.seed = list.seed.rotate_left(1);
    keeps.map(|_| (rest_of(job, job.chunks(job.capacity) * slices * k, slices * k), range.chunks * slices * k))
}
