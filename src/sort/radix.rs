//! The least-significant-digit radix sort of a whole buffer: count, scan and scatter for each digit.

use super::builder::{Bind, Builder, SizeGrid};
use super::job::{Job, Pair};
use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Profile, Region, Schedule};
use crate::shader::Module;
use crate::shader::abi::{self, Constants, RadixParams, RangeParams};

struct DigitPasses {
    count: usize,
    scatter: usize,
}

pub(super) struct Radix {
    /// Its chunks are the tiles.
    job: Job,
    profile: Profile,
    digit_bits: u32,
    digits: Vec<DigitPasses>,
    scan: usize,
    size_grid: Option<SizeGrid>,
}

/// A word for each digit value and tile must stay a small share of the keys.
pub(super) fn widest_digit(builder: &Builder) -> u32 {
    (builder.shapes.largest.slots() / 32).min(builder.shapes.most_ranked(builder.shapes.largest)).ilog2()
}

fn digit_passes(builder: &mut Builder, job: &Job, work: Region, from: Pair, to: Pair) -> Result<DigitPasses> {
    let shape = builder.shapes.largest;
    let bind = Bind::default().work(work).counts(job);
    // Every digit but the first must keep the order of those before it.
    let stable = Constants { stable: 1, ..builder.constants(job, shape) };
    Ok(DigitPasses {
        count: builder.pass(c"count", Module::RadixCount, builder.key_constants(job, shape), bind.keys(from.keys))?,
        scatter: builder.pass(c"scatter", Module::RadixScatter, stable, bind.input(from).output(to))?,
    })
}

impl Radix {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        let job = Job { chunk_length: builder.shapes.largest.slots(), ..*job };
        let mut digit_count = job.bit_count.div_ceil(widest_digit(builder)).max(1);
        if job.is_in_place() {
            digit_count = digit_count.next_multiple_of(2);
        }
        let digit_bits = job.bit_count.div_ceil(digit_count);
        let tiles = job.chunks(job.capacity);
        builder.profile.check_groups(tiles.max(1 << digit_bits))?;
        let work = builder.region(u64::from(SizeGrid::WORDS) + (u64::from(tiles + 1) << digit_bits))?;
        let targets = [builder.full_output(&job, job.capacity.into())?, builder.spare_pair(&job, job.capacity)?];

        let mut from = job.input;
        let mut digits = Vec::new();
        for remaining in (0..digit_count as usize).rev() {
            digits.push(digit_passes(builder, &job, work, from, targets[remaining % 2])?);
            from = targets[remaining % 2];
        }
        let constants = builder.plain_constants(builder.shapes.select());
        let scan = builder.pass(c"scan", Module::RadixScan, constants, Bind::default().work(work).counts(&job))?;
        let size_grid = job.count.map(|_| builder.size_grid(&job, work)).transpose()?;
        Ok(Self { job, profile: builder.profile, digit_bits, digits, scan, size_grid })
    }
}

impl Schedule for Radix {
    fn dispatches(&self, count: Count, _seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let job = &self.job;
        let range = job.range(count.keys());
        let tiles = match &self.size_grid {
            Some(size_grid) => size_grid.emit(job, range.count, job.chunk_length, emit),
            None => self.profile.grid(range.chunks),
        };
        for (digit, passes) in self.digits.iter().enumerate() {
            let done = digit as u32 * self.digit_bits;
            let bits = job.bit_count.saturating_sub(done).min(self.digit_bits);
            let radix =
                RadixParams { table: SizeGrid::WORDS, shift: if bits == 0 { 0 } else { job.low_bit + done }, bits };
            let only_first = if digit == 0 { 0 } else { abi::GENERATES_INDICES };
            let only_last = if digit + 1 == self.digits.len() { 0 } else { abi::SKIPS_KEYS };
            let range = RangeParams { flags: range.flags & !(only_first | only_last), ..range };
            for (pass, grid) in
                [(passes.count, tiles), (self.scan, self.profile.grid(1 << bits)), (passes.scatter, tiles)]
            {
                emit(Dispatch::new(pass, grid, &job.key, &[&range.words(), &radix.words()]));
            }
        }
    }
}
