//! Long rows, read once: each workgroup keeps the first k keys of a slice, and those are the next, shorter row.

use crate::Count;
use crate::error::{Result, check_limit};
use crate::plan::{Dispatch, Profile, Region, Resource, Schedule};
use crate::policy::Policy;
use crate::shader::Module;
use crate::shader::abi::{self, FilterParams, RangeParams};
use crate::sort::builder::{Bind, Builder};
use crate::sort::job::Job;

/// A slice has a bit for each key in the tile's words, from the start of a vector of up to eight keys.
const MOST_TILES_PER_SLICE: u32 = 32;
const MOST_VECTOR_KEYS: u32 = 8;
/// What repairs may cost for each tile of a slice, in scans, if every limit rules out as few keys as it can.
const MOST_SCANS_PER_TILE: u32 = 128;

/// Each new limit must rule out a good share of a tile.
pub(super) fn greatest_k(policy: &Policy) -> u32 {
    (policy.filter.slots() / 4 * 3).min(policy.largest.slots())
}

pub(super) struct Filter {
    job: Job,
    profile: Profile,
    pass: usize,
    slices: u32,
    rest: Box<dyn Schedule>,
}

impl Filter {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        let (policy, rows, k) = (builder.policy, job.chunks(job.capacity), job.output_length);
        let tile = policy.filter;
        let tiles_per_slice = builder.profile.most_looped_scans(tile.group) / MOST_SCANS_PER_TILE;
        let longest_slice = tiles_per_slice.clamp(2, MOST_TILES_PER_SLICE) * tile.slots() - MOST_VECTOR_KEYS;
        let fewest = job.chunk_length.div_ceil(longest_slice);
        // More slices fill the device, as long as one small tile can sort what they keep.
        let useful = job.chunk_length.div_ceil(tile.slots()).min(policy.lone.slots() / k);
        let slices = fewest.max(useful.min(policy.filter_groups / rows));
        // The same or more, and never less for more rows.
        let groups = (rows * fewest).max((rows * useful).min(policy.filter_groups));
        builder.profile.check_groups(groups)?;
        check_limit("top-k entries", u64::from(groups) * u64::from(k), "MAX_CAPACITY", crate::MAX_CAPACITY.into())?;

        let trace = Region { offset: 0, ..builder.region(1)? };
        let counts = Resource::Scratch(builder.region(rows.into())?);
        let kept = builder.spare_pair(job, groups * k)?;
        let bind = Bind::default().input(job.input).output(kept).work(trace).counts(job);
        let bind = bind.at(abi::BINDING_SELECTED_COUNTS, counts);
        let pass = builder.pass(c"filter", Module::TopFilter, builder.constants(job, tile), bind)?;
        let rest = super::remaining_job(job, kept, counts, slices * k);
        let rest = match rest.chunk_length <= policy.largest.slots() {
            true => crate::sort::schedule_chunks(builder, &rest)?,
            false => Box::new(Self::new(builder, &rest)?),
        };
        Ok(Self { job: *job, profile: builder.profile, pass, slices, rest })
    }
}

impl Schedule for Filter {
    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let range = self.job.range(count.keys());
        let range = RangeParams { flags: range.flags & !abi::SKIPS_KEYS, ..range };
        let (groups, params) = (range.chunks * self.slices, FilterParams { slices: self.slices, seed });
        emit(Dispatch::new(self.pass, self.profile.grid(groups), &self.job.key, &range, &[&params.words()]));
        self.rest.dispatches(Count::new(groups * range.output_length), seed.rotate_left(1), emit);
    }
}
