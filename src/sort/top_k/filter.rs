//! Long rows, read once: each workgroup keeps the first k keys of a slice, and those are the next, shorter row.

use crate::Count;
use crate::error::{Result, check_limit};
use crate::plan::{Dispatch, Profile, Region, Resource, Schedule};
use crate::policy::Policy;
use crate::shader::Module;
use crate::shader::abi::{self, FilterParams, KeyParams, RangeParams};
use crate::sort::builder::{Bind, Builder};
use crate::sort::job::{Job, Pair};
use crate::sort::rows::Sorted;

/// A slice has a bit for each key in the tile's words, from the start of a vector of up to eight keys.
const MOST_TILES_PER_SLICE: u32 = 32;
const MOST_VECTOR_KEYS: u32 = 8;
/// What repairs may cost for each tile of a slice, in scans, if every limit rules out as few keys as it can.
const MOST_SCANS_PER_TILE: u32 = 128;
/// A round leaves about 3/8 of a row at most, so this many suffice for the longest.
const MOST_ROUNDS: usize = 24;

/// Each new limit must rule out a good share of a tile.
pub(in crate::sort) fn greatest_k(policy: &Policy) -> u32 {
    (policy.filter.slots() / 4 * 3).min(policy.largest.slots())
}

fn greatest_ordered_k(policy: &Policy) -> u32 {
    policy.filter.group / abi::INVOCATIONS_PER_ORDERED_KEY
}

fn longest_slice(builder: &Builder) -> u32 {
    let tile = builder.policy.filter;
    let tiles = builder.profile.most_looped_scans(tile.group) / MOST_SCANS_PER_TILE;
    tiles.clamp(2, MOST_TILES_PER_SLICE) * tile.slots() - MOST_VECTOR_KEYS
}

/// Whether rows that could be sorted on chip are better filtered.
pub(in crate::sort) fn orders_rows_on_chip(builder: &Builder, job: &Job) -> bool {
    let policy = &builder.policy;
    let lengths = policy.filter.slots() / 2 + 1..=policy.largest.slots().min(longest_slice(builder));
    lengths.contains(&job.chunk_length)
        && job.output_length <= greatest_ordered_k(policy)
        && builder.profile.max_storage_buffers >= abi::BINDING_COUNT
}

/// Every round notes its branches in the first word of scratch.
pub(super) fn trace_word(builder: &mut Builder) -> Result<Resource> {
    Ok(Resource::Scratch(Region { offset: 0, ..builder.region(1)? }))
}

#[derive(Clone, Copy, Default)]
struct Round {
    pass: usize,
    slices: u32,
    /// At the capacity.
    range: RangeParams,
}

pub(in crate::sort) struct Filter {
    key: KeyParams,
    profile: Profile,
    rounds: [Round; MOST_ROUNDS],
    round_count: usize,
    /// `None` if the last round puts its keys in order itself.
    rest: Option<Sorted>,
}

impl Round {
    /// Also returns what is left to do.
    fn new(builder: &mut Builder, job: &Job) -> Result<(Self, Option<Job>)> {
        let (policy, rows, k) = (builder.policy, job.chunks(job.capacity), job.output_length);
        let tile = policy.filter;
        if orders_rows_on_chip(builder, job) {
            // Such rows must do without scratch. This round writes none, so the output stands in.
            let trace = if job.traces { trace_word(builder)? } else { job.output.keys };
            builder.profile.check_groups(rows)?;
            return Ok((Self::with(builder, job, 1, None, [trace, job.output.keys])?, None));
        }
        let fewest = job.chunk_length.div_ceil(longest_slice(builder));
        // More slices fill the device, as long as one small tile can sort what they keep.
        let useful = job.chunk_length.div_ceil(tile.slots()).min(policy.lone.slots() / k);
        let slices = fewest.max(useful.min(policy.filter_groups / rows));
        // The same or more, and never less for more rows.
        let groups = (rows * fewest).max((rows * useful).min(policy.filter_groups));
        builder.profile.check_groups(groups)?;
        check_limit("top-k entries", u64::from(groups) * u64::from(k), "MAX_CAPACITY", crate::MAX_CAPACITY.into())?;

        let trace = trace_word(builder)?;
        let counts = Resource::Scratch(builder.region(rows.into())?);
        let kept = Some(builder.spare_pair(job, groups * k)?).filter(|_| slices > 1 || k > greatest_ordered_k(&policy));
        let rest = kept.map(|kept| super::remaining_job(job, kept, counts, slices * k));
        Ok((Self::with(builder, job, slices, kept, [trace, counts])?, rest))
    }

    /// Without a place for what it keeps, it writes the result.
    fn with(
        builder: &mut Builder,
        job: &Job,
        slices: u32,
        kept: Option<Pair>,
        [trace, counts]: [Resource; 2],
    ) -> Result<Self> {
        let bind = Bind::default().input(job.input).output(kept.unwrap_or(job.output)).counts(job);
        let bind = bind.at(abi::BINDING_WORK, trace).at(abi::BINDING_SELECTED_COUNTS, counts);
        let pass = builder.pass(c"filter", Module::TopFilter, builder.constants(job, builder.policy.filter), bind)?;
        let range = job.range(job.capacity);
        let flags = if kept.is_some() { range.flags & !abi::SKIPS_KEYS } else { range.flags | abi::ORDERS_OUTPUT };
        Ok(Self { pass, slices, range: RangeParams { flags, ..range } })
    }
}

impl Filter {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        let (mut rounds, mut round_count, mut rest) = ([Round::default(); MOST_ROUNDS], 0, Some(*job));
        while let Some(job) = rest.filter(|job| round_count == 0 || job.chunk_length > builder.policy.largest.slots()) {
            (rounds[round_count], rest) = Round::new(builder, &job)?;
            round_count += 1;
        }
        let rest = rest.map(|job| Sorted::new(builder, &job)).transpose()?;
        Ok(Self { key: job.key, profile: builder.profile, rounds, round_count, rest })
    }
}

impl Schedule for Filter {
    fn dispatches(&self, count: Count, mut seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let mut count = count.keys();
        for &Round { pass, slices, range } in &self.rounds[..self.round_count] {
            let range = RangeParams { count, chunks: count.div_ceil(range.chunk_length), ..range };
            let (groups, params) = (range.chunks * slices, FilterParams { slices, seed });
            emit(Dispatch::new(pass, self.profile.grid(groups), &self.key, &range, &[&params.words()]));
            (count, seed) = (groups * range.output_length, seed.rotate_left(1));
        }
        self.rest.iter().for_each(|rest| rest.dispatches(Count::new(count), seed, emit));
    }
}
