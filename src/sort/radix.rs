//! The least-significant-digit radix sort of a whole buffer: count, scan and scatter for each digit.

use super::helpers::SizeGrid;
use super::job::{Job, Pair, SPARE};
use super::table::Table;
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Part, PassId};
use crate::policy::{Policy, Tile};
use crate::shader::Module;
use crate::shader::abi::{self, Constants, KeyParams, RadixParams, RangeParams, flag};

/// The table has a word for each digit value and tile. With this many slots for each value it stays a small share.
const SLOTS_PER_DIGIT_VALUE: u32 = 8;

/// The passes for one digit, and how they read the keys.
struct Digit {
    count: PassId,
    scatter: PassId,
    key: KeyParams,
    params: RadixParams,
    /// Those of the job's flags that hold for this digit.
    kept_flags: u32,
}

struct Radix {
    tile_slots: u32,
    digits: Vec<Digit>,
    /// Whether the second of two digits shares a word with the index. The keys then need no copy.
    packs: bool,
    scan: PassId,
    unscanned_tiles: u32,
    size_grid: Option<SizeGrid>,
}

fn digit(
    builder: &mut Builder,
    (job, tile): (&Job, Tile),
    [counted, from, to]: [Pair; 3],
    params: RadixParams,
) -> Result<Digit> {
    let (max_fanout, total_order) = (most_digit_values(&builder.policy), job.has_total_order().into());
    // Every digit but the first must keep the order of those before it.
    let constants = Constants { stable: 1, max_fanout, total_order, ..builder.constants(job, tile) };
    let bind = Bindings::default().work(Part::Work).counts(job);
    // A count that moves the input writes where the scatter reads. Any other needs something to bind.
    let (counting, copy) = match counted == from {
        true => (Constants { value_words: 0, ..constants }, to),
        false => (Constants { moves_input: 1, ..constants }, from),
    };
    let count = builder.pass(c"count", Module::RadixCount, counting, bind.input(counted).output(copy))?;
    let scattering = bind.settled(Part::Work).input(from).output(to);
    let scatter = builder.pass(c"scatter", Module::RadixScatter, constants, scattering)?;
    Ok(Digit { count, scatter, key: job.key, params, kept_flags: !(abi::GENERATES_INDICES | abi::SKIPS_KEYS) })
}

/// A workgroup has an invocation for each digit value.
fn most_digit_values(policy: &Policy) -> u32 {
    1 << (policy.radix.slots() / SLOTS_PER_DIGIT_VALUE).min(policy.radix.group).ilog2().min(policy.radix_digit_bits)
}

/// The tiles, each with the most keys that take it. Few keys take as long as one workgroup, which few items keep short.
fn graded_tiles(policy: &Policy) -> impl Iterator<Item = (Tile, u32)> + use<> {
    let half = Tile { items: policy.radix.items.div_ceil(2), ..policy.radix };
    let is_worthwhile = policy.graded_tiles == 1 && half.items >= SLOTS_PER_DIGIT_VALUE;
    is_worthwhile.then_some((half, policy.unscanned_tiles * half.slots())).into_iter().chain([(policy.radix, u32::MAX)])
}

/// The digits move the keys and values back and forth between the output and the spare copy.
fn plain_digits(builder: &mut Builder, job: &Job, tile: Tile, params: &[RadixParams]) -> Result<Vec<Digit>> {
    let (output, spare) = (job.full_output(), job.pair(SPARE));
    let (mut counted, mut digits) = (job.input, Vec::new());
    for (&params, remaining) in params.iter().zip((0..params.len()).rev()) {
        let to = if remaining % 2 == 0 { output } else { spare };
        // An odd number of passes cannot end where it starts, so in place the first count moves the input away.
        let from = if counted.keys == to.keys { spare } else { counted };
        let mut digit = digit(builder, (job, tile), [counted, from, to], params)?;
        digit.kept_flags |= flag(digits.is_empty(), abi::GENERATES_INDICES) | flag(remaining == 0, abi::SKIPS_KEYS);
        digits.push(digit);
        counted = to;
    }
    Ok(digits)
}

