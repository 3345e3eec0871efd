//! The least-significant-digit radix sort of a whole buffer: count, scan and scatter for each digit.

use super::helpers::SizeGrid;
use super::job::{Job, SPARE};
use super::table::Table;
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Part, PassId};
use crate::policy::Policy;
use crate::shader::Module;
use crate::shader::abi::{self, Constants, RadixParams, RangeParams};

/// The table has a word for each digit value and tile. This many bytes of a tile's elements keep it a small share.
const BYTES_PER_DIGIT_VALUE: u32 = 96;
/// Small tiles take more than that share, or they would need very many passes.
const SMALL_TILE_SLOTS_PER_DIGIT_VALUE: u32 = 8;
const SMALL_TILE_SLOTS: u32 = 2048;

struct Radix {
    tile_slots: u32,
    digit_bits: u32,
    /// For each digit, the passes that count and scatter.
    digits: Vec<[PassId; 2]>,
    /// An odd number of passes cannot end where it starts, so in place the first count moves the input away.
    copies_input: bool,
    scan: PassId,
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

/// One class serves every count.
pub(super) fn add_class(table: &mut Table, builder: &mut Builder, job: &Job) -> Result<()> {
    let Policy { radix: tile, unscanned_tiles, .. } = builder.policy;
    let max_fanout = most_digit_values(&builder.policy, job);
    let digit_count = job.bit_count.div_ceil(max_fanout.ilog2()).max(1);
    let tiles = job.capacity.div_ceil(tile.slots());
    let most_tiles = u64::from(builder.limits.most_looped_scans(tile.group)) * u64::from(tile.slots());
    builder.limits.check_loops("tiles of a radix sort", tiles, most_tiles)?;
    let (output, spare) = (job.full_output(), job.pair(SPARE));
    let copies_input = job.is_in_place() && digit_count % 2 == 1;

    // Every digit but the first must keep the order of those before it.
    let constants = Constants { stable: 1, max_fanout, ..builder.constants(job, tile) };
    let bind = Bindings::default().work(Part::Work).counts(job);
    let (mut from, mut digits) = (job.input, Vec::new());
    for remaining in (0..digit_count).rev() {
        let (to, other) = if remaining % 2 == 0 { (output, spare) } else { (spare, output) };
        let count = builder.pass(c"count", Module::RadixCount, constants, bind.input(from).output(spare))?;
        from = if copies_input { other } else { from };
        digits.push([count, builder.pass(c"scatter", Module::RadixScatter, constants, bind.input(from).output(to))?]);
        from = to;
    }
    let scan = builder.pass(c"scan", Module::RadixScan, builder.plain_constants(tile), bind)?;
    let size_grid = SizeGrid::if_worthwhile(builder, job, tiles)?;
    let (tile_slots, digit_bits) = (tile.slots(), job.bit_count.div_ceil(digit_count));
    let class = Radix { tile_slots, digit_bits, digits, copies_input, scan, unscanned_tiles, size_grid };
    table.add(builder, (job, job.capacity), class, radix_sort)
}

fn radix_sort(class: &Radix, job: &Job, count: u32, list: &mut Dispatches) {
    // To the kernels, each tile is a chunk.
    let range =
        RangeParams { chunk_length: class.tile_slots, chunks: count.div_ceil(class.tile_slots), ..job.range(count) };
    list.scratch.reserve(Part::Work, u64::from(SizeGrid::WORDS) + (u64::from(range.chunks + 1) << class.digit_bits));
    job.reserve_pair(SPARE, count, list);
    job.reserve_full_output(count, list);
    let tiles = class.size_grid.as_ref().map_or(range.chunks.into(), |it| it.list(range, class.tile_slots, list));
    let scans = range.chunks > class.unscanned_tiles;
    for (digit, &[count, scatter]) in class.digits.iter().enumerate() {
        let done = digit as u32 * class.digit_bits;
        let bits = job.bit_count.saturating_sub(done).min(class.digit_bits);
        let shift = if bits == 0 { 0 } else { job.low_bit + done };
        let params = RadixParams { table: SizeGrid::WORDS, shift, bits }.words();
        let mut flags = range.flags | if scans { 0 } else { abi::SKIPS_SCAN };
        if digit > 0 {
            flags &= !abi::GENERATES_INDICES;
        } else if class.copies_input {
            flags |= abi::COPIES_INPUT;
        }
        if digit + 1 < class.digits.len() {
            flags &= !abi::SKIPS_KEYS;
        }
        let range = RangeParams { flags, ..range };
        list.then(count, tiles, range, &params);
        if scans {
            list.then(class.scan, 1 << bits, range, &params);
        }
        list.then(scatter, tiles, range, &params);
    }
}
