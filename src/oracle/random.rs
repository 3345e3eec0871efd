//! Random cases over every feature. One seed and size limit always give the same case.

use super::case::{Case, Role};
use super::draw::pick;
use super::keys::Distribution;
use crate::{
    Count, CountSource, Destination, FloatOrder, KeyType, KeyWord, Layout, Order, Payload, Segments, SortDesc,
};
use fastrand::Rng;

pub const KEY_TYPES: [KeyType; 10] = {
    use KeyType::*;
    [U32, I32, F32, U64, I64, F64, U16, I16, F16, Bf16]
};

/// The last two, records, need a 32-bit key.
pub const PAYLOADS: [Payload; 6] = [
    Payload::None,
    Payload::Values32,
    Payload::Values64,
    Payload::Indices,
    Payload::Record(KeyWord::First),
    Payload::Record(KeyWord::Second),
];

/// Any valid sort of at most `max_keys` keys.
pub fn case(seed: u64, max_keys: u32) -> Case {
    let rng = &mut Rng::with_seed(seed);
    let key_type = pick(&KEY_TYPES, rng);
    let payload = pick(&PAYLOADS[..if key_type.bits() == 32 { 6 } else { 4 }], rng);
    let desc = SortDesc::new(size(max_keys, rng).max(size(max_keys, rng)), key_type)
        .with_payload(payload)
        .with_count_source(count_source(rng));
    let desc = with_output(with_layout(with_comparison(desc, rng), rng), rng);
    case_of(desc, rng.u64(..))
}

/// A case of this description, with random keys and counts.
pub fn case_of(desc: SortDesc, seed: u64) -> Case {
    let rng = &mut Rng::with_seed(!seed);
    let distribution = if rng.bool() { pick(&Distribution::BASIC, rng) } else { pick(&Distribution::all(), rng) };
    let mut case = Case::new(desc, distribution, seed);
    case.count = Count::new(recorded_count(&mut case, Role::Count, desc.capacity(), rng));
    if let Layout::Segments(segments) = desc.layout() {
        let recorded = recorded_count(&mut case, Role::SegmentCount, segments.capacity(), rng);
        case.count = case.count.with_segments(recorded);
    }
    case
}

/// Picks the count to record, and the one in the GPU's buffer if there is one.
fn recorded_count(case: &mut Case, role: Role, capacity: u32, rng: &mut Rng) -> u32 {
    let part = |rng: &mut Rng| match rng.u32(..8) {
        0 => size(capacity, rng),
        1 | 2 => rng.u32(..=capacity),
        _ => capacity,
    };
    if let Some(count) = case.arrays.get_mut(&role) {
        count[0] = if rng.u32(..8) == 0 { pick(&[0, capacity + 1, u32::MAX], rng) } else { part(rng) };
    }
    part(rng)
}

/// Sets the direction, the float order and the bit range.
pub fn with_comparison(desc: SortDesc, rng: &mut Rng) -> SortDesc {
    let desc = desc.with_order(pick(&[Order::Ascending, Order::Descending], rng));
    let end = rng.u32(..=desc.key_type().bits());
    match rng.u32(..4) {
        0 => desc.with_bits(rng.u32(..=end)..end),
        1 => desc.with_float_order(pick(&[FloatOrder::NumPy, FloatOrder::PyTorch], rng)),
        _ => desc,
    }
}

fn with_layout(desc: SortDesc, rng: &mut Rng) -> SortDesc {
    let divisor = size(desc.capacity() + 1, rng);
    desc.with_layout(match rng.u32(..8) {
        0 | 1 => Layout::Chunks(divisor.max(1)),
        2 => Layout::CountedChunks(divisor.max(1)),
        3 => Layout::Segments(Segments::offsets(divisor).with_count_source(count_source(rng))),
        4 => Layout::Segments(Segments::ranges(divisor, rng.u32(1..=3)).with_count_source(count_source(rng))),
        _ => Layout::Whole,
    })
}

fn with_output(desc: SortDesc, rng: &mut Rng) -> SortDesc {
    let most_kept = match desc.layout() {
        Layout::Chunks(length) | Layout::CountedChunks(length) => length,
        // The output has room for k entries of every segment, so k stays near their mean length.
        Layout::Segments(segments) => {
            (desc.capacity() / segments.capacity().max(1) + 1).saturating_mul(4).min(desc.capacity())
        }
        _ => desc.capacity(),
    };
    let has_payload_buffer = !matches!(desc.payload(), Payload::None | Payload::Record(_));
    let output = if has_payload_buffer && rng.bool() { Destination::PayloadOnly } else { Destination::Output };
    match rng.u32(..4) {
        0 => desc.with_destination(output),
        1 => desc.with_destination(output).with_top_k(size(most_kept, rng)),
        _ => desc,
    }
}

fn count_source(rng: &mut Rng) -> CountSource {
    pick(&[CountSource::Host, CountSource::Host, CountSource::Gpu], rng)
}

/// A number up to `max`, of any magnitude, and often next to a power of two or 1.5 times one.
pub fn size(max: u32, rng: &mut Rng) -> u32 {
    let power = 1 << rng.u32(..=max.max(1).ilog2());
    let size = match rng.u32(..4) {
        0 => power + rng.u32(..3) - 1,
        1 => power + power / 2 + rng.u32(..3) - 1,
        _ => rng.u32(power..power * 2),
    };
    size.min(max)
}