/// The first digit writes words of | second digit | index |, and the second sorts those as keys of their own.
fn packed_digits(
    builder: &mut Builder,
    job: &Job,
    tile: Tile,
    [first, second]: [RadixParams; 2],
) -> Result<Vec<Digit>> {
    let (index_bits, only) = (u32::BITS - second.bits, |resource| Pair { keys: resource, values: resource });
    let words = only(Part::SpareValues.into());
    let key = KeyParams { mask_high: u32::MAX, ..KeyParams::default() };
    let of_words = Job { key, key_bytes: 4, key_words: 1, sort_words: 1, value_words: 0, ..*job };
    let packing = digit(builder, (job, tile), [job.input, job.input, words], RadixParams { index_bits, ..first })?;
    let second = RadixParams { index_bits, shift: index_bits, ..second };
    let unpacking = digit(builder, (&of_words, tile), [words, words, only(job.output.values)], second)?;
    Ok(vec![Digit { kept_flags: u32::MAX, ..packing }, unpacking])
}

/// For each tile, one class serves the counts whose indices can share a word with a digit, and one the others.
pub(super) fn add_classes(table: &mut Table, builder: &mut Builder, job: &Job) -> Result<()> {
    let Policy { radix: tile, lone, unscanned_tiles, .. } = builder.policy;
    let most_batches = lone.group;
    let most_tiles = u64::from(builder.limits.most_looped_scans(tile.group)) * u64::from(most_batches);
    builder.limits.check_loops("tiles of a radix sort", job.capacity.div_ceil(tile.slots()), most_tiles)?;
    let digit_count = job.bit_count.div_ceil(most_digit_values(&builder.policy).ilog2()).max(1);
    let digit_bits = job.bit_count.div_ceil(digit_count);
    let params = Vec::from_iter((0..digit_count).map(|digit| {
        let bits = job.bit_count.saturating_sub(digit * digit_bits).min(digit_bits);
        let shift = if bits == 0 { 0 } else { job.low_bit + digit * digit_bits };
        RadixParams { table: SizeGrid::WORDS, shift, bits, index_bits: 0, most_batches }
    }));
    let scan = Bindings::default().work(Part::Work).counts(job);
    let scan = builder.pass(c"scan", Module::RadixScan, builder.plain_constants(lone), scan)?;
    let unscanned_tiles = unscanned_tiles.min(most_batches);
    let packs = params.len() == 2 && job.has(abi::GENERATES_INDICES) && job.has(abi::SKIPS_KEYS);
    let most_packed = if packs { 1 << (u32::BITS - params[1].bits) } else { 0 };
    let mut served = 0;
    for (tile, most_keys) in graded_tiles(&builder.policy) {
        for (packs, keys) in [(true, most_keys.min(most_packed)), (false, most_keys)] {
            let keys = keys.min(job.capacity);
            if keys <= served {
                continue;
            }
            let digits = match packs {
                true => packed_digits(builder, job, tile, [params[0], params[1]])?,
                false => plain_digits(builder, job, tile, &params)?,
            };
            let size_grid = SizeGrid::if_worthwhile(builder, job, keys.div_ceil(tile.slots()))?;
            let class = Radix { tile_slots: tile.slots(), digits, packs, scan, unscanned_tiles, size_grid };
            table.add(builder, (job, keys), class, radix_sort)?;
            served = keys;
        }
    }
    Ok(())
}

fn radix_sort(class: &Radix, job: &Job, count: u32, list: &mut Dispatches) {
    // To the kernels, each tile is a chunk.
    let range =
        RangeParams { chunk_length: class.tile_slots, chunks: count.div_ceil(class.tile_slots), ..job.range(count) };
    let RadixParams { table, bits, most_batches, .. } = class.digits[0].params;
    let batches = range.chunks.min(most_batches);
    let rows = 1 + batches + if range.chunks > batches { range.chunks } else { 0 };
    list.scratch.reserve(Part::Work, u64::from(table) + (u64::from(rows) << bits));
    if class.packs {
        list.scratch.reserve(Part::SpareValues, count);
    } else {
        job.reserve_pair(SPARE, count, list);
        job.reserve_full_output(count, list);
    }
    let tiles = class.size_grid.as_ref().map_or(range.chunks.into(), |it| it.list(range, class.tile_slots, list));
    let scans = range.chunks > class.unscanned_tiles;
    for digit in &class.digits {
        let flags = range.flags & digit.kept_flags | flag(!scans, abi::SKIPS_SCAN);
        let (range, params) = (RangeParams { flags, ..range }, digit.params.words());
        list.key = digit.key;
        list.then(digit.count, batches, range, &params);
        if scans {
            list.then(class.scan, 1u32 << digit.params.bits, range, &params);
        }
        list.then(digit.scatter, tiles, range, &params);
    }
}
