//! The least-significant-digit radix sort of a whole buffer: count, scan and scatter for each digit.

use super::builder::{Bind, Builder, SizeGrid};
use super::job::Job;
use crate::Count;
use crate::error::{Result, check_limit};
use crate::plan::{Dispatch, LOOP_LIMIT, Profile, Schedule};
use crate::policy::Policy;
use crate::shader::Module;
use crate::shader::abi::{self, Constants, RadixParams, RangeParams};

/// The table has a word for each digit value and tile. This many bytes of a tile's elements keep it a small share.
const BYTES_PER_DIGIT_VALUE: u32 = 96;
/// Small tiles take more than that share, or they would need very many passes.
const SMALL_TILE_SLOTS_PER_DIGIT_VALUE: u32 = 8;
const SMALL_TILE_SLOTS: u32 = 2048;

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
    /// An odd number of passes cannot end where it starts, so in place the first count moves the input away.
    copies_input: bool,
    scan: usize,
    unscanned_tiles: u32,
    size_grid: Option<SizeGrid>,
}

/// A workgroup has an invocation for each digit value.
fn most_digit_values(policy: &Policy, job: &Job) -> u32 {
    let slots = policy.radix.slots();
    let affordable = match slots {
        ..=SMALL_TILE_SLOTS => slots / SMALL_TILE_SLOTS_PER_DIGIT_VALUE,
        _ => slots * job.element_bytes() / BYTES_PER_DIGIT_VALUE,
    };
    1 << affordable.min(policy.radix.group).ilog2().min(policy.radix_digit_bits)
}

impl Radix {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        let Policy { radix: tile, unscanned_tiles, .. } = builder.policy;
        let job = Job { chunk_length: tile.slots(), ..*job };
        let max_fanout = most_digit_values(&builder.policy, &job);
        let digit_count = job.bit_count.div_ceil(max_fanout.ilog2()).max(1) as usize;
        let digit_bits = job.bit_count.div_ceil(digit_count as u32);
        let tiles = job.chunks(job.capacity);
        builder.profile.check_groups(tiles.max(1 << digit_bits))?;
        let most_tiles = u64::from(builder.profile.most_looped_scans(tile.group)) * u64::from(tile.slots());
        check_limit("tiles of a radix sort", tiles.into(), LOOP_LIMIT, most_tiles)?;
        let work = builder.region(u64::from(SizeGrid::WORDS) + (u64::from(tiles + 1) << digit_bits))?;
        let [output, spare] =
            [builder.full_output(&job, job.capacity.into())?, builder.spare_pair(&job, job.capacity)?];
        let copies_input = job.is_in_place() && digit_count % 2 == 1;

        // Every digit but the first must keep the order of those before it.
        let constants = Constants { stable: 1, max_fanout, ..builder.constants(&job, tile) };
        let bind = Bind::default().work(work).counts(&job);
        let mut from = job.input;
        let mut digits = Vec::new();
        for remaining in (0..digit_count).rev() {
            let (to, other) = if remaining % 2 == 0 { (output, spare) } else { (spare, output) };
            let count = builder.pass(c"count", Module::RadixCount, constants, bind.input(from).output(spare))?;
            from = if copies_input { other } else { from };
            let scatter = builder.pass(c"scatter", Module::RadixScatter, constants, bind.input(from).output(to))?;
            digits.push(DigitPasses { count, scatter });
            from = to;
        }
        let scan = builder.pass(c"scan", Module::RadixScan, builder.plain_constants(tile), bind)?;
        let sizes_grid = job.count.is_some() && tiles > builder.policy.unsized_groups;
        let size_grid = sizes_grid.then(|| builder.size_grid(&job, work)).transpose()?;
        Ok(Self { job, profile: builder.profile, digit_bits, digits, copies_input, scan, unscanned_tiles, size_grid })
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
        let scans = range.chunks > self.unscanned_tiles;
        for (digit, passes) in self.digits.iter().enumerate() {
            let done = digit as u32 * self.digit_bits;
            let bits = job.bit_count.saturating_sub(done).min(self.digit_bits);
            let radix =
                RadixParams { table: SizeGrid::WORDS, shift: if bits == 0 { 0 } else { job.low_bit + done }, bits };
            let mut flags = range.flags | if scans { 0 } else { abi::SKIPS_SCAN };
            if digit > 0 {
                flags &= !abi::GENERATES_INDICES;
            } else if self.copies_input {
                flags |= abi::COPIES_INPUT;
            }
            if digit + 1 < self.digits.len() {
                flags &= !abi::SKIPS_KEYS;
            }
            let range = RangeParams { flags, ..range };
            let mut run = |pass, grid| emit(Dispatch::new(pass, grid, &job.key, &range, &[&radix.words()]));
            run(passes.count, tiles);
            if scans {
                run(self.scan, self.profile.grid(1 << bits));
            }
            run(passes.scatter, tiles);
        }
    }
}
